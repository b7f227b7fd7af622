//! Lines that are no rows: blank ones, rules of dashes, and comments, which ids may look like.

use super::Row;
use crate::Names;
use foldhash::HashSet;

const MARKS: [char; 2] = ['#', '%'];

/// Whether a line holds nothing but separators, or is a rule such as `---+---`.
pub(super) fn is_void(line: &str) -> bool {
    let is_separator = |byte: u8| matches!(byte, b' ' | b'\t' | b',' | b';' | b'|');
    let is_of_a_rule =
        |byte: u8| is_separator(byte) || matches!(byte, b'"' | b'+' | b':' | b'-' | b'=');
    let is_rule =
        || line.bytes().all(is_of_a_rule) && (line.contains("---") || line.contains("==="));
    line.bytes().all(is_separator) || is_rule()
}

/// Whether a line begins with a mark, even in quotes, as a spreadsheet saves a comment.
pub(super) fn is_marked(line: &str) -> bool {
    unquoted(line).starts_with(MARKS)
}

/// Whether a space follows the marks, as in `# text`.
pub(super) fn is_prose(line: &str) -> bool {
    let text = unquoted(line).trim_start_matches(MARKS);
    is_marked(line) && (text.is_empty() || text.starts_with(' '))
}

/// What follows the marks, if a line begins with any.
pub(super) fn unmarked(line: &str) -> Option<&str> {
    Some(line.trim_start().strip_prefix(MARKS)?.trim_start_matches(MARKS))
}

fn unquoted(line: &str) -> &str {
    line.trim_start().trim_start_matches('"')
}

/// Tells a comment from a row whose id begins with a mark.
pub(super) struct Comments {
    /// The ids that begin with one, if the ids are known.
    ids: Option<HashSet<Box<str>>>,
    /// The width of a header below which rows may begin with one.
    header: Option<usize>,
}

impl Comments {
    pub fn new(known: Option<&Names>) -> Self {
        let marked = |names: &Names| {
            names.iter().filter(|id| id.starts_with(MARKS)).map(Box::from).collect()
        };
        Self { ids: known.map(marked), header: None }
    }

    pub fn below_header(self, width: usize) -> Self {
        Self { header: Some(width), ..self }
    }

    /// `row` holds the cells of `line`.
    pub fn is_comment(&self, line: &str, row: &Row) -> bool {
        if !is_marked(line) || line.starts_with('"') && row.len() > 1 {
            return false;
        }
        let is_tag = |cell: &str| cell.starts_with(MARKS) && !is_prose(cell);
        let looks_like_a_row = match (&self.ids, self.header) {
            (Some(ids), _) if ids.contains(row.get(0)) => return false,
            (Some(ids), _) if ids.is_empty() => false,
            (_, Some(width)) => row.len() > 1 || width == 1,
            (Some(_), None) => true,
            (None, None) => is_tag(row.get(1)),
        };
        is_prose(line) || !looks_like_a_row
    }
}
