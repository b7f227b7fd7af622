//! The one reader of tables.

use super::comments::{self, Comments};
use super::layout::{Kind, Layout, Search};
use super::number::{self, Numbers};
use super::row::{Separator, Splitter, Unsplit};
use super::{Header, Markers, Row, shape};
use crate::error::{Origin, flag_value, listed, quoted};
use crate::formats::Lines;
use crate::{Error, Names, Reader};
use std::fmt::Display;

/// Over how many lines a quoted cell may run.
const MOST_ROW_LINES: usize = 1000;
/// Campbell's loggers write two rows of units, and a rule or a row of widths may follow.
const MOST_UNIT_ROWS: usize = 3;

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
    /// What was skipped or assumed, for the user to see.
    pub notes: Vec<String>,
    lines: Lines,
    text: String,
    splitter: Splitter,
    comments: Comments,
    numbers: Numbers,
    /// The outcome of an advance that has been made ahead of time.
    held: Option<bool>,
}

impl Table {
    /// The table of this `kind` in a file, or on the one sheet of a workbook that has it.
    pub fn new(mut sheets: Vec<Lines>, kind: &dyn Kind, reader: &Reader) -> Result<Self, Error> {
        let renames = &reader.renames;
        let mut layouts = Vec::new();
        for lines in &mut sheets {
            layouts.push(Search { lines, kind, renames }.layout()?);
        }
        let chosen = choose_sheet(&sheets, &layouts)?;
        let mut lines = sheets.swap_remove(chosen);
        let heading = match layouts.swap_remove(chosen) {
            Layout::Named(heading) | Layout::Guessed(heading) => heading,
            Layout::Bare(separator) => return Ok(Self::bare(lines, separator, kind.known())),
        };
        lines.pass(heading.end);
        let shape = shape::of(&heading, &mut lines)?;
        let names = Splitter::new(heading.separator.clone()).cells(&heading.text);
        let mut table = Self::bare(lines, shape.separator, kind.known());
        table.header = Header::new(&names, shape.has_row_names, renames);
        table.is_headed_by_a_remark = heading.is_marked && heading.separator == Separator::Blanks;
        if !table.is_headed_by_a_remark {
            table.comments = table.comments.below_header(table.header.len());
        }
        if heading.alike_above > 0 && table.header.len() > 1 {
            table.note_here("this is taken for the header, and the lines above it for titles");
        }
        Ok(table)
    }

    /// A table of columns parted by blanks, with no header.
    pub fn spaced(lines: Lines) -> Self {
        Self::bare(lines, Separator::Blanks, None)
    }

    fn bare(lines: Lines, separator: Separator, known: Option<&Names>) -> Self {
        Self {
            header: Header::default(),
            row: Row::default(),
            line: lines.taken,
            is_headed_by_a_remark: false,
            doubtful_comment: None,
            notes: Vec::new(),
            lines,
            text: String::new(),
            splitter: Splitter::new(separator),
            comments: Comments::new(known),
            numbers: Numbers::default(),
            held: None,
        }
    }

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
            if comments::is_void(&self.text) {
                continue;
            }
            let split = self.splitter.split(&self.text, &mut self.row);
            if self.comments.is_comment(&self.text, &self.row) {
                if self.row.len() > 1 && !comments::is_prose(&self.text) {
                    self.doubtful_comment.get_or_insert(self.line);
                }
                continue;
            }
            match split {
                Ok(()) => {}
                Err(Unsplit::OpenQuote) => self.close_quote()?,
                Err(Unsplit::Misaligned) => return Err(self.error(UNALIGNED)),
            }
            if self.row.len() > 0 {
                self.check_width()?;
                return Ok(true);
            }
        }
    }

    /// Adds lines to the row until its quote is closed.
    fn close_quote(&mut self) -> Result<(), Error> {
        for _ in 0..MOST_ROW_LINES {
            self.text.push('\n');
            let start = self.text.len();
            if !self.lines.take_onto(&mut self.text)? {
                break;
            }
            if self.text[start..].contains('"')
                && self.splitter.split(&self.text, &mut self.row).is_ok()
            {
                return Ok(());
            }
        }
        Err(self.error("a quote is opened and never closed"))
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

    /// Passes over rows of units below the header, and shows the first row of data in `row`,
    /// where the next advance leaves it. Units are words in the `numeric` columns of a row that
    /// `is_data` does not claim.
    pub fn skip_units(
        &mut self,
        numeric: &[usize],
        is_data: impl Fn(&Row) -> bool,
    ) -> Result<(), Error> {
        let mut more = self.advance()?;
        for _ in 0..MOST_UNIT_ROWS {
            let cells = || numeric.iter().map(|&column| self.row.get(column));
            let has_units =
                cells().any(number::is_unit) && !cells().any(number::begins_like_number);
            // The USGS gives each column's width and type, as in 15s.
            let is_width = |cell: &str| {
                cell.strip_suffix(['s', 'd', 'n']).is_some_and(|width| width.parse::<u16>().is_ok())
            };
            let has_widths = self.row.len() > 1 && self.row.iter().all(is_width);
            if !(more && self.has_header() && (has_widths || has_units && !is_data(&self.row))) {
                break;
            }
            self.note_here(format!("{} is taken for units, and skipped", quoted(self.text())));
            more = self.advance()?;
        }
        if !more {
            self.row = Row::default();
        }
        self.held = Some(more);
        Ok(())
    }

    /// Refuses the table if a number read so far is ambiguous.
    pub fn check_numbers(&self) -> Result<(), Error> {
        let semicolons = self.splitter.separator == Separator::Mark(b';');
        match self.numbers.ambiguity(semicolons) {
            Some((line, problem)) => Err(self.origin().error(Some(line), problem)),
            None => Ok(()),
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

    fn note_here(&mut self, text: impl ToString) {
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
            let advice = number::advice_on_reading(self.row.get(column));
            self.cell_error(column, format!("{problem}; {advice}"))
        })
    }

    /// The number in a cell, none if it is missing. `advice` is for one that holds text.
    pub fn number(&mut self, column: usize, advice: impl Display) -> Result<Option<f64>, Error> {
        let parsed = self.numbers.parse(self.row.get(column), self.line);
        parsed.map_err(|problem| self.cell_error(column, format!("{problem}; {advice}")))
    }

    /// The number in a cell that must have one.
    pub fn required_number(&mut self, column: usize, what: impl Display) -> Result<f64, Error> {
        let number = self.number(column, format_args!("correct the {what}"))?;
        number.ok_or_else(|| {
            self.error(format!("the {what} is missing; fill it in or remove the row"))
        })
    }

    /// The number that follows the `sign` with which a cell begins.
    pub fn limit(&mut self, column: usize, sign: &str) -> Result<f64, Error> {
        let cell = self.row.get(column);
        match self.numbers.parse(cell[sign.len()..].trim_start(), self.line) {
            Ok(Some(limit)) => Ok(limit),
            _ => Err(self.cell_error(
                column,
                format!("{} gives no limit; write it as a number, as in {sign}0.5", quoted(cell)),
            )),
        }
    }

    pub fn cell_error(&self, column: usize, problem: String) -> Error {
        match self.header.get(column) {
            "" => self.error(problem),
            name => self.error(format!("in the column {}, {problem}", quoted(name))),
        }
    }
}

const UNALIGNED: &str = "spaces alone do not show which cell is in which column; write NA for a \
    blank and put quotes around names of several words, or save the table as CSV";

/// The one sheet that names the columns, or else the one to complain about.
fn choose_sheet(sheets: &[Lines], layouts: &[Layout]) -> Result<usize, Error> {
    let with = |wanted: fn(&Layout) -> bool| -> Vec<usize> {
        (0..layouts.len()).filter(|&sheet| wanted(&layouts[sheet])).collect()
    };
    let named = with(|layout| matches!(layout, Layout::Named(_)));
    let fitting =
        if named.is_empty() { with(|layout| matches!(layout, Layout::Guessed(_))) } else { named };
    let [first, _, ..] = fitting[..] else { return Ok(fitting.first().copied().unwrap_or(0)) };
    let origin = &sheets[first].origin;
    let names = listed(fitting.iter().filter_map(|&sheet| sheets[sheet].origin.sheet_name()));
    let example =
        flag_value(&format!("{}#{}", origin.path().display(), origin.sheet_name().unwrap_or("")));
    Err(Error::in_file(
        origin.path(),
        format!("each of the sheets {names} may be meant; name one, as in {example}"),
    ))
}
