//! The pseudo-determinant of H, by rank-one updates.
//!
//! While a row can still raise the rank, it multiplies the pseudo-determinant by its squared
//! distance from the span of the rows chosen: pivoted QR. Afterwards it multiplies it by one plus
//! its leverage w uᵀ H⁻¹ u, which Sherman and Morrison's formula keeps up to date.

use super::NEGLIGIBLE;
use crate::Error;
use faer::Mat;
use gsp_core::Band;
use gsp_core::numeric::columns;
use gsp_core::numeric::dense::{self, Cholesky};
use gsp_core::numeric::simd::{LANES, dot};
use rayon::prelude::*;

const CHUNK: usize = 256;

pub(super) struct Determinant<'a> {
    pub band: &'a Band,
    pub weights: &'a [f64],
    chosen: Vec<usize>,
    /// An orthonormal basis of the rows chosen in its first `rank` columns, padded as they are.
    span: Mat<f64>,
    pub rank: usize,
    /// w times each row's squared distance from the span.
    pub distances: Vec<f64>,
    floor: f64,
    /// H⁻¹ on the span and every node's leverage, once they are needed.
    leverages: Option<(Mat<f64>, Vec<f64>)>,
}

impl<'a> Determinant<'a> {
    pub fn new(band: &'a Band, weights: &'a [f64]) -> Self {
        let distances: Vec<f64> =
            weights.iter().enumerate().map(|(i, w)| w * dot(band.row(i), band.row(i))).collect();
        let floor = NEGLIGIBLE * distances.iter().copied().fold(0.0, f64::max);
        let span = Mat::zeros(band.bandwidth().next_multiple_of(LANES), band.bandwidth());
        Self { band, weights, chosen: Vec::new(), span, rank: 0, distances, floor, leverages: None }
    }

    /// H
    pub fn information(&self) -> Mat<f64> {
        let entry = |j: usize, k: usize| {
            self.weights[self.chosen[k]].sqrt() * self.band.row(self.chosen[k])[j]
        };
        dense::gram(Mat::from_fn(self.band.bandwidth(), self.chosen.len(), entry).as_ref())
    }

    pub fn raises_rank(&self, node: usize) -> bool {
        self.rank < self.band.bandwidth() && self.distances[node] > self.floor
    }

    pub fn scores(&mut self, candidates: &[usize]) -> Result<Vec<f64>, Error> {
        if candidates.iter().any(|&node| self.raises_rank(node)) {
            return Ok(candidates.iter().map(|&node| self.distances[node]).collect());
        }
        if self.leverages.is_none() {
            // The identity off the span makes H invertible and leaves it alone on the span.
            let width = self.band.bandwidth();
            let mut completed = self.information() + Mat::<f64>::identity(width, width);
            dense::add_gram(completed.as_mut(), -1.0, self.span.submatrix(0, 0, width, self.rank));
            let factor = Cholesky::new(completed)
                .ok_or(gsp_core::Error::Numerical("the choice of sensors"))?;
            let mut leverages = dense::row_squares(&factor.whiten(self.band.vectors()));
            leverages
                .iter_mut()
                .zip(self.weights)
                .for_each(|(leverage, weight)| *leverage *= weight);
            self.leverages = Some((factor.inverse(), leverages));
        }
        Ok(self
            .leverages
            .iter()
            .flat_map(|(_, leverages)| candidates.iter().map(|&node| leverages[node]))
            .collect())
    }

    pub fn add(&mut self, node: usize) {
        let (row, weight) = (self.band.row(node), self.weights[node]);
        self.chosen.push(node);
        if self.raises_rank(node) {
            let (mut direction, mut overlaps) =
                (self.band.padded_rows().col_as_slice(node).to_vec(), vec![0.0; self.rank]);
            for _ in 0..2 {
                columns::products(&self.span, |k| k, &direction, &mut overlaps);
                overlaps.iter_mut().for_each(|overlap| *overlap = -*overlap);
                columns::add_scaled(&self.span, |k| k, &overlaps, &mut direction);
            }
            let length = dot(&direction, &direction).sqrt();
            direction.iter_mut().for_each(|entry| *entry /= length);
            take_overlaps(self.band, self.weights, &direction, 1.0, &mut self.distances);
            self.span.col_as_slice_mut(self.rank).copy_from_slice(&direction);
            (self.rank, self.leverages) = (self.rank + 1, None);
        } else if let Some((inverse, leverages)) = &mut self.leverages {
            let direction = dense::apply(inverse.as_ref(), row);
            let share = weight / (1.0 + weight * dot(row, &direction));
            dense::add_product(
                inverse.as_mut(),
                -share,
                dense::column(&direction),
                dense::column(&direction).transpose(),
            );
            take_overlaps(self.band, self.weights, &direction, share, leverages);
        }
    }
}

/// Takes `share` · w_i (u_i · `direction`)² from each node's score.
fn take_overlaps(band: &Band, weights: &[f64], direction: &[f64], share: f64, scores: &mut [f64]) {
    let mut padded = direction.to_vec();
    padded.resize(band.padded_rows().nrows(), 0.0);
    let of_chunk = |(chunk, (scores, weights)): (usize, (&mut [f64], &[f64]))| {
        let mut overlaps = [0.0; CHUNK];
        columns::products(
            band.padded_rows(),
            |k| chunk * CHUNK + k,
            &padded,
            &mut overlaps[..scores.len()],
        );
        for ((score, weight), overlap) in scores.iter_mut().zip(weights).zip(&overlaps) {
            *score -= share * weight * overlap * overlap;
        }
    };
    let least = (1 << 16) / (CHUNK * padded.len()) + 1;
    scores
        .par_chunks_mut(CHUNK)
        .zip(weights.par_chunks(CHUNK))
        .enumerate()
        .with_min_len(least)
        .for_each(of_chunk);
}
