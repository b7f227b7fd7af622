//! Conjugate gradients on A = Laplacian + diagonal, scaled to Â = D^−½ A D^−½ with a unit diagonal.
//!
//! The graphs whose factors fill in are the well-connected ones, on which a few dozen products with
//! A suffice.
//!
//! - ln det Â = E zᵀ ln(Â) z over random signs z, by Gauss quadrature on the tridiagonal matrix
//!   that the iteration's own coefficients make (stochastic Lanczos quadrature).
//! - For x ~ N(0, A⁻¹), (A⁻¹)_ii = 1 / A_ii + Var(x_i − (A x)_i / A_ii). Only the second term is
//!   sampled, so the estimate is positive and its error a fraction of the truth.

use crate::numeric::dense;
use crate::numeric::random::{normal, stream};
use crate::numeric::simd::{LANES, Lanes, subtract_product, vectorized};
use crate::{Error, SparseMatrix};
use faer::Mat;
use rand::RngExt;
use rayon::prelude::*;
use std::array::from_fn;
use std::sync::OnceLock;

const TOLERANCE: f64 = 1e-10;
/// For probes and samples, whose own scatter is far larger.
const ROUGH_TOLERANCE: f64 = 1e-5;
const MOST_STEPS: usize = 5000;
const PROBES: usize = 16;
const SAMPLES: usize = 64;
const QUADRATURE_POINTS: usize = 150;

pub(super) struct ConjugateGradients {
    scaled: SparseMatrix,
    /// D^½
    roots: Vec<f64>,
    log_determinant: OnceLock<f64>,
}

/// The length of a step, and the share of its direction that the next one keeps.
type Step<const W: usize> = ([f64; W], [f64; W]);

impl ConjugateGradients {
    pub fn new(matrix: SparseMatrix) -> Result<Self, Error> {
        let roots: Vec<f64> = matrix.diagonal().iter().map(|entry| entry.sqrt()).collect();
        let scaled = matrix.map(|i, j, value| value / (roots[i] * roots[j]));
        let solver = Self { scaled, roots, log_determinant: OnceLock::new() };
        // One trial with a random right-hand side shows that later solves will converge.
        let mut signs = solver.signs::<1>(0);
        if solver.iterate(&mut signs, TOLERANCE).len() > MOST_STEPS / 2
            || !signs.iter().all(|x| x[0].is_finite())
        {
            return Err(Error::Numerical("the iterative solver"));
        }
        Ok(solver)
    }

    pub fn solve<const W: usize>(&self, right: &mut [[f64; W]]) {
        let unscale = |rows: &mut [[f64; W]]| {
            rows.iter_mut().zip(&self.roots).for_each(|(row, root)| *row = row.map(|x| x / root));
        };
        unscale(right);
        self.iterate(right, TOLERANCE);
        unscale(right);
    }

    fn signs<const W: usize>(&self, batch: usize) -> Vec<[f64; W]> {
        let mut stream = stream(1, batch as u64);
        self.roots.iter().map(|_| from_fn(|_| if stream.random() { 1.0 } else { -1.0 })).collect()
    }

    /// Replaces b with Â⁻¹ b.
    fn iterate<const W: usize>(&self, x: &mut [[f64; W]], tolerance: f64) -> Vec<Step<W>> {
        let (mut residual, mut direction, mut image) = (x.to_vec(), x.to_vec(), x.to_vec());
        x.fill([0.0; W]);
        let mut steps = Vec::new();
        vectorized(
            #[inline(always)]
            || {
                let mut squares = dot(&residual, &residual);
                let goal = squares.map(|square| square * tolerance * tolerance);
                while steps.len() < MOST_STEPS && (0..W).any(|lane| squares[lane] > goal[lane]) {
                    for (i, row) in image.iter_mut().enumerate() {
                        let mut sum = [0.0; W];
                        for (j, value) in self.scaled.row(i) {
                            subtract_product(&mut sum, [-value; W], direction[j]);
                        }
                        *row = sum;
                    }
                    let (curvature, before) = (dot(&direction, &image), squares);
                    let ratio = |above: [f64; W], below: [f64; W]| -> [f64; W] {
                        from_fn(|l| if before[l] > goal[l] { above[l] / below[l] } else { 0.0 })
                    };
                    let length = ratio(before, curvature);
                    let backwards = length.map(|value| -value);
                    for i in 0..x.len() {
                        subtract_product(&mut x[i], backwards, direction[i]);
                        subtract_product(&mut residual[i], length, image[i]);
                    }
                    squares = dot(&residual, &residual);
                    let kept = ratio(squares, before);
                    for (direction, residual) in direction.iter_mut().zip(&residual) {
                        for lane in 0..W {
                            direction[lane] = residual[lane] + kept[lane] * direction[lane];
                        }
                    }
                    steps.push((length, kept));
                }
            },
        );
        steps
    }

    pub fn log_determinant(&self) -> f64 {
        *self.log_determinant.get_or_init(|| {
            let of_batch = |batch| {
                let steps = self.iterate(&mut self.signs::<LANES>(batch), ROUGH_TOLERANCE);
                (0..LANES).map(|lane| mean_logarithm(&steps, lane)).sum()
            };
            let sums: Vec<f64> = (0..PROBES / LANES).into_par_iter().map(of_batch).collect();
            let of_diagonal: f64 = self.roots.iter().map(|root| 2.0 * root.ln()).sum();
            of_diagonal + sums.iter().sum::<f64>() * self.roots.len() as f64 / PROBES as f64
        })
    }

    pub fn inverse_diagonal(&self) -> Vec<f64> {
        let of_batch = |batch: usize| -> Vec<f64> {
            let forcing = self.forcing(batch);
            let mut sample = forcing.clone();
            self.iterate(&mut sample, ROUGH_TOLERANCE);
            let square = |(x, b): (&Lanes, &Lanes)| (0..LANES).map(|l| (x[l] - b[l]).powi(2)).sum();
            sample.iter().zip(&forcing).map(square).collect()
        };
        let batches: Vec<_> = (0..SAMPLES / LANES).into_par_iter().map(of_batch).collect();
        let sampled = |i: usize| batches.iter().map(|sums| sums[i]).sum::<f64>() / SAMPLES as f64;
        self.roots.iter().enumerate().map(|(i, root)| (1.0 + sampled(i)) / (root * root)).collect()
    }

    /// Draws from N(0, Â): one normal for each edge, and one for what is left on each diagonal.
    fn forcing(&self, batch: usize) -> Vec<Lanes> {
        let mut stream = stream(2, batch as u64);
        let mut draw = || -> Lanes { from_fn(|_| normal(&mut stream)) };
        let mut forcing = vec![[0.0; LANES]; self.roots.len()];
        for (i, root) in self.roots.iter().enumerate() {
            let excess = self.scaled.row_times(i, &self.roots) / root;
            subtract_product(&mut forcing[i], [excess.max(0.0).sqrt(); LANES], draw());
            for (j, value) in self.scaled.row(i).take_while(|&(j, _)| j < i) {
                let (flow, root_weight) = (draw(), (-value * root * self.roots[j]).sqrt());
                subtract_product(&mut forcing[i], [root_weight / root; LANES], flow);
                subtract_product(&mut forcing[j], [-root_weight / self.roots[j]; LANES], flow);
            }
        }
        forcing
    }
}

#[inline(always)]
fn dot<const W: usize>(left: &[[f64; W]], right: &[[f64; W]]) -> [f64; W] {
    let mut negated = [0.0; W];
    for (&a, &b) in left.iter().zip(right) {
        subtract_product(&mut negated, a, b);
    }
    negated.map(|sum| -sum)
}

/// zᵀ ln(Â) z / zᵀz for the right-hand side z of one lane.
fn mean_logarithm(steps: &[Step<LANES>], lane: usize) -> f64 {
    let size = steps.iter().take(QUADRATURE_POINTS).take_while(|step| step.0[lane] > 0.0).count();
    let mut tridiagonal = Mat::zeros(size, size);
    for (k, (length, kept)) in steps[..size].iter().enumerate() {
        tridiagonal[(k, k)] += 1.0 / length[lane];
        if k + 1 < size {
            tridiagonal[(k + 1, k + 1)] = kept[lane] / length[lane];
            tridiagonal[(k + 1, k)] = kept[lane].sqrt() / length[lane];
        }
    }
    let Ok((points, vectors)) = dense::eigen(tridiagonal) else { return 0.0 };
    (0..size).map(|k| vectors[(0, k)].powi(2) * points[k].max(f64::EPSILON).ln()).sum()
}
