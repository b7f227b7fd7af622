//! From a file's lines to a table that stands just below its header.

use super::Table;
use crate::error::{flag_value, listed};
use crate::formats::Lines;
use crate::text::comments::Comments;
use crate::text::layout::{Kind, Layout, Search};
use crate::text::number::Numbers;
use crate::text::row::{Separator, Splitter};
use crate::text::{Header, Markers, Row, shape};
use crate::{Error, Names, Reader};

impl Table {
    /// The table of this `kind` in a file, or on the one sheet of a workbook that has it.
    pub fn new(mut sheets: Vec<Lines>, kind: &dyn Kind, reader: &Reader) -> Result<Self, Error> {
        let renames = &reader.renames;
        let markers = reader.markers.clone();
        let mut layouts = Vec::new();
        for lines in &mut sheets {
            layouts.push(Search { lines, kind, renames }.layout()?);
        }
        let chosen = choose_sheet(&sheets, &layouts)?;
        let mut lines = sheets.swap_remove(chosen);
        let heading = match layouts.swap_remove(chosen) {
            Layout::Named(heading) | Layout::Guessed(heading) => heading,
            Layout::Bare(separator) => {
                return Ok(Self { markers, ..Self::bare(lines, separator, kind.known()) });
            }
        };
        lines.pass(heading.end);
        let shape = shape::of(&heading, &mut lines)?;
        let names = Splitter::new(heading.separator.clone()).cells(&heading.text);
        let mut table = Self {
            header: Header::new(&names, shape.has_row_names, renames),
            is_headed_by_a_remark: heading.is_a_remark(),
            markers,
            ..Self::bare(lines, shape.separator, kind.known())
        };
        table.header_row = table.splitter.cells(&heading.text);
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
            has_other_columns: false,
            notes: Vec::new(),
            lines,
            header_row: Row::default(),
            text: String::new(),
            splitter: Splitter::new(separator),
            comments: Comments::new(known),
            markers: Markers::default(),
            numbers: Numbers::default(),
            held: None,
            skimmed: None,
        }
    }
}

/// The one sheet that names the columns, or else the one to complain about.
fn choose_sheet(sheets: &[Lines], layouts: &[Layout]) -> Result<usize, Error> {
    let with = |wanted: fn(&Layout) -> bool| -> Vec<usize> {
        (0..layouts.len()).filter(|&sheet| wanted(&layouts[sheet])).collect()
    };
    let mut fitting = with(|layout| matches!(layout, Layout::Named(_)));
    if fitting.is_empty() {
        fitting = with(|layout| matches!(layout, Layout::Guessed(_)));
    }
    let [first, _, ..] = fitting[..] else { return Ok(fitting.first().copied().unwrap_or(0)) };
    let name = |&sheet: &usize| sheets[sheet].origin.sheet_name().unwrap_or("");
    let names = listed(fitting.iter().map(name));
    let path = sheets[first].origin.path();
    let example = flag_value(&format!("{}#{}", path.display(), name(&first)));
    let problem = format!("each of the sheets {names} may be meant; name one, as in {example}");
    Err(Error::in_file(path, problem))
}
