//! From a long stream's rows to frames. A node's second row at one time belongs to a second frame.

use super::Frame;
use super::rows::Entry;
use foldhash::HashMap;
use gsp_core::Reading;
use std::collections::VecDeque;

/// How many frames of one time a pipe keeps open, so that a clock that stands still is answered.
const MOST_OPEN_ON_A_PIPE: usize = 2;

#[derive(Default)]
pub(super) struct Gatherer {
    node_count: usize,
    is_live: bool,
    /// The time that is being gathered, without readings.
    time: Option<Frame>,
    /// Its frames that may still get rows, each with the number that it has.
    open: VecDeque<(Vec<Reading>, usize)>,
    /// How many of its frames are closed, and the last one's readings.
    closed: usize,
    last: Vec<Reading>,
    /// For each node that has reported at this time, the number of the frame for its next row.
    turns: HashMap<usize, usize>,
    ready: VecDeque<Frame>,
    /// The frames that only repeated readings of their time.
    pub repeats: usize,
    /// The frames that came second at their time, and the first one's label until it is noted.
    pub rivals: usize,
    pub first_rival: Option<String>,
}

impl Gatherer {
    pub fn new(node_count: usize, is_live: bool) -> Self {
        Self { node_count, is_live, ..Self::default() }
    }

    pub fn add(&mut self, Entry { mut frame, node }: Entry) {
        let readings = std::mem::take(&mut frame.readings);
        let is_now = |now: &Frame| now.time == frame.time || now.at.is_some() && now.at == frame.at;
        if !self.time.as_ref().is_some_and(is_now) {
            self.finish();
            self.time = Some(frame);
            self.open.push_back(Default::default());
        }
        let Some(node) = node else { return };
        let turn = self.turns.entry(node).or_default();
        let place = turn.saturating_sub(self.closed);
        *turn = self.closed + place + 1;
        if place == self.open.len() {
            self.open.push_back(Default::default());
        }
        let (gathered, reported) = &mut self.open[place];
        gathered.extend(readings);
        *reported += 1;
        if *reported == self.node_count || self.is_live && self.open.len() > MOST_OPEN_ON_A_PIPE {
            self.close_oldest();
        }
    }

    /// No more rows of this time will come.
    pub fn finish(&mut self) {
        while !self.open.is_empty() {
            self.close_oldest();
        }
        self.time = None;
        self.closed = 0;
        self.turns.clear();
    }

    pub fn take(&mut self) -> Option<Frame> {
        self.ready.pop_front()
    }

    fn close_oldest(&mut self) {
        let (Some((mut readings, _)), Some(time)) = (self.open.pop_front(), &self.time) else {
            return;
        };
        readings.sort_unstable_by_key(|reading| reading.node);
        self.closed += 1;
        if self.closed > 1 {
            let is_known = |reading: &Reading| {
                let place = self.last.binary_search_by_key(&reading.node, |it| it.node);
                place.is_ok_and(|place| self.last[place] == *reading)
            };
            if readings.iter().all(is_known) {
                self.repeats += 1;
                return;
            }
            self.rivals += 1;
            if self.rivals == 1 {
                self.first_rival = Some(time.time.clone());
            }
        }
        self.last.clone_from(&readings);
        self.ready.push_back(Frame { readings, ..time.clone() });
    }
}
