//! Positions for a graph that has none.

use gsp_core::{Band, Error, Graph, Points};
use std::f64::consts::TAU;

/// Lays each component out by its two smoothest eigenvectors, in a square whose area follows its
/// size.
///
/// Eigenvectors crowd most nodes together and throw a few far out, so each coordinate is mostly
/// replaced by its rank.
pub fn layout(graph: &Graph) -> Result<Points, Error> {
    let mut members = graph.components().members();
    members.sort_by_key(|nodes| std::cmp::Reverse(nodes.len()));
    let side_of = |nodes: &Vec<usize>| (nodes.len() as f64).sqrt() + 1.0;
    let width = 1.2 * members.iter().map(|nodes| side_of(nodes).powi(2)).sum::<f64>().sqrt();
    let (mut positions, mut left, mut top, mut shelf) =
        (vec![[0.0; 2]; graph.node_count()], 0.0, 0.0, 0.0f64);
    for nodes in &members {
        let side = side_of(nodes);
        if left + side > width {
            (left, top, shelf) = (0.0, top + shelf, 0.0);
        }
        for (&node, [x, y]) in nodes.iter().zip(in_unit_square(graph, nodes)?) {
            positions[node] = [left + x * (side - 1.0), -top - y * (side - 1.0)];
        }
        (left, shelf) = (left + side, shelf.max(side));
    }
    Points::planar(&positions)
}

fn in_unit_square(graph: &Graph, nodes: &[usize]) -> Result<Vec<[f64; 2]>, Error> {
    let count = nodes.len();
    if count <= 3 {
        let on_circle = |k: usize| {
            <[f64; 2]>::from((TAU * k as f64 / count as f64).sin_cos()).map(|v| 0.5 + 0.4 * v)
        };
        return Ok((0..count).map(on_circle).collect());
    }
    let band = Band::lowest(&graph.subgraph(nodes)?, 3)?;
    let mut positions = vec![[0.0; 2]; count];
    for axis in [0, 1] {
        let value = |i: usize| band.row(i)[axis + 1];
        let mut order: Vec<usize> = (0..count).collect();
        order.sort_by(|&a, &b| value(a).total_cmp(&value(b)));
        let (low, high) = (value(order[0]), value(order[count - 1]));
        for (rank, &i) in order.iter().enumerate() {
            positions[i][axis] =
                0.7 * rank as f64 / (count - 1) as f64 + 0.3 * (value(i) - low) / (high - low);
        }
    }
    Ok(positions)
}
