//! The prior covariance K of the smooth field.
//!
//! On a graph K ∝ (I + L / λc)^−p. Its limit on ever finer meshes is the Matérn covariance, which is
//! used where the nodes have positions. Each is scaled so that the field varies over the network
//! with a variance of about one, whatever its shape.

mod graph;
mod matern;
mod memo;
mod sequence;
mod shape;
mod sparse;
mod spectral;

pub(super) use graph::Response;
pub(super) use matern::{Kernel, Matern};
pub(super) use shape::Shape;
pub(super) use sparse::{Operator, Sparse};

use super::space::{Positions, Space};
use crate::Error;
use faer::Mat;
use gsp_core::numeric::random::Stream;
use rayon::prelude::*;
use spectral::{Spectral, Table};
use std::sync::Arc;

/// Up to this size a graph's full spectrum is cheap, and allows higher orders.
const MOST_SPECTRAL: usize = 500;
/// Above this size a sparse factor takes long enough that the search should try few shapes.
const MOST_CHEAP: usize = 20_000;

/// The covariances that a space allows, one for each [`Shape`]. Clones share what was computed.
#[derive(Clone)]
pub(super) enum Family {
    Matern(Positions),
    Spectral(Arc<Spectral>),
    Sparse(Arc<Sparse>),
}

/// K for one shape.
#[derive(Clone)]
pub(super) enum Covariance {
    Matern(Matern),
    Table(Arc<Table>),
    Operator(Arc<Operator>),
}

impl Family {
    pub fn new(space: &Space) -> Result<Self, Error> {
        match space {
            Space::Positions(positions) => Ok(Self::Matern(positions.clone())),
            Space::Graph(graph) if graph.node_count() <= MOST_SPECTRAL => {
                Ok(Self::Spectral(Arc::new(Spectral::new(graph)?)))
            }
            Space::Graph(graph) => Ok(Self::Sparse(Arc::new(Sparse::new(graph)))),
        }
    }

    pub fn covariance(&self, shape: Shape) -> Result<Covariance, Error> {
        Ok(match self {
            Self::Matern(positions) => Covariance::Matern(Matern::new(positions, shape)),
            Self::Spectral(family) => Covariance::Table(family.table(shape)?),
            Self::Sparse(family) => Covariance::Operator(family.operator(shape)?),
        })
    }

    /// Whether an entry of K costs no solve with a large graph.
    pub fn is_cheap(&self) -> bool {
        !matches!(self, Self::Sparse(family) if family.graph().node_count() > MOST_CHEAP)
    }
}

impl Covariance {
    /// K on `rows` and `columns`.
    pub fn block(&self, rows: &[usize], columns: &[usize]) -> Mat<f64> {
        match self {
            Self::Matern(matern) => matern.block(rows, columns),
            Self::Table(table) => table.block(rows, columns),
            Self::Operator(operator) => operator.block(rows, columns),
        }
    }

    /// K at one node.
    pub fn variance(&self, node: usize) -> f64 {
        match self {
            Self::Matern(matern) => matern.kernel.variance(),
            _ => self.block(&[node], &[node])[(0, 0)],
        }
    }

    /// A field drawn from N(0, K) with each stream: a column for each, and a row for each of
    /// `nodes`, which must differ.
    pub fn draw(&self, nodes: &[usize], streams: &mut [Stream]) -> Result<Mat<f64>, Error> {
        let whole: Result<Vec<Vec<f64>>, Error> = match self {
            Self::Matern(matern) => return Ok(sequence::draw(matern, nodes, streams)),
            Self::Table(table) => streams.par_iter_mut().map(|stream| table.draw(stream)).collect(),
            Self::Operator(operator) => {
                streams.par_iter_mut().map(|stream| operator.draw(stream)).collect()
            }
        };
        let whole = whole?;
        Ok(Mat::from_fn(nodes.len(), whole.len(), |i, j| whole[j][nodes[i]]))
    }
}
