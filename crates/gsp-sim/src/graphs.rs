//! The three families of graph in Section 5.1 of the sampling paper, each in near-linear time.

use crate::{Error, Stream};
use gsp_core::numeric::check;
use gsp_core::{Graph, Neighbourhood, Points};
use rand::RngExt;
use std::collections::HashSet;

/// Points spread uniformly over the unit square.
pub fn uniform_points(nodes: usize, stream: &mut Stream) -> Result<Points, Error> {
    check::count("the number of nodes", nodes, 1, Graph::MOST_NODES)?;
    let points: Vec<_> = (0..nodes).map(|_| [stream.uniform(), stream.uniform()]).collect();
    Ok(Points::planar(&points)?)
}

/// Equation (27): uniform points closer than `radius` are joined with weight exp(−d² / 2 `width`²).
pub fn geometric(
    nodes: usize,
    radius: f64,
    width: f64,
    stream: &mut Stream,
) -> Result<(Graph, Points), Error> {
    let points = uniform_points(nodes, stream)?;
    let graph = Graph::from_points(&points, Neighbourhood::Within { radius, width: Some(width) })?;
    Ok((graph, points))
}

/// A small world: a ring on which each node has `degree` neighbours, and each edge's far end moves
/// to a random node with probability `rewiring`.
pub fn watts_strogatz(
    nodes: usize,
    degree: usize,
    rewiring: f64,
    stream: &mut Stream,
) -> Result<Graph, Error> {
    check_size(nodes, degree)?;
    check::that(degree.is_multiple_of(2), "the degree", degree as f64, "even")?;
    check::probability("the probability of rewiring", rewiring)?;
    let key = |i: usize, j: usize| (i.min(j), i.max(j));
    let mut edges: Vec<_> =
        (1..=degree / 2).flat_map(|hop| (0..nodes).map(move |i| (i, (i + hop) % nodes))).collect();
    let mut present: HashSet<_> = edges.iter().map(|&(i, j)| key(i, j)).collect();
    for (near, far) in &mut edges {
        if stream.uniform() < rewiring {
            // A node that is joined to nearly all the others keeps its edge.
            let mut tries = (0..100).map(|_| stream.0.random_range(0..nodes));
            if let Some(new) = tries.find(|&new| new != *near && present.insert(key(*near, new))) {
                present.remove(&key(*near, std::mem::replace(far, new)));
            }
        }
    }
    Ok(Graph::from_edges(nodes, edges.into_iter().map(|(i, j)| (i, j, 1.0)))?)
}

/// A scale-free graph: each new node joins `links` earlier ones, chosen in proportion to their
/// degrees. It is always connected.
pub fn barabasi_albert(nodes: usize, links: usize, stream: &mut Stream) -> Result<Graph, Error> {
    check_size(nodes, links)?;
    // A node stands here once for each of its edges, so a uniform draw follows the degrees.
    let mut ends: Vec<usize> = (0..links).flat_map(|earlier| [links, earlier]).collect();
    let mut last_joined_by = vec![0; nodes];
    for node in links + 1..nodes {
        let before = ends.len();
        while ends.len() < before + 2 * links {
            let earlier = ends[stream.0.random_range(0..before)];
            if std::mem::replace(&mut last_joined_by[earlier], node) != node {
                ends.extend([node, earlier]);
            }
        }
    }
    Ok(Graph::from_edges(nodes, ends.chunks(2).map(|pair| (pair[0], pair[1], 1.0)))?)
}

fn check_size(nodes: usize, links: usize) -> Result<(), gsp_core::Error> {
    check::count("the number of nodes", nodes, 2, Graph::MOST_NODES)?;
    check::count("the number of edges at a node", links, 1, nodes - 1)?;
    check::memory(8.0 * (nodes * links) as f64, || {
        format!("{links} edges at each of {nodes} nodes")
    })
}

/// What the generators return: a graph, alone or with its points.
pub trait Drawn {
    /// The graph.
    fn graph(&self) -> &Graph;
}

impl Drawn for Graph {
    fn graph(&self) -> &Graph {
        self
    }
}

impl Drawn for (Graph, Points) {
    fn graph(&self) -> &Graph {
        &self.0
    }
}

/// Draws until the graph is connected, at most 200 times.
pub fn connected<T: Drawn>(mut draw: impl FnMut() -> Result<T, Error>) -> Result<T, Error> {
    const TRIES: usize = 200;
    for _ in 0..TRIES {
        let drawn = draw()?;
        if drawn.graph().components().count() == 1 {
            return Ok(drawn);
        }
    }
    Err(Error::NeverConnected(TRIES))
}
