//! Tables aligned with spaces, in which a cell may be blank or hold several words.

use std::ops::Range;

/// The characters that each column spans. Columns are parted where every line has a space.
#[derive(Clone, PartialEq)]
pub(super) struct Alignment(Vec<Range<usize>>);

impl Alignment {
    pub fn of<'a>(lines: impl IntoIterator<Item = &'a str>) -> Self {
        let mut spans: Vec<_> = lines.into_iter().flat_map(words).map(|word| word.span).collect();
        spans.sort_unstable_by_key(|span| span.start);
        spans.dedup_by(|next, column| {
            let touches = next.start <= column.end;
            if touches {
                column.end = column.end.max(next.end);
            }
            touches
        });
        Self(spans)
    }

    pub fn width(&self) -> usize {
        self.0.len()
    }

    /// A cell for each column; none if a word lies across two. A word between two columns goes on
    /// with the first, as a long name does.
    pub fn cut<'a>(&self, line: &'a str) -> Option<Vec<&'a str>> {
        let mut cells: Vec<Option<Range<usize>>> = vec![None; self.width()];
        for Word { span, bytes } in words(line) {
            let column = self.0.partition_point(|own| own.start < span.end).checked_sub(1)?;
            if column > 0 && span.start < self.0[column - 1].end {
                return None;
            }
            cells[column].get_or_insert(bytes.clone()).end = bytes.end;
        }
        Some(cells.into_iter().map(|bytes| &line[bytes.unwrap_or_default()]).collect())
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
