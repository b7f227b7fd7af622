//! Failing sensors.

use super::*;
use gsp_robust::FaultKind::{self, *};

const FROM: usize = 300;
const TO: usize = 450;

/// What a sensor reads so many frames into a fault that began at the value `first`.
fn misread(kind: FaultKind, value: f64, first: f64, age: usize) -> f64 {
    match kind {
        Stuck => first,
        Drift => value + 0.03 * age as f64,
        Offset => value - 2.0,
        _ => 1.8 * value + 32.0,
    }
}

/// Whether the fault is named, dated and told apart, and the estimate is then honest.
fn is_handled(kind: FaultKind, in_patches: bool, seed: u64) -> bool {
    let nodes = if in_patches { 130 } else { 30 };
    let (points, graph, _) = survey(nodes, seed);
    let truth = drifting(&points, TO + 30, seed);
    let node = below(nodes, &mut stream(seed));
    let mut values = truth.clone();
    for time in FROM..TO {
        values[time][node] = misread(kind, truth[time][node], truth[FROM][node], time - FROM);
    }
    let tracker = if in_patches { Tracker::in_patches(&graph) } else { Tracker::new(&graph) };
    let run = run(&mut tracker.unwrap(), &readings(&values));

    let miss = |time: usize| (run[time].mean[node] - truth[time][node]).abs();
    assert!(miss(TO + 29) < 0.05, "{kind} at seed {seed} is not taken back");
    let faults = || run.iter().flat_map(|tracked| &tracked.faults);
    let Some(fault) = faults().find(|fault| fault.to.is_some()) else { return false };
    let slack = if kind == Drift { 60 } else { 2 };
    let covered = (TO - 50..TO).filter(|&time| miss(time) < 3.0 * run[time].sd[node]).count();
    faults().all(|fault| fault.node == node)
        && fault.kind == kind
        && fault.from.frame.abs_diff(FROM as u64) <= slack
        && fault.to.as_ref().is_some_and(|to| to.frame.abs_diff(TO as u64) <= 10)
        && covered >= 40
        && miss(TO - 1) < 1.5
}

#[test]
fn faults_are_named_left_out_and_taken_back() {
    for kind in [Stuck, Drift, Offset, Rescaled] {
        let handled = (0..20).filter(|&seed| is_handled(kind, seed % 4 == 0, seed)).count();
        assert!(handled >= 15, "{kind}: {handled} of 20");
    }
}

#[test]
fn sound_sensors_are_left_alone() {
    for seed in 0..4 {
        let (points, graph, _) = survey(30, seed);
        let run = run(
            &mut Tracker::new(&graph).unwrap(),
            &damaged(&drifting(&points, 800, seed), 0.0, seed),
        );
        let doubted: usize = run.iter().map(|it| it.faults.len() + it.rejected.len()).sum();
        assert!(doubted < 800 * 30 / 1000, "{doubted}");
    }
}

/// Sums of the values so far, or a field that is read far more often than it changes.
fn wandering(points: &Points, is_total: bool, seed: u64) -> Vec<Vec<f64>> {
    let values = drifting(points, 600, seed);
    let mut level = values[0].clone();
    let mut follow = |frame: &Vec<f64>| {
        for (level, value) in level.iter_mut().zip(frame) {
            *level += if is_total { value + 3.0 } else { 0.005 * (value - *level) };
        }
        level.clone()
    };
    values.iter().map(&mut follow).collect()
}

#[test]
fn departures_that_wander_for_good_are_no_faults() {
    for seed in 0..6 {
        let (points, graph, _) = survey(30, seed);
        let run = track(&graph, &wandering(&points, seed % 2 == 0, seed));
        assert!(run.iter().all(|tracked| tracked.faults.is_empty()), "seed {seed}");
    }
}

#[test]
fn a_sensor_that_began_faulty_is_believed_once_it_is_mended() {
    let (points, graph, _) = survey(30, 3);
    let truth = drifting(&points, 400, 3);
    for misread in [|value: f64| value + 10.0, |_| -40.0] {
        let mut values = truth.clone();
        values[..200].iter_mut().for_each(|frame| frame[5] = misread(frame[5]));
        let last = track(&graph, &values).remove(399);
        assert!((last.mean[5] - truth[399][5]).abs() < 0.05 && last.faults.is_empty());
    }
}

#[test]
fn a_region_that_stays_apart_is_no_fault() {
    let (points, graph, _) = survey(40, 4);
    let mut truth = drifting(&points, 360, 4);
    for node in super::events::around(&points, 0, 6) {
        truth[300..].iter_mut().for_each(|frame| frame[node] += 3.0);
    }
    assert!(track(&graph, &truth)[359].faults.is_empty());
}

#[test]
fn a_dry_gauge_is_not_stuck() {
    let (points, graph, _) = survey(30, 1);
    let mut values = super::events::rain(&points, 600, 1);
    for frame in &mut values[300..400] {
        frame[0] = 0.0;
    }
    let run = track(&graph, &values);
    assert!(run.iter().flat_map(|tracked| &tracked.faults).all(|fault| fault.kind != Stuck));
}

#[test]
fn a_faulty_sensor_is_wanted_last() {
    let (points, graph, _) = survey(20, 2);
    let mut values = drifting(&points, 150, 2);
    values[100..].iter_mut().for_each(|frame| frame[3] = -40.0);
    let mut tracker = Tracker::new(&graph).unwrap();
    run(&mut tracker, &readings(&values));
    assert_eq!(tracker.wanted(20).unwrap()[19], 3);
}
