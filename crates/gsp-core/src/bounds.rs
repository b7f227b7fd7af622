//! The range that a quantity cannot leave.

use crate::Error;
use crate::numeric::check;
use serde::{Deserialize, Serialize};

/// The lowest and the highest value that a quantity can take.
///
/// ```
/// let per_cent = gsp_core::Bounds::new(Some(0.0), Some(100.0))?;
/// assert_eq!(per_cent.clamp(104.0), 100.0);
/// # Ok::<(), gsp_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Unchecked")]
pub struct Bounds {
    low: Option<f64>,
    high: Option<f64>,
}

impl Bounds {
    /// Any value is possible.
    pub const NONE: Self = Self { low: None, high: None };
    /// Zero or more.
    pub const NOT_NEGATIVE: Self = Self { low: Some(0.0), high: None };

    /// Either end may be open.
    pub fn new(low: Option<f64>, high: Option<f64>) -> Result<Self, Error> {
        for end in [low, high].into_iter().flatten() {
            check::value("a bound", end)?;
        }
        if let (Some(low), Some(high)) = (low, high) {
            check::that(low < high, "the upper bound", high, "above the lower one")?;
        }
        Ok(Self { low, high })
    }

    /// Minus infinity if that end is open.
    pub fn low(self) -> f64 {
        self.low.unwrap_or(f64::NEG_INFINITY)
    }

    /// Infinity if that end is open.
    pub fn high(self) -> f64 {
        self.high.unwrap_or(f64::INFINITY)
    }

    /// The nearest possible value.
    #[inline]
    pub fn clamp(self, value: f64) -> f64 {
        value.clamp(self.low(), self.high())
    }
}

#[derive(Deserialize)]
struct Unchecked {
    low: Option<f64>,
    high: Option<f64>,
}

impl TryFrom<Unchecked> for Bounds {
    type Error = Error;

    fn try_from(Unchecked { low, high }: Unchecked) -> Result<Self, Error> {
        Self::new(low, high)
    }
}
