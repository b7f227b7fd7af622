//! The nodes' positions in their frame.

use super::Frame;
use crate::Error;
use gsp_core::Points;
use gsp_core::numeric::KdTree;
use std::sync::{Arc, OnceLock};

/// A position for each node. Clones share their storage.
#[derive(Clone)]
pub(in crate::auto) struct Positions {
    pub frame: Arc<Frame>,
    positions: Arc<[[f64; 3]]>,
    index: Arc<OnceLock<(KdTree, Vec<usize>)>>,
}

impl Positions {
    pub fn new(points: &Points) -> Self {
        let frame = Frame::of(points);
        let positions = points.coordinates().iter().map(|&at| frame.place(at)).collect();
        Self { frame: Arc::new(frame), positions, index: Arc::default() }
    }

    /// The same nodes in the same frame, followed by a node at each of `points`.
    pub fn with_more(&self, points: &Points) -> Result<Self, Error> {
        if points.geometry() != self.frame.geometry {
            return Err(Error::OtherGeometry);
        }
        let more = points.coordinates().iter().map(|&at| self.frame.place(at));
        let positions = self.positions.iter().copied().chain(more).collect();
        Ok(Self { frame: self.frame.clone(), positions, index: Arc::default() })
    }

    pub fn distance(&self, from: usize, to: usize) -> f64 {
        (0..3).map(|axis| (self[from][axis] - self[to][axis]).powi(2)).sum::<f64>().sqrt()
    }

    pub fn tree(&self) -> &KdTree {
        &self.indexed().0
    }

    /// All the nodes, in an order that keeps near ones together.
    pub fn order(&self) -> &[usize] {
        &self.indexed().1
    }

    fn indexed(&self) -> &(KdTree, Vec<usize>) {
        // The tree is built with threads, so it must not be built while others wait for it.
        if self.index.get().is_none() {
            let tree = KdTree::new(self.positions.iter().copied());
            let order = tree.order();
            return self.index.get_or_init(|| (tree, order));
        }
        self.index.wait()
    }
}

impl std::ops::Deref for Positions {
    type Target = [[f64; 3]];

    fn deref(&self) -> &Self::Target {
        &self.positions
    }
}
