//! One sensor: its last readings, its noise and its health, and what a reading teaches them.

use super::fault::{Fault, Moment};
use super::health::{Comparison, Health};
use super::noise::Noise;
use super::recent::{Event, Recent};
use super::scale::{Move, Scale};
use super::screen::Judged;
use super::verdicts::Size;

/// The peers that it takes to tell which of two sensors is off.
const FEWEST_TO_BLAME: usize = 3;

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Sensor {
    pub recent: Recent,
    pub noise: Noise,
    pub health: Health,
    /// How far the interval must reach, because the last reading is in doubt.
    pub reach: f64,
}

/// A reading beside all that the frame says of its node.
pub(super) struct Seen<'a> {
    pub node: usize,
    pub when: &'a Moment,
    pub step: f64,
    pub reading: f64,
    pub estimate: f64,
    /// What the peers predict, and how many they are.
    pub expected: f64,
    pub peers: usize,
    /// The filter's verdict, unless the sensor is faulty, and the unit of its forecast.
    pub judged: Option<Judged>,
    pub forecast_unit: f64,
    pub event: Option<&'a Event>,
}

/// What some sensors' readings mean for the whole stream.
#[derive(Default)]
pub(super) struct Findings {
    /// Each earlier surprise, and the share of it that has lasted.
    pub verdicts: Vec<(Size, f64)>,
    /// The readings that may teach, and their moves.
    pub sound: usize,
    pub moves: Vec<Move>,
    pub has_negative: bool,
    /// Each node whose sensor is found faulty, with what its peers predict.
    pub failed: Vec<(usize, f64)>,
    pub mended: Vec<Fault>,
}

impl Sensor {
    /// Takes in a reading, and tells whether it may teach. `consensus` gives the peers' median.
    #[inline(always)]
    pub fn learn(
        &mut self,
        seen: &Seen,
        scale: &Scale,
        consensus: impl FnOnce() -> f64,
        findings: &mut Findings,
    ) -> bool {
        let &Seen { reading, expected, .. } = seen;
        let departure = reading - expected;
        let before = self.recent;
        if before.was_surprised() {
            findings.verdicts.push((before.size, before.lasted(departure)));
        }
        self.recent.push(reading, departure, seen.step, seen.event);
        self.reach = seen.event.map_or(0.0, |_| (reading - seen.estimate).abs());
        if self.recent.is_rejected() {
            return false;
        }
        let unit = scale.unit_between(expected, reading);
        if let Some((_, last_departure)) = before.believed().next() {
            // Only as much of a large departure is the sensor's own as most peers agree on.
            let is_large = seen.peers > 0 && self.health.is_large(departure, unit);
            let agreed = if is_large { reading - consensus() } else { departure };
            let comparison = Comparison {
                node: seen.node,
                when: seen.when,
                predicted: expected,
                departure: agreed.max(departure.min(0.0)).min(departure.max(0.0)),
                step: departure - last_departure,
                unit,
                is_repeat: reading == before.readings[0],
                is_resting: scale.is_resting(reading),
                is_towards_tail: scale.is_towards_tail(departure),
                can_blame: seen.peers >= FEWEST_TO_BLAME,
            };
            self.judge(&comparison, findings);
        }
        findings.has_negative |= reading < 0.0 && self.health.fault.is_none();
        if !self.health.is_usual() {
            return false;
        }
        findings.sound += 1;
        if before.count > 0.0 && !before.is_rejected() {
            findings.moves.push([before.readings[0], reading]);
        }
        self.learn_noise(seen, &before, unit);
        true
    }

    #[inline(always)]
    fn judge(&mut self, comparison: &Comparison, findings: &mut Findings) {
        match self.health.judge(comparison) {
            Some(fault) if fault.to.is_some() => findings.mended.push(fault),
            Some(_) => {
                findings.failed.push((comparison.node, comparison.predicted));
                self.reach = 0.0;
            }
            None if self.health.is_in_doubt(comparison) => {
                self.reach = self.reach.max(comparison.departure.abs());
            }
            None => {}
        }
    }

    #[inline(always)]
    fn learn_noise(&mut self, seen: &Seen, before: &Recent, unit: f64) {
        for (step, departure) in before.believed() {
            let lag = (seen.step - step) as usize;
            // The first departure is from peers whose differences are not yet known.
            if (1..=2).contains(&lag) && before.count > 1.0 {
                let change = (seen.reading - seen.expected - departure) / unit;
                self.noise.record(lag, change, self.health.variance);
            }
        }
        if let Some(judged) = seen.judged.filter(|_| before.count > 0.0) {
            self.noise.record_residual(judged.residual, judged.deviation, seen.forecast_unit);
        }
    }
}
