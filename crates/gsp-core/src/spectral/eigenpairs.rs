//! The lowest eigenpairs of a Laplacian, found one component at a time.
//!
//! Each component has one zero eigenvalue, which is made exact. A solver may return any basis of a
//! repeated eigenvalue's space, and any signs, so the basis is replaced with a reproducible one.

use super::lanczos;
use crate::numeric::{dense, random, simd};
use crate::{Error, Graph, Laplacian};
use faer::Mat;

/// Eigenvalues, ascending, and the eigenvectors as columns.
pub(super) type Eigenpairs = (Vec<f64>, Mat<f64>);

/// Eigenvalues closer than this share of the largest are one, repeated.
const REPEATED: f64 = 1e-13;

pub(super) fn lowest(graph: &Graph, kind: Laplacian, count: usize) -> Result<Eigenpairs, Error> {
    let mut members = graph.components().members();
    if members.len() == 1 {
        return of_connected(graph, kind, count);
    }
    // Where there is no room for every zero eigenvalue, the largest components get theirs.
    members.sort_by_key(|nodes| std::cmp::Reverse(nodes.len()));
    members.truncate(count);
    let most_each = count + 1 - members.len();
    let solve = |nodes: &Vec<usize>| {
        of_connected(&graph.subgraph(nodes)?, kind, most_each.min(nodes.len()))
    };
    let parts = members.iter().map(solve).collect::<Result<Vec<_>, _>>()?;
    let mut places: Vec<(usize, usize)> = parts
        .iter()
        .enumerate()
        .flat_map(|(p, part)| (0..part.0.len()).map(move |k| (p, k)))
        .collect();
    places.sort_by(|&(p, k), &(q, l)| parts[p].0[k].total_cmp(&parts[q].0[l]).then(k.cmp(&l)));
    places.truncate(count);
    let mut vectors = Mat::zeros(graph.node_count(), count);
    for (j, &(p, k)) in places.iter().enumerate() {
        members[p]
            .iter()
            .enumerate()
            .for_each(|(i, &node)| vectors[(node, j)] = parts[p].1[(i, k)]);
    }
    Ok((places.iter().map(|&(p, k)| parts[p].0[k]).collect(), vectors))
}

fn of_connected(graph: &Graph, kind: Laplacian, count: usize) -> Result<Eigenpairs, Error> {
    let (nodes, laplacian) = (graph.node_count(), graph.laplacian(kind));
    let (mut values, mut vectors) =
        if kind == Laplacian::Combinatorial && lanczos::pays(nodes, count) {
            lanczos::lowest(&laplacian, count)?
        } else {
            dense::eigen(laplacian.to_dense())?
        };
    values.iter_mut().for_each(|value| *value = value.max(0.0));
    values[0] = 0.0;
    let close = REPEATED * laplacian.eigenvalue_bound();
    let mut first = 0;
    while first < count {
        let repeats =
            values[first..].iter().take_while(|&&value| value - values[first] <= close).count();
        let shared = values[first];
        values[first..first + repeats].fill(shared);
        settle(&mut vectors, first, repeats, count - first);
        first += repeats;
    }
    values.truncate(count);
    vectors.truncate(nodes, count);
    Ok((values, vectors))
}

/// Replaces the first `wanted` of the `repeats` columns from `first` on with the orthonormalised
/// projections of fixed vectors on their span. The first fixed vector of all is constant.
fn settle(vectors: &mut Mat<f64>, first: usize, repeats: usize, wanted: usize) {
    let (nodes, wanted) = (vectors.nrows(), wanted.min(repeats));
    let span = vectors.subcols(first, repeats);
    let mut stream = random::stream(3, 0);
    let mut draw = || rand::RngExt::random_range(&mut stream, -1.0..1.0);
    let fixed = Mat::from_fn(nodes, wanted, |_, j| if first + j == 0 { 1.0 } else { draw() });
    let mut rotation = dense::product(span.transpose(), fixed.as_ref());
    for j in 0..wanted {
        let mut column = rotation.col_as_slice(j).to_vec();
        for _ in 0..2 {
            let overlaps = dense::apply(rotation.subcols(0, j).transpose(), &column);
            dense::add_product(
                dense::column_mut(&mut column),
                -1.0,
                rotation.subcols(0, j),
                dense::column(&overlaps),
            );
        }
        let length = simd::dot(&column, &column).sqrt();
        rotation
            .col_as_slice_mut(j)
            .iter_mut()
            .zip(column)
            .for_each(|(entry, x)| *entry = x / length);
    }
    let settled = dense::product(span, rotation.as_ref());
    vectors.subcols_mut(first, wanted).copy_from(settled);
}
