//! The uncertainty that picks are to remove, as a Gaussian covariance in the readings' unit.
//!
//! It is the best hypothesis's, carried through the transform by its slope at each node. The doubt
//! around a peak is one unknown, its width, which any reading within its reach settles. Covariates'
//! slopes are taken as known: otherwise picks chase a covariate's extremes, which is just where a
//! straight line is least to be trusted.

use super::outline::Outline;
use crate::Error;
use crate::auto::design::Group;
use crate::auto::fitted::Fitted;
use crate::auto::hypothesis::{Axis, Hypothesis};
use crate::auto::member::{Gaussian, Joint, Posterior};
use crate::auto::mixture::Mixture;
use crate::auto::search::assume;
use crate::marginal::Warp;
use crate::planning::Shortlist;
use faer::Mat;
use foldhash::HashMap;
use gsp_core::Bounds;
use gsp_core::numeric::selection::{Candidate, Pool};
use gsp_core::numeric::statistics::mean;
use std::borrow::Cow;

/// A peak's doubt counts as at most this many of the field's deviations, which is enough to draw the
/// next pick and leaves digits for the later ones.
const MOST_DOUBT: f64 = 1e3;
/// The slope of the transform is taken across this many deviations to either side.
const SLOPE_SPAN: f64 = 2.0;
/// A node beyond a bound keeps this share of the slope, so that picks still spread there.
const LEAST_SLOPE: f64 = 0.05;

pub(super) struct Outlook<'a> {
    mixture: Cow<'a, Mixture>,
    warp: Warp,
    /// For each node within reach of a peak that no pending pick settles.
    doubts: HashMap<usize, Doubt>,
}

#[derive(Clone, Copy)]
struct Doubt {
    peak: usize,
    /// In the readings' unit.
    sd: f64,
}

/// A new reading of one node, as variances in units of σ².
struct Offer {
    /// Of the reading about the smooth part.
    noise: f64,
    /// Of u.
    own: f64,
    /// Of what the reading may reveal of the node alone: u, or the whole nugget until repeats show
    /// how much of it is noise.
    revealed: f64,
}

impl<'a> Outlook<'a> {
    /// Once the `pending` nodes are read too.
    pub fn new(fitted: &'a Fitted, pending: &[usize]) -> Result<Self, Error> {
        let prior = &fitted.mixture.prior;
        let mut doubts = HashMap::default();
        if !fitted.wild_readings().is_empty() {
            let settled: Vec<usize> =
                fitted.peaks.reached(prior, pending)?.iter().map(|at| at.peak).collect();
            for reached in fitted.peaks.reached(prior, &prior.all_nodes())? {
                if !settled.contains(&reached.peak) {
                    doubts
                        .insert(reached.place, Doubt { peak: reached.peak, sd: reached.rise.sd() });
                }
            }
        }
        // A bound that no reading has reached does not change the picks.
        let has_limits = fitted.mixture.data.source.has_limits();
        let bounds = if has_limits { fitted.warp.bounds } else { Bounds::NONE };
        let warp = Warp { bounds, ..fitted.warp };
        Ok(Self { mixture: after(&fitted.mixture, pending)?, warp, doubts })
    }

    pub fn sites(&self) -> usize {
        self.mixture.data.sites.len()
    }

    /// The `count` eligible nodes with the most doubt for their cost.
    pub fn most_doubted(&self, costs: &[f64], count: usize) -> impl Iterator<Item = usize> {
        let merit = |(&node, doubt): (&usize, &Doubt)| ((doubt.sd.powi(2) / costs[node]), node);
        let mut merits: Vec<_> =
            self.doubts.iter().map(merit).filter(|(merit, _)| *merit > 0.0).collect();
        merits.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
        merits.into_iter().take(count).map(|(_, node)| node)
    }

    /// The variance at every node, in units of σ².
    pub fn variances(&self) -> Result<Vec<f64>, Error> {
        let posterior = self.posterior()?;
        let nodes = self.mixture.prior.all_nodes();
        let variance = |(&node, smooth): (&usize, Gaussian)| {
            let unit = self.unit(node, smooth);
            let doubt = self.doubt(node).map_or(0.0, |doubt| doubt.sd);
            posterior.with_own(node, smooth).variance * unit * unit + doubt * doubt
        };
        Ok(nodes.iter().zip(posterior.smooth_part(&nodes)?).map(variance).collect())
    }

    /// The outline's candidates, good for so many `picks`.
    pub fn shortlist(
        &self,
        outline: &Outline,
        costs: &[f64],
        picks: usize,
    ) -> Result<Shortlist, Error> {
        let Outline { rows, weights, candidates } = outline;
        let nodes = rows[..*candidates].to_vec();
        let posterior = self.posterior()?;
        let Joint { means, mut covariance } = posterior.joint(rows, *candidates)?;
        // The other rows' variances are not at hand, and only set the span of a slope.
        let mut variances: Vec<f64> =
            (0..*candidates).map(|i| covariance[(i, i)].max(0.0)).collect();
        variances.resize(rows.len(), mean(&variances));
        let unit =
            |i: usize| self.unit(rows[i], Gaussian { mean: means[i], variance: variances[i] });
        let units: Vec<f64> = (0..rows.len()).map(unit).collect();
        if units.iter().any(|&unit| unit != 1.0) {
            for j in 0..*candidates {
                for (entry, unit) in covariance.col_as_slice_mut(j).iter_mut().zip(&units) {
                    *entry *= unit * units[j];
                }
            }
        }
        self.add_doubts(&mut covariance, rows);

        let mut own = Vec::with_capacity(nodes.len());
        let mut offers = Vec::with_capacity(nodes.len());
        for (row, &node) in nodes.iter().enumerate() {
            let square = units[row].powi(2);
            let offer = self.offer(&posterior, node);
            own.push(offer.own * square);
            let noise = offer.noise * square;
            offers.push(Candidate {
                row,
                noise,
                revealed: offer.revealed * square,
                cost: costs[node],
            });
        }
        Ok(Shortlist { nodes, own, pool: Pool::new(covariance, weights, offers), picks })
    }

    fn add_doubts(&self, covariance: &mut Mat<f64>, rows: &[usize]) {
        let doubted = rows.iter().enumerate().filter_map(|(i, &node)| Some((i, self.doubt(node)?)));
        let doubted: Vec<(usize, Doubt)> = doubted.collect();
        let candidates = covariance.ncols();
        for &(j, own) in doubted.iter().filter(|(j, _)| *j < candidates) {
            for &(i, other) in doubted.iter().filter(|(_, other)| other.peak == own.peak) {
                covariance[(i, j)] += own.sd * other.sd;
            }
        }
    }

    fn posterior(&self) -> Result<Posterior<'_>, Error> {
        self.mixture.posterior(self.mixture.best())
    }

    fn offer(&self, posterior: &Posterior, node: usize) -> Offer {
        let nugget = self.mixture.best().hypothesis.nugget();
        let Some(place) = posterior.place(node) else {
            let own = posterior.nugget_at(node).own;
            let noise = own + nugget.noise;
            let is_told_apart = self.mixture.data.source.tell_noise_apart();
            return Offer { noise, own, revealed: if is_told_apart { own } else { noise } };
        };
        // Another reading of a site averages down its noise, but not what is the node's own.
        let site = self.mixture.data.sites[place];
        let before = site.variance(nugget);
        let after = site.read_again(nugget).variance(nugget);
        let noise = before * after / (before - after).max(f64::EPSILON * before);
        Offer { noise, own: 0.0, revealed: 0.0 }
    }

    /// The change in the readings' unit for one standardised unit.
    fn unit(&self, node: usize, smooth: Gaussian) -> f64 {
        let design = &self.mixture.prior.design;
        let spread = design.spread(node);
        if self.warp == Warp::NONE {
            return spread;
        }
        let best = self.mixture.best();
        let variance = smooth.variance + best.hypothesis.total_variance() - 1.0;
        let span = SLOPE_SPAN * spread * (best.trend.amplitude * variance).sqrt();
        let centre = self.mixture.data.unstandardise(design, node, smooth.mean);
        let slope =
            (self.warp.apply(centre + span) - self.warp.apply(centre - span)) / (2.0 * span);
        spread * slope.max(LEAST_SLOPE)
    }

    /// In units of σ.
    fn doubt(&self, node: usize) -> Option<Doubt> {
        let doubt = self.doubts.get(&node)?;
        let most = MOST_DOUBT * self.mixture.prior.design.spread(node);
        Some(Doubt {
            sd: (doubt.sd / self.mixture.best().trend.amplitude.sqrt()).min(most),
            ..*doubt
        })
    }
}

/// The best hypothesis, with each pending node read as the value that it expects there.
fn after<'a>(mixture: &'a Mixture, pending: &[usize]) -> Result<Cow<'a, Mixture>, Error> {
    let Mixture { prior, data, .. } = mixture;
    let best = mixture.best();
    let mut hypothesis = best.hypothesis;
    for (index, &group) in prior.design.groups.iter().enumerate() {
        if group == Group::Covariate {
            *hypothesis.step_mut(Axis::Group(index)) = Hypothesis::NO_GROUP;
        }
    }
    if pending.is_empty() && hypothesis == best.hypothesis {
        return Ok(Cow::Borrowed(mixture));
    }
    let mut data = data.clone();
    if !pending.is_empty() {
        let posterior = mixture.posterior(best)?;
        for (&node, value) in pending.iter().zip(posterior.smooth_means(pending)?) {
            data.add_pending(
                prior.twin(node),
                value,
                hypothesis.nugget(),
                posterior.open_variance(node),
            );
        }
    }
    let mut later = assume(prior, data, hypothesis)?;
    // Readings that are just as expected would shrink σ².
    later.members[0].trend.amplitude = best.trend.amplitude;
    Ok(Cow::Owned(later))
}
