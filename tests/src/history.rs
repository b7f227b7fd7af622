//! Past records: gaps, codes, nodes without any, and regions that depart together.

use crate::support::*;
use gsp_bayes::{AutoOptions, Campaign, Error, History, Options};
use gsp_core::{Points, Reading};

fn with_history(points: &Points, frames: &[Vec<Reading>], readings: &[Reading]) -> Campaign {
    with_options(
        points,
        AutoOptions::default().with_history(History::new(frames.to_vec())),
        readings,
    )
}

/// 61 frames on 120 nodes, each of which has a level and a share in one pattern of its own.
fn frames(seed: u64) -> (Points, Vec<Vec<f64>>) {
    let (points, _, smooth) = survey(120, seed);
    let mut stream = stream(seed);
    let offsets = normals(120, &mut stream);
    let pattern = normals(120, &mut stream);
    let frame = |_| {
        let level = 3.0 * stream.normal();
        let strength = stream.normal();
        let at = |i: usize| {
            level + smooth[i] + offsets[i] + strength * pattern[i] + 0.1 * stream.normal()
        };
        (0..120).map(at).collect()
    };
    (points, (0..61).map(frame).collect())
}

#[test]
fn past_records_with_gaps_cut_the_error() {
    let (points, frames) = frames(3);
    let mut stream = stream(4);
    let now = &frames[60];
    let past: Vec<_> =
        frames[..60].iter().map(|frame| sample(&frame[..110], 90, 0.0, &mut stream)).collect();
    let readings = sample(now, 12, 0.0, &mut stream);
    let plain = rmse(&on_points(&points, &readings).mean().unwrap()[..110], &now[..110]);
    for (length, share) in [(3, 0.95), (60, 0.15)] {
        let estimate = with_history(&points, &past[..length], &readings).estimate().unwrap();
        assert!(rmse(&estimate.mean()[..110], &now[..110]) < share * plain, "{length} frames");
        assert!(coverage(&estimate, now, 0..120, 0.0) > 0.85);
        assert!(
            with_history(&points, &past[..length], &[])
                .estimate()
                .unwrap()
                .expected_error()
                .is_finite()
        );
    }
    let empty =
        Options::default().with_model(AutoOptions::default().with_history(History::default()));
    assert_eq!(Campaign::on_points(&points, empty).unwrap_err(), Error::EmptyHistory);
}

#[test]
fn codes_in_the_records_are_gaps_whatever_their_share() {
    let (points, frames) = frames(1);
    let readings = first(&frames[60], 12);
    for (code, every) in [(-9999.0, 7), (-99.9, 2), (6553.5, 40)] {
        let mut coded: Vec<Vec<Reading>> =
            frames[..60].iter().map(|frame| first(frame, 120)).collect();
        let mut stream = stream(5);
        for reading in coded.iter_mut().flatten().filter(|_| below(every, &mut stream) == 0) {
            reading.value = code;
        }
        let mut gappy = coded.clone();
        for frame in &mut gappy {
            frame.retain(|reading| reading.value != code);
        }
        let [coded, gappy] =
            [coded, gappy].map(|past| with_history(&points, &past, &readings).estimate());
        assert_eq!(coded, gappy);
    }
}

#[test]
fn nodes_without_records_get_honest_intervals() {
    let mut covered = 0.0;
    for seed in 0..6 {
        let (points, frames) = frames(seed);
        let past: Vec<_> = frames[..60].iter().map(|frame| first(frame, 60)).collect();
        // Ten of the nodes read have no records either.
        let estimate =
            with_history(&points, &past, &first(&frames[60], 70)[30..]).estimate().unwrap();
        assert!(rmse(&estimate.mean()[..30], &frames[60][..30]) < 0.2);
        assert!(rmse(&estimate.mean()[60..70], &frames[60][60..70]) < 0.2);
        covered += coverage(&estimate, &frames[60], 70..120, 0.0) / 6.0;
    }
    assert!((0.9..0.995).contains(&covered), "{covered}");
}

#[test]
fn nodes_with_few_records_get_honest_intervals() {
    for records in [1, 2, 5] {
        let mut covered = 0.0;
        for seed in 0..4 {
            let (points, frames) = frames(seed);
            let recorded = |t: usize| first(&frames[t], if t < records { 120 } else { 60 });
            let past: Vec<_> = (0..60).map(recorded).collect();
            let estimate =
                with_history(&points, &past, &first(&frames[60], 20)).estimate().unwrap();
            covered += coverage(&estimate, &frames[60], 60..120, 0.0) / 4.0;
        }
        assert!(covered > 0.88, "{records}: {covered}");
    }
}

#[test]
fn a_departure_in_one_region_stays_there() {
    let (points, _, _) = survey(200, 1);
    let mut stream = stream(2);
    // Each node takes its own share of its region's weather, which distance alone cannot tell.
    let shares = normals(200, &mut stream);
    let region = |node: usize| {
        let [x, y, _] = points.coordinates()[node];
        (4.0 * x) as usize + 4 * (3.0 * y) as usize
    };
    let mut frame = || {
        let weather = normals(12, &mut stream);
        Vec::from_iter(
            (0..200).map(|node| shares[node] * weather[region(node)] + 0.05 * stream.normal()),
        )
    };
    // Too few frames for the global patterns to part twelve regions.
    let past: Vec<_> = (0..6).map(|_| first(&frame(), 200)).collect();
    let mut errors = 0.0;
    for _ in 0..6 {
        let now = frame();
        let mean = with_history(&points, &past, &first(&now, 80)).mean().unwrap();
        errors += rmse(&mean[80..], &now[80..]) / rmse(&[0.0; 120], &now[80..]) / 6.0;
    }
    assert!(errors < 0.6, "{errors}");
}

#[test]
fn dry_readings_after_a_wet_past_stay_on_its_scale() {
    let (points, frames) = frames(2);
    let rain = |frame: &Vec<f64>| {
        first(&Vec::from_iter(frame.iter().map(|value| (value - 2.0).max(0.0))), 120)
    };
    let past: Vec<_> = frames.iter().map(rain).collect();
    let estimate = with_history(&points, &past, &first(&[0.0; 120], 15)).estimate().unwrap();
    assert!(estimate.mean().iter().all(|value| (0.0..2.0).contains(value)));
    assert!(estimate.expected_error() < 1.0);
}
