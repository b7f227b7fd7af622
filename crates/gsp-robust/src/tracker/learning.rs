//! What a [`Model`] learns from a frame that has corrected it.

use super::fault::{Fault, Moment};
use super::health::Comparison;
use super::model::Model;
use super::patches::Patch;
use super::recent::Recent;
use super::update::Outcome;
use gsp_core::numeric::simd::vectorized;

/// The peers that it takes to tell which of two sensors is off.
const FEWEST_TO_BLAME: usize = 3;

/// A reading beside what its peers predict.
struct Seen {
    node: usize,
    reading: f64,
    expected: f64,
    unit: f64,
    /// The sensor's readings before this one.
    before: Recent,
}

impl Seen {
    fn departure(&self) -> f64 {
        self.reading - self.expected
    }
}

impl Model {
    /// Returns the faults that have ended.
    pub fn learn(
        &mut self,
        patches: &[Patch],
        readings: &[f64],
        when: &Moment,
        mut outcome: Outcome,
    ) -> Vec<Fault> {
        let anomalies = self.anomalies(&outcome.cycle);
        self.rescale_peers(&anomalies);
        let mut mended = Vec::new();
        let mut moves = Vec::with_capacity(readings.len());
        let mut teachers = Vec::with_capacity(readings.len());
        for (node, &reading) in readings.iter().enumerate().filter(|(_, it)| !it.is_nan()) {
            let expected = self.expected(node, &anomalies, &outcome.cycle);
            let unit = self.scale.unit_between(expected, reading);
            let seen = Seen { node, reading, expected, unit, before: self.recent[node] };
            self.remember(&seen, &outcome);
            if self.recent[node].is_rejected() {
                continue;
            }
            mended.extend(self.judge_sensor(&seen, when, &anomalies, &mut outcome));
            self.scale.has_negative |= reading < 0.0 && self.health[node].fault.is_none();
            if !self.health[node].is_usual() {
                continue;
            }
            teachers.push(node);
            if seen.before.count > 0.0 && !seen.before.is_rejected() {
                moves.push([seen.before.readings[0], reading]);
            }
            self.learn_noise(&seen, &outcome);
        }

        self.add_variances(patches, &outcome.doubts);
        self.collect_variances(patches);
        vectorized(
            #[inline(always)]
            || {
                for &node in &teachers {
                    self.peers[node].learn(anomalies[node], &anomalies, &self.variances);
                }
            },
        );
        self.verdicts.count_readings(teachers.len());
        self.scale.learn(&moves, self.frames as usize);
        self.frames += 1.0;
        self.learn_motion(&outcome);
        self.unseen = 0.0;
        mended
    }

    /// Passes a verdict on the sensor's last surprise, and keeps this reading in its place.
    fn remember(&mut self, seen: &Seen, outcome: &Outcome) {
        let Seen { node, reading, before, .. } = *seen;
        if before.was_surprised() {
            self.verdicts.record(before.size, before.lasted(seen.departure()));
        }
        let event = outcome.events[node].as_ref();
        self.recent[node].push(reading, seen.departure(), self.steps, event);
        self.reaches[node] = event.map_or(0.0, |_| (reading - self.values[node]).abs());
    }

    /// Returns the sensor's fault if it has ended. One that begins puts the node where its peers do.
    fn judge_sensor(
        &mut self,
        seen: &Seen,
        when: &Moment,
        anomalies: &[f64],
        outcome: &mut Outcome,
    ) -> Option<Fault> {
        let Seen { node, reading, expected, unit, before } = *seen;
        let (_, last_departure) = before.believed().next()?;
        let peers = &self.peers[node];
        let health = &mut self.health[node];
        let mut departure = seen.departure();
        if peers.len > 0 && health.is_notable(departure, unit) {
            // Only as much of it is the sensor's own as most peers agree on.
            let agreed = reading - outcome.cycle[node] - peers.consensus(anomalies);
            departure = agreed.max(departure.min(0.0)).min(departure.max(0.0));
        }
        let comparison = Comparison {
            node,
            when,
            predicted: expected,
            departure,
            step: seen.departure() - last_departure,
            unit,
            is_repeat: reading == before.readings[0],
            is_resting: self.scale.is_resting(reading),
            is_towards_tail: self.scale.is_towards_tail(departure),
            can_blame: peers.len >= FEWEST_TO_BLAME,
        };
        let fault = health.judge(&comparison);
        if health.is_in_doubt(&comparison) {
            self.reaches[node] = self.reaches[node].max(departure.abs());
        }
        if fault.as_ref()?.to.is_some() {
            return fault;
        }
        outcome.corrections[node].change += expected - self.values[node];
        outcome.doubts[node] = health.variance * self.scale.unit(expected).powi(2);
        self.values[node] = expected;
        self.reaches[node] = 0.0;
        None
    }

    fn learn_noise(&mut self, seen: &Seen, outcome: &Outcome) {
        let noise = &mut self.noise[seen.node];
        let usual = self.health[seen.node].variance;
        for (step, departure) in seen.before.believed() {
            let lag = (self.steps - step) as usize;
            if (1..=2).contains(&lag) && seen.before.count > 1.0 {
                noise.record(lag, (seen.departure() - departure) / seen.unit, usual);
            }
        }
        let judged = outcome.corrections[seen.node].reading;
        if let Some(judged) = judged.filter(|_| seen.before.count > 0.0) {
            let unit = outcome.units[seen.node];
            noise.record_residual(judged.residual / unit, judged.deviation / unit);
        }
    }

    fn learn_motion(&mut self, outcome: &Outcome) {
        let steps = self.unseen.max(1.0);
        for (node, correction) in outcome.corrections.iter().enumerate() {
            self.moves[node] += correction.ordinary;
            self.motion.velocities[node] += correction.ordinary / steps;
            // The usual level goes along with a jump, so that nothing pulls against it.
            self.motion.usual[node] += correction.change - correction.ordinary;
        }
        if let Some(normal) = &outcome.normal {
            self.motion.learn(normal);
        }
        self.motion.settle(&self.anomalies(&outcome.cycle), self.frames);
    }
}
