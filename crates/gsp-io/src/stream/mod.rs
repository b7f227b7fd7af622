//! Streams, read one frame at a time: wide, with a column for each node, or long, as `time,id,value`.
//!
//! | Step | Modules |
//! | --- | --- |
//! | the columns, and a row's cells | `clock`, `sensors`, `long`, `rows` |
//! | a label's time | `stamp` reads one in every notation, and `evidence` chooses among those |
//! | rows in order of time | `survey` is a file's first pass, `order` sorts, `source` gives the rows |
//! | frames | `gather` joins a long stream's rows, and `sieve` drops what has been seen |

mod clock;
mod evidence;
mod gather;
mod long;
mod order;
mod rows;
mod sensors;
mod sieve;
mod source;
mod stamp;
mod survey;

use crate::error::{listed, quoted};
use crate::{Error, Names, Reader};
use gather::Gatherer;
use gsp_core::Reading;
use rows::{Layout, Rows};
use sieve::Sieve;
use source::{Source, Step};
use std::path::Path;
use survey::Survey;

/// The readings of one time.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Frame {
    /// The row's label, as it was written. A date and a time from two columns are joined.
    pub time: String,
    /// A date as days since 1899-12-30, which is how spreadsheets count, in UTC if it has an
    /// offset. A plain number is itself. It may repeat or step back.
    ///
    /// None if the labels are no times, and on a pipe until it shows whether the day or the month
    /// comes first.
    pub at: Option<f64>,
    /// The cells that are not missing, by ascending node.
    pub readings: Vec<Reading>,
}

impl Frame {
    /// Whether it has nothing but zeros and gaps, as frames of rain often have.
    fn is_idle(&self) -> bool {
        self.readings.iter().all(|reading| reading.value == 0.0)
    }
}

/// The frames of a file, oldest first, or of a pipe, which is not read ahead. Only a file that is
/// out of order is held in memory. An error ends the stream.
pub struct Stream {
    rows: Rows,
    /// None for a pipe.
    survey: Option<Survey>,
    /// None until the first frame is asked for.
    source: Option<Source>,
    /// None for a wide stream.
    gatherer: Option<Gatherer>,
    sieve: Sieve,
    nodes: Vec<usize>,
    /// Whether a file's times start again, so that they do not tell one frame from another.
    wraps: bool,
    are_rows_read: bool,
    has_ended: bool,
    listener: Option<Box<dyn FnMut(String)>>,
}

impl Reader {
    /// Reads the header of a stream, and a file's times. Columns and ids that are no node's are
    /// skipped, unless one looks like a misspelt id.
    pub fn stream(&self, path: &Path, names: &Names) -> Result<Stream, Error> {
        let mut rows = Rows::open(self, path, names)?;
        let is_live = rows.table.is_live();
        let survey = if is_live { None } else { Some(Survey::of(Rows::open(self, path, names)?)?) };
        let nodes = match (&rows.layout, &survey) {
            (Layout::Wide(columns), _) => {
                let mut columns = columns.clone();
                columns.sort_unstable_by_key(|&(_, column)| column);
                columns.into_iter().map(|(node, _)| node).collect()
            }
            (Layout::Long(_), None) => (0..names.node_count()).collect(),
            (Layout::Long(_), Some(survey)) => {
                check_strangers(&mut rows, survey)?;
                survey.nodes.iter().copied().collect()
            }
        };
        let is_long = matches!(rows.layout, Layout::Long(_));
        Ok(Stream {
            rows,
            survey,
            source: None,
            gatherer: is_long.then(|| Gatherer::new(names.node_count(), is_live)),
            sieve: Sieve::default(),
            nodes,
            wraps: false,
            are_rows_read: false,
            has_ended: false,
            listener: None,
        })
    }
}

/// A long file's unknown ids are as a wide one's unknown columns.
fn check_strangers(rows: &mut Rows, survey: &Survey) -> Result<(), Error> {
    let ids = survey.strangers();
    let (Layout::Long(long), [first, ..]) = (&rows.layout, &ids[..]) else { return Ok(()) };
    let spelling = long.sensors.check_spelling(&ids, |node| survey.nodes.contains(&node));
    spelling.map_err(|problem| rows.table.refusal(problem))?;
    if survey.nodes.is_empty() {
        let problem = long.sensors.describe_stranger(first);
        return Err(rows.table.refusal(format!("no row is a node's; {problem}")));
    }
    rows.table.note(format!("these ids are no node's, and are skipped: {}", listed(ids)));
    Ok(())
}

impl Stream {
    /// [`Reader::stream`], with nothing declared.
    pub fn open(path: &Path, names: &Names) -> Result<Self, Error> {
        Reader::default().stream(path, names)
    }

    /// Skips the leading frames whose [`at`](Frame::at) is not later than `time`, with a count.
    /// Dates that can be read in two ways are read so that they follow on it. A file whose times
    /// wrap loses no frame.
    #[must_use]
    pub fn after(mut self, time: f64) -> Self {
        self.sieve.after = Some(time);
        self
    }

    /// For a use to which the order of the frames is nothing: no doubt about it refuses the stream.
    #[must_use]
    pub fn in_any_order(mut self) -> Self {
        self.sieve.allows_any_order = true;
        self
    }

    /// Gives each note to `listener` as it arises, in place of [`take_notes`](Self::take_notes).
    /// A pipe may have much to say while it has no frame to give.
    #[must_use]
    pub fn on_note(mut self, listener: impl FnMut(String) + 'static) -> Self {
        self.listener = Some(Box::new(listener));
        self.pass_notes_on();
        self
    }

    /// The name of the time column.
    pub fn time_column(&self) -> &str {
        self.rows.clock.name(&self.rows.table.header)
    }

    /// The nodes that have a column, from left to right. In a long file they are those that have a
    /// row, as they first come, and on a long pipe all.
    pub fn nodes(&self) -> Vec<usize> {
        self.nodes.clone()
    }

    /// Whether frames may still be on their way, as from a pipe.
    pub fn is_live(&self) -> bool {
        self.rows.table.is_live()
    }

    /// Whether it has begun newest first, for which a pipe is refused after a few frames.
    pub fn runs_backwards(&self) -> bool {
        self.sieve.runs_backwards()
    }

    /// Whether it has a row for each reading, as in `time,id,value`.
    pub fn is_long(&self) -> bool {
        self.gatherer.is_some()
    }

    /// What has been skipped or assumed since the last call, for the user to see. Counts come at
    /// the end.
    pub fn take_notes(&mut self) -> Vec<String> {
        std::mem::take(&mut self.rows.table.notes)
    }

    fn pass_notes_on(&mut self) {
        if let Some(listener) = &mut self.listener {
            self.rows.table.notes.drain(..).for_each(listener);
        }
    }

    fn begin(&mut self) -> Result<Source, Error> {
        let after = self.sieve.after;
        let Some(survey) = &self.survey else { return Ok(Source::pipe(&self.rows, after)) };
        let notation = survey.settle(&mut self.rows, after, !self.sieve.allows_any_order)?;
        let (source, wraps) = Source::file(&mut self.rows, survey, notation)?;
        self.wraps = wraps;
        Ok(source)
    }

    fn read(&mut self) -> Result<Option<Frame>, Error> {
        while let Some(frame) = self.unsifted()? {
            let may_wrap = self.source.as_ref().is_some_and(Source::may_wrap);
            if self.wraps || self.sieve.admits(&frame, may_wrap, &mut self.rows)? {
                return Ok(Some(frame));
            }
        }
        if let Some(gatherer) = &self.gatherer {
            self.sieve.repeats += gatherer.repeats;
            if gatherer.rivals > 1 {
                self.rows
                    .table
                    .note(format!("{} frames hold further values of a time", gatherer.rivals));
            }
        }
        self.rows.finish();
        self.sieve.finish(&mut self.rows);
        Ok(None)
    }

    fn unsifted(&mut self) -> Result<Option<Frame>, Error> {
        if self.source.is_none() {
            self.source = Some(self.begin()?);
        }
        loop {
            if let Some(frame) = self.gathered() {
                return Ok(Some(frame));
            }
            self.pass_notes_on();
            let Some(source) = self.source.as_mut().filter(|_| !self.are_rows_read) else {
                return Ok(None);
            };
            match (source.step(&mut self.rows)?, &mut self.gatherer) {
                (Step::Row(entry), None) => return Ok(Some(entry.frame)),
                (Step::Row(entry), Some(gatherer)) => gatherer.add(entry),
                (Step::Skipped, _) => {}
                (Step::End, gatherer) => {
                    gatherer.iter_mut().for_each(Gatherer::finish);
                    self.are_rows_read = true;
                }
            }
        }
    }

    fn gathered(&mut self) -> Option<Frame> {
        let gatherer = self.gatherer.as_mut()?;
        if let Some(label) = gatherer.first_rival.take() {
            self.rows.table.note(format!(
                "an id has several values at {}; each further one goes into another frame of that time",
                quoted(&label)
            ));
        }
        gatherer.take()
    }
}

impl Iterator for Stream {
    type Item = Result<Frame, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.has_ended {
            return None;
        }
        let frame = self.read().transpose();
        self.has_ended = !matches!(frame, Some(Ok(_)));
        self.pass_notes_on();
        frame
    }
}
