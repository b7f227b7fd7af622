//! The readings of a campaign, and which of them are codes.

use gsp_core::{Codes, Missing, Observation, Relation};
use std::borrow::Cow;

#[derive(Clone, Debug, Default)]
pub(crate) struct Logbook {
    pub readings: Vec<Observation>,
    /// Whether some reading is spelled like a code. Most campaigns never have to look again.
    has_suspects: bool,
}

impl Logbook {
    pub fn add(&mut self, reading: Observation, missing: &Missing) {
        self.has_suspects |= missing.suspects(reading.value);
        self.readings.push(reading);
    }

    /// The readings that are not codes, and the codes. A limit is never one: `>9999` means it.
    pub fn sift(&self, missing: &Missing) -> (Cow<'_, [Observation]>, Codes) {
        if !self.has_suspects {
            return (Cow::Borrowed(&self.readings), Codes::default());
        }
        let is_value = |reading: &&Observation| reading.relation == Relation::Equal;
        let codes =
            missing.among(self.readings.iter().filter(is_value).map(|reading| reading.value));
        let is_sound =
            |reading: &&Observation| !is_value(reading) || !codes.contains(reading.value);
        (self.readings.iter().filter(is_sound).copied().collect(), codes)
    }
}
