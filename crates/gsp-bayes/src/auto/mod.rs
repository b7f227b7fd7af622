//! The default model, which learns everything.
//!
//! In units of each node's own level and spread, which only past records set apart, an ordinary
//! reading y is
//!
//! ```text
//! g(y) = X b + σ (f + u + ε)
//! ```
//!
//! | Term | Meaning |
//! | --- | --- |
//! | g | a transform that makes skewed readings Gaussian |
//! | X b | the trend: a constant, a gradient, covariates, patterns of the past |
//! | f | a smooth Gaussian field with covariance K |
//! | u, ε | what belongs to one place alone, and the noise of one reading: together, the nugget |
//!
//! The slopes b and the amplitude σ are integrated out in closed form, and everything else is a
//! point on a lattice of hypotheses. A reading that is not ordinary is a spike, and adds a peak at
//! its own place. The result depends on the set of readings, not on their order.
//!
//! Each layer uses only those above it in this table.
//!
//! | Layer | Modules |
//! | --- | --- |
//! | where the nodes are | `space` |
//! | K, as a value | `covariance` |
//! | linear algebra with A = K_SS + D | `packed`, `conditioning` |
//! | what a fit is given | `design`, `sites`, `hypothesis`, `data`, `lattice` |
//! | the Gaussian posterior | `trend`, `member`, `mixture`, `draws`, `search` |
//! | what is not Gaussian | `transforms`, `correction`, `learning`, `spikes`, `floor` |
//! | what spikes add | `interpolation`, `plume`, `peaks` |
//! | the prior, built from fits | `covariates`, `history`, `knowledge` |
//! | the answers | `fitted`, `report`, `picking` |

mod conditioning;
mod correction;
mod covariance;
mod covariates;
mod data;
mod design;
mod draws;
mod fitted;
mod floor;
mod history;
mod hypothesis;
mod interpolation;
mod knowledge;
mod lattice;
mod learning;
mod member;
mod mixture;
#[cfg(test)]
mod oracle;
mod packed;
mod peaks;
mod picking;
mod plume;
mod report;
mod search;
mod sites;
mod space;
mod spikes;
mod transforms;
mod trend;

pub(crate) use fitted::Fitted;
pub use report::{AutoReport, TransformReport};

use crate::{AutoOptions, Error};
use conditioning::Factors;
use design::Prior;
use gsp_core::{Domain, Missing, Observation};
use knowledge::Knowledge;
use std::sync::Arc;

/// The prior, and what one fit leaves to speed up the next.
#[derive(Clone)]
pub(crate) struct Auto {
    knowledge: Arc<Knowledge>,
    prior: Arc<Prior>,
    factors: Factors,
}

impl Auto {
    pub fn new(domain: &Domain, options: &AutoOptions, missing: &Missing) -> Result<Self, Error> {
        let knowledge = Arc::new(Knowledge::new(domain, options, missing)?);
        Ok(Self { prior: knowledge.prior()?, knowledge, factors: Factors::default() })
    }

    /// `readings` hold no codes.
    pub fn fit(&mut self, readings: &[Observation]) -> Result<Fitted, Error> {
        Fitted::new(&self.knowledge, &self.prior, readings, &mut self.factors)
    }
}
