//! Finding a table's header and separator.
//!
//! Nothing is guessed from statistics. Each kind of table knows its column names, and the header is
//! the first line that shows them under some separator, so a live stream needs no look-ahead.

use super::{Source, is_formula};
use crate::Error;
use std::io::BufRead;
use std::ops::Range;

/// How far down a header may be.
const MOST_PREAMBLE: usize = 200;
const SEPARATORS: [u8; 5] = *b",;\t| ";

/// The cells of one line, trimmed, without empty ones at the end.
#[derive(Default)]
pub(crate) struct Row {
    pub(super) record: csv::StringRecord,
    cells: Vec<Range<usize>>,
}

impl Row {
    fn parse(line: &str, separator: u8) -> Self {
        let mut row = Self::default();
        if reader(separator, line.as_bytes()).read_record(&mut row.record).is_ok() {
            row.split(separator);
        }
        row
    }

    /// Finds the cells of the record just read.
    pub(super) fn split(&mut self, separator: u8) {
        let whole = self.record.as_slice();
        let mut push = |field: &str| {
            let mut cell = field.trim();
            // The CSV reader sees no quotes that follow a space.
            if field.starts_with(' ') {
                cell = cell
                    .strip_prefix('"')
                    .and_then(|cell| cell.strip_suffix('"'))
                    .map_or(cell, str::trim);
            }
            cell = cell.strip_prefix('\'').filter(|bare| is_formula(bare)).unwrap_or(cell);
            let start = cell.as_ptr().addr() - whole.as_ptr().addr();
            start..start + cell.len()
        };
        self.cells.clear();
        match separator {
            b' ' => self.cells.extend(
                self.record
                    .iter()
                    .flat_map(|field| field.split('\t'))
                    .map(&mut push)
                    .filter(|cell| !cell.is_empty()),
            ),
            _ => self.cells.extend(self.record.iter().map(push)),
        }
        self.cells.truncate(
            self.cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1),
        );
    }

    pub fn len(&self) -> usize {
        self.cells.len()
    }

    /// A cell; empty past the end of the row.
    pub fn get(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", |cell| &self.record.as_slice()[cell.clone()])
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> {
        (0..self.len()).map(|column| self.get(column))
    }

    pub(super) fn is_comment(&self) -> bool {
        self.get(0).starts_with(['#', '%'])
    }
}

pub(super) fn reader<R: std::io::Read>(separator: u8, text: R) -> csv::Reader<R> {
    csv::ReaderBuilder::new()
        .delimiter(separator)
        .has_headers(false)
        .flexible(true)
        .from_reader(text)
}

/// The column with the earliest of `names`, which are in lower case, ignoring letter case, spaces
/// and underscores.
pub(crate) fn column_named(header: &Row, names: &[&str]) -> Option<usize> {
    names.iter().find_map(|name| header.iter().position(|cell| is_named(cell, name)))
}

pub(super) fn is_named(cell: &str, name: &str) -> bool {
    cell.chars()
        .filter(|c| !matches!(c, ' ' | '_'))
        .map(|c| c.to_ascii_lowercase())
        .eq(name.chars())
}

pub(super) struct Layout {
    pub separator: u8,
    pub header: Option<Row>,
    /// The lines taken from the source.
    pub lines: usize,
}

/// Reads up to the header. If there is none, the source is left at its start, and the separator is
/// that of its first line of data.
pub(super) fn find(source: &mut Source, is_header: &dyn Fn(&Row) -> bool) -> Result<Layout, Error> {
    let (mut text, mut commented, mut first_data) = (String::new(), None, None);
    let header_in = |line: &str| {
        let splits = SEPARATORS
            .into_iter()
            .filter(|&separator| separator == b',' || line.contains(char::from(separator)));
        let mut headers = splits
            .map(|separator| (separator, Row::parse(line, separator)))
            .filter(|(_, row)| is_header(row));
        let first = headers.next()?;
        // A title such as "Station list" is no header of two columns when a real one follows.
        Some(headers.fold(first, |best, other| {
            if other.0 != b' ' && other.1.len() > best.1.len() { other } else { best }
        }))
    };
    let mut spaced = None;
    for lines in 1..=MOST_PREAMBLE {
        let start = text.len();
        if source.reader.read_line(&mut text).map_err(|cause| Error::access(&source.path, cause))?
            == 0
        {
            break;
        }
        let line = text[start..].trim_end_matches('\n');
        if line.contains('\0') {
            return Err(Error::in_file(
                &source.path,
                "this is not a text file; save it as CSV in UTF-8",
            ));
        }
        if let Some(comment) = line.trim_start().strip_prefix(['#', '%']) {
            let header = header_in(comment.trim_start())
                .filter(|(separator, _)| *separator != b' ' && first_data.is_none());
            commented = header.map(|header| (header, lines, text.len())).or(commented);
        } else if let Some((separator, header)) = header_in(line) {
            if separator != b' ' {
                return Ok(Layout { separator, header: Some(header), lines });
            }
            spaced = spaced.or(Some(((separator, header), lines, text.len())));
        } else if !line.trim_matches([' ', ',', ';', '\t']).is_empty() {
            let separator = separator_of(line);
            let fits = |((own, header), ..): &((u8, Row), usize, usize)| {
                *own == separator && Row::parse(line, separator).len() == header.len()
            };
            commented = commented.filter(|header| first_data.is_some() || fits(header));
            first_data = first_data.or(Some(separator));
            if source.size.is_none() && spaced.as_ref().is_some_and(fits) {
                break;
            }
        }
    }
    Ok(match spaced.or(commented) {
        Some(((separator, header), lines, end)) => {
            source.put_back(text.split_off(end).into_bytes());
            Layout { separator, header: Some(header), lines }
        }
        None => {
            source.put_back(text.into_bytes());
            Layout { separator: first_data.unwrap_or(b','), header: None, lines: 0 }
        }
    })
}

/// The separator of a line of data.
fn separator_of(line: &str) -> u8 {
    // Past the second word a comma may be a decimal one, or part of NetworkX's attributes.
    let early_comma = line.split_whitespace().take(2).any(|word| word.contains(','));
    match [b';', b'\t'].into_iter().find(|&separator| line.trim().contains(char::from(separator))) {
        Some(separator) => separator,
        None if early_comma || !line.trim().contains(' ') => b',',
        None => b' ',
    }
}
