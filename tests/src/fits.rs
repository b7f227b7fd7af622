//! The questions that a fit answers, at nodes and at new positions.

use crate::support::*;
use gsp_bayes::paper::{Hyperparameters, PaperOptions};
use gsp_bayes::{AutoOptions, Campaign, Covariate, Error, Fit, History, Options, Targets};
use gsp_core::Points;
use gsp_core::numeric::statistics::mean;
use proptest::prelude::*;

/// A positive, skewed signal.
fn amounts(nodes: usize, seed: u64) -> (Points, Vec<f64>) {
    let (points, _, smooth) = survey(nodes, seed);
    let mut stream = stream(seed ^ 1);
    (points, smooth.iter().map(|value| (0.5 * value + 0.15 * stream.normal()).exp()).collect())
}

fn places_are_answered_as_nodes(count: usize, with_history: bool, seed: u64) {
    let nodes = count + 30;
    let (points, mut signal) = amounts(nodes, seed);
    let mut stream = stream(seed);
    let heights = normals(nodes, &mut stream);
    let mut options =
        AutoOptions::default().with_covariate(Covariate::new("height", heights.clone()));
    if with_history {
        // The places asked about have no records, and so are like new ones.
        let frames = (0..5).map(|_| sample(&signal[..count], count, 0.3, &mut stream));
        options = options.with_history(History::new(frames.collect()));
    }
    signal[0] = 5000.0;
    let fit = with_options(&points, options, &first(&signal, count)).fit().unwrap();
    let all = fit.estimate(Targets::All).unwrap();

    let asked: Vec<usize> =
        if with_history { vec![nodes - 1, count] } else { vec![nodes - 1, 0, 1, count] };
    let at = |values: &[f64]| Vec::from_iter(asked.iter().map(|&node| values[node]));
    let places =
        Points::spatial(&Vec::from_iter(asked.iter().map(|&node| points.coordinates()[node])))
            .unwrap();
    let covariates = [Covariate::new("height", at(&heights))];
    for targets in [Targets::Nodes(&asked), Targets::Places(&places, &covariates)] {
        let some = fit.estimate(targets).unwrap();
        assert_close(some.mean(), &at(all.mean()), 1e-8);
        assert_close(some.sd(), &at(all.sd()), 1e-7);
        assert_close(&fit.mean(targets).unwrap(), some.mean(), 1e-8);
    }
}

fn quantiles_and_probabilities_agree(probability: f64, seed: u64) {
    let (points, signal) = amounts(60, seed);
    let fit = on_points(&points, &first(&signal, 40)).fit().unwrap();
    let estimate = fit.estimate(Targets::Nodes(&[50])).unwrap();
    let quantile = estimate.quantiles(probability).unwrap()[0];
    assert!(
        (estimate.probabilities_above(quantile).unwrap()[0] - (1.0 - probability)).abs() < 1e-6
    );
    let samples = fit.samples(Targets::Nodes(&[50]), 2000, seed).unwrap();
    let below = samples.iter().filter(|sample| sample[0] < quantile).count() as f64 / 2000.0;
    assert!((below - probability).abs() < 0.05, "{below}");
}

proptest! {
    #![proptest_config(cases(12))]

    #[test]
    fn targets_do_not_change_the_fit(count in prop_oneof![Just(40), Just(600)], with_history: bool, seed: u64) {
        places_are_answered_as_nodes(count, with_history, seed);
    }

    #[test]
    fn quantiles_probabilities_and_samples_agree(probability in 0.05..0.95, seed: u64) {
        quantiles_and_probabilities_agree(probability, seed);
    }
}

#[test]
fn averages_are_means_of_estimates_and_cover() {
    let mut inside = 0;
    for seed in 0..15 {
        let (points, signal) = amounts(150, seed);
        let zones: Vec<usize> =
            points.coordinates().iter().map(|[x, _, _]| usize::from(*x > 0.5)).collect();
        let fit = on_points(&points, &first(&signal, 50)).fit().unwrap();
        let estimate = fit.estimate(Targets::All).unwrap();
        for (zone, average) in fit.averages(Targets::All, &zones, seed).unwrap().iter().enumerate()
        {
            let over = |values: &[f64]| {
                mean(&Vec::from_iter((0..150).filter(|&i| zones[i] == zone).map(|i| values[i])))
            };
            assert_close(&[average.mean], &[over(estimate.mean())], 1e-12);
            assert!(average.sd < over(estimate.sd()));
            inside += usize::from((average.lower..average.upper).contains(&over(&signal)));
        }
    }
    assert!(inside >= 25, "{inside} of 30");
}

#[test]
fn leaving_out_is_like_fitting_without() {
    let (points, graph, signal) = survey(80, 1);
    let readings = sample(&signal, 60, 0.2, &mut stream(1));
    let fixed = PaperOptions::new(1.0).with_fixed(Hyperparameters::new(0.5, 2.0, 30.0).unwrap());
    let paper = Campaign::new(&graph, Options::default().with_model(fixed)).unwrap();
    // The default model's parameters move a little without a reading.
    for (start, tolerance) in [(paper, 1e-9), (on_points(&points, &[]), 0.3)] {
        let left_out = told(start.clone(), &readings).fit().unwrap().leave_one_out().unwrap();
        let mut misses = Vec::new();
        for (k, reading) in readings[..20].iter().enumerate() {
            let others = [&readings[..k], &readings[k + 1..]].concat();
            let refitted = told(start.clone(), &others).estimate().unwrap();
            let sd = refitted.sd()[reading.node];
            misses.push((left_out.mean()[k] - refitted.mean()[reading.node]) / sd);
            misses.push(left_out.sd()[k] / sd - 1.0);
        }
        assert!(rmse(&misses, &[0.0; 40]) < tolerance, "{misses:?}");
    }
}

#[test]
fn a_fit_outlives_later_readings() {
    let (points, signal) = amounts(40, 1);
    let mut campaign = on_points(&points, &first(&signal, 20));
    let fit: Fit = campaign.fit().unwrap();
    let before = fit.estimate(Targets::All).unwrap();
    campaign.tell(30, signal[30]).unwrap();
    assert_ne!(campaign.estimate().unwrap(), before);
    assert_eq!(fit.estimate(Targets::All).unwrap(), before);
}

#[test]
fn questions_that_have_no_answer_are_refused() {
    let (points, graph, signal) = survey(20, 1);
    let readings = first(&signal, 10);
    let options = AutoOptions::default().with_covariate(Covariate::new("height", signal.clone()));
    let fit = with_options(&points, options, &readings).fit().unwrap();
    let on_globe = Points::geographic(&[[0.5, 0.5]]).unwrap();
    let heights = [Covariate::new("height", vec![1.0])];
    assert_eq!(fit.mean(Targets::Places(&on_globe, &heights)), Err(Error::OtherGeometry));
    assert!(matches!(fit.mean(Targets::Places(&points, &[])), Err(Error::Covariate { .. })));
    assert!(fit.mean(Targets::Nodes(&[20])).is_err());
    assert_eq!(fit.mean(Targets::Nodes(&[])), Ok(Vec::new()));
    assert!(fit.averages(Targets::Nodes(&[1, 2, 3]), &[0, 2, 2], 0).is_err());
    assert!(fit.estimate(Targets::All).unwrap().quantiles(1.0).is_err());
    let on_edges = on_graph(&graph, &readings).fit().unwrap();
    assert_eq!(on_edges.mean(Targets::Places(&points, &[])), Err(Error::NoPositions));
    assert_eq!(on_graph(&graph, &[]).estimate(), Err(Error::NoReadings));
}
