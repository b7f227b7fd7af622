//! Conditioning through the sparse posterior precision Q = K⁻¹ + Ψᵀ D⁻¹ Ψ of a graph.
//!
//! ```text
//! C = Q⁻¹      K_·S A⁻¹ = C_·S D⁻¹      A⁻¹ = D⁻¹ − D⁻¹ C_SS D⁻¹      det A = det Q det K det D
//! ```
//!
//! Q has the pattern of K⁻¹ however many nodes are read.

use super::answers::Conditioned;
use super::exact::Exact;
use super::summary::Summary;
use crate::Error;
use crate::auto::covariance::Operator;
use faer::{Mat, MatRef};
use gsp_core::Solver;
use gsp_core::numeric::dense;
use std::sync::Arc;

/// Where 1 − C_ii / D_i is below this, it is rounding.
const LEAST_SHARE: f64 = 1e-12;

pub(super) struct Precision<'a> {
    operator: Arc<Operator>,
    read: &'a [usize],
    noise: Vec<f64>,
    /// For S Q S.
    solver: Solver,
}

impl<'a> Precision<'a> {
    pub fn new(operator: Arc<Operator>, read: &'a [usize], noise: Vec<f64>) -> Result<Self, Error> {
        let mut diagonal = vec![0.0; operator.scales.len()];
        for (&node, noise) in read.iter().zip(&noise) {
            diagonal[node] = operator.scales[node].powi(2) / noise;
        }
        let solver = operator.precision_plus(&diagonal)?;
        Ok(Self { operator, read, noise, solver })
    }

    pub fn summary(&self, columns: MatRef<f64>) -> Summary {
        let of_noise: f64 = self.noise.iter().map(|noise| noise.ln()).sum();
        let log_determinant =
            self.solver.log_determinant() - self.operator.log_determinant() + of_noise;
        Summary::of_product(log_determinant, columns, self.solve(columns).as_ref())
    }

    /// K_·S A⁻¹ `values` at every node.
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
}

impl Conditioned for Precision<'_> {
    fn carry(&self, nodes: &[usize], values: MatRef<f64>) -> Result<Mat<f64>, Error> {
        Ok(dense::rows(self.smooth(values).as_ref(), nodes))
    }

    fn predict(&self, nodes: &[usize], values: MatRef<f64>) -> Result<(Mat<f64>, Vec<f64>), Error> {
        Ok((self.carry(nodes, values)?, self.variances(nodes)))
    }

    fn leave_one_out(&self, values: MatRef<f64>) -> Result<(Mat<f64>, Vec<f64>), Error> {
        let precision =
            |(variance, noise): (f64, &f64)| (1.0 - variance / noise).max(LEAST_SHARE) / noise;
        let variances = self.variances(self.read);
        Ok((self.solve(values), variances.into_iter().zip(&self.noise).map(precision).collect()))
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
        Ok((dense::rows(columns.as_ref(), rows), self.carry(rows, values)?))
    }
}

/// Exact conditioning on a large graph, where the rows of K_·S at every node are too many to hold.
pub(super) struct WithFewSites<'a> {
    pub operator: Arc<Operator>,
    pub exact: Exact<'a>,
    pub read: &'a [usize],
    pub noise: Vec<f64>,
}

impl Conditioned for WithFewSites<'_> {
    fn carry(&self, nodes: &[usize], values: MatRef<f64>) -> Result<Mat<f64>, Error> {
        let weights = self.exact.factor.solve(values);
        Ok(dense::rows(self.operator.product(self.read, weights.as_ref()).as_ref(), nodes))
    }

    /// One selected inversion gives every variance for less than a solve for each reading.
    fn predict(&self, nodes: &[usize], values: MatRef<f64>) -> Result<(Mat<f64>, Vec<f64>), Error> {
        Precision::new(self.operator.clone(), self.read, self.noise.clone())?.predict(nodes, values)
    }

    fn leave_one_out(&self, values: MatRef<f64>) -> Result<(Mat<f64>, Vec<f64>), Error> {
        self.exact.leave_one_out(values)
    }

    fn covariance(
        &self,
        rows: &[usize],
        candidates: usize,
        values: MatRef<f64>,
    ) -> Result<(Mat<f64>, Mat<f64>), Error> {
        self.exact.covariance(rows, candidates, values)
    }
}
