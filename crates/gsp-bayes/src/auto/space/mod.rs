//! Where the nodes are, and which are near which.

mod frame;
mod positions;

pub(super) use frame::Frame;
pub(super) use positions::Positions;

use foldhash::{HashMap, HashSet};
use gsp_core::numeric::KdTree;
use gsp_core::{Domain, Graph};
use rayon::prelude::*;
use std::collections::VecDeque;

/// Nodes with a distance between them: a straight line in the frame, or a number of hops.
#[derive(Clone)]
pub(super) enum Space {
    Positions(Positions),
    Graph(Graph),
}

/// One of a list of source nodes, seen from some node.
#[derive(Clone, Copy, Debug)]
pub(super) struct Near {
    /// Its place in the list.
    pub source: usize,
    pub distance: f64,
}

impl Space {
    pub fn new(domain: &Domain) -> Self {
        match domain {
            Domain::Points(points) => Self::Positions(Positions::new(points)),
            Domain::Graph(graph) => Self::Graph(graph.clone()),
        }
    }

    pub fn node_count(&self) -> usize {
        match self {
            Self::Positions(positions) => positions.len(),
            Self::Graph(graph) => graph.node_count(),
        }
    }

    /// The source nearest to each of `nodes`; none where no path leads to one.
    pub fn nearest(&self, sources: &[usize], nodes: &[usize]) -> Vec<Option<Near>> {
        match self {
            Self::Positions(_) => {
                let lists = self.neighbours(sources, nodes, 1);
                lists.iter().map(|list| list.first().copied()).collect()
            }
            Self::Graph(graph) => {
                let everywhere = spread_from(graph, sources);
                nodes.iter().map(|&node| everywhere[node]).collect()
            }
        }
    }

    /// The `count` sources nearest to each of `nodes`, nearest first. On a graph, those that tie
    /// with the last come too.
    pub fn neighbours(&self, sources: &[usize], nodes: &[usize], count: usize) -> Vec<Vec<Near>> {
        match self {
            Self::Positions(positions) => {
                let tree = KdTree::new(sources.iter().map(|&source| positions[source]));
                let around = |&node: &usize| {
                    let near = |source| Near {
                        source,
                        distance: positions.distance(node, sources[source]),
                    };
                    tree.nearest(positions[node], count, usize::MAX).into_iter().map(near).collect()
                };
                nodes.par_iter().with_min_len(256).map(around).collect()
            }
            Self::Graph(graph) => {
                let places: HashMap<usize, usize> = sources.iter().copied().zip(0..).collect();
                nodes.iter().map(|&node| search_around(graph, node, &places, count)).collect()
            }
        }
    }
}

/// Every node's nearest source, by one breadth-first search from all of them.
fn spread_from(graph: &Graph, sources: &[usize]) -> Vec<Option<Near>> {
    let mut nearest = vec![None; graph.node_count()];
    let mut queue = VecDeque::new();
    for (source, &node) in sources.iter().enumerate() {
        let near = Near { source, distance: 0.0 };
        nearest[node] = Some(near);
        queue.push_back((node, near));
    }
    while let Some((node, near)) = queue.pop_front() {
        let further = Near { distance: near.distance + 1.0, ..near };
        for (next, _) in graph.neighbours(node) {
            if nearest[next].is_none() {
                nearest[next] = Some(further);
                queue.push_back((next, further));
            }
        }
    }
    nearest
}

fn search_around(
    graph: &Graph,
    start: usize,
    places: &HashMap<usize, usize>,
    count: usize,
) -> Vec<Near> {
    let mut found = Vec::new();
    let mut seen = HashSet::from_iter([start]);
    let mut level = vec![start];
    let mut distance = 0.0;
    while found.len() < count && !level.is_empty() {
        let sources = level.iter().filter_map(|node| places.get(node));
        found.extend(sources.map(|&source| Near { source, distance }));
        let beside = level.iter().flat_map(|&node| graph.neighbours(node));
        level = beside.map(|(next, _)| next).filter(|&next| seen.insert(next)).collect();
        distance += 1.0;
    }
    found
}
