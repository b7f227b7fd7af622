//! What a campaign says about every node.

use crate::AutoReport;
use crate::paper::PaperReport;
use gsp_core::numeric::statistics::root_mean_square;
use serde::{Deserialize, Serialize};

/// The value at every node, with error bars.
///
/// While nothing tells the scale, every node has the readings' common value (zero if there are
/// none) and infinite error bars.
#[derive(Clone, Debug, PartialEq)]
pub struct Estimate {
    pub(crate) mean: Vec<f64>,
    pub(crate) sd: Vec<f64>,
    pub(crate) half_widths: Vec<f64>,
}

impl Estimate {
    pub(crate) fn without_scale(value: f64, nodes: usize) -> Self {
        let unbounded = vec![f64::INFINITY; nodes];
        Self { mean: vec![value; nodes], sd: unbounded.clone(), half_widths: unbounded }
    }

    /// The posterior mean of the signal.
    pub fn mean(&self) -> &[f64] {
        &self.mean
    }

    /// The posterior standard deviation of the signal.
    pub fn sd(&self) -> &[f64] {
        &self.sd
    }

    /// The 95% interval for a new reading at `node`, noise included.
    ///
    /// # Panics
    /// If there is no such node.
    pub fn interval(&self, node: usize) -> (f64, f64) {
        (self.mean[node] - self.half_widths[node], self.mean[node] + self.half_widths[node])
    }

    /// The root mean square error that the model expects of the mean, over all nodes.
    pub fn expected_error(&self) -> f64 {
        root_mean_square(self.sd.iter().copied())
    }
}

/// What the model has learned.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "model", rename_all = "lowercase")]
pub enum Report {
    /// From [`Model::Auto`](crate::Model::Auto).
    Auto(AutoReport),
    /// From [`Model::Paper`](crate::Model::Paper).
    Paper(PaperReport),
}
