//! A state on a network that has changed.

use super::*;
use gsp_core::Neighbourhood;
use serde_json::Value;

fn graph_of(points: &Points, nodes: &[usize]) -> Graph {
    let places = nodes.iter().map(|&node| points.coordinates()[node]).map(|[x, y, _]| [x, y]);
    let points = Points::planar(&Vec::from_iter(places)).unwrap();
    Graph::from_points(&points, Neighbourhood::Adaptive).unwrap()
}

/// The tracker that resumes on the nodes `after` knows them about as well as one that had always had them.
fn check_change(size: usize, added: usize, retired: usize, in_patches: bool, seed: u64) {
    let (points, ..) = survey(size + added, seed);
    let truth = drifting(&points, 100, seed);
    let before = Vec::from_iter(0..size);
    let order = permutation(size + added, &mut stream(seed));
    let after = Vec::from_iter(order.into_iter().filter(|&node| node >= retired));
    let on = |nodes: &[usize]| {
        Vec::from_iter(truth.iter().map(|it| nodes.iter().map(|&node| it[node]).collect()))
    };
    let new =
        |graph: &Graph| if in_patches { Tracker::in_patches(graph) } else { Tracker::new(graph) };

    let mut first = new(&graph_of(&points, &before)).unwrap();
    run(&mut first, &readings(&on(&before)[..80]));
    let graph = graph_of(&points, &after);
    let former = Vec::from_iter(after.iter().map(|&node| (node < size).then_some(node)));
    let resumed = Tracker::resume_changed(&graph, first.state().clone(), &former).unwrap();
    for (node, was) in former.iter().enumerate().filter_map(|(node, was)| Some((node, (*was)?))) {
        assert_eq!(resumed.estimate().unwrap().mean[node], first.estimate().unwrap().mean[was]);
    }

    let truth = on(&after);
    let frames = [readings(&truth[..80]), damaged(&truth[80..], 0.0, seed)].concat();
    let unbroken = errors(new(&graph), &frames, &truth);
    let changed = errors(Ok(resumed), &frames[80..], &truth[80..]);
    assert!(typical(&changed[4..]) < 1.3 * typical(&unbroken[84..]));
}

/// Replaces the number at some `place` in a value, counting them in order.
fn spoil(value: &mut Value, place: &mut usize, with: &Value) {
    match value {
        Value::Number(_) => {
            if *place == 0 {
                *value = with.clone();
            }
            *place = place.wrapping_sub(1);
        }
        Value::Array(items) => items.iter_mut().for_each(|item| spoil(item, place, with)),
        Value::Object(fields) => fields.values_mut().for_each(|item| spoil(item, place, with)),
        _ => {}
    }
}

fn check_spoiled(mut place: usize, with: Value) {
    let (points, graph, _) = survey(4, 1);
    let frames = damaged(&weather(&points, 12), 0.0, 1);
    let mut tracker = Tracker::new(&graph).unwrap();
    run(&mut tracker, &frames);
    let mut state = serde_json::to_value(tracker.state()).unwrap();
    spoil(&mut state, &mut place, &with);
    let Ok(state) = serde_json::from_value(state) else { return };
    match Tracker::resume(&graph, state) {
        Ok(mut tracker) => assert_eq!(run(&mut tracker, &frames)[11].mean.len(), 4),
        Err(error) => assert_eq!(error, Error::ForeignState),
    }
}

proptest! {
    #![proptest_config(cases(12))]

    #[test]
    fn sensors_can_be_added_and_retired(size in 40..160usize, added in 0..6usize, retired in 0..6usize, in_patches: bool, seed: u64) {
        check_change(size, added, retired, in_patches, seed);
    }
}

proptest! {
    #![proptest_config(cases(600))]

    #[test]
    fn a_made_up_state_is_refused_or_runs(place in 0..900usize, with in prop_oneof![Just(0), Just(-1), Just(3), Just(1_000_000_000_000i64)]) {
        check_spoiled(place, with.into());
    }
}

#[test]
fn a_network_may_outgrow_one_patch() {
    check_change(510, 5, 0, false, 1);
}

#[test]
fn a_state_from_another_graph_is_refused() {
    let state = Tracker::new(&path(9)).unwrap().state().clone();
    for other in [grid(3), Graph::from_edges(10, path(9).edges()).unwrap()] {
        assert!(matches!(Tracker::resume(&other, state.clone()), Err(Error::ForeignState)));
    }

    let (_, graph, _) = survey(40, 1);
    let state = Tracker::new(&graph).unwrap().state().clone();
    let elsewhere =
        (survey(41, 2).1, Vec::from_iter((0..41).map(|node| (node < 40).then_some(node))));
    let strangers = (graph.clone(), Vec::from_iter((0..40).map(|node| (node < 5).then_some(node))));
    let claimed_twice = (graph, vec![Some(0); 40]);
    for (graph, former) in [elsewhere, strangers, claimed_twice] {
        let resumed = Tracker::resume_changed(&graph, state.clone(), &former);
        assert!(matches!(resumed, Err(Error::ForeignState)));
    }
}
