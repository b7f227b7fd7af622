//! What every way of conditioning answers.

use crate::Error;
use faer::{Mat, MatRef};

/// The field given readings at the sites S. `values` have a row for each site, and C is the
/// posterior covariance K − K_·S A⁻¹ K_S·.
pub(in crate::auto) trait Conditioned: Sync {
    /// K_·S A⁻¹ `values` at `nodes`.
    fn carry(&self, nodes: &[usize], values: MatRef<f64>) -> Result<Mat<f64>, Error>;

    /// The same, and the diagonal of C there.
    fn predict(&self, nodes: &[usize], values: MatRef<f64>) -> Result<(Mat<f64>, Vec<f64>), Error>;

    /// A⁻¹ `values` and the diagonal of A⁻¹, whose ratios are the leave-one-out residuals.
    fn leave_one_out(&self, values: MatRef<f64>) -> Result<(Mat<f64>, Vec<f64>), Error>;

    /// C between `rows` and the first `candidates` of them, and K_·S A⁻¹ `values` at `rows`.
    fn covariance(
        &self,
        rows: &[usize],
        candidates: usize,
        values: MatRef<f64>,
    ) -> Result<(Mat<f64>, Mat<f64>), Error>;
}
