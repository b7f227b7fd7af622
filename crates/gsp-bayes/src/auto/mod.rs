//! The default model, which learns everything.
//!
//! In units of each node's own level and spread, which only past records set apart, a reading is
//!
//! ```text
//! y = X b + σ (g + u + ε)
//! ```
//!
//! | Term | Meaning | Module |
//! | --- | --- | --- |
//! | X b | the trend: a constant, covariates, patterns of the past | `features`, `trend` |
//! | g | a smooth Gaussian field with covariance K | `field` |
//! | u, ε | what belongs to one node alone, and the noise of one reading | `data` |
//!
//! The slopes b and the amplitude σ are integrated out in closed form. Everything else is a point
//! on a lattice of `hypothesis` values; `search` finds those with the most evidence, and the
//! estimate is their weighted mixture. `conditioning` does the linear algebra in whichever way
//! suits the number of readings. The result depends on the set of readings, not on their order.

mod conditioning;
mod data;
mod features;
mod field;
mod history;
mod hypothesis;
mod prediction;
mod report;
mod search;
mod shortlist;
mod student;
mod trend;
mod wild;

pub use history::History;
pub use report::AutoReport;
pub use wild::WildReading;

use crate::{AutoOptions, Error};
use conditioning::Factors;
use data::Data;
use features::Features;
use field::Field;
use gsp_core::{Graph, Points, Reading};
use search::Fit;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// What the nodes stand on.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) enum Domain {
    Graph(Graph),
    Points(Points),
}

impl Domain {
    pub fn node_count(&self) -> usize {
        match self {
            Self::Graph(graph) => graph.node_count(),
            Self::Points(points) => points.node_count(),
        }
    }
}

#[derive(Clone)]
pub(crate) struct Auto {
    field: Field,
    features: Arc<Features>,
    factors: Factors,
    fit: Fit,
    pub wild: Vec<WildReading>,
    /// How many readings the fit has seen.
    fitted: usize,
}

impl Auto {
    pub fn new(domain: &Domain, options: &AutoOptions) -> Result<Self, Error> {
        let field = Field::new(domain)?;
        let features = Features::new(&field, options)?;
        Self::with(field, features)
    }

    fn with(mut field: Field, features: Features) -> Result<Self, Error> {
        let (mut factors, data) = (Factors::default(), Data::new(&features, [], &[]));
        let fit = search::fit(&mut field, &features, &mut factors, data, None)?;
        Ok(Self { field, features: Arc::new(features), factors, fit, wild: Vec::new(), fitted: 0 })
    }

    /// The common value of the readings believed, while nothing tells the scale.
    pub fn unscaled_value(&self) -> Option<f64> {
        (!self.fit.data.varies() && !self.features.has_history()).then_some(self.fit.data.centre)
    }

    pub fn fit(&mut self, readings: &[Reading]) -> Result<(), Error> {
        if readings.len() != self.fitted {
            (self.fit, self.wild) = self.fit_robustly(readings)?;
            self.fitted = readings.len();
        }
        Ok(())
    }
}
