//! Conditioning through a dense Cholesky factor of A, for any field.

use super::answers::Conditioned;
use super::summary::Summary;
use crate::Error;
use crate::auto::covariance::Covariance;
use crate::auto::packed::Packed;
use faer::{Mat, MatMut, MatRef};
use gsp_core::numeric::dense;
use rayon::prelude::*;

/// Nodes predicted together, so that their block of K stays in the cache.
pub(super) const BLOCK: usize = 256;
/// The share of a prior variance below which what remains of it is rounding.
const LEAST_REMAINDER: f64 = 1e-14;

/// L, with A = L Lᵀ.
pub(super) struct Factor(Mat<f64>);

impl Factor {
    /// From the lower triangle of K_SS, and D.
    pub fn new(mut matrix: Mat<f64>, noise: &[f64]) -> Result<Self, Error> {
        for (i, noise) in noise.iter().enumerate() {
            matrix[(i, i)] += noise;
        }
        if !dense::cholesky_in_place(matrix.as_mut()) {
            return Err(gsp_core::Error::Numerical("conditioning").into());
        }
        Ok(Self(matrix))
    }

    /// What lies above the diagonal has no meaning.
    pub fn lower(&self) -> MatRef<'_, f64> {
        self.0.as_ref()
    }

    /// ln det A, of the rows from `first` on given those before.
    pub fn log_determinant(&self, first: usize) -> f64 {
        (first..self.0.nrows()).map(|i| 2.0 * self.0[(i, i)].ln()).sum()
    }

    /// L⁻¹ `values`
    pub fn whiten(&self, values: MatRef<f64>) -> Mat<f64> {
        let mut whitened = values.to_owned();
        dense::forward(self.lower(), whitened.as_mut());
        whitened
    }

    /// A⁻¹ `values`
    pub fn solve(&self, values: MatRef<f64>) -> Mat<f64> {
        let mut solved = self.whiten(values);
        dense::backward(self.lower(), solved.as_mut());
        solved
    }

    /// The last `count` entries of the diagonal of A⁻¹.
    pub fn last_precisions(&self, count: usize) -> Vec<f64> {
        let first = self.0.nrows() - count;
        let inverse = dense::invert_lower(self.0.submatrix(first, first, count, count));
        inverse.col_iter().map(|column| column.squared_norm_l2()).collect()
    }
}

/// What remains of a variance once a part is explained.
pub(super) fn remainder(prior: f64, explained: f64) -> f64 {
    (prior - explained).max(LEAST_REMAINDER * prior)
}

pub(super) struct Exact<'a> {
    covariance: Covariance,
    read: &'a [usize],
    pub factor: Factor,
}

impl<'a> Exact<'a> {
    pub fn new(
        covariance: Covariance,
        read: &'a [usize],
        noise: &[f64],
        known: Option<&Packed>,
    ) -> Result<Self, Error> {
        let factor = match known {
            Some(packed) => Factor(packed.to_lower()),
            None => Factor::new(covariance.block(read, read), noise)?,
        };
        Ok(Self { covariance, read, factor })
    }

    pub fn summary(&self, columns: MatRef<f64>) -> Summary {
        let whitened = self.factor.whiten(columns);
        Summary::of_product(self.factor.log_determinant(0), whitened.as_ref(), whitened.as_ref())
    }

    /// K_·S A⁻¹ `values` at `nodes`, and what `inspect` makes of each block of them and of its K_·S.
    fn by_blocks(
        &self,
        nodes: &[usize],
        values: MatRef<f64>,
        inspect: impl Fn(&[usize], MatRef<f64>) -> Vec<f64> + Sync,
    ) -> (Mat<f64>, Vec<f64>) {
        let weights = self.factor.solve(values);
        let of_block = |(carried, nodes): (MatMut<f64>, &[usize])| {
            let cross = self.covariance.block(nodes, self.read);
            dense::add_product(carried, 1.0, cross.as_ref(), weights.as_ref());
            inspect(nodes, cross.as_ref())
        };
        let mut carried = Mat::zeros(nodes.len(), values.ncols());
        let blocks = carried.par_row_chunks_mut(BLOCK).zip(nodes.par_chunks(BLOCK));
        let found = blocks.flat_map_iter(of_block).collect();
        (carried, found)
    }
}

impl Conditioned for Exact<'_> {
    fn carry(&self, nodes: &[usize], values: MatRef<f64>) -> Result<Mat<f64>, Error> {
        Ok(self.by_blocks(nodes, values, |_, _| Vec::new()).0)
    }

    fn predict(&self, nodes: &[usize], values: MatRef<f64>) -> Result<(Mat<f64>, Vec<f64>), Error> {
        let inverse = dense::invert_lower(self.factor.lower());
        Ok(self.by_blocks(nodes, values, |nodes, cross| {
            let whitened = dense::times_lower_transposed(cross, inverse.as_ref());
            let remaining =
                |(&node, explained)| remainder(self.covariance.variance(node), explained);
            nodes.iter().zip(dense::row_squares(&whitened)).map(remaining).collect()
        }))
    }

    fn leave_one_out(&self, values: MatRef<f64>) -> Result<(Mat<f64>, Vec<f64>), Error> {
        Ok((self.factor.solve(values), self.factor.last_precisions(self.read.len())))
    }

    fn covariance(
        &self,
        rows: &[usize],
        candidates: usize,
        values: MatRef<f64>,
    ) -> Result<(Mat<f64>, Mat<f64>), Error> {
        let explain = || {
            let cross = self.covariance.block(rows, self.read);
            let carried = dense::product(cross.as_ref(), self.factor.solve(values).as_ref());
            let inverse = dense::invert_lower(self.factor.lower());
            (dense::times_lower_transposed(cross.as_ref(), inverse.as_ref()), carried)
        };
        let prior = || self.covariance.block(rows, &rows[..candidates]);
        // A large graph keeps the columns that it solves for, which two threads would do twice.
        let (mut covariance, (whitened, carried)) = match self.covariance {
            Covariance::Operator(_) => (prior(), explain()),
            _ => rayon::join(prior, explain),
        };
        let of_candidates = whitened.subrows(0, candidates).transpose();
        dense::add_product(covariance.as_mut(), -1.0, whitened.as_ref(), of_candidates);
        Ok((covariance, carried))
    }
}
