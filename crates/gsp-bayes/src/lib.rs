//! Where to measure next on a network, and the value everywhere with error bars.
//!
//! A [`Campaign`] asks for a node, is told the reading, and gives an [`Estimate`] at any time.
//! Its [`Fit`] answers further questions, at the nodes or at new positions.
//!
//! ```
//! use gsp_bayes::{Campaign, Graph, Options};
//!
//! let road = Graph::from_edges(60, (1..60).map(|node| (node - 1, node, 1.0)))?;
//! let measure = |node: usize| 15.0 + (node as f64 / 9.0).sin();
//!
//! let mut campaign = Campaign::new(&road, Options::default())?;
//! while campaign.len() < 12 {
//!     let node = campaign.ask()?;
//!     campaign.tell(node, measure(node))?;
//! }
//! let estimate = campaign.estimate()?;
//! assert!((0..60).all(|node| (estimate.mean()[node] - measure(node)).abs() < 0.2));
//! # Ok::<(), gsp_bayes::Error>(())
//! ```
//!
//! The default model, [`Model::Auto`], learns everything from the readings and runs on graphs of
//! any size. [`Model::Paper`] is the method of Lin, Xu, Feng and Hu, "Sequential Sampling and
//! Estimation of Approximately Bandlimited Graph Signals" (Sensors 21(4), 2021); its parts are in
//! [`paper`].

mod auto;
mod campaign;
mod diagnostic;
mod error;
mod estimate;
mod fit;
mod logbook;
mod marginal;
mod options;
pub mod paper;
mod planning;
mod report;
mod stored;
mod student;
mod tally;
mod wild;

pub use auto::{AutoReport, TransformReport};
pub use campaign::{Campaign, Replayed};
pub use diagnostic::{Diagnostic, Source};
pub use error::Error;
pub use estimate::Estimate;
pub use fit::{Average, Fit, Targets};
pub use gsp_core::{
    Attribute, Bounds, Domain, Graph, Missing, Neighbourhood, Observation, Points, Reading,
    Relation,
};
pub use options::{AutoOptions, Covariate, History, Model, Options, Selector};
pub use planning::{Pick, Proposal};
pub use report::Report;
pub use wild::{Standing, WildReading};
