//! Learning from ordinary readings: the hypotheses, the transform and the corrections, each in turn
//! given the others.

use super::conditioning::{Evidence, Factors};
use super::correction;
use super::data::Data;
use super::design::{Group, Prior};
use super::hypothesis::Hypothesis;
use super::lattice::Lattice;
use super::mixture::Mixture;
use super::search::search;
use super::sites::Sites;
use super::transforms::Transforms;
use crate::Error;
use gsp_core::{Observation, Transform};
use std::sync::Arc;

/// The most searches after the first. The transform nearly always settles in one, and the
/// corrections move little after two.
const ROUNDS: usize = 2;

/// `near` is a fit to nearly the same readings, if the search is to start from its best.
pub(super) fn learn(
    prior: &Arc<Prior>,
    readings: &[Observation],
    factors: &mut Factors,
    near: Option<&Mixture>,
) -> Result<Mixture, Error> {
    let sites = Arc::new(Sites::new(prior, readings));
    let values = sites.span();
    let varies = sites.common_value().is_none();
    // Past records have settled the transform already.
    let settled = prior.design.baseline.as_ref().map(|baseline| baseline.transform);
    let transforms = (varies && settled.is_none()).then(|| Transforms::of(&values));
    let first = transforms.as_ref().map(|transforms| match near {
        Some(near) => transforms.nearest_to(near.data.transform),
        // A covariate may be all that makes the readings look skewed.
        None if prior.design.groups.contains(&Group::Covariate) => Transform::IDENTITY,
        None => transforms.likeliest_for(&values),
    });
    let mut data =
        Data::new(&sites, &prior.design, settled.or(first).unwrap_or(Transform::IDENTITY));
    let has_scale = varies || prior.design.has_history();
    let needs_corrections = has_scale && correction::is_needed(prior, &data);
    let mut evidence = Evidence::new(&prior.family, &sites.nodes, factors);
    let mut search_from = |mut data: Data, mut start: Hypothesis| {
        if needs_corrections {
            (data, start) = correction::refine(prior, data, start)?;
        }
        let mixture = search(prior, data, &mut evidence, Some(start))?;
        let next = transforms.as_ref().map(|transforms| transforms.best_under(&mixture, &evidence));
        let transform = next.transpose()?.unwrap_or(mixture.data.transform);
        Ok::<_, Error>((mixture, transform))
    };
    if needs_corrections {
        correction::start(prior, &mut data);
    }
    let start = Lattice::new(prior, &data).start(near.map(|near| near.best().hypothesis));
    let (mut mixture, mut transform) = search_from(data, start)?;
    for _ in 0..ROUNDS {
        if transform == mixture.data.transform && !needs_corrections {
            break;
        }
        let data = mixture.data.under(&prior.design, transform);
        (mixture, transform) = search_from(data, mixture.best().hypothesis)?;
    }
    Ok(mixture)
}
