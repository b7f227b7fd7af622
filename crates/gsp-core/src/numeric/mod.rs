//! Building blocks that the sibling crates share. Not part of the public API.

pub mod check;
pub mod columns;
pub mod dense;
pub mod random;
pub mod selection;
pub mod simd;
pub mod statistics;

pub use crate::space::{Hit, KdTree, squared_distance};

/// The `values` at some `places`.
pub fn gather(places: &[usize], values: &[f64]) -> Vec<f64> {
    places.iter().map(|&place| values[place]).collect()
}

/// A number in at most four significant digits, for messages.
pub fn brief(value: f64) -> String {
    let rounded: f64 = format!("{value:.3e}").parse().unwrap_or(value);
    if value.fract() == 0.0 && value.abs() < 1e10 {
        format!("{value}")
    } else if (1e-3..1e10).contains(&value.abs()) {
        format!("{rounded}")
    } else {
        format!("{rounded:e}")
    }
}
