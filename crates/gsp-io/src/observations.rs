//! The table of readings: values, limits such as `<0.5`, and each reading's own error.

use crate::readings::{advance, open, other_columns};
use crate::text::{Markers, Table};
use crate::{Error, Names};
use gsp_core::{Observation, Relation};
use std::cmp::Ordering;
use std::path::Path;

/// What may stand before a limit. The longer signs come first, since they begin like the shorter.
const SIGNS: [(&str, Relation); 6] = [
    ("<=", Relation::Below),
    (">=", Relation::Above),
    ("<", Relation::Below),
    (">", Relation::Above),
    ("≤", Relation::Below),
    ("≥", Relation::Above),
];

/// What a table of readings holds.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Readings {
    /// Sorted, so that the order of the rows cannot change a result even by rounding.
    pub observations: Vec<Observation>,
    /// The number of rows whose value is missing.
    pub missing: usize,
    /// What became of a column `sd`, for the user to see.
    pub notes: Vec<String>,
}

/// The observations and the number of missing values of [`Readings::read`], with nothing declared.
pub fn read_readings(path: &Path, names: &Names) -> Result<(Vec<Observation>, usize), Error> {
    let readings = Readings::read(path, names, &[])?;
    Ok((readings.observations, readings.missing))
}

impl Readings {
    /// Reads the `id,value` rows of a file, in which a node may repeat. The words and numbers in
    /// `missing` mean "no reading".
    ///
    /// A column `sd` gives each reading's own error. But `gsp next` prints `id,sd`, to which people
    /// add their values, and that `sd` is the signal's. So the column is ignored, with a note, if
    /// it stands before the values or holds `inf`.
    pub fn read(path: &Path, names: &Names, missing: &[&str]) -> Result<Self, Error> {
        let markers = Markers::new(missing);
        let (mut table, id) = open(path, names)?;
        let sd_column = table.column(&["sd"])?;
        let value_column = value_column(&table, id, sd_column)?;
        let mut error_column = sd_column.filter(|&column| column > value_column);
        let mut readings = Self::default();
        while advance(&mut table, names)? {
            let node = table.node(id, names)?;
            error_column = error_column.filter(|&column| !is_infinite(table.row.get(column)));
            let Some(mut observation) = observation(&mut table, node, value_column, &markers)?
            else {
                readings.missing += 1;
                continue;
            };
            if let Some(column) = error_column {
                observation.sd = own_error(&mut table, column, &markers)?;
            }
            readings.observations.push(observation);
        }
        if sd_column.is_some() && error_column.is_none() {
            readings.ignore_errors();
        } else if readings.observations.iter().any(|observation| observation.sd.is_some()) {
            let note = "the column sd is taken as each reading's own error; remove it if it is the one that `gsp next` printed";
            readings.notes.push(note.into());
        }
        readings.observations.sort_unstable_by(order);
        Ok(readings)
    }

    fn ignore_errors(&mut self) {
        for observation in &mut self.observations {
            observation.sd = None;
        }
        let note = "the column sd looks like the one that `gsp next` prints, and is ignored; the readings' own errors must be finite and stand after the values";
        self.notes.push(note.into());
    }
}

/// The column named for the values, or else the only one that can hold them.
fn value_column(table: &Table, id: usize, sd_column: Option<usize>) -> Result<usize, Error> {
    let mut others = other_columns(table, id);
    others.retain(|&column| Some(column) != sd_column);
    match (table.column(&["value", "reading"])?, &others[..]) {
        (Some(column), _) | (None, &[column]) => Ok(column),
        _ => {
            let columns = table.column_list();
            Err(table.error(format!("no column is named value; the columns are {columns}")))
        }
    }
}

/// The value or the limit in a cell; none if it is missing.
fn observation(
    table: &mut Table,
    node: usize,
    column: usize,
    markers: &Markers,
) -> Result<Option<Observation>, Error> {
    let cell = table.row.get(column);
    let sign = SIGNS.iter().find(|(sign, _)| cell.starts_with(sign));
    let Some(&(sign, relation)) = sign.filter(|_| !markers.has_word(cell)) else {
        let value = table.reading(column, markers)?;
        return Ok(value.map(|value| Observation::new(node, value)));
    };
    let mut observation = Observation::new(node, table.limit(column, sign)?);
    observation.relation = relation;
    Ok(Some(observation))
}

fn own_error(table: &mut Table, column: usize, markers: &Markers) -> Result<Option<f64>, Error> {
    match table.reading(column, markers)? {
        Some(sd) if sd < 0.0 => Err(table
            .error(format!("the sd {sd} is negative; correct it or, if unknown, leave it empty"))),
        sd => Ok(sd),
    }
}

fn is_infinite(cell: &str) -> bool {
    cell.parse() == Ok(f64::INFINITY)
}

fn order(a: &Observation, b: &Observation) -> Ordering {
    let sd = |observation: &Observation| observation.sd.unwrap_or(f64::INFINITY);
    a.node
        .cmp(&b.node)
        .then(a.value.total_cmp(&b.value))
        .then(a.relation.cmp(&b.relation))
        .then(sd(a).total_cmp(&sd(b)))
}
