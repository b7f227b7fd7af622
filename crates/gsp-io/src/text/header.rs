//! The names of a table's columns.

use super::Row;
use crate::error::{flag_value, listed, quoted};
use crate::vocabulary::{is_loosely_named, is_named};

/// What pandas calls a first column that had no name.
const UNNAMED: &str = "Unnamed: 0";

#[derive(Clone, Default)]
pub(crate) struct Header {
    names: Vec<String>,
    /// The columns that the user renamed, which count before all others.
    renamed: Vec<usize>,
}

/// How well a column bears a name; the least is the best.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Likeness {
    pub not_renamed: bool,
    pub is_loose: bool,
}

impl Header {
    /// With `row_names`, the rows have a first cell that the header lacks.
    pub(super) fn new(row: &Row, row_names: bool, renames: &[(String, String)]) -> Self {
        let on_one_line = |cell: &str| cell.lines().map(str::trim).collect::<Vec<_>>().join(" ");
        let name = |cell| if cell == UNNAMED { String::new() } else { on_one_line(cell) };
        let found: Vec<String> =
            row_names.then_some("").into_iter().chain(row.iter()).map(name).collect();
        let mut header = Self { names: found.clone(), renamed: Vec::new() };
        for (old, new) in renames {
            let exact = found.iter().position(|name| name == old);
            if let Some(column) =
                exact.or_else(|| found.iter().position(|name| is_named(name, old)))
            {
                header.names[column].clone_from(new);
                header.renamed.push(column);
            }
        }
        header
    }

    pub fn len(&self) -> usize {
        self.names.len()
    }

    pub fn get(&self, column: usize) -> &str {
        self.names.get(column).map_or("", String::as_str)
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> {
        self.names.iter().map(String::as_str)
    }

    /// The column with no name before the first that has one, where R and pandas put row names.
    pub fn row_names(&self) -> Option<usize> {
        self.iter().position(|name| !matches!(name, "" | "#"))?.checked_sub(1)
    }

    pub fn is_renamed(&self, column: usize) -> bool {
        self.renamed.contains(&column)
    }

    /// Whether some column has one of `names`.
    pub fn has(&self, names: &[&str]) -> bool {
        self.likeness(names).is_some()
    }

    pub fn likeness(&self, names: &[&str]) -> Option<Likeness> {
        self.bearers(names).map(|((likeness, _), _)| likeness).min()
    }

    /// The first of the columns that best bear one of `names`.
    pub fn find(&self, names: &[&str]) -> Option<usize> {
        self.bearers(names).min().map(|(_, column)| column)
    }

    /// As [`find`](Self::find), but two that bear a name equally well are refused.
    pub fn column(&self, names: &[&str]) -> Result<Option<usize>, String> {
        let Some((best, column)) = self.bearers(names).min() else { return Ok(None) };
        match self.bearers(names).find(|&(rank, other)| rank == best && other != column) {
            None => Ok(Some(column)),
            Some((_, other)) => Err(format!(
                "two columns are named {}, {}; choose one, as in --rename {}",
                names[best.1],
                listed([self.get(column), self.get(other)]),
                flag_value(&format!("{}={}", self.get(column), names[0])),
            )),
        }
    }

    /// The column that the user named, in any letter case unless that is ambiguous.
    pub fn asked_for(&self, name: &str) -> Result<usize, String> {
        let mut exact = (0..self.len()).filter(|&column| self.get(column) == name);
        let found = match (exact.next(), exact.next()) {
            (Some(column), None) => Some(column),
            _ => self.column(&[name])?,
        };
        found.ok_or_else(|| format!("there is no column {}; {}", quoted(name), self.describe()))
    }

    /// For a refusal.
    pub fn describe(&self) -> String {
        match self.len() {
            0 => "no line looks like a header".into(),
            _ => format!("the columns are {}", listed(self.iter())),
        }
    }

    /// The flag that would call a column `new`: the first that is `likely`, or else any.
    pub fn advise_renaming(&self, new: &str, likely: impl Fn(usize) -> bool) -> String {
        let old =
            (0..self.len()).find(|&column| likely(column)).map_or("COLUMN", |at| self.get(at));
        format!("--rename {}", flag_value(&format!("{old}={new}")))
    }

    /// Each column that has one of `names`, after its likeness and that name's place.
    fn bearers(&self, names: &[&str]) -> impl Iterator<Item = ((Likeness, usize), usize)> {
        self.iter().enumerate().filter_map(|(column, cell)| {
            let exact = names.iter().position(|name| is_named(cell, name));
            let place =
                exact.or_else(|| names.iter().position(|name| is_loosely_named(cell, name)))?;
            let not_renamed = !self.is_renamed(column);
            Some(((Likeness { not_renamed, is_loose: exact.is_none() }, place), column))
        })
    }
}
