//! Codes are dropped. Any other wild reading is kept at its own place, and goes no further.

use crate::support::*;
use gsp_bayes::paper::PaperOptions;
use gsp_bayes::{Campaign, Diagnostic, Observation, Options, Source, Standing};
use gsp_core::{Graph, Points, Reading};
use proptest::prelude::*;

/// A smooth signal, and readings of a quarter of its nodes.
struct Survey {
    points: Points,
    graph: Graph,
    signal: Vec<f64>,
    readings: Vec<Reading>,
    by_position: bool,
}

impl Survey {
    fn new(count: usize, by_position: bool, seed: u64) -> Self {
        let (points, graph, signal) = survey(4 * count, seed);
        let readings = sample(&signal, count, 0.2, &mut stream(seed));
        Self { points, graph, signal, readings, by_position }
    }

    fn told(&self, readings: &[Reading]) -> Campaign {
        if self.by_position {
            on_points(&self.points, readings)
        } else {
            on_graph(&self.graph, readings)
        }
    }

    /// The nodes that were not read, nearest to `node` first.
    fn unread_around(&self, node: usize) -> Vec<usize> {
        let mut nodes: Vec<usize> = (0..self.signal.len()).collect();
        nodes.retain(|&other| self.readings.iter().all(|reading| reading.node != other));
        nodes.sort_by(|&a, &b| {
            self.points.distance(node, a).total_cmp(&self.points.distance(node, b))
        });
        nodes
    }
}

fn at(values: &[f64], nodes: &[usize]) -> Vec<f64> {
    nodes.iter().map(|&node| values[node]).collect()
}

fn lone_spike_is_kept_and_confined(survey: &Survey, value: f64) {
    let hot = survey.readings[0].node;
    let without = survey.told(&survey.readings[1..]).estimate().unwrap();
    let mut campaign =
        survey.told(&[&survey.readings[1..], &[Reading { node: hot, value }]].concat());
    let estimate = campaign.estimate().unwrap();

    assert_close(&[estimate.mean()[hot]], &[value], 1e-9);
    let (lower, upper) = estimate.interval(hot);
    assert!((lower..=upper).contains(&value) && (lower..=upper).contains(&without.mean()[hot]));
    let flagged = (0..survey.signal.len()).filter(|&node| estimate.flag(node).is_some());
    assert_eq!(Vec::from_iter(flagged), [hot]);

    let around = survey.unread_around(hot);
    let error = |mean: &[f64]| rmse(&at(mean, &around), &at(&survey.signal, &around));
    assert!(error(estimate.mean()) < 1.1 * error(without.mean()));
    assert!(around[..12].iter().any(|&node| estimate.sd()[node] > 2.0 * without.sd()[node]));
    let far = &around[around.len() / 2..];
    assert_close(&at(estimate.sd(), far), &at(without.sd(), far), 0.1);
    assert!(around[..around.len() / 6].contains(&campaign.ask().unwrap()));
}

fn confirmed_spike_is_a_local_peak(survey: &Survey, by_repeat: bool) {
    let hot = survey.readings[0].node;
    let around = survey.unread_around(hot);
    let witness = if by_repeat { hot } else { around[0] };
    let spikes = [(hot, 500.0), (witness, 420.0)].map(|(node, value)| Reading { node, value });
    let mut campaign = survey.told(&[&survey.readings[1..], &spikes].concat());
    let estimate = campaign.estimate().unwrap();
    let without = survey.told(&survey.readings[1..]).mean().unwrap();

    let wild = campaign.wild_readings().unwrap();
    assert!(wild.len() == 2 && wild.iter().all(|wild| wild.standing == Standing::Confirmed));
    assert!(estimate.interval(hot).0 > 400.0 && estimate.flag(hot).is_none());
    assert!(estimate.mean().iter().zip(&without).all(|(with, without)| *with > without - 0.5));
    assert!(around[1..12].iter().any(|&node| estimate.mean()[node] > without[node] + 1.0));
    let far = &around[around.len() / 2..];
    assert_close(&at(estimate.mean(), far), &at(&without, far), 0.05);
}

fn codes_change_nothing(code: f64, share: f64, paper: bool, seed: u64) {
    let (_, graph, signal) = survey(60, seed);
    let mut readings = sample(&signal, 30, 0.2, &mut stream(seed));
    let count = 1 + (share * 25.0) as usize;
    for reading in &mut readings[..count] {
        reading.value = code;
    }
    let options = if paper {
        Options::default().with_model(PaperOptions::default())
    } else {
        Options::default()
    };
    let start = Campaign::new(&graph, options).unwrap();
    let mut spoiled = told(start.clone(), &readings);
    assert_eq!(spoiled.estimate(), told(start, &readings[count..]).estimate());
    let Diagnostic::Codes(Source::Readings, codes) = &spoiled.fit().unwrap().diagnostics()[0]
    else {
        panic!("the codes are not named");
    };
    assert_eq!(Vec::from_iter(codes.counts()), [(code, count)]);
}

proptest! {
    #![proptest_config(cases(24))]

    #[test]
    fn a_lone_spike_is_kept_flagged_and_confined(value in prop_oneof![Just(60.0), Just(-5555.0), Just(3e30)], count in prop_oneof![Just(60), Just(600)], by_position: bool, seed: u64) {
        lone_spike_is_kept_and_confined(&Survey::new(count, by_position, seed), value);
    }

    #[test]
    fn a_confirmed_spike_is_a_local_peak(by_repeat: bool, seed: u64) {
        confirmed_spike_is_a_local_peak(&Survey::new(60, true, seed), by_repeat);
    }

    #[test]
    fn codes_are_dropped_with_a_count(code in prop::sample::select(vec![-99.0, -999.9999, -6999.0, 9999.9, 65535.0]), share in 0.0..1.0, paper: bool, seed: u64) {
        codes_change_nothing(code, share, paper, seed);
    }
}

#[test]
fn spikes_do_not_hide_each_other() {
    let mut survey = Survey::new(60, true, 1);
    for (reading, value) in survey.readings.iter_mut().zip([40.0, -70.0, 300.0, 1e6, 25.0]) {
        reading.value = value;
    }
    let mut campaign = survey.told(&survey.readings);
    let named: Vec<f64> = campaign.wild_readings().unwrap().iter().map(|wild| wild.value).collect();
    assert_eq!(named, [40.0, -70.0, 300.0, 1e6, 25.0]);
}

#[test]
fn a_raised_region_of_any_size_is_mapped() {
    for (width, count) in [(0.2, 200), (0.45, 200), (0.2, 700)] {
        let (points, _, mut signal) = survey(1000, 1);
        let within =
            |node: usize, width: f64| points.coordinates()[node][..2].iter().all(|at| *at < width);
        for node in (0..1000).filter(|&node| within(node, width)) {
            signal[node] += 100.0;
        }
        let mean = on_points(&points, &first(&signal, count)).mean().unwrap();
        let inside = Vec::from_iter((count..1000).filter(|&node| within(node, 0.6 * width)));
        assert!(rmse(&at(&mean, &inside), &at(&signal, &inside)) < 15.0, "{width} {count}");
    }
}

#[test]
fn a_spike_that_is_only_a_limit_is_kept_too() {
    let survey = Survey::new(60, true, 1);
    let node = survey.unread_around(0)[0];
    for limit in [Observation::new(node, 100.0).above(), Observation::new(node, -100.0).below()] {
        let mut campaign = survey.told(&survey.readings);
        campaign.observe(limit).unwrap();
        let estimate = campaign.estimate().unwrap();
        assert!(
            (estimate.mean()[node] - limit.value).abs() < 1e-6 && estimate.flag(node).is_some()
        );
    }
}

#[test]
fn the_same_position_gets_the_same_answer() {
    let Survey { points, mut readings, .. } = Survey::new(50, true, 2);
    readings[0].value = 500.0;
    let mut positions = points.coordinates().to_vec();
    positions.extend(readings[..2].iter().map(|reading| points.coordinates()[reading.node]));
    let estimate = on_points(&Points::spatial(&positions).unwrap(), &readings).estimate().unwrap();
    for (twin, reading) in (points.node_count()..).zip(&readings[..2]) {
        assert_close(&[estimate.mean()[twin]], &[estimate.mean()[reading.node]], 1e-9);
        assert_close(&[estimate.sd()[twin]], &[estimate.sd()[reading.node]], 1e-9);
    }
}

#[test]
fn a_repeat_that_disagrees_is_outvoted_but_stays_in_the_interval() {
    let survey = Survey::new(40, true, 1);
    let Reading { node, value } = survey.readings[0];
    let mut campaign =
        survey.told(&[&survey.readings[..], &[Reading { node, value: 500.0 }]].concat());
    let estimate = campaign.estimate().unwrap();
    assert!((estimate.mean()[node] - value).abs() < 0.4 && estimate.interval(node).1 >= 500.0);
    let wild = campaign.wild_readings().unwrap();
    assert!(wild.len() == 1 && wild[0].value == 500.0 && wild[0].standing == Standing::Outvoted);
}

#[test]
fn a_code_is_found_however_few_the_readings() {
    for values in [&[7.0, -9999.0][..], &[7.0, 6.0, -9999.0], &[7.0, 7.0, 7.0, 9999.0, 9999.0]] {
        let mut campaign = on_graph(&path(9), &first(values, values.len()));
        assert!(campaign.mean().unwrap().iter().all(|value| (5.0..8.0).contains(value)));
        assert_eq!(campaign.has_scale().unwrap(), values[1] == 6.0);
    }
    let mut prices = on_graph(&path(9), &first(&[9000.0, 9999.0, 12_000.0], 3));
    assert_eq!(prices.fit().unwrap().readings().len(), 3);
}

#[test]
fn a_code_turns_into_a_reading_once_others_reach_it() {
    let options = Options::default().with_model(PaperOptions::default());
    let mut campaign = Campaign::new(&path(9), options).unwrap();
    for (node, (value, sound)) in [(900.0, 1), (9999.0, 1), (9000.0, 3)].into_iter().enumerate() {
        campaign.tell(node, value).unwrap();
        assert_eq!(campaign.fit().unwrap().readings().len(), sound);
    }
    assert!(campaign.mean().unwrap()[1] > 3000.0);
}

#[test]
fn a_shower_among_dry_gauges_is_kept() {
    for drizzle in [0.0, 0.1, 0.4] {
        let mut values = [0.0; 12];
        values[3] = 12.0;
        values[9] = drizzle;
        let readings = Vec::from_iter((0..12).map(|k| Reading { node: 2 * k, value: values[k] }));
        let estimate = on_graph(&path(30), &readings).estimate().unwrap();
        assert!((11.0..13.0).contains(&estimate.mean()[6]), "{}", estimate.mean()[6]);
        assert!(estimate.mean()[14] < 0.5 && (0..30).all(|node| estimate.interval(node).0 >= 0.0));
    }
}
