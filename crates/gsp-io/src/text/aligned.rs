//! Tables aligned with spaces, in which a cell may be blank or hold several words.
//!
//! Columns are parted where every line has a space. The longest name may have one there too, and
//! what that splits off is joined to it again.

use std::ops::Range;

#[derive(Clone, PartialEq)]
pub(super) struct Alignment(Vec<Column>);

#[derive(Clone, PartialEq)]
struct Column {
    span: Range<usize>,
    words: usize,
}

impl Alignment {
    /// The columns under the names of `header`, and perhaps a first one for row names.
    /// None unless each name stands over a column of its own.
    pub fn under(header: &str, rows: &[&str], may_have_row_names: bool) -> Option<Self> {
        let mut columns = Self::of(rows.iter().copied().chain([header]));
        let names: Vec<Word> = words(header).collect();
        let owner = |columns: &Self, name: &Word| {
            columns.0.partition_point(|it| it.span.end < name.span.end)
        };
        let owners: Vec<usize> = names.iter().map(|name| owner(&columns, name)).collect();
        let mut pairs = names.iter().zip(&owners);
        let is_flush_right = pairs.all(|(name, &owner)| name.span.end == columns.0[owner].span.end);
        let mut named = owners.clone();
        named.dedup();
        for piece in
            (1..columns.width()).rev().filter(|column| named.binary_search(column).is_err())
        {
            match [piece, piece + 1].map(|boundary| columns.is_one_space_before(boundary)) {
                [false, true] => columns.join(piece + 1),
                [true, true] if is_flush_right => columns.join(piece + 1),
                [true, _] => columns.join(piece),
                [false, false] => return None,
            }
        }
        if named.first() != Some(&0) && !may_have_row_names && columns.is_one_space_before(1) {
            columns.join(1);
        }
        (named.len() == names.len()).then_some(columns)
    }

    /// The columns of rows that are aligned only with each other, as near to `width` as they get.
    pub fn among(rows: &[&str], width: usize) -> Self {
        let mut columns = Self::of(rows.iter().copied());
        for piece in (1..columns.width()).rev() {
            let is_rare = 2 * columns.0[piece].words < rows.len();
            if columns.width() > width && is_rare && columns.is_one_space_before(piece) {
                columns.join(piece);
            }
        }
        columns
    }

    fn of<'a>(lines: impl Iterator<Item = &'a str>) -> Self {
        let mut columns: Vec<_> =
            lines.flat_map(words).map(|word| Column { span: word.span, words: 1 }).collect();
        columns.sort_unstable_by_key(|column| column.span.start);
        columns.dedup_by(|next, column| {
            let touches = next.span.start <= column.span.end;
            if touches {
                column.absorb(next);
            }
            touches
        });
        Self(columns)
    }

    fn is_one_space_before(&self, column: usize) -> bool {
        self.0.get(column).is_some_and(|own| own.span.start == self.0[column - 1].span.end + 1)
    }

    /// Joins a column to the one before it.
    fn join(&mut self, column: usize) {
        let later = self.0.remove(column);
        self.0[column - 1].absorb(&later);
    }

    pub fn width(&self) -> usize {
        self.0.len()
    }

    /// A cell for each column; none if a word lies across two. A word between two columns goes on
    /// with the first, as a long name does.
    pub fn cut<'a>(&self, line: &'a str) -> Option<Vec<&'a str>> {
        let mut cells: Vec<Option<Range<usize>>> = vec![None; self.width()];
        for Word { span, bytes } in words(line) {
            let column = self.0.partition_point(|own| own.span.start < span.end).checked_sub(1)?;
            if column > 0 && span.start < self.0[column - 1].span.end {
                return None;
            }
            cells[column].get_or_insert(bytes.clone()).end = bytes.end;
        }
        Some(cells.into_iter().map(|bytes| &line[bytes.unwrap_or_default()]).collect())
    }
}

impl Column {
    fn absorb(&mut self, later: &Self) {
        self.span.end = self.span.end.max(later.span.end);
        self.words += later.words;
    }
}

struct Word {
    /// In characters, as the eye sees it.
    span: Range<usize>,
    bytes: Range<usize>,
}

fn words(line: &str) -> impl Iterator<Item = Word> {
    let mut place = 0;
    let mut offset = 0;
    line.split(' ').filter_map(move |text| {
        let word =
            Word { span: place..place + text.chars().count(), bytes: offset..offset + text.len() };
        place = word.span.end + 1;
        offset = word.bytes.end + 1;
        (!text.is_empty()).then_some(word)
    })
}
