//! Measurement noise, and the weight that keeps wild readings from doing harm.

use crate::Error;
use crate::numeric::{check, simd};

/// Welsch's weight exp(−e² / 2c²) of a residual e at scale c: the factor by which the update (9) of
/// the Welsch-loss paper differs from least mean squares.
#[inline(always)]
pub fn welsch_weight(residual: f64, scale: f64) -> f64 {
    let relative = residual / scale;
    simd::exp_negative(-0.5 * relative * relative)
}

/// Zero-mean Gaussian noise with a variance for each node, and optional Bernoulli–Gaussian
/// impulses (Examples 1 and 2 of the Welsch-loss paper).
#[derive(Clone, Debug, PartialEq)]
pub struct Noise {
    variances: Vec<f64>,
    impulse_probability: f64,
    impulse_strength: f64,
}

impl Noise {
    /// Gaussian noise with the given variance at each node.
    pub fn gaussian(variances: Vec<f64>) -> Result<Self, Error> {
        variances.iter().try_for_each(|&variance| check::non_negative("a variance", variance))?;
        Ok(Self { variances, impulse_probability: 0.0, impulse_strength: 0.0 })
    }

    /// With the given probability, adds an impulse of `strength` (κ) times the node's variance.
    pub fn with_impulses(self, probability: f64, strength: f64) -> Result<Self, Error> {
        check::probability("the probability of an impulse", probability)?;
        check::non_negative("the strength of an impulse", strength)?;
        Ok(Self { impulse_probability: probability, impulse_strength: strength, ..self })
    }

    /// The number of nodes described.
    pub fn node_count(&self) -> usize {
        self.variances.len()
    }

    /// The probability and the variance of the noise at `node`, without and with an impulse.
    ///
    /// # Panics
    /// If there is no such node.
    pub fn mixture(&self, node: usize) -> [(f64, f64); 2] {
        let (variance, probability) = (self.variances[node], self.impulse_probability);
        [(1.0 - probability, variance), (probability, (1.0 + self.impulse_strength) * variance)]
    }
}
