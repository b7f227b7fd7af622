//! The plain model as a tool: anything known at some nodes, carried to the others.

use super::data::Data;
use super::design::Prior;
use super::mixture::Mixture;
use super::search::search_afresh;
use super::sites::Sites;
use crate::Error;
use gsp_core::{Observation, Transform};
use std::sync::Arc;

/// A fit to `values` at the `known` nodes.
pub(super) fn fit(prior: &Arc<Prior>, known: &[usize], values: &[f64]) -> Result<Mixture, Error> {
    let reading = |(&node, &value)| Observation::new(node, value);
    let readings: Vec<Observation> = known.iter().zip(values).map(reading).collect();
    let sites = Arc::new(Sites::new(prior, &readings));
    search_afresh(prior, Data::new(&sites, &prior.design, Transform::IDENTITY))
}

/// The mean and the variance of the values that the fit expects at `nodes`.
pub(super) fn predict(fit: &Mixture, nodes: &[usize]) -> Result<Vec<(f64, f64)>, Error> {
    let latents = fit.latents(nodes)?.into_iter();
    Ok(latents.map(|latent| (latent.centre, latent.sd.powi(2) + latent.noise.powi(2))).collect())
}
