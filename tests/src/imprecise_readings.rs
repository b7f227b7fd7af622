//! Readings with errors of their own, and readings that are only limits.

use crate::support::*;
use gsp_bayes::paper::PaperOptions;
use gsp_bayes::{Campaign, Diagnostic, Error, Observation, Options};
use gsp_core::Points;
use gsp_core::numeric::statistics::{mean, quantile};
use proptest::prelude::*;

fn observed(points: &Points, readings: &[Observation]) -> Campaign {
    let mut campaign = on_points(points, &[]);
    for &reading in readings {
        campaign.observe(reading).unwrap();
    }
    campaign
}

#[test]
fn rough_readings_count_for_what_they_are_worth() {
    let [mut precise_alone, mut stated, mut unstated, mut mixed] = [0.0; 4];
    for seed in 0..8 {
        let (points, _, signal) = survey(300, seed);
        let mut stream = stream(seed + 20);
        let read = |node: usize| {
            let sd = if node < 40 { 0.05 } else { 2.0 };
            Observation::new(node, signal[node] + sd * stream.normal()).with_sd(sd)
        };
        let readings: Vec<Observation> = (0..140).map(read).collect();
        let bare: Vec<_> =
            readings.iter().map(|read| Observation::new(read.node, read.value)).collect();
        let error =
            |readings: &[Observation]| rmse(&observed(&points, readings).mean().unwrap(), &signal);
        assert!(error(&readings) < 2.0 * error(&bare[..40]));
        precise_alone += error(&bare[..40]);
        stated += error(&readings);
        unstated += error(&bare);
        mixed += error(&[&bare[..40], &readings[40..]].concat());
    }
    assert!(
        stated < 1.02 * precise_alone && mixed < 1.05 * precise_alone,
        "{stated} {mixed} {precise_alone}"
    );
    assert!(stated < 0.7 * unstated, "{stated} {unstated}");
}

#[test]
fn a_stated_error_is_the_least_that_is_known_of_a_node() {
    let (points, _, signal) = survey(60, 1);
    let mut readings: Vec<_> =
        (0..30).map(|node| Observation::new(node, signal[node]).with_sd(0.3)).collect();
    readings[0].sd = Some(0.0);
    readings.push(Observation::new(1, signal[1] + 0.5).with_sd(0.01));
    let estimate = observed(&points, &readings).estimate().unwrap();
    assert!((estimate.mean()[0] - signal[0]).abs() < 1e-3 && estimate.sd()[0] < 0.01);
    assert!((estimate.mean()[1] - signal[1] - 0.5).abs() < 0.02);
    assert!(estimate.sd()[2..30].iter().all(|sd| (0.05..0.4).contains(sd)));
}

#[test]
fn limits_beat_taking_them_at_face_value() {
    for side in [1.0, -1.0] {
        let (points, _, smooth) = survey(300, 3);
        let signal: Vec<f64> = smooth.iter().map(|value| side * value).collect();
        let limit = quantile(&mut smooth.clone(), 0.4);
        let read = |node: usize| match Observation::new(node, side * smooth[node].max(limit)) {
            reading if smooth[node] >= limit => reading,
            reading if side > 0.0 => reading.below(),
            reading => reading.above(),
        };
        let readings: Vec<Observation> = (0..150).map(read).collect();
        let bare: Vec<_> =
            readings.iter().map(|read| Observation::new(read.node, read.value)).collect();
        let estimate = observed(&points, &readings).estimate().unwrap();
        let at_face_value = observed(&points, &bare).mean().unwrap();
        let bias = |found: &[f64]| (mean(found) - mean(&signal)).abs();
        assert!(rmse(estimate.mean(), &signal) < 0.6 * rmse(&at_face_value, &signal));
        assert!(bias(estimate.mean()) < 0.5 * bias(&at_face_value));
        assert!(coverage(&estimate, &signal, 150..300, 0.0) > 0.85);
    }
}

#[test]
fn mostly_non_detects_leave_the_map_well_below_the_limit() {
    let (points, _, smooth) = survey(300, 1);
    let mut stream = stream(2);
    let signal: Vec<f64> =
        smooth.iter().map(|value| (0.2 * value + 0.6 * stream.normal()).exp()).collect();
    let limit = quantile(&mut signal.clone(), 0.85);
    let read = |node: usize| match Observation::new(node, signal[node].max(limit)) {
        reading if signal[node] < limit => reading.below(),
        reading => reading,
    };
    let estimate = observed(&points, &Vec::from_iter((0..150).map(read))).estimate().unwrap();
    let bias = mean(estimate.mean()) / mean(&signal) - 1.0;
    let covered = coverage(&estimate, &signal, 150..300, 0.0);
    assert!(bias.abs() < 0.3 && covered > 0.6, "{bias} {covered}");
}

#[test]
fn the_papers_model_refuses_limits_and_says_that_it_ignores_errors() {
    let options = Options::default().with_model(PaperOptions::default());
    let mut campaign = Campaign::new(&path(5), options).unwrap();
    assert_eq!(campaign.observe(Observation::new(0, 0.5).below()), Err(Error::LimitNeedsAuto));
    assert!(campaign.observe(Observation::new(0, 0.5).with_sd(-1.0)).is_err());
    campaign.observe(Observation::new(0, 0.5).with_sd(1.0)).unwrap();
    assert!(campaign.fit().unwrap().diagnostics().contains(&Diagnostic::ErrorsIgnored));
}

fn any_mix_stays_near_the_readings(kinds: &[(usize, i32, usize)], unit: f64) {
    let (points, _, _) = survey(12, 1);
    let read = |&(node, value, kind): &(usize, i32, usize)| {
        let plain = Observation::new(node, unit * f64::from(value));
        let sds = [0.0, 0.1, 50.0].map(|sd| plain.with_sd(sd * unit));
        [plain, plain.below(), plain.above(), sds[0], sds[1], sds[2], sds[1].below()][kind]
    };
    let mut campaign = observed(&points, &Vec::from_iter(kinds.iter().map(read)));
    let estimate = campaign.estimate().unwrap();
    for node in 0..12 {
        let (lower, upper) = estimate.interval(node);
        assert!(estimate.mean()[node].abs() < 100.0 * unit, "{}", estimate.mean()[node] / unit);
        assert!(lower <= upper && estimate.sd()[node].is_finite() == campaign.has_scale().unwrap());
    }
    assert!(campaign.propose(1).unwrap().picks[0].sd >= 0.0);
}

proptest! {
    #![proptest_config(cases(300))]

    #[test]
    fn any_mix_of_readings_gives_a_sane_answer(kinds in prop::collection::vec((0..10usize, -1..4, 0..7usize), 1..16), unit in prop_oneof![Just(1e-9), Just(1.0), Just(1e9)]) {
        any_mix_stays_near_the_readings(&kinds, unit);
    }
}
