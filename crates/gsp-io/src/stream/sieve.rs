//! Frames that have been seen before, and a pipe whose time runs backwards.

use super::Frame;
use super::evidence::LABELS;
use super::rows::Rows;
use crate::Error;
use crate::error::quoted;
use foldhash::HashSet;
use foldhash::quality::FixedState;
use std::collections::VecDeque;
use std::hash::{BuildHasher, Hash, Hasher};

/// How many frames are remembered, in 100 kB: half a year of hours, or three days of minutes.
const RECENT_FRAMES: usize = 4320;
/// A pipe whose first steps all go back runs newest first. Fewer may be rows that overtook others.
const STEPS_OF_A_REVERSAL: usize = 3;

#[derive(Default)]
pub(super) struct Sieve {
    /// The time up to which frames are skipped, until one is later.
    pub after: Option<f64>,
    pub allows_any_order: bool,
    /// The frames skipped for not being later, and for being repeated.
    early: usize,
    pub repeats: usize,
    recent: Recent,
    last: Option<f64>,
    /// The steps back before the first step forward.
    opening_falls: usize,
    has_risen: bool,
    has_noted_a_fall: bool,
}

impl Sieve {
    /// Whether to answer the frame. If the times `may_wrap`, idle frames are alike by chance.
    pub fn admits(
        &mut self,
        frame: &Frame,
        may_wrap: bool,
        rows: &mut Rows,
    ) -> Result<bool, Error> {
        let Some(at) = frame.at else { return Ok(true) };
        // Rows of one day may differ only in an hour that was not read.
        let is_same_day = self.last == Some(at) && at.fract() == 0.0;
        let may_be_alike = (may_wrap || is_same_day) && frame.is_idle();
        let is_repeated = !may_be_alike && !self.recent.insert(frame, at);
        let falls = self.last.is_some_and(|last| at < last);
        let watches_order = rows.table.is_live() && !self.allows_any_order;
        if !is_repeated {
            self.has_risen |= self.last.is_some_and(|last| at > last);
            self.opening_falls += usize::from(falls && !self.has_risen);
            self.last = Some(at);
        }
        if watches_order && self.runs_backwards() {
            return Err(rows.table.error(
                "the newest frame comes first, and a pipe cannot be put in order; send the oldest first, or name a file",
            ));
        }
        if self.after.is_some_and(|after| at <= after) {
            self.early += 1;
            if self.early == 1 && rows.table.is_live() {
                rows.table.note_here(format!(
                    "{} is not later than the last frame of the run before, so frames are skipped until one is; if the clock has started again, use {}",
                    quoted(&frame.time),
                    rows.declaring(LABELS)
                ));
            }
            return Ok(false);
        }
        self.end_skipping(rows);
        if is_repeated {
            self.repeats += 1;
            return Ok(false);
        }
        if watches_order && falls && !self.has_noted_a_fall {
            self.has_noted_a_fall = true;
            rows.table.note_here(format!(
                "the time steps back to {}; such frames are answered as they come",
                quoted(&frame.time)
            ));
        }
        Ok(true)
    }

    pub fn runs_backwards(&self) -> bool {
        self.opening_falls >= STEPS_OF_A_REVERSAL
    }

    fn end_skipping(&mut self, rows: &mut Rows) {
        if self.after.take().is_some() && self.early > 0 {
            rows.table.note(format!(
                "{} skipped for not being later than the last of the run before; if the clock has started again, use {}",
                frames_were(self.early),
                rows.declaring(LABELS)
            ));
        }
    }

    /// Notes the counts at the end.
    pub fn finish(&mut self, rows: &mut Rows) {
        self.end_skipping(rows);
        if self.repeats > 0 {
            rows.table.note(format!(
                "{} skipped for repeating the time and the readings of another",
                frames_were(self.repeats)
            ));
        }
    }
}

fn frames_were(count: usize) -> String {
    if count == 1 { "1 frame was".into() } else { format!("{count} frames were") }
}

/// The hashes of the latest frames.
#[derive(Default)]
struct Recent {
    ring: VecDeque<u64>,
    hashes: HashSet<u64>,
}

impl Recent {
    /// Whether the frame is new.
    fn insert(&mut self, frame: &Frame, at: f64) -> bool {
        let mut hasher = FixedState::default().build_hasher();
        at.to_bits().hash(&mut hasher);
        for reading in &frame.readings {
            (reading.node, reading.value.to_bits()).hash(&mut hasher);
        }
        let hash = hasher.finish();
        if !self.hashes.insert(hash) {
            return false;
        }
        self.ring.push_back(hash);
        if self.ring.len() > RECENT_FRAMES
            && let Some(oldest) = self.ring.pop_front()
        {
            self.hashes.remove(&oldest);
        }
        true
    }
}
