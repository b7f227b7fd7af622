//! A band F of frequencies and its basis U_F, (3)-(5) of the Welsch-loss paper.

use super::{eigenpairs, lanczos, spectrum};
use crate::numeric::simd::LANES;
use crate::numeric::{check, dense};
use crate::{Error, Graph, Laplacian};
use faer::{Mat, MatRef};
use std::sync::Arc;

/// Some frequencies of a graph and their eigenvectors. Clones share their storage.
#[derive(Clone, Debug)]
pub struct Band {
    frequencies: Arc<[f64]>,
    /// U_Fᵀ, since filters and sampling strategies work node by node. Zeros pad each node's entries
    /// to whole vector registers.
    rows: Arc<Mat<f64>>,
    splits_eigenspace: bool,
}

impl Band {
    /// The `bandwidth` lowest frequencies of the combinatorial Laplacian, on a graph of any size.
    pub fn lowest(graph: &Graph, bandwidth: usize) -> Result<Self, Error> {
        let nodes = graph.node_count();
        check::count("the bandwidth", bandwidth, 1, nodes)?;
        let with_next = nodes.min(bandwidth + 1);
        if !lanczos::pays(nodes, with_next) {
            spectrum::check_dense(nodes)?;
        }
        check::memory(2.0 * (nodes * with_next) as f64, || {
            format!("a band of {bandwidth} frequencies")
        })?;
        let (frequencies, vectors) =
            eigenpairs::lowest(graph, Laplacian::Combinatorial, with_next)?;
        Ok(Self::of(&frequencies, vectors.as_ref(), &Vec::from_iter(0..bandwidth), 1e-9))
    }

    /// Frequencies within the relative `tolerance` of each other count as one.
    pub(super) fn of(
        frequencies: &[f64],
        vectors: MatRef<f64>,
        indices: &[usize],
        tolerance: f64,
    ) -> Self {
        let entry = |k: usize, node: usize| indices.get(k).map_or(0.0, |&j| vectors[(node, j)]);
        let rows = Mat::from_fn(indices.len().next_multiple_of(LANES), vectors.nrows(), entry);
        let inside = |j: usize| indices.binary_search(&j).is_ok();
        let repeated = |j: usize| frequencies[j] - frequencies[j - 1] <= tolerance * frequencies[j];
        Self {
            frequencies: indices.iter().map(|&j| frequencies[j]).collect(),
            rows: Arc::new(rows),
            splits_eigenspace: (1..frequencies.len())
                .any(|j| repeated(j) && inside(j) != inside(j - 1)),
        }
    }

    /// The number of nodes.
    pub fn node_count(&self) -> usize {
        self.rows.ncols()
    }

    /// The number of frequencies.
    #[inline]
    pub fn bandwidth(&self) -> usize {
        self.frequencies.len()
    }

    /// The eigenvalues, ascending.
    pub fn frequencies(&self) -> &[f64] {
        &self.frequencies
    }

    /// Whether the band holds some copies of a repeated eigenvalue but not all, so that the graph
    /// alone does not determine it.
    pub fn splits_eigenspace(&self) -> bool {
        self.splits_eigenspace
    }

    /// The value of each eigenvector at `node`.
    ///
    /// # Panics
    /// If there is no such node.
    #[inline(always)]
    pub fn row(&self, node: usize) -> &[f64] {
        &self.rows.col_as_slice(node)[..self.bandwidth()]
    }

    /// U_Fᵀ with its padding, for the kernels of `numeric::columns`.
    #[doc(hidden)]
    pub fn padded_rows(&self) -> &Mat<f64> {
        &self.rows
    }

    /// A signal's coordinates in the band, U_Fᵀ f.
    pub fn transform(&self, signal: &[f64]) -> Result<Vec<f64>, Error> {
        check::signal("the signal", signal, self.node_count())?;
        Ok(dense::apply(self.vectors().transpose(), signal))
    }

    /// The signal with the given coordinates, U_F s.
    pub fn inverse_transform(&self, coefficients: &[f64]) -> Result<Vec<f64>, Error> {
        check::signal("the list of coefficients", coefficients, self.bandwidth())?;
        Ok(dense::apply(self.vectors(), coefficients))
    }

    /// U_F.
    #[doc(hidden)]
    pub fn vectors(&self) -> MatRef<'_, f64> {
        self.rows.subrows(0, self.bandwidth()).transpose()
    }
}
