//! The paper's method as the model of a campaign.

use super::{Em, Hyperparameters, PaperReport, Posterior, Prior, Solved, em};
use crate::Error;
use crate::tally::Tallies;
use gsp_core::{Codes, Graph, Observation, Reading};
use serde::{Deserialize, Serialize};

/// The order that the paper takes for temperatures.
const USUAL_ORDER: f64 = 0.5;

/// The choices that the paper's method leaves to its user.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct PaperOptions {
    /// n, any positive real; by default 1/2.
    pub order: f64,
    /// Known hyperparameters, which turn EM off: the paper's OrcUS.
    pub fixed: Option<Hyperparameters>,
    /// How EM runs. After its first run it starts from its last result.
    pub em: Em,
}

impl Default for PaperOptions {
    fn default() -> Self {
        Self::new(USUAL_ORDER)
    }
}

impl PaperOptions {
    /// Algorithm 2 with the given order.
    pub fn new(order: f64) -> Self {
        Self { order, fixed: None, em: Em::default() }
    }

    /// Sets [`fixed`](Self::fixed).
    #[must_use]
    pub fn with_fixed(self, fixed: Hyperparameters) -> Self {
        Self { fixed: Some(fixed), ..self }
    }

    /// Sets [`em`](Self::em).
    #[must_use]
    pub fn with_em(self, em: Em) -> Self {
        Self { em, ..self }
    }
}

#[derive(Clone)]
pub(crate) struct Paper {
    options: PaperOptions,
    prior: Prior,
    /// Of the first so many readings that were not among these codes.
    tallies: Tallies,
    tallied: usize,
    codes: Vec<f64>,
    /// Where EM started in the last fit, and where it will in the next.
    pub last_start: Option<Hyperparameters>,
    pub next_start: Option<Hyperparameters>,
}

impl Paper {
    pub fn new(graph: &Graph, options: PaperOptions) -> Result<Self, Error> {
        options.em.check()?;
        Ok(Self {
            options,
            prior: Prior::new(graph, options.order)?,
            tallies: Tallies::default(),
            tallied: 0,
            codes: Vec::new(),
            last_start: None,
            next_start: None,
        })
    }

    /// `readings` are those of the last fit and then more, unless other `codes` were dropped.
    pub fn fit(&mut self, readings: &[Observation], codes: &Codes) -> Result<Solved, Error> {
        let codes: Vec<f64> = codes.counts().map(|(code, _)| code).collect();
        if codes != self.codes {
            self.codes = codes;
            self.tallies = Tallies::default();
            self.tallied = 0;
        }
        for &Observation { node, value, .. } in &readings[self.tallied..] {
            self.tallies.add(Reading { node, value });
        }
        self.tallied = readings.len();

        let observed = self.prior.observe(&self.tallies);
        let (posterior, report) = match self.options.fixed {
            None => em::learn(observed, self.options.em, self.next_start)?,
            Some(fixed) => {
                let posterior = Posterior::new(observed, fixed)?;
                let report = PaperReport::of(&posterior, true, 0, None);
                (posterior, report)
            }
        };
        self.last_start = self.next_start;
        self.next_start = (report.iterations > 0).then_some(report.hyperparameters);
        let common_value = self.tallies.common_value().filter(|_| self.options.fixed.is_none());
        Ok(Solved { posterior, report, common_value })
    }
}
