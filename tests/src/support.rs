//! Random inputs, and plain dense formulas to check the fast code against.

use faer::Mat;
use faer::linalg::solvers::DenseSolveCore;
use gsp_bayes::{AutoOptions, Campaign, Estimate, Options};
use gsp_core::{Graph, Neighbourhood, Points, Reading};
use gsp_sim::{Purpose, Stream, graphs};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use std::ops::Range;
use std::path::{Path, PathBuf};

/// Seeded, so that a run is repeatable. `GSP_TEST_SEED` draws other cases.
pub fn cases(cases: u32) -> ProptestConfig {
    let seed = std::env::var("GSP_TEST_SEED").map_or(1, |seed| seed.parse().unwrap());
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(seed),
        failure_persistence: None,
        max_shrink_iters: 50,
        ..ProptestConfig::default()
    }
}

pub fn stream(seed: u64) -> Stream {
    Stream::new(seed, 0, Purpose::Signal)
}

pub fn below(limit: usize, stream: &mut Stream) -> usize {
    (stream.uniform() * limit as f64) as usize
}

pub fn normals(count: usize, stream: &mut Stream) -> Vec<f64> {
    (0..count).map(|_| stream.normal()).collect()
}

pub fn permutation(count: usize, stream: &mut Stream) -> Vec<usize> {
    let mut order: Vec<usize> = (0..count).collect();
    (1..count).for_each(|i| order.swap(i, below(i + 1, stream)));
    order
}

/// Trees, forests and graphs with cycles, with equal weights or ones spanning six powers of ten.
pub fn any_graph(nodes: Range<usize>) -> impl Strategy<Value = Graph> {
    (nodes, 0..3usize, any::<bool>(), prop_oneof![Just(0.0), Just(1.0), Just(6.0)], any::<u64>())
        .prop_map(|(nodes, extra, forest, decades, seed)| {
            let mut stream = stream(seed);
            let mut edges = std::collections::BTreeMap::new();
            for node in 1..nodes {
                for _ in 0..if forest && stream.uniform() < 0.3 {
                    0
                } else {
                    1 + extra * below(2, &mut stream)
                } {
                    edges.insert(
                        (below(node, &mut stream), node),
                        10f64.powf(decades * (stream.uniform() - 0.5)),
                    );
                }
            }
            Graph::from_edges(nodes, edges.into_iter().map(|((i, j), weight)| (i, j, weight)))
                .unwrap()
        })
}

pub fn rescaled(graph: &Graph, factor: f64) -> Graph {
    Graph::from_edges(
        graph.node_count(),
        graph.edges().map(|(i, j, weight)| (i, j, weight * factor)),
    )
    .unwrap()
}

pub fn path(nodes: usize) -> Graph {
    Graph::from_edges(nodes, (1..nodes).map(|i| (i - 1, i, 1.0))).unwrap()
}

pub fn grid(side: usize) -> Graph {
    let across = (0..side * side).filter(|i| i % side > 0).map(|i| (i - 1, i, 1.0));
    Graph::from_edges(side * side, across.chain((side..side * side).map(|i| (i - side, i, 1.0))))
        .unwrap()
}

/// Uniform points, their default graph, and a smooth signal on them.
pub fn survey(nodes: usize, seed: u64) -> (Points, Graph, Vec<f64>) {
    let points = graphs::uniform_points(nodes, &mut stream(seed)).unwrap();
    let signal = points
        .coordinates()
        .iter()
        .map(|[x, y, _]| 3.0 * (4.0 * x).sin() * (3.0 * y).cos() + (9.0 * x * y).sin())
        .collect();
    (points.clone(), Graph::from_points(&points, Neighbourhood::Adaptive).unwrap(), signal)
}

/// Noisy readings of `count` different nodes.
pub fn sample(signal: &[f64], count: usize, noise: f64, stream: &mut Stream) -> Vec<Reading> {
    permutation(signal.len(), stream)[..count]
        .iter()
        .map(|&node| Reading { node, value: signal[node] + noise * stream.normal() })
        .collect()
}

/// Readings of any nodes, some more than once.
pub fn any_readings(nodes: usize, count: usize, stream: &mut Stream) -> Vec<Reading> {
    (0..count)
        .map(|_| Reading { node: below(nodes, stream), value: 1.0 + stream.normal() })
        .collect()
}

pub fn told(mut campaign: Campaign, readings: &[Reading]) -> Campaign {
    readings.iter().for_each(|reading| campaign.tell(reading.node, reading.value).unwrap());
    campaign
}

pub fn on_points(points: &Points, readings: &[Reading]) -> Campaign {
    told(Campaign::on_points(points, Options::default()).unwrap(), readings)
}

pub fn with_options(points: &Points, options: AutoOptions, readings: &[Reading]) -> Campaign {
    told(Campaign::on_points(points, Options::default().with_model(options)).unwrap(), readings)
}

pub fn readings_of(campaign: &Campaign) -> Vec<Reading> {
    campaign.readings().iter().map(|read| Reading { node: read.node, value: read.value }).collect()
}

/// The first `count` nodes, read without noise.
pub fn first(signal: &[f64], count: usize) -> Vec<Reading> {
    signal[..count].iter().enumerate().map(|(node, &value)| Reading { node, value }).collect()
}

/// The share of fresh noisy readings of `nodes` that fall within their intervals.
pub fn coverage(estimate: &Estimate, signal: &[f64], nodes: Range<usize>, noise: f64) -> f64 {
    let mut stream = stream(99);
    let inside = |&node: &usize| {
        let (lower, upper) = estimate.interval(node);
        (lower..=upper).contains(&(signal[node] + noise * stream.normal()))
    };
    nodes.clone().filter(inside).count() as f64 / nodes.len() as f64
}

pub fn on_graph(graph: &Graph, readings: &[Reading]) -> Campaign {
    told(Campaign::new(graph, Options::default()).unwrap(), readings)
}

pub fn laplacian(graph: &Graph) -> Mat<f64> {
    let mut matrix = Mat::zeros(graph.node_count(), graph.node_count());
    for (i, j, weight) in graph.edges() {
        (matrix[(i, j)], matrix[(j, i)]) = (-weight, -weight);
        matrix[(i, i)] += weight;
        matrix[(j, j)] += weight;
    }
    matrix
}

pub fn inverse(matrix: &Mat<f64>) -> Mat<f64> {
    matrix.partial_piv_lu().inverse()
}

/// Ascending.
pub fn eigenvalues(matrix: &Mat<f64>) -> Vec<f64> {
    matrix.self_adjoint_eigenvalues(faer::Side::Lower).unwrap()
}

pub fn times(matrix: &Mat<f64>, vector: &[f64]) -> Vec<f64> {
    matrix.row_iter().map(|row| row.iter().zip(vector).map(|(a, b)| a * b).sum()).collect()
}

pub fn diagonal(matrix: &Mat<f64>) -> Vec<f64> {
    (0..matrix.nrows()).map(|i| matrix[(i, i)]).collect()
}

pub fn rmse(found: &[f64], truth: &[f64]) -> f64 {
    (found.iter().zip(truth).map(|(a, b)| (a - b).powi(2)).sum::<f64>() / truth.len() as f64).sqrt()
}

/// Asserts agreement to a share of the largest expected entry.
#[track_caller]
pub fn assert_close(found: &[f64], expected: &[f64], tolerance: f64) {
    assert_eq!(found.len(), expected.len());
    let size = expected.iter().fold(1e-300, |size: f64, value| size.max(value.abs()));
    for (i, (a, b)) in found.iter().zip(expected).enumerate() {
        assert!(
            (a - b).abs() <= tolerance * size,
            "entry {i}: {a} against {b}, on a scale of {size}"
        );
    }
}

pub fn file(folder: &tempfile::TempDir, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
    let path = folder.path().join(name);
    std::fs::write(&path, content).unwrap();
    path
}

pub fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)
}
