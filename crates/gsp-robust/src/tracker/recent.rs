//! What is remembered of a sensor's last readings.

use super::verdicts::Size;

/// A reading that is believed less than this is rejected.
pub(super) const LEAST_BELIEF: f64 = 0.5;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Recent {
    /// How many there have been, up to two.
    pub count: f64,
    /// Their values, their departures from the peers, their steps and the belief in them, last first.
    pub readings: [f64; 2],
    pub departures: [f64; 2],
    pub steps: [f64; 2],
    pub beliefs: [f64; 2],
    /// If the last was a surprise, its size and its residual. Otherwise zeros.
    pub size: Size,
    pub residual: f64,
}

impl Recent {
    pub fn push(&mut self, reading: f64, departure: f64, step: f64, event: Option<&Event>) {
        *self = Self {
            count: (self.count + 1.0).min(2.0),
            readings: [reading, self.readings[0]],
            departures: [departure, self.departures[0]],
            steps: [step, self.steps[0]],
            beliefs: [event.map_or(1.0, |event| event.belief), self.beliefs[0]],
            size: event.map_or(Size::default(), |event| event.size),
            residual: event.map_or(0.0, |event| event.residual),
        };
    }

    pub fn was_surprised(&self) -> bool {
        self.residual != 0.0
    }

    pub fn is_rejected(&self) -> bool {
        self.count > 0.0 && self.beliefs[0] < LEAST_BELIEF
    }

    /// The step and the departure of each that was believed, last first.
    pub fn believed(&self) -> impl Iterator<Item = (f64, f64)> {
        let places = (0..2).take(self.count as usize).filter(|&k| self.beliefs[k] >= LEAST_BELIEF);
        places.map(|k| (self.steps[k], self.departures[k]))
    }

    /// The share of the last surprise that a new `departure` still shows.
    pub fn lasted(&self, departure: f64) -> f64 {
        let without_it = self.departures[0] - self.residual;
        (departure - without_it) / self.residual
    }
}

/// A surprise, once all the witnesses are heard.
#[derive(Clone, Copy)]
pub(super) struct Event {
    pub size: Size,
    pub residual: f64,
    pub belief: f64,
    /// Whether the peers' moves bear it out.
    pub is_shared: bool,
}
