//! Keeping wild readings from spoiling the map.
//!
//! A reading is suspect if it lies far from the bulk of the others, or far from what they predict.
//! The model is fitted without the suspects and then judges them. One that is out by more than
//! chance allows, and that neither a repeat nor a neighbour confirms, keeps only Welsch's weight of
//! its residual. Clean readings cost one leave-one-out pass.

use super::data::{Data, local_variance};
use super::hypothesis::Hypothesis;
use super::search::{self, Fit};
use super::{Auto, student};
use crate::Error;
use gsp_core::numeric::statistics::{median, quantile};
use gsp_core::{Reading, is_fault_code, welsch_weight};
use serde::{Deserialize, Serialize};

/// Normal deviates, which few readings widen to Student's: for a suspect, for a wild reading, and
/// for a neighbour that confirms one.
const SUSPECT: f64 = 4.0;
const WILD: f64 = 5.5;
const CONFIRMING: f64 = 3.0;
/// The nearest nodes read may confirm a reading: so many, or fewer if they would not be local.
const MOST_WITNESSES: usize = 8;

/// A reading that the others contradict.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct WildReading {
    /// The node.
    pub node: usize,
    /// What was read there.
    pub value: f64,
    /// What the other readings suggest.
    pub expected: f64,
    /// The share of its pull on the estimate that it keeps.
    pub weight: f64,
}

/// A reading against the prediction of the others, in standardised units.
#[derive(Clone, Copy, Default)]
struct Surprise {
    residual: f64,
    /// In units of σ².
    variance: f64,
    /// The residual in deviations, with σ estimated without it.
    deviations: f64,
}

struct Verdict {
    /// The variance to add to each reading; infinite for one to ignore.
    doubts: Vec<f64>,
    wild: Vec<WildReading>,
    /// The nodes whose extreme readings are believed.
    confirmed: Vec<usize>,
}

impl Auto {
    pub(super) fn fit_plainly(
        &mut self,
        readings: &[Reading],
        near: Option<Hypothesis>,
    ) -> Result<Fit, Error> {
        self.fit_data(Data::new(&self.features, readings.iter().copied(), &[]), near)
    }

    fn fit_data(&mut self, data: Data, near: Option<Hypothesis>) -> Result<Fit, Error> {
        search::fit(&mut self.field, &self.features, &mut self.factors, data, near)
    }

    pub(super) fn fit_robustly(
        &mut self,
        readings: &[Reading],
    ) -> Result<(Fit, Vec<WildReading>), Error> {
        let plain = readings.iter().filter(|reading| !is_fault_code(reading.value, 0.0));
        let anomalies = plain.map(|reading| reading.value - self.features.level(reading.node));
        let (low, high) = anomalies
            .fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), anomaly| {
                (low.min(anomaly), high.max(anomaly))
            });
        // A code is judged by the plain reading that comes closest to it.
        let is_code = |&Reading { node, value }: &Reading| {
            let level = self.features.level(node);
            is_fault_code(
                value,
                if low <= high { value.clamp(level + low, level + high) } else { level },
            )
        };
        let (codes, others): (Vec<Reading>, Vec<Reading>) =
            readings.iter().partition(|reading| is_code(reading));
        if codes.is_empty() || others.is_empty() && !self.features.has_history() {
            return self.fit_judging(readings);
        }
        let (fit, mut wild) = self.fit_judging(&others)?;
        let nodes: Vec<usize> = codes.iter().map(|code| code.node).collect();
        let (means, _) =
            self.smooth_part(fit.best().hypothesis, &fit.best().trend, &fit.data, &nodes)?;
        for (Reading { node, value }, mean) in codes.into_iter().zip(means) {
            wild.push(WildReading {
                node,
                value,
                expected: fit.data.restore(&self.features, node, mean),
                weight: 0.0,
            });
        }
        Ok((fit, wild))
    }

    fn fit_judging(&mut self, readings: &[Reading]) -> Result<(Fit, Vec<WildReading>), Error> {
        let without = |suspect: &[bool]| {
            Vec::from_iter(
                readings.iter().zip(suspect).filter(|(_, suspect)| !**suspect).map(|(r, _)| *r),
            )
        };
        let mut suspect = self.far_from_the_bulk(readings);
        let whole = !suspect.contains(&true);
        let first = self.fit_plainly(&without(&suspect), None)?;
        let (mut fit, mut surprises) = (None, self.surprises(&first, readings, &suspect)?);
        let limit = student::equivalent(SUSPECT, first.best().trend.freedom - 1.0);
        let more: Vec<bool> = surprises
            .iter()
            .zip(&suspect)
            .map(|(surprise, &known)| known || surprise.deviations.abs() > limit)
            .collect();
        // A search from scratch is cheap while readings are few, and then starts free of the suspects' sway.
        let near =
            (readings.len() > super::conditioning::MOST_EXACT).then_some(first.best().hypothesis);
        if more != suspect {
            let second = self.fit_plainly(&without(&more), near)?;
            // Where the others are all equal, as with a rare label, nothing says what is too far.
            if second.data.varies() {
                (surprises, suspect) = (self.surprises(&second, readings, &more)?, more);
                fit = Some(second);
            }
        }
        let Verdict { doubts, wild, confirmed } =
            self.judge(fit.as_ref().unwrap_or(&first), readings, &suspect, &surprises);
        if whole && wild.is_empty() && confirmed.is_empty() {
            return Ok((first, wild));
        }
        let trusted = readings
            .iter()
            .zip(&doubts)
            .filter(|(_, doubt)| **doubt == 0.0)
            .map(|(reading, _)| *reading);
        let mut doubted: Vec<_> = readings
            .iter()
            .copied()
            .zip(doubts.iter().copied())
            .filter(|(_, doubt)| *doubt > 0.0 && doubt.is_finite())
            .collect();
        doubted.sort_by(|a, b| a.1.total_cmp(&b.1));
        let mut data = Data::new(&self.features, trusted, &doubted);
        confirmed.into_iter().for_each(|node| data.confirm(node));
        Ok((self.fit_data(data, near)?, wild))
    }

    /// Several gross errors would hide each other from a fit, but not from quantiles.
    fn far_from_the_bulk(&self, readings: &[Reading]) -> Vec<bool> {
        let anomalies: Vec<f64> =
            readings.iter().map(|r| r.value - self.features.level(r.node)).collect();
        let centre = median(&mut anomalies.clone());
        let distance = |(reading, anomaly): (&Reading, &f64)| {
            (anomaly - centre).abs() / self.features.spread(reading.node)
        };
        let distances: Vec<f64> = readings.iter().zip(&anomalies).map(distance).collect();
        let bulk = quantile(&mut distances.clone(), 0.7);
        distances
            .iter()
            .map(|&distance| readings.len() > 3 && bulk > 0.0 && distance > 12.0 * bulk)
            .collect()
    }

    /// For readings in the fit, by leaving each out; for the `absent` ones, by predicting them.
    fn surprises(
        &self,
        fit: &Fit,
        readings: &[Reading],
        absent: &[bool],
    ) -> Result<Vec<Surprise>, Error> {
        let (data, hypothesis, trend) = (&fit.data, fit.best().hypothesis, &fit.best().trend);
        let mut surprises = vec![Surprise::default(); readings.len()];
        if trend.freedom < 2.0 || !(data.varies() || self.features.has_history()) {
            return Ok(surprises);
        }
        let left_out = self.left_out(fit)?;
        let unread: Vec<usize> =
            (0..readings.len()).filter(|&k| data.place_of(readings[k].node).is_none()).collect();
        let nodes: Vec<usize> = unread.iter().map(|&k| readings[k].node).collect();
        let (means, variances) = if nodes.is_empty() {
            Default::default()
        } else {
            self.smooth_part(hypothesis, trend, data, &nodes)?
        };

        let noise = hypothesis.noise();
        for (k, (&reading, surprise)) in readings.iter().zip(&mut surprises).enumerate() {
            let value = data.standardise(&self.features, reading);
            // The signal at the node, from the other nodes and then from its other readings.
            let (mean, variance) = if let Some(place) = data.place_of(reading.node) {
                let (site, (residual, variance)) = (data.sites[place], left_out[place]);
                let mean = site.value - residual;
                let variance = (variance - site.variance(hypothesis)).max(0.0)
                    + site.local_variance(hypothesis);
                let own = if absent[k] { 0.0 } else { 1.0 };
                let (others, misfit) =
                    (site.count - own, site.count * (site.value - mean) - own * (value - mean));
                (
                    mean + variance * misfit / (noise + others * variance),
                    variance * noise / (noise + others * variance),
                )
            } else {
                let place = unread.partition_point(|&other| other < k);
                (
                    means[place],
                    variances[place]
                        + local_variance(hypothesis, self.features.unknown_level(reading.node)),
                )
            };
            let (residual, variance) = (value - mean, variance + noise);
            let square = residual * residual / variance;
            let without_it = (trend.amplitude * trend.freedom - square).max(1e-6 * trend.amplitude)
                / (trend.freedom - 1.0);
            let amplitude = if absent[k] { trend.amplitude } else { without_it };
            *surprise = Surprise {
                residual,
                variance,
                deviations: residual / (variance * amplitude).sqrt(),
            };
        }
        Ok(surprises)
    }

    fn judge(
        &self,
        fit: &Fit,
        readings: &[Reading],
        suspect: &[bool],
        surprises: &[Surprise],
    ) -> Verdict {
        let trusted = || {
            readings
                .iter()
                .zip(suspect)
                .filter(|(_, suspect)| !**suspect)
                .map(|(reading, _)| reading.value)
        };
        let usual =
            trusted().fold(f64::INFINITY, f64::min)..=trusted().fold(f64::NEG_INFINITY, f64::max);
        let is_absurd =
            |value: f64| (value - usual.start()).abs() > 50.0 * (usual.end() - usual.start());
        // Where most readings are one value, as with rain, their spread says nothing of the rest.
        let commonest = median(&mut trusted().collect::<Vec<_>>());
        let is_flat = 2 * trusted().filter(|&value| value == commonest).count() > trusted().count();
        // A value that occurs elsewhere on the network has the benefit of the doubt.
        let limit = student::equivalent(WILD, fit.best().trend.freedom);
        let limit = |k: usize| if usual.contains(&readings[k].value) { 2.0 * limit } else { limit };
        let accused: Vec<usize> = (0..readings.len())
            .filter(|&k| {
                suspect[k]
                    && surprises[k].deviations.abs() > limit(k)
                    && (!is_flat || is_absurd(readings[k].value))
            })
            .collect();
        let mut verdict =
            Verdict { doubts: vec![0.0; readings.len()], wild: Vec::new(), confirmed: Vec::new() };
        if accused.is_empty() {
            return verdict;
        }
        let mut by_node: Vec<usize> = (0..readings.len()).collect();
        by_node.sort_by_key(|&k| readings[k].node);
        let at_nodes: Vec<&[usize]> =
            by_node.chunk_by(|&a, &b| readings[a].node == readings[b].node).collect();
        let read: Vec<usize> = at_nodes.iter().map(|group| readings[group[0]].node).collect();
        let nearest = self.field.nearest(
            &accused.iter().map(|&k| readings[k].node).collect::<Vec<_>>(),
            &read,
            (read.len() / 12).clamp(3, MOST_WITNESSES),
        );

        let witnesses = |(&k, nearest): (&usize, Vec<usize>)| {
            let here = read.partition_point(|&other| other < readings[k].node);
            nearest
                .into_iter()
                .chain([here])
                .flat_map(|place| at_nodes[place])
                .copied()
                .filter(|&other| other != k)
                .collect::<Vec<_>>()
        };
        let witnesses: Vec<_> = accused.iter().zip(nearest).map(witnesses).collect();
        // One absurd value, to the digit, is a code for a fault and confirms nothing.

        let share = |k: usize, other: usize| surprises[other].residual / surprises[k].residual;
        let confirms = |k: usize, other: usize| {
            let is_code =
                readings[other].value == readings[k].value && is_absurd(readings[k].value);
            (0.2..=5.0).contains(&share(k, other))
                && surprises[other].deviations.abs() > CONFIRMING
                && !is_code
        };
        let mut peaks = vec![false; readings.len()];
        accused
            .iter()
            .zip(&witnesses)
            .for_each(|(&k, others)| peaks[k] = others.iter().any(|&other| confirms(k, other)));
        for (&k, others) in accused.iter().zip(&witnesses) {
            let (Reading { node, value }, own) = (readings[k], surprises[k]);
            // A hot spot vouches for its flanks too.
            if peaks[k] || others.iter().any(|&other| peaks[other] && share(k, other) > 1.0) {
                verdict.confirmed.push(node);
            } else {
                let weight = welsch_weight(own.deviations, limit(k));
                verdict.doubts[k] = if weight > 1e-6 {
                    own.variance * (weight.recip() - 1.0)
                } else {
                    f64::INFINITY
                };
                verdict.wild.push(WildReading {
                    node,
                    value,
                    expected: value - own.residual * self.features.spread(node),
                    weight,
                });
            }
        }
        verdict
    }
}
