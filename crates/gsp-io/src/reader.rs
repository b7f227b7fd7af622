//! What the user says about their files.

use crate::Error;
use crate::formats::{self, Pace};
use crate::text::{Kind, Markers, Table};
use crate::vocabulary::is_named;
use std::path::Path;

/// Reads files whose columns or gaps go by names of their own.
///
/// ```
/// use gsp_io::{Columns, Reader};
///
/// let path = std::env::temp_dir().join("gsp-io-reader.csv");
/// std::fs::write(&path, "Well,E,N,zinc,lead\n,m,m,ppm,ppm\nW1,10,20,<5,3\nW2,30,25,lost,4\n")?;
///
/// let reader = Reader::default()
///     .with_rename("Well", "id")
///     .with_rename("E", "x")
///     .with_rename("N", "y")
///     .with_column("zinc")
///     .with_missing("lost");
/// let (network, readings) = reader.survey(&path, None, Columns::default())?;
/// assert_eq!(network.names().node_count(), 2);
/// assert_eq!((readings.observations.len(), readings.missing), (1, 1));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// A path may be `-` for standard input, or `book.xlsx#Sheet` for one sheet of a workbook.
#[derive(Clone, Debug, Default)]
pub struct Reader {
    pub(crate) renames: Vec<(String, String)>,
    pub(crate) markers: Markers,
    pub(crate) column: Option<String>,
    pub(crate) conditions: Vec<(String, String)>,
}

impl Reader {
    /// Calls the column `old` by the name `new`, in every table that has it.
    #[must_use]
    pub fn with_rename(mut self, old: &str, new: &str) -> Self {
        self.renames.push((old.trim().into(), new.trim().into()));
        self
    }

    /// Declares a word or a number that means "no reading".
    #[must_use]
    pub fn with_missing(mut self, word: &str) -> Self {
        self.markers.declare(word);
        self
    }

    /// Names the column of values in a table of readings.
    #[must_use]
    pub fn with_column(self, name: &str) -> Self {
        Self { column: Some(name.into()), ..self }
    }

    /// Takes readings only from the rows that have `text` in `column`. A row must have one of
    /// the texts given for each column.
    #[must_use]
    pub fn with_condition(mut self, column: &str, text: &str) -> Self {
        self.conditions.push((column.trim().into(), text.trim().into()));
        self
    }

    /// Whether some rows may be left out.
    pub fn has_conditions(&self) -> bool {
        !self.conditions.is_empty()
    }

    /// The new name of a graph's attribute, if it has been given one.
    pub(crate) fn renamed(&self, name: &str) -> Option<&str> {
        self.renames.iter().find(|(old, _)| is_named(name, old)).map(|(_, new)| new.as_str())
    }

    pub(crate) fn table(&self, path: &Path, kind: &dyn Kind) -> Result<Table, Error> {
        Table::new(formats::open(path, Pace::Whole)?, kind, self)
    }
}
