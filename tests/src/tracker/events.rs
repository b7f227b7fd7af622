//! Real events are kept, and amounts stay above zero.

use super::*;
use gsp_core::Bounds;

/// The `count` nodes nearest to one.
pub fn around(points: &Points, centre: usize, count: usize) -> Vec<usize> {
    let mut nodes = Vec::from_iter(0..points.node_count());
    nodes.sort_by(|&a, &b| points.distance(centre, a).total_cmp(&points.distance(centre, b)));
    nodes[..count].to_vec()
}

/// What the tracker says in the first two frames of a step at some neighbours, with the truth.
fn step(count: usize, size: f64, seed: u64) -> (Vec<usize>, Vec<(Tracked, Vec<f64>)>) {
    let (points, graph, _) = survey(40, seed);
    let nodes = around(&points, 0, count);
    let mut truth = drifting(&points, 152, seed);
    for frame in &mut truth[150..] {
        nodes.iter().for_each(|&node| frame[node] += size);
    }
    (nodes, track(&graph, &truth).into_iter().zip(truth).skip(150).collect())
}

fn check_a_single_node(size: f64, seed: u64) {
    let (_, frames) = step(1, size, seed);
    let miss = |frame: usize| (frames[frame].0.mean[0] - frames[frame].1[0]).abs();
    assert!(miss(0) <= 1.96 * frames[0].0.sd[0], "the interval does not reach the reading");
    assert!(miss(1) < 0.1 * size.abs(), "the second reading is not believed");
}

fn are_followed(count: usize, size: f64, seed: u64) -> bool {
    let (nodes, frames) = step(count, size, seed);
    let (tracked, truth) = &frames[0];
    let is_followed = |node: &usize| (tracked.mean[*node] - truth[*node]).abs() < 0.2 * size.abs();
    // One at the rim may have none of the others among its peers.
    nodes.iter().filter(|node| is_followed(node)).count() + 1 >= count
        && (0..40).filter(|node| !nodes.contains(node)).all(|node| is_followed(&node))
}

#[test]
fn neighbours_that_move_together_are_believed_at_once() {
    let sizes = [1.0, -2.0, 5.0, -20.0, 100.0];
    let is_followed = |&case: &usize| are_followed(4 + case / 5, sizes[case % 5], case as u64);
    let followed = (0..40).filter(is_followed).count();
    assert!(followed >= 37, "{followed} of 40");
}

fn any_size() -> impl Strategy<Value = f64> {
    (0.0..2.0, any::<bool>())
        .prop_map(|(power, up)| if up { 1.0 } else { -1.0 } * 10f64.powf(power))
}

proptest! {
    #![proptest_config(cases(16))]

    #[test]
    fn a_single_node_is_believed_by_its_second_reading(size in any_size(), seed: u64) {
        check_a_single_node(size, seed);
    }


}

/// Mostly dry, with wet spells over the region and showers at single gauges, in fifths of a millimetre.
pub fn rain(points: &Points, frames: usize, seed: u64) -> Vec<Vec<f64>> {
    let mut stream = stream(seed);
    let mut fall = |level: &f64| {
        (((level + 0.7 * stream.normal() - 1.2).exp() - 1.0).max(0.0) * 5.0).round() / 5.0
    };
    drifting(points, frames, seed)
        .iter()
        .map(|frame| frame.iter().map(&mut fall).collect())
        .collect()
}

#[test]
fn rain_is_kept_and_is_never_negative() {
    for seed in 0..6 {
        let (points, graph, _) = survey(30, seed);
        let truth = rain(&points, 600, seed);
        let share = mean(&means(&track(&graph, &truth))) / mean(&truth.concat());
        assert!((share - 1.0).abs() < 0.05, "{share}");
        let gappy = run(&mut Tracker::new(&graph).unwrap(), &damaged(&truth, 0.0, seed));
        assert!(means(&gappy).iter().all(|&value| value >= 0.0));
    }
}

#[test]
fn the_floor_goes_when_a_stream_crosses_zero() {
    let (points, graph, _) = survey(30, 4);
    let mut truth = drifting(&points, 300, 4);
    for (time, frame) in truth.iter_mut().enumerate() {
        frame.iter_mut().for_each(|value| *value += 15.0 - 0.1 * time as f64);
    }
    let errors = errors(Tracker::new(&graph), &damaged(&truth, 0.0, 4), &truth);
    assert!(errors[20..].iter().all(|&error| error < 0.15));
}

#[test]
fn declared_bounds_hold() {
    let (points, graph, _) = survey(30, 5);
    let truth = Vec::from_iter(
        weather(&points, 100).iter().map(|it| it.iter().map(|x| x.clamp(-1.0, 1.0)).collect()),
    );
    let frames = damaged(&truth, 0.0, 5);
    let leaves = |bounds| {
        let run = run(&mut Tracker::new(&graph).unwrap().with_bounds(bounds), &frames);
        means(&run).iter().any(|value| value.abs() > 1.0)
    };
    assert!(leaves(Bounds::NONE) && !leaves(Bounds::new(Some(-1.0), Some(1.0)).unwrap()));
}
