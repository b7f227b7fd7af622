//! Positive definite sparse systems: solves, the log-determinant and the diagonal of the inverse.
//!
//! A sparse Cholesky factor gives all three exactly. Where the factor would fill in, as on graphs
//! with hubs, conjugate gradients stand in.

mod cholesky;
mod iterative;
mod selected_inverse;

use crate::numeric::check;
use crate::numeric::simd::LANES;
use crate::{Error, SparseMatrix};
use cholesky::{Factor, Pattern};
use faer::Mat;
use iterative::ConjugateGradients;
use rayon::prelude::*;
use std::sync::Arc;

/// The part of the work that matrices with one pattern share: the order of elimination, and the
/// choice between factoring and iterating.
#[derive(Clone)]
pub struct Analysis {
    checksum: u64,
    pattern: Option<Arc<Pattern>>,
}

impl Analysis {
    /// Looks at where the entries of `matrix` are. No factor is allocated.
    pub fn new(matrix: &SparseMatrix) -> Self {
        let pattern = (!is_expander(matrix)).then(|| Pattern::affordable(matrix)).flatten();
        Self { checksum: matrix.pattern_checksum(), pattern: pattern.map(Arc::new) }
    }

    /// Asks for conjugate gradients whatever the pattern, which takes the least memory.
    pub fn iterative(matrix: &SparseMatrix) -> Self {
        Self { checksum: matrix.pattern_checksum(), pattern: None }
    }

    /// Whether solvers will use a factor, and so be exact.
    pub fn is_exact(&self) -> bool {
        self.pattern.is_some()
    }

    /// Prepares to solve with a positive definite matrix of the pattern analysed. Unless
    /// [`Self::is_exact`], it must be a combinatorial Laplacian plus a non-negative diagonal.
    pub fn solver(&self, matrix: SparseMatrix) -> Result<Solver, Error> {
        let (same, entries) = (matrix.pattern_checksum() == self.checksum, matrix.entry_count());
        check::that(
            same,
            "the number of entries",
            entries as f64,
            "those of the pattern analysed",
        )?;
        let size = matrix.size();
        let method = match &self.pattern {
            Some(pattern) => Method::Factor(Factor::new(pattern.clone(), &matrix)?),
            None => Method::Iterate(ConjugateGradients::new(matrix)?),
        };
        Ok(Solver { size, method })
    }
}

/// Whether a breadth-first search meets a tenth of a large graph with many cycles in one step.
/// Such a graph has no small separators, and even ordering it would take minutes.
fn is_expander(matrix: &SparseMatrix) -> bool {
    const WIDE: usize = 8000;
    let size = matrix.size();
    if matrix.entry_count() < 3 * size + 4 * WIDE {
        return false;
    }
    let (mut seen, mut widest) = (vec![false; size], 0);
    for start in 0..size {
        let mut level =
            Vec::from_iter((!std::mem::replace(&mut seen[start], true)).then_some(start));
        while !level.is_empty() {
            widest = widest.max(level.len());
            let beside = level.iter().flat_map(|&i| matrix.row(i)).map(|(j, _)| j);
            level = beside.filter(|&j| !std::mem::replace(&mut seen[j], true)).collect();
        }
    }
    widest > WIDE.max(size / 10)
}

/// A positive definite matrix A, ready to solve with.
///
/// With a factor, every result is exact but for rounding. Without one, solves have a relative
/// residual of 1e-10; the log-determinant is a 16-probe estimate, within about 0.1 √N; and each
/// entry of the inverse's diagonal has a relative standard error of at most 18%, which falls to a
/// few per cent where the diagonal of A explains most of it.
///
/// ```
/// use gsp_core::{Analysis, Graph, Laplacian};
///
/// let pair = Graph::from_edges(2, [(0, 1, 1.0)])?;
/// let matrix = pair.laplacian(Laplacian::Combinatorial).shifted(1.0, |_| 1.0);
/// let solver = Analysis::new(&matrix).solver(matrix)?;
/// assert!((solver.log_determinant() - 3f64.ln()).abs() < 1e-12);
/// assert!((solver.inverse_diagonal()[0] - 2.0 / 3.0).abs() < 1e-12);
/// # Ok::<(), gsp_core::Error>(())
/// ```
pub struct Solver {
    size: usize,
    method: Method,
}

enum Method {
    Factor(Factor),
    Iterate(ConjugateGradients),
}

impl Solver {
    /// A⁻¹ b.
    pub fn solve(&self, right: &[f64]) -> Result<Vec<f64>, Error> {
        check::length("the right-hand side", right.len(), self.size)?;
        let mut result = right.to_vec();
        self.solve_lanes::<1>(result.as_chunks_mut().0);
        Ok(result)
    }

    /// ln det A.
    pub fn log_determinant(&self) -> f64 {
        match &self.method {
            Method::Factor(factor) => factor.log_determinant(),
            Method::Iterate(iteration) => iteration.log_determinant(),
        }
    }

    /// The diagonal of A⁻¹, without forming the rest.
    pub fn inverse_diagonal(&self) -> Vec<f64> {
        match &self.method {
            Method::Factor(factor) => selected_inverse::diagonal(factor),
            Method::Iterate(iteration) => iteration.inverse_diagonal(),
        }
    }

    /// Solves `W` systems, one in each lane, for little more than the price of one.
    #[doc(hidden)]
    pub fn solve_lanes<const W: usize>(&self, right: &mut [[f64; W]]) {
        match &self.method {
            Method::Factor(factor) => factor.solve(right),
            Method::Iterate(iteration) => iteration.solve(right),
        }
    }

    /// Replaces each column b with A^−`power` b.
    #[doc(hidden)]
    pub fn solve_columns(&self, columns: &mut Mat<f64>, power: usize) {
        // Narrower lanes where there are too few columns to keep two threads busy otherwise.
        match columns.ncols() {
            ..=2 => self.solve_in_groups::<1>(columns, power),
            3..=4 => self.solve_in_groups::<2>(columns, power),
            5..=8 => self.solve_in_groups::<4>(columns, power),
            _ => self.solve_in_groups::<LANES>(columns, power),
        }
    }

    fn solve_in_groups<const W: usize>(&self, columns: &mut Mat<f64>, power: usize) {
        columns.par_col_chunks_mut(W).for_each(|mut block| {
            let mut lanes = vec![[0.0; W]; self.size];
            for (lane, column) in block.as_ref().col_iter().enumerate() {
                lanes.iter_mut().zip(column.iter()).for_each(|(row, &value)| row[lane] = value);
            }
            (0..power).for_each(|_| self.solve_lanes(&mut lanes));
            for (lane, column) in block.as_mut().col_iter_mut().enumerate() {
                column.iter_mut().zip(&lanes).for_each(|(value, row)| *value = row[lane]);
            }
        });
    }
}
