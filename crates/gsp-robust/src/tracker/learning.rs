//! What a [`Model`] learns from a frame that has corrected it.

use super::fault::{Fault, Moment};
use super::model::Model;
use super::noise::pooled_share;
use super::running::{CHUNK, in_chunks};
use super::sensor::{Findings, Seen};
use super::update::Outcome;
use gsp_core::numeric::simd::vectorized;

impl Model {
    /// Returns the faults that have ended.
    pub fn learn(&mut self, readings: &[f64], when: &Moment, mut outcome: Outcome) -> Vec<Fault> {
        let mut mended = Vec::new();
        let mut moves = Vec::new();
        for findings in self.teach_sensors(readings, when, &outcome) {
            for (size, lasted) in findings.verdicts {
                self.verdicts.record(size, lasted);
            }
            self.verdicts.count_readings(findings.sound);
            self.scale.has_negative |= findings.has_negative;
            // A node whose sensor has failed goes where its peers put it, and is as unsure as they are.
            for (node, expected) in findings.failed {
                outcome.corrections[node].change += expected - self.values[node];
                self.values[node] = expected;
                self.stale[node] =
                    self.sensors[node].health.variance * self.scale.unit(expected).powi(2);
            }
            moves.extend(findings.moves);
            mended.extend(findings.mended);
        }
        self.scale.learn(&moves, self.frames as usize);
        if self.studies() {
            let pooled = pooled_share(self.sensors.iter().map(|sensor| &sensor.noise));
            for sensor in &mut self.sensors {
                sensor.noise.settle(pooled, sensor.health.ties);
            }
        }
        self.frames += 1.0;
        self.learn_motion(&outcome);
        self.unseen = 0.0;
        mended
    }

    fn teach_sensors(
        &mut self,
        readings: &[f64],
        when: &Moment,
        outcome: &Outcome,
    ) -> Vec<Findings> {
        let anomalies = self.anomalies();
        let studies = self.studies();
        let chunks = self.sensors.chunks_mut(CHUNK).zip(self.peers.chunks_mut(CHUNK));
        in_chunks(chunks, |first, (sensors, peers)| {
            let mut findings =
                Findings { moves: Vec::with_capacity(sensors.len()), ..Findings::default() };
            vectorized(
                #[inline(always)]
                || {
                    for (node, (sensor, peers)) in (first..).zip(sensors.iter_mut().zip(peers)) {
                        if readings[node].is_nan() {
                            continue;
                        }
                        peers.rescale(&anomalies, &self.scale);
                        let cycle = self.cycle.levels[node];
                        let seen = Seen {
                            node,
                            when,
                            step: self.steps,
                            reading: readings[node],
                            estimate: self.values[node],
                            expected: cycle
                                + peers.predict(&anomalies).unwrap_or(self.motion.usual[node]),
                            peers: peers.len,
                            judged: outcome.corrections[node].reading,
                            forecast_unit: outcome.units[node],
                            event: outcome.events.get(node),
                        };
                        let consensus = || cycle + peers.consensus(&anomalies);
                        let teaches = sensor.learn(&seen, &self.scale, consensus, &mut findings);
                        if teaches && (studies || peers.is_young()) {
                            peers.learn(anomalies[node], &anomalies, &self.variances);
                        }
                    }
                },
            );
            findings
        })
    }

    fn learn_motion(&mut self, outcome: &Outcome) {
        let of_a_step = self.unseen.max(1.0).recip();
        for (node, correction) in outcome.corrections.iter().enumerate() {
            self.moves[node] += correction.ordinary;
            self.motion.velocities[node] += correction.ordinary * of_a_step;
            // The usual level goes along with a jump, so that nothing pulls against it.
            self.motion.usual[node] += correction.change - correction.ordinary;
        }
        if let Some(normal) = &outcome.normal {
            self.motion.learn(normal);
        }
        self.motion.settle(&self.anomalies(), self.frames);
    }
}
