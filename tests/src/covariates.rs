//! Covariates of numbers and of text, with gaps, and beyond the range that was read.

use crate::support::*;
use gsp_bayes::{Attribute, AutoOptions, Campaign, Covariate, Error, Options, Report};
use gsp_core::{Points, Reading};

fn with_covariate(points: &Points, values: impl Into<Attribute>, readings: &[Reading]) -> Campaign {
    with_options(
        points,
        AutoOptions::default().with_covariate(Covariate::new("c", values)),
        readings,
    )
}

fn slopes(campaign: &mut Campaign) -> Vec<(String, f64)> {
    let Report::Auto(report) = campaign.report().unwrap() else { unreachable!() };
    report.slopes
}

#[test]
fn a_covariate_helps_if_it_explains_and_costs_little_if_not() {
    let [mut plain, mut helped, mut misled] = [0.0; 3];
    for seed in 0..8 {
        let (points, _, smooth) = survey(150, seed);
        let mut stream = stream(seed + 100);
        let heights = normals(150, &mut stream);
        let signal: Vec<f64> =
            smooth.iter().zip(&heights).map(|(value, height)| value - 0.8 * height).collect();
        let readings = sample(&signal, 50, 0.0, &mut stream);
        let error = |mut campaign: Campaign| rmse(&campaign.mean().unwrap(), &signal);
        let mut campaign = with_covariate(&points, heights, &readings);
        assert!((slopes(&mut campaign)[0].1 + 0.8).abs() < 0.1);
        helped += error(campaign);
        plain += error(on_points(&points, &readings));
        misled += error(with_covariate(&points, normals(150, &mut stream), &readings));
    }
    assert!(helped < 0.4 * plain && misled < 1.03 * plain, "{plain} {helped} {misled}");
}

#[test]
fn a_linear_effect_extrapolates_and_admits_the_doubt() {
    let mut summits = Vec::new();
    let mut covered = 0;
    for seed in 0..20 {
        let (points, _, _) = survey(60, seed);
        let mut stream = stream(seed + 100);
        let mut heights: Vec<f64> = (0..60).map(|_| 1500.0 * stream.uniform()).collect();
        heights[59] = 3500.0;
        let celsius: Vec<f64> = heights.iter().map(|height| 13.0 - 0.0065 * height).collect();
        let readings = sample(&celsius[..59], 40, 0.3, &mut stream);
        let estimate = with_covariate(&points, heights, &readings).estimate().unwrap();
        let (lower, upper) = estimate.interval(59);
        covered += usize::from((lower..upper).contains(&celsius[59]));
        summits.push(estimate.mean()[59]);
        assert!(estimate.sd()[..59].iter().all(|sd| 3.0 * sd < estimate.sd()[59]));
    }
    // The lowest reading is near 3.
    assert!(covered >= 17 && rmse(&summits, &[-9.75; 20]) < 2.5, "{covered} {summits:?}");
}

#[test]
fn a_gap_or_a_code_is_estimated_and_widens_the_interval() {
    let (points, _, smooth) = survey(200, 1);
    let mut stream = stream(2);
    let heights: Vec<f64> =
        smooth.iter().map(|hill| 800.0 + 150.0 * (hill + stream.normal())).collect();
    let celsius: Vec<f64> = heights.iter().map(|height| 15.0 - 0.0065 * height).collect();
    let readings = sample(&celsius[..100], 60, 0.1, &mut stream);
    let estimates = [f64::NAN, -9999.0].map(|gap| {
        let known = |(node, &height): (usize, &f64)| if node % 4 == 0 { gap } else { height };
        let known: Vec<f64> = heights.iter().enumerate().map(known).collect();
        with_covariate(&points, known, &readings).estimate().unwrap()
    });
    assert_eq!(estimates[0], estimates[1]);
    let estimate = &estimates[0];
    assert!(coverage(estimate, &celsius, 100..200, 0.1) > 0.9);
    for gap in (100..200).step_by(4) {
        assert!(estimate.sd()[gap] > 0.7 && estimate.sd()[gap + 1] < 0.15, "{gap}");
    }
}

#[test]
fn classes_get_offsets_and_an_unknown_one_a_wide_interval() {
    let (points, _, smooth) = survey(200, 1);
    let soils = [("clay", 2.0), ("peat", -3.0), ("sand", 1.0)];
    let signal: Vec<f64> = (0..200).map(|node| 0.3 * smooth[node] + soils[node % 3].1).collect();
    let mut labels: Vec<Option<String>> =
        (0..200).map(|node| Some(soils[node % 3].0.into())).collect();
    labels[198] = Some("rock".into());
    labels[199] = None;
    let mut campaign = with_covariate(&points, Attribute::Classes(labels), &first(&signal, 60));
    let estimate = campaign.estimate().unwrap();
    assert!(rmse(&estimate.mean()[..198], &signal[..198]) < 0.15);
    assert!(estimate.sd()[198..].iter().all(|&sd| sd > 1.0) && estimate.sd()[197] < 0.3);
    let slopes = slopes(&mut campaign);
    assert_eq!([&*slopes[0].0, &*slopes[1].0], ["c=clay", "c=peat"]);
    assert!((slopes[0].1 - slopes[1].1 - 5.0).abs() < 0.1);
}

#[test]
fn readings_that_a_covariate_explains_are_not_wild_however_far_out() {
    let (points, _, smooth) = survey(200, 1);
    for (every, effect) in [(5, 300.0), (20, 300.0), (20, -1e4)] {
        let marks: Vec<f64> = (0..200).map(|node| f64::from(node % every == 0)).collect();
        let signal: Vec<f64> =
            smooth.iter().zip(&marks).map(|(value, mark)| value + effect * mark).collect();
        let mut campaign = with_covariate(&points, marks, &first(&signal, 80));
        assert!(
            rmse(&campaign.mean().unwrap(), &signal) < 0.01 * f64::abs(effect),
            "{every} {effect}"
        );
        assert!(campaign.wild_readings().unwrap().is_empty());
    }
}

#[test]
fn a_covariate_that_cannot_be_used_is_refused() {
    let (points, _, _) = survey(100, 1);
    let ids = Attribute::Classes((0..100).map(|node| Some(node.to_string())).collect());
    for (values, reason) in [
        (Attribute::from(vec![f64::NAN; 100]), "no value"),
        (Attribute::from(vec![f64::INFINITY; 100]), "1e100"),
        (ids, "100 different texts"),
    ] {
        let options = Options::default()
            .with_model(AutoOptions::default().with_covariate(Covariate::new("c", values)));
        let error = Campaign::on_points(&points, options).unwrap_err();
        assert!(
            matches!(error, Error::Covariate { .. }) && error.to_string().contains(reason),
            "{error}"
        );
    }
}
