//! What a column of the nodes holds.

use serde::{Deserialize, Serialize};

/// Something known of the nodes, with an entry for each. `None` is a gap.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Attribute {
    /// A quantity, such as a height.
    Numbers(Vec<Option<f64>>),
    /// Labels without an order, such as a type of soil.
    Classes(Vec<Option<String>>),
}

impl Attribute {
    /// The number of nodes described, gaps included.
    pub fn node_count(&self) -> usize {
        match self {
            Self::Numbers(numbers) => numbers.len(),
            Self::Classes(classes) => classes.len(),
        }
    }
}

impl From<Vec<f64>> for Attribute {
    /// NaN is a gap.
    fn from(values: Vec<f64>) -> Self {
        let entry = |value: f64| (!value.is_nan()).then_some(value);
        Self::Numbers(values.into_iter().map(entry).collect())
    }
}
