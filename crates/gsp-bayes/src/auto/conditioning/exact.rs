//! Conditioning through a dense Cholesky factor of A, for any field.

use super::Conditioned;
use super::precision::Precision;
use crate::Error;
use crate::auto::field::Field;
use crate::auto::hypothesis::Shape;
use faer::{Mat, MatRef};
use gsp_core::numeric::dense;
use rayon::prelude::*;

/// Nodes predicted together, so that their block of K stays in the cache.
const BLOCK: usize = 256;

pub(super) struct Exact<'a> {
    field: &'a Field,
    shape: Shape,
    read: &'a [usize],
    noise: Vec<f64>,
    lower: Mat<f64>,
}

/// The Cholesky factor of A.
pub(super) fn factor(
    field: &Field,
    shape: Shape,
    read: &[usize],
    noise: &[f64],
) -> Option<Mat<f64>> {
    let mut matrix = field.block(shape, read, read);
    noise.iter().enumerate().for_each(|(i, noise)| matrix[(i, i)] += noise);
    dense::cholesky_in_place(matrix.as_mut()).then_some(matrix)
}

impl<'a> Exact<'a> {
    pub fn new(
        field: &'a Field,
        shape: Shape,
        read: &'a [usize],
        noise: Vec<f64>,
        known: Option<Mat<f64>>,
    ) -> Result<Self, Error> {
        let lower = known.or_else(|| factor(field, shape, read, &noise));
        Ok(Self {
            field,
            shape,
            read,
            noise,
            lower: lower.ok_or(gsp_core::Error::Numerical("conditioning"))?,
        })
    }

    fn solve(&self, values: MatRef<f64>) -> Mat<f64> {
        let mut solved = values.to_owned();
        dense::forward(self.lower.as_ref(), solved.as_mut());
        dense::backward(self.lower.as_ref(), solved.as_mut());
        solved
    }
}

impl Conditioned for Exact<'_> {
    fn predict(
        &self,
        nodes: &[usize],
        values: MatRef<f64>,
        with_variances: bool,
    ) -> Result<(Mat<f64>, Vec<f64>), Error> {
        let (field, shape, weights) = (self.field, self.shape, self.solve(values));
        if let Field::Sparse(sparse) = field {
            // One selected inversion gives every variance for less than a solve for each reading.
            if with_variances {
                return Precision::new(sparse, shape, self.read, self.noise.clone())?
                    .predict(nodes, values, true);
            }
            return Ok((
                dense::rows(
                    sparse.operator(shape).product(self.read, weights.as_ref()).as_ref(),
                    nodes,
                ),
                Vec::new(),
            ));
        }
        let inverse = with_variances.then(|| dense::invert_lower(self.lower.as_ref()));
        let mut means = Mat::zeros(nodes.len(), values.ncols());
        let of_block = |(means, nodes): (faer::MatMut<f64>, &[usize])| {
            let cross = field.block(shape, nodes, self.read);
            dense::add_product(means, 1.0, cross.as_ref(), weights.as_ref());
            let Some(inverse) = &inverse else { return Vec::new() };
            let explained = dense::row_squares(&dense::times_lower_transposed(
                cross.as_ref(),
                inverse.as_ref(),
            ));
            let prior = field.variances(shape, nodes);
            prior
                .iter()
                .zip(explained)
                .map(|(prior, explained)| (prior - explained).max(1e-14 * prior))
                .collect()
        };
        let variances = means
            .par_row_chunks_mut(BLOCK)
            .zip(nodes.par_chunks(BLOCK))
            .flat_map_iter(of_block)
            .collect();
        Ok((means, variances))
    }

    fn leave_one_out(&self, values: MatRef<f64>) -> (Mat<f64>, Vec<f64>) {
        let inverse = dense::invert_lower(self.lower.as_ref());
        (self.solve(values), inverse.col_iter().map(|column| column.squared_norm_l2()).collect())
    }

    fn covariance(
        &self,
        rows: &[usize],
        candidates: usize,
        values: MatRef<f64>,
    ) -> Result<(Mat<f64>, Mat<f64>), Error> {
        let explain = || {
            let cross = self.field.block(self.shape, rows, self.read);
            let means = dense::product(cross.as_ref(), self.solve(values).as_ref());
            (
                dense::times_lower_transposed(
                    cross.as_ref(),
                    dense::invert_lower(self.lower.as_ref()).as_ref(),
                ),
                means,
            )
        };
        let (mut covariance, (explained, means)) =
            rayon::join(|| self.field.block(self.shape, rows, &rows[..candidates]), explain);
        dense::add_product(
            covariance.as_mut(),
            -1.0,
            explained.as_ref(),
            explained.subrows(0, candidates).transpose(),
        );
        Ok((covariance, means))
    }
}
