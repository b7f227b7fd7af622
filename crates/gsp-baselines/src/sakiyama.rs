//! Sakiyama 2019. With T = g(L) as a Chebyshev polynomial of degree 12, A = |T|, c the sum of A's
//! columns already chosen and η the mean of c, the next node maximises Σ_j A_ij max(η − c_j, 0).
//! Recovery is Z_·S Z_SS⁻¹ y with Z = T¹². O(N³).
//!
//! g(λ) = exp(−0.5 λ / λmax). Without λmax, as the sampling paper prints it, Z_SS is singular.

use crate::{Baseline, Error, block, inverse};
use faer::Mat;
use gsp_core::Chebyshev;
use gsp_core::numeric::dense;
use gsp_core::numeric::simd::{add_scaled, dot};
use gsp_core::numeric::statistics::{first_best, mean};

/// τ, P and k.
const DECAY: f64 = 0.5;
const DEGREE: usize = 12;
const RECOVERY_ORDER: i32 = 12;

fn localisation(baseline: &Baseline, power: i32) -> Result<Mat<f64>, Error> {
    let polynomial = Chebyshev::new(|at| (-DECAY * at).exp(), 1.0, DEGREE)?;
    Ok(baseline.matrix(|at| polynomial.response(at).powi(power)))
}

pub(crate) fn select(baseline: &Baseline, count: usize) -> Result<Vec<usize>, Error> {
    let operator = localisation(baseline, 1)?;
    let reaches: Vec<Vec<f64>> = operator
        .col_iter()
        .map(|column| column.iter().map(|entry| entry.abs()).collect())
        .collect();
    let (mut chosen, mut cover) = (Vec::new(), vec![0.0; reaches.len()]);
    while chosen.len() < count {
        let level = if chosen.is_empty() { 1.0 } else { mean(&cover) };
        let lacking: Vec<f64> = cover.iter().map(|covered| (level - covered).max(0.0)).collect();
        let unread = baseline.unread(&chosen);
        let node = unread[first_best(
            &unread.iter().map(|&node| dot(&reaches[node], &lacking)).collect::<Vec<_>>(),
        )
        .unwrap_or(0)];
        add_scaled(&mut cover, 1.0, &reaches[node]);
        chosen.push(node);
    }
    Ok(chosen)
}

pub(crate) fn recovery(baseline: &Baseline, nodes: &[usize]) -> Result<Mat<f64>, Error> {
    let kernel = localisation(baseline, RECOVERY_ORDER)?;
    Ok(dense::product(
        dense::rows(kernel.as_ref(), nodes).transpose(),
        inverse(block(&kernel, nodes, nodes))?.as_ref(),
    ))
}
