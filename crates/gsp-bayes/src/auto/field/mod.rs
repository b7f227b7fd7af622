//! The prior covariance K of the smooth field, for each shape.
//!
//! On a graph K ∝ (I + L / λc)^−p. Its limit on ever finer meshes is the Matérn covariance, which is
//! used where the nodes have positions. Each is scaled so that the field varies over the network
//! with a variance of about one, whatever its shape.

mod graph;
mod matern;
mod sparse;

pub(super) use matern::{Kernel, Matern};
pub(super) use sparse::{Operator, Sparse};

use super::Domain;
use super::hypothesis::{Axis, NOISE, Shape};
use crate::Error;
use faer::Mat;
use graph::Spectral;
use gsp_core::numeric::random::Stream;

/// Up to this size a graph's full spectrum is cheap, and allows higher orders.
const MOST_SPECTRAL: usize = 500;

#[derive(Clone)]
pub(super) enum Field {
    Matern(Matern),
    Spectral(Spectral),
    Sparse(Sparse),
}

/// The nodes on which picks are judged. The first `candidates` of them may be picked.
pub(super) struct Outline {
    pub rows: Vec<usize>,
    /// How many nodes each row stands for.
    pub weights: Vec<f64>,
    pub candidates: usize,
}

impl Field {
    pub fn new(domain: &Domain) -> Result<Self, Error> {
        Ok(match domain {
            Domain::Points(points) => Self::Matern(Matern::new(points)),
            Domain::Graph(graph) if graph.node_count() <= MOST_SPECTRAL => {
                Self::Spectral(Spectral::new(graph)?)
            }
            Domain::Graph(graph) => Self::Sparse(Sparse::new(graph)),
        })
    }

    #[cfg(test)]
    pub fn both_forms(graph: &gsp_core::Graph) -> [Self; 2] {
        [Self::Spectral(Spectral::new(graph).unwrap()), Self::Sparse(Sparse::new(graph))]
    }

    pub fn node_count(&self) -> usize {
        match self {
            Self::Matern(field) => field.node_count(),
            Self::Spectral(field) => field.family.graph.node_count(),
            Self::Sparse(field) => field.family.graph.node_count(),
        }
    }

    /// Whether an entry of K costs no solve with a large graph.
    pub fn is_cheap(&self) -> bool {
        !matches!(self, Self::Sparse(_)) || self.node_count() <= 20_000
    }

    /// The axes of a shape.
    pub fn axes(&self) -> [Axis; NOISE] {
        match self {
            Self::Matern(field) => field.axes(),
            Self::Spectral(field) => {
                field.family.axes(Axis::new(0, 3, 0.4, 1.5), Axis::new(0, 1, 0.0, 0.8))
            }
            Self::Sparse(field) => field.family.axes(Axis::new(0, 1, 0.4, 1.5), Axis::FIXED),
        }
    }

    /// Coordinates in which a steady gradient would be linear, if there are positions.
    pub fn coordinates(&self) -> Option<Vec<Vec<f64>>> {
        if let Self::Matern(field) = self { Some(field.coordinates()) } else { None }
    }

    /// Makes `shape` usable, and the columns of K at `nodes` available to [`Self::block`].
    pub fn prepare(&mut self, shape: Shape, nodes: &[usize]) -> Result<(), Error> {
        match self {
            Self::Matern(_) => {}
            Self::Spectral(field) => field.prepare(shape),
            Self::Sparse(field) => field.prepare(shape, nodes)?,
        }
        Ok(())
    }

    /// K on prepared `columns`, and on `rows` that are prepared too or belong to an [`Outline`].
    pub fn block(&self, shape: Shape, rows: &[usize], columns: &[usize]) -> Mat<f64> {
        match self {
            Self::Matern(field) => field.block(shape, rows, columns),
            Self::Spectral(field) => field.block(shape, rows, columns),
            Self::Sparse(field) => field.block(shape, rows, columns),
        }
    }

    /// The diagonal of K at `nodes`, which must be prepared if the graph is large.
    pub fn variances(&self, shape: Shape, nodes: &[usize]) -> Vec<f64> {
        match self {
            Self::Matern(_) => vec![Kernel::new(shape).variance(); nodes.len()],
            _ => nodes.iter().map(|&node| self.block(shape, &[node], &[node])[(0, 0)]).collect(),
        }
    }

    /// Every node if there are few; otherwise about `size` eligible ones that stand for the rest.
    pub fn outline(&self, size: usize, costs: &[f64]) -> Outline {
        let nodes = self.node_count();
        match self {
            Self::Matern(field) if 2 * nodes > 3 * size + 32 => field.outline(size, costs),
            Self::Sparse(field) => field.outline(size, costs),
            _ => {
                Outline { rows: (0..nodes).collect(), weights: vec![1.0; nodes], candidates: nodes }
            }
        }
    }

    /// For each of `asked`, the `count` nearest other nodes among `read`, as places in `read`.
    pub fn nearest(&self, asked: &[usize], read: &[usize], count: usize) -> Vec<Vec<usize>> {
        match self {
            Self::Matern(field) => field.nearest(asked, read, count),
            Self::Spectral(field) => field.family.nearest(asked, read, count),
            Self::Sparse(field) => field.family.nearest(asked, read, count),
        }
    }

    /// One field drawn from N(0, K).
    pub fn draw(&self, shape: Shape, stream: &mut Stream) -> Result<Vec<f64>, Error> {
        match self {
            Self::Matern(field) => Ok(super::conditioning::draw_in_turn(field, shape, stream)),
            Self::Spectral(field) => field.draw(shape, stream),
            Self::Sparse(field) => field.draw(shape, stream),
        }
    }

    /// The prior in words.
    pub fn describe(&self, shape: Shape) -> String {
        match self {
            Self::Matern(field) => field.describe(shape),
            Self::Spectral(field) => field.family.describe(shape),
            Self::Sparse(field) => field.family.describe(shape),
        }
    }
}
