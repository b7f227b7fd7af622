//! A stream's rows with their times: from a file in order of time, and from a pipe as they come.

use super::evidence::{Evidence, Verdict};
use super::order;
use super::rows::{Entry, Rows};
use super::stamp::{Notation, Stamp, Stamps};
use super::survey::Survey;
use crate::Error;

/// What reading on has brought.
pub(super) enum Step {
    Row(Entry),
    /// There may be a note to pass on before a pipe is waited for again.
    Skipped,
    End,
}

pub(super) enum Source {
    InOrder(FileRows),
    Held(std::vec::IntoIter<Entry>),
    Pipe(Box<PipeRows>),
}

impl Source {
    /// With it, whether the file's times wrap or restart.
    pub fn file(
        rows: &mut Rows,
        survey: &Survey,
        notation: Option<Notation>,
    ) -> Result<(Self, bool), Error> {
        let mut file = FileRows {
            notation,
            last_line: survey.last_line,
            stamps: Stamps::default(),
            last: None,
        };
        let check_grouping = |rows: &Rows| {
            match survey.is_node_by_node() {
            true => Err(rows.table.refusal(
                "the rows go id by id, and their labels do not show the order of time; write full dates and times, or sort the rows by time",
            )),
            false => Ok(()),
        }
        };
        let Some(notation) = notation else {
            check_grouping(rows)?;
            return Ok((Self::InOrder(file), false));
        };
        if !survey.is_out_of_order(notation) {
            return Ok((Self::InOrder(file), false));
        }
        let mut entries = Vec::new();
        while let Step::Row(entry) = file.step(rows)? {
            entries.push(entry);
        }
        let is_sorted = order::sort(&mut entries, notation);
        if is_sorted {
            rows.table.note("the rows are not in order of time, and are put in it");
        } else {
            check_grouping(rows)?;
            rows.table.note("the times wrap or start again, so the rows keep their order");
        }
        Ok((Self::Held(entries.into_iter()), !is_sorted))
    }

    pub fn pipe(rows: &Rows, after: Option<f64>) -> Self {
        let evidence = rows.evidence();
        Self::Pipe(Box::new(PipeRows {
            stamps: Stamps::default(),
            evidence,
            after,
            last: None,
            notation: None,
        }))
    }

    pub fn step(&mut self, rows: &mut Rows) -> Result<Step, Error> {
        match self {
            Self::InOrder(file) => file.step(rows),
            Self::Held(entries) => Ok(entries.next().map_or(Step::End, Step::Row)),
            Self::Pipe(pipe) => {
                pipe.step(rows).or_else(|fault| rows.skip_row(fault).map(|()| Step::Skipped))
            }
        }
    }

    /// Whether the labels are numbers that may yet turn out to wrap.
    pub fn may_wrap(&self) -> bool {
        matches!(self, Self::Pipe(pipe) if pipe.notation == Some(Notation::Number))
    }
}

/// The last label and its time, since a long stream repeats it for each node.
type Last = Option<(String, Option<f64>)>;

fn recall(last: &Last, label: &str) -> Option<Option<f64>> {
    last.as_ref().filter(|(own, _)| own == label).map(|&(_, at)| at)
}

pub(super) struct FileRows {
    notation: Option<Notation>,
    last_line: usize,
    stamps: Stamps,
    last: Last,
}

impl FileRows {
    fn step(&mut self, rows: &mut Rows) -> Result<Step, Error> {
        if !rows.advance()? || rows.table.line > self.last_line {
            rows.table.check_numbers()?;
            return Ok(Step::End);
        }
        let label = rows.label();
        let at = recall(&self.last, &label).unwrap_or_else(|| {
            let at = self.notation.and_then(|notation| self.stamps.read(&label).at(notation));
            self.last = Some((label.clone(), at));
            at
        });
        rows.entry(label, at).map(Step::Row)
    }
}

pub(super) struct PipeRows {
    stamps: Stamps,
    evidence: Evidence,
    after: Option<f64>,
    last: Last,
    /// That of the last time.
    notation: Option<Notation>,
}

impl PipeRows {
    fn step(&mut self, rows: &mut Rows) -> Result<Step, Error> {
        if !rows.advance()? {
            return Ok(Step::End);
        }
        let label = rows.label();
        let at = match recall(&self.last, &label) {
            Some(at) => at,
            None => self.read(&label, rows)?,
        };
        self.last = Some((label.clone(), at));
        rows.entry(label, at).map(Step::Row)
    }

    /// None while the labels are no times, or the order of day and month is open.
    fn read(&mut self, label: &str, rows: &mut Rows) -> Result<Option<f64>, Error> {
        let stamp = self.stamps.read(label);
        self.evidence.add(label, &stamp);
        let verdict = self.evidence.verdict(self.after);
        let notation = match verdict {
            Verdict::Labels => return Ok(None),
            Verdict::Certain(notation) | Verdict::Likely(notation) => notation,
            _ if stamp.is_time() => return Ok(self.if_already_past(&stamp)),
            _ => Notation::DayFirst,
        };
        let at = stamp.at(notation).ok_or_else(|| rows.mistyped(rows.table.line, label))?;
        let is_news = self.notation != Some(notation) && stamp.days[0] != stamp.days[1];
        if is_news && verdict == Verdict::Likely(notation) {
            rows.note_order(notation);
        }
        if is_news || verdict == Verdict::Certain(notation) {
            self.notation = Some(notation);
        }
        Ok(Some(at))
    }

    /// A frame that is past in either order can be skipped without knowing which is right.
    fn if_already_past(&self, stamp: &Stamp) -> Option<f64> {
        let latest = stamp.at(Notation::DayFirst)?.max(stamp.at(Notation::MonthFirst)?);
        (latest <= self.after?).then_some(latest)
    }
}
