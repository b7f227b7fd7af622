//! The M step for α and γ, by the binary search of Appendix B. O(N) for each halving.
//!
//! The maximum lies on the segment (A3), α E[fᵀf] + γ E[fᵀL²ⁿf] = N. With t the second term's share,
//! and u_j = λ_j²ⁿ E[fᵀf] / E[fᵀL²ⁿf], the derivative (A6) along it is a multiple of
//! Σ (u_j − 1) / (1 − t + t u_j), which falls as t grows.

use gsp_core::numeric::simd::{LANES, vectorized};

/// α and γ, given λ²ⁿ and the expectations (18) and (19).
pub(super) fn maximise(powers: &[f64], energy: f64, roughness: f64) -> (f64, f64) {
    let nodes = powers.len() as f64;
    // Case II: Δ of (A5) is not positive, and the end Q of the segment is best.
    if powers.iter().sum::<f64>() / nodes * energy <= roughness {
        return (nodes / energy, 0.0);
    }
    let ratio = energy / roughness.max(1e-100 * energy * powers[powers.len() - 1]);
    // Padding with u = 1 adds nothing to the sum.
    let mut relative: Vec<f64> = powers.iter().map(|power| power * ratio).collect();
    relative.resize(powers.len().next_multiple_of(LANES), 1.0);
    // Halving the logarithm of t / (1 − t) resolves both ends of the segment.
    let (mut low, mut high) = (-64.0, 64.0);
    vectorized(
        #[inline(always)]
        || {
            while high - low > 1e-11 {
                let middle: f64 = 0.5 * (low + high);
                let (odds, mut slopes) = (middle.exp(), [0.0; LANES]);
                for chunk in relative.as_chunks::<LANES>().0 {
                    for lane in 0..LANES {
                        slopes[lane] += (chunk[lane] - 1.0) / (1.0 + odds * chunk[lane]);
                    }
                }
                *(if slopes.iter().sum::<f64>() > 0.0 { &mut low } else { &mut high }) = middle;
            }
        },
    );
    let alpha = nodes / energy / (1.0 + low.exp());
    (alpha, alpha * low.exp() * ratio)
}
