//! Anis 2016. With (σ, ψ) the smallest eigenpair of (Lᵏ)ᵀLᵏ on the unread nodes, σ^(1/2k)
//! estimates the set's cut-off frequency, and the next node has the largest ψ². O(N³) a node.
//!
//! The pair comes from the singular values of Lᵏ's unread columns, since squaring would lose it to
//! rounding. Recovery is least squares on the frequencies below the cut-off; a band as wide as the
//! set would amplify the noise.

use crate::{Baseline, Error, inverse};
use faer::Mat;
use gsp_core::numeric::{dense, statistics::first_best};

/// k
const ORDER: i32 = 4;

/// The cut-off over λmax, and ψ on the `unread` nodes.
fn smoothest(baseline: &Baseline, unread: &[usize]) -> Result<(f64, Vec<f64>), Error> {
    // Lᵏ = V Λᵏ Vᵀ, and the first V changes no singular value.
    let (vectors, frequencies) = (baseline.spectrum.vectors(), &baseline.frequencies);
    let columns = Mat::from_fn(frequencies.len(), unread.len(), |j, i| {
        frequencies[j].powi(ORDER) * vectors[(unread[i], j)]
    });
    let (values, right) = dense::right_singular(columns.as_ref())?;
    Ok((
        values[unread.len() - 1].powf(1.0 / f64::from(ORDER)),
        right.col_as_slice(unread.len() - 1).to_vec(),
    ))
}

pub(crate) fn select(baseline: &Baseline, count: usize) -> Result<Vec<usize>, Error> {
    let mut chosen = Vec::new();
    while chosen.len() < count {
        let unread = baseline.unread(&chosen);
        // With nothing read ψ is constant, and all nodes tie.
        let squares = if chosen.is_empty() {
            vec![1.0]
        } else {
            smoothest(baseline, &unread)?.1.iter().map(|psi| psi * psi).collect()
        };
        chosen.push(unread[first_best(&squares).unwrap_or(0)]);
    }
    Ok(chosen)
}

pub(crate) fn recovery(baseline: &Baseline, nodes: &[usize]) -> Result<Mat<f64>, Error> {
    let unread = baseline.unread(nodes);
    let cutoff = if unread.is_empty() { f64::INFINITY } else { smoothest(baseline, &unread)?.0 };
    let bandwidth = baseline
        .frequencies
        .partition_point(|&at| at < cutoff * (1.0 - 1e-9))
        .clamp(1, nodes.len());
    let band = baseline.spectrum.vectors().subcols(0, bandwidth);
    let at_nodes = dense::rows(band, nodes);
    let solution =
        dense::product(inverse(dense::gram(at_nodes.transpose()))?.as_ref(), at_nodes.transpose());
    Ok(dense::product(band, solution.as_ref()))
}
