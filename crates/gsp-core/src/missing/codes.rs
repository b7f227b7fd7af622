//! The codes that were found, with their counts.

use serde::{Deserialize, Serialize};
use std::fmt;

/// From this size on, a code is shown with an exponent.
const LONGEST_PLAIN: f64 = 1e15;

/// The numbers that stood for "no reading" among some values, and how often each did.
///
/// It is displayed as "-9999 (12 times) and 65535 (once)".
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Codes {
    /// By ascending code.
    counts: Vec<(f64, usize)>,
}

impl Codes {
    pub(super) fn tally(mut found: Vec<f64>) -> Self {
        found.sort_unstable_by(f64::total_cmp);
        let runs = found.chunk_by(|a, b| a == b);
        Self { counts: runs.map(|run| (run[0], run.len())).collect() }
    }

    /// Whether `value` is one of the codes found.
    pub fn contains(&self, value: f64) -> bool {
        let place = self.place(value);
        self.counts.get(place).is_some_and(|&(code, _)| code == value)
    }

    /// Whether none was found.
    pub fn is_empty(&self) -> bool {
        self.counts.is_empty()
    }

    /// Each code, in ascending order, and how often it was found.
    pub fn counts(&self) -> impl Iterator<Item = (f64, usize)> {
        self.counts.iter().copied()
    }

    /// How many values were codes.
    pub fn total(&self) -> usize {
        self.counts().map(|(_, count)| count).sum()
    }

    /// Adds the codes found elsewhere, as in another frame.
    pub fn merge(&mut self, other: &Self) {
        for (code, count) in other.counts() {
            let place = self.place(code);
            match self.counts.get_mut(place) {
                Some((known, total)) if *known == code => *total += count,
                _ => self.counts.insert(place, (code, count)),
            }
        }
    }

    /// One line for the user, about codes that were found in `place`.
    pub fn describe(&self, place: &str) -> String {
        format!("in {place}, {self} stood for no reading")
    }

    fn place(&self, value: f64) -> usize {
        self.counts.partition_point(|&(code, _)| code < value)
    }
}

impl fmt::Display for Codes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (place, (code, count)) in self.counts().enumerate() {
            if place > 0 {
                let is_last = place + 1 == self.counts.len();
                f.write_str(if is_last { " and " } else { ", " })?;
            }
            if code.abs() < LONGEST_PLAIN {
                write!(f, "{code}")?;
            } else {
                write!(f, "{code:e}")?;
            }
            match count {
                1 => f.write_str(" (once)")?,
                2 => f.write_str(" (twice)")?,
                _ => write!(f, " ({count} times)")?,
            }
        }
        Ok(())
    }
}
