//! A line as cells.

use super::aligned::Alignment;
use super::is_formula;
use std::ops::Range;

/// The cells of one row, trimmed.
#[derive(Default)]
pub(crate) struct Row {
    text: String,
    cells: Vec<Range<usize>>,
    /// The number of cells up to the last that is not empty.
    filled: usize,
}

impl Row {
    /// The number of cells, without empty ones at the end.
    pub fn len(&self) -> usize {
        self.filled
    }

    /// The number of cells, with those.
    pub(super) fn width(&self) -> usize {
        self.cells.len()
    }

    /// A cell; empty past the end of the row.
    pub fn get(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", |cell| &self.text[cell.clone()])
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> {
        (0..self.len()).map(|column| self.get(column))
    }

    pub(super) fn truncate(&mut self, width: usize) {
        self.cells.truncate(width);
        self.filled =
            self.cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1);
    }

    fn clear(&mut self) {
        self.text.clear();
        self.cells.clear();
        self.filled = 0;
    }

    fn push(&mut self, cell: &str) {
        let cell = cell.trim();
        let cell = cell.strip_prefix('\'').filter(|bare| is_formula(bare)).unwrap_or(cell);
        self.cells.push(self.text.len()..self.text.len() + cell.len());
        self.text.push_str(cell);
        if !cell.is_empty() {
            self.filled = self.cells.len();
        }
    }
}

/// What parts the cells.
#[derive(Clone, PartialEq)]
pub(super) enum Separator {
    /// One character, so that two in a row enclose an empty cell.
    Mark(u8),
    /// Any run of spaces and tabs.
    Blanks,
    /// Their places in the line.
    Aligned(Alignment),
}

/// Why a line gave no row.
#[derive(PartialEq)]
pub(super) enum Unsplit {
    /// A quoted cell goes on in the next line.
    OpenQuote,
    /// A word lies across two aligned columns.
    Misaligned,
}

pub(super) struct Splitter {
    pub separator: Separator,
    /// Built on the first quote, since that takes as long as splitting a small file.
    unquoter: Option<Box<Unquoter>>,
}

impl Splitter {
    pub fn new(separator: Separator) -> Self {
        Self { separator, unquoter: None }
    }

    /// As many cells as can be made out.
    pub fn cells(&mut self, line: &str) -> Row {
        let mut row = Row::default();
        let _ = self.split(line, &mut row);
        row
    }

    pub fn split(&mut self, line: &str, row: &mut Row) -> Result<(), Unsplit> {
        row.clear();
        match &self.separator {
            Separator::Aligned(alignment) => {
                let cells = alignment.cut(line).ok_or(Unsplit::Misaligned)?;
                cells.into_iter().for_each(|cell| row.push(without_quotes(cell)));
                Ok(())
            }
            &Separator::Mark(mark) => self.fields(line, mark, |field| row.push(field)),
            Separator::Blanks => self.fields(&line.replace('\t', " "), b' ', |field| {
                if !field.is_empty() {
                    row.push(field);
                }
            }),
        }
    }

    /// Splits off only the first `cells`; false if the line is not plain enough for that.
    pub fn split_start(&self, line: &str, cells: usize, row: &mut Row) -> bool {
        let Separator::Mark(mark) = self.separator else { return false };
        if line.contains('"') {
            return false;
        }
        row.clear();
        line.split(char::from(mark)).take(cells).for_each(|cell| row.push(cell));
        true
    }

    fn fields(&mut self, line: &str, mark: u8, take: impl FnMut(&str)) -> Result<(), Unsplit> {
        if !line.contains('"') {
            line.split([char::from(mark)]).for_each(take);
            return Ok(());
        }
        let unquoter = self.unquoter.get_or_insert_with(|| Box::new(Unquoter::new(mark)));
        if mark != b' ' && line.contains(" \"") {
            return unquoter.fields(&without_spaces_before_quotes(line, mark), take);
        }
        unquoter.fields(line, take)
    }
}

/// People type `A, "B, C"`, but CSV knows no quotes that follow a space.
fn without_spaces_before_quotes(line: &str, mark: u8) -> String {
    let pieces = line.split('"').enumerate().map(|(place, piece)| {
        let trimmed = piece.trim_end_matches(' ');
        let is_outside = place % 2 == 0;
        let begins_a_cell = trimmed.ends_with(char::from(mark)) || place == 0 && trimmed.is_empty();
        if is_outside && begins_a_cell { trimmed } else { piece }
    });
    Vec::from_iter(pieces).join("\"")
}

fn without_quotes(field: &str) -> &str {
    field.trim().strip_prefix('"').and_then(|inner| inner.strip_suffix('"')).unwrap_or(field)
}

struct Unquoter {
    reader: csv_core::Reader,
    /// The fields one after another, and where each ends.
    bytes: Vec<u8>,
    ends: Vec<usize>,
}

impl Unquoter {
    fn new(mark: u8) -> Self {
        let reader = csv_core::ReaderBuilder::new().delimiter(mark).build();
        Self { reader, bytes: Vec::new(), ends: Vec::new() }
    }

    fn fields(&mut self, line: &str, mut take: impl FnMut(&str)) -> Result<(), Unsplit> {
        // Room for a field after each byte, and for the line's ending within an open quote.
        self.bytes.resize(self.bytes.len().max(line.len() + 1), 0);
        self.ends.resize(self.ends.len().max(line.len() + 1), 0);
        self.reader.reset();
        let (_, _, written, ended) =
            self.reader.read_record(line.as_bytes(), &mut self.bytes, &mut self.ends);
        let (outcome, ..) =
            self.reader.read_record(b"\n", &mut self.bytes[written..], &mut self.ends[ended..]);

        let text = str::from_utf8(&self.bytes[..written]).unwrap_or_default();
        let mut start = 0;
        for end in self.ends[..ended].iter().copied().chain([written]) {
            take(text.get(start..end).unwrap_or_default());
            start = end;
        }
        if outcome == csv_core::ReadRecordResult::Record { Ok(()) } else { Err(Unsplit::OpenQuote) }
    }
}
