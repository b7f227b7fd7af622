//! The columns that say when a frame was taken.

use crate::error::quoted;
use crate::text::{Header, Row};
use crate::vocabulary::{TIME, begins_like_time, is_loosely_named};

/// The parts of a time in the order that they are written, each after its mark.
const PARTS: [(&str, &[&str]); 6] = [
    ("", &["year", "yyyy", "yy", "yr"]),
    ("-", &["month", "mm", "mo"]),
    ("-", &["day", "dd", "dy"]),
    (" ", &["hour", "hh", "hr"]),
    (":", &["minute", "min", "mm", "mn"]),
    (":", &["second", "sec", "ss"]),
];
const HOUR: usize = 3;

pub(super) enum Clock {
    Whole([usize; 1]),
    DateAndTime([usize; 2]),
    /// The year, the month, and as many more of the [`PARTS`] as there are.
    Parts(Vec<usize>),
}

impl Clock {
    /// Among the columns that are no sensor's: one named for it, or else the first.
    pub fn find(header: &Header, is_sensor: &[bool]) -> Result<Self, String> {
        let free = || (0..header.len()).filter(|&column| !is_sensor[column]);
        let named = |names: &[&str], taken: &[usize]| {
            let bearer = |name| {
                free().find(|column| {
                    !taken.contains(column) && is_loosely_named(header.get(*column), name)
                })
            };
            names.iter().copied().find_map(bearer)
        };
        if let (Some(date), Some(time)) = (named(&["date"], &[]), named(&["time"], &[])) {
            return Ok(Self::DateAndTime([date, time]));
        }
        let mut parts = Vec::new();
        for (_, names) in PARTS {
            let Some(column) = named(names, &parts) else { break };
            parts.push(column);
        }
        let whole = named(TIME, &[])
            .or_else(|| free().find(|&column| begins_like_time(header.get(column))));
        match whole {
            Some(column) => Ok(Self::Whole([column])),
            None if parts.len() > 1 => Ok(Self::Parts(parts)),
            None if !is_sensor[0] => Ok(Self::Whole([0])),
            None => Err(format!(
                "the first column is the node {}; a stream begins with a time column, or has one named time",
                quoted(header.get(0))
            )),
        }
    }

    pub fn columns(&self) -> &[usize] {
        match self {
            Self::Whole(columns) => columns,
            Self::DateAndTime(columns) => columns,
            Self::Parts(columns) => columns,
        }
    }

    pub fn name<'a>(&self, header: &'a Header) -> &'a str {
        if let Self::Whole([column]) = self { header.get(*column) } else { TIME[0] }
    }

    pub fn label(&self, row: &Row) -> String {
        match self {
            Self::Whole([column]) => row.get(*column).into(),
            Self::DateAndTime([date, time]) => {
                format!("{} {}", row.get(*date), row.get(*time)).trim().into()
            }
            Self::Parts(columns) => {
                let parts = columns
                    .iter()
                    .zip(PARTS)
                    .map(|(&column, (mark, _))| format!("{mark}{:0>2}", row.get(column)));
                parts.chain((columns.len() == HOUR + 1).then(|| ":00".into())).collect()
            }
        }
    }
}
