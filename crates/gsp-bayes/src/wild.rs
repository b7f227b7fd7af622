//! Readings that the others contradict.

use gsp_core::Observation;
use serde::{Deserialize, Serialize};

/// A reading that the others contradict. It is left out of the field, and shapes only the map
/// around its own node.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct WildReading {
    /// The node.
    pub node: usize,
    /// What was read there.
    pub value: f64,
    /// What the other readings suggest.
    pub expected: f64,
    /// Whether it moves the estimates of the nodes around it: 1 once it is confirmed, else 0.
    pub weight: f64,
    /// What speaks for it and against it.
    #[serde(default)]
    pub standing: Standing,
}

/// What speaks for a wild reading and against it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Standing {
    /// It is its node's estimate, and widens the intervals around it.
    #[default]
    Unconfirmed,
    /// A repeat or a neighbour agrees, so it is a local peak or dip.
    Confirmed,
    /// As many readings of the same place or more say otherwise, and give the estimate.
    Outvoted,
}

impl Standing {
    /// Why the reading is in doubt, in a few words; none once it is confirmed.
    pub fn doubt(self) -> Option<&'static str> {
        match self {
            Self::Unconfirmed => Some("contradicted by its neighbours"),
            Self::Confirmed => None,
            Self::Outvoted => Some("contradicted by a repeat"),
        }
    }
}

impl WildReading {
    pub(crate) fn new(reading: Observation, expected: f64, standing: Standing) -> Self {
        let weight = f64::from(standing == Standing::Confirmed);
        Self { node: reading.node, value: reading.value, expected, weight, standing }
    }
}
