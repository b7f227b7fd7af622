//! Sites that are not Gaussian with a variance in units of σ², made so by expectation propagation.
//!
//! A limit is replaced by the Gaussian reading that has the same effect on the mean and the
//! variance that the other sites give its own. An error of known size is divided by the current σ².
//! Either way a part of the site's variance does not grow with σ². If w is the share that does and
//! r the site's residual in deviations, counting w + (1 − w) r² degrees of freedom for it gives the
//! evidence its true slope in σ². A hypothesis that needs quite another σ² takes a factor on that part.
//! A sweep costs one leave-one-out pass.

use super::data::{Correction, Data};
use super::design::Prior;
use super::hypothesis::{Axis, Hypothesis};
use super::member::Gaussian;
use super::mixture::Mixture;
use super::search::assume;
use crate::{Error, student};
use gsp_core::Relation;
use gsp_core::numeric::statistics::{deviation, extremes};
use std::sync::Arc;

/// Sweeps between searches. All sites move at once, so each moves only part of the way.
const SWEEPS: usize = 4;
const STEP: f64 = 0.7;
/// A value beyond a limit is tethered to it, with the readings' range as its deviation. Otherwise
/// readings that are nearly all limits would send the level and σ off without end. More limits than
/// this share the strength of this many tethers, so that they never outweigh the readings.
const TETHERS: f64 = 8.0;
/// The most of a variance that a limit takes away, short of rounding.
const MOST_EFFECT: f64 = 1.0 - 1e-9;

/// Whether any site needs a correction.
pub(super) fn is_needed(prior: &Prior, data: &Data) -> bool {
    let ones = vec![1.0; prior.design.columns.ncols()];
    data.source.has_limits()
        || data.sites.iter().any(|site| site.stated > 0.0)
        || data.nodes.iter().any(|&node| prior.design.open_variance(node, &ones) > 0.0)
}

/// The first corrections: limits at face value, and σ² as large as all the variation.
pub(super) fn start(prior: &Prior, data: &mut Data) {
    let values: Vec<f64> = data.sites.iter().map(|site| site.value).collect();
    let variation = if prior.design.has_history() { 1.0 } else { deviation(&values).powi(2) };
    if variation == 0.0 {
        return;
    }
    let slope_squares = vec![variation; prior.design.columns.ncols()];
    for (site, &node) in data.sites.iter_mut().zip(&data.nodes) {
        site.correction.doubt = site.stated / variation;
        site.correction.open = prior.design.open_variance(node, &slope_squares) / variation;
    }
}

/// Corrections that suit a hypothesis, and that hypothesis with no factor on them.
pub(super) fn refine(
    prior: &Arc<Prior>,
    mut data: Data,
    mut hypothesis: Hypothesis,
) -> Result<(Data, Hypothesis), Error> {
    let factor = hypothesis.nugget().known;
    *hypothesis.step_mut(Axis::Known) = 0;
    for site in &mut data.sites {
        site.correction.doubt *= factor;
        site.correction.open *= factor;
    }
    for _ in 0..SWEEPS {
        data = sweep(&assume(prior, data, hypothesis)?)?;
    }
    Ok((data, hypothesis))
}

fn sweep(mixture: &Mixture) -> Result<Data, Error> {
    let mut data = mixture.data.clone();
    // A lone site has no others to be predicted from.
    if data.sites.len() < 2 {
        return Ok(data);
    }
    let posterior = mixture.posterior(mixture.best())?;
    let nugget = mixture.best().hypothesis.nugget();
    let amplitude = mixture.best().trend.amplitude;
    let sigma = amplitude.sqrt();
    let depth = depth(&mixture.prior, &data) / sigma;
    for (place, smooth) in posterior.left_out()?.into_iter().enumerate() {
        let site = &mut data.sites[place];
        let open = posterior.open_variance(data.nodes[place]);
        let stated = site.stated / amplitude;
        let scaling = smooth.variance + nugget.own + nugget.noise * site.noise_share;
        let mut shift = 0.0;
        let mut doubt = stated;
        let relation = data.source.entries(place)[0].relation;
        if relation != Relation::Equal && depth > 0.0 {
            let unit = if relation == Relation::Below { -sigma } else { sigma };
            let mean = (smooth.mean - site.value) / unit;
            let mut beyond =
                Beyond::standing_in(Gaussian { mean, variance: scaling + open + stated }, depth);
            if site.correction.doubt > stated {
                let precision = (site.correction.doubt - stated).recip();
                let before = Beyond { precision, pull: precision * site.correction.shift / unit };
                beyond = before.towards(beyond);
            }
            shift = unit * beyond.pull / beyond.precision;
            doubt += beyond.precision.recip();
        }
        let whole = scaling + open + doubt;
        let square = (site.value + shift - smooth.mean).powi(2) / (amplitude * whole);
        let share = scaling / whole;
        site.correction =
            Correction { shift, doubt, open, freedom: share + (1.0 - share) * square };
    }
    Ok(data)
}

/// A Gaussian reading of how far a site lies beyond its limit, in units of σ.
#[derive(Clone, Copy)]
struct Beyond {
    precision: f64,
    /// The precision times the distance.
    pull: f64,
}

impl Beyond {
    /// What stands in for a limit, given what the other sites `expect` of that distance, and the
    /// `depth` to which it may go.
    fn standing_in(expected: Gaussian, depth: f64) -> Self {
        let tether = depth.powi(-2);
        let variance = (expected.variance.recip() + tether).recip();
        let mean = expected.mean * variance / expected.variance;
        // The limit moves the mean by `hazard` deviations, and takes `effect` of the variance away.
        let margin = mean / variance.sqrt();
        let hazard = student::normal_hazard(margin);
        let effect = (hazard * (hazard + margin)).clamp(0.0, MOST_EFFECT);
        let remaining = variance * (1.0 - effect);
        let pull = (effect * mean + hazard * variance.sqrt()) / remaining;
        Self { precision: tether + effect / remaining, pull }
    }

    /// Part of the way from `self` to `goal`.
    fn towards(self, goal: Self) -> Self {
        Self {
            precision: self.precision + STEP * (goal.precision - self.precision),
            pull: self.pull + STEP * (goal.pull - self.pull),
        }
    }
}

/// How far beyond its limit a value may lie, in standardised units.
fn depth(prior: &Prior, data: &Data) -> f64 {
    let (least, most) = extremes(data.sites.iter().map(|site| site.value));
    let beyond_sites = match &prior.design.baseline {
        Some(past) => (1.0 + past.frame_variance).sqrt(),
        None => {
            let (least, most) = extremes(data.source.span());
            data.transform.apply(most) - data.transform.apply(least)
        }
    };
    let loosening = (data.source.limits() as f64 / TETHERS).max(1.0).sqrt();
    loosening * (most - least).max(beyond_sites)
}
