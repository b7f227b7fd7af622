//! The one reader of tables.

mod cells;
mod open;
mod units;

use super::comments::{self, Comments};
use super::number::Numbers;
use super::row::{Separator, Splitter, Unsplit};
use super::{Header, Markers, Row, is_number};
use crate::Error;
use crate::error::{Origin, quoted};
use crate::formats::Lines;
use crate::names::is_garbled;
use foldhash::HashSet;

/// Over how many lines a quoted cell may run.
const MOST_ROW_LINES: usize = 1000;
/// Stands in for a quote that is to be a character like any other.
const DITTO: &str = "〃";
const UNALIGNED: &str = "spaces alone do not show which cell is in which column; write NA for a \
    blank and put quotes around names of several words, or save the table as CSV";

pub(crate) struct Table {
    /// Empty if the table has none.
    pub header: Header,
    pub row: Row,
    /// The line on which `row` begins.
    pub line: usize,
    /// Whether the header is a comment whose names are parted by spaces.
    pub is_headed_by_a_remark: bool,
    /// The first line that is taken for a comment although it could be a row.
    pub doubtful_comment: Option<usize>,
    /// Whether another header has come, so that no later row can be trusted.
    pub has_other_columns: bool,
    /// What was skipped or assumed, for the user to see.
    pub notes: Vec<String>,
    lines: Lines,
    /// The header as it was written, and split as the rows are.
    header_row: Row,
    text: String,
    splitter: Splitter,
    comments: Comments,
    markers: Markers,
    numbers: Numbers,
    /// The outcome of an advance that has been made ahead of time.
    held: Option<bool>,
    /// How many of each row's cells are wanted, if not all.
    skimmed: Option<usize>,
}

impl Table {
    pub fn origin(&self) -> &Origin {
        &self.lines.origin
    }

    pub fn is_live(&self) -> bool {
        self.lines.is_live
    }

    pub fn has_header(&self) -> bool {
        self.header.len() > 0
    }

    /// The row as it was written.
    pub fn text(&self) -> &str {
        self.text.trim()
    }

    /// From now on a row may have only its first `cells`, and its width goes unchecked.
    pub fn skim(&mut self, cells: usize) {
        self.skimmed = Some(cells).filter(|_| !self.header_row.get(0).starts_with(is_digit));
    }

    /// Moves to the next row that is neither empty nor a comment; false at the end.
    pub fn advance(&mut self) -> Result<bool, Error> {
        if let Some(held) = self.held.take() {
            return Ok(held);
        }
        loop {
            self.text.clear();
            if !self.lines.take_onto(&mut self.text)? {
                self.check_numbers()?;
                return Ok(false);
            }
            self.line = self.lines.taken;
            // A line that begins with a digit is neither a comment nor the header.
            if let Some(cells) = self.skimmed.filter(|_| self.text.starts_with(is_digit))
                && self.splitter.split_start(&self.text, cells, &mut self.row)
            {
                return Ok(true);
            }
            if comments::is_void(&self.text) {
                continue;
            }
            let split = self.splitter.split(&self.text, &mut self.row);
            if self.comments.is_comment(&self.text, &self.row) {
                if !self.repeats_header()? {
                    self.doubt_comment();
                }
                continue;
            }
            match split {
                Ok(()) => {}
                Err(Unsplit::OpenQuote) => self.close_quote()?,
                Err(Unsplit::Misaligned) => return Err(self.error(UNALIGNED)),
            }
            // On a sheet, whatever stands beside the table cannot have slipped there.
            if self.has_header() && self.origin().sheet_name().is_some() {
                self.row.truncate(self.header.len());
            }
            if self.row.len() > 0 && !self.repeats_header()? {
                self.check_width()?;
                return Ok(true);
            }
        }
    }

    /// Files that are joined end to end bring their headers with them.
    fn repeats_header(&mut self) -> Result<bool, Error> {
        let unmarked = comments::unmarked(&self.text).map(|text| self.splitter.cells(text));
        let row = unmarked.as_ref().unwrap_or(&self.row);
        let header = &self.header_row;
        // A pipe skips bad rows, and would then read the next ones under the wrong names.
        if self.is_live() && unmarked.is_none() && is_other_header(row, header) {
            self.has_other_columns = true;
            return Err(self.error("the header changes here; start a new run for other columns"));
        }
        if row.len() != header.len() || !header.iter().any(|name| name == row.get(0)) {
            return Ok(false);
        }
        if row.iter().eq(header.iter()) {
            self.note_here("the header is repeated here, and skipped");
            return Ok(true);
        }
        if HashSet::from_iter(row.iter()) == HashSet::from_iter(header.iter()) {
            self.has_other_columns = true;
            return Err(self.error(
                "the header is repeated here in another order; give all rows the same columns",
            ));
        }
        Ok(false)
    }

    fn doubt_comment(&mut self) {
        let could_be_a_row = match self.has_header() {
            true => self.row.width() == self.header.len() && self.row.iter().any(is_number),
            false => !comments::is_prose(&self.text),
        };
        if could_be_a_row && self.row.len() > 1 && self.doubtful_comment.is_none() {
            self.doubtful_comment = Some(self.line);
            self.note_here("this line and any like it are taken for comments; if they are rows, put their first cell in quotes");
        }
    }

    /// Adds lines to the row until its quote is closed. A pipe cannot wait for them.
    fn close_quote(&mut self) -> Result<(), Error> {
        let first = self.text.clone();
        for _ in 0..if self.is_live() { 0 } else { MOST_ROW_LINES } {
            let mut line = String::new();
            if !self.lines.take_onto(&mut line)? {
                break;
            }
            self.text.extend(["\n", &line]);
            // The line is split alone, as the rest of a quoted cell, so that time stays linear.
            if line.contains('"')
                && self.splitter.split(&format!("\"{line}"), &mut self.row).is_ok()
            {
                self.row = self.splitter.cells(&self.text);
                return self.doubt_quotes([&first, &line]);
            }
        }
        Err(self.error("a quote is opened and never closed"))
    }

    /// Two stray quotes swallow the rows between them. These are the lines that hold them.
    fn doubt_quotes(&mut self, lines: [&str; 2]) -> Result<(), Error> {
        let rows = lines.map(|line| self.splitter.cells(&line.replace('"', DITTO)));
        if rows.iter().any(|row| row.width() != self.header.len()) {
            return Ok(());
        }
        if rows.iter().all(|row| row.iter().any(|cell| cell == DITTO)) {
            return Err(self.error("a quote stands alone in its cell; if it is a ditto mark, write out what it stands for"));
        }
        let end = self.lines.taken;
        self.note_here(format!(
            "a quoted cell runs on to line {end}; if those are rows, remove its quotes"
        ));
        Ok(())
    }

    fn check_width(&self) -> Result<(), Error> {
        let cells = self.row.len();
        let columns = self.header.len();
        if cells == columns || columns == 0 {
            return Ok(());
        }
        // A gap between two words may be a blank cell, but a single space cannot.
        let has_gap =
            || ["  ", "\t"].iter().any(|gap| format!(" {}", self.text.trim_end()).contains(gap));
        match self.splitter.separator {
            Separator::Blanks if cells > columns || has_gap() => {
                Err(self.error(format!("this row has {cells} cells and the header {columns}; {UNALIGNED}")))
            }
            _ if cells > columns => Err(self.error(format!(
                "{} lies past the header's {columns} columns; name every column, and put quotes around a cell that holds the separator or a decimal comma",
                quoted(self.row.get(cells - 1))
            ))),
            _ => Ok(()),
        }
    }

    /// A problem with the row, or with the header before the first advance.
    pub fn error(&self, problem: impl ToString) -> Error {
        self.origin().error(Some(self.line).filter(|&line| line > 0), problem)
    }

    /// A problem with the whole table.
    pub fn refusal(&self, problem: impl ToString) -> Error {
        self.origin().error(None, problem)
    }

    pub fn note(&mut self, text: impl ToString) {
        self.notes.push(self.refusal(text).to_string());
    }

    pub fn note_here(&mut self, text: impl ToString) {
        self.notes.push(self.error(text).to_string());
    }

    /// The column with one of `names`, which must not be there twice.
    pub fn column(&self, names: &[&str]) -> Result<Option<usize>, Error> {
        self.header.column(names).map_err(|problem| self.refusal(problem))
    }

    /// The column that the user named.
    pub fn column_asked_for(&self, name: &str) -> Result<usize, Error> {
        self.header.asked_for(name).map_err(|problem| self.refusal(problem))
    }
}

fn is_digit(character: char) -> bool {
    character.is_ascii_digit()
}

/// Whether a row begins as the header does and goes on otherwise, without being torn or garbled.
fn is_other_header(row: &Row, header: &Row) -> bool {
    let differs = |(column, cell): (usize, &str)| {
        let name = header.get(column);
        cell != name && !(column + 1 == row.len() && name.starts_with(cell))
    };
    !row.get(0).is_empty()
        && row.get(0) == header.get(0)
        && !row.iter().any(is_garbled)
        && row.iter().enumerate().any(differs)
}
