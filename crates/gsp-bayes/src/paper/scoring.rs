//! The acceleration of EM: a Newton step on the evidence in ln α, ln γ and ln β.
//!
//! Plain EM crawls when few nodes are read. The E step already holds the evidence's gradient, which
//! is (21)-(23), and its curvature is near the average information ½ u_aᵀ A⁻¹ u_b, where
//! u_a = (∂A / ∂a) A⁻¹ ȳ. The step costs O(mN) more.

use super::{Hyperparameters, Posterior};
use faer::Mat;
use gsp_core::numeric::dense;

/// The best hyperparameters of the quadratic model within a factor e^`radius`, and the gain in log
/// evidence that the model promises.
pub(super) fn step(posterior: &Posterior, radius: f64) -> (Hyperparameters, f64) {
    let Hyperparameters { alpha, gamma, beta } = posterior.hyperparameters;
    let (observed, k, pull) = (&posterior.observed, &posterior.prior_variances, &posterior.pull);
    let (mut gradient, mut fitted) = ([0.0; 3], 0.0);
    let mut shifts = Mat::zeros(k.len(), 2);
    for (j, seen) in posterior.seen().into_iter().enumerate() {
        for (a, precision) in [alpha, gamma * observed.prior.roughness[j]].into_iter().enumerate() {
            let change = -(precision * k[j]) * k[j];
            gradient[a] += 0.5 * change * (pull[j] * pull[j] - seen);
            shifts[(j, a)] = change * pull[j];
        }
        fitted += k[j] * seen;
    }
    let scatter = beta * observed.tallies.squares();
    gradient[2] = 0.5 * (observed.tallies.total() - fitted - posterior.misfit() - scatter);

    let of_prior = dense::product(observed.basis.transpose(), shifts.as_ref());
    let of_noise = |i: usize| -posterior.noise[i] * posterior.weights[i];
    let mut u =
        Mat::from_fn(
            of_prior.nrows(),
            3,
            |i, a| if a < 2 { of_prior[(i, a)] } else { of_noise(i) },
        );
    dense::forward(posterior.factor.lower(), u.as_mut());
    let mut curvature = dense::gram(u.transpose()) * faer::Scale(0.5);
    curvature[(2, 2)] += 0.5 * scatter;

    // Coordinate ascent in the box. The damping stills directions that the readings do not see.
    let mut moves = [0.0; 3];
    let slope = |moves: &[f64; 3], a: usize| {
        gradient[a] - (0..3).map(|b| curvature[(a, b)] * moves[b]).sum::<f64>()
    };
    for a in (0..3).cycle().take(150) {
        let change = (slope(&moves, a) - 1e-6 * moves[a]) / (curvature[(a, a)] + 1e-6);
        moves[a] = (moves[a] + change).clamp(-radius, radius);
    }
    let promised = (0..3).map(|a| 0.5 * moves[a] * (gradient[a] + slope(&moves, a))).sum();
    let [alpha, gamma, beta] =
        [alpha * moves[0].exp(), gamma * moves[1].exp(), beta * moves[2].exp()];
    (Hyperparameters { alpha, gamma, beta }, promised)
}
