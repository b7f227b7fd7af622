//! Several confirmed peaks as a field of their own.
//!
//! A plume has a size and a direction, which three peaks or more begin to show. So the plain model is
//! fitted to their excesses, and to the zeros of the sites around them, apart from the field that
//! describes the rest of the map.

use super::design::{Design, Prior};
use super::interpolation;
use super::mixture::Mixture;
use crate::Error;
use crate::marginal::Rise;
use gsp_core::numeric::statistics::{NORMAL_95, extremes};
use std::collections::BTreeMap;
use std::sync::Arc;

const FEWEST_PEAKS: usize = 3;
/// The sites around each peak that are fitted, and the nearer ones out to which the fit is used.
const FITTED_SITES: usize = 20;
const REACHED_SITES: usize = 10;

#[derive(Clone)]
pub(super) struct Plume {
    fit: Mixture,
    /// The node of each peak, and how far the plume reaches from it.
    tops: Vec<usize>,
    reaches: Vec<f64>,
    /// The least and the greatest excess, zero among them.
    range: (f64, f64),
}

impl Plume {
    /// `excesses` are those of the confirmed peaks, by node. None if they are too few.
    pub fn new(
        prior: &Prior,
        excesses: BTreeMap<usize, f64>,
        sites: &[usize],
    ) -> Result<Option<Self>, Error> {
        if excesses.len() < FEWEST_PEAKS {
            return Ok(None);
        }
        let tops: Vec<usize> = excesses.keys().copied().collect();
        let mut known = excesses;
        let mut reaches = Vec::new();
        for around in prior.space.neighbours(sites, &tops, FITTED_SITES) {
            reaches.push(
                around.iter().take(REACHED_SITES).map(|near| near.distance).fold(0.0, f64::max),
            );
            for near in around {
                known.entry(sites[near.source]).or_insert(0.0);
            }
        }
        let (nodes, values): (Vec<usize>, Vec<f64>) = known.into_iter().unzip();
        let fit = interpolation::fit(&plain(prior), &nodes, &values)?;
        Ok(Some(Self { fit, tops, reaches, range: extremes(values.into_iter().chain([0.0])) }))
    }

    /// The rise of each of `nodes` that the plume reaches, with its place among them.
    pub fn rises(&self, prior: &Prior, nodes: &[usize]) -> Result<Vec<(usize, Rise)>, Error> {
        let nearest = prior.space.nearest(&self.tops, nodes);
        let is_reached = |&place: &usize| {
            nearest[place].is_some_and(|near| near.distance < self.reaches[near.source])
        };
        let places: Vec<usize> = (0..nodes.len()).filter(is_reached).collect();
        // The prior may have gained places since the fit.
        let fit = Mixture { prior: plain(prior), ..self.fit.clone() };
        let reached: Vec<usize> = places.iter().map(|&place| nodes[place]).collect();
        let (least, most) = self.range;
        let rise = |(mean, variance): (f64, f64)| {
            let ends = [-NORMAL_95, 0.0, NORMAL_95].map(|deviate| mean + deviate * variance.sqrt());
            Rise::new(ends.map(|end| end.clamp(least, most)))
        };
        Ok(places
            .into_iter()
            .zip(interpolation::predict(&fit, &reached)?.into_iter().map(rise))
            .collect())
    }
}

/// The same space with no trend but a constant.
fn plain(prior: &Prior) -> Arc<Prior> {
    let design = Design::new(prior.space.node_count(), Vec::new(), None);
    Arc::new(Prior::new(&prior.space, &prior.family, design))
}
