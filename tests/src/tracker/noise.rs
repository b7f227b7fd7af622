//! Noise, and deviations that are honest wherever a node stands.

use super::*;

/// The share of the errors at some nodes that lie within 1.96 sd, and the mean sd over their size.
fn honesty(run: &[Tracked], truth: &[Vec<f64>], nodes: Range<usize>) -> (f64, f64) {
    let mut misses = Vec::new();
    let mut deviations = Vec::new();
    for (tracked, truth) in run.iter().zip(truth) {
        misses.extend(nodes.clone().map(|node| tracked.mean[node] - truth[node]));
        deviations.extend(&tracked.sd[nodes.clone()]);
    }
    let inside = misses.iter().zip(&deviations).filter(|(miss, sd)| miss.abs() <= 1.96 * **sd);
    (inside.count() as f64 / misses.len() as f64, mean(&deviations) / typical(&misses))
}

fn noisy(truth: &[Vec<f64>], noise: f64, seed: u64) -> Vec<Vec<f64>> {
    let mut stream = stream(seed);
    truth
        .iter()
        .map(|frame| frame.iter().map(|value| value + noise * stream.normal()).collect())
        .collect()
}

fn check_noise_is_removed(noise: f64, seed: u64) {
    let (points, graph, _) = survey(30, seed);
    let truth = drifting(&points, 400, seed);
    let run = track(&graph, &noisy(&truth, noise, seed));
    let error = rmse(&means(&run[150..]), &truth[150..].concat());
    let (coverage, _) = honesty(&run[150..], &truth[150..], 0..30);
    assert!(error < 0.65 * noise && coverage > 0.85, "{} and {coverage}", error / noise);
}

proptest! {
    #![proptest_config(cases(8))]

    #[test]
    fn estimates_are_better_than_noisy_readings(noise in 0.3..3.0, seed: u64) {
        check_noise_is_removed(noise, seed);
    }
}

#[test]
fn exact_readings_are_left_as_they_are() {
    let (points, graph, _) = survey(30, 1);
    let truth = drifting(&points, 300, 1);
    assert!(rmse(&means(&track(&graph, &truth)[50..]), &truth[50..].concat()) < 0.005);
}

#[test]
fn noise_too_small_to_remove_is_still_in_the_deviation() {
    let (points, graph, _) = survey(30, 1);
    let truth = drifting(&points, 300, 1);
    let rounded =
        truth.iter().map(|frame| frame.iter().map(|value| (2.0 * value).round() / 2.0).collect());
    for values in [noisy(&truth, 0.03, 1), rounded.collect()] {
        let (coverage, _) = honesty(&track(&graph, &values)[100..], &truth[100..], 0..30);
        assert!(coverage > 0.85, "{coverage}");
    }
}

#[test]
fn one_wild_frame_is_forgotten() {
    let (points, graph, _) = survey(30, 2);
    let mut values = drifting(&points, 500, 2);
    values[200].iter_mut().for_each(|value| *value *= 1e3);
    values[203..].iter_mut().for_each(|frame| frame[0] = f64::NAN);
    assert!(track(&graph, &values)[499].sd.iter().all(|&sd| sd < 2.0));
}

#[test]
fn the_deviation_settles_in_an_outage() {
    let (points, graph, _) = survey(40, 2);
    let truth = drifting(&points, 1500, 2);
    let mut values = truth.clone();
    for frame in &mut values[200..] {
        frame[..6].fill(f64::NAN);
    }
    let (coverage, ratio) = honesty(&track(&graph, &values)[500..], &truth[500..], 0..6);
    assert!(coverage > 0.88 && ratio < 2.0, "{coverage} and {ratio}");
}

#[test]
fn nodes_never_read_are_estimated_as_well_as_from_one_frame_by_a_campaign() {
    let mut errors = [Vec::new(), Vec::new()];
    let mut coverages = Vec::new();
    for seed in 0..4 {
        let (points, graph, _) = survey(80, seed);
        let truth = drifting(&points, 100, seed);
        let frames = Vec::from_iter(truth.iter().map(|frame| first(frame, 60)));
        let run = run(&mut Tracker::new(&graph).unwrap().with_points(&points).unwrap(), &frames);
        for time in [39, 69, 99] {
            let alone = on_points(&points, &frames[time]).mean().unwrap();
            errors[0].push(rmse(&run[time].mean[60..], &truth[time][60..]));
            errors[1].push(rmse(&alone[60..], &truth[time][60..]));
        }
        coverages.push(honesty(&run, &truth, 60..80).0);
    }
    let ratio = typical(&errors[0]) / typical(&errors[1]);
    assert!(ratio < 1.1 && mean(&coverages) > 0.88, "{ratio} and {coverages:?}");
}

#[test]
fn a_thin_early_frame_wipes_nothing() {
    let (points, graph, _) = survey(60, 3);
    let truth = drifting(&points, 10, 3);
    for (time, count) in [(1, 2), (2, 4), (5, 4), (8, 8)] {
        let mut frames = readings(&truth[..=time]);
        frames[time].sort_by(|a, b| a.value.total_cmp(&b.value));
        frames[time] = frames[time][28..28 + count].to_vec();
        let last = run(&mut Tracker::new(&graph).unwrap(), &frames).remove(time);
        assert!(rmse(&last.mean, &truth[time]) < 1.5 * rmse(&truth[time - 1], &truth[time]));
    }
}
