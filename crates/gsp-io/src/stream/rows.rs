//! A stream's table, row by row. What is an error in a file is a note on a pipe, which goes on.

use super::Frame;
use super::clock::Clock;
use super::evidence::{Evidence, LABELS};
use super::long::{Long, WideOrLong};
use super::sensors::Sensors;
use super::stamp::Notation;
use crate::error::{flag_value, listed, quoted};
use crate::formats::{self, Pace};
use crate::text::Table;
use crate::{Error, Names, Reader};
use foldhash::HashSet;
use gsp_core::Reading;
use std::path::Path;

/// How many of a pipe's faults, and of its unknown ids, get a note each.
const MOST_NOTES: usize = 5;

/// A frame of a wide stream, or one node's part in a frame of a long one.
pub(super) struct Entry {
    pub frame: Frame,
    /// None in a wide stream, and for an id that is no node's.
    pub node: Option<usize>,
}

impl Entry {
    /// For a stream whose labels are times.
    pub fn at(&self) -> f64 {
        self.frame.at.unwrap_or_default()
    }
}

pub(super) enum Layout {
    /// The node and the column of each sensor, by ascending node.
    Wide(Vec<(usize, usize)>),
    Long(Box<Long>),
}

pub(super) struct Rows {
    pub table: Table,
    pub clock: Clock,
    pub layout: Layout,
    has_begun: bool,
    /// A pipe's bad cells and rows so far.
    faults: usize,
    /// The unknown ids that a pipe has named in a note, and the rows of any.
    strangers: HashSet<String>,
    strangers_rows: usize,
}

impl Rows {
    pub fn open(reader: &Reader, path: &Path, names: &Names) -> Result<Self, Error> {
        let sensors = Sensors::new(names);
        let sheets = formats::open(path, Pace::ByLine)?;
        let is_live = sheets.iter().any(|lines| lines.is_live);
        let kind = WideOrLong { sensors: &sensors, reader, is_live };
        let mut table = Table::new(sheets, &kind, reader)?;
        let (layout, clock) = if kind.is_long(&table.header) {
            let (long, clock) = Long::find(&mut table, &kind)?;
            (Layout::Long(Box::new(long)), clock)
        } else {
            wide(&mut table, &sensors)?
        };
        let strangers = HashSet::default();
        Ok(Self { table, clock, layout, has_begun: false, faults: 0, strangers, strangers_rows: 0 })
    }

    /// From now on only labels and ids are asked for.
    pub fn skim(&mut self) {
        let id = if let Layout::Long(long) = &self.layout { long.id } else { 0 };
        self.table.skim(self.clock.columns.iter().copied().fold(id, usize::max) + 1);
    }

    /// Moves to the next row; false at the end.
    pub fn advance(&mut self) -> Result<bool, Error> {
        if !self.has_begun {
            self.has_begun = true;
            let clock = &self.clock.columns;
            let others: Vec<usize> =
                (0..self.table.header.len()).filter(|column| !clock.contains(column)).collect();
            let has_digits = |cell: &str| cell.contains(|c: char| c.is_ascii_digit());
            let is_of_a_node =
                |row: &_| matches!(&self.layout, Layout::Long(it) if it.node(row).is_ok());
            self.table
                .skip_units(&others, |row| has_digits(row.get(clock[0])) || is_of_a_node(row))?;
        }
        self.table.advance()
    }

    pub fn label(&self) -> String {
        self.clock.label(&self.table.row)
    }

    /// In a long stream, the row's node or else its id.
    pub fn node(&self) -> Option<Result<usize, &str>> {
        if let Layout::Long(long) = &self.layout { Some(long.node(&self.table.row)) } else { None }
    }

    pub fn entry(&mut self, time: String, at: Option<f64>) -> Result<Entry, Error> {
        let mut readings = Vec::new();
        let mut faults = Vec::new();
        let mut read = |table: &mut Table, node, column| match table.reading_at_once(column) {
            Ok(value) => readings.extend(value.map(|value| Reading { node, value })),
            Err(fault) => faults.push(fault),
        };
        let mut own = None;
        match &self.layout {
            Layout::Wide(columns) => {
                columns.iter().for_each(|&(node, column)| read(&mut self.table, node, column));
            }
            Layout::Long(long) => match long.node(&self.table.row) {
                Ok(node) => {
                    own = Some(node);
                    read(&mut self.table, node, long.value);
                }
                Err(id) if self.table.is_live() => self.skip_stranger(id.into()),
                Err(_) => {}
            },
        }
        for fault in faults {
            self.tolerate(fault, "the cell is taken for a gap")?;
        }
        Ok(Entry { frame: Frame { time, at, readings }, node: own })
    }

    fn skip_stranger(&mut self, id: String) {
        self.strangers_rows += 1;
        let Layout::Long(long) = &self.layout else { return };
        if self.strangers.len() < MOST_NOTES && !self.strangers.contains(&id) {
            let problem = long.sensors.describe_stranger(&id);
            self.table.note_here(format!("{problem}; its rows are skipped"));
            self.strangers.insert(id);
        }
    }

    /// Skips the row on a pipe, and returns the `fault` otherwise.
    pub fn skip_row(&mut self, fault: Error) -> Result<(), Error> {
        if self.table.has_other_columns || matches!(fault, Error::Access { .. }) {
            return Err(fault);
        }
        self.tolerate(fault, &format!("the row {} is skipped", quoted(self.table.text())))
    }

    fn tolerate(&mut self, fault: Error, outcome: &str) -> Result<(), Error> {
        if !self.table.is_live() {
            return Err(fault);
        }
        self.faults += 1;
        let count = self.faults;
        if count <= MOST_NOTES {
            self.table.notes.push(format!("{fault}; {outcome}"));
        } else if count == MOST_NOTES + 1 {
            self.table.note("further bad cells and rows are only counted");
        } else if count > 10 && count == 10usize.pow(count.ilog10()) {
            // A pipe may never end, and a lasting fault must not go unseen.
            self.table.notes.push(format!("{fault}; {outcome}, which makes {count} so far"));
        }
        Ok(())
    }

    /// Notes the counts at the end of a pipe.
    pub fn finish(&mut self) {
        if self.faults > MOST_NOTES {
            self.table.note(format!("{} bad cells and rows were gaps or skipped", self.faults));
        }
        if self.strangers_rows > 0 {
            self.table
                .note(format!("rows of unknown ids that were skipped: {}", self.strangers_rows));
        }
    }

    /// What the header says of the labels.
    pub fn evidence(&self) -> Evidence {
        let order = self.clock.begins_with_year().then_some(Notation::YearFirst);
        Evidence::new(self.name_of_dates(), order)
    }

    /// The name of the column that holds the dates, which may say how to read them.
    fn name_of_dates(&self) -> &str {
        self.table.header.get(self.clock.columns[0])
    }

    /// The flag that adds a `declaration` to that name.
    pub fn declaring(&self, declaration: &str) -> String {
        let old = self.name_of_dates();
        let bare = old.split(['(', '[']).next().filter(|bare| !bare.is_empty()).unwrap_or("time");
        format!("--rename {}", flag_value(&format!("{old}={} ({declaration})", bare.trim())))
    }

    pub fn advise_on_order(&self) -> String {
        format!(
            "write them as 2024-03-01, or declare dd/mm or mm/dd, as in {}",
            self.declaring("dd/mm")
        )
    }

    pub fn note_order(&mut self, order: Notation) {
        let part = match order {
            Notation::DayFirst => "day",
            Notation::MonthFirst => "month",
            _ => "year",
        };
        let advice = self.advise_on_order();
        self.table
            .note(format!("the dates are read with the {part} first; if that is wrong, {advice}"));
    }

    pub fn mistyped(&self, line: usize, label: &str) -> Error {
        let problem = format!(
            "{} is not a time like the others; correct it or, if they are only labels, say so with {}",
            quoted(label),
            self.declaring(LABELS)
        );
        self.table.origin().error(Some(line), problem)
    }
}

/// Columns that are neither a time nor a node are skipped, unless one looks like a misspelt id.
fn wide(table: &mut Table, sensors: &Sensors) -> Result<(Layout, Clock), Error> {
    let header = &table.header;
    let columns = sensors.columns(header).map_err(|problem| table.error(problem))?;
    let mut is_used = vec![false; header.len()];
    columns.iter().for_each(|&(_, column)| is_used[column] = true);
    let first = (!is_used[0]).then_some(0);
    let clock = Clock::find(header, &is_used, first).map_err(|problem| table.error(problem))?;
    clock.columns.iter().for_each(|&column| is_used[column] = true);

    let skipped: Vec<usize> = (0..header.len()).filter(|&column| !is_used[column]).collect();
    let names = Vec::from_iter(skipped.iter().map(|&column| header.get(column)));
    let is_read = |node| columns.binary_search_by_key(&node, |&(own, _)| own).is_ok();
    sensors.check_spelling(&names, is_read).map_err(|problem| table.error(problem))?;
    if !skipped.is_empty() {
        let name = |&column: &usize| match header.get(column) {
            "" => format!("number {}", column + 1),
            name => name.into(),
        };
        let names = listed(skipped.iter().map(name));
        table.note(format!("these columns are no node's, and are skipped: {names}"));
    }
    Ok((Layout::Wide(columns), clock))
}
