//! The strategies that need the eigenvalues λ_j of H.
//!
//! With z the candidate's weighted row in H's eigenvectors, and ρ² its squared distance from their
//! span, the eigenvalues of H + z zᵀ are the roots of 1 + Σ z_j² / (λ_j − x) − ρ² / x.

use super::Strategy;
use super::determinant::Determinant;
use crate::Error;
use gsp_core::numeric::dense;
use rayon::prelude::*;

const BATCH: usize = 512;

pub(super) fn scores(
    set: &Determinant,
    candidates: &[usize],
    strategy: Strategy,
) -> Result<Vec<f64>, Error> {
    let (rank, width) = (set.rank, set.band.bandwidth());
    let (values, vectors) = dense::eigen(set.information())?;
    let (values, vectors) = (&values[width - rank..], vectors.subcols(width - rank, rank));
    let growing = candidates.iter().any(|&node| set.raises_rank(node));
    let of_batch = |batch: &[usize]| {
        let turned =
            dense::product(vectors.transpose(), dense::rows(set.band.vectors(), batch).transpose());
        let mut to_beat = 0.0f64;
        let score = |(k, &node): (usize, &usize)| {
            if growing && !set.raises_rank(node) {
                return f64::NEG_INFINITY;
            }
            let distance = if growing { set.distances[node] } else { 0.0 };
            let terms = || {
                turned
                    .col_as_slice(k)
                    .iter()
                    .zip(values)
                    .map(|(z, &value)| (set.weights[node] * z * z, value))
            };
            if strategy == Strategy::MinMsd {
                let leverage: f64 = terms().map(|(square, value)| square / value).sum();
                // The trace grows by the inverse of the first score, and falls by the second.
                let fall = if growing {
                    distance
                } else {
                    terms().map(|(square, value)| square / (value * value)).sum()
                };
                return fall / (1.0 + leverage);
            }
            let below_root = |x: f64| {
                1.0 + terms().map(|(square, value)| square / (value - x)).sum::<f64>()
                    < distance / x
            };
            let first = values.first().copied().unwrap_or(0.0);
            let reach = first + distance + terms().map(|(square, _)| square).sum::<f64>();
            let (mut low, next) =
                if growing { (0.0, values.first()) } else { (first, values.get(1)) };
            let mut high = next.copied().unwrap_or(reach);
            // Most candidates fall short of the best so far, which one evaluation shows.
            let bar = to_beat * (1.0 - 1e-6);
            if bar >= high || bar > low && !below_root(bar) {
                return low;
            }
            while high - low > 1e-12 * high && high > f64::MIN_POSITIVE {
                let middle = 0.5 * (low + high);
                *(if below_root(middle) { &mut low } else { &mut high }) = middle;
            }
            to_beat = to_beat.max(low);
            low
        };
        batch.iter().enumerate().map(score).collect::<Vec<_>>()
    };
    Ok(candidates.par_chunks(BATCH).flat_map_iter(of_batch).collect())
}
