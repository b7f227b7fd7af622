//! Codes for "no reading": which are found, which are left alone, and what a tracker makes of them.

use crate::support::*;
use gsp_core::{Codes, Missing, Reading};
use gsp_robust::{Band, Filter, Loss, Tracker};
use gsp_sim::Stream;
use proptest::prelude::*;

const CODES: [f64; 24] = [
    -99.0,
    -99.9,
    -99.99,
    -999.0,
    -999.9,
    -999.9999,
    -999.25,
    -6999.0,
    -7999.0,
    -9999.0,
    9999.0,
    9999.9,
    999.9,
    -99_999.0,
    99_999.0,
    -32_768.0,
    32_767.0,
    65_535.0,
    6553.5,
    3276.7,
    -3.402_823_5e38,
    -3.402_82e38,
    9.969_21e36,
    1e20,
];

fn single(value: f64) -> f64 {
    f64::from(value as f32)
}

fn is_code(value: f64, others: &[f64]) -> bool {
    Missing::default().among(others.iter().copied().chain([value])).contains(value)
}

fn around(level: f64, sd: f64, count: usize, stream: &mut Stream) -> Vec<f64> {
    normals(count, stream).iter().map(|normal| level + sd * normal).collect()
}

fn between(low: f64, high: f64, count: usize, stream: &mut Stream) -> Vec<f64> {
    (0..count).map(|_| low + (high - low) * stream.uniform()).collect()
}

/// Positive values of which most are small, up to exactly `largest`.
fn skewed(largest: f64, count: usize, stream: &mut Stream) -> Vec<f64> {
    let fall = |share: &f64| largest * (-6.0 * share.sqrt()).exp();
    between(0.0, 1.0, count, stream).iter().map(fall).chain([largest]).collect()
}

fn any_mix_of_codes_is_counted(sound: usize, picks: &[(usize, bool)], seed: u64) {
    let mut stream = stream(seed);
    let spell = |&(code, rounded): &(usize, bool)| {
        if rounded { single(CODES[code]) } else { CODES[code] }
    };
    let planted: Vec<f64> = picks.iter().map(spell).collect();
    let values = [around(18.0, 2.0, sound, &mut stream), planted.clone()].concat();
    let order = permutation(values.len(), &mut stream);
    let codes = Missing::default().among(order.iter().map(|&place| values[place]));
    assert_eq!(codes.total(), planted.len());
    for (code, count) in codes.counts() {
        assert_eq!(count, planted.iter().filter(|&&value| value == code).count());
    }
    assert!(Missing::none().among(values).is_empty());
}

fn codes_stand_apart(count: usize, seed: u64) {
    let stream = &mut stream(seed);
    let pressures = around(1013.0, 2.0, count, stream);
    let concentrations = skewed(1800.0, count, stream);
    let with_wild = |wild: f64| [&pressures[..], &[wild]].concat();
    for (code, others) in [
        (9999.9, pressures.clone()),
        (-999.0, pressures.clone()),
        (99.0, pressures.clone()),
        (65_535.0, around(400.0, 2.0, count, stream)),
        (999.9, around(280.0, 2.0, count, stream)),
        (-999.9, between(-5.0, 1000.0, count, stream)),
        (-99.0, concentrations.clone()),
        (-999.0, concentrations.clone()),
        (9999.0, concentrations),
        (-9999.0, with_wild(1e6)),
        (-9999.0, with_wild(-1e6)),
        (9999.0, with_wild(1e6)),
    ] {
        assert!(is_code(code, &others), "{code} among {others:?}");
    }
}

fn readings_are_reached(count: usize, seed: u64) {
    let stream = &mut stream(seed);
    for (reading, others) in [
        (9999.0, between(5000.0, 9999.0, count, stream)),
        (999.0, between(1005.0, 1020.0, count, stream)),
        (999.9, around(1013.0, 2.0, count, stream)),
        (99.0, between(40.0, 100.0, count, stream)),
        (99.9, between(40.0, 100.0, count, stream)),
        (-99.0, between(-80.0, -50.0, count, stream)),
        (-99.0, [between(-300.0, 300.0, count, stream), vec![-190.0]].concat()),
        (999.0, skewed(300.0, count, stream)),
        (99.0, skewed(1800.0, count + 20, stream)),
    ] {
        assert!(!is_code(reading, &others), "{reading} among {others:?}");
    }
}

fn other_numbers_are_never_codes(exponent: i32, seed: u64) {
    let unit = 10f64.powi(exponent);
    let mut values = around(0.0, unit, 20, &mut stream(seed));
    values.extend([100.0, -1000.0, 1e4, 1e8, 1e9, -998.0, 9.0, -9.9, 1e19, 1e50, f64::NAN]);
    for value in values {
        assert!(!is_code(value, &[1e-3]), "{value}");
    }
}

proptest! {
    #![proptest_config(cases(300))]

    #[test]
    fn codes_are_found_in_any_share_and_spelling(
        sound in 1..30usize,
        picks in prop::collection::vec((0..CODES.len(), any::<bool>()), 0..40),
        seed: u64,
    ) {
        any_mix_of_codes_is_counted(sound, &picks, seed);
    }

    #[test]
    fn a_code_is_found_among_any_kind_of_values(count in 8..200usize, seed: u64) {
        codes_stand_apart(count, seed);
    }

    #[test]
    fn a_reading_that_looks_like_a_code_is_kept(count in 8..200usize, seed: u64) {
        readings_are_reached(count, seed);
    }

    #[test]
    fn only_the_loggers_numbers_are_suspected(exponent in -40..60, seed: u64) {
        other_numbers_are_never_codes(exponent, seed);
    }
}

#[test]
fn a_hard_frost_does_not_vouch_for_a_code() {
    let temperatures: Vec<f64> = (-40..35).map(f64::from).collect();
    assert!(is_code(-99.0, &temperatures) && is_code(99.9, &temperatures));
}

#[test]
fn alone_only_everyday_numbers_are_readings() {
    for code in CODES {
        assert_eq!(is_code(code, &[]), code != 999.9 && code != 9999.0, "{code}");
    }
    assert!(!is_code(99.0, &[-9999.0]) && is_code(-9999.0, &[99.0]));
}

#[test]
fn declared_numbers_are_codes_wherever_they_lie() {
    let values = [84.0, 85.1, single(85.1), 86.0, -9999.0];
    let total = |missing: Missing| missing.with_value(85.1).among(values).total();
    assert_eq!((total(Missing::none()), total(Missing::default())), (2, 3));
}

#[test]
fn codes_are_merged_and_named() {
    let mut codes = Codes::default();
    for frame in [[1.0, 65_535.0, -9999.0], [-9999.0, 1e20, -9999.0]] {
        codes.merge(&Missing::default().among(frame));
    }
    assert_eq!(codes.to_string(), "-9999 (3 times), 65535 (once) and 1e20 (once)");
}

const NODES: usize = 9;

fn frame(value: impl Fn(usize) -> f64) -> Vec<Reading> {
    (0..NODES).map(|node| Reading { node, value: value(node) }).collect()
}

fn wave(node: usize, time: usize) -> f64 {
    (node as f64 / 3.0 + time as f64 / 5.0).sin()
}

#[test]
fn a_sensor_that_keeps_sending_a_code_is_never_believed() {
    for (level, code) in [(1013.0, -999.0), (1013.0, 9999.9), (10.0, -99.0), (280.0, 999.9)] {
        let mut tracker = Tracker::new(&grid(3)).unwrap();
        for time in 0..60 {
            let mut readings = frame(|node| level + wave(node, time));
            readings[0].value = code;
            // Every other frame holds nothing but the code, the very first included.
            readings.truncate(if time % 2 == 0 { 1 } else { NODES });
            tracker.update(&readings).unwrap();
            if time > 0 {
                let tracked = tracker.estimate().unwrap();
                assert!((tracked.mean[0] - level).abs() < 3.0, "{code} at {time}");
                assert!(tracked.rejected.contains(&readings[0]) && tracker.codes().total() == 1);
            }
        }
    }
}

#[test]
fn a_stream_may_reach_9999_and_stay_there() {
    for start in [6000.0, 20_000.0] {
        let mut tracker = Tracker::new(&grid(3)).unwrap();
        for time in 0..80 {
            let visibility = |node| start + 100.0 * (time as f64 + wave(node, time));
            tracker.update(&frame(|node| visibility(node).min(9999.0))).unwrap();
            assert!(tracker.codes().is_empty());
        }
        assert_close(&tracker.estimate().unwrap().mean, &[9999.0; NODES], 1e-3);
    }
}

#[test]
fn codes_are_counted_before_the_first_reading_unless_turned_off() {
    let mut tracker = Tracker::new(&grid(3)).unwrap();
    tracker.update(&frame(|_| -9999.0)).unwrap();
    assert_eq!((tracker.estimate(), tracker.codes().total()), (None, NODES));

    let mut tracker = tracker.with_missing(Missing::none());
    tracker.update(&frame(|_| -9999.0)).unwrap();
    assert_eq!(tracker.estimate().unwrap().mean, [-9999.0; NODES]);
}

#[test]
fn a_filter_does_not_start_from_codes() {
    let band = Band::lowest(&grid(3), 1).unwrap();
    let mut filter = Filter::new(band, Loss::welsch(1.0).unwrap(), 0.5).unwrap();
    filter.update(&frame(|node| if node < 6 { -999.0 } else { 1013.0 })).unwrap();
    assert_close(&filter.estimate(), &[1013.0; NODES], 1e-6);
}
