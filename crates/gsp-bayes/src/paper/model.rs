//! The paper's method as the model of a campaign.

use super::{Em, Hyperparameters, PaperReport, Posterior, Prior, em};
use crate::planning::{Planner, Shortlist};
use crate::tally::Tallies;
use crate::{Error, Estimate};
use gsp_core::numeric::selection::{Candidate, Pool};
use gsp_core::numeric::statistics::NORMAL_95;
use gsp_core::{Graph, Reading};
use serde::{Deserialize, Serialize};
use std::borrow::Cow;

/// The choices that the paper's method leaves to its user.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct PaperOptions {
    /// n, any positive real. The paper takes 1/2 for temperatures.
    pub order: f64,
    /// Known hyperparameters, which turn EM off: the paper's OrcUS.
    pub fixed: Option<Hyperparameters>,
    /// How EM runs. After its first run it starts from its last result.
    pub em: Em,
}

impl PaperOptions {
    /// Algorithm 2 with the given order.
    pub fn new(order: f64) -> Self {
        Self { order, fixed: None, em: Em::default() }
    }
}

#[derive(Clone)]
pub(crate) struct Paper {
    options: PaperOptions,
    posterior: Posterior,
    report: PaperReport,
    /// How many readings the posterior has seen, and where EM started for them.
    fitted: (usize, Option<Hyperparameters>),
}

impl Paper {
    pub fn new(graph: &Graph, options: PaperOptions) -> Result<Self, Error> {
        options.em.check()?;
        let (posterior, report) =
            solve(&Prior::new(graph, options.order)?, options, &Tallies::default(), None)?;
        Ok(Self { options, posterior, report, fitted: (0, None) })
    }

    pub fn fit(&mut self, tallies: &Tallies, readings: usize) -> Result<(), Error> {
        if readings == self.fitted.0 {
            return Ok(());
        }
        let previous = (self.report.iterations > 0).then_some(self.report.hyperparameters);
        self.fit_from(tallies, readings, previous)
    }

    pub fn fit_from(
        &mut self,
        tallies: &Tallies,
        readings: usize,
        previous: Option<Hyperparameters>,
    ) -> Result<(), Error> {
        (self.posterior, self.report) =
            solve(&self.posterior.observed.prior, self.options, tallies, previous)?;
        self.fitted = (readings, previous);
        Ok(())
    }

    pub fn last_start(&self) -> (usize, Option<Hyperparameters>) {
        self.fitted
    }

    pub fn posterior(&self) -> &Posterior {
        &self.posterior
    }

    pub fn report(&self) -> PaperReport {
        self.report
    }

    pub fn estimate(&self) -> Estimate {
        let (variances, noise) =
            (self.posterior.variances(), self.posterior.hyperparameters.beta.recip());
        Estimate {
            mean: self.posterior.mean(),
            sd: variances.iter().map(|variance| variance.sqrt()).collect(),
            half_widths: variances
                .iter()
                .map(|variance| NORMAL_95 * (variance + noise).sqrt())
                .collect(),
        }
    }

    fn after(&self, pending: &[usize]) -> Result<Cow<'_, Posterior>, Error> {
        if pending.is_empty() {
            return Ok(Cow::Borrowed(&self.posterior));
        }
        let mut tallies = self.posterior.observed.tallies.clone();
        pending.iter().for_each(|&node| tallies.add(Reading { node, value: 0.0 }));
        Posterior::new(
            self.posterior.observed.prior.observe(&tallies),
            self.posterior.hyperparameters,
        )
        .map(Cow::Owned)
    }
}

fn solve(
    prior: &Prior,
    options: PaperOptions,
    tallies: &Tallies,
    previous: Option<Hyperparameters>,
) -> Result<(Posterior, PaperReport), Error> {
    let observed = prior.observe(tallies);
    let Some(fixed) = options.fixed else { return em::learn(observed, options.em, previous) };
    let posterior = Posterior::new(observed, fixed)?;
    let report = PaperReport::of(&posterior, true, 0, None);
    Ok((posterior, report))
}

impl Planner for Paper {
    fn variances(&mut self, pending: &[usize]) -> Result<Vec<f64>, Error> {
        Ok(self.after(pending)?.variances().to_vec())
    }

    fn shortlist(
        &mut self,
        pending: &[usize],
        costs: &[f64],
        _: usize,
        _: Option<usize>,
    ) -> Result<Shortlist, Error> {
        let noise = self.posterior.hyperparameters.beta.recip();
        let candidates =
            costs.iter().enumerate().map(|(row, &cost)| Candidate { row, noise, cost }).collect();
        let pool =
            Pool::new(self.after(pending)?.covariance(), &vec![1.0; costs.len()], candidates);
        Ok(Shortlist { nodes: (0..costs.len()).collect(), pool, picks: usize::MAX })
    }
}
