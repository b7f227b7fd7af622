//! The columns that hold readings: values, limits such as `<0.5`, and each reading's own error.

use super::Readings;
use super::repeats::Repeats;
use crate::error::{Origin, flag_value, listed, quoted};
use crate::positions::PositionColumns;
use crate::text::{Row, Table, as_whole};
use crate::vocabulary::{ID, SD, VALUE, begins_like_time};
use crate::{Error, Reader};
use gsp_core::Observation;
use indexmap::IndexSet;
use std::cmp::Ordering;
use std::hash::Hash;

/// How many of a column's texts a refusal offers.
const MOST_OFFERED: usize = 12;

/// The readings so far, and where in a row to find the next.
pub(crate) struct ValueColumns<'a> {
    value: usize,
    sd: Sd,
    conditions: Vec<Condition<'a>>,
    observations: Vec<Observation>,
    missing: usize,
    repeats: Repeats,
}

#[derive(Clone, Copy)]
enum Sd {
    Absent,
    OwnErrors(usize),
    /// As `gsp next` prints it.
    OfTheSignal,
}

struct Condition<'a> {
    column: usize,
    wanted: Vec<&'a str>,
    /// Some of what the column holds, for a refusal.
    seen: IndexSet<String>,
    /// The rows that are left out for having nothing in it.
    blanks: usize,
}

impl<'a> ValueColumns<'a> {
    /// The `taken` columns have another use.
    pub fn find(table: &Table, reader: &'a Reader, taken: &[usize]) -> Result<Self, Error> {
        let mut conditions: Vec<Condition> = Vec::new();
        for (name, text) in &reader.conditions {
            let column = table.column_asked_for(name)?;
            match conditions.iter_mut().find(|condition| condition.column == column) {
                Some(condition) => condition.wanted.push(text),
                None => conditions.push(Condition {
                    column,
                    wanted: vec![text],
                    seen: IndexSet::new(),
                    blanks: 0,
                }),
            }
        }
        let sd_column = table.column(SD)?;
        let mut free = others(table, taken);
        free.retain(|&column| {
            Some(column) != sd_column && conditions.iter().all(|it| it.column != column)
        });
        let value = match Self::named(table, reader)? {
            Some(column) => column,
            None => only_possible(table, &free)?,
        };
        let follows_the_ids =
            |column: usize| column > 0 && table.header.find(ID) == Some(column - 1);
        let sd = match sd_column.filter(|&column| column != value) {
            Some(column) if column < value && follows_the_ids(column) => Sd::OfTheSignal,
            Some(column) => Sd::OwnErrors(column),
            None => Sd::Absent,
        };
        free.retain(|&column| column != value);
        Ok(Self { sd, conditions, repeats: Repeats::watching(free), ..Self::only(value) })
    }

    pub fn only(value: usize) -> Self {
        Self {
            value,
            sd: Sd::Absent,
            conditions: Vec::new(),
            observations: Vec::new(),
            missing: 0,
            repeats: Repeats::default(),
        }
    }

    /// The column that the user or the header names for the values.
    pub fn named(table: &Table, reader: &Reader) -> Result<Option<usize>, Error> {
        match &reader.column {
            Some(name) => table.column_asked_for(name).map(Some),
            None => table.column(VALUE),
        }
    }

    pub fn column(&self) -> usize {
        self.value
    }

    /// Whether the row meets the user's conditions.
    pub fn selects(&mut self, row: &Row) -> bool {
        self.conditions.iter_mut().all(|Condition { column, wanted, seen, blanks }| {
            let cell = row.get(*column);
            if seen.len() < MOST_OFFERED && !seen.contains(cell) {
                seen.insert(cell.into());
            }
            *blanks += usize::from(cell.is_empty() && !wanted.contains(&""));
            wanted.contains(&cell) || wanted.contains(&as_whole(cell))
        })
    }

    /// Takes the row's reading for one of `node`.
    pub fn take(&mut self, table: &mut Table, node: usize) -> Result<(), Error> {
        if let Sd::OwnErrors(column) = self.sd
            && table.row.get(column).parse() == Ok(f64::INFINITY)
        {
            self.sd = Sd::OfTheSignal;
        }
        let Some((value, relation)) = table.reading_or_limit(self.value)? else {
            self.missing += 1;
            return Ok(());
        };
        let mut observation = Observation::new(node, value);
        observation.relation = relation;
        if let Sd::OwnErrors(column) = self.sd {
            observation.sd = table.reading(column)?;
        }
        if let Some(sd) = observation.sd.filter(|&sd| sd < 0.0) {
            return Err(table.error(format!(
                "the sd {sd} is negative; correct it or, if unknown, leave it empty"
            )));
        }
        self.observations.push(observation);
        self.repeats.record(&table.row);
        Ok(())
    }

    /// Refuses conditions that have left out every row.
    pub fn check_conditions(&self, table: &Table) -> Result<(), Error> {
        let last_tried = self.conditions.iter().rfind(|condition| !condition.seen.is_empty());
        let Some(condition) = last_tried.filter(|_| self.observations.len() + self.missing == 0)
        else {
            return Ok(());
        };
        let name = quoted(table.header.get(condition.column));
        let texts = listed(&condition.seen);
        Err(table
            .refusal(format!("no row meets --where; the column {name} has texts such as {texts}")))
    }

    /// Each node that was taken becomes `number` of it. Readings at one `site` are repeats.
    pub fn finish<Site: Hash + Eq>(
        mut self,
        mut table: Table,
        number: impl Fn(usize) -> usize,
        site: impl Fn(usize) -> Site,
    ) -> Readings {
        for Condition { column, blanks, .. } in self.conditions.iter().filter(|it| it.blanks > 0) {
            let name = quoted(table.header.get(*column));
            table.note(format!(
                "{blanks} rows are left out for having nothing in the column {name}"
            ));
        }
        for observation in &mut self.observations {
            observation.node = number(observation.node);
        }
        let sites = self.observations.iter().map(|observation| site(observation.node));
        if let Some(note) = self.repeats.describe(&table.header, sites) {
            table.note(note);
        }
        let readings = self.into_readings(table.origin());
        Readings { notes: table.notes, ..readings }
    }

    pub fn into_readings(self, origin: &Origin) -> Readings {
        let mut observations = self.observations;
        let note_on_errors = match self.sd {
            Sd::OfTheSignal => {
                observations.iter_mut().for_each(|observation| observation.sd = None);
                Some(
                    "the column sd looks like the one that `gsp next` prints, and is ignored; the readings' own errors must be finite and stand after the values",
                )
            }
            _ if observations.iter().any(|observation| observation.sd.is_some()) => Some(
                "the column sd is taken as each reading's own error; remove it if it is the one that `gsp next` printed",
            ),
            _ => None,
        };
        observations.sort_unstable_by(order);
        Readings {
            observations,
            missing: self.missing,
            notes: Vec::new(),
            note_on_errors,
            origin: origin.clone(),
        }
    }
}

/// The columns that have a name and are not `taken`; without a header, the second.
pub(super) fn others(table: &Table, taken: &[usize]) -> Vec<usize> {
    let is_free = |column: &usize| !taken.contains(column) && !table.header.get(*column).is_empty();
    if table.has_header() { (0..table.header.len()).filter(is_free).collect() } else { vec![1] }
}

/// The one `free` column, or the one among them that is neither a time nor a position.
fn only_possible(table: &Table, free: &[usize]) -> Result<usize, Error> {
    if let [column] = *free {
        return Ok(column);
    }
    let header = &table.header;
    let positions =
        PositionColumns::find(table, None)?.map(|found| found.columns()).unwrap_or_default();
    let is_possible =
        |column: &&usize| !positions.contains(column) && !begins_like_time(header.get(**column));
    let possible: Vec<usize> = free.iter().filter(is_possible).copied().collect();
    if let [column] = *possible {
        return Ok(column);
    }
    let example =
        positions.get(2).filter(|_| possible.is_empty()).map_or("NAME", |&z| header.get(z));
    let example = flag_value(example);
    Err(table.refusal(format!(
        "no column is named value; {}; choose one, as in --column {example}",
        header.describe()
    )))
}

fn order(a: &Observation, b: &Observation) -> Ordering {
    let sd = |observation: &Observation| observation.sd.unwrap_or(f64::INFINITY);
    a.node
        .cmp(&b.node)
        .then(a.value.total_cmp(&b.value))
        .then(a.relation.cmp(&b.relation))
        .then(sd(a).total_cmp(&sd(b)))
}
