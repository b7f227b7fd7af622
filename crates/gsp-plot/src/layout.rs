//! Positions for a graph that has none.

use gsp_core::{Band, Error, Graph, Points};
use std::f64::consts::TAU;

const MOST_RELAXED: usize = 1000;

/// Lays each component out by its two smoothest eigenvectors, in a square whose area follows its
/// size.
///
/// Eigenvectors crowd most nodes together and throw a few far out, so each coordinate is mostly
/// replaced by its rank. Springs then spread out a component of up to 1000 nodes.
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
    let part = graph.subgraph(nodes)?;
    let band = Band::lowest(&part, 3)?;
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
    if count <= MOST_RELAXED {
        relax(&part, &mut positions);
    }
    Ok(positions)
}

/// Parts the nodes that the spectrum cannot, such as a hub's leaves, by Fruchterman and Reingold's
/// springs. O(N²) a round.
fn relax(graph: &Graph, positions: &mut [[f64; 2]]) {
    const ROUNDS: u32 = 120;
    let spacing = 0.4 / (positions.len() as f64).sqrt();
    for round in 0..ROUNDS {
        let reach = 0.08 * f64::from(ROUNDS - round) / f64::from(ROUNDS);
        for i in 0..positions.len() {
            let (own, mut force) = (positions[i], [0.0; 2]);
            let mut push = |[x, y]: [f64; 2], strength: &dyn Fn(f64) -> f64| {
                let apart = [own[0] - x, own[1] - y];
                let strength = strength(apart[0] * apart[0] + apart[1] * apart[1] + 1e-12);
                force = [force[0] + strength * apart[0], force[1] + strength * apart[1]];
            };
            positions.iter().for_each(|&other| push(other, &|square| spacing * spacing / square));
            graph
                .neighbours(i)
                .for_each(|(j, _)| push(positions[j], &|square| -square.sqrt() / spacing));
            let share = (reach / force[0].hypot(force[1])).min(1.0);
            positions[i] = [own[0] + share * force[0], own[1] + share * force[1]];
        }
    }
    for axis in [0, 1] {
        let (low, high) = positions
            .iter()
            .fold((f64::MAX, f64::MIN), |(low, high), at| (low.min(at[axis]), high.max(at[axis])));
        positions.iter_mut().for_each(|at| at[axis] = (at[axis] - low) / (high - low).max(spacing));
    }
}
