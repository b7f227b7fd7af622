//! The ways of conditioning agree with each other.

use super::*;
use crate::auto::Domain;
use crate::auto::field::Kernel;
use crate::auto::hypothesis::Shape;
use gsp_core::numeric::random::{normal, scrambled, stream};
use gsp_core::{Graph, Points};
use proptest::prelude::*;

const SEEDED: proptest::test_runner::RngSeed = proptest::test_runner::RngSeed::Fixed(1);

/// All that a way of conditioning offers, on the first `nodes` nodes.
fn answers(way: &dyn Conditioned, nodes: usize, values: &Mat<f64>) -> [Mat<f64>; 5] {
    let (rows, as_matrix) = (Vec::from_iter(0..nodes), |list: Vec<f64>| {
        gsp_core::numeric::dense::column(&list).to_owned()
    });
    let ((means, variances), (solved, precisions)) =
        (way.predict(&rows, values.as_ref(), true).unwrap(), way.leave_one_out(values.as_ref()));
    [
        means,
        as_matrix(variances),
        solved,
        as_matrix(precisions),
        way.covariance(&rows, 3, values.as_ref()).unwrap().0,
    ]
}

fn agree(found: &[Mat<f64>], expected: &[Mat<f64>]) -> bool {
    found
        .iter()
        .zip(expected)
        .all(|(found, expected)| (found - expected).norm_max() <= 1e-6 * expected.norm_max())
}

fn data(nodes: usize, count: usize, seed: u64) -> (Vec<usize>, Vec<f64>, Mat<f64>) {
    let mut stream = stream(seed, 0);
    let noise = (0..count).map(|_| 0.05 * normal(&mut stream).exp()).collect();
    (scrambled(nodes)[..count].to_vec(), noise, Mat::from_fn(count, 2, |_, _| normal(&mut stream)))
}

fn shape(smoothness: i8, range: i8, stretch: i8) -> Shape {
    [smoothness, range, stretch, -stretch, 0]
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, rng_seed: SEEDED, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn sparse_and_dense_graph_priors_agree(edges in prop::collection::btree_map((0..20usize, 20..40usize), 0.1..10.0f64, 1..70), smoothness in 0..2i8, range in -1..6i8, count in 1..40usize, seed: u64) {
        let graph = Graph::from_edges(40, edges.into_iter().map(|((i, j), weight)| (i, j, weight)))?;
        let (shape, (read, noise, values), [mut dense, mut sparse]) = (shape(smoothness, range, 0), data(40, count, seed), Field::both_forms(&graph));
        [&mut dense, &mut sparse].into_iter().try_for_each(|field| field.prepare(shape, &[&read[..], &[0, 1, 2]].concat()))?;
        let expected = answers(&Exact::new(&dense, shape, &read, noise.clone(), None)?, 40, &values);
        prop_assert!(agree(&answers(&Exact::new(&sparse, shape, &read, noise.clone(), None)?, 40, &values), &expected));
        let Field::Sparse(sparse) = &sparse else { unreachable!() };
        let precision = Precision::new(sparse, shape, &read, noise.clone())?;
        prop_assert!(agree(&answers(&precision, 40, &values), &expected));
        let lower = exact::factor(&dense, shape, &read, &noise).unwrap();
        prop_assert!((precision.summary(values.as_ref()).log_determinant - (0..count).map(|i| 2.0 * lower[(i, i)].ln()).sum::<f64>()).abs() < 1e-5);
    }

    #[test]
    fn local_conditioning_is_exact_when_every_reading_is_near(points in prop::collection::vec([0.0..1.0f64, 0.0..1.0f64], 30), smoothness in 0..4i8, range in -2..2i8, stretch in -2..3i8, count in 1..21usize, seed: u64) {
        let (field, shape, (read, noise, values)) = (Field::new(&Domain::Points(Points::planar(&points)?))?, shape(smoothness, range, stretch), data(30, count, seed));
        let Field::Matern(matern) = &field else { unreachable!() };
        let expected = answers(&Exact::new(&field, shape, &read, noise.clone(), None)?, 30, &values);
        prop_assert!(agree(&answers(&Local::new(matern, shape, &read, noise.clone()), 30, &values)[..4], &expected));
        let summary = local::Sequence::for_evidence(matern, &read).summary(Kernel::new(shape), &noise, values.as_ref());
        prop_assert!((summary.gram[3] / (values.transpose() * &expected[2])[(1, 1)] - 1.0).abs() < 1e-6);
    }
}
