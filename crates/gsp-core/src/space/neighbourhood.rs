//! Graphs from points: equations (27) and (29) of the sampling paper, and a default that needs no
//! choices. O(N log N) and linear in the edges.

use super::kd_tree::{Hit, KdTree};
use super::points::squared_distance;
use crate::numeric::{check, simd::LANES};
use crate::{Error, Graph, Points, SparseMatrix, welsch_weight};
use rayon::prelude::*;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

const DEFAULT_NEIGHBOURS: usize = 6;
const MOST_NEIGHBOURS: usize = 1000;
const MOST_EDGES: usize = 100_000_000;
/// Points searched by one thread at a time.
const BATCH: usize = 128;

/// Which points to join, and with what weights. Distances are those of [`Points::distance`].
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Neighbourhood {
    /// A connected graph that is the same in any unit of length. Each point is joined to its six
    /// nearest, and what stays apart by the shortest links. With r the distance to a point's sixth
    /// neighbour, the weight is exp(−2d² / (r_i² + r_j²)), and at least e⁻².
    #[default]
    Adaptive,
    /// Each point is joined to its `count` nearest, with weight exp(−d² / 2σ²).
    Nearest {
        /// How many neighbours; all the other points where there are fewer.
        count: usize,
        /// σ; the mean length of the links if not given.
        width: Option<f64>,
    },
    /// Points closer than `radius` are joined, with weight exp(−d² / 2σ²).
    Within {
        /// The distance from which points are not joined.
        radius: f64,
        /// σ; the mean length of the links if not given.
        width: Option<f64>,
    },
}

type Link = (u32, u32);

impl Graph {
    /// The graph that joins near points.
    ///
    /// ```
    /// use gsp_core::{Graph, Neighbourhood, Points};
    ///
    /// let points = Points::geographic(&[[0.0, 179.5], [0.0, -179.5], [0.0, 170.0]])?;
    /// let graph = Graph::from_points(&points, Neighbourhood::Within { radius: 2.0, width: None })?;
    /// assert_eq!(graph.components().sizes(), [2, 1]);
    /// # Ok::<(), gsp_core::Error>(())
    /// ```
    pub fn from_points(points: &Points, neighbourhood: Neighbourhood) -> Result<Self, Error> {
        let tree = KdTree::new(points.embedded().iter().copied());
        let (links, width) = match neighbourhood {
            Neighbourhood::Adaptive => return adaptive(points, &tree),
            Neighbourhood::Nearest { count, width } => (nearest(points, &tree, count)?, width),
            Neighbourhood::Within { radius, width } => (within(points, &tree, radius)?, width),
        };
        width.map_or(Ok(()), |width| check::positive("the width", width))?;
        let sum = |links: &[Link]| {
            links.iter().map(|&(i, j)| points.distance(i as usize, j as usize)).sum::<f64>()
        };
        let mean_length = || {
            links.par_chunks(16 * BATCH).map(sum).collect::<Vec<_>>().iter().sum::<f64>()
                / links.len() as f64
        };
        let pattern = || SparseMatrix::with_pattern(points.node_count(), &links);
        let (weights, width) =
            rayon::join(pattern, || width.unwrap_or_else(|| mean_length().max(f64::MIN_POSITIVE)));
        let mut weights = weights?;
        weights.update(|i, j, _| welsch_weight(points.distance(i, j), width));
        Self::from_weights(weights)
    }
}

/// The links from each point to its nearest, which lie together, nearest first.
fn nearest(points: &Points, tree: &KdTree, count: usize) -> Result<Vec<Link>, Error> {
    check::count("the number of neighbours", count, 1, MOST_NEIGHBOURS)?;
    let (nodes, count) = (points.node_count(), count.min(points.node_count() - 1));
    check::memory(5.0 * (nodes * count) as f64, || {
        format!("{count} neighbours of {nodes} points")
    })?;
    let mut links = vec![(0, 0); nodes * count];
    links.par_chunks_mut(BATCH * count.max(1)).zip(tree.order().par_chunks(BATCH)).for_each(
        |(links, batch)| {
            let mut hits = vec![[Hit::NONE; LANES]; count + 1];
            for (links, group) in links.chunks_mut(LANES * count).zip(batch.chunks(LANES)) {
                tree.nearest_to_each(
                    std::array::from_fn(|lane| points.embedded()[group[lane.min(group.len() - 1)]]),
                    &mut hits,
                );
                for (lane, (links, &i)) in links.chunks_mut(count).zip(group).enumerate() {
                    let others =
                        hits.iter().filter_map(|hits| hits[lane].index()).filter(|&j| j != i);
                    links.iter_mut().zip(others).for_each(|(link, j)| *link = (i as u32, j as u32));
                }
            }
        },
    );
    Ok(links)
}

fn within(points: &Points, tree: &KdTree, radius: f64) -> Result<Vec<Link>, Error> {
    check::positive("the radius", radius)?;
    // A hair less, so that rounding does not decide about grid points at exactly the radius.
    let chord = (points.chord_of(radius) * (1.0 - 1e-10)).max(1e-150);
    let (order, embedded) = (tree.order(), points.embedded());
    let (sample, ends) = (order.len().min(200), AtomicUsize::new(0));
    (0..sample).into_par_iter().for_each(|k| {
        let mut found = 0;
        tree.within(&embedded[order[k * order.len() / sample]], chord, |_| found += 1);
        ends.fetch_add(found, Relaxed);
    });
    let edges = ends.into_inner() * order.len() / sample / 2;
    let values = edges as f64 * 1e9 / MOST_EDGES as f64;
    check::memory(values, || format!("a radius of {radius}, which gives about {edges} edges,"))?;
    let links_of = |batch: &[usize]| {
        let mut links = Vec::new();
        for &i in batch {
            let link = |j| links.extend((i < j).then_some((i as u32, j as u32)));
            tree.within(&embedded[i], chord, link);
        }
        links
    };
    Ok(order.par_chunks(BATCH).flat_map_iter(links_of).collect())
}

fn adaptive(points: &Points, tree: &KdTree) -> Result<Graph, Error> {
    let (nodes, embedded) = (points.node_count(), points.embedded());
    let mut links = nearest(points, tree, DEFAULT_NEIGHBOURS)?;
    let squared = |i: usize, j: usize| squared_distance(&embedded[i], &embedded[j]);
    let mut reach = vec![0.0; nodes];
    for own in links.chunk_by(|a, b| a.0 == b.0) {
        let (i, furthest) = own[own.len() - 1];
        reach[i as usize] = squared(i as usize, furthest as usize);
    }
    let weighted = |links: &[Link]| {
        let mut weights = SparseMatrix::with_pattern(nodes, links)?;
        weights.update(|i, j, _| {
            (-2.0 * (squared(i, j) / (reach[i] + reach[j] + f64::MIN_POSITIVE)).min(1.0)).exp()
        });
        Graph::from_weights(weights)
    };
    let graph = weighted(&links)?;
    if graph.components().count() == 1 {
        return Ok(graph);
    }
    links.extend(bridges(embedded, tree, &graph)?.into_iter().map(|(i, j)| (i as u32, j as u32)));
    weighted(&links)
}

/// The shortest links that join the components, by Borůvka's method.
fn bridges(
    points: &[[f64; 3]],
    tree: &KdTree,
    graph: &Graph,
) -> Result<Vec<(usize, usize)>, Error> {
    let (mut labels, mut sizes) =
        (graph.components().labels().to_vec(), graph.components().sizes().to_vec());
    let mut bridges = Vec::new();
    while sizes.len() > 1 {
        let pure = tree.pure_labels(&labels);
        // The largest part, the dearest to search from, is reached by the others.
        let largest = (0..sizes.len()).max_by_key(|&label| sizes[label]);
        let mut best = vec![(0, Hit::NONE); sizes.len()];
        for (i, &own) in labels.iter().enumerate().filter(|&(_, &own)| Some(own) != largest) {
            let mut hit = best[own].1;
            tree.nearest_stranger(&points[i], own, (&labels, &pure), &mut hit);
            if hit < best[own].1 {
                best[own] = (i, hit);
            }
        }
        let found = best.iter().filter_map(|&(i, hit)| Some((i, hit.index()?)));
        let joined = Graph::from_edges(
            sizes.len(),
            found.clone().map(|(i, j)| (labels[i], labels[j], 1.0)),
        )?;
        bridges.extend(found);
        labels.iter_mut().for_each(|label| *label = joined.components().labels()[*label]);
        sizes = vec![0; joined.components().count()];
        labels.iter().for_each(|&label| sizes[label] += 1);
    }
    Ok(bridges)
}
