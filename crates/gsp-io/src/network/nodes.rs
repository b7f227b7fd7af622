//! The table of nodes: ids, positions and other columns, and perhaps the readings too.

use super::attribute::Cells;
use super::{Columns, Draft};
use crate::error::quoted;
use crate::positions::PositionColumns;
use crate::text::{Heading, Kind, Table};
use crate::values::ValueColumns;
use crate::vocabulary::{ID, has_word};
use crate::{Error, Reader};
use std::path::Path;

/// What the table must give.
#[derive(Clone, Copy)]
pub(super) struct Needs<'a> {
    pub columns: Columns<'a>,
    pub positions: bool,
    pub readings: bool,
}

impl Kind for Needs<'_> {
    fn is_header(&self, Heading { header, .. }: &Heading) -> bool {
        PositionColumns::are_in(header) || !self.positions && header.has(ID)
    }
}

/// The table as it is read.
struct Nodes<'a> {
    needs: Needs<'a>,
    /// None if the rows are numbered.
    id: Option<usize>,
    position_columns: Option<PositionColumns>,
    number_columns: Vec<usize>,
    attributes: Vec<Cells>,
    positions: Vec<Option<[f64; 3]>>,
    draft: Draft,
}

/// The nodes and, if they are needed, the readings, with the table that holds the notes on both.
pub(super) fn read<'a>(
    reader: &'a Reader,
    path: &Path,
    needs: Needs<'a>,
) -> Result<(Draft, Option<ValueColumns<'a>>, Table), Error> {
    let mut table = reader.table(path, &needs)?;
    let mut nodes = Nodes::new(&mut table, reader, needs)?;
    let mut values =
        needs.readings.then(|| ValueColumns::find(&table, reader, &nodes.columns())).transpose()?;
    let mut rows = 0;
    while table.advance()? {
        rows += 1;
        if values.as_mut().is_some_and(|values| !values.selects(&table.row)) {
            continue;
        }
        let node = nodes.take(&mut table, rows)?;
        if let Some(values) = &mut values {
            values.take(&mut table, node)?;
        }
    }
    Ok((nodes.finish(&mut table)?, values, table))
}

impl<'a> Nodes<'a> {
    fn new(table: &mut Table, reader: &Reader, needs: Needs<'a>) -> Result<Self, Error> {
        let values = if needs.readings { ValueColumns::named(table, reader)? } else { None };
        let position_columns = PositionColumns::find(table, values)?;
        if !table.has_header() {
            return Err(
                table.refusal("no line looks like a header; begin with id,lat,lon or id,x,y")
            );
        }
        if position_columns.is_none() && needs.positions {
            let remedy = if needs.readings { "--nodes" } else { "--edges" };
            return Err(table.refusal(format!(
                "no columns give positions; {}; {}, or give {remedy}",
                table.header.describe(),
                PositionColumns::advice(&table.header)
            )));
        }
        let find = |names: &[&str]| -> Result<Vec<usize>, Error> {
            names.iter().map(|name| table.column_asked_for(name)).collect()
        };
        let number_columns = find(needs.columns.numbers)?;
        let attributes = find(needs.columns.attributes)?.into_iter().map(Cells::new).collect();
        PositionColumns::skip_units(position_columns, table)?;
        Ok(Self {
            needs,
            id: id_column(table)?,
            position_columns,
            attributes,
            positions: Vec::new(),
            draft: Draft {
                closed: true,
                ordered: true,
                columns: vec![Vec::new(); number_columns.len()],
                ..Draft::default()
            },
            number_columns,
        })
    }

    /// The columns that describe the nodes.
    fn columns(&self) -> Vec<usize> {
        let mut columns = Vec::from_iter(self.id);
        columns.extend(self.position_columns.iter().flat_map(PositionColumns::columns));
        columns.extend(&self.number_columns);
        columns.extend(self.attributes.iter().map(|cells| cells.column));
        columns
    }

    /// The node in the `row`-th row. A node may have several rows that say the same of it.
    fn take(&mut self, table: &mut Table, row: usize) -> Result<usize, Error> {
        let added = match self.id {
            Some(column) => self.draft.names.add(table.row.get(column)),
            None => self.draft.names.add(&row.to_string()),
        };
        let (node, is_new) = added.map_err(|problem| table.error(problem))?;
        let position = match &self.position_columns {
            Some(columns) => columns.read(table, self.needs.positions)?,
            None => None,
        };
        let mut differs = (!put(&mut self.positions, node, position)).then_some("position");
        let numbers = self.number_columns.iter().zip(self.needs.columns.numbers);
        for ((&column, &name), values) in numbers.zip(&mut self.draft.columns) {
            let number = table.required_number(column, format_args!("value of {name}"))?;
            if !put(values, node, number) {
                differs = Some(name);
            }
        }
        for (cells, &name) in self.attributes.iter_mut().zip(self.needs.columns.attributes) {
            if is_new {
                cells.push(table);
            } else if !cells.agrees(node, table) {
                differs = Some(name);
            }
        }
        let Some(what) = differs else { return Ok(node) };
        let flag = table.header.advise_renaming("group", |column| Some(column) == self.id);
        Err(table.error(format!(
            "the id {} is repeated with another {what}; correct it or, if that column holds no ids, add {flag}",
            quoted(self.draft.names.name(node))
        )))
    }

    fn finish(mut self, table: &mut Table) -> Result<Draft, Error> {
        for (cells, name) in self.attributes.into_iter().zip(self.needs.columns.attributes) {
            self.draft.attributes.push(cells.settle(table.origin(), name)?);
        }
        if let Some(columns) = self.position_columns {
            let positions: Vec<_> = self.positions.into_iter().flatten().collect();
            self.draft.place(columns.geometry(table, &positions), positions);
        }
        Ok(self.draft)
    }
}

/// Stores the value of a new node; for one that has a value, whether this is the same.
fn put<T: PartialEq>(values: &mut Vec<T>, node: usize, value: T) -> bool {
    match values.get(node) {
        Some(stored) => *stored == value,
        None => {
            values.push(value);
            true
        }
    }
}

/// The table's `row` is its first.
fn id_column(table: &mut Table) -> Result<Option<usize>, Error> {
    if let Some(column) = table.column(ID)? {
        return Ok(Some(column));
    }
    let header = &table.header;
    if let Some(column) = header.row_names().filter(|&column| !table.row.get(column).is_empty()) {
        return Ok(Some(column));
    }
    let is_likely = |column| ID.iter().any(|word| has_word(header.get(column), word));
    let flag = header.advise_renaming("id", is_likely);
    table.note(format!("no column is named id, so the rows are numbered from 1; {flag} names one"));
    Ok(None)
}
