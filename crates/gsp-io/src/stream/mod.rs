//! Streams: a time column and a column for each node, read one frame at a time.

mod clock;
mod sensors;

use crate::error::listed;
use crate::formats::{self, Pace};
use crate::text::Table;
use crate::{Error, Names, Reader};
use clock::Clock;
use gsp_core::Reading;
use sensors::Sensors;
use std::path::Path;

/// One row of a stream.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Frame {
    /// The row's label, as it was written. A date and a time from two columns are joined.
    pub time: String,
    /// The cells that are not missing, by ascending node.
    pub readings: Vec<Reading>,
}

/// The frames of a file or a pipe, in constant memory. A pipe is not read ahead.
pub struct Stream {
    table: Table,
    clock: Clock,
    /// The node and the column of each sensor, by ascending node.
    columns: Vec<(usize, usize)>,
    has_begun: bool,
}

impl Reader {
    /// Reads the header of a stream. Columns that are neither a time nor a node are skipped,
    /// unless one looks like a misspelt id.
    pub fn stream(&self, path: &Path, names: &Names) -> Result<Stream, Error> {
        let sensors = Sensors::new(names);
        let mut table = Table::new(formats::open(path, Pace::ByLine)?, &sensors, self)?;
        let header = &table.header;
        let columns = sensors.columns(header).map_err(|problem| table.error(problem))?;
        let mut is_used = vec![false; header.len()];
        columns.iter().for_each(|&(_, column)| is_used[column] = true);
        let clock = Clock::find(header, &is_used).map_err(|problem| table.error(problem))?;
        clock.columns.iter().for_each(|&column| is_used[column] = true);

        let skipped: Vec<usize> = (0..header.len()).filter(|&column| !is_used[column]).collect();
        sensors
            .check_spelling(header, &skipped, &columns)
            .map_err(|problem| table.error(problem))?;
        if !skipped.is_empty() {
            let name = |&column: &usize| match header.get(column) {
                "" => format!("number {}", column + 1),
                name => name.into(),
            };
            table.note(format!(
                "these columns are no node's, and are skipped: {}",
                listed(skipped.iter().map(name))
            ));
        }
        Ok(Stream { table, clock, columns, has_begun: false })
    }
}

impl Stream {
    /// [`Reader::stream`], with nothing declared.
    pub fn open(path: &Path, names: &Names) -> Result<Self, Error> {
        Reader::default().stream(path, names)
    }

    /// The name of the time column.
    pub fn time_column(&self) -> &str {
        self.clock.name(&self.table.header)
    }

    /// The nodes that have a column, from left to right.
    pub fn nodes(&self) -> Vec<usize> {
        let mut columns = self.columns.clone();
        columns.sort_unstable_by_key(|&(_, column)| column);
        columns.into_iter().map(|(node, _)| node).collect()
    }

    /// Whether frames may still be on their way, as from a pipe.
    pub fn is_live(&self) -> bool {
        self.table.is_live()
    }

    /// What has been skipped since the last call, for the user to see.
    pub fn take_notes(&mut self) -> Vec<String> {
        std::mem::take(&mut self.table.notes)
    }

    fn read(&mut self) -> Result<Option<Frame>, Error> {
        if !self.has_begun {
            self.has_begun = true;
            let clock = &self.clock.columns;
            let others: Vec<usize> =
                (0..self.table.header.len()).filter(|column| !clock.contains(column)).collect();
            let has_digits = |cell: &str| cell.contains(|c: char| c.is_ascii_digit());
            self.table.skip_units(&others, |row| has_digits(row.get(clock[0])))?;
        }
        if !self.table.advance()? {
            return Ok(None);
        }
        let mut readings = Vec::with_capacity(self.columns.len());
        for &(node, column) in &self.columns {
            let value = self.table.reading(column)?;
            readings.extend(value.map(|value| Reading { node, value }));
        }
        // A live frame is answered at once, so it cannot wait for later ones to settle its numbers.
        if self.is_live() {
            self.table.check_numbers()?;
        }
        Ok(Some(Frame { time: self.clock.label(&self.table.row), readings }))
    }
}

impl Iterator for Stream {
    type Item = Result<Frame, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        self.read().transpose()
    }
}
