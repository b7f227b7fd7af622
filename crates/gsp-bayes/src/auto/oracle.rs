//! Every way of conditioning, against the model's dense formulas written plainly.

use super::Auto;
use super::conditioning::{Evidence, Factors};
use super::covariance::Shape;
use super::data::Data;
use super::design::Prior;
use super::hypothesis::{Axis, Hypothesis};
use super::member::Gaussian;
use super::mixture::Mixture;
use super::search::{assume, search, search_afresh};
use super::sites::Sites;
use super::space::Space;
use crate::{AutoOptions, Covariate};
use faer::linalg::solvers::DenseSolveCore;
use faer::{Mat, Side};
use gsp_core::numeric::random::{normal, stream};
use gsp_core::numeric::statistics::{mean, median, root_mean_square};
use gsp_core::{Domain, Graph, Missing, Neighbourhood, Observation, Points, Transform};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rand::RngExt;
use std::sync::Arc;

/// What the model says under one hypothesis.
struct Answers {
    /// But for a constant.
    log_evidence: f64,
    means: Vec<f64>,
    sds: Vec<f64>,
}

struct Case {
    prior: Arc<Prior>,
    readings: Vec<Observation>,
}

#[derive(Clone, Copy, Debug)]
enum Layout {
    Uniform,
    Bunched,
    Graph,
}

impl Case {
    /// The first `sites` nodes are read, and three of them twice. There is one covariate.
    fn new(layout: Layout, nodes: usize, sites: usize, noise: f64, seed: u64) -> Self {
        let mut stream = stream(seed, 0);
        let mut positions: Vec<[f64; 2]> = (0..nodes).map(|_| stream.random()).collect();
        if let Layout::Bunched = layout {
            for node in 30..sites {
                positions[node] = positions[node % 30].map(|at| at + 0.01 * normal(&mut stream));
            }
        }
        let heights: Vec<f64> = (0..nodes).map(|_| normal(&mut stream)).collect();
        let read = |node: usize| {
            let [x, y] = positions[node];
            let signal = (5.0 * x).sin() * (4.0 * y).cos() + 0.3 * heights[node];
            Observation::new(node, 20.0 + signal + noise * normal(&mut stream))
        };
        let readings = (0..sites).chain(0..3).map(read).collect();
        let points = Points::planar(&positions).unwrap();
        let domain = match layout {
            Layout::Graph => {
                Domain::Graph(Graph::from_points(&points, Neighbourhood::Adaptive).unwrap())
            }
            _ => Domain::Points(points),
        };
        let options = AutoOptions::default().with_covariate(Covariate::new("height", heights));
        Self { prior: Auto::new(&domain, &options, &Missing::none()).unwrap().prior, readings }
    }

    fn data(&self, count: usize) -> Data {
        let sites = Arc::new(Sites::new(&self.prior, &self.readings[..count]));
        Data::new(&sites, &self.prior.design, Transform::IDENTITY)
    }

    fn under(&self, hypothesis: Hypothesis) -> Mixture {
        assume(&self.prior, self.data(self.readings.len()), hypothesis).unwrap()
    }

    fn answers(&self, hypothesis: Hypothesis) -> Answers {
        let mixture = self.under(hypothesis);
        let trend = &mixture.best().trend;
        let latents = mixture.latents(&self.prior.all_nodes()).unwrap();
        Answers {
            log_evidence: trend.log_evidence,
            means: latents.iter().map(|latent| latent.centre).collect(),
            sds: latents.iter().map(|latent| latent.scale / trend.caution().sqrt()).collect(),
        }
    }

    /// The covariance of X b + f + u, without the constant.
    fn signal_covariance(&self, hypothesis: Hypothesis) -> Mat<f64> {
        let design = &self.prior.design;
        let field = match &self.prior.space {
            Space::Positions(positions) => on_positions(positions, hypothesis.shape),
            Space::Graph(graph) => on_graph(graph, hypothesis.shape),
        };
        Mat::from_fn(field.nrows(), field.ncols(), |i, j| {
            let of_slope = |(k, &group): (usize, &usize)| {
                hypothesis.slope_variance(group)
                    * design.columns[(i, k + 1)]
                    * design.columns[(j, k + 1)]
            };
            let of_trend: f64 = design.group_of.iter().enumerate().map(of_slope).sum();
            field[(i, j)] + of_trend + if i == j { hypothesis.nugget().own } else { 0.0 }
        })
    }

    /// Ordinary kriging, with a row for each reading and σ² integrated out.
    fn oracle(&self, hypothesis: Hypothesis) -> Answers {
        let signal = self.signal_covariance(hypothesis);
        let count = self.readings.len();
        let cross = Mat::from_fn(signal.nrows(), count, |i, k| signal[(i, self.readings[k].node)]);
        let among = Mat::from_fn(count, count, |k, l| {
            cross[(self.readings[k].node, l)] + if k == l { hypothesis.nugget().noise } else { 0.0 }
        });
        let factor = among.llt(Side::Lower).unwrap();
        let inverse = factor.inverse();
        let level_precision = inverse.sum();
        let values = Mat::from_fn(count, 1, |k, _| self.readings[k].value);
        let level = (&inverse * &values).sum() / level_precision;
        let residuals = Mat::from_fn(count, 1, |k, _| values[(k, 0)] - level);
        let misfit = (residuals.transpose() * &inverse * &residuals)[(0, 0)];
        let freedom = count as f64 - 1.0;
        let log_determinant: f64 = (0..count).map(|k| 2.0 * factor.L()[(k, k)].ln()).sum();

        let weights = &cross * &inverse;
        let sd = |i: usize| {
            let of_level = (1.0 - weights.row(i).sum()).powi(2) / level_precision;
            let variance = signal[(i, i)] - weights.row(i) * cross.row(i).transpose() + of_level;
            (variance * misfit / freedom).sqrt()
        };
        Answers {
            log_evidence: -0.5 * (log_determinant + level_precision.ln() + freedom * misfit.ln()),
            means: (&weights * &residuals).col(0).iter().map(|shift| level + shift).collect(),
            sds: (0..signal.nrows()).map(sd).collect(),
        }
    }
}

fn on_positions(positions: &[[f64; 3]], shape: Shape) -> Mat<f64> {
    let short = |distance: f64| {
        let r = distance / 2f64.powi(shape.range.into());
        match shape.smoothness {
            0 => (-r).exp(),
            1 => (1.0 + 0.85 * 1.6 * r) * (-1.6 * r).exp(),
            2 => (1.0 + 1.732 * r) * (-1.732 * r).exp(),
            _ => (1.0 + 2.236 * r + (2.236 * r).powi(2) / 3.0) * (-2.236 * r).exp(),
        }
    };
    let long = |distance: f64| 1.0 / (1.0 + 2.0 * distance);
    let share = shape.long_share();
    let (ratio, angle) = shape.anisotropy_ellipse();
    Mat::from_fn(positions.len(), positions.len(), |i, j| {
        let [x, y] = [0, 1].map(|axis| positions[i][axis] - positions[j][axis]);
        let along = (x * angle.cos() + y * angle.sin()) / ratio.sqrt();
        let across = (y * angle.cos() - x * angle.sin()) * ratio.sqrt();
        let distance = along.hypot(across);
        (1.0 - share) * short(distance) / (1.0 - short(1.0))
            + share * long(distance) / (1.0 - long(1.0))
    })
}

/// For a connected graph, with the same variance at every node.
fn on_graph(graph: &Graph, shape: Shape) -> Mat<f64> {
    let order = 1 << shape.smoothness;
    let cutoff = median(&mut graph.degrees()) * f64::from(order) / 3f64.powi(shape.range.into());
    let mut shifted = Mat::<f64>::identity(graph.node_count(), graph.node_count());
    for (i, j, weight) in graph.edges() {
        for (a, b) in [(i, j), (j, i)] {
            shifted[(a, a)] += weight / cutoff;
            shifted[(a, b)] -= weight / cutoff;
        }
    }
    let inverse = shifted.partial_piv_lu().inverse();
    let power = (1..order).fold(inverse.clone(), |power, _| power * &inverse);
    let trace = power.diagonal().column_vector().sum();
    Mat::from_fn(power.nrows(), power.ncols(), |i, j| {
        trace / (trace - 1.0) * power[(i, j)] / (power[(i, i)] * power[(j, j)]).sqrt()
    })
}

fn hypothesis(steps: &[(Axis, i8)]) -> Hypothesis {
    let mut hypothesis = Hypothesis::default();
    for &(axis, step) in steps {
        *hypothesis.step_mut(axis) = step;
    }
    hypothesis
}

fn any_hypothesis() -> impl Strategy<Value = Hypothesis> {
    let field = (0..4i8, -2..3i8, -4..3i8, -2..3i8, -2..3i8);
    (field, -4..-1i8, 0..3i8, -3..2i8).prop_map(|(field, nugget, own, group)| {
        let (smoothness, range, long_scale, along, across) = field;
        hypothesis(&[
            (Axis::Smoothness, smoothness),
            (Axis::Range, range),
            (Axis::LongScale, long_scale),
            (Axis::Anisotropy(0), along),
            (Axis::Anisotropy(1), across),
            (Axis::Nugget, nugget),
            (Axis::Own, own),
            (Axis::Group(0), group),
        ])
    })
}

/// How far answers are from the oracle's.
#[derive(Debug)]
struct Distance {
    /// In the gain in log evidence from one hypothesis to another.
    evidence: f64,
    /// The root mean square and the greatest, in the oracle's deviations.
    means: [f64; 2],
    /// The same for the deviations.
    sds: [f64; 2],
}

fn distance(case: &Case, hypothesis: Hypothesis, other: Hypothesis) -> Distance {
    let found = case.answers(hypothesis);
    let expected = case.oracle(hypothesis);
    let gain = found.log_evidence - case.under(other).best().trend.log_evidence;
    let sizes = |found: &[f64], exact: &[f64]| {
        let errors = (0..found.len()).map(|i| (found[i] - exact[i]).abs() / expected.sds[i]);
        [root_mean_square(errors.clone()), errors.fold(0.0, f64::max)]
    };
    Distance {
        evidence: (gain - (expected.log_evidence - case.oracle(other).log_evidence)).abs(),
        means: sizes(&found.means, &expected.means),
        sds: sizes(&found.sds, &expected.sds),
    }
}

fn assert_exact(case: &Case, hypothesis: Hypothesis, other: Hypothesis) {
    let found = distance(case, hypothesis, other);
    assert!(found.evidence < 1e-4 && found.means[1] < 1e-5 && found.sds[1] < 1e-5, "{found:?}");
}

/// Leaving a site out, and the covariances that picks use, against fits without and with a site.
fn assert_consistent(case: &Case, hypothesis: Hypothesis, tolerance: f64) {
    let sites = case.readings.len() - 3;
    let last = sites - 1;
    let with = assume(&case.prior, case.data(sites), hypothesis).unwrap();
    let without = assume(&case.prior, case.data(last), hypothesis).unwrap();
    let with = with.posterior(with.best()).unwrap();
    let without = without.posterior(without.best()).unwrap();
    let assert_near = |found: Gaussian, expected: Gaussian| {
        let off = (found.mean - expected.mean).abs() / without.member.trend.amplitude.sqrt();
        assert!(off < tolerance * expected.variance.sqrt(), "{found:?} {expected:?}");
        assert!(
            (found.variance / expected.variance - 1.0).abs() < tolerance,
            "{found:?} {expected:?}"
        );
    };
    assert_near(with.left_out().unwrap()[last], without.smooth_part(&[last]).unwrap()[0]);

    let nearest = case.prior.space.nearest(&Vec::from_iter(0..last), &[last])[0].unwrap().source;
    let joint = without.joint(&[last, nearest], 1).unwrap();
    let before = without.smooth_part(&[nearest]).unwrap()[0];
    let whole = joint.covariance[(0, 0)] + with.data.sites[last].variance(hypothesis.nugget());
    let gain = joint.covariance[(1, 0)] / whole;
    let updated = Gaussian {
        mean: joint.means[1] + gain * (with.data.sites[last].target() - joint.means[0]),
        variance: before.variance - gain * joint.covariance[(1, 0)],
    };
    assert_near(updated, with.smooth_part(&[nearest]).unwrap()[0]);
}

fn check_graph(nodes: usize, sites: usize, mut hypotheses: [Hypothesis; 2], seed: u64) {
    for hypothesis in &mut hypotheses {
        let smoothness = hypothesis.shape.smoothness.min(if nodes > 500 { 1 } else { 3 });
        hypothesis.shape =
            Shape { smoothness, range: hypothesis.shape.range + 1, ..Shape::default() };
    }
    let case = Case::new(Layout::Graph, nodes, sites, 0.1, seed);
    assert_exact(&case, hypotheses[0], hypotheses[1]);
    assert_consistent(&case, hypotheses[0], 1e-5);
}

/// Near the best hypothesis, which is where an approximation has to hold.
fn check_tiles(layout: Layout, noise: f64, seed: u64) {
    let case = Case::new(layout, 1100, 900, noise, seed);
    let best =
        search_afresh(&case.prior, case.data(case.readings.len())).unwrap().best().hypothesis;
    let mut other = best;
    other.shape.range -= 1;
    let found = distance(&case, best, other);
    assert!(found.evidence < 3.0, "{found:?}");
    assert!(found.means[0] < 0.15 && found.means[1] < 1.0, "{found:?}");
    assert!(found.sds[0] < 0.03 && found.sds[1] < 0.15, "{found:?}");
    assert_consistent(&case, best, 0.3);
}

/// Kept factors change nothing, whether readings are added, repeated or taken away.
fn check_growth(layout: Layout, seed: u64) {
    let case = Case::new(layout, 40, 30, 0.1, seed);
    let mut factors = Factors::default();
    for count in (1..=33).chain([20, 21, 33]) {
        let data = case.data(count);
        let mut evidence = Evidence::new(&case.prior.family, &data.nodes, &mut factors);
        let grown = search(&case.prior, data.clone(), &mut evidence, None).unwrap();
        let fresh = search_afresh(&case.prior, data.clone()).unwrap();
        assert_eq!(grown.best().hypothesis, fresh.best().hypothesis);
        let [grown, fresh] = [grown, fresh].map(|fit| mean(&fit.means(&[35, 36]).unwrap()));
        assert!((grown - fresh).abs() < 1e-8, "{count}: {grown} against {fresh}");
    }
}

fn config(cases: u32) -> ProptestConfig {
    let rng_seed = RngSeed::Fixed(1);
    ProptestConfig {
        cases,
        rng_seed,
        failure_persistence: None,
        max_shrink_iters: 0,
        ..Default::default()
    }
}

proptest! {
    #![proptest_config(config(24))]

    #[test]
    fn few_positions_are_exact(sites in 15..40usize, one in any_hypothesis(), other in any_hypothesis(), seed: u64) {
        let case = Case::new(Layout::Uniform, 50, sites, 0.1, seed);
        assert_exact(&case, one, other);
        assert_consistent(&case, one, 1e-6);
    }

    #[test]
    fn small_graphs_are_exact(sites in 15..40usize, one in any_hypothesis(), other in any_hypothesis(), seed: u64) {
        check_graph(50, sites, [one, other], seed);
    }
}

proptest! {
    #![proptest_config(config(4))]

    #[test]
    fn large_graphs_are_exact_with_few_readings_and_many(one in any_hypothesis(), other in any_hypothesis(), seed: u64) {
        check_graph(560, 40, [one, other], seed);
        check_graph(560, 520, [one, other], seed);
    }

    #[test]
    fn tiles_are_near_exact(seed: u64) {
        for layout in [Layout::Uniform, Layout::Bunched] {
            check_tiles(layout, 0.03, seed);
            check_tiles(layout, 0.7, seed);
        }
    }

    #[test]
    fn growing_factors_equal_fresh_ones(seed: u64) {
        check_growth(Layout::Uniform, seed);
        check_growth(Layout::Graph, seed);
    }
}
