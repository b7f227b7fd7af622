//! The candidates for the next picks, with their covariances under the best hypothesis.
//!
//! While readings are few, one reading reaches far, and a few hundred nodes can stand for the whole
//! network: a pick then costs the same at any N. Once they are many its reach is short, so the
//! candidates are drawn from where the variance is high, and judged on every node.

mod outline;
mod outlook;
mod planner;
