//! The one reader of tables.

use super::layout::{self, Layout, Row, is_named};
use super::number::Numbers;
use super::{Markers, Source, column_named};
use crate::error::quoted;
use crate::{Error, Names};
use std::io::{BufRead, Chain, Read};
use std::path::PathBuf;

/// A row put after the file's last. Only a quote that is never closed draws it into a cell.
const END: &str = "\u{4}end";

pub(crate) struct Table {
    pub path: PathBuf,
    /// Empty if the table has none.
    pub header: Row,
    pub row: Row,
    /// The line on which `row` ends.
    pub line: usize,
    preamble: usize,
    separator: u8,
    reader: csv::Reader<Chain<Box<dyn BufRead>, &'static [u8]>>,
    numbers: Numbers,
}

impl Table {
    pub fn new(mut source: Source, is_header: impl Fn(&Row) -> bool) -> Result<Self, Error> {
        let layout = layout::find(&mut source, &is_header)?;
        Ok(Self::laid_out(source, layout))
    }

    /// A table of columns parted by blanks, with no header.
    pub fn spaced(source: Source) -> Self {
        Self::laid_out(source, Layout { separator: b' ', header: None, lines: 0 })
    }

    fn laid_out(source: Source, Layout { separator, header, lines }: Layout) -> Self {
        let (reader, header) = (
            layout::reader(separator, source.reader.chain(END.as_bytes())),
            header.unwrap_or_default(),
        );
        Self {
            path: source.path,
            header,
            row: Row::default(),
            line: lines,
            preamble: lines,
            separator,
            reader,
            numbers: Numbers::default(),
        }
    }

    pub fn has_header(&self) -> bool {
        self.header.len() > 0
    }

    pub fn is_spaced(&self) -> bool {
        self.separator == b' '
    }

    /// Moves to the next row that is neither empty nor a comment; false at the end.
    pub fn advance(&mut self) -> Result<bool, Error> {
        while self.advance_raw()? {
            // An id may begin with # too, so under a header a comment must look unlike a row.
            let first = self.row.get(0);
            let unlike = !self.has_header()
                || first.starts_with("# ")
                || self.row.len() == 1 && self.header.len() > 1;
            if self.row.len() == 0 || self.row.is_comment() && unlike {
                continue;
            }
            if self.has_header() && self.row.len() > self.header.len() {
                let (extra, columns) =
                    (quoted(self.row.get(self.row.len() - 1)), self.header.len());
                return Err(self.error(format!("{extra} lies past the header's {columns} columns; put quotes around a cell that holds the separator or a decimal comma")));
            }
            return Ok(true);
        }
        self.check_numbers()?;
        Ok(false)
    }

    /// Moves to the next line that is not blank.
    pub fn advance_raw(&mut self) -> Result<bool, Error> {
        let more = self
            .reader
            .read_record(&mut self.row.record)
            .map_err(|cause| Error::access(&self.path, cause))?;
        self.line = self.preamble + self.reader.position().line() as usize - 1;
        self.row.split(self.separator);
        match self.row.record.as_slice().strip_suffix(END) {
            Some("") => Ok(false),
            Some(swallowed) => Err(Error::at(
                &self.path,
                self.line + 1 - swallowed.matches('\n').count(),
                "a quote is opened and never closed",
            )),
            None => Ok(more),
        }
    }

    /// Refuses the table if a number read so far is ambiguous.
    pub fn check_numbers(&self) -> Result<(), Error> {
        self.numbers
            .ambiguity(self.separator == b';')
            .map_or(Ok(()), |(line, problem)| Err(Error::at(&self.path, line, problem)))
    }

    pub fn error(&self, problem: impl ToString) -> Error {
        if self.line == 0 {
            Error::in_file(&self.path, problem)
        } else {
            Error::at(&self.path, self.line, problem)
        }
    }

    /// The column with one of `names`, which must not be there twice.
    pub fn column(&self, names: &[&str]) -> Result<Option<usize>, Error> {
        let found = column_named(&self.header, names);
        let name = found
            .and_then(|column| names.iter().find(|name| is_named(self.header.get(column), name)));
        match name.filter(|name| self.header.iter().filter(|cell| is_named(cell, name)).count() > 1)
        {
            Some(name) => {
                Err(self.error(format!("two columns are named {name}; remove or rename one")))
            }
            None => Ok(found),
        }
    }

    /// The column that the user named, in any letter case unless that is ambiguous.
    pub fn column_asked_for(&self, name: &str) -> Result<usize, Error> {
        let loose: String = name
            .chars()
            .filter(|c| !matches!(c, ' ' | '_'))
            .map(|c| c.to_ascii_lowercase())
            .collect();
        let exact: Vec<usize> =
            (0..self.header.len()).filter(|&column| self.header.get(column) == name).collect();
        let found = if let [column] = exact[..] { Some(column) } else { self.column(&[&loose])? };
        found.ok_or_else(|| {
            self.error(format!(
                "there is no column {}; the columns are {}",
                quoted(name),
                self.column_list()
            ))
        })
    }

    pub fn column_list(&self) -> String {
        if !self.has_header() {
            return "unknown, since no header names a column id".into();
        }
        let shown: Vec<String> = self.header.iter().take(12).map(quoted).collect();
        shown.join(", ") + if self.header.len() > shown.len() { ", …" } else { "" }
    }

    /// The number in a cell; none if it is missing.
    pub fn number(&mut self, column: usize) -> Result<Option<f64>, Error> {
        self.numbers.parse(self.row.get(column), self.line).map_err(|problem| self.error(problem))
    }

    /// The number in a cell, none if it is missing or one of the `markers`, or what is wrong with it.
    pub fn parse(&mut self, column: usize, markers: &Markers) -> Result<Option<f64>, String> {
        let cell = self.row.get(column);
        if markers.has_word(cell) {
            return Ok(None);
        }
        let number = self.numbers.parse(cell, self.line)?;
        Ok(number.filter(|&number| !markers.has_number(number)))
    }

    /// The number in a cell that may well be missing, as a reading may.
    pub fn reading(&mut self, column: usize, markers: &Markers) -> Result<Option<f64>, Error> {
        self.parse(column, markers).map_err(|problem| {
            self.error(format!(
                "{problem}; correct it or, if it means no reading, declare it with --missing"
            ))
        })
    }

    /// The number that follows the `sign` with which a cell begins.
    pub fn limit(&mut self, column: usize, sign: &str) -> Result<f64, Error> {
        let cell = self.row.get(column);
        match self.numbers.parse(cell[sign.len()..].trim_start(), self.line) {
            Ok(Some(limit)) => Ok(limit),
            _ => Err(self.error(format!(
                "{} gives no limit; write a number after {sign}, or skip such cells with --missing",
                quoted(cell)
            ))),
        }
    }

    /// The number in a cell that must have one.
    pub fn required_number(&mut self, column: usize, what: &str) -> Result<f64, Error> {
        self.number(column)?.ok_or_else(|| {
            self.error(format!("the {what} is missing; fill it in or remove the row"))
        })
    }

    pub fn node(&self, column: usize, names: &Names) -> Result<usize, Error> {
        names.find(self.row.get(column)).map_err(|problem| self.error(problem))
    }
}
