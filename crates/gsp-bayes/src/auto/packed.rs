//! A Cholesky factor that grows by a row at a time, in O(m²) a row.

use faer::{Mat, MatRef};
use gsp_core::numeric::simd::{dot, vectorized};

/// L by rows, without the zeros.
#[derive(Clone, Debug, Default)]
pub(super) struct Packed {
    entries: Vec<f64>,
    size: usize,
}

fn row_start(row: usize) -> usize {
    row * (row + 1) / 2
}

impl Packed {
    pub fn with_capacity(size: usize) -> Self {
        Self { entries: Vec::with_capacity(row_start(size)), size: 0 }
    }

    pub fn from_lower(lower: MatRef<f64>) -> Self {
        let mut packed = Self::with_capacity(lower.nrows());
        for i in 0..lower.nrows() {
            packed.entries.extend(lower.row(i).subcols(0, i + 1).iter());
        }
        packed.size = lower.nrows();
        packed
    }

    pub fn to_lower(&self) -> Mat<f64> {
        let mut upper = Mat::zeros(self.size, self.size);
        for i in 0..self.size {
            upper.col_as_slice_mut(i)[..=i].copy_from_slice(self.row(i));
        }
        upper.transpose().to_owned()
    }

    pub fn size(&self) -> usize {
        self.size
    }

    /// A row up to its diagonal.
    #[inline(always)]
    pub fn row(&self, row: usize) -> &[f64] {
        &self.entries[row_start(row)..][..=row]
    }

    pub fn truncate(&mut self, size: usize) {
        self.size = self.size.min(size);
        self.entries.truncate(row_start(self.size));
    }

    /// Takes in the next row of the matrix, up to its diagonal; None if that is not positive definite.
    pub fn push(&mut self, row: &mut [f64]) -> Option<()> {
        let (diagonal, before) = row.split_last_mut()?;
        self.forward(before, 0);
        let pivot = *diagonal - dot(before, before);
        (pivot > 0.0).then_some(())?;
        *diagonal = pivot.sqrt();
        self.entries.extend_from_slice(row);
        self.size += 1;
        Some(())
    }

    /// Replaces `values` with L⁻¹ `values`, of which the first `known` are replaced already.
    pub fn forward(&self, values: &mut [f64], known: usize) {
        vectorized(
            #[inline(always)]
            || {
                for j in known..values.len() {
                    let row = self.row(j);
                    values[j] = (values[j] - dot(&row[..j], &values[..j])) * row[j].recip();
                }
            },
        );
    }

    /// ln det L Lᵀ, of the rows from `first` on.
    pub fn log_determinant(&self, first: usize) -> f64 {
        (first..self.size).map(|i| 2.0 * self.row(i)[i].ln()).sum()
    }
}
