//! The first pass over a file: what its labels are, and whether they are in order.

use super::evidence::{Evidence, Verdict};
use super::order::{Place, Places};
use super::rows::Rows;
use super::stamp::{NOTATIONS, Notation, Stamps};
use crate::Error;
use crate::error::quoted;
use indexmap::{IndexMap, IndexSet};

/// How many ids of no node are kept, to be listed and compared with those of the nodes.
const MOST_STRANGERS: usize = 1000;

/// A row's line and its label.
type Label = (usize, String);

#[derive(Default)]
pub(super) struct Survey {
    stamps: Stamps,
    evidence: Evidence,
    /// In each notation.
    trials: [Trial; 4],
    /// The first of the rows at the end whose labels are words.
    footer: Option<Label>,
    /// The last line to read. A file may grow meanwhile, and what is added has not been checked.
    pub last_line: usize,
    /// The nodes of a long stream, as they first come.
    pub nodes: IndexSet<usize>,
    /// Its other ids, each with its first line.
    strangers: IndexMap<String, usize>,
    /// The runs of rows with one label, and of those with one node.
    label_runs: usize,
    node_runs: usize,
}

#[derive(Default)]
struct Trial {
    places: Places,
    last: Option<Place>,
    is_out_of_order: bool,
    first_unread: Option<Label>,
}

impl Trial {
    fn add(&mut self, at: Option<f64>, line: usize, label: &str) {
        let Some(at) = at else {
            self.first_unread.get_or_insert_with(|| (line, label.into()));
            return;
        };
        let place = Some(self.places.next(at));
        self.is_out_of_order |= place < self.last;
        self.last = place;
    }
}

impl Survey {
    pub fn of(mut rows: Rows) -> Result<Self, Error> {
        let mut survey = Self { evidence: rows.evidence(), ..Self::default() };
        let mut last_label = None;
        let mut last_node = None;
        let mut footer_labels = 0;
        rows.skim();
        while rows.advance()? {
            let line = rows.table.line;
            survey.last_line = line;
            match rows.node() {
                Some(Ok(node)) => {
                    survey.nodes.insert(node);
                    survey.node_runs += usize::from(last_node != Some(node));
                    last_node = Some(node);
                }
                Some(Err(id)) if survey.strangers.len() < MOST_STRANGERS => {
                    survey.strangers.entry(id.into()).or_insert(line);
                }
                _ => {}
            }
            let label = rows.label();
            if last_label.as_ref() != Some(&label) {
                survey.add(line, &label);
                footer_labels = if survey.footer.is_some() { footer_labels + 1 } else { 0 };
                last_label = Some(label);
            }
        }
        survey.evidence.discount(footer_labels);
        if survey.evidence.verdict(None) == Verdict::Labels {
            survey.footer = None;
        }
        if let Some((line, _)) = survey.footer {
            survey.last_line = line - 1;
        }
        Ok(survey)
    }

    fn add(&mut self, line: usize, label: &str) {
        let stamp = self.stamps.read(label);
        self.label_runs += 1;
        self.evidence.add(label, &stamp);
        for notation in NOTATIONS {
            self.trials[notation as usize].add(stamp.at(notation), line, label);
        }
        // A label with digits is likelier a time in another form than a total.
        if stamp.is_time() || label.contains(|c: char| c.is_ascii_digit()) {
            self.footer = None;
        } else {
            self.footer.get_or_insert_with(|| (line, label.into()));
        }
    }

    pub fn strangers(&self) -> Vec<&str> {
        let above_footer = self.strangers.iter().filter(|&(_, &line)| line <= self.last_line);
        above_footer.map(|(id, _)| id.as_str()).collect()
    }

    /// The notation of the times, if they are any, with notes on what is assumed and skipped.
    pub fn settle(
        &self,
        rows: &mut Rows,
        after: Option<f64>,
        needs_order: bool,
    ) -> Result<Option<Notation>, Error> {
        if let Some((line, label)) = &self.footer {
            let text =
                format!("{} is no time, so the rows from here on are skipped", quoted(label));
            rows.table.notes.push(rows.table.origin().error(Some(*line), text).to_string());
        }
        let notation = match self.evidence.verdict(after) {
            Verdict::Labels => {
                self.note_unread_dates(rows);
                return Ok(None);
            }
            Verdict::Certain(notation) => notation,
            Verdict::Ambiguous if needs_order => {
                return Err(rows.table.refusal(format!(
                    "the dates may have the day or the month first, which gives other steps; {}",
                    rows.advise_on_order()
                )));
            }
            Verdict::Ambiguous => Notation::DayFirst,
            Verdict::Likely(order) | Verdict::Guessed(order) if needs_order => {
                rows.note_order(order);
                order
            }
            Verdict::Likely(order) | Verdict::Guessed(order) => order,
        };
        match &self.trials[notation as usize].first_unread {
            Some((line, label)) if *line <= self.last_line => match needs_order {
                true => Err(rows.mistyped(*line, label)),
                false => Ok(None),
            },
            _ => Ok(Some(notation)),
        }
    }

    /// Labels with a year are meant as times, so the user is to know that they are not read as such.
    fn note_unread_dates(&self, rows: &mut Rows) {
        let Some((_, label)) = &self.trials[0].first_unread else { return };
        let has_year = label.as_bytes().windows(4).any(|it| it.iter().all(u8::is_ascii_digit));
        if has_year && !self.evidence.is_declared_as_labels {
            rows.table.note(format!(
                "{} is in no form of time that gsp reads, so the rows are taken as even steps, oldest first",
                quoted(label)
            ));
        }
    }

    pub fn is_out_of_order(&self, notation: Notation) -> bool {
        self.trials[notation as usize].is_out_of_order
    }

    /// Whether a long stream gives one node's whole series, and then the next one's.
    pub fn is_node_by_node(&self) -> bool {
        let nodes = self.nodes.len();
        nodes > 1 && self.node_runs == nodes && self.label_runs >= 2 * nodes
    }
}
