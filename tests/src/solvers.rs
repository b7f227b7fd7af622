//! Sparse factors and conjugate gradients against dense inverses.

use crate::support::*;
use faer::Mat;
use gsp_core::{Analysis, Laplacian};
use gsp_sim::graphs::barabasi_albert;
use proptest::prelude::*;

proptest! {
    #![proptest_config(cases(40))]

    #[test]
    fn a_factor_gives_the_dense_answers(graph in any_graph(1..160), power in 1..3usize, seed: u64) {
        let (nodes, scale) = (graph.node_count(), 30.0 / graph.degrees().into_iter().fold(1e-9, f64::max));
        let matrix = graph.laplacian(Laplacian::Combinatorial).shifted(scale, |_| 1.0).power(power)?;
        let first = laplacian(&graph) * faer::Scale(scale) + Mat::<f64>::identity(nodes, nodes);
        let (dense, right) = (if power == 2 { &first * &first } else { first }, normals(nodes, &mut stream(seed)));
        let solver = Analysis::new(&matrix).solver(matrix)?;
        assert_close(&solver.solve(&right)?, &times(&inverse(&dense), &right), 1e-9);
        assert_close(&solver.inverse_diagonal(), &diagonal(&inverse(&dense)), 1e-9);
        prop_assert!((solver.log_determinant() - eigenvalues(&dense).iter().map(|value| value.ln()).sum::<f64>()).abs() < 1e-8);
    }
}

#[test]
fn conjugate_gradients_keep_their_stated_accuracy() {
    for shift in [1e-3, 0.1, 3.0] {
        let graph = barabasi_albert(3000, 3, &mut stream(1)).unwrap();
        let matrix = graph
            .laplacian(Laplacian::Combinatorial)
            .shifted(1.0, |node| if node % 50 == 0 { 20.0 } else { shift });
        let exact = Analysis::new(&matrix).solver(matrix.clone()).unwrap();
        let iterative = Analysis::iterative(&matrix).solver(matrix).unwrap();
        let right = normals(3000, &mut stream(2));
        assert_close(&iterative.solve(&right).unwrap(), &exact.solve(&right).unwrap(), 1e-8);
        assert!(
            (iterative.log_determinant() - exact.log_determinant()).abs() < 0.3 * 3000f64.sqrt()
        );
        let ratios: Vec<f64> = iterative
            .inverse_diagonal()
            .iter()
            .zip(exact.inverse_diagonal())
            .map(|(a, b)| a / b)
            .collect();
        assert!(rmse(&ratios, &[1.0; 3000]) < 0.04);
    }
}

#[test]
fn hubs_are_not_factored_and_meshes_are() {
    let analysis =
        |graph: gsp_core::Graph| Analysis::new(&graph.laplacian(Laplacian::Combinatorial));
    assert!(!analysis(barabasi_albert(60_000, 3, &mut stream(1)).unwrap()).is_exact());
    assert!(analysis(grid(250)).is_exact());
    assert!(analysis(path(5)).solver(grid(3).laplacian(Laplacian::Combinatorial)).is_err());
}
