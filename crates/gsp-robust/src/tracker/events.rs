//! Whether a surprise is an event or an impulse.
//!
//! The odds start from the stream's [`Verdicts`]. The witnesses are the sensor's last readings and
//! its peers' moves in this frame. One that tells of a move of about the same size multiplies
//! the odds by how much likelier that is of an event than of a second impulse. So one witness
//! decides where impulses are rare, and it takes two where they are common.

use super::recent::{Event, Recent};
use super::screen::GATE;
use super::verdicts::{Size, Verdicts, belief};
use std::f64::consts::TAU;

/// The deviation of the logarithm of the ratio between two tellings of one event.
const DISAGREEMENT: f64 = 0.5;
/// The share of events that are steps, whose tellings agree to within so many deviations.
const STEPS: f64 = 0.3;
const STEP_DEVIATIONS: f64 = 2.0;
/// The chance that an event had begun by the last reading.
const BEGUN_EARLIER: f64 = 0.5;
/// The chance that a real surprise is that of a node that stayed while its peers moved.
const AT_THE_RIM: f64 = 0.1;
/// The chance that an event covers several nodes.
const REGIONAL: f64 = 0.3;
/// The chance that it then covers a peer, which grows with the peer's weight.
const LEAST_COVERED: f64 = 0.1;
const COVERED_BY_WEIGHT: f64 = 1.5;
const MOST_COVERED: f64 = 0.7;

/// A sensor with a loose contact sends much the same wrong value each time: so densely do they lie.
const FLAKY_DENSITY: f64 = 30.0;

/// A surprising reading, and what bears on it.
pub(super) struct Surprise<'a> {
    pub size: Size,
    pub residual: f64,
    pub deviation: f64,
    /// The reading less its node's own forecast.
    pub innovation: f64,
    /// The reading less what its peers predict, and the usual size of that.
    pub departure: f64,
    pub usual_departure: f64,
    pub recent: &'a Recent,
    /// The sensor's own excess of impulses.
    pub flakiness: f64,
    /// For each peer that was read, how much further it moved than this node was expected to, and
    /// its weight.
    pub around: Vec<(f64, f64)>,
}

impl Surprise<'_> {
    pub fn judge(&self, verdicts: &Verdicts) -> Event {
        let Self { size, residual, .. } = *self;
        // It is the estimate that is off if the reading is where the peers put it.
        let is_among_peers =
            self.departure.abs() < (GATE * self.usual_departure).min(0.5 * residual.abs());
        if is_among_peers || size.deviations.abs() < GATE {
            return Event { size, residual, belief: 1.0, is_shared: false };
        }
        let chance = verdicts.impulse_rate(size) + FLAKY_DENSITY * self.flakiness;
        let witness =
            |told: f64, saw_it: f64| 1.0 - saw_it + saw_it * self.agreement(told) / chance;

        let expected = self.departure - residual;
        let past = self.recent.departures.iter().take(self.recent.count as usize);
        let past = past.map(|departure| witness(departure - expected, BEGUN_EARLIER));
        let by_past: f64 = past.take_while(|&factor| factor > 1.0).product();
        // At the rim of an event, the peers' move makes a surprise of a node that has stayed.
        let by_past = by_past.max(witness(residual - self.innovation, AT_THE_RIM));
        let covered = |weight: f64| (LEAST_COVERED + COVERED_BY_WEIGHT * weight).min(MOST_COVERED);
        let around = self.around.iter().map(|&(told, weight)| witness(told, covered(weight)));
        let by_peers = (REGIONAL * around.product::<f64>()).max(1.0);
        let belief = belief(verdicts.odds(size) * by_past * by_peers);
        Event { size, residual, belief, is_shared: by_peers > 1.0 }
    }

    /// The density of ln(`told` / residual) if both are of one event.
    fn agreement(&self, told: f64) -> f64 {
        let ratio = told / self.residual;
        if ratio <= 0.0 || told.abs() < GATE * self.deviation {
            return 0.0;
        }
        let normal =
            |width: f64| (-0.5 * (ratio.ln() / width).powi(2)).exp() / (width * TAU.sqrt());
        let closely = STEP_DEVIATIONS * self.deviation / self.residual.abs();
        (1.0 - STEPS) * normal(DISAGREEMENT) + STEPS * normal(closely)
    }
}
