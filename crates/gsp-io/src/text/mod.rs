//! From lines to rows, cells and numbers.

mod aligned;
mod comments;
mod header;
mod layout;
mod markers;
mod number;
mod row;
mod shape;
mod table;

pub(crate) use header::Header;
pub(crate) use layout::{Heading, Kind};
pub(crate) use markers::Markers;
pub(crate) use number::{as_number, as_whole, begins_like_number, is_number};
pub(crate) use row::Row;
pub(crate) use table::Table;

/// Whether a spreadsheet would run this text. Such text is written after an apostrophe, which
/// reading takes off again.
pub(crate) fn is_formula(text: &str) -> bool {
    let bare = text.trim_start_matches('\'');
    bare.starts_with(['=', '+', '-', '@']) && !bare.parse().is_ok_and(f64::is_finite)
}
