//! Greedy choice of readings under a Gaussian posterior with covariance C.
//!
//! A reading at s with noise variance η takes c cᵀ / (C_ss + η) from C, where c = C e_s. The total
//! variance, weighted by w, falls by Σ w_i c_i² / (C_ss + η). A pick costs one pass over the block
//! of C that is held.

use super::simd::{add_scaled, dot, vectorized};
use super::statistics::first_best;
use faer::Mat;

/// A node that may be read.
#[derive(Clone, Copy, Debug)]
pub struct Candidate {
    /// Its own row in the block of C.
    pub row: usize,
    /// The variance of a reading about the value that C describes.
    pub noise: f64,
    /// The part of `noise` that may be the node's own signal, which its first reading reveals too.
    pub revealed: f64,
    /// The price of a reading; infinite where none may be taken.
    pub cost: f64,
}

/// What one reading does.
#[derive(Clone, Copy, Debug)]
pub struct Effect {
    /// The variance at the node beforehand.
    pub variance: f64,
    /// The fall in total variance.
    pub removed: f64,
}

/// Columns of C for some candidates, on rows that stand for all the nodes.
pub struct Pool {
    /// Rows are scaled by √w, which makes the fall in variance a plain squared length.
    block: Mat<f64>,
    root_weights: Vec<f64>,
    squares: Vec<f64>,
    pub candidates: Vec<Candidate>,
}

impl Pool {
    /// `weights`, which are positive, say how many nodes each row of `block` stands for.
    pub fn new(mut block: Mat<f64>, weights: &[f64], candidates: Vec<Candidate>) -> Self {
        let root_weights: Vec<f64> = weights.iter().map(|weight| weight.sqrt()).collect();
        let mut squares = vec![0.0; candidates.len()];
        vectorized(
            #[inline(always)]
            || {
                for (j, square) in squares.iter_mut().enumerate() {
                    let column = block.col_as_slice_mut(j);
                    for (entry, root) in column.iter_mut().zip(&root_weights) {
                        *entry *= root;
                    }
                    *square = dot(column, column);
                }
            },
        );
        Self { block, root_weights, squares, candidates }
    }

    pub fn effect(&self, index: usize) -> Effect {
        let Candidate { row, noise, revealed, .. } = self.candidates[index];
        let variance = (self.block[(row, index)] / self.root_weights[row]).max(0.0);
        let square = self.squares[index] + revealed * (2.0 * variance + revealed);
        Effect { variance, removed: square / (variance + noise) }
    }

    /// The open candidate with the most `merit` for its cost.
    pub fn best(&self, merit: impl Fn(Effect) -> f64) -> Option<usize> {
        let score = |(index, candidate): (usize, &Candidate)| match candidate.cost {
            f64::INFINITY => f64::NEG_INFINITY,
            cost => merit(self.effect(index)) / cost,
        };
        first_best(&self.candidates.iter().enumerate().map(score).collect::<Vec<_>>())
    }

    /// Conditions C on a reading of a candidate.
    pub fn read(&mut self, index: usize) {
        let spread = self.effect(index).variance + self.candidates[index].noise;
        self.candidates[index].revealed = 0.0;
        let chosen = self.block.col_as_slice(index).to_vec();
        vectorized(
            #[inline(always)]
            || {
                for (j, candidate) in self.candidates.iter().enumerate() {
                    let shared = chosen[candidate.row] / self.root_weights[candidate.row];
                    let column = self.block.col_as_slice_mut(j);
                    add_scaled(column, -shared / spread, &chosen);
                    self.squares[j] = dot(column, column);
                }
            },
        );
    }
}
