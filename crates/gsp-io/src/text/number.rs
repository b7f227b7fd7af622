//! Numbers with a decimal point or a decimal comma.
//!
//! `1,234` and `1.234` may each be a fraction or a thousand and more. They are read as fractions,
//! and refused if the rest of the table does not bear that out.

use crate::error::quoted;
use crate::vocabulary::is_loosely_named;
use gsp_core::numeric::check::LARGEST;

const MISSING: [&str; 8] = ["", "na", "nan", "null", "n/a", "#n/a", "none", "<na>"];

/// What laboratories write for a concentration below the limit of detection.
const NOT_DETECTED: [&str; 8] =
    ["nd", "bdl", "lod", "loq", "mdl", "nondetect", "notdetected", "trace"];

/// What a table has shown of its decimal mark.
#[derive(Default)]
pub(super) struct Numbers {
    /// For the point and for the comma: whether a cell can only be read with it as the mark.
    certain: [bool; 2],
    /// The line and the text of the first cell in which it could also part thousands.
    doubtful: [Option<(usize, String)>; 2],
}

impl Numbers {
    /// None for a missing value.
    pub fn parse(&mut self, cell: &str, line: usize) -> Result<Option<f64>, String> {
        let value = match cell.parse::<f64>() {
            Ok(value) if value.is_nan() => return Ok(None),
            Ok(value) => {
                self.note(cell, 0, line);
                value
            }
            Err(_) if is_missing(cell) => return Ok(None),
            Err(_) => self
                .parse_local(cell, line)
                .ok_or_else(|| format!("{} is not a number", quoted(cell)))?,
        };
        if value.abs() <= LARGEST {
            Ok(Some(value))
        } else {
            Err(format!("{} is not a finite number below 1e100", quoted(cell)))
        }
    }

    fn parse_local(&mut self, cell: &str, line: usize) -> Option<f64> {
        let text = cell.replace('−', "-");
        let decimal =
            text.rfind(['.', ',']).filter(|&at| text.matches(&text[at..=at]).count() == 1);
        let (whole, fraction) =
            decimal.map_or((&text[..], ""), |at| (&text[..at], &text[at + 1..]));
        let groups: Vec<&str> = whole.split(['.', ',', ' ', '\'', '\u{a0}', '\u{202f}']).collect();
        if groups.len() > 1
            && !(leads_thousands(groups[0]) && groups[1..].iter().all(|group| is_thousand(group)))
        {
            return None;
        }
        let plain = if decimal.is_some() {
            format!("{}.{fraction}", groups.concat())
        } else {
            groups.concat()
        };
        let value = plain.parse().ok().filter(|value: &f64| !value.is_nan())?;
        if let Some(at) = decimal {
            self.note(&text, usize::from(&text[at..=at] == ","), line);
        }
        Some(value)
    }

    fn note(&mut self, cell: &str, mark: usize, line: usize) {
        if self.certain[mark] {
            return;
        }
        match cell.split_once(['.', ','][mark]) {
            Some((whole, fraction)) if leads_thousands(whole) && is_thousand(fraction) => {
                self.doubtful[mark].get_or_insert_with(|| (line, cell.into()));
            }
            Some(_) => self.certain[mark] = true,
            None => {}
        }
    }

    pub fn forget_doubts(&mut self) {
        self.doubtful = [None, None];
    }

    /// The line of a number that can be read in two ways, and what to tell the user. Semicolons
    /// between cells go with decimal commas.
    pub fn ambiguity(&self, semicolons: bool) -> Option<(usize, String)> {
        let [points, commas] = self.certain;
        let point_in_doubt = !points && (commas || self.doubtful[1].is_some());
        let comma_in_doubt = !commas && (points || !semicolons);
        let (line, cell) = self.doubtful[1]
            .as_ref()
            .filter(|_| comma_in_doubt)
            .or(self.doubtful[0].as_ref().filter(|_| point_in_doubt))?;
        Some((
            *line,
            format!(
                "{} may have a decimal mark or a thousands separator; save the numbers with decimal points and no separators",
                quoted(cell)
            ),
        ))
    }
}

pub(super) fn is_missing(cell: &str) -> bool {
    MISSING.iter().any(|word| cell.eq_ignore_ascii_case(word))
}

/// With either decimal mark.
pub(crate) fn is_number(cell: &str) -> bool {
    as_number(cell).is_some()
}

/// With either decimal mark, whatever the rest of its table has.
pub(crate) fn as_number(cell: &str) -> Option<f64> {
    begins_like_number(cell).then(|| Numbers::default().parse(cell, 0).ok())??
}

/// As `12.5`, `<0.5`, `12 mg` and `50°06'N` do.
pub(crate) fn begins_like_number(cell: &str) -> bool {
    let unsigned = cell.trim_start_matches(['+', '-', '−', '.', ',', '<', '>', '≤', '≥', '=', ' ']);
    unsigned.starts_with(|c: char| c.is_ascii_digit())
}

/// What to do about a reading that is not a number. To skip a non-detect would bias the estimate.
pub(super) fn advice_on_reading(cell: &str) -> &'static str {
    if NOT_DETECTED.iter().any(|word| is_loosely_named(cell, word)) {
        "write a non-detect as its limit, as in <0.5"
    } else if cell.starts_with(['<', '>', '≤', '≥']) {
        "only a table of readings can hold limits; here, write the number that stands for it"
    } else if begins_like_number(cell) {
        "write the number alone, without a unit or a flag"
    } else {
        "readings are numbers, not classes; correct it or, if it means no reading, declare it with --missing"
    }
}

fn is_thousand(group: &str) -> bool {
    group.len() == 3 && group.bytes().all(|byte| byte.is_ascii_digit())
}

fn leads_thousands(group: &str) -> bool {
    let digits = group.trim_start_matches(['-', '+']);
    (1..=3).contains(&digits.len())
        && !digits.starts_with('0')
        && digits.bytes().all(|byte| byte.is_ascii_digit())
}

/// pandas writes 1 as 1.0 in a column with gaps.
pub(crate) fn as_whole(cell: &str) -> &str {
    cell.strip_suffix(".0").unwrap_or(cell)
}
