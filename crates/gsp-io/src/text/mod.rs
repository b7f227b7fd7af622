//! From bytes to rows, cells and numbers.

mod layout;
mod markers;
mod number;
mod source;
mod table;

pub(crate) use layout::{Row, column_named};
pub(crate) use markers::Markers;
pub(crate) use source::Source;
pub(crate) use table::Table;

/// Whether a spreadsheet would run this text. Such text is written after an apostrophe, which
/// reading takes off again.
pub(crate) fn is_formula(text: &str) -> bool {
    let bare = text.trim_start_matches('\'');
    bare.starts_with(['=', '+', '-', '@']) && !bare.parse().is_ok_and(f64::is_finite)
}
