//! Skewed quantities, zeros and bounds.

use crate::support::*;
use gsp_bayes::{AutoOptions, AutoReport, Bounds, Campaign, Diagnostic, Report, TransformReport};
use gsp_core::numeric::statistics::{deviation, mean};
use gsp_core::{Reading, Tail, Transform};
use proptest::prelude::*;

fn report(campaign: &mut Campaign) -> AutoReport {
    let Report::Auto(report) = campaign.report().unwrap() else { unreachable!() };
    report
}

fn transform_is_smooth_and_inverts(values: &[f64], tail: Tail, probe: f64) {
    for transform in Transform::logarithms(values, tail, &[4.0, 0.1]) {
        let step = 1e-6;
        let rise = transform.apply(probe + step) - transform.apply(probe - step);
        assert_close(&[rise / (2.0 * step)], &[transform.slope(probe)], 1e-3);
        assert!(rise > 0.0 && (transform.invert(transform.apply(probe)) - probe).abs() < 1e-8);
        let log_slopes: Vec<f64> =
            values.iter().map(|&value| transform.slope(value).ln()).collect();
        assert!(mean(&log_slopes).abs() < 1e-9);
    }
}

fn bounds_are_kept(low: f64, high: f64, seed: u64) {
    let (points, _, signal) = survey(100, seed);
    let readings = sample(&signal, 40, 0.2, &mut stream(seed));
    let bounds = Bounds::new(Some(low), Some(high)).unwrap();
    let mut campaign = with_options(&points, AutoOptions::default().with_bounds(bounds), &readings);
    let estimate = campaign.estimate().unwrap();
    let ends = (0..100).flat_map(|node| <[f64; 2]>::from(estimate.interval(node)));
    let drawn = campaign.samples(3, seed).unwrap().concat();
    assert!(ends.chain(drawn).all(|value| (low..=high).contains(&value)));
    let clamped: Vec<f64> = signal.iter().map(|&value| bounds.clamp(value)).collect();
    assert!(rmse(estimate.mean(), &clamped) < 0.6 * deviation(&clamped));
}

proptest! {
    #![proptest_config(cases(24))]

    #[test]
    fn transforms_increase_invert_and_keep_the_mean_slope(values in prop::collection::vec(-5.0..5.0, 2..20), upper: bool, probe in -30.0..30.0) {
        transform_is_smooth_and_inverts(&values, if upper { Tail::Upper } else { Tail::Lower }, probe);
    }

    #[test]
    fn declared_bounds_are_kept(low in -2.0..-0.5, high in 0.5..2.0, seed: u64) {
        bounds_are_kept(low, high, seed);
    }
}

#[test]
fn a_skewed_quantity_gets_a_transform_a_floor_and_unbiased_means() {
    let mut bias = 0.0;
    let mut covered = 0.0;
    for seed in 0..6 {
        let (points, _, smooth) = survey(400, seed);
        let mut stream = stream(seed + 50);
        let amount = |value: &f64| 100.0 * (0.5 * value + 0.5 * stream.normal()).exp();
        let signal: Vec<f64> = smooth.iter().map(amount).collect();
        let mut campaign = on_points(&points, &first(&signal, 150));
        let estimate = campaign.estimate().unwrap();
        assert!((0..400).all(|node| estimate.interval(node).0 >= 0.0));
        assert!(campaign.fit().unwrap().diagnostics().contains(&Diagnostic::Floor));
        bias += (mean(&estimate.mean()[150..]) / mean(&signal[150..]) - 1.0) / 6.0;
        covered += coverage(&estimate, &signal, 150..400, 0.0) / 6.0;

        let found = report(&mut campaign);
        assert!(matches!(found.transform, TransformReport::Log { .. }));
        assert!((found.mean.unwrap() / mean(&signal) - 1.0).abs() < 0.15);
        assert!((found.amplitude.unwrap() / deviation(&signal) - 1.0).abs() < 0.4);

        let mirrored: Vec<f64> = signal.iter().map(|value| 70.0 - value).collect();
        let found = report(&mut on_points(&points, &first(&mirrored, 150)));
        assert!(
            matches!(found.transform, TransformReport::MirroredLog { .. })
                && found.bounds.is_none()
        );
    }
    assert!(bias.abs() < 0.05 && (0.92..0.98).contains(&covered), "{bias} {covered}");
}

#[test]
fn a_symmetric_quantity_is_left_alone_and_may_fall_below_zero() {
    let (points, _, _) = survey(300, 1);
    let mut stream = stream(2);
    let celsius: Vec<f64> = points.coordinates().iter().map(|[x, _, _]| 20.0 * x - 5.0).collect();
    let mut readings = sample(&celsius, 300, 0.3, &mut stream);
    readings.retain(|reading| celsius[reading.node] > 1.5);
    let mut campaign = on_points(&points, &readings[..80]);
    assert_eq!(report(&mut campaign).transform, TransformReport::Identity);
    assert!(campaign.mean().unwrap().iter().any(|&value| value < -1.0));
}

#[test]
fn rain_is_dry_where_it_should_be_and_never_negative() {
    for seed in 0..4 {
        let (points, _, smooth) = survey(300, seed);
        let rain: Vec<f64> = smooth.iter().map(|value| (value - 1.0).max(0.0)).collect();
        let estimate = on_points(&points, &first(&rain, 100)).estimate().unwrap();
        assert!((0..300).all(|node| estimate.interval(node).0 >= 0.0));
        assert!(rmse(estimate.mean(), &rain) < 0.3 * deviation(&rain));
        assert!(coverage(&estimate, &rain, 100..300, 0.0) > 0.9);
        let chances = estimate.probabilities_above(0.05).unwrap();
        let in_the_dry = (0..300).filter(|&node| smooth[node] < -1.0).map(|node| chances[node]);
        assert!(mean(&Vec::from_iter(in_the_dry)) < 0.01);
    }
}

#[test]
fn readings_that_nearly_all_rest_at_a_bound_keep_their_scale() {
    let (points, _, _) = survey(100, 1);
    for count in [3, 10, 60] {
        let mut readings = first(&[0.0; 100], count);
        readings.push(Reading { node: 99, value: 2.0 });
        let estimate = on_points(&points, &readings).estimate().unwrap();
        assert!(mean(estimate.mean()) < 6.0 / count as f64, "{count}: {}", mean(estimate.mean()));
        assert!(estimate.mean().iter().all(|&value| value < 3.0));
    }
}
