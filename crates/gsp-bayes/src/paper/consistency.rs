//! The quantities of Lemma 1 and Theorem 2, measured on a running campaign.

use super::{Hyperparameters, Posterior};
use gsp_core::numeric::statistics::mean;
use serde::{Deserialize, Serialize};

/// Signs that a campaign with repeats is converging on the true signal.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Consistency {
    /// tr(αI + γL²ⁿ) / (t N β) after t readings, t at least 1. Lemma 1 needs it to tend to zero.
    pub condition_ratio: f64,
    /// Each node's share of the readings.
    pub shares: Vec<f64>,
    /// The least share, which Lemma 1 then keeps away from zero.
    pub least_share: f64,
    /// The posterior's total variance over the prior's, which Theorem 2 sends to zero.
    pub contraction: f64,
}

impl Consistency {
    pub(crate) fn of(posterior: &Posterior) -> Self {
        let Hyperparameters { alpha, gamma, beta } = posterior.hyperparameters;
        let (powers, tallies) = (&posterior.observed.prior.roughness, &posterior.observed.tallies);
        let (mut shares, total) = (vec![0.0; powers.len()], tallies.total().max(1.0));
        tallies.all().iter().for_each(|tally| shares[tally.node] = tally.count / total);
        Self {
            condition_ratio: (alpha + gamma * mean(powers)) / (total * beta),
            least_share: shares.iter().copied().fold(1.0, f64::min),
            shares,
            contraction: mean(posterior.variances()) / mean(&posterior.prior_variances),
        }
    }
}
