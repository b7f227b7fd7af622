//! A reading together with what is known of its error and its limits.

use crate::Reading;
use serde::{Deserialize, Serialize};

/// What was found at a node: a value or a limit, and perhaps its error.
///
/// ```
/// use gsp_core::{Observation, Relation};
///
/// let rough = Observation::new(3, 18.5).with_sd(2.0);
/// let undetected = Observation::new(4, 0.5).below();
/// assert_eq!((rough.sd, undetected.relation), (Some(2.0), Relation::Below));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Observation {
    /// The node that was read.
    pub node: usize,
    /// The value found there, or the limit that it lies beyond.
    pub value: f64,
    /// The standard deviation of this reading's own error, where it is known.
    pub sd: Option<f64>,
    /// How the reading stands to `value`.
    pub relation: Relation,
}

/// How a reading stands to the number given for it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[doc(alias = "censoring")]
pub enum Relation {
    /// It is that number.
    #[default]
    Equal,
    /// It is known only to lie below it, as under a limit of detection.
    Below,
    /// It is known only to lie above it, as past the end of a scale.
    Above,
}

impl Observation {
    /// A plain reading.
    pub fn new(node: usize, value: f64) -> Self {
        Self { node, value, sd: None, relation: Relation::Equal }
    }

    /// Gives the standard deviation of the reading's own error.
    #[must_use]
    pub fn with_sd(self, sd: f64) -> Self {
        Self { sd: Some(sd), ..self }
    }

    /// Makes the value a limit that the reading lies below.
    #[must_use]
    pub fn below(self) -> Self {
        Self { relation: Relation::Below, ..self }
    }

    /// Makes the value a limit that the reading lies above.
    #[must_use]
    pub fn above(self) -> Self {
        Self { relation: Relation::Above, ..self }
    }
}

impl From<Reading> for Observation {
    fn from(reading: Reading) -> Self {
        Self::new(reading.node, reading.value)
    }
}
