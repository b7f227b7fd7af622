//! Positions, and the graphs that they give.

mod kd_tree;
mod neighbourhood;
mod points;

pub use kd_tree::{Hit, KdTree};
pub use neighbourhood::Neighbourhood;
pub use points::{Geometry, Points, squared_distance};
