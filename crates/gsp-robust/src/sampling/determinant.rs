//! The pseudo-determinant of H, by rank-one updates.
//!
//! While a row can still raise the rank, it multiplies the pseudo-determinant by its squared
//! distance from the span of the rows chosen: pivoted QR. Afterwards it multiplies it by one plus
//! its leverage w uᵀ H⁻¹ u, which Sherman and Morrison's formula keeps up to date.

use super::NEGLIGIBLE;
use crate::Error;
use faer::Mat;
use gsp_core::Band;
use gsp_core::numeric::dense::{self, Cholesky};
use gsp_core::numeric::simd::{LANES, add_scaled, dot, vectorized};
use rayon::prelude::*;

pub(super) struct Determinant<'a> {
    pub band: &'a Band,
    pub weights: &'a [f64],
    /// H
    pub information: Mat<f64>,
    /// An orthonormal basis of the rows chosen.
    pub span: Vec<Vec<f64>>,
    /// w times each row's squared distance from the span.
    pub distances: Vec<f64>,
    floor: f64,
    /// H⁻¹ on the span and every node's leverage, once they are needed.
    leverages: Option<(Mat<f64>, Vec<f64>)>,
}

impl<'a> Determinant<'a> {
    pub fn new(band: &'a Band, weights: &'a [f64]) -> Self {
        let distances: Vec<f64> = weights.iter().enumerate().map(|(i, w)| w * dot(band.row(i), band.row(i))).collect();
        let floor = NEGLIGIBLE * distances.iter().copied().fold(0.0, f64::max);
        let information = Mat::zeros(band.bandwidth(), band.bandwidth());
        Self { band, weights, information, span: Vec::new(), distances, floor, leverages: None }
    }

    pub fn raises_rank(&self, node: usize) -> bool {
        self.span.len() < self.band.bandwidth() && self.distances[node] > self.floor
    }

    pub fn scores(&mut self, candidates: &[usize]) -> Result<Vec<f64>, Error> {
        if candidates.iter().any(|&node| self.raises_rank(node)) {
            return Ok(candidates.iter().map(|&node| self.distances[node]).collect());
        }
        if self.leverages.is_none() {
            // The identity off the span makes H invertible and leaves it alone on the span.
            let width = self.band.bandwidth();
            let mut completed = &self.information + Mat::<f64>::identity(width, width);
            self.span.iter().for_each(|direction| dense::add_gram(completed.as_mut(), -1.0, dense::column(direction)));
            let factor = Cholesky::new(completed).ok_or(gsp_core::Error::Numerical("the choice of sensors"))?;
            let mut leverages = dense::row_squares(&factor.whiten(self.band.vectors()));
            leverages.iter_mut().zip(self.weights).for_each(|(leverage, weight)| *leverage *= weight);
            self.leverages = Some((factor.inverse(), leverages));
        }
        Ok(self.leverages.iter().flat_map(|(_, leverages)| candidates.iter().map(|&node| leverages[node])).collect())
    }

    pub fn add(&mut self, node: usize) {
        let (row, weight) = (self.band.row(node), self.weights[node]);
        dense::add_gram(self.information.as_mut(), weight, dense::column(row));
        if self.raises_rank(node) {
            let mut direction = row.to_vec();
            for known in self.span.iter().chain(&self.span) {
                let overlap = dot(known, &direction);
                add_scaled(&mut direction, -overlap, known);
            }
            let length = dot(&direction, &direction).sqrt();
            direction.iter_mut().for_each(|entry| *entry /= length);
            take_overlaps(self.band, self.weights, &direction, 1.0, &mut self.distances);
            self.span.push(direction);
            self.leverages = None;
        } else if let Some((inverse, leverages)) = &mut self.leverages {
            let direction = dense::apply(inverse.as_ref(), row);
            let share = weight / (1.0 + weight * dot(row, &direction));
            dense::add_product(inverse.as_mut(), -share, dense::column(&direction), dense::column(&direction).transpose());
            take_overlaps(self.band, self.weights, &direction, share, leverages);
        }
    }
}

/// Takes `share` · w_i (u_i · `direction`)² from each node's score.
fn take_overlaps(band: &Band, weights: &[f64], direction: &[f64], share: f64, scores: &mut [f64]) {
    let (rows, mut padded) = (((1 << 16) / band.bandwidth() + 1).next_multiple_of(LANES), direction.to_vec());
    padded.resize(direction.len().next_multiple_of(LANES), 0.0);
    scores.par_chunks_mut(rows).enumerate().for_each(|(chunk, scores)| {
        vectorized(
            #[inline(always)]
            || {
                for (first, scores) in (chunk * rows..).step_by(LANES).zip(scores.chunks_mut(LANES)) {
                    let overlaps = band.rows_times(std::array::from_fn(|lane| first + lane.min(scores.len() - 1)), padded.as_chunks().0);
                    for ((score, weight), overlap) in scores.iter_mut().zip(&weights[first..]).zip(overlaps) {
                        *score -= share * weight * overlap * overlap;
                    }
                }
            },
        );
    });
}
