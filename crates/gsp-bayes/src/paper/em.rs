//! Algorithm 1: where EM starts, how it is sped up and when it stops, none of which the paper says.
//!
//! Each iteration is one EM step and then one Newton step that is kept only if it raises the
//! evidence, so the evidence never falls. Starts and limits are multiples of the readings' mean
//! square, so scaling the readings scales the result.

use super::posterior::Observed;
use super::{Hyperparameters, Posterior, scoring};
use crate::Error;
use gsp_core::numeric::{check, statistics::mean};
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// The widest Newton step, as a natural logarithm.
const WIDEST_STEP: f64 = 2.0;

/// How EM runs.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Em {
    /// Where to start; if not given, from several places at the readings' own scale.
    pub start: Option<Hyperparameters>,
    /// Stop when an iteration raises the log evidence by less than this.
    pub tolerance: f64,
    /// Stop after this many iterations in any case.
    pub most_iterations: usize,
    /// Whether a Newton step follows each EM step.
    pub accelerate: bool,
}

impl Default for Em {
    fn default() -> Self {
        Self { start: None, tolerance: 1e-4, most_iterations: 200, accelerate: true }
    }
}

impl Em {
    pub(super) fn check(self) -> Result<(), gsp_core::Error> {
        check::positive("EM's tolerance", self.tolerance)?;
        check::count("EM's limit on iterations", self.most_iterations, 1, 1_000_000)
    }
}

/// The hyperparameters in use, and how EM ended.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct PaperReport {
    /// α, γ and β.
    #[serde(flatten)]
    pub hyperparameters: Hyperparameters,
    /// The natural logarithm of the evidence (12), constants included.
    pub log_evidence: f64,
    /// Whether EM met its tolerance; true for fixed hyperparameters.
    pub converged: bool,
    /// How many iterations the kept run took.
    pub iterations: usize,
    /// The edge of the parameter space at which EM ended, if any.
    pub boundary: Option<Boundary>,
}

/// An edge of the parameter space.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Boundary {
    /// The readings do not differ, so EM did not run and the hyperparameters are only its start.
    NoScale,
    /// The readings look exact: β grows without bound.
    NoNoise,
    /// The readings look like noise alone: α grows without bound.
    NoSignal,
    /// Neighbours look unrelated: γ = 0, case II of Appendix B.
    NoSmoothness,
}

impl PaperReport {
    pub(super) fn of(
        posterior: &Posterior,
        converged: bool,
        iterations: usize,
        boundary: Option<Boundary>,
    ) -> Self {
        let (hyperparameters, log_evidence) = (posterior.hyperparameters, posterior.log_evidence());
        Self { hyperparameters, log_evidence, converged, iterations, boundary }
    }
}

/// `previous` is the result for fewer readings of the same campaign.
pub(super) fn learn(
    observed: Arc<Observed>,
    options: Em,
    previous: Option<Hyperparameters>,
) -> Result<(Posterior, PaperReport), Error> {
    let space = Space::new(observed);
    if space.observed.tallies.common_value().is_some() {
        let posterior = space.at(space.start(0.2, 0.05))?;
        let report = PaperReport::of(&posterior, false, 0, Some(Boundary::NoScale));
        return Ok((posterior, report));
    }
    let (starts, runs) = match (previous, options.start) {
        (Some(start), Some(_)) | (None, Some(start)) => (vec![start], 1),
        (Some(previous), None) => (vec![space.pulled_in(previous), space.start(0.2, 0.05)], 1),
        (None, None) => {
            let at_noise = |noise| [0.0, 0.05, 0.3, 1.0].map(|cutoff| space.start(cutoff, noise));
            let runs = if space.observed.tallies.all().len() <= 500 { 8 } else { 2 };
            ([0.01, 0.5].into_iter().flat_map(at_noise).collect(), runs)
        }
    };
    let mut starts =
        starts.into_iter().map(|start| space.at(start)).collect::<Result<Vec<_>, _>>()?;
    if runs < starts.len() {
        starts.sort_by(|a, b| b.log_evidence().total_cmp(&a.log_evidence()));
    }
    let mut runs = starts.into_iter().take(runs).map(|start| space.climb(start, options));
    let first = runs.next().expect("there is always a start");
    // A later run must win clearly, so that rounding never chooses among equal optima.
    let margin = 10.0 * options.tolerance;
    Ok(runs.fold(
        first,
        |best, run| if run.1.log_evidence > best.1.log_evidence + margin { run } else { best },
    ))
}

/// The hyperparameters that make sense for some readings.
struct Space {
    observed: Arc<Observed>,
    mean_square: f64,
}

impl Space {
    fn new(observed: Arc<Observed>) -> Self {
        let tallies = &observed.tallies;
        let sum = tallies.squares()
            + tallies.all().iter().map(|t| t.count * t.mean * t.mean).sum::<f64>();
        Self { mean_square: if sum > 0.0 { sum / tallies.total() } else { 1.0 }, observed }
    }

    fn at(&self, hyperparameters: Hyperparameters) -> Result<Posterior, Error> {
        Posterior::new(self.observed.clone(), hyperparameters)
    }

    /// λ²ⁿ at a share of the way up the frequencies that are not zero.
    fn roughness_at(&self, share: f64) -> f64 {
        let powers = &self.observed.prior.roughness;
        let floor = 1e-30 * powers[powers.len() - 1];
        let positive = &powers[powers.partition_point(|&power| power <= floor)..];
        positive.get((share * (positive.len() as f64 - 1.0)) as usize).copied().unwrap_or(1.0)
    }

    /// Hyperparameters with the cut-off at a share of the frequencies, and a share of the mean
    /// square put down to noise.
    fn start(&self, cutoff: f64, noise: f64) -> Hyperparameters {
        let below = if cutoff == 0.0 { 0.01 } else { 1.0 };
        let shape = Hyperparameters {
            alpha: 1.0,
            gamma: (below * self.roughness_at(cutoff)).recip(),
            beta: 1.0,
        };
        let alpha =
            mean(&self.observed.prior.variances(shape)) / ((1.0 - noise) * self.mean_square);
        Hyperparameters {
            alpha,
            gamma: alpha * shape.gamma,
            beta: (noise * self.mean_square).recip(),
        }
    }

    /// Near a boundary the evidence is flat, and EM would not leave it for new readings.
    fn pulled_in(&self, previous: Hyperparameters) -> Hyperparameters {
        let shrink =
            (100.0 * mean(&self.observed.prior.variances(previous)) / self.mean_square).min(1.0);
        let (alpha, gamma) = (previous.alpha * shrink, previous.gamma * shrink);
        let gamma =
            gamma.clamp(0.3 * alpha / self.roughness_at(1.0), 1e4 * alpha / self.roughness_at(0.0));
        let rough = Hyperparameters { alpha, gamma, ..previous };
        let variances = self.observed.prior.variances(rough);
        let varying = mean(&variances[1.min(variances.len() - 1)..]);
        let repeats = self.observed.tallies.squares() > 0.0;
        Hyperparameters {
            beta: if repeats { previous.beta } else { previous.beta.min(300.0 / varying) },
            ..rough
        }
    }

    /// Keeps A far enough from singular to be factored.
    fn bounded(&self, Hyperparameters { alpha, gamma, beta }: Hyperparameters) -> Hyperparameters {
        let nodes = self.observed.prior.roughness.len() as f64;
        let alpha = alpha.clamp(1e-3 / nodes / self.mean_square, 1e12 / self.mean_square);
        Hyperparameters { alpha, gamma, beta: beta.min(1e11 / self.mean_square) }
    }

    fn climb(&self, mut posterior: Posterior, options: Em) -> (Posterior, PaperReport) {
        let improve = |posterior: &mut Posterior, proposed| match self.at(self.bounded(proposed)) {
            Ok(better) if better.log_evidence() >= posterior.log_evidence() => {
                *posterior = better;
                true
            }
            _ => false,
        };
        let (mut radius, mut iterations, mut converged) = (WIDEST_STEP, 0, false);
        while !converged && iterations < options.most_iterations {
            let (before, stepped) = (posterior.log_evidence(), posterior.em_step());
            improve(&mut posterior, stepped);
            let mut unfinished = false;
            if options.accelerate {
                let (proposed, promised) = scoring::step(&posterior, radius);
                if promised > 0.1 * options.tolerance {
                    let reached = posterior.log_evidence();
                    improve(&mut posterior, proposed);
                    let trusted = posterior.log_evidence() - reached > 0.25 * promised;
                    radius = if trusted { WIDEST_STEP.min(2.0 * radius) } else { radius / 4.0 };
                    unfinished = !trusted && promised > options.tolerance;
                }
            }
            converged = !unfinished && posterior.log_evidence() - before < options.tolerance;
            iterations += 1;
        }
        let report = PaperReport::of(&posterior, converged, iterations, boundary(&posterior));
        (posterior, report)
    }
}

fn boundary(posterior: &Posterior) -> Option<Boundary> {
    let tallies = &posterior.observed.tallies;
    let fitted: f64 =
        posterior.seen().iter().zip(&posterior.prior_variances).map(|(seen, k)| seen * k).sum();
    if fitted < 1e-2 {
        Some(Boundary::NoSignal)
    } else if tallies.squares() == 0.0 && fitted > tallies.all().len() as f64 - 1e-2 {
        Some(Boundary::NoNoise)
    } else {
        (posterior.hyperparameters.gamma == 0.0).then_some(Boundary::NoSmoothness)
    }
}
