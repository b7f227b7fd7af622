//! Times, gaps and cycles.

use super::*;
use gsp_robust::Stamp;

/// The estimate after the last of some frames with their times.
fn last<'a>(graph: &Graph, frames: impl Iterator<Item = (f64, &'a Vec<Reading>)>) -> Tracked {
    let mut tracker = Tracker::new(graph).unwrap();
    for (time, frame) in frames {
        tracker.update_at(Stamp::at(time), frame).unwrap();
    }
    tracker.estimate().unwrap().clone()
}

fn check_gaps(start: f64, step: f64, jitter: f64, seed: u64) {
    let (points, graph, _) = survey(15, seed);
    let mut frames = damaged(&weather(&points, 120), 0.02, seed);
    let mut stream = stream(seed);
    for gap in [30, 70] {
        frames[gap..gap + 1 + below(5, &mut stream)].fill(Vec::new());
    }
    let plain = run(&mut Tracker::new(&graph).unwrap(), &frames).remove(119);
    let times =
        Vec::from_iter((0..120).map(|k| start + step * (f64::from(k) + jitter * stream.uniform())));
    let timed = || times.iter().copied().zip(&frames);
    assert_eq!(last(&graph, timed()), plain);
    assert_eq!(last(&graph, timed().filter(|(_, frame)| !frame.is_empty())), plain);
}

fn check_any_times(times: &[f64]) {
    let (points, graph, _) = survey(8, 1);
    let frames = damaged(&weather(&points, times.len()), 0.0, 1);
    let tracked = last(&graph, times.iter().copied().zip(&frames));
    assert!(tracked.mean.iter().chain(&tracked.sd).all(|value| value.abs() < 100.0));
}

proptest! {
    #![proptest_config(cases(24))]

    #[test]
    fn frames_left_out_are_gaps_in_any_unit_of_time(start in -1e6..1e9, power in -3.0..6.0, jitter in 0.0..0.08, seed: u64) {
        check_gaps(start, 10f64.powf(power), jitter, seed);
    }

    #[test]
    fn times_may_repeat_go_back_and_leap(times in proptest::collection::vec(prop_oneof![Just(0.0), -1e-9..1e-9, 0.0..50.0, -1e99..1e99], 2..60)) {
        check_any_times(&times);
    }
}

#[test]
fn calendar_months_are_even_steps() {
    let (points, graph, _) = survey(15, 2);
    let mut frames = damaged(&weather(&points, 72), 0.0, 2);
    frames[30..54].fill(Vec::new());
    let lengths = [31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31];
    let days = (0..72).map(|month| f64::from(lengths.iter().cycle().take(month).sum::<i32>()));
    let by_day = last(&graph, days.zip(&frames).filter(|(_, frame)| !frame.is_empty()));
    assert_eq!(by_day, run(&mut Tracker::new(&graph).unwrap(), &frames).remove(71));
}

#[test]
fn a_mistyped_year_is_not_the_last_time_until_others_follow() {
    let mut tracker = Tracker::new(&path(3)).unwrap();
    let mut last_after = |time: f64| {
        tracker.update_at(Stamp::at(time), &first(&[1.0, 2.0, time.sin()], 3)).unwrap();
        tracker.last_time().unwrap()
    };
    last_after(0.0);
    for time in (1..30).map(f64::from) {
        assert_eq!([time, 1e6, 1e6 + 1.0].map(&mut last_after), [time; 3]);
    }
    assert_eq!([1e6 + 2.0, 1e6 + 3.0].map(last_after), [29.0, 1e6 + 3.0]);
}

#[test]
fn a_time_that_is_no_number_is_refused() {
    assert!(Tracker::new(&path(3)).unwrap().update_at(Stamp::at(f64::NAN), &[]).is_err());
}

#[test]
fn a_cycle_of_any_length_carries_the_estimate_through_an_outage() {
    let (points, graph, _) = survey(20, 3);
    for period in [7, 12, 17, 24, 96] {
        let length = 14 * period + 60;
        let mut truth = drifting(&points, length, 3);
        for (time, frame) in truth.iter_mut().enumerate() {
            let phase = std::f64::consts::TAU * time as f64 / period as f64;
            for (value, [x, ..]) in frame.iter_mut().zip(points.coordinates()) {
                *value = 0.3 * *value + (3.0 + 2.0 * x) * (phase + x).sin() + (2.0 * phase).cos();
            }
        }
        let mut frames = readings(&truth);
        frames[length - period..].fill(Vec::new());
        let error = typical(&errors(Tracker::new(&graph), &frames, &truth)[length - period..]);
        assert!(error < 0.8, "{error} at a period of {period}");
    }
}
