//! Graphs, Laplacians, spectra, spectral filters and sparse factors: what the other `gsp` crates
//! stand on.
//!
//! ```
//! use gsp_core::{Graph, Laplacian, Spectrum};
//!
//! let path = Graph::from_edges(3, [(0, 1, 1.0), (1, 2, 1.0)])?;
//! let spectrum = Spectrum::new(&path, Laplacian::Combinatorial)?;
//! assert!((spectrum.frequencies()[2] - 3.0).abs() < 1e-12);
//!
//! let rough = [1.0, -1.0, 1.0];
//! let smooth = spectrum.filter(|frequency| (-frequency).exp(), &rough)?;
//! assert!(path.total_variation(&smooth)? < path.total_variation(&rough)?);
//! # Ok::<(), gsp_core::Error>(())
//! ```
//!
//! Nodes are numbered from zero. A signal is a slice with one value for each node.

mod attribute;
mod bounds;
mod domain;
mod error;
mod graph;
mod missing;
mod noise;
#[doc(hidden)]
pub mod numeric;
mod observation;
mod solver;
mod space;
mod sparse;
mod spectral;
mod transform;
mod unread;

pub use attribute::Attribute;
pub use bounds::Bounds;
pub use domain::Domain;
pub use error::Error;
pub use graph::{Components, Graph, Laplacian};
pub use missing::{Codes, Missing};
pub use noise::{Noise, welsch_weight};
pub use observation::{Observation, Relation};
pub use solver::{Analysis, Solver};
pub use space::{Geometry, Neighbourhood, Points};
pub use sparse::SparseMatrix;
pub use spectral::{Band, Chebyshev, Spectrum, butterworth};
pub use transform::{Tail, Transform};
pub use unread::Unread;

/// One measurement: a node and the value read there.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Reading {
    /// The node that was read.
    pub node: usize,
    /// The value found there.
    pub value: f64,
}
