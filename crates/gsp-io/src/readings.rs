//! Tables that say something about known nodes: whole signals, lists, and what they share with
//! the table of readings.

use crate::error::quoted;
use crate::text::{Markers, Row, Source, Table, column_named};
use crate::{Error, Names};
use std::path::Path;

/// Names for the column of ids, in order of preference.
pub(crate) const ID: [&str; 9] =
    ["id", "node", "nodeid", "station", "stationid", "sensor", "sensorid", "site", "name"];

pub(crate) fn has_ids(row: &Row) -> bool {
    column_named(row, &ID).is_some()
}

/// A table about known nodes, and its column of ids.
pub(crate) fn open(path: &Path, names: &Names) -> Result<(Table, usize), Error> {
    // A node may be called "site", and its row is no header.
    let is_header = |row: &Row| {
        column_named(row, &ID)
            .is_some_and(|id| names.node(row.get(id)).is_none() || row.get(id) == "id")
    };
    let table = Table::new(Source::open(path)?, is_header)?;
    let id = table.column(&ID)?.unwrap_or(0);
    Ok((table, id))
}

pub(crate) fn other_columns(table: &Table, id: usize) -> Vec<usize> {
    let named = (0..table.header.len())
        .filter(|&column| column != id && !table.header.get(column).is_empty());
    if table.has_header() { named.collect() } else { vec![1] }
}

/// Moves to the next row of a table of values, which has just two cells if it has no header.
pub(crate) fn advance(table: &mut Table, names: &Names) -> Result<bool, Error> {
    let more = table.advance()?;
    if more
        && !table.has_header()
        && (table.row.len() > 2 || names.node(table.row.get(0)).is_none())
    {
        let problem = names
            .find(table.row.get(0))
            .err()
            .unwrap_or("this row has more than an id and a value".into());
        return Err(
            table.error(format!("{problem} (no header was found; name the columns id and value)"))
        );
    }
    Ok(more)
}

/// A value for every node, from the named column or from the only one. A cell that is one of
/// the words and numbers in `missing` is refused, as an empty one is.
pub fn read_signal(
    path: &Path,
    names: &Names,
    column: Option<&str>,
    missing: &[&str],
) -> Result<Vec<f64>, Error> {
    let (table, id) = open(path, names)?;
    let column = match (column, &other_columns(&table, id)[..]) {
        (Some(name), _) => table.column_asked_for(name)?,
        (None, &[column]) => column,
        _ => {
            return Err(table.error(format!(
                "choose a column with --column; the columns are {}",
                table.column_list()
            )));
        }
    };
    Ok(signals(table, id, &[column], names, &Markers::new(missing))?.remove(0))
}

/// Every column of a table of signals, with its name.
pub fn read_signals(path: &Path, names: &Names) -> Result<Vec<(String, Vec<f64>)>, Error> {
    let (table, id) = open(path, names)?;
    let columns = other_columns(&table, id);
    let held = columns.len() as f64 * names.node_count() as f64;
    gsp_core::numeric::check::memory(held, || "this table".into())
        .map_err(|error| table.error(error))?;
    let titles: Vec<String> =
        columns.iter().map(|&column| table.header.get(column).into()).collect();
    Ok(titles.into_iter().zip(signals(table, id, &columns, names, &Markers::new(&[]))?).collect())
}

fn signals(
    mut table: Table,
    id: usize,
    columns: &[usize],
    names: &Names,
    markers: &Markers,
) -> Result<Vec<Vec<f64>>, Error> {
    let (mut signals, mut seen) =
        (vec![vec![0.0; names.node_count()]; columns.len()], vec![false; names.node_count()]);
    while advance(&mut table, names)? {
        let node = table.node(id, names)?;
        if std::mem::replace(&mut seen[node], true) {
            return Err(table.error(format!(
                "the id {} is repeated; a signal has one row for each node",
                quoted(names.name(node))
            )));
        }
        for (signal, &column) in signals.iter_mut().zip(columns) {
            let missing = |table: &Table| {
                table.error(format!(
                    "{} has no value; a signal needs one at every node",
                    quoted(names.name(node))
                ))
            };
            let value = table.parse(column, markers).map_err(|problem| table.error(problem))?;
            signal[node] = value.ok_or_else(|| missing(&table))?;
        }
    }
    match seen.iter().position(|seen| !seen) {
        Some(node) => Err(Error::in_file(
            &table.path,
            format!(
                "{} has no row; a signal needs a value at every node",
                quoted(names.name(node))
            ),
        )),
        None => Ok(signals),
    }
}

/// The nodes in a file with an `id` column, or with one id on each line.
pub fn read_nodes_listed(path: &Path, names: &Names) -> Result<Vec<usize>, Error> {
    let (mut table, id) = open(path, names)?;
    let mut nodes = Vec::new();
    while table.advance()? {
        if table.has_header() || table.row.len() == 1 {
            nodes.push(table.node(id, names)?);
        } else {
            // A lone id may hold what looked like a separator.
            let whole = table.row.iter().collect::<Vec<_>>().join(if table.is_spaced() {
                " "
            } else {
                ","
            });
            nodes.push(names.find(&whole).map_err(|problem| {
                table.error(format!("{problem} (put one id on each line, or name a column id)"))
            })?);
        }
    }
    Ok(nodes)
}
