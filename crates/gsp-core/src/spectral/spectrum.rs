//! The full spectrum L = V Λ Vᵀ and the graph Fourier transform f̂ = Vᵀ f (Section 2.1 of the
//! sampling paper). O(N³) time and O(N²) memory.

use super::eigenpairs;
use crate::numeric::{check, dense};
use crate::{Band, Error, Graph, Laplacian};
use faer::{Mat, MatRef};
use std::sync::Arc;

/// Every eigenvalue and eigenvector of a graph's Laplacian. Clones share their storage.
///
/// The eigenvectors do not depend on the number of threads, even for repeated eigenvalues.
#[derive(Clone, Debug)]
pub struct Spectrum {
    frequencies: Arc<[f64]>,
    vectors: Arc<Mat<f64>>,
}

impl Spectrum {
    /// The most nodes for which the full spectrum is computed.
    pub const MOST_NODES: usize = 10_000;

    /// Decomposes a Laplacian of `graph`. A graph too large for it is refused before allocating.
    pub fn new(graph: &Graph, kind: Laplacian) -> Result<Self, Error> {
        let nodes = graph.node_count();
        check_dense(nodes)?;
        let (frequencies, vectors) = eigenpairs::lowest(graph, kind, nodes)?;
        Ok(Self { frequencies: frequencies.into(), vectors: Arc::new(vectors) })
    }

    /// The number of nodes, and of frequencies.
    pub fn node_count(&self) -> usize {
        self.frequencies.len()
    }

    /// The eigenvalues, ascending. Each component has one that is exactly zero.
    #[doc(alias = "eigenvalues", alias = "λ")]
    pub fn frequencies(&self) -> &[f64] {
        &self.frequencies
    }

    /// The eigenvector of frequency `index`.
    ///
    /// # Panics
    /// If there is no such frequency.
    pub fn eigenvector(&self, index: usize) -> &[f64] {
        self.vectors.col_as_slice(index)
    }

    /// The graph Fourier transform Vᵀ f.
    #[doc(alias = "GFT")]
    pub fn transform(&self, signal: &[f64]) -> Result<Vec<f64>, Error> {
        check::signal("the signal", signal, self.node_count())?;
        Ok(dense::apply(self.vectors.transpose(), signal))
    }

    /// The inverse transform V f̂.
    pub fn inverse_transform(&self, coefficients: &[f64]) -> Result<Vec<f64>, Error> {
        check::signal("the list of coefficients", coefficients, self.node_count())?;
        Ok(dense::apply(self.vectors(), coefficients))
    }

    /// The exact filter V response(Λ) Vᵀ f.
    pub fn filter(&self, response: impl Fn(f64) -> f64, signal: &[f64]) -> Result<Vec<f64>, Error> {
        let mut coefficients = self.transform(signal)?;
        coefficients.iter_mut().zip(self.frequencies()).for_each(|(c, &at)| *c *= response(at));
        self.inverse_transform(&coefficients)
    }

    /// L^`exponent` f, for any real exponent from zero up.
    pub fn power(&self, exponent: f64, signal: &[f64]) -> Result<Vec<f64>, Error> {
        check::non_negative("the exponent", exponent)?;
        self.filter(|frequency| frequency.powf(exponent), signal)
    }

    /// The band of the frequencies with the given indices, which must be ascending.
    pub fn band(&self, indices: &[usize]) -> Result<Band, Error> {
        check::count("the bandwidth", indices.len(), 1, self.node_count())?;
        for (place, &index) in indices.iter().enumerate() {
            let least = if place == 0 { 0 } else { indices[place - 1] + 1 };
            check::count("the index of a frequency", index, least, self.node_count() - 1)?;
        }
        Ok(Band::of(&self.frequencies, self.vectors(), indices, 0.0))
    }

    /// V.
    #[doc(hidden)]
    pub fn vectors(&self) -> MatRef<'_, f64> {
        (*self.vectors).as_ref()
    }

    /// The matrix V diag(`gains`) Vᵀ, for gains that are not negative.
    #[doc(hidden)]
    pub fn matrix(&self, gains: &[f64]) -> Mat<f64> {
        let (size, roots) =
            (self.node_count(), gains.iter().map(|gain| gain.sqrt()).collect::<Vec<_>>());
        dense::gram(Mat::from_fn(size, size, |i, j| self.vectors[(i, j)] * roots[j]).as_ref())
    }
}

/// Refuses a dense decomposition of too many nodes.
pub(super) fn check_dense(nodes: usize) -> Result<(), Error> {
    if nodes <= Spectrum::MOST_NODES {
        return Ok(());
    }
    let bytes = |nodes: usize| 40.0 * (nodes as f64).powi(2);
    let what = format!("the full spectrum of {nodes} nodes (at most {})", Spectrum::MOST_NODES);
    Err(Error::TooLarge { what, bytes: bytes(nodes), limit: bytes(Spectrum::MOST_NODES) })
}
