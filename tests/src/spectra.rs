//! Full spectra, bands of large graphs, and filters.

use crate::support::*;
use gsp_core::{Band, Chebyshev, Error, Graph, Laplacian, Spectrum};
use proptest::prelude::*;
use std::f64::consts::PI;

fn path_frequency(k: usize, nodes: usize) -> f64 {
    2.0 - 2.0 * (PI * k as f64 / nodes as f64).cos()
}

/// Asserts that the band's columns are orthonormal eigenvectors with the `expected` eigenvalues.
fn assert_band(graph: &Graph, band: &Band, expected: &[f64]) {
    assert_close(band.frequencies(), &expected[..band.bandwidth()], 1e-7);
    let (laplacian, top) =
        (graph.laplacian(Laplacian::Combinatorial), band.frequencies()[band.bandwidth() - 1]);
    for j in 0..band.bandwidth() {
        let vector: Vec<f64> = (0..graph.node_count()).map(|node| band.row(node)[j]).collect();
        let scaled: Vec<f64> = vector.iter().map(|v| v * band.frequencies()[j]).collect();
        assert!(
            rmse(&laplacian.apply(&vector).unwrap(), &scaled)
                <= 1e-7 * top + 1e-10 * laplacian.eigenvalue_bound()
        );
        let unit: Vec<f64> = (0..band.bandwidth()).map(|k| f64::from(u8::from(k == j))).collect();
        assert_close(&band.transform(&vector).unwrap(), &unit, 1e-9);
    }
}

proptest! {
    #![proptest_config(cases(32))]

    #[test]
    fn the_transform_diagonalises_the_laplacian(graph in any_graph(1..40), normalised: bool, seed: u64) {
        let kind = if normalised { Laplacian::Normalised } else { Laplacian::Combinatorial };
        let (spectrum, signal) = (Spectrum::new(&graph, kind)?, normals(graph.node_count(), &mut stream(seed)));
        assert_close(&spectrum.inverse_transform(&spectrum.transform(&signal)?)?, &signal, 1e-11);
        assert_close(&spectrum.power(0.3, &spectrum.power(0.7, &signal)?)?, &graph.laplacian(kind).apply(&signal)?, 1e-9);
        prop_assert_eq!(spectrum.frequencies().iter().filter(|&&at| at == 0.0).count(), graph.components().count());
        prop_assert!(!normalised || spectrum.frequencies().iter().all(|&at| at < 2.0 + 1e-12));
    }

    #[test]
    fn chebyshev_filters_match_exact_ones(graph in any_graph(1..40), seed: u64) {
        let (laplacian, signal) = (graph.laplacian(Laplacian::Combinatorial), normals(graph.node_count(), &mut stream(seed)));
        let heat = |at: f64| (-4.0 * at / laplacian.eigenvalue_bound().max(1e-9)).exp();
        let polynomial = Chebyshev::new(heat, laplacian.eigenvalue_bound(), 25)?;
        assert_close(&polynomial.filter(&laplacian, &signal)?, &Spectrum::new(&graph, Laplacian::Combinatorial)?.filter(heat, &signal)?, 1e-10);
    }

    #[test]
    fn the_lowest_band_matches_the_full_spectrum(graph in any_graph(330..420), bandwidth in 1..20usize) {
        assert_band(&graph, &Band::lowest(&graph, bandwidth)?, Spectrum::new(&graph, Laplacian::Combinatorial)?.frequencies());
    }
}

#[test]
fn the_spectrum_is_right_at_any_scale() {
    for scale in [1e-12, 1.0, 1e12] {
        let expected: Vec<f64> = (0..200).map(|k| scale * path_frequency(k, 200)).collect();
        assert_close(
            Spectrum::new(&rescaled(&path(200), scale), Laplacian::Combinatorial)
                .unwrap()
                .frequencies(),
            &expected,
            1e-13,
        );
        let long = rescaled(&path(3000), scale);
        assert_band(
            &long,
            &Band::lowest(&long, 9).unwrap(),
            &Vec::from_iter((0..9).map(|k| scale * path_frequency(k, 3000))),
        );
    }
}

#[test]
fn repeated_eigenvalues_are_all_found() {
    let mut on_grid: Vec<f64> =
        (0..2500).map(|k| path_frequency(k / 50, 50) + path_frequency(k % 50, 50)).collect();
    on_grid.sort_by(f64::total_cmp);
    assert_band(&grid(50), &Band::lowest(&grid(50), 30).unwrap(), &on_grid);
    assert!(
        Band::lowest(&grid(50), 2).unwrap().splits_eigenspace()
            && !Band::lowest(&grid(50), 3).unwrap().splits_eigenspace()
    );

    let star = Graph::from_edges(1000, (1..1000).map(|leaf| (0, leaf, 1.0))).unwrap();
    assert_band(&star, &Band::lowest(&star, 12).unwrap(), &[[0.0].as_slice(), &[1.0; 11]].concat());
    // Twelve equal legs repeat each of their frequencies eleven times.
    let spider =
        Graph::from_edges(601, (1..601).map(|i| (if i % 50 == 1 { 0 } else { i - 1 }, i, 1.0)))
            .unwrap();
    assert_band(&spider, &Band::lowest(&spider, 30).unwrap(), &eigenvalues(&laplacian(&spider)));
}

#[test]
fn eigenvectors_do_not_depend_on_the_threads() {
    let vectors = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let spectrum = pool.install(|| Spectrum::new(&grid(25), Laplacian::Combinatorial)).unwrap();
        (0..625).flat_map(|j| spectrum.eigenvector(j).to_vec()).collect::<Vec<_>>()
    };
    assert_close(&vectors(1), &vectors(2), 1e-8);
}

#[test]
fn too_large_a_spectrum_is_refused() {
    assert!(matches!(
        Spectrum::new(&path(200_000), Laplacian::Combinatorial),
        Err(Error::TooLarge { .. })
    ));
    assert!(matches!(Band::lowest(&path(200_000), 30_000), Err(Error::TooLarge { .. })));
}
