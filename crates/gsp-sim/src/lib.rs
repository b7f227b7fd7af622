//! Seeded random graphs, signals and noise for experiments with graph signals.
//!
//! Everything draws from a [`Stream`]. Give each trial and purpose its own, and the results do not
//! depend on the order in which trials run or on the number of threads.
//!
//! ```
//! use gsp_core::{Laplacian, Spectrum};
//! use gsp_sim::{Purpose, Stream, graphs, signals};
//!
//! let mut stream = Stream::new(7, 0, Purpose::Graph);
//! let graph = graphs::connected(|| graphs::watts_strogatz(100, 6, 0.2, &mut stream))?;
//! let spectrum = Spectrum::new(&graph, Laplacian::Combinatorial)?;
//! let prior = signals::Butterworth { order: 2.0, cutoff: 3.0, gain: 1.0 };
//! let signal = prior.draw(&spectrum, &mut Stream::new(7, 0, Purpose::Signal))?;
//! assert_eq!(signal.len(), 100);
//! # Ok::<(), gsp_sim::Error>(())
//! ```

pub mod graphs;
pub mod noise;
pub mod signals;
mod stream;

pub use stream::{Purpose, Stream};

/// A refused request.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An argument was refused.
    #[error(transparent)]
    Core(#[from] gsp_core::Error),
    /// No draw gave a connected graph.
    #[error("none of {0} graphs drawn was connected; ask for more edges")]
    NeverConnected(usize),
}
