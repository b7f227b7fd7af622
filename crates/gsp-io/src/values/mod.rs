//! Tables that say something about nodes: readings, whole signals and lists.

mod columns;
mod keys;
mod list;
mod repeats;

pub(crate) use columns::ValueColumns;
pub use list::read_nodes_listed;

use crate::error::{Origin, quoted};
use crate::{Error, Names, Network, Reader};
use gsp_core::{Observation, Points, Relation};
use keys::{Key, ValueTable};
use std::path::Path;

/// What a table of readings holds.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Readings {
    /// Sorted, so that the order of the rows cannot change a result even by rounding.
    pub observations: Vec<Observation>,
    /// The number of rows whose value is missing.
    pub missing: usize,
    /// What was skipped, pooled or assumed, for the user to see.
    pub notes: Vec<String>,
    /// What became of a column `sd`.
    note_on_errors: Option<&'static str>,
    origin: Origin,
}

impl Readings {
    /// For whoever uses the observations: how many are missing, and what became of a column `sd`.
    pub fn notes_on_values(&self) -> Vec<String> {
        let skipped =
            (self.missing > 0).then(|| format!("{} missing values are skipped", self.missing));
        let texts = skipped.as_deref().into_iter().chain(self.note_on_errors);
        texts.map(|text| self.origin.error(None, text).to_string()).collect()
    }

    /// The value at every node. Refused unless each has one reading, and that is no limit.
    pub fn to_signal(&self, names: &Names) -> Result<Vec<f64>, Error> {
        let refuse = |node: usize, problem: &str| {
            let problem = format!(
                "{} {problem}; a signal has one value at every node",
                quoted(names.name(node))
            );
            self.origin.error(None, problem)
        };
        let mut signal = vec![None; names.node_count()];
        for &Observation { node, value, relation, .. } in &self.observations {
            if relation != Relation::default() {
                return Err(refuse(node, "has a limit"));
            }
            if signal[node].replace(value).is_some() {
                return Err(refuse(node, "is repeated"));
            }
        }
        let value =
            |(node, value): (usize, Option<f64>)| value.ok_or_else(|| refuse(node, "has no value"));
        signal.into_iter().enumerate().map(value).collect()
    }
}

impl Reader {
    /// The readings in a table of `id,value`, in which a node may repeat and `<0.5` is a limit. A
    /// table without ids finds its nodes by position, or has a row for each.
    ///
    /// A column `sd` gives each reading's own error. But `gsp next` prints `id,sd`, to which people
    /// add their values, and that `sd` is the signal's. So the column is ignored, with a note, if
    /// it stands between the ids and the values, or holds `inf`.
    pub fn readings(&self, path: &Path, network: &Network) -> Result<Readings, Error> {
        self.readings_of(path, network.names(), network.points())
    }

    fn readings_of(
        &self,
        path: &Path,
        names: &Names,
        points: Option<&Points>,
    ) -> Result<Readings, Error> {
        let mut table = self.table(path, &ValueTable { names, column: self.column.as_deref() })?;
        let mut key = Key::find(&table, names, points, self)?;
        let mut values = ValueColumns::find(&table, self, &key.columns())?;
        key.start(&mut table, &[values.column()])?;
        while table.advance()? {
            key.count_row();
            if values.selects(&table.row) {
                let node = key.node(&mut table)?;
                values.take(&mut table, node)?;
            }
        }
        key.finish(&table)?;
        values.check_conditions(&table)?;
        Ok(values.finish(table, |node| node, |node| node))
    }
}

/// The observations and the number of missing values of [`Reader::readings`], with nothing declared.
pub fn read_readings(path: &Path, names: &Names) -> Result<(Vec<Observation>, usize), Error> {
    let readings = Reader::default().readings_of(path, names, None)?;
    Ok((readings.observations, readings.missing))
}

/// A value for every node, from the named column or from the only one.
pub fn read_signal(path: &Path, names: &Names, column: Option<&str>) -> Result<Vec<f64>, Error> {
    let reader = Reader { column: column.map(Into::into), ..Reader::default() };
    reader.readings_of(path, names, None)?.to_signal(names)
}

/// Every column of a table of signals, with its name.
pub fn read_signals(path: &Path, names: &Names) -> Result<Vec<(String, Vec<f64>)>, Error> {
    let reader = Reader::default();
    let mut table = reader.table(path, &ValueTable { names, column: None })?;
    let mut key = Key::find(&table, names, None, &reader)?;
    let columns = columns::others(&table, &key.columns());
    let numbers_each = (size_of::<Observation>() / size_of::<f64>()) as f64;
    let held = numbers_each * columns.len() as f64 * names.node_count() as f64;
    gsp_core::numeric::check::memory(held, || "this table".into())
        .map_err(|error| table.refusal(error))?;

    let mut signals: Vec<_> = columns.iter().map(|&column| ValueColumns::only(column)).collect();
    key.start(&mut table, &columns)?;
    while table.advance()? {
        key.count_row();
        let node = key.node(&mut table)?;
        signals.iter_mut().try_for_each(|signal| signal.take(&mut table, node))?;
    }
    key.finish(&table)?;
    let named = |signal: ValueColumns| {
        let name = table.header.get(signal.column()).into();
        Ok((name, signal.into_readings(table.origin()).to_signal(names)?))
    };
    signals.into_iter().map(named).collect()
}
