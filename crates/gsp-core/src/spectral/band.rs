//! A band F of frequencies and its basis U_F, (3)-(5) of the Welsch-loss paper.

use super::{eigenpairs, lanczos, spectrum};
use crate::numeric::{check, dense};
use crate::{Error, Graph, Laplacian};
use faer::{Mat, MatRef};
use crate::numeric::simd::{LANES, Lanes, subtract_product};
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
        check::memory(2.0 * (nodes * with_next) as f64, || format!("a band of {bandwidth} frequencies"))?;
        let (frequencies, vectors) = eigenpairs::lowest(graph, Laplacian::Combinatorial, with_next)?;
        Ok(Self::of(&frequencies, vectors.as_ref(), &Vec::from_iter(0..bandwidth), 1e-9))
    }

    /// Frequencies within the relative `tolerance` of each other count as one.
    pub(super) fn of(frequencies: &[f64], vectors: MatRef<f64>, indices: &[usize], tolerance: f64) -> Self {
        let entry = |k: usize, node: usize| indices.get(k).map_or(0.0, |&j| vectors[(node, j)]);
        let rows = Mat::from_fn(indices.len().next_multiple_of(LANES), vectors.nrows(), entry);
        let inside = |j: usize| indices.binary_search(&j).is_ok();
        let repeated = |j: usize| frequencies[j] - frequencies[j - 1] <= tolerance * frequencies[j];
        Self {
            frequencies: indices.iter().map(|&j| frequencies[j]).collect(),
            rows: Arc::new(rows),
            splits_eigenspace: (1..frequencies.len()).any(|j| repeated(j) && inside(j) != inside(j - 1)),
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

    /// The products of eight nodes' rows with a vector that is padded as they are.
    #[doc(hidden)]
    #[inline(always)]
    pub fn rows_times(&self, nodes: [usize; LANES], vector: &[Lanes]) -> Lanes {
        let mut negated = [[0.0; LANES]; LANES];
        let rows = self.padded_rows(nodes, vector.len());
        for (k, &chunk) in vector.iter().enumerate() {
            for (sums, row) in negated.iter_mut().zip(rows) {
                subtract_product(sums, row[k], chunk);
            }
        }
        // Without the barrier the compiler sums across the rows instead, one entry at a time.
        let negated = std::hint::black_box(negated);
        let mut products = [0.0; LANES];
        for lane in 0..LANES {
            for (product, sums) in products.iter_mut().zip(&negated) {
                *product -= sums[lane];
            }
        }
        products
    }

    /// Adds those rows, each times its factor, to such a vector.
    #[doc(hidden)]
    #[inline(always)]
    pub fn add_rows(&self, nodes: [usize; LANES], factors: Lanes, vector: &mut [Lanes]) {
        let rows = self.padded_rows(nodes, vector.len());
        for (k, chunk) in vector.iter_mut().enumerate() {
            let mut sums = *chunk;
            for (row, factor) in rows.into_iter().zip(factors) {
                subtract_product(&mut sums, row[k], [-factor; LANES]);
            }
            *chunk = sums;
        }
    }

    #[inline(always)]
    fn padded_rows(&self, nodes: [usize; LANES], chunks: usize) -> [&[Lanes]; LANES] {
        let mut rows = [&[][..]; LANES];
        for (row, node) in rows.iter_mut().zip(nodes) {
            *row = &self.rows.col_as_slice(node).as_chunks().0[..chunks];
        }
        rows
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
