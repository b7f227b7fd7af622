//! The default model: invariance, accuracy, covariates and past records.

use crate::support::*;
use gsp_bayes::{
    AutoOptions, Campaign, Covariate, Estimate, History, Model, Options, Report, Selector,
};
use gsp_core::{Graph, Points, Reading};
use proptest::prelude::*;

fn with(points: &Points, options: AutoOptions, readings: &[Reading]) -> Campaign {
    told(
        Campaign::on_points(points, Options { model: Model::Auto(options), ..Options::default() })
            .unwrap(),
        readings,
    )
}

/// The share of fresh noisy readings that fall within their intervals.
fn coverage(estimate: &Estimate, signal: &[f64], noise: f64) -> f64 {
    let mut stream = stream(99);
    let inside = |&node: &usize| {
        (estimate.interval(node).0..estimate.interval(node).1)
            .contains(&(signal[node] + noise * stream.normal()))
    };
    (0..signal.len()).filter(inside).count() as f64 / signal.len() as f64
}

proptest! {
    #![proptest_config(cases(32))]

    #[test]
    fn unit_and_order_of_readings_change_nothing(nodes in prop_oneof![Just(60), Just(700)], count in 2..40usize, by_position: bool, scale in prop_oneof![Just(1e-12), Just(-1.8), Just(1e12)], seed: u64) {
        let ((points, graph, signal), mut stream) = (survey(nodes, seed), stream(seed));
        let readings = sample(&signal, count, 0.2, &mut stream);
        let other: Vec<_> = permutation(count, &mut stream).iter().map(|&k| Reading { value: scale * (readings[k].value + 273.15), ..readings[k] }).collect();
        let [mut first, mut second] = if by_position { [on_points(&points, &readings), on_points(&points, &other)] } else { [on_graph(&graph, &readings), on_graph(&rescaled(&graph, scale.abs()), &other)] };
        prop_assert_eq!(first.ask_many(3)?, second.ask_many(3)?);
        let (first, second) = (first.estimate()?, second.estimate()?);
        assert_close(&second.mean().iter().map(|value| value / scale - 273.15).collect::<Vec<_>>(), first.mean(), 1e-7);
        assert_close(&second.sd().iter().map(|sd| sd / scale.abs()).collect::<Vec<_>>(), first.sd(), 1e-6);
    }

    #[test]
    fn a_running_campaign_picks_as_a_fresh_one_would(nodes in prop_oneof![Just(60), Just(700)], by_position: bool, seed: u64) {
        let (points, graph, mut signal) = survey(nodes, seed);
        signal.iter_mut().step_by(13).for_each(|value| *value = -9999.0);
        let fresh = |readings: &[Reading]| if by_position { on_points(&points, readings) } else { on_graph(&graph, readings) };
        let mut running = fresh(&[]);
        let last = running.replay(&signal, 25)?.last().unwrap()?;
        prop_assert_eq!(fresh(&running.readings()[..24]).ask()?, last.node);
        assert_close(&[rmse(fresh(running.readings()).estimate()?.mean(), &signal)], &[last.rmse], 1e-8);
    }

    #[test]
    fn awkward_positions_give_finite_answers(raw in prop::collection::vec([0..3i32, 0..2i32], 1..700), share in 0.0..1.5f64, seed: u64) {
        let points = Points::planar(&raw.iter().map(|at| at.map(f64::from)).collect::<Vec<_>>())?;
        let mut campaign = on_points(&points, &any_readings(raw.len(), 2 + (share * raw.len() as f64) as usize, &mut stream(seed)));
        let estimate = campaign.estimate()?;
        prop_assert!(estimate.mean().iter().all(|value| value.abs() < 10.0) && estimate.sd().iter().all(|sd| *sd > 0.0 && sd.is_finite()));
        let picked = campaign.ask_many(2);
        prop_assert!(matches!(picked, Ok(_) | Err(gsp_bayes::Error::TooFewNodes { .. })), "{:?}", picked);
    }
}

#[test]
fn every_way_of_conditioning_is_accurate_and_honest() {
    let (points, graph, signal) = survey(3000, 2);
    for (count, most) in [(150, 0.22), (1200, 0.11), (3000, 0.09)] {
        let readings = sample(&signal, count, 0.1, &mut stream(2));
        for mut campaign in [on_points(&points, &readings), on_graph(&graph, &readings)] {
            let estimate = campaign.estimate().unwrap();
            let (error, covered) =
                (rmse(estimate.mean(), &signal), coverage(&estimate, &signal, 0.1));
            assert!(
                error < most && (0.9..0.99).contains(&covered),
                "{count} readings: {error}, {covered}"
            );
            assert!(
                count == 3000
                    || campaign.propose(5).unwrap().picks[4].expected_error
                        < estimate.expected_error()
            );
        }
    }
}

#[test]
fn picks_beat_random_ones() {
    let error = |selector, by_position, seed| {
        let ((points, graph, signal), options) =
            (survey(900, seed), Options { selector, seed, ..Options::default() });
        let mut campaign = if by_position {
            Campaign::on_points(&points, options)
        } else {
            Campaign::new(&graph, options)
        }
        .unwrap();
        campaign.replay(&signal, 40).unwrap().last().unwrap().unwrap().rmse
    };
    for by_position in [true, false] {
        let [random, uncertain, own] = [Some(Selector::Random), Some(Selector::Uncertainty), None]
            .map(|selector| (0..3).map(|seed| error(selector, by_position, seed)).sum::<f64>());
        assert!(own < 0.8 * random && uncertain < random, "{own} {uncertain} {random}");
    }
}

#[test]
fn costs_steer_picks_on_large_networks() {
    let (points, graph, _) = survey(5000, 1);
    let options = Options {
        costs: Some((0..5000).map(|node| if node % 97 == 0 { 1.0 } else { 1e4 }).collect()),
        ..Options::default()
    };
    for mut campaign in [
        Campaign::on_points(&points, options.clone()).unwrap(),
        Campaign::new(&graph, options).unwrap(),
    ] {
        assert!(campaign.ask_many(10).unwrap().iter().all(|node| node % 97 == 0));
        assert_eq!(
            campaign
                .ask_many(700)
                .unwrap()
                .into_iter()
                .collect::<std::collections::BTreeSet<_>>()
                .len(),
            700
        );
    }
}

#[test]
fn an_unread_component_is_uncertain_but_not_picked_first() {
    let graph = Graph::from_edges(103, path(100).edges().chain([(100, 101, 1.0)])).unwrap();
    assert!(on_graph(&graph, &[]).ask().unwrap() < 100);
    let readings: Vec<_> =
        (0..20).map(|k| Reading { node: 5 * k + 2, value: (k as f64 / 3.0).sin() }).collect();
    let estimate = on_graph(&graph, &readings).estimate().unwrap();
    assert!(estimate.sd()[100..].iter().all(|&sd| sd > 0.5 && sd > 2.0 * estimate.sd()[50]));
}

#[test]
fn a_covariate_helps_if_it_explains_and_costs_little_if_not() {
    let mut errors = [0.0; 3];
    for seed in 0..8 {
        let ((points, _, smooth), mut stream) = (survey(150, seed), stream(seed + 100));
        let (height, noise) = (normals(150, &mut stream), normals(150, &mut stream));
        let signal: Vec<f64> =
            smooth.iter().zip(&height).map(|(value, height)| value - 0.8 * height).collect();
        let readings = sample(&signal, 50, 0.0, &mut stream);
        for (error, values) in errors.iter_mut().zip([vec![], vec![height], vec![noise]]) {
            let covariates = values
                .into_iter()
                .map(|values| Covariate { name: "height".into(), values })
                .collect();
            let mut campaign = with(&points, AutoOptions { covariates, history: None }, &readings);
            let found = rmse(&campaign.mean().unwrap(), &signal);
            let Report::Auto(report) = campaign.report().unwrap() else { unreachable!() };
            assert!(
                found > 0.4 || report.slopes.iter().all(|(_, slope)| (slope + 0.8).abs() < 0.1)
            );
            *error += found;
        }
    }
    assert!(errors[1] < 0.4 * errors[0] && errors[2] < 1.03 * errors[0], "{errors:?}");
}

#[test]
fn past_records_with_gaps_and_absent_nodes_cut_the_error() {
    let ((points, _, smooth), mut stream) = (survey(120, 3), stream(3));
    let (offsets, pattern) = (normals(120, &mut stream), normals(120, &mut stream));
    let mut frame = || {
        let [level, strength] = [3.0 * stream.normal(), stream.normal()];
        Vec::from_iter((0..120).map(|i| {
            level + smooth[i] + offsets[i] + strength * pattern[i] + 0.1 * stream.normal()
        }))
    };
    let (past, now): (Vec<_>, _) = ((0..60).map(|_| frame()).collect(), frame());
    let recorded = |frame: &Vec<f64>| sample(&frame[..110], 90, 0.0, &mut stream);
    let mut frames: Vec<Vec<Reading>> = past.iter().map(recorded).collect();
    frames[7][0].value = -9999.0;
    let readings = sample(&now, 12, 0.0, &mut stream);
    let plain = rmse(&on_points(&points, &readings).mean().unwrap()[..110], &now[..110]);
    for (length, share) in [(3, 0.95), (60, 0.15)] {
        let options = AutoOptions {
            history: Some(History { frames: frames[..length].to_vec() }),
            covariates: Vec::new(),
        };
        let estimate = with(&points, options.clone(), &readings).estimate().unwrap();
        assert!(rmse(&estimate.mean()[..110], &now[..110]) < share * plain, "{length} frames");
        assert!(
            coverage(&estimate, &now, 0.0) > 0.85
                && (110..120)
                    .filter(|&i| (estimate.mean()[i] - now[i]).abs() > 3.0 * estimate.sd()[i])
                    .count()
                    <= 1
        );
        assert!(with(&points, options, &[]).estimate().unwrap().expected_error().is_finite());
    }
    let empty = AutoOptions { history: Some(History::default()), covariates: Vec::new() };
    assert!(
        Campaign::on_points(&points, Options { model: Model::Auto(empty), ..Options::default() })
            .is_err()
    );
}
