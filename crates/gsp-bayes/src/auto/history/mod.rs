//! Past records, and what the prior takes from them: each node's level and spread, the patterns in
//! which all nodes have varied together, and those in which regions have departed from them.
//!
//! Patterns are principal components of the frames, and become columns of X. A node's spread is what
//! the patterns leave unexplained in frames that they have not seen, so the field and the noise are
//! left to describe just that. For T frames the cost is O(N T min(N, T)).

mod absent;
mod past;
mod patterns;
mod regions;
mod table;

pub(super) use past::Past;
