//! Streams: a time column, then a column for each node, read one frame at a time.

use crate::error::quoted;
use crate::text::{Markers, Row, Source, Table, column_named};
use crate::{Error, Names};
use gsp_core::Reading;
use std::cell::LazyCell;
use std::path::Path;

const TIME: [&str; 5] = ["time", "timestamp", "date", "datetime", "frame"];

/// One row of a stream.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Frame {
    /// The row's label, as it was written.
    pub time: String,
    /// The cells that are not missing, by ascending node.
    pub readings: Vec<Reading>,
}

/// The frames of a file or a pipe, in constant memory and without reading ahead.
pub struct Stream {
    table: Table,
    live: bool,
    time: usize,
    /// The node and the column of each sensor, by ascending node.
    columns: Vec<(usize, usize)>,
    unnamed: Vec<usize>,
    markers: Markers,
}

impl Stream {
    /// Reads the header of a file, or of standard input if the path is `-`.
    pub fn open(path: &Path, names: &Names) -> Result<Self, Error> {
        let source = Source::open_stream(path)?;
        let live = source.size.is_none();
        // A header may be in another letter case, as long as that leaves no doubt which id is meant.
        let by_lower_case = LazyCell::new(|| {
            let mut nodes = foldhash::HashMap::default();
            for node in 0..names.node_count() {
                nodes
                    .entry(names.name(node).to_lowercase())
                    .and_modify(|only| *only = None)
                    .or_insert(Some(node));
            }
            nodes
        });
        let node_of = |cell: &str| match names.node(cell) {
            None if !TIME.contains(&&*cell.to_lowercase()) => {
                *by_lower_case.get(&cell.to_lowercase())?
            }
            exact => exact,
        };
        let is_header = |row: &Row| {
            let known = row.iter().filter_map(node_of).count();
            known > 0 && (2 * known >= row.len() || column_named(row, &TIME).is_some())
        };
        let table = Table::new(source, is_header)?;
        let header = &table.header;
        if !table.has_header() {
            return Err(Error::in_file(
                path,
                "no header names the network's nodes; a stream has a time column, then a column for each node's id",
            ));
        }
        let time = column_named(header, &TIME)
            .filter(|&column| names.node(header.get(column)).is_none())
            .unwrap_or(0);
        if names.node(header.get(time)).is_some() && column_named(header, &TIME) != Some(time) {
            return Err(table.error(format!(
                "the first column is the node {}; a stream begins with a time column",
                quoted(header.get(time))
            )));
        }
        let (unnamed, named): (Vec<usize>, Vec<usize>) = (0..header.len())
            .filter(|&column| column != time)
            .partition(|&column| header.get(column).is_empty());
        let sensor = |column: usize| {
            Ok((
                node_of(header.get(column))
                    .map_or_else(|| names.find(header.get(column)), Ok)
                    .map_err(|problem| table.error(problem))?,
                column,
            ))
        };
        let mut columns = named.into_iter().map(sensor).collect::<Result<Vec<_>, Error>>()?;
        columns.sort_unstable();
        if let Some(pair) = columns.windows(2).find(|pair| pair[0].0 == pair[1].0) {
            return Err(table.error(format!(
                "the id {} is repeated; remove one of its columns",
                quoted(names.name(pair[0].0))
            )));
        }
        Ok(Self { table, live, time, columns, unnamed, markers: Markers::new(&[]) })
    }

    /// Takes the cells that are one of these words or numbers for gaps.
    #[must_use]
    pub fn with_missing(self, missing: &[&str]) -> Self {
        Self { markers: Markers::new(missing), ..self }
    }

    /// The name of the time column.
    pub fn time_column(&self) -> &str {
        self.table.header.get(self.time)
    }

    /// The nodes that have a column, from left to right.
    pub fn nodes(&self) -> Vec<usize> {
        let mut columns = self.columns.clone();
        columns.sort_unstable_by_key(|&(_, column)| column);
        columns.into_iter().map(|(node, _)| node).collect()
    }

    /// Whether frames may still be on their way, as from a pipe.
    pub fn is_live(&self) -> bool {
        self.live
    }

    fn read(&mut self) -> Result<Option<Frame>, Error> {
        if !self.table.advance()? {
            return Ok(None);
        }
        let row = &self.table.row;
        if let Some(&column) = self.unnamed.iter().find(|&&column| !row.get(column).is_empty()) {
            return Err(self
                .table
                .error(format!("{} is in a column with no id", quoted(row.get(column)))));
        }
        let mut frame = Frame {
            time: row.get(self.time).into(),
            readings: Vec::with_capacity(self.columns.len()),
        };
        for &(node, column) in &self.columns {
            let value = self.table.reading(column, &self.markers)?;
            frame.readings.extend(value.map(|value| Reading { node, value }));
        }
        // A live frame is answered at once, so it cannot wait for later ones to settle its numbers.
        if self.live {
            self.table.check_numbers()?;
        }
        Ok(Some(frame))
    }
}

impl Iterator for Stream {
    type Item = Result<Frame, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        self.read().transpose()
    }
}
