//! Finding a table's header and separator. Each [`Kind`] of table knows its columns' names, so
//! nothing is guessed from statistics.
//!
//! 1. The header is the last line above the data that names the columns, even after a `#`. Commas,
//!    semicolons, tabs and bars are tried first, and then spaces.
//! 2. If no data follow such a line, it is the first of them.
//! 3. If there is none, it is the widest line of text that is as wide as the next, for the kinds
//!    that must have a header. Their refusals can then list the columns.
//! 4. Otherwise there is no header, and the first row shows the separator.
//!
//! A live stream is never waited for beyond its first row of numbers.

use super::comments::{self, Comments};
use super::row::{Separator, Splitter, Unsplit};
use super::{Header, Row, begins_like_number, is_number};
use crate::formats::Lines;
use crate::{Error, Names};
use foldhash::HashMap;

/// How many lines that are no comments may stand above a header.
const MOST_TITLES: usize = 200;
/// How many lines may, with the comments. The USGS writes one for each site.
const MOST_PREAMBLE: usize = 10_000;
/// Over how many lines a header's quoted cells may run.
const MOST_HEADER_LINES: usize = 100;
/// How many of the latest lines that might be the header each row is tried against.
const MOST_RIVALS: usize = 8;
const MARKS: [u8; 4] = *b",;\t|";

/// What a kind of table looks like.
pub(crate) trait Kind {
    /// Whether a line names this kind's columns.
    fn is_header(&self, line: &Heading) -> bool;

    /// Whether a row is one of the data below this header.
    fn is_data(&self, _: &Header, _: &Row) -> bool {
        true
    }

    /// Whether a table that begins with this row does without a header.
    fn needs_no_header(&self, _first: &Row) -> bool {
        false
    }

    /// The ids that rows begin with, if they are known already.
    fn known(&self) -> Option<&Names> {
        None
    }
}

/// A line that is, or may be, the header.
#[derive(Clone)]
pub(crate) struct Heading {
    pub header: Header,
    /// The number of lines above it that are as wide, and no comments.
    pub alike_above: usize,
    /// Without a comment's mark.
    pub(super) text: String,
    pub(super) separator: Separator,
    pub(super) is_marked: bool,
    /// The number of lines up to its end.
    pub(super) end: usize,
    width: usize,
}

pub(super) enum Layout {
    /// By steps 1 and 2.
    Named(Heading),
    /// By step 3.
    Guessed(Heading),
    Bare(Separator),
}

pub(super) struct Search<'a> {
    pub lines: &'a mut Lines,
    pub kind: &'a dyn Kind,
    pub renames: &'a [(String, String)],
}

impl Search<'_> {
    /// Looks ahead without taking any line but Excel's `sep=;`.
    pub fn layout(mut self) -> Result<Layout, Error> {
        self.take_declared_separator()?;
        let marks = Vec::from(MARKS.map(Separator::Mark));
        let rounds = match self.lines.separator {
            Some(mark) => vec![vec![Separator::Mark(mark)]],
            // A live stream cannot wait for one round to fail.
            None if self.lines.is_live => vec![[vec![Separator::Blanks], marks].concat()],
            None => vec![marks, vec![Separator::Blanks]],
        };
        let mut without_data = Vec::new();
        for separators in &rounds {
            if let Some(heading) = self.above_data(separators, &mut without_data)? {
                return self.unless_below_rows(heading);
            }
        }
        let (separator, first) = self.first_row()?;
        if let Some(heading) = without_data.into_iter().find(|heading| !heading.is_marked) {
            return Ok(Layout::Named(heading));
        }
        if !self.kind.needs_no_header(&first) {
            for separators in &rounds {
                if let Some(heading) = self.widest_text(separators)? {
                    return Ok(Layout::Guessed(heading));
                }
            }
        }
        Ok(Layout::Bare(separator))
    }

    /// Rows of known nodes are never dropped as titles.
    fn unless_below_rows(&mut self, heading: Heading) -> Result<Layout, Error> {
        if let Some(known) = self.kind.known() {
            let (separator, first) = self.first_row()?;
            let is_parted_alike = separator == heading.separator || first.len() == 1;
            let id = first.get(0);
            if is_parted_alike && known.node(id).is_some() && id != heading.header.get(0) {
                return Ok(Layout::Bare(separator));
            }
        }
        Ok(Layout::Named(heading))
    }

    fn take_declared_separator(&mut self) -> Result<(), Error> {
        let line = self.lines.peek(0)?.unwrap_or("").trim_matches([' ', '"']);
        if let Some(&[mark, ..]) = line.strip_prefix("sep=").map(str::as_bytes)
            && mark.is_ascii()
        {
            self.lines.separator = Some(mark);
            self.lines.pass(1);
        }
        Ok(())
    }

    /// Step 1. Lines that name the columns but have no data below them go to `rivals`.
    fn above_data(
        &mut self,
        separators: &[Separator],
        rivals: &mut Vec<Heading>,
    ) -> Result<Option<Heading>, Error> {
        let is_live = self.lines.is_live;
        let earlier = rivals.len();
        let mut splitters: Vec<_> = separators.iter().cloned().map(Splitter::new).collect();
        let mut widths = HashMap::<_, usize>::default();
        let mut titles = 0;
        for index in 0..MOST_PREAMBLE {
            let Some(line) = self.lines.peek(index)?.filter(|_| titles < MOST_TITLES) else {
                break;
            };
            titles += usize::from(!comments::is_marked(line));
            if comments::is_void(line) {
                continue;
            }
            let mut latest = rivals[earlier..].iter().rev().take(MOST_RIVALS);
            if let Some(heading) = latest.find(|it| it.end <= index && it.heads(line, self.kind)) {
                return Ok(Some(heading.clone()));
            }
            let mut found = Vec::new();
            let mut is_a_live_frame = false;
            for (which, splitter) in splitters.iter_mut().enumerate() {
                let Some(mut heading) = self.heading(index, splitter)? else { continue };
                let alike = widths.entry((which, heading.header.len())).or_default();
                heading.alike_above = *alike;
                *alike += usize::from(!heading.is_marked);
                is_a_live_frame |= is_live && heading.is_a_row_of_numbers();
                if self.kind.is_header(&heading) {
                    found.push(heading);
                }
            }
            match found.into_iter().max_by_key(|it| it.header.len()) {
                Some(it) if is_live && !it.is_marked && it.separator != Separator::Blanks => {
                    return Ok(Some(it));
                }
                Some(widest) => rivals.push(widest),
                None if is_a_live_frame => break,
                None => {}
            }
        }
        Ok(None)
    }

    /// Step 3.
    fn widest_text(&mut self, separators: &[Separator]) -> Result<Option<Heading>, Error> {
        let mut widest: Option<Heading> = None;
        let searched = self.lines.ahead().len();
        for mut splitter in separators.iter().cloned().map(Splitter::new) {
            for index in 0..searched {
                let Some(heading) = self.heading(index, &mut splitter)? else { continue };
                let header = &heading.header;
                let is_text = header.row_names().is_some() || !header.iter().any(is_number);
                let to_beat = widest.as_ref().map_or(1, |widest| widest.header.len());
                let mut below = self.lines.ahead().skip(heading.end);
                let next = below.find(|line| !comments::is_void(line) && !comments::is_prose(line));
                let width = next.map_or(heading.width, |line| splitter.cells(line).width());
                if is_text
                    && header.len() > to_beat
                    && (header.len()..=heading.width + 1).contains(&width)
                {
                    widest = Some(heading);
                }
            }
        }
        Ok(widest)
    }

    /// Step 4.
    fn first_row(&mut self) -> Result<(Separator, Row), Error> {
        let comments = Comments::new(self.kind.known());
        let declared = self.lines.separator.map(Separator::Mark);
        for index in 0..MOST_PREAMBLE {
            let Some(line) = self.lines.peek(index)? else { break };
            let separator = declared.clone().unwrap_or_else(|| separator_of(line));
            let row = Splitter::new(separator.clone()).cells(line);
            if !comments::is_void(line) && !comments.is_comment(line, &row) {
                return Ok((separator, row));
            }
        }
        Ok((Separator::Mark(b','), Row::default()))
    }

    /// A line as a header under one separator, if it can be split so.
    fn heading(&mut self, index: usize, splitter: &mut Splitter) -> Result<Option<Heading>, Error> {
        let is_declared = self.lines.separator.is_some();
        let Some(line) = self.lines.peek(index)? else { return Ok(None) };
        let unmarked = comments::unmarked(line);
        let is_marked = unmarked.is_some();
        let mut text = unmarked.unwrap_or(line).to_string();
        let has = |mark: u8| text.contains(char::from(mark));
        let applies = match splitter.separator {
            // The names in a comment must be plain ones, or any sentence could pass.
            Separator::Blanks if is_marked && !is_plain_words(&text) => false,
            Separator::Blanks => !MARKS.into_iter().any(has),
            // A header of one column has no separator, so the comma stands in.
            Separator::Mark(mark) => {
                has(mark) || is_declared || mark == b',' && !MARKS.into_iter().any(has)
            }
            Separator::Aligned(_) => false,
        };
        if !applies {
            return Ok(None);
        }
        let mut row = Row::default();
        let mut end = index + 1;
        while splitter.split(&text, &mut row) == Err(Unsplit::OpenQuote) {
            if is_marked || self.lines.is_live || end - index == MOST_HEADER_LINES {
                return Ok(None);
            }
            let Some(next) = self.lines.peek(end)? else { return Ok(None) };
            text = text + "\n" + next;
            end += 1;
        }
        Ok(Some(Heading {
            text,
            separator: splitter.separator.clone(),
            header: Header::new(&row, false, self.renames),
            is_marked,
            end,
            alike_above: 0,
            width: row.width(),
        }))
    }
}

impl Heading {
    /// Whether it is a comment whose words are parted by spaces, and so may be a sentence.
    pub fn is_a_remark(&self) -> bool {
        self.is_marked && self.separator == Separator::Blanks
    }

    /// Whether it lies under a line as wide, and most of its cells are a time or numbers.
    fn is_a_row_of_numbers(&self) -> bool {
        let numbers = usize::from(begins_like_number(self.header.get(0)))
            + self.header.iter().skip(1).filter(|cell| is_number(cell)).count();
        let filled = self.header.iter().filter(|cell| !cell.is_empty()).count();
        !self.is_marked && self.alike_above > 0 && numbers > 1 && 2 * numbers > filled
    }

    /// Whether `line` is data below this header. Only the same width shows a comment to be one.
    fn heads(&self, line: &str, kind: &dyn Kind) -> bool {
        let row = Splitter::new(self.separator.clone()).cells(line);
        let fits = match self.is_marked {
            true => {
                !comments::is_marked(line)
                    && (row.width() == self.width || row.len() == self.header.len())
            }
            false => !comments::is_prose(line) && row.width() >= self.width.min(2),
        };
        fits && kind.is_data(&self.header, &row)
    }
}

fn is_plain_words(text: &str) -> bool {
    text.split_whitespace().all(|word| {
        word.starts_with(|c: char| c.is_alphanumeric() || c == '"') && !word.ends_with(':')
    })
}

/// Ids such as `gi|4501` hold bars too, but then each end of an edge has one.
fn is_parted_by_bars(line: &str) -> bool {
    let mut ends =
        line.splitn(2, [',', ' ']).map(|end| end.split([',', ' ']).next().unwrap_or(end));
    let each_has_one = line.contains([',', ' ']) && ends.all(|end| end.matches('|').count() == 1);
    line.contains('|') && !line.contains('{') && !each_has_one
}

/// The separator of a line of data.
pub(super) fn separator_of(line: &str) -> Separator {
    // Past the second word a mark may be a decimal comma, or part of NetworkX's attributes.
    let is_early = |mark: char| line.split_whitespace().take(2).any(|word| word.contains(mark));
    // A tab at the end of the only word leaves an empty cell; after several it means nothing.
    let line = if line.trim().contains([' ', ',']) { line.trim() } else { line.trim_matches(' ') };
    let is_numbers = || line.contains(' ') && line.split_whitespace().all(is_number);
    if line.contains(';') {
        Separator::Mark(b';')
    } else if line.contains('\t') && !is_numbers() {
        Separator::Mark(b'\t')
    } else if is_parted_by_bars(line) {
        Separator::Mark(b'|')
    } else if is_early(',') || !line.contains(' ') {
        Separator::Mark(b',')
    } else {
        Separator::Blanks
    }
}
