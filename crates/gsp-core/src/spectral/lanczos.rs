//! The lowest eigenpairs of a large connected graph: block Lanczos with thick restarts on
//! (L + σI)⁻¹, away from the constant vector.
//!
//! A block of b vectors finds at most b copies of a repeated eigenvalue, so a run that finds b
//! copies of one is repeated with a wider block. For k pairs the cost is about 4k solves and
//! O(N k²) in orthogonalisation.

use super::eigenpairs::Eigenpairs;
use crate::numeric::random::{self, Stream};
use crate::numeric::{check, dense, statistics::mean};
use crate::{Analysis, Error, Solver, SparseMatrix};
use faer::Mat;
use rayon::prelude::*;

/// The residual at which a pair is accepted, relative to its eigenvalue.
const TOLERANCE: f64 = 1e-9;
const MOST_RESTARTS: usize = 200;

/// Whether this beats a full decomposition.
pub(super) fn pays(nodes: usize, count: usize) -> bool {
    nodes > 5 * count + 200
}

pub(super) fn lowest(laplacian: &SparseMatrix, count: usize) -> Result<Eigenpairs, Error> {
    let nodes = laplacian.size();
    let mut vectors = Mat::full(nodes, count, (nodes as f64).sqrt().recip());
    if count == 1 {
        return Ok((vec![0.0], vectors));
    }
    check::memory(nodes as f64 * (6 * count + 100) as f64, || {
        format!("a band of {count} frequencies on {nodes} nodes")
    })?;
    // Below the wanted eigenvalues even on a path, whose k-th is (πk / N)².
    let (degree, shift) =
        (mean(&laplacian.diagonal()), 0.01 * (count as f64 / nodes as f64).powi(2));
    let shifted = laplacian.shifted(1.0 / degree, |_| shift.max(1e-11));
    let solver = Analysis::new(&shifted).solver(shifted)?;
    let mut width = 4;
    let found = loop {
        let (inverse_values, found) = Krylov::new(&solver, nodes, count - 1, width).converge()?;
        let copies = inverse_values.chunk_by(|a, b| a - b <= 1e-6 * a).map(<[f64]>::len);
        // Missing copies of the last eigenvalue would fall outside the band anyway.
        if copies.rev().skip(1).all(|copies| copies < width) {
            break found;
        }
        width = (4 * width).min(count);
    };
    vectors.subcols_mut(1, count - 1).copy_from(found);
    let quotient = |j: usize| {
        let vector = vectors.col_as_slice(j);
        (0..nodes).map(|i| vector[i] * laplacian.row_times(i, vector)).sum::<f64>()
    };
    let mut values: Vec<f64> = (0..count).into_par_iter().map(quotient).collect();
    (1..count).for_each(|j| values[j] = values[j].max(values[j - 1]));
    Ok((values, vectors))
}

/// An orthonormal basis Q and the projection Qᵀ (L + σI)⁻¹ Q. The operator has been applied to all
/// but the last block of Q.
struct Krylov<'a> {
    solver: &'a Solver,
    wanted: usize,
    width: usize,
    basis: Mat<f64>,
    projection: Mat<f64>,
    stream: Stream,
}

impl<'a> Krylov<'a> {
    fn new(solver: &'a Solver, nodes: usize, wanted: usize, width: usize) -> Self {
        let room = (4 * wanted + 40 + 4 * width).min(nodes - 1);
        let (mut basis, mut stream) = (Mat::with_capacity(nodes, room), random::stream(4, 0));
        basis.resize_with(nodes, 0, |_, _| 0.0);
        let start = Mat::from_fn(nodes, width, |_, _| random::normal(&mut stream));
        let mut krylov =
            Self { solver, wanted, width, basis, projection: Mat::zeros(room, room), stream };
        krylov.append(start);
        krylov
    }

    /// The largest eigenvalues of the operator, descending, and their vectors.
    fn converge(mut self) -> Result<Eigenpairs, Error> {
        let (wanted, width, room) = (self.wanted, self.width, self.projection.nrows());
        let (mut next_check, mut restarts) = (3 * wanted + 4 * width, 0);
        while restarts < MOST_RESTARTS {
            let size = self.basis.ncols();
            let mut image = self.basis.subcols(size - width, width).to_owned();
            self.solver.solve_columns(&mut image, 1);
            let coefficients = self.append(image);
            self.projection
                .submatrix_mut(size - width, 0, width, size)
                .copy_from(coefficients.subrows(0, size).transpose());
            let full = size + 2 * width > room;
            if size < next_check && !full {
                continue;
            }
            let (mut values, rotation) =
                dense::eigen(self.projection.submatrix(0, 0, size, size).to_owned())?;
            values.reverse();
            let rotation = rotation.reverse_cols();
            let residuals = dense::product(
                coefficients.subrows(size, width),
                rotation.submatrix(size - width, 0, width, wanted),
            );
            let ritz_vectors = |count| {
                dense::product(
                    self.basis.subcols(0, size),
                    rotation.subcols(0, count).to_owned().as_ref(),
                )
            };
            if (0..wanted).all(|k| {
                residuals.col(k).norm_l2() <= TOLERANCE * values[k] + f64::EPSILON * values[0]
            }) {
                return Ok((values[..wanted].to_vec(), ritz_vectors(wanted)));
            }
            next_check = size + (wanted / 3).max(4 * width);
            if full {
                let kept = wanted + (size - wanted) / 4;
                let (ritz, last) = (ritz_vectors(kept), self.basis.subcols(size, width).to_owned());
                self.basis.truncate(last.nrows(), kept + width);
                self.basis.subcols_mut(0, kept).copy_from(ritz);
                self.basis.subcols_mut(kept, width).copy_from(last);
                self.projection.fill(0.0);
                (0..kept).for_each(|k| self.projection[(k, k)] = values[k]);
                (next_check, restarts) = (kept + wanted + 4 * width, restarts + 1);
            }
        }
        Err(Error::Numerical("the search for the lowest frequencies"))
    }

    /// Extends the basis to span `block`, and returns the block's coordinates in it.
    fn append(&mut self, mut block: Mat<f64>) -> Mat<f64> {
        let (nodes, size) = self.basis.shape();
        let mut coefficients = Mat::zeros(size + self.width, self.width);
        // But for rounding, only the last two blocks overlap the new one; taking them out first
        // leaves so little that one pass over the whole basis is nearly always enough.
        let recent = size.saturating_sub(2 * self.width);
        coefficients
            .subrows_mut(recent, size - recent)
            .copy_from(self.project_out(recent, &mut block));
        let before: Vec<f64> = block.col_iter().map(|column| column.norm_l2()).collect();
        let mut top = coefficients.subrows_mut(0, size);
        top += self.project_out(0, &mut block);
        for j in 0..self.width {
            let mut column = block.subcols(j, 1).to_owned();
            coefficients
                .submatrix_mut(size, j, j, 1)
                .copy_from(self.project_out(size, &mut column));
            if column.norm_l2() < 0.01 * before[j] {
                let mut known = coefficients.submatrix_mut(0, j, size + j, 1);
                known += self.project_out(0, &mut column);
            }
            coefficients[(size + j, j)] = column.norm_l2();
            if column.norm_l2() <= 1e-13 * coefficients.col(j).norm_l2().max(before[j]) {
                // The basis spans an invariant subspace: go on in a fresh direction.
                column = Mat::from_fn(nodes, 1, |_, _| random::normal(&mut self.stream));
                (0..2).for_each(|_| drop(self.project_out(0, &mut column)));
            }
            let (values, length) = (column.col_as_slice(0), column.norm_l2());
            self.basis.resize_with(nodes, size + j + 1, |i, _| values[i] / length);
        }
        coefficients
    }

    /// Takes from `block` its mean and its part along the basis from `first` on.
    fn project_out(&self, first: usize, block: &mut Mat<f64>) -> Mat<f64> {
        let basis = self.basis.subcols(first, self.basis.ncols() - first);
        let overlaps = dense::product(basis.transpose(), block.as_ref());
        dense::add_product(block.as_mut(), -1.0, basis, overlaps.as_ref());
        for j in 0..block.ncols() {
            let level = block.col(j).sum() / block.nrows() as f64;
            block.col_as_slice_mut(j).iter_mut().for_each(|entry| *entry -= level);
        }
        overlaps
    }
}
