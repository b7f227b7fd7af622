//! Conditioning the field on m readings with A = K_SS + D, in whichever way suits their number.
//!
//! | Readings | Field | Way | Cost |
//! | --- | --- | --- | --- |
//! | up to 512 | any | `exact`: a dense factor of A | O(m³ + N m²) |
//! | more | positions | `local`: each node given its nearest readings | O(m + N) |
//! | more | graph | `precision`: a sparse factor of K⁻¹ + D⁻¹ | one factor |

mod exact;
mod factors;
mod local;
mod precision;
#[cfg(test)]
mod tests;

pub(super) use factors::Factors;
pub(super) use local::draw_in_turn;

use super::data::Data;
use super::field::Field;
use super::hypothesis::Hypothesis;
use crate::Error;
use exact::Exact;
use faer::{Mat, MatRef};
use local::Local;
use precision::Precision;

/// The most nodes read for which A is factored.
pub(super) const MOST_EXACT: usize = 512;

/// What the evidence needs to know of A and of the columns Z = [X y].
#[derive(Clone, Debug, Default)]
pub(super) struct Summary {
    pub log_determinant: f64,
    /// The lower triangle of Zᵀ A⁻¹ Z, in a square by rows.
    pub gram: Vec<f64>,
    /// How many sites entered.
    pub terms: usize,
}

/// The field given the readings. `values` have a row for each site.
pub(super) trait Conditioned: Sync {
    /// K_·S A⁻¹ `values` at `nodes`; and, if asked for, the diagonal of C = K − K_·S A⁻¹ K_S· there.
    fn predict(
        &self,
        nodes: &[usize],
        values: MatRef<f64>,
        with_variances: bool,
    ) -> Result<(Mat<f64>, Vec<f64>), Error>;

    /// A⁻¹ `values` and the diagonal of A⁻¹, whose ratios are the leave-one-out residuals.
    fn leave_one_out(&self, values: MatRef<f64>) -> (Mat<f64>, Vec<f64>);

    /// C between `rows` and the first `candidates` of them, and K_·S A⁻¹ `values` at `rows`.
    fn covariance(
        &self,
        rows: &[usize],
        candidates: usize,
        values: MatRef<f64>,
    ) -> Result<(Mat<f64>, Mat<f64>), Error>;
}

/// Makes the field ready for [`condition`].
pub(super) fn prepare(field: &mut Field, hypothesis: Hypothesis, data: &Data) -> Result<(), Error> {
    field
        .prepare(hypothesis.shape(), if data.sites.len() <= MOST_EXACT { &data.nodes } else { &[] })
}

pub(super) fn condition<'a>(
    field: &'a Field,
    factors: &Factors,
    hypothesis: Hypothesis,
    data: &'a Data,
) -> Result<Box<dyn Conditioned + 'a>, Error> {
    let (shape, noise, many) =
        (hypothesis.shape(), data.variances(hypothesis), data.sites.len() > MOST_EXACT);
    Ok(match field {
        Field::Matern(field) if many => Box::new(Local::new(field, shape, &data.nodes, noise)),
        Field::Sparse(field) if many => Box::new(Precision::new(field, shape, &data.nodes, noise)?),
        _ => {
            Box::new(Exact::new(field, shape, &data.nodes, noise, factors.lower(hypothesis, data))?)
        }
    })
}
