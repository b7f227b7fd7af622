//! Correcting a [`Model`] by a frame: first the filters, then the events that they set aside.

use super::correction::{Correction, Frame};
use super::events::Surprise;
use super::model::Model;
use super::motion::{Features, Normal};
use super::patches::Patch;
use super::recent::Event;
use super::screen::Judged;
use gsp_core::numeric::simd::add_scaled;
use rayon::prelude::*;

/// What a frame did, for the model to learn from. Each list is by node.
pub(super) struct Outcome {
    /// The units of the forecast, and the cycle.
    pub units: Vec<f64>,
    pub cycle: Vec<f64>,
    pub corrections: Vec<Correction>,
    pub events: Vec<Option<Event>>,
    /// The variance that the filters have yet to be told of.
    pub doubts: Vec<f64>,
    /// The evidence on the motion, if the frame came a single step after the last.
    pub normal: Option<Normal>,
}

impl Model {
    /// Takes in the `readings` by node, NaN where there is none. Those of faulty sensors are left out.
    pub fn correct(
        &mut self,
        patches: &[Patch],
        readings: &[f64],
        features: Option<Features>,
    ) -> Outcome {
        let size = readings.len();
        let mut sound = readings.to_vec();
        let mut stale = vec![0.0; size];
        for node in 0..size {
            if self.health[node].fault.is_some() {
                sound[node] = f64::NAN;
            } else if !sound[node].is_nan() {
                stale[node] = std::mem::take(&mut self.stale[node]);
            }
        }
        // A reading meets the lasting error too, and ends it.
        self.add_variances(patches, &stale);

        let units = self.units();
        let frame = Frame {
            readings: &sound,
            predicted: &self.values,
            units: &units,
            noise: &self.noise_variances(&units),
            recent: &self.recent,
            steps: self.unseen.max(1.0),
            features: features.as_ref().filter(|_| self.unseen == 1.0),
            scale: &self.scale,
            verdicts: &self.verdicts,
        };
        let filters = self.filters.par_iter_mut().zip(patches);
        let by_patch: Vec<_> =
            filters.map(|(filter, patch)| frame.correct(patch, filter)).collect();
        let mut corrections = vec![Correction::default(); size];
        let mut normal = Normal::default();
        for (found, patch) in by_patch.into_iter().zip(patches) {
            let Some((local, evidence)) = found else { continue };
            for (place, node) in patch.owned() {
                corrections[node] = local[place];
            }
            add_scaled(
                normal.as_flattened_mut(),
                1.0 / patches.len() as f64,
                evidence.as_flattened(),
            );
        }
        let normal = frame.features.map(|_| normal);

        let cycle = self.cycle.at(1.0);
        let mut events = vec![None; size];
        let mut doubts = vec![0.0; size];
        if corrections.iter().any(|it| it.reading.is_some_and(|judged| judged.is_surprise())) {
            self.hear_witnesses(&frame, &cycle, &corrections, &mut events);
            self.follow_events(&frame, &events, &mut corrections, &mut doubts);
        }
        for (value, correction) in self.values.iter_mut().zip(&corrections) {
            *value += correction.change;
        }
        Outcome { units, cycle, corrections, events, doubts, normal }
    }

    /// What the peers predict at a node or, if it has none, its own usual level.
    #[inline(always)]
    pub fn expected(&self, node: usize, anomalies: &[f64], cycle: &[f64]) -> f64 {
        cycle[node] + self.peers[node].predict(anomalies).unwrap_or(self.motion.usual[node])
    }

    fn hear_witnesses(
        &self,
        frame: &Frame,
        cycle: &[f64],
        corrections: &[Correction],
        events: &mut [Option<Event>],
    ) {
        let mut anomalies = self.anomalies(cycle);
        for (anomaly, correction) in anomalies.iter_mut().zip(corrections) {
            *anomaly += correction.change;
        }
        // Unlike the screen's own residual, this is free of the surprises that it found later.
        let residual = |node: usize, judged: Judged| {
            let left = frame.readings[node] - self.values[node] - corrections[node].change;
            if judged.is_surprise() { left + judged.weight * judged.residual } else { 0.0 }
        };
        for (node, event) in events.iter_mut().enumerate() {
            let Some(judged) = corrections[node].reading.filter(Judged::is_surprise) else {
                continue;
            };
            let reading = frame.readings[node];
            let told = |(peer, weight): (usize, f64)| Some((residual(peer, corrections[peer].reading?), weight));
            let surprise = Surprise {
                size: frame.size(node, residual(node, judged), judged.deviation),
                residual: residual(node, judged),
                deviation: judged.deviation,
                departure: reading - self.expected(node, &anomalies, cycle),
                usual_departure: self.health[node].variance.sqrt() * self.scale.unit(reading),
                recent: &self.recent[node],
                around: self.peers[node].iter().filter_map(told).collect(),
            };
            *event = Some(surprise.judge(&self.verdicts));
        }
    }

    /// Moves each node as far as its surprise is believed, and unread ones with the peers around them.
    fn follow_events(
        &self,
        frame: &Frame,
        events: &[Option<Event>],
        corrections: &mut [Correction],
        doubts: &mut [f64],
    ) {
        for (node, correction) in corrections.iter_mut().enumerate() {
            let Some((judged, event)) = correction.reading.zip(events[node]) else { continue };
            let noise_share = (frame.noise[node] / judged.deviation.powi(2)).min(1.0);
            let signal = event.residual * (1.0 - noise_share * judged.ordinary_share());
            correction.change += event.belief * signal - judged.weight * judged.residual;
        }
        if !events.iter().flatten().any(|event| event.is_shared) {
            return;
        }
        let shared = |node: usize| {
            events[node]
                .filter(|event| event.is_shared)
                .map_or(0.0, |event| event.belief * event.residual)
        };
        for node in (0..events.len()).filter(|&node| frame.readings[node].is_nan()) {
            let read =
                || self.peers[node].iter().filter(|&(peer, _)| !frame.readings[peer].is_nan());
            let total: f64 = read().map(|(_, weight)| weight).sum();
            let mean_of = |power| {
                read().map(|(peer, weight)| weight / total * shared(peer).powi(power)).sum::<f64>()
            };
            corrections[node].change += mean_of(1);
            doubts[node] = (mean_of(2) - mean_of(1).powi(2)).max(0.0);
        }
    }
}
