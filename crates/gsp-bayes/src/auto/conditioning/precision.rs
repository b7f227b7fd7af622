//! Conditioning through the sparse posterior precision Q = K⁻¹ + Ψᵀ D⁻¹ Ψ of a graph.
//!
//! ```text
//! C = Q⁻¹      K_·S A⁻¹ = C_·S D⁻¹      A⁻¹ = D⁻¹ − D⁻¹ C_SS D⁻¹      det A = det Q det K det D
//! ```
//!
//! Q has the pattern of K⁻¹ however many nodes are read.

use super::{Conditioned, Summary};
use crate::Error;
use crate::auto::field::{Operator, Sparse};
use crate::auto::hypothesis::Shape;
use faer::{Mat, MatRef};
use gsp_core::Solver;
use gsp_core::numeric::dense;

pub(super) struct Precision<'a> {
    operator: &'a Operator,
    read: &'a [usize],
    noise: Vec<f64>,
    /// For S Q S.
    solver: Solver,
}

impl<'a> Precision<'a> {
    pub fn new(
        field: &'a Sparse,
        shape: Shape,
        read: &'a [usize],
        noise: Vec<f64>,
    ) -> Result<Self, Error> {
        let operator = field.operator(shape);
        let mut diagonal = vec![0.0; operator.scales.len()];
        read.iter()
            .zip(&noise)
            .for_each(|(&node, noise)| diagonal[node] = operator.scales[node].powi(2) / noise);
        Ok(Self { operator, read, noise, solver: field.precision_plus(shape, &diagonal)? })
    }

    fn smooth(&self, values: MatRef<f64>) -> Mat<f64> {
        let weighted =
            Mat::from_fn(values.nrows(), values.ncols(), |i, j| values[(i, j)] / self.noise[i]);
        self.operator.scaled_solve(&self.solver, 1, self.read, weighted.as_ref())
    }

    /// A⁻¹ `values`
    fn solve(&self, values: MatRef<f64>) -> Mat<f64> {
        let smooth = self.smooth(values);
        Mat::from_fn(values.nrows(), values.ncols(), |i, j| {
            (values[(i, j)] - smooth[(self.read[i], j)]) / self.noise[i]
        })
    }

    fn variances(&self, nodes: &[usize]) -> Vec<f64> {
        let diagonal = self.solver.inverse_diagonal();
        nodes.iter().map(|&node| diagonal[node] * self.operator.scales[node].powi(2)).collect()
    }

    pub fn summary(&self, columns: MatRef<f64>) -> Summary {
        let gram = dense::product(columns.transpose(), self.solve(columns).as_ref());
        let of_prior = self.operator.order as f64 * self.operator.solver.log_determinant();
        let of_noise: f64 = self.noise.iter().map(|noise| noise.ln()).sum();
        Summary {
            log_determinant: self.solver.log_determinant() - of_prior + of_noise,
            gram: gram.col_iter().flat_map(|column| column.iter().copied()).collect(),
            terms: self.read.len(),
        }
    }
}

impl Conditioned for Precision<'_> {
    fn predict(
        &self,
        nodes: &[usize],
        values: MatRef<f64>,
        with_variances: bool,
    ) -> Result<(Mat<f64>, Vec<f64>), Error> {
        let variances = if with_variances { self.variances(nodes) } else { Vec::new() };
        Ok((dense::rows(self.smooth(values).as_ref(), nodes), variances))
    }

    fn leave_one_out(&self, values: MatRef<f64>) -> (Mat<f64>, Vec<f64>) {
        let precision =
            |(variance, noise): (f64, &f64)| (1.0 - variance / noise).max(1e-12) / noise;
        (
            self.solve(values),
            self.variances(self.read).into_iter().zip(&self.noise).map(precision).collect(),
        )
    }

    fn covariance(
        &self,
        rows: &[usize],
        candidates: usize,
        values: MatRef<f64>,
    ) -> Result<(Mat<f64>, Mat<f64>), Error> {
        let units = Mat::identity(candidates, candidates);
        let columns =
            self.operator.scaled_solve(&self.solver, 1, &rows[..candidates], units.as_ref());
        Ok((dense::rows(columns.as_ref(), rows), self.predict(rows, values, false)?.0))
    }
}
