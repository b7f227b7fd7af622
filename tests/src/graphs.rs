//! Graphs, and graphs from points.

use crate::support::*;
use gsp_core::{Error, Graph, Laplacian, Neighbourhood, Points};
use proptest::prelude::*;
use std::collections::BTreeSet;

fn pairs(graph: &Graph) -> BTreeSet<(usize, usize)> {
    graph.edges().map(|(i, j, _)| (i, j)).collect()
}

/// Clusters of points on a coarse lattice, so that many are equal, collinear or equally far.
fn awkward_points() -> impl Strategy<Value = Vec<[f64; 2]>> {
    prop::collection::vec(
        (0..3i32, 0..5i32, 0..3i32)
            .prop_map(|(cluster, x, y)| [f64::from(100 * cluster + x), f64::from(y)]),
        1..120,
    )
}

proptest! {
    #![proptest_config(cases(48))]

    #[test]
    fn neighbours_match_brute_force(nodes in 2..150usize, count in 1..8usize, radius in 0.05..0.5f64, on_globe: bool, seed: u64) {
        let mut stream = stream(seed);
        let raw: Vec<[f64; 2]> = (0..nodes).map(|_| [stream.uniform(), stream.uniform()]).collect();
        let globe = || Points::geographic(&raw.iter().map(|[a, b]| [170.0 * a - 85.0, 360.0 * b]).collect::<Vec<_>>());
        let (points, radius) = if on_globe { (globe().unwrap(), 100.0 * radius) } else { (Points::planar(&raw).unwrap(), radius) };
        let (mut nearest, mut within) = (BTreeSet::new(), BTreeSet::new());
        for i in 0..nodes {
            let mut others: Vec<usize> = (0..nodes).filter(|&j| j != i).collect();
            others.sort_by(|&a, &b| points.distance(i, a).total_cmp(&points.distance(i, b)));
            nearest.extend(others.iter().take(count).map(|&j| (i.min(j), i.max(j))));
            within.extend(others.iter().filter(|&&j| i < j && points.distance(i, j) < radius).map(|&j| (i, j)));
        }
        prop_assert_eq!(pairs(&Graph::from_points(&points, Neighbourhood::Nearest { count, width: Some(1e3) })?), nearest);
        let graph = Graph::from_points(&points, Neighbourhood::Within { radius, width: Some(radius) })?;
        prop_assert_eq!(pairs(&graph), within);
        for (i, j, weight) in graph.edges() {
            prop_assert!((weight - (-0.5 * (points.distance(i, j) / radius).powi(2)).exp()).abs() < 1e-13);
        }
    }

    #[test]
    fn the_default_graph_is_connected_and_the_same_in_any_unit(raw in awkward_points(), unit in prop_oneof![Just(1e-12), Just(0.3048), Just(1e12)]) {
        let graph_in = |unit: f64| Graph::from_points(&Points::planar(&raw.iter().map(|at| at.map(|x| x * unit)).collect::<Vec<_>>())?, Neighbourhood::Adaptive);
        let (graph, other) = (graph_in(1.0)?, graph_in(unit)?);
        prop_assert_eq!(graph.components().count(), 1);
        prop_assert_eq!(pairs(&graph), pairs(&other));
        assert_close(&graph.degrees(), &other.degrees(), 1e-9);
    }

    #[test]
    fn laplacians_and_their_powers_match_the_dense_ones(graph in any_graph(1..25), power in 0..4usize, seed: u64) {
        let signal = normals(graph.node_count(), &mut stream(seed));
        let expected = (0..power).fold(signal.clone(), |vector, _| times(&laplacian(&graph), &vector));
        assert_close(&graph.laplacian(Laplacian::Combinatorial).power(power)?.apply(&signal)?, &expected, 1e-10);
        let form: f64 = times(&laplacian(&graph), &signal).iter().zip(&signal).map(|(a, b)| a * b).sum();
        assert_close(&[graph.total_variation(&signal)?], &[form], 1e-9);
        prop_assert!(graph.edges().all(|(i, j, _)| graph.components().labels()[i] == graph.components().labels()[j]));
        prop_assert_eq!(serde_json::from_str::<Graph>(&serde_json::to_string(&graph)?)?, graph);
    }
}

#[test]
fn great_circles_cross_the_date_line() {
    let points =
        Points::geographic(&[[0.0, 179.0], [0.0, -179.0], [0.0, 181.0], [90.0, 0.0]]).unwrap();
    assert_close(
        &[points.distance(0, 1), points.distance(1, 2), points.distance(0, 3)],
        &[2.0, 0.0, 90.0],
        1e-12,
    );
    assert!(Points::geographic(&[[105.0, 0.0]]).is_err());
}

#[test]
fn a_pile_of_equal_points_gives_a_sparse_graph() {
    let graph = Graph::from_points(
        &Points::planar(&vec![[1.0, 2.0]; 100_000]).unwrap(),
        Neighbourhood::Adaptive,
    )
    .unwrap();
    assert!(graph.components().count() == 1 && graph.edge_count() <= 600_000);
}

#[test]
fn bad_graphs_are_refused_however_they_arrive() {
    for weight in [-1.0, f64::NAN, f64::INFINITY] {
        assert!(matches!(Graph::from_edges(2, [(0, 1, weight)]), Err(Error::OutOfRange { .. })));
    }
    assert_eq!(Graph::from_edges(2, [(0, 1, 1.0), (1, 0, 2.0)]), Err(Error::ConflictingEdge(0, 1)));
    assert!(serde_json::from_str::<Graph>(r#"{"nodes":2,"edges":[[0,2,1.0]]}"#).is_err());
    let everyone = Neighbourhood::Within { radius: 9.0, width: None };
    assert!(matches!(
        Graph::from_points(&survey(30_000, 0).0, everyone),
        Err(Error::TooLarge { .. })
    ));
}
