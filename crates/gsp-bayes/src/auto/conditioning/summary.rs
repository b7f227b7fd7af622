//! What the evidence needs to know of the readings.

use faer::MatRef;
use gsp_core::numeric::dense;
use gsp_core::numeric::simd::add_scaled;

/// A, and columns Z with a row for each site, reduced to a few numbers.
#[derive(Clone, Debug, Default)]
pub(in crate::auto) struct Summary {
    /// ln det A
    pub log_determinant: f64,
    width: usize,
    /// The lower triangle of Zᵀ A⁻¹ Z, in a square by rows.
    gram: Vec<f64>,
}

impl Summary {
    pub(super) fn empty(width: usize) -> Self {
        Self { log_determinant: 0.0, width, gram: vec![0.0; width * width] }
    }

    /// With Zᵀ A⁻¹ Z = `left`ᵀ `right`.
    pub(super) fn of_product(log_determinant: f64, left: MatRef<f64>, right: MatRef<f64>) -> Self {
        let gram = dense::product(left.transpose(), right);
        let entries = gram.col_iter().flat_map(|column| column.iter().copied());
        Self { log_determinant, width: left.ncols(), gram: entries.collect() }
    }

    /// A row of Zᵀ A⁻¹ Z, up to its diagonal.
    pub fn row(&self, row: usize) -> &[f64] {
        &self.gram[row * self.width..][..=row]
    }

    pub(super) fn row_mut(&mut self, row: usize) -> &mut [f64] {
        &mut self.gram[row * self.width..][..=row]
    }

    /// Takes in a row of L⁻¹ Z, or its first entries.
    #[inline(always)]
    pub(super) fn add(&mut self, whitened: &[f64]) {
        for (i, &entry) in whitened.iter().enumerate() {
            add_scaled(self.row_mut(i), entry, whitened);
        }
    }
}
