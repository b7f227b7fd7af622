//! Which node a row of readings is about.
//!
//! A table without ids must show in some other way that its rows are the network's, or readings
//! would go to the wrong nodes in silence.

use crate::error::quoted;
use crate::positions::{self, PositionColumns};
use crate::text::{Header, Heading, Kind, Row, Table, is_number};
use crate::vocabulary::{ID, SD, VALUE};
use crate::{Error, Names, Reader};
use foldhash::{HashMap, HashSet};
use gsp_core::Points;

/// A table about known nodes.
pub(super) struct ValueTable<'a> {
    pub names: &'a Names,
    /// The user's name for the column of values.
    pub column: Option<&'a str>,
}

impl Kind for ValueTable<'_> {
    fn is_header(&self, Heading { header, .. }: &Heading) -> bool {
        match header.find(ID).map(|column| header.get(column)) {
            // A node may be called "site", and its row is no header.
            Some(name) => name == "id" || self.names.node(name).is_none(),
            None if self.names.node(header.get(0)).is_some() => false,
            None => {
                PositionColumns::are_in(header)
                    || header.has(VALUE)
                    || header.has(self.column.as_slice())
            }
        }
    }

    fn is_data(&self, header: &Header, row: &Row) -> bool {
        match header.find(ID) {
            Some(column) => self.names.node(row.get(column)).is_some(),
            None => row.iter().any(is_number),
        }
    }

    fn needs_no_header(&self, first: &Row) -> bool {
        self.names.node(first.get(0)).is_some()
    }

    fn known(&self) -> Option<&Names> {
        Some(self.names)
    }
}

pub(super) struct Key<'a> {
    names: &'a Names,
    way: Way<'a>,
    /// The columns that give neither the node, nor a value, nor its error.
    unused: Vec<usize>,
    /// The rows so far.
    rows: usize,
}

enum Way<'a> {
    Id(usize),
    /// An unnamed first column, as R and pandas write.
    RowName(usize),
    Position {
        columns: PositionColumns,
        points: &'a Points,
        nodes: HashMap<[u64; 3], usize>,
    },
    /// The first row is the node 1, and so on.
    RowNumber,
}

impl<'a> Key<'a> {
    pub fn find(
        table: &Table,
        names: &'a Names,
        points: Option<&'a Points>,
        reader: &Reader,
    ) -> Result<Self, Error> {
        let id = if table.has_header() { table.column(ID)? } else { Some(0) };
        if let Some(column) = id {
            return Ok(Self { names, way: Way::Id(column), unused: Vec::new(), rows: 0 });
        }
        let values = table.header.find(reader.column.as_deref().as_slice());
        let way = match PositionColumns::find(table, values)?.zip(points) {
            Some((columns, points)) => {
                let nodes = points.coordinates().iter().enumerate().rev();
                let nodes =
                    nodes.map(|(node, &position)| (positions::bits(position), node)).collect();
                Way::Position { columns, points, nodes }
            }
            None => table.header.row_names().map_or(Way::RowNumber, Way::RowName),
        };
        Ok(Self { names, way, unused: Vec::new(), rows: 0 })
    }

    pub fn columns(&self) -> Vec<usize> {
        match &self.way {
            Way::Id(column) | Way::RowName(column) => vec![*column],
            Way::Position { columns, .. } => columns.columns(),
            Way::RowNumber => Vec::new(),
        }
    }

    /// Moves past any units of the `values`, and refuses a table whose ids may be in a column
    /// that is not named for them.
    pub fn start(&mut self, table: &mut Table, values: &[usize]) -> Result<(), Error> {
        let columns = self.columns();
        let sd = table.header.find(SD);
        let used: HashSet<&usize> = columns.iter().chain(values).chain(&sd).collect();
        self.unused = (0..table.header.len()).filter(|column| !used.contains(column)).collect();
        let is_known = |row: &Row, column: usize| self.names.node(row.get(column)).is_some();
        match self.way {
            Way::Position { columns, .. } => PositionColumns::skip_units(Some(columns), table)?,
            _ => table
                .skip_units(values, |row| columns.iter().any(|&column| is_known(row, column)))?,
        }

        let row = &table.row;
        let mut unused = self.unused.iter().copied();
        let is_unsure = match self.way {
            Way::RowNumber => unused.next().is_some(),
            // Row names that only count say nothing, if another cell could be an id.
            Way::RowName(name) => {
                let is_text = |cell: &str| !is_number(cell) && !cell.is_empty();
                is_number(row.get(name))
                    && unused.any(|column| is_text(row.get(column)) || is_known(row, column))
            }
            _ => false,
        };
        if is_unsure { Err(table.refusal(self.lacks_ids(table))) } else { Ok(()) }
    }

    fn lacks_ids(&self, table: &Table) -> String {
        let ids =
            self.unused.iter().find(|&&column| self.names.node(table.row.get(column)).is_some());
        format!(
            "no column is named id; {}; add one with the nodes' ids or, if it is there, name it as in {}",
            table.header.describe(),
            table.header.advise_renaming("id", |column| Some(&column) == ids)
        )
    }

    pub fn count_row(&mut self) {
        self.rows += 1;
    }

    pub fn node(&self, table: &mut Table) -> Result<usize, Error> {
        let by_number = || self.names.node(&self.rows.to_string());
        let found = match &self.way {
            Way::Id(_) if !table.has_header() => self.without_header(&table.row),
            Way::Id(column) => self.names.find(table.row.get(*column)),
            Way::RowName(column) => self
                .names
                .find(table.row.get(*column))
                .map_err(|problem| format!("{problem} ({})", self.lacks_ids(table))),
            Way::RowNumber => by_number().ok_or_else(|| self.lacks_ids(table)),
            Way::Position { columns, points, nodes } => {
                let position = columns.read(table, true)?;
                let point = positions::points(points.geometry(), position.as_slice()).ok();
                let position = point.map(|point| positions::bits(point.coordinates()[0]));
                // Of several nodes at one position, the row's own comes first.
                let own = by_number()
                    .filter(|&node| Some(positions::bits(points.coordinates()[node])) == position);
                let any = position.and_then(|position| nodes.get(&position).copied());
                own.or(any).ok_or_else(|| format!("no node is at this position, and {}; or leave out --nodes, so that this table is the network", self.lacks_ids(table)))
            }
        };
        found.map_err(|problem| table.error(problem))
    }

    fn without_header(&self, row: &Row) -> Result<usize, String> {
        let problem = match self.names.find(row.get(0)) {
            Ok(node) if row.len() <= 2 => return Ok(node),
            Ok(_) => format!("{} follows the id and the value", quoted(row.get(2))),
            Err(problem) => problem,
        };
        Err(format!("{problem} (no header was found; name the columns id and value)"))
    }

    /// A blank line is no row, so a gap would move all later values up.
    pub fn finish(&self, table: &Table) -> Result<(), Error> {
        let nodes = self.names.node_count();
        if matches!(self.way, Way::RowNumber) && self.rows != nodes {
            return Err(table.refusal(format!(
                "it has no ids, and {} rows for {nodes} nodes; add a column id, or give each node a row, with NA for a gap",
                self.rows
            )));
        }
        Ok(())
    }
}
