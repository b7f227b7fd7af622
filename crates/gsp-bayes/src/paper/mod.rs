//! The sampling paper's method, piece by piece. Equation numbers are the paper's.
//!
//! | Symbol | Here | Meaning |
//! | --- | --- | --- |
//! | N, M, m | | nodes, readings, distinct nodes read |
//! | n | `order` | how sharply the prior falls past its cut-off |
//! | α | `energy_precision` | the prior's penalty on fᵀf |
//! | γ | `roughness_precision` | the prior's penalty on fᵀL²ⁿf |
//! | β | `noise_precision` | one over the noise variance |
//!
//! ```
//! use gsp_bayes::paper::{Em, Prior};
//! use gsp_bayes::{Graph, Reading};
//!
//! let path = Graph::from_edges(20, (1..20).map(|node| (node - 1, node, 1.0)))?;
//! let readings = [0, 3, 7, 11, 15, 19].map(|node| Reading { node, value: (node as f64 / 6.0).cos() });
//! let (posterior, report) = Prior::new(&path, 1.0)?.learn(&readings, Em::default())?;
//! assert!(report.converged);
//! assert!((posterior.mean()[9] - 1.5f64.cos()).abs() < 0.1);
//! # Ok::<(), gsp_bayes::Error>(())
//! ```

mod consistency;
mod em;
mod m_step;
mod model;
mod posterior;
mod prior;
mod scoring;
mod solved;

pub use consistency::Consistency;
pub use em::{Boundary, Em, PaperReport};
pub(crate) use model::Paper;
pub use model::PaperOptions;
pub use posterior::Posterior;
pub use prior::{Hyperparameters, Prior};
pub(crate) use solved::Solved;
