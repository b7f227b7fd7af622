//! The numbers in a table's row.

use super::Table;
use crate::Error;
use crate::error::quoted;
use crate::text::number;
use crate::text::row::Separator;
use gsp_core::Relation;
use std::fmt::Display;

/// What may stand before a limit. The longer signs come first, since they begin like the shorter.
const SIGNS: [(&str, Relation); 6] = [
    ("<=", Relation::Below),
    (">=", Relation::Above),
    ("<", Relation::Below),
    (">", Relation::Above),
    ("≤", Relation::Below),
    ("≥", Relation::Above),
];

impl Table {
    /// Whether the user has declared a cell's word to mean "no reading".
    pub fn is_declared(&self, column: usize) -> bool {
        self.markers.has_word(self.row.get(column))
    }

    pub(super) fn is_gap(&self, column: usize) -> bool {
        self.is_declared(column) || number::is_missing(self.row.get(column))
    }

    /// The number in a cell, none if it is missing or declared to be, or what is wrong with it.
    pub fn parse(&mut self, column: usize) -> Result<Option<f64>, String> {
        if self.is_declared(column) {
            return Ok(None);
        }
        let number = self.numbers.parse(self.row.get(column), self.line)?;
        Ok(number.filter(|&number| !self.markers.has_number(number)))
    }

    /// The number in a cell that may well be missing, as a reading may.
    pub fn reading(&mut self, column: usize) -> Result<Option<f64>, Error> {
        self.parse(column).map_err(|problem| {
            let advice = number::advice_on_reading(self.row.get(column));
            self.cell_error(column, format!("{problem}; {advice}"))
        })
    }

    /// As [`reading`](Self::reading), but a live one cannot wait for later numbers to settle its marks.
    pub fn reading_at_once(&mut self, column: usize) -> Result<Option<f64>, Error> {
        let value = self.reading(column)?;
        if self.is_live() {
            self.check_numbers().inspect_err(|_| self.numbers.forget_doubts())?;
        }
        Ok(value)
    }

    /// As [`reading`](Self::reading), but it may be a limit such as `<0.5`.
    pub fn reading_or_limit(&mut self, column: usize) -> Result<Option<(f64, Relation)>, Error> {
        let cell = self.row.get(column);
        let sign = SIGNS.into_iter().find(|(sign, _)| cell.starts_with(sign));
        let Some((sign, relation)) = sign.filter(|_| !self.is_gap(column)) else {
            return Ok(self.reading(column)?.map(|value| (value, Relation::Equal)));
        };
        let Ok(Some(limit)) = self.numbers.parse(cell[sign.len()..].trim_start(), self.line) else {
            let problem =
                format!("{} gives no limit; write it as a number, as in {sign}0.5", quoted(cell));
            return Err(self.cell_error(column, problem));
        };
        Ok(Some((limit, relation)))
    }

    /// The number in a cell, none if it is missing. `advice` is for one that holds text.
    pub fn number(&mut self, column: usize, advice: impl Display) -> Result<Option<f64>, Error> {
        let parsed = self.numbers.parse(self.row.get(column), self.line);
        parsed.map_err(|problem| self.cell_error(column, format!("{problem}; {advice}")))
    }

    /// The number in a cell that must have one.
    pub fn required_number(&mut self, column: usize, what: impl Display) -> Result<f64, Error> {
        let number = self.number(column, format_args!("correct the {what}"))?;
        number.ok_or_else(|| self.lacks(what))
    }

    pub fn lacks(&self, what: impl Display) -> Error {
        self.error(format!(
            "the {what} is missing; fill it in, or remove the row or begin it with \"# \""
        ))
    }

    /// Refuses the table if a number read so far is ambiguous.
    pub fn check_numbers(&self) -> Result<(), Error> {
        let semicolons = self.splitter.separator == Separator::Mark(b';');
        match self.numbers.ambiguity(semicolons) {
            Some((line, problem)) => Err(self.origin().error(Some(line), problem)),
            None => Ok(()),
        }
    }

    pub fn cell_error(&self, column: usize, problem: String) -> Error {
        match self.header.get(column) {
            "" => self.error(problem),
            name => self.error(format!("in the column {}, {problem}", quoted(name))),
        }
    }
}
