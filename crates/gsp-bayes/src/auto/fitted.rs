//! The whole posterior: the field of the ordinary readings, its bounds, and the peaks.

use super::conditioning::Factors;
use super::design::Prior;
use super::floor::Signs;
use super::knowledge::Knowledge;
use super::mixture::Mixture;
use super::peaks::{Peaks, Spike};
use super::spikes::separate;
use crate::diagnostic::Diagnostic;
use crate::marginal::{LEAST_WORK, Latent, Marginal, Rise, Warp};
use crate::{Covariate, Error};
use gsp_core::{Bounds, Observation, Points, Relation};
use rayon::prelude::*;
use std::ops::Range;
use std::sync::Arc;

#[derive(Clone)]
pub(crate) struct Fitted {
    knowledge: Arc<Knowledge>,
    pub(super) mixture: Mixture,
    pub(super) peaks: Peaks,
    pub warp: Warp,
    /// How many readings lay outside the declared bounds.
    outside: usize,
}

impl Fitted {
    /// `readings` hold no codes.
    pub(super) fn new(
        knowledge: &Arc<Knowledge>,
        prior: &Arc<Prior>,
        readings: &[Observation],
        factors: &mut Factors,
    ) -> Result<Self, Error> {
        let bounds_given = |signs: Signs| {
            let has_floor = signs.and(knowledge.signs()).show_a_floor();
            knowledge.bounds.unwrap_or(if has_floor { Bounds::NOT_NEGATIVE } else { Bounds::NONE })
        };
        // Whether zeros are a bound does not wait for the fit, but whether skew shows one does.
        let bounds = bounds_given(Signs::of_readings(readings));
        let outside =
            readings.iter().filter(|reading| bounds.clamp(reading.value) != reading.value).count();
        let readings: Vec<Observation> =
            readings.iter().map(|&reading| within(bounds, reading)).collect();
        let (mixture, is_spike) = separate(prior, &readings, factors)?;
        let those = |wanted: bool| {
            readings
                .iter()
                .zip(&is_spike)
                .filter(move |(_, is)| **is == wanted)
                .map(|(reading, _)| *reading)
        };

        let transform = mixture.data.transform;
        let signs = Signs::of_readings(&Vec::from_iter(those(false)))
            .and(Signs::of_spikes(those(true).map(|reading| reading.value)))
            .and(Signs::of_transform(transform, &mixture.data.source.span()));
        let warp = Warp { transform, bounds: bounds_given(signs) };
        let mut fitted =
            Self { knowledge: knowledge.clone(), mixture, peaks: Peaks::default(), warp, outside };

        let spiked: Vec<usize> = those(true).map(|reading| reading.node).collect();
        if !spiked.is_empty() {
            let spike = |(reading, expected)| Spike { reading, expected };
            let spikes: Vec<Spike> = those(true).zip(fitted.means(&spiked)?).map(spike).collect();
            fitted.peaks = Peaks::new(prior, &spikes, those(false).map(|reading| reading.node))?;
        }
        Ok(fitted)
    }

    /// The same fit on a network that has a further node at each of `points`.
    pub fn with_places(&self, points: &Points, covariates: &[Covariate]) -> Result<Self, Error> {
        let mut wider = self.clone();
        wider.mixture.prior = self.knowledge.prior_with(points, covariates)?;
        Ok(wider)
    }

    /// The value that all readings have, while nothing tells the scale.
    pub fn common_value(&self) -> Option<f64> {
        let has_history = self.mixture.prior.design.has_history();
        self.mixture.data.source.common_value().filter(|_| !has_history)
    }

    /// The degrees of freedom of every marginal.
    pub fn freedom(&self) -> f64 {
        self.mixture.freedom()
    }

    pub fn marginals(&self, nodes: &[usize]) -> Result<Vec<Marginal>, Error> {
        let marginal = |(latent, rise)| Marginal { latent, rise };
        Ok(self.mixture.latents(nodes)?.into_iter().zip(self.rises(nodes)?).map(marginal).collect())
    }

    /// Each node given only the ordinary readings of other places.
    pub fn left_out(&self, nodes: &[usize]) -> Result<Vec<Marginal>, Error> {
        let marginal = |latent: Latent| Marginal { latent, rise: Rise::default() };
        Ok(self.mixture.latents_given_others(nodes)?.into_iter().map(marginal).collect())
    }

    /// The estimates alone. Only under a transform or bounds do they depend on the variances.
    pub fn means(&self, nodes: &[usize]) -> Result<Vec<f64>, Error> {
        let centres = self.mixture.means(nodes)?;
        let is_linear = self.warp == Warp::NONE;
        let sds =
            if is_linear { vec![0.0; nodes.len()] } else { self.mixture.likely_sds(nodes)? };
        let mean = |((centre, sd), rise)| {
            Marginal { latent: Latent::normal(centre, sd, 0.0), rise }.mean(self.warp)
        };
        let parts = centres.into_par_iter().zip(sds).zip(self.rises(nodes)?);
        Ok(parts.with_min_len(LEAST_WORK).map(mean).collect())
    }

    /// The draws of the signal with these numbers, at nodes whose marginals are given.
    pub fn draws(
        &self,
        nodes: &[usize],
        marginals: &[Marginal],
        numbers: Range<usize>,
        seed: u64,
    ) -> Result<Vec<Vec<f64>>, Error> {
        let mut draws = self.mixture.draws(nodes, numbers, seed)?;
        for draw in &mut draws {
            for (value, marginal) in draw.iter_mut().zip(marginals) {
                let Latent { centre, scale, .. } = marginal.latent;
                *value =
                    marginal.signal(self.warp, (*value - centre) / scale.max(f64::MIN_POSITIVE));
            }
        }
        Ok(draws)
    }

    fn rises(&self, nodes: &[usize]) -> Result<Vec<Rise>, Error> {
        let mut rises = vec![Rise::default(); nodes.len()];
        for reached in self.peaks.reached(&self.mixture.prior, nodes)? {
            rises[reached.place] = reached.rise;
        }
        Ok(rises)
    }

    pub fn wild_readings(&self) -> &[crate::WildReading] {
        &self.peaks.wild
    }

    pub fn diagnostics(&self) -> Vec<Diagnostic> {
        let mut diagnostics = self.knowledge.diagnostics.clone();
        if self.knowledge.bounds.is_none() && self.warp.bounds != Bounds::NONE {
            diagnostics.push(Diagnostic::Floor);
        }
        if self.outside > 0 {
            diagnostics.push(Diagnostic::OutsideBounds(self.outside));
        }
        diagnostics
    }
}

/// A reading at a bound says only that the field has reached it, as a dry gauge does.
fn within(bounds: Bounds, reading: Observation) -> Observation {
    let mut inside = reading;
    inside.value = bounds.clamp(reading.value);
    match inside.value {
        value if value == bounds.low() && reading.relation != Relation::Above => inside.below(),
        value if value == bounds.high() && reading.relation != Relation::Below => inside.above(),
        _ => inside,
    }
}
