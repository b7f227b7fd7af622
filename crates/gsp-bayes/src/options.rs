//! The choices that define a campaign.

use crate::History;
use crate::paper::PaperOptions;
use serde::{Deserialize, Serialize};

/// How to run a campaign. The defaults need no tuning.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Options {
    /// What is assumed about the signal.
    pub model: Model,
    /// How the next node is chosen; if not given, the model's own rule.
    pub selector: Option<Selector>,
    /// Whether a node that has been read may be picked again, as in the paper's Algorithm 2.
    pub allow_repeats: bool,
    /// Nodes that are never picked. They are still estimated, and readings of them are accepted.
    pub excluded: Vec<usize>,
    /// The positive price of reading each node. Picks maximise their merit over their price.
    pub costs: Option<Vec<f64>>,
    /// Feeds [`Selector::Random`].
    pub seed: u64,
}

/// What is assumed about the signal.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Model {
    /// Learns the mean, amplitude, smoothness, range and noise, and weighs down wild readings.
    Auto(AutoOptions),
    /// The published method: zero mean, a given order, EM and a dense spectrum.
    Paper(PaperOptions),
}

impl Default for Model {
    fn default() -> Self {
        Self::Auto(AutoOptions::default())
    }
}

/// What else is known beforehand.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct AutoOptions {
    /// Past frames of the same quantity.
    pub history: Option<History>,
    /// Quantities known at every node that may explain the signal; at most ten.
    pub covariates: Vec<Covariate>,
}

/// A quantity known at every node, such as its elevation.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Covariate {
    /// What the report calls it.
    pub name: String,
    /// Its value at each node.
    pub values: Vec<f64>,
}

/// How the next node is chosen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Selector {
    /// The node whose reading removes the most variance from all nodes together. The rule of
    /// [`Model::Auto`].
    TotalVariance,
    /// The node with the most variance, equation (25). The rule of [`Model::Paper`].
    Uncertainty,
    /// Any eligible node, with equal probability.
    Random,
}
