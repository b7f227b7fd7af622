//! What can go wrong in this crate.

/// A refused input or a failed computation.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A number lies outside the range that makes sense for it.
    #[error("{name} is {}; it must be {permitted}", crate::numeric::brief(*value))]
    OutOfRange {
        /// What the number stands for.
        name: &'static str,
        /// The number given.
        value: f64,
        /// The permitted range, in words.
        permitted: String,
    },
    /// A node number is not below the number of nodes.
    #[error("there is no node {node} in a graph of {nodes} nodes")]
    NoSuchNode {
        /// The number given.
        node: usize,
        /// The number of nodes.
        nodes: usize,
    },
    /// A slice has the wrong length.
    #[error("{name} has {found} values where {expected} are needed")]
    WrongLength {
        /// What the slice stands for.
        name: &'static str,
        /// Its length.
        found: usize,
        /// The length needed.
        expected: usize,
    },
    /// One edge was given twice, with different weights.
    #[error("the edge between nodes {0} and {1} is given twice with different weights")]
    ConflictingEdge(usize, usize),
    /// The work was refused before anything was allocated.
    #[error("{what} needs {:.1} GB of memory; the limit is {:.1} GB", bytes / 1e9, limit / 1e9)]
    TooLarge {
        /// The work refused.
        what: String,
        /// The memory that it needs.
        bytes: f64,
        /// The most that it may take.
        limit: f64,
    },
    /// Rounding defeated a computation.
    #[error("{0} failed in double precision; the inputs may span too many powers of ten")]
    Numerical(&'static str),
}
