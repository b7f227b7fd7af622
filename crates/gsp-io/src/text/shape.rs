//! How the rows lie under a header, where their cells and its names do not pair off one by one:
//! R's row names, and tables parted by spaces that have blank cells or names of several words.

use super::aligned::Alignment;
use super::comments;
use super::is_number;
use super::layout::{Heading, separator_of};
use super::row::{Row, Separator, Splitter};
use crate::Error;
use crate::formats::Lines;
use crate::vocabulary::{ID, LATITUDE, LONGITUDE, SOURCE, TIME, VALUE, X, Y};

/// The rows that are looked at, at most, and their bytes.
const SAMPLE_LINES: usize = 1000;
const SAMPLE_BYTES: usize = 4 << 20;

pub(super) struct Shape {
    pub separator: Separator,
    /// Whether each row has a first cell that the header lacks.
    pub has_row_names: bool,
}

/// `lines` begin below the header.
pub(super) fn of(heading: &Heading, lines: &mut Lines) -> Result<Shape, Error> {
    if lines.origin.sheet_name().is_some() {
        return Ok(Shape { separator: heading.separator.clone(), has_row_names: false });
    }
    let mut bytes = 0;
    for index in 0..if lines.is_live { 0 } else { SAMPLE_LINES } {
        let Some(line) = lines.peek(index)?.filter(|_| bytes < SAMPLE_BYTES) else { break };
        bytes += line.len();
    }
    let is_comment = if heading.is_marked { comments::is_marked } else { comments::is_prose };
    let rows = lines.ahead().filter(|line| !comments::is_void(line) && !is_comment(line)).collect();
    Sample { heading, rows }
        .shape()
        .map_err(|problem| lines.origin.error(Some(lines.taken), problem))
}

struct Sample<'a> {
    heading: &'a Heading,
    rows: Vec<&'a str>,
}

impl Sample<'_> {
    fn shape(&self) -> Result<Shape, &'static str> {
        let own = self.heading.separator.clone();
        let plain = |separator| Shape { separator, has_row_names: false };
        let Some(first) = self.rows.first() else { return Ok(plain(own)) };
        let is_lone_column = self.heading.header.len() == 1 && !self.names_the_rows();
        let short_headers = match if is_lone_column { separator_of(first) } else { own.clone() } {
            Separator::Blanks => vec![Separator::Mark(b' '), Separator::Blanks],
            mark => vec![mark],
        };
        for separator in short_headers {
            if self.has_row_names(&separator)? {
                return Ok(Shape { separator, has_row_names: true });
            }
        }
        if own != Separator::Blanks {
            return Ok(plain(own));
        }
        Ok(self.spaced())
    }

    /// Of a table parted by spaces.
    fn spaced(&self) -> Shape {
        let width = self.heading.header.len();
        let is_regular = self.fits(&Separator::Blanks, width);
        let is_padded = self.rows.iter().any(|line| line.contains("  ") || line.starts_with(' '));
        if let Some(shape) = is_padded.then(|| self.aligned_with_header(is_regular)).flatten() {
            return shape;
        }
        // R and pandas write one space between cells, and nothing for a missing value. The DWD
        // aligns its rows with each other, but not with the header.
        let among_rows = is_padded.then(|| Separator::Aligned(Alignment::among(&self.rows, width)));
        let mut ways = [Separator::Mark(b' ')].into_iter().chain(among_rows);
        let separator = ways.find(|way| !is_regular && self.fits(way, width));
        Shape { separator: separator.unwrap_or(Separator::Blanks), has_row_names: false }
    }

    /// Even if each row has a word for each name, and so `is_regular`, a blank cell and a name
    /// of two words may hide each other.
    fn aligned_with_header(&self, is_regular: bool) -> Option<Shape> {
        let Heading { text, header, is_marked, .. } = self.heading;
        // A mark often pushes the names out of line, and quoted names are not single words.
        if is_regular && *is_marked || text.split_whitespace().count() != header.len() {
            return None;
        }
        let counts_rows = || self.split(&Separator::Blanks).all(|row| is_number(row.get(0)));
        let may_have_row_names = !self.names_the_rows() || counts_rows();
        let line = if *is_marked { format!(" {text}") } else { text.clone() };
        let alignment = Alignment::under(&line, &self.rows, may_have_row_names)?;
        let width = alignment.width();
        let separator = Separator::Aligned(alignment);
        let differ = |(placed, spaced): (Row, Row)| !placed.iter().eq(spaced.iter());
        let is_needed =
            !is_regular || self.split(&separator).zip(self.split(&Separator::Blanks)).any(differ);
        let has_row_names = width > header.len();
        (is_needed && self.fits(&separator, width)).then_some(Shape { separator, has_row_names })
    }

    /// Whether each row has `width` cells, none of which is two numbers or has a gap inside.
    fn fits(&self, separator: &Separator, width: usize) -> bool {
        let is_two = |cell: &str| {
            cell.contains("  ") || cell.contains(' ') && cell.split(' ').all(is_number)
        };
        self.split(separator).all(|row| row.width() == width && !row.iter().any(is_two))
    }

    fn split(&self, separator: &Separator) -> impl Iterator<Item = Row> {
        let mut splitter = Splitter::new(separator.clone());
        self.rows.iter().map(move |line| splitter.cells(line))
    }

    /// Whether the header has a column that says what each row is about.
    fn names_the_rows(&self) -> bool {
        [ID, SOURCE, TIME].into_iter().any(|names| self.heading.header.has(names))
    }

    /// Rows of one cell more may also have a decimal comma, or a separator at the end. R quotes
    /// its names but not its numbers, and its row names count from 1 by default.
    fn has_row_names(&self, separator: &Separator) -> Result<bool, &'static str> {
        let Heading { text, header, is_marked, .. } = self.heading;
        let rows = || self.split(separator);
        if header.row_names().is_some() || rows().any(|row| row.width() != header.len() + 1) {
            return Ok(false);
        }
        // A header as wide as the rows has its separator at the end or, from pandas, at the start.
        if Splitter::new(separator.clone()).cells(text).width() != header.len() {
            return Ok(*separator == Separator::Mark(b' ') && text.starts_with(' ') && !is_marked);
        }
        let counts_from =
            |start: usize| rows().zip(start..).all(|(row, n)| row.get(0).parse() == Ok(n));
        let counts = counts_from(0) || counts_from(1);
        let is_text = rows().all(|row| !is_number(row.get(0)));
        let is_quoted = text.starts_with('"') && self.rows.iter().all(|line| line.starts_with('"'));
        let needs_names = !self.names_the_rows();
        let is_full =
            |(row, line): (Row, &&str)| row.len() == row.width() || line.ends_with("\"\"");
        if rows().zip(&self.rows).any(is_full) {
            let has_commas = *separator == Separator::Mark(b',');
            return Ok(is_quoted || needs_names && (counts || is_text && !has_commas));
        }

        // Each row ends with a separator.
        let has_bare_cells = self.rows[0].matches('"').count() < 2 * header.len();
        let begins_with_a_number =
            [LATITUDE, LONGITUDE, X, Y, VALUE].iter().any(|names| header.find(names) == Some(0));
        if is_quoted && has_bare_cells && counts || is_text && begins_with_a_number {
            return Ok(true);
        }
        if needs_names && (counts || is_quoted && has_bare_cells) {
            Err(EITHER_END)
        } else {
            Ok(false)
        }
    }
}

const EITHER_END: &str = "each row has one cell more than this header: a row name at its start, or \
    an empty cell at its end; begin the header with id, or end it with a separator";
