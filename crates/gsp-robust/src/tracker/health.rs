//! Whether a sensor is sound, judged by what the other sensors predict.
//!
//! Its own past would hide a slow fault. A real event departs from the peers too, but it is rough,
//! and it passes. A fault leaves the departure large for long and as steady as ever, or repeats one
//! reading while the peers move on. O(1) a reading.

use super::episode::Episode;
use super::fault::{Fault, FaultKind, Moment};
use super::running::{blend, clip, count};

/// The readings remembered of the usual departure, of the late one, and of its late steps.
const MEMORY: f64 = 300.0;
const LATELY: f64 = 6.0;
const STEPS_LATELY: f64 = 12.0;
/// The readings before any is judged, and those at which the usual variance is still doubled.
const WARM_UP: f64 = 24.0;
const MARGIN_READINGS: f64 = 50.0;
/// No departure teaches more than one of this many deviations, once there have been a few.
const CLIP: f64 = 4.0;
const FEW: f64 = 8.0;

/// Late departures, in deviations: at which an episode begins, teaching stops and a fault is suspected.
const NOTABLE: f64 = 1.3;
const UNUSUAL: f64 = 1.6;
const SUSPECT: f64 = 3.2;
/// The most that one reading counts for in the late departure, so that it is soon forgotten.
const MOST_DEVIATIONS: f64 = 8.0;
/// A departure is steady if its steps are within this factor of the usual, or this share of itself.
const STEADY_FACTOR: f64 = 2.0;
const STEADY_SHARE: f64 = 0.1;
/// The suspect readings that make a fault: more than a clear night lasts in hourly temperatures.
/// Towards a long tail, where jams and smoke lie, it takes longer than those last.
const PATIENCE: f64 = 18.0;
const PATIENCE_IN_TAIL: f64 = 100.0;
/// A sensor is mended after so many readings in a row within so many deviations.
const MENDED_READINGS: f64 = 6.0;
const MENDED_DEVIATIONS: f64 = 2.5;

/// The repeats that may be a stuck sensor, the log of their chance that shows it, and the
/// deviations by which the peers must have moved meanwhile.
const FEWEST_REPEATS: f64 = 5.0;
const STUCK_LOG_CHANCE: f64 = -20.0;
const STUCK_DEVIATIONS: f64 = 3.0;

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Health {
    /// The usual departure's variance and mean step, in their units, and the readings behind them.
    pub variance: f64,
    pub step: f64,
    pub count: f64,
    /// The same lately: the mean departure, in deviations, and its mean step.
    pub lately: f64,
    pub step_lately: f64,
    /// The share of readings that repeat the last.
    pub ties: f64,
    /// The repeats in a row, and the least and the most that the peers predicted meanwhile.
    pub repeats: f64,
    pub predicted: [f64; 2],
    pub episode: Episode,
    /// The readings that speak against the present verdict.
    pub against: f64,
    pub fault: Option<FaultKind>,
    /// When the episode or the fault began.
    pub since: Option<Moment>,
    /// When a sound sensor's repeats began, or a faulty one's sound readings.
    pub run_since: Option<Moment>,
}

/// A reading beside what the others say.
pub(super) struct Comparison<'a> {
    pub node: usize,
    pub when: &'a Moment,
    pub predicted: f64,
    pub departure: f64,
    /// How the departure has changed since the last reading.
    pub step: f64,
    pub unit: f64,
    pub is_repeat: bool,
    /// Whether sound sensors dwell on the value.
    pub is_resting: bool,
    pub is_towards_tail: bool,
    /// Whether there are peers enough to tell which sensor is off.
    pub can_blame: bool,
}

impl Health {
    /// Whether the departure is of the usual kind, and so may teach.
    pub fn is_usual(&self) -> bool {
        self.fault.is_none() && self.lately.abs() < UNUSUAL
    }

    /// Whether a departure is more than a sound sensor's.
    pub fn is_large(&self, departure: f64, unit: f64) -> bool {
        departure * departure > self.variance * (MENDED_DEVIATIONS * unit).powi(2)
    }

    /// Whether the sensor departs from its peers as a faulty one would, but not yet for long enough.
    pub fn is_in_doubt(&self, comparison: &Comparison) -> bool {
        self.fault.is_none() && !self.is_usual() && self.is_steady(comparison)
    }

    fn is_steady(&self, comparison: &Comparison) -> bool {
        let of_itself = STEADY_SHARE * comparison.departure.abs() / comparison.unit;
        self.step_lately < (STEADY_FACTOR * self.step).max(of_itself)
    }

    pub fn fault_of(&self, node: usize) -> Option<Fault> {
        Some(Fault { node, kind: self.fault?, from: self.since.clone()?, to: None })
    }

    /// Judges a reading. Returns the fault if it begins or ends here.
    #[inline(always)]
    pub fn judge(&mut self, comparison: &Comparison) -> Option<Fault> {
        let &Comparison { departure, step, unit, .. } = comparison;
        let variance = self.variance * (1.0 + MARGIN_READINGS / self.count);
        let is_known = self.count >= WARM_UP && variance > 0.0;
        let deviations = if is_known { departure / (unit * variance.sqrt()) } else { 0.0 };
        blend(&mut self.lately, clip(deviations, MOST_DEVIATIONS), LATELY);
        blend(&mut self.step_lately, step.abs() / unit, STEPS_LATELY);
        match self.fault {
            None => self.judge_sound(comparison, deviations),
            Some(kind) => self.judge_faulty(comparison, deviations, kind),
        }
    }

    #[inline(always)]
    fn judge_sound(&mut self, comparison: &Comparison, deviations: f64) -> Option<Fault> {
        let &Comparison { departure, step, unit, .. } = comparison;
        let has_jumped = step.abs() > (0.5 * departure.abs()).max(CLIP * self.step * unit);
        if has_jumped || deviations.abs().max(self.lately.abs()) < NOTABLE {
            self.end_episode();
        }
        if deviations.abs() >= NOTABLE {
            self.extend_episode(comparison);
        }
        self.follow_repeats(comparison);

        let is_off =
            self.lately.abs() > SUSPECT && comparison.can_blame && self.is_steady(comparison);
        self.against = (self.against + if is_off { 1.0 } else { -1.0 }).max(0.0);
        let patience = if comparison.is_towards_tail { PATIENCE_IN_TAIL } else { PATIENCE };
        if self.is_stuck(comparison) {
            self.since = self.run_since.clone();
            self.fault = Some(FaultKind::Stuck);
        } else if self.against >= patience && self.since.is_some() {
            self.fault = Some(self.episode.kind(self.variance * unit * unit));
        } else {
            self.learn(comparison);
            return None;
        }
        self.against = 0.0;
        self.fault_of(comparison.node)
    }

    fn judge_faulty(
        &mut self,
        comparison: &Comparison,
        deviations: f64,
        kind: FaultKind,
    ) -> Option<Fault> {
        let is_stuck = kind == FaultKind::Stuck;
        let still_repeats = is_stuck && comparison.is_repeat && self.against == 0.0;
        let is_nearer_the_fault =
            deviations.abs() > NOTABLE && self.episode.is_like(comparison.departure);
        if still_repeats || deviations.abs() > MENDED_DEVIATIONS || is_nearer_the_fault && !is_stuck
        {
            self.against = 0.0;
            if !is_stuck {
                self.extend_episode(comparison);
                self.fault = Some(self.episode.kind(self.variance * comparison.unit.powi(2)));
            }
            return None;
        }
        if self.against == 0.0 {
            self.run_since = Some(comparison.when.clone());
        }
        self.against += 1.0;
        if self.against < MENDED_READINGS {
            return None;
        }
        let mended = Fault { to: self.run_since.clone(), ..self.fault_of(comparison.node)? };
        self.end_episode();
        self.fault = None;
        self.lately = 0.0;
        self.repeats = 0.0;
        Some(mended)
    }

    fn extend_episode(&mut self, comparison: &Comparison) {
        self.since.get_or_insert_with(|| comparison.when.clone());
        self.episode.add(comparison.departure, comparison.when.frame as f64, comparison.predicted);
    }

    fn end_episode(&mut self) {
        self.episode = Episode::default();
        self.since = None;
        self.against = 0.0;
    }

    fn follow_repeats(&mut self, &Comparison { when, predicted, is_repeat, .. }: &Comparison) {
        if !is_repeat {
            self.repeats = 0.0;
            self.predicted = [predicted; 2];
            return;
        }
        if self.repeats == 0.0 {
            // A reading that leapt to where it stays was off already.
            let leap = self.since.clone().filter(|_| self.episode.count <= 2.0);
            self.run_since = Some(leap.unwrap_or_else(|| when.clone()));
        }
        self.repeats += 1.0;
        self.predicted = [self.predicted[0].min(predicted), self.predicted[1].max(predicted)];
    }

    /// Chance would not give so many repeats, and the peers have moved or are far away.
    fn is_stuck(&self, comparison: &Comparison) -> bool {
        if self.repeats < FEWEST_REPEATS || comparison.is_resting {
            return false;
        }
        // Laplace's rule of succession.
        let ties = (self.ties * self.count + 1.0) / (self.count + 2.0);
        let moved = self.predicted[1] - self.predicted[0];
        let has_moved = moved > STUCK_DEVIATIONS * comparison.unit * self.variance.sqrt();
        self.repeats * ties.ln() < STUCK_LOG_CHANCE && (has_moved || self.lately.abs() > SUSPECT)
    }

    #[inline(always)]
    fn learn(&mut self, comparison: &Comparison) {
        // A long run of repeats is not to vouch for itself.
        let is_in_run = self.repeats >= FEWEST_REPEATS && !comparison.is_resting;
        if !self.is_usual() || is_in_run {
            return;
        }
        let count = count(&mut self.count, MEMORY);
        let is_known = count > FEW && self.variance > 0.0;
        let limit = if is_known { CLIP * self.variance.sqrt() } else { f64::INFINITY };
        blend(
            &mut self.variance,
            clip(comparison.departure / comparison.unit, limit).powi(2),
            count,
        );
        blend(&mut self.step, (comparison.step.abs() / comparison.unit).min(limit), count);
        blend(&mut self.ties, if comparison.is_repeat { 1.0 } else { 0.0 }, count);
    }
}
