//! The default model: invariance, accuracy and picks.

use crate::support::*;
use gsp_bayes::{AutoOptions, Bounds, Campaign, Domain, Options, Selector};
use gsp_core::{Graph, Points, Reading};
use proptest::prelude::*;

proptest! {
    #![proptest_config(cases(32))]

    #[test]
    fn unit_and_order_of_readings_change_nothing(nodes in prop_oneof![Just(60), Just(700)], count in 2..40usize, by_position: bool, skewed: bool, scale in prop_oneof![Just(1e-12), Just(-1.8), Just(1e12)], seed: u64) {
        let ((points, graph, signal), mut stream) = (survey(nodes, seed), stream(seed));
        let mut readings = sample(&signal, count, 0.2, &mut stream);
        readings.iter_mut().filter(|_| skewed).for_each(|reading| reading.value = reading.value.exp());
        let other: Vec<_> = permutation(count, &mut stream).iter().map(|&k| Reading { value: scale * (readings[k].value + 273.15), ..readings[k] }).collect();
        let unbounded = Options::default().with_model(AutoOptions::default().with_bounds(Bounds::NONE));
        let domains = if by_position { [Domain::Points(points.clone()), Domain::Points(points)] } else { [Domain::Graph(graph.clone()), Domain::Graph(rescaled(&graph, scale.abs()))] };
        let [first, second] = domains.map(|domain| Campaign::on(domain, unbounded.clone()).unwrap());
        let (mut first, mut second) = (told(first, &readings), told(second, &other));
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
        prop_assert_eq!(fresh(&readings_of(&running)[..24]).ask()?, last.node);
        let sound = |values: &[f64]| Vec::from_iter((0..nodes).filter(|node| node % 13 > 0).map(|node| values[node]));
        assert_close(&[rmse(&sound(fresh(&readings_of(&running)).estimate()?.mean()), &sound(&signal))], &[last.rmse], 1e-8);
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
                (rmse(estimate.mean(), &signal), coverage(&estimate, &signal, 0..3000, 0.1));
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
        let (points, graph, signal) = survey(900, seed);
        let mut options = Options::default().with_seed(seed);
        options.selector = selector;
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
    let costs = (0..5000).map(|node| if node % 97 == 0 { 1.0 } else { 1e4 });
    let options = Options::default().with_costs(costs.collect());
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

/// The error at 400 further nodes from each number of readings, summed over a few draws.
fn errors_from(
    counts: [usize; 3],
    noise: f64,
    place: impl Fn(usize, [f64; 3]) -> [f64; 3],
) -> [f64; 3] {
    let mut errors = [0.0; 3];
    for seed in 0..3 {
        let mut stream = stream(seed);
        let mut draw = |node| place(node, [(); 3].map(|()| stream.uniform()));
        let positions: Vec<[f64; 3]> = (0..counts[2] + 400).map(&mut draw).collect();
        let wave = |&[x, y, z]: &[f64; 3]| (3.0 * x + 2.0 * z).sin() * (2.0 * y).cos();
        let signal: Vec<f64> = positions.iter().map(wave).collect();
        let noisy: Vec<f64> = signal.iter().map(|value| value + noise * stream.normal()).collect();
        let points = Points::spatial(&positions).unwrap();
        for (error, count) in errors.iter_mut().zip(counts) {
            let mean = on_points(&points, &first(&noisy, count)).mean().unwrap();
            *error += rmse(&mean[counts[2]..], &signal[counts[2]..]);
        }
    }
    errors
}

#[test]
fn more_readings_do_not_make_the_map_worse() {
    let [exact, tiled, many] = errors_from([512, 513, 4000], 1.0, |_, [x, y, _]| [x, y, 0.0]);
    assert!(tiled < 1.05 * exact && many < 0.6 * exact, "noisy: {exact} {tiled} {many}");

    let borehole = |node: usize, [x, y, z]: [f64; 3]| match node {
        0..900 => [(node % 5) as f64 / 4.0, (node / 5 % 4) as f64 / 3.0, 0.05 * z],
        _ => [x, y, 0.05 * z],
    };
    let [exact, tiled, many] = errors_from([512, 513, 900], 0.05, borehole);
    assert!(tiled < 1.05 * exact && many < 1.05 * exact, "boreholes: {exact} {tiled} {many}");
}

#[test]
fn a_long_scale_carries_the_field_across_a_gap() {
    let side = 70;
    let at = |node: usize| [(node % side) as f64 / side as f64, (node / side) as f64 / side as f64];
    let positions: Vec<[f64; 2]> = (0..side * side).map(at).collect();
    let broad = |[x, y]: [f64; 2]| 3.0 * (5.0 * x).sin() * (4.0 * y).sin();
    let fine =
        |[x, y]: [f64; 2]| 0.4 * ((61.0 * x + 9.0 * (7.0 * y).sin()).sin() + (53.0 * y).sin());
    let signal: Vec<f64> = positions.iter().map(|&at| broad(at) + fine(at)).collect();
    let is_hidden = |node: usize| positions[node].iter().all(|at| (0.2..0.5).contains(at));
    let mut readings = first(&signal, signal.len());
    readings.retain(|reading| !is_hidden(reading.node));

    let estimate = on_points(&Points::planar(&positions).unwrap(), &readings).estimate().unwrap();
    let hidden = |values: &[f64]| {
        Vec::from_iter((0..signal.len()).filter(|&i| is_hidden(i)).map(|i| values[i]))
    };
    let error = rmse(&hidden(estimate.mean()), &hidden(&signal));
    let of_a_plane = rmse(&hidden(&vec![0.0; signal.len()]), &hidden(&signal));
    assert!(error < 0.35 * of_a_plane, "{error} against {of_a_plane}");
}

fn stray_changes_nothing(distance: f64, on_globe: bool, seed: u64) {
    let (points, _, signal) = survey(80, seed);
    let readings = sample(&signal, 30, 0.1, &mut stream(seed));
    let mut positions: Vec<[f64; 2]> =
        points.coordinates().iter().map(|&[x, y, _]| [x, y]).collect();
    let build = if on_globe { Points::geographic } else { Points::planar };
    let plain = on_points(&build(&positions).unwrap(), &readings).estimate().unwrap();
    positions.push([-distance, distance]);
    let with_stray = on_points(&build(&positions).unwrap(), &readings).estimate().unwrap();
    assert_close(&with_stray.mean()[..80], plain.mean(), 1e-7);
    assert_close(&with_stray.sd()[..80], plain.sd(), 1e-6);
    assert!(with_stray.mean()[80].abs() < 20.0 && with_stray.sd()[80] > plain.expected_error());
}

fn unit_of_height_changes_nothing(unit: f64, seed: u64) {
    let (points, _, signal) = survey(200, seed);
    let heights = normals(200, &mut stream(seed + 1));
    let readings = sample(&signal, 80, 0.1, &mut stream(seed));
    let mean = |unit: f64| {
        let raise = |(&[x, y, _], height): (&[f64; 3], &f64)| [x, y, unit * (height + 5.0)];
        let positions: Vec<_> = points.coordinates().iter().zip(&heights).map(raise).collect();
        on_points(&Points::spatial(&positions).unwrap(), &readings).mean().unwrap()
    };
    assert_close(&mean(unit), &mean(1.0), 1e-7);
    // These heights have no bearing on the signal.
    let flat = on_points(&points, &readings).mean().unwrap();
    assert!(rmse(&mean(unit), &signal) < 1.3 * rmse(&flat, &signal));
}

proptest! {
    #![proptest_config(cases(16))]

    #[test]
    fn a_stray_node_changes_nothing(distance in 10.0..80.0, on_globe: bool, seed: u64) {
        stray_changes_nothing(distance, on_globe, seed);
    }

    #[test]
    fn the_unit_of_height_changes_nothing(decades in -6.0..6.0, seed in 0..u64::MAX) {
        unit_of_height_changes_nothing(10f64.powf(decades), seed);
    }
}
