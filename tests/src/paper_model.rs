//! The sampling paper's posterior and EM against its dense formulas.

use crate::support::*;
use faer::Mat;
use gsp_bayes::paper::{Em, Hyperparameters, Prior};
use gsp_core::{Graph, Laplacian, Reading, Spectrum};
use gsp_sim::{graphs, signals::Butterworth};
use proptest::prelude::*;

/// L²ⁿ, with the components' eigenvalues exactly zero.
fn roughness(graph: &Graph, order: f64) -> Mat<f64> {
    let eigen = laplacian(graph).self_adjoint_eigen(faer::Side::Lower).unwrap();
    let power = |j: usize| {
        if j < graph.components().count() { 0.0 } else { eigen.S()[j].powf(2.0 * order) }
    };
    Mat::from_fn(graph.node_count(), graph.node_count(), |i, j| eigen.U()[(i, j)] * power(j))
        * eigen.U().transpose()
}

struct Dense {
    prior: Mat<f64>,
    mean: Vec<f64>,
    covariance: Mat<f64>,
    log_evidence: f64,
}

/// Equations (12) to (15) as printed.
fn dense(rough: &Mat<f64>, readings: &[Reading], at: Hyperparameters) -> Dense {
    let (nodes, count, beta) = (rough.nrows(), readings.len(), at.noise_precision());
    let precision = Mat::<f64>::identity(nodes, nodes) * at.energy_precision()
        + rough * at.roughness_precision();
    let psi = Mat::from_fn(count, nodes, |t, i| f64::from(u8::from(readings[t].node == i)));
    let (prior, y) =
        (inverse(&precision), readings.iter().map(|reading| reading.value).collect::<Vec<_>>());
    let covariance = inverse(&(precision + psi.transpose() * &psi * beta));
    let marginal = &psi * &prior * psi.transpose() + Mat::<f64>::identity(count, count) / beta;
    let form: f64 = times(&inverse(&marginal), &y).iter().zip(&y).map(|(a, b)| a * b).sum();
    let log_evidence = -0.5
        * (form
            + eigenvalues(&marginal)
                .iter()
                .map(|value| (std::f64::consts::TAU * value).ln())
                .sum::<f64>());
    Dense {
        prior,
        mean: times(&(&covariance * psi.transpose() * beta), &y),
        covariance,
        log_evidence,
    }
}

#[derive(Debug)]
struct Case {
    graph: Graph,
    order: f64,
    at: Hyperparameters,
    readings: Vec<Reading>,
}

fn any_case() -> impl Strategy<Value = Case> {
    let scale = prop_oneof![Just(1e-9), Just(1.0), Just(1e9)];
    (
        any_graph(2..22),
        scale,
        0.4..2.5f64,
        [0.1..10.0f64, 0.1..100.0f64, 0.1..100.0f64],
        2..30usize,
        any::<u64>(),
    )
        .prop_map(|(graph, scale, order, [alpha, gamma, beta], count, seed)| {
            let graph = rescaled(&graph, scale);
            let top = graph
                .degrees()
                .into_iter()
                .reduce(f64::max)
                .filter(|&top| top > 0.0)
                .unwrap_or(1.0);
            let at = Hyperparameters::new(alpha, gamma / top.powf(2.0 * order), beta).unwrap();
            Case {
                readings: any_readings(graph.node_count(), count, &mut stream(seed)),
                graph,
                order,
                at,
            }
        })
}

proptest! {
    #![proptest_config(cases(96))]

    #[test]
    fn the_fast_posterior_equals_the_dense_formulas(Case { graph, order, at, readings } in any_case()) {
        let (fast, plain) = (Prior::new(&graph, order)?.posterior(&readings, at)?, dense(&roughness(&graph, order), &readings, at));
        assert_close(&fast.mean(), &plain.mean, 1e-8);
        assert_close(fast.variances(), &diagonal(&plain.covariance), 1e-8);
        assert_close(&[fast.log_evidence()], &[plain.log_evidence], 1e-8);
        assert_close(&<[f64; 2]>::from(fast.predictive(1)?), &[plain.mean[1], plain.covariance[(1, 1)] + 1.0 / at.noise_precision()], 1e-8);
    }

    #[test]
    fn no_em_step_lowers_the_evidence(Case { graph, order, at, readings } in any_case()) {
        let prior = Prior::new(&graph, order)?;
        let mut posterior = prior.posterior(&readings, at)?;
        for _ in 0..8 {
            let next = prior.posterior(&readings, posterior.em_step())?;
            prop_assert!(next.log_evidence() >= posterior.log_evidence() - 1e-9);
            posterior = next;
        }
    }

    #[test]
    fn the_m_step_is_stationary_or_case_two(Case { graph, order, at, readings } in any_case()) {
        let (rough, new) = (roughness(&graph, order), Prior::new(&graph, order)?.posterior(&readings, at)?.em_step());
        let (Dense { mean, covariance, .. }, prior) = (dense(&rough, &readings, at), dense(&rough, &readings, new).prior);
        let trace = |matrix: &Mat<f64>| diagonal(matrix).iter().sum::<f64>();
        let second = Mat::from_fn(mean.len(), mean.len(), |i, j| covariance[(i, j)] + mean[i] * mean[j]);
        let misfit: f64 = readings.iter().map(|r| (r.value - mean[r.node]).powi(2) + covariance[(r.node, r.node)]).sum();
        assert_close(&[trace(&prior)], &[trace(&second)], 1e-7);
        assert_close(&[readings.len() as f64 / new.noise_precision()], &[misfit], 1e-7);
        if new.roughness_precision() > 0.0 {
            assert_close(&[trace(&(&prior * &rough))], &[trace(&(&second * &rough))], 1e-7);
        } else {
            prop_assert!(trace(&(&prior * &rough)) <= trace(&(&second * &rough)) * (1.0 + 1e-9));
        }
    }

    #[test]
    fn order_and_numbering_change_nothing(Case { graph, order, at, readings } in any_case(), seed: u64) {
        let (numbers, turns) = (permutation(graph.node_count(), &mut stream(seed)), permutation(readings.len(), &mut stream(seed)));
        let renumbered = Graph::from_edges(numbers.len(), graph.edges().map(|(i, j, weight)| (numbers[i], numbers[j], weight)))?;
        let shuffled: Vec<_> = turns.iter().map(|&t| Reading { node: numbers[readings[t].node], ..readings[t] }).collect();
        let (first, second) = (Prior::new(&graph, order)?.posterior(&readings, at)?, Prior::new(&renumbered, order)?.posterior(&shuffled, at)?);
        let back = |values: &[f64]| numbers.iter().map(|&node| values[node]).collect::<Vec<_>>();
        assert_close(&back(&second.mean()), &first.mean(), 1e-8);
        assert_close(&back(second.variances()), first.variances(), 1e-8);
    }

    #[test]
    fn scaling_readings_or_weights_scales_the_estimate(Case { graph, order, readings, .. } in any_case(), factor in prop_oneof![Just(1e-12), Just(-7.0), Just(1e12)]) {
        let scaled: Vec<_> = readings.iter().map(|reading| Reading { value: factor * reading.value, ..*reading }).collect();
        let plain = Prior::new(&graph, order)?.learn(&readings, Em::default())?.0.mean();
        let other = Prior::new(&rescaled(&graph, factor.abs()), order)?.learn(&scaled, Em::default())?.0.mean();
        prop_assert!(rmse(&other.iter().map(|value| value / factor).collect::<Vec<_>>(), &plain) < 1e-6);
    }

    #[test]
    fn a_reading_never_raises_a_variance(Case { graph, order, at, readings } in any_case()) {
        let prior = Prior::new(&graph, order)?;
        let (before, after) = (prior.posterior(&readings[1..], at)?, prior.posterior(&readings, at)?);
        prop_assert!(after.variances().iter().zip(before.variances()).all(|(after, before)| *after <= before * (1.0 + 1e-9)));
    }
}

#[test]
fn em_reaches_the_evidence_of_a_direct_search() {
    let mut stream = stream(4);
    let (graph, _) = graphs::connected(|| graphs::geometric(60, 0.25, 0.1, &mut stream)).unwrap();
    let spectrum = Spectrum::new(&graph, Laplacian::Combinatorial).unwrap();
    for (order, count) in
        [0.5, 1.0, 2.0].into_iter().flat_map(|order| [8, 15, 30, 60].map(|count| (order, count)))
    {
        let signal =
            Butterworth { order, cutoff: 1.0, gain: 1.0 }.draw(&spectrum, &mut stream).unwrap();
        let (prior, readings) =
            (Prior::new(&graph, order).unwrap(), sample(&signal, count, 0.1, &mut stream));
        let evidence = |[a, g, b]: [f64; 3]| {
            prior
                .posterior(&readings, Hyperparameters::new(a.exp(), g.exp(), b.exp()).unwrap())
                .map_or(f64::MIN, |p| p.log_evidence())
        };
        // Random search with a shrinking reach, from several places.
        let climb = |_| {
            let mut best =
                [3.0 * stream.normal(), 4.0 * stream.normal(), 3.0 + 3.0 * stream.normal()]
                    .map(|x| (x, f64::MIN));
            for step in 0..400 {
                let trial = best.map(|(x, _)| {
                    (x + 3.0 * 0.988f64.powi(step) * stream.normal()).clamp(-15.0, 15.0)
                });
                let found = evidence(trial);
                best = if found > best[0].1 { trial.map(|x| (x, found)) } else { best };
            }
            best[0].1
        };
        let (best, report) = (
            (0..4).map(climb).fold(f64::MIN, f64::max),
            prior.learn(&readings, Em::default()).unwrap().1,
        );
        assert!(report.converged && report.log_evidence > best - 0.05, "{report:?} against {best}");
    }
}
