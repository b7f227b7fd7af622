//! The paper's posterior as the answers of a fit, and as the covariance that picks work on.

use super::{Boundary, PaperReport, Posterior};
use crate::marginal::{Latent, Marginal, Rise};
use crate::planning::{Planner, Shortlist};
use crate::{Diagnostic, Error};
use foldhash::HashMap;
use gsp_core::numeric::selection::{Candidate, Pool};
use gsp_core::{Observation, Reading};
use std::borrow::Cow;

pub(crate) struct Solved {
    pub posterior: Posterior,
    pub report: PaperReport,
    /// The value that all readings have, while nothing tells the scale.
    pub common_value: Option<f64>,
}

impl Solved {
    pub fn marginals(&self, nodes: &[usize]) -> Vec<Marginal> {
        let means = self.posterior.mean();
        let variances = self.posterior.variances();
        nodes.iter().map(|&node| self.marginal(means[node], variances[node])).collect()
    }

    /// Each of `nodes`, which have been read, given only the readings of the others.
    pub fn left_out(&self, nodes: &[usize]) -> Vec<Marginal> {
        let Posterior { observed, factor, weights, noise, .. } = &self.posterior;
        let inverse = factor.inverse();
        let at = |(i, tally): (usize, &crate::tally::Tally)| {
            let whole = inverse[(i, i)].recip();
            (
                tally.node,
                self.marginal(tally.mean - weights[i] * whole, (whole - noise[i]).max(0.0)),
            )
        };
        let by_node: HashMap<usize, Marginal> =
            observed.tallies.all().iter().enumerate().map(at).collect();
        nodes.iter().map(|node| by_node[node]).collect()
    }

    fn marginal(&self, mean: f64, variance: f64) -> Marginal {
        let noise = self.posterior.hyperparameters.beta.recip().sqrt();
        Marginal { latent: Latent::normal(mean, variance.sqrt(), noise), rise: Rise::default() }
    }

    pub fn diagnostics(&self, readings: &[Observation]) -> Vec<Diagnostic> {
        let of_em = match self.report.boundary {
            Some(Boundary::NoNoise) => Some(Diagnostic::NoNoise),
            Some(Boundary::NoSignal) => Some(Diagnostic::NoSignal),
            Some(Boundary::NoSmoothness) => Some(Diagnostic::NoSmoothness),
            None if !self.report.converged => {
                Some(Diagnostic::NotConverged(self.report.iterations))
            }
            _ => None,
        };
        let has_errors = readings.iter().any(|reading| reading.sd.is_some());
        of_em.into_iter().chain(has_errors.then_some(Diagnostic::ErrorsIgnored)).collect()
    }

    fn after(&self, pending: &[usize]) -> Result<Cow<'_, Posterior>, Error> {
        if pending.is_empty() {
            return Ok(Cow::Borrowed(&self.posterior));
        }
        let mut tallies = self.posterior.observed.tallies.clone();
        for &node in pending {
            tallies.add(Reading { node, value: 0.0 });
        }
        let observed = self.posterior.observed.prior.observe(&tallies);
        Posterior::new(observed, self.posterior.hyperparameters).map(Cow::Owned)
    }
}

impl Planner for Solved {
    fn variances(&self, pending: &[usize]) -> Result<Vec<f64>, Error> {
        Ok(self.after(pending)?.variances().to_vec())
    }

    fn shortlist(
        &self,
        pending: &[usize],
        costs: &[f64],
        _: usize,
        _: Option<usize>,
    ) -> Result<Shortlist, Error> {
        let noise = self.posterior.hyperparameters.beta.recip();
        let candidates = costs
            .iter()
            .enumerate()
            .map(|(row, &cost)| Candidate { row, noise, revealed: 0.0, cost })
            .collect();
        let pool =
            Pool::new(self.after(pending)?.covariance(), &vec![1.0; costs.len()], candidates);
        Ok(Shortlist {
            nodes: (0..costs.len()).collect(),
            own: vec![0.0; costs.len()],
            pool,
            picks: usize::MAX,
        })
    }
}
