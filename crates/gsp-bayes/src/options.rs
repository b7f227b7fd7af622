//! The choices that define a campaign.

use crate::paper::PaperOptions;
use gsp_core::{Attribute, Bounds, Missing, Reading};
use serde::{Deserialize, Serialize};

/// How to run a campaign. The defaults need no tuning.
///
/// ```
/// use gsp_bayes::{AutoOptions, Covariate, Options};
///
/// let heights = Covariate::new("height", vec![120.0, 480.0, f64::NAN]);
/// let options = Options::default()
///     .with_model(AutoOptions::default().with_covariate(heights))
///     .with_excluded(vec![2]);
/// assert!(!options.allow_repeats);
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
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
    /// Which numbers mean "no reading", in the readings, the past records and the covariates.
    pub missing: Missing,
}

impl Options {
    /// Sets [`model`](Self::model).
    #[must_use]
    pub fn with_model(self, model: impl Into<Model>) -> Self {
        Self { model: model.into(), ..self }
    }

    /// Sets [`selector`](Self::selector).
    #[must_use]
    pub fn with_selector(self, selector: Selector) -> Self {
        Self { selector: Some(selector), ..self }
    }

    /// Sets [`allow_repeats`](Self::allow_repeats).
    #[must_use]
    pub fn with_repeats(self, allow_repeats: bool) -> Self {
        Self { allow_repeats, ..self }
    }

    /// Sets [`excluded`](Self::excluded).
    #[must_use]
    pub fn with_excluded(self, excluded: Vec<usize>) -> Self {
        Self { excluded, ..self }
    }

    /// Sets [`costs`](Self::costs).
    #[must_use]
    pub fn with_costs(self, costs: Vec<f64>) -> Self {
        Self { costs: Some(costs), ..self }
    }

    /// Sets [`seed`](Self::seed).
    #[must_use]
    pub fn with_seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Sets [`missing`](Self::missing).
    #[must_use]
    pub fn with_missing(self, missing: Missing) -> Self {
        Self { missing, ..self }
    }
}

/// What is assumed about the signal.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Model {
    /// Learns the mean, amplitude, smoothness, ranges, noise and skew, and keeps wild readings local.
    Auto(AutoOptions),
    /// The published method: zero mean, a given order, EM and a dense spectrum.
    Paper(PaperOptions),
}

impl Default for Model {
    fn default() -> Self {
        Self::Auto(AutoOptions::default())
    }
}

impl From<AutoOptions> for Model {
    fn from(options: AutoOptions) -> Self {
        Self::Auto(options)
    }
}

impl From<PaperOptions> for Model {
    fn from(options: PaperOptions) -> Self {
        Self::Paper(options)
    }
}

/// What else is known beforehand.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct AutoOptions {
    /// Past frames of the same quantity.
    pub history: Option<History>,
    /// What is known of the nodes that may explain the signal; at most ten.
    pub covariates: Vec<Covariate>,
    /// The range of the quantity. If not given, nothing is put below zero where no reading is
    /// negative and they are skewed or hold zeros; [`Bounds::NONE`] lifts that floor.
    pub bounds: Option<Bounds>,
}

impl AutoOptions {
    /// Sets [`history`](Self::history).
    #[must_use]
    pub fn with_history(self, history: History) -> Self {
        Self { history: Some(history), ..self }
    }

    /// Adds to the [`covariates`](Self::covariates).
    #[must_use]
    pub fn with_covariate(mut self, covariate: Covariate) -> Self {
        self.covariates.push(covariate);
        self
    }

    /// Sets [`bounds`](Self::bounds).
    #[must_use]
    pub fn with_bounds(self, bounds: Bounds) -> Self {
        Self { bounds: Some(bounds), ..self }
    }
}

/// Past frames of the quantity being measured. Nodes may be missing from some frames or from all.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct History {
    /// The readings of each frame.
    pub frames: Vec<Vec<Reading>>,
}

impl History {
    /// From the readings of each frame.
    pub fn new(frames: Vec<Vec<Reading>>) -> Self {
        Self { frames }
    }
}

/// Something known of the nodes, such as their elevation or their type of soil.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Covariate {
    /// What the report calls it.
    pub name: String,
    /// Its value at each node. A gap is estimated, and widens the interval there.
    pub values: Attribute,
}

impl Covariate {
    /// From numbers, among which NaN is a gap, or from any [`Attribute`].
    pub fn new(name: impl Into<String>, values: impl Into<Attribute>) -> Self {
        Self { name: name.into(), values: values.into() }
    }
}

/// How the next node is chosen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Selector {
    /// The node whose reading removes the most variance from all nodes together. The rule of
    /// [`Model::Auto`].
    TotalVariance,
    /// The node with the most variance, equation (25). The rule of [`Model::Paper`].
    Uncertainty,
    /// Any eligible node, with equal probability.
    Random,
}
