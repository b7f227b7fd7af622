//! The prior (1), f ~ N(0, (αI + γL²ⁿ)⁻¹), and its hyperparameters.

use super::{Em, PaperReport, Posterior, em};
use crate::Error;
use crate::tally::Tallies;
use gsp_core::numeric::check;
use gsp_core::{Graph, Laplacian, Reading, Spectrum};
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// α, γ and β.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Unchecked")]
pub struct Hyperparameters {
    pub(super) alpha: f64,
    pub(super) gamma: f64,
    pub(super) beta: f64,
}

impl Hyperparameters {
    /// From α > 0, γ ≥ 0 and β > 0.
    pub fn new(
        energy_precision: f64,
        roughness_precision: f64,
        noise_precision: f64,
    ) -> Result<Self, Error> {
        check::positive("alpha", energy_precision)?;
        check::non_negative("gamma", roughness_precision)?;
        check::positive("beta", noise_precision)?;
        Ok(Self { alpha: energy_precision, gamma: roughness_precision, beta: noise_precision })
    }

    /// From the Butterworth response (2): α = 1 / g² and γ = α / λc²ⁿ.
    pub fn from_response(
        gain: f64,
        cutoff: f64,
        order: f64,
        noise_precision: f64,
    ) -> Result<Self, Error> {
        check::positive("the gain", gain)?;
        check::positive("the cut-off", cutoff)?;
        check::positive("the order", order)?;
        Self::new(gain.powi(-2), gain.powi(-2) / cutoff.powf(2.0 * order), noise_precision)
    }

    /// α.
    #[doc(alias = "alpha")]
    pub fn energy_precision(self) -> f64 {
        self.alpha
    }

    /// γ.
    #[doc(alias = "gamma")]
    pub fn roughness_precision(self) -> f64 {
        self.gamma
    }

    /// β.
    #[doc(alias = "beta")]
    pub fn noise_precision(self) -> f64 {
        self.beta
    }

    /// g = 1 / √α.
    pub fn gain(self) -> f64 {
        self.alpha.sqrt().recip()
    }

    /// λc = (α / γ)^(1/2n); infinite where γ = 0.
    pub fn cutoff(self, order: f64) -> f64 {
        (self.alpha / self.gamma).powf(0.5 / order)
    }
}

#[derive(Deserialize)]
struct Unchecked {
    alpha: f64,
    gamma: f64,
    beta: f64,
}

impl TryFrom<Unchecked> for Hyperparameters {
    type Error = Error;

    fn try_from(Unchecked { alpha, gamma, beta }: Unchecked) -> Result<Self, Error> {
        Self::new(alpha, gamma, beta)
    }
}

/// The family of priors of one order on one graph. Clones share their storage.
#[derive(Clone, Debug)]
pub struct Prior {
    pub(super) spectrum: Spectrum,
    /// λ²ⁿ for each frequency.
    pub(super) roughness: Arc<[f64]>,
}

impl Prior {
    /// Takes the full spectrum of `graph`, in O(N³). The order is any positive real.
    pub fn new(graph: &Graph, order: f64) -> Result<Self, Error> {
        check::positive("the order", order)?;
        let spectrum = Spectrum::new(graph, Laplacian::Combinatorial)?;
        let roughness: Arc<[f64]> =
            spectrum.frequencies().iter().map(|at| at.powf(2.0 * order)).collect();
        let representable =
            graph.edge_count() == 0 || (1e-150..1e150).contains(&roughness[roughness.len() - 1]);
        check::that(
            representable,
            "the order",
            order,
            "small enough for the largest eigenvalue to the power 2n to lie between 1e-150 and 1e150",
        )?;
        Ok(Self { spectrum, roughness })
    }

    /// The posterior under given hyperparameters.
    pub fn posterior(
        &self,
        readings: &[Reading],
        hyperparameters: Hyperparameters,
    ) -> Result<Posterior, Error> {
        Posterior::new(self.observe(&self.tally(readings)?), hyperparameters)
    }

    /// Algorithm 1: the posterior under the hyperparameters that EM finds.
    pub fn learn(
        &self,
        readings: &[Reading],
        options: Em,
    ) -> Result<(Posterior, PaperReport), Error> {
        options.check()?;
        em::learn(self.observe(&self.tally(readings)?), options, None)
    }

    fn tally(&self, readings: &[Reading]) -> Result<Tallies, Error> {
        for reading in readings {
            check::node(reading.node, self.roughness.len())?;
            check::value("a reading", reading.value)?;
        }
        Ok(readings.iter().copied().collect())
    }

    /// The prior variance of each Fourier coefficient.
    pub(super) fn variances(
        &self,
        Hyperparameters { alpha, gamma, .. }: Hyperparameters,
    ) -> Vec<f64> {
        self.roughness.iter().map(|roughness| (alpha + gamma * roughness).recip()).collect()
    }
}
