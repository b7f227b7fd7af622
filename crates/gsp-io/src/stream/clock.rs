//! The columns that say when a frame was taken.

use crate::error::quoted;
use crate::text::{Header, Row, as_whole};
use crate::vocabulary::{TIME, begins_like_time, is_loosely_named};

/// A column of a time, by the mark that is written before it and by its names.
type Part = (&'static str, &'static [&'static str]);

const DATE: [Part; 1] = [("", &["date", "datelocal", "datum", "fecha"])];
const DATE_IN_PARTS: [Part; 3] = [
    ("", &["year", "yyyy", "yy", "yr"]),
    ("-", &["month", "mm", "mo"]),
    ("-", &["day", "dd", "dy"]),
];
const TIME_OF_DAY: [Part; 1] = [(" ", &["time", "timelocal", "uhrzeit", "zeit", "heure", "hora"])];
const TIME_OF_DAY_IN_PARTS: [Part; 3] = [
    (" ", &["hour", "hh", "hr"]),
    (":", &["minute", "min", "mm", "mn"]),
    (":", &["second", "sec", "ss"]),
];

#[derive(Default)]
pub(super) struct Clock {
    pub columns: Vec<usize>,
    /// What is written before each.
    marks: Vec<&'static str>,
    lacks_minutes: bool,
}

impl Clock {
    /// Among the columns that are no sensor's: those named for it, or else the `first`.
    pub fn find(header: &Header, is_sensor: &[bool], first: Option<usize>) -> Result<Self, String> {
        let free = Vec::from_iter((0..header.len()).filter(|&column| !is_sensor[column]));
        let mut joined = Self::default();
        let mut add = |parts: &[Part]| joined.add(parts, header, &free);
        let has_date = add(&DATE) == 1 || add(&DATE_IN_PARTS) == DATE_IN_PARTS.len();
        let has_time_of_day = has_date && add(&TIME_OF_DAY) == 1;
        let parts_of_day =
            if has_date && !has_time_of_day { add(&TIME_OF_DAY_IN_PARTS) } else { 0 };
        joined.lacks_minutes = parts_of_day == 1;

        let named = bearer(TIME, header, free.iter().copied());
        // A date and an hour say more than the date alone, but no more than a time stamp.
        let is_part = |column| joined.columns.contains(&column);
        if joined.columns.len() > 1 && (has_time_of_day || named.is_none_or(is_part)) {
            return Ok(joined);
        }
        let like_time =
            || free.iter().copied().find(|&column| begins_like_time(header.get(column)));
        match named.or_else(like_time).or(first) {
            Some(column) => Ok(Self { columns: vec![column], ..Self::default() }),
            None => Err(format!(
                "the first column is the node {}; a stream begins with a time column, or has one named time",
                quoted(header.get(0))
            )),
        }
    }

    /// Adds the `parts` up to the first that none of the `free` columns has, and counts them.
    fn add(&mut self, parts: &[Part], header: &Header, free: &[usize]) -> usize {
        let before = self.columns.len();
        for (mark, names) in parts {
            let left = free.iter().copied().filter(|column| !self.columns.contains(column));
            let Some(column) = bearer(names, header, left) else { break };
            self.columns.push(column);
            self.marks.push(mark);
        }
        self.columns.len() - before
    }

    /// Whether the date is joined from a year, a month and a day.
    pub fn begins_with_year(&self) -> bool {
        self.marks.contains(&DATE_IN_PARTS[1].0)
    }

    pub fn name<'a>(&self, header: &'a Header) -> &'a str {
        if let [column] = *self.columns { header.get(column) } else { TIME[0] }
    }

    pub fn label(&self, row: &Row) -> String {
        if let [column] = *self.columns {
            return row.get(column).into();
        }
        let cells = self.columns.iter().map(|&column| as_whole(row.get(column)));
        let parts = cells.zip(&self.marks).filter(|(cell, _)| !cell.is_empty());
        let label: String = parts.map(|(cell, mark)| format!("{mark}{cell:0>2}")).collect();
        let minutes = if self.lacks_minutes && !label.contains(':') { ":00" } else { "" };
        format!("{}{minutes}", label.trim())
    }
}

/// The first of the `columns` that has the first of the `names` that any has.
fn bearer(
    names: &[&str],
    header: &Header,
    columns: impl Iterator<Item = usize> + Clone,
) -> Option<usize> {
    names
        .iter()
        .find_map(|name| columns.clone().find(|&column| is_loosely_named(header.get(column), name)))
}
