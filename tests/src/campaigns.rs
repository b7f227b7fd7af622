//! Asking and telling, under both models.

use crate::support::*;
use gsp_bayes::paper::{Hyperparameters, PaperOptions, Prior};
use gsp_bayes::{Campaign, Error, Model, Options, Selector};
use gsp_core::Reading;
use proptest::prelude::*;

fn any_options() -> impl Strategy<Value = Options> {
    let selector = prop_oneof![
        Just(None),
        Just(Some(Selector::TotalVariance)),
        Just(Some(Selector::Uncertainty)),
        Just(Some(Selector::Random))
    ];
    (any::<bool>(), selector, any::<bool>()).prop_map(|(paper, selector, allow_repeats)| {
        let model = if paper { Model::Paper(PaperOptions::new(1.0)) } else { Model::default() };
        let mut options = Options::default().with_model(model).with_repeats(allow_repeats);
        options.selector = selector;
        options
    })
}

fn fixed(selector: Selector) -> (Hyperparameters, Options) {
    let at = Hyperparameters::new(0.5, 2.0, 30.0).unwrap();
    let model = PaperOptions::new(1.0).with_fixed(at);
    (at, Options::default().with_model(model).with_selector(selector).with_repeats(true))
}

proptest! {
    #![proptest_config(cases(48))]

    #[test]
    fn a_restored_campaign_goes_on_as_if_it_had_not_stopped(options in any_options(), stop in 0..12usize, ask_first: bool, seed: u64) {
        let (_, graph, signal) = survey(30, seed);
        let mut campaign = Campaign::new(&graph, options)?;
        campaign.replay(&signal, 12)?.take(stop).try_for_each(|step| step.map(drop))?;
        campaign.tell(0, signal[0])?;
        if ask_first {
            campaign.ask()?;
        }
        let mut restored: Campaign = serde_json::from_str(&serde_json::to_string(&campaign)?)?;
        for (kept, resumed) in campaign.replay(&signal, 6)?.zip(restored.replay(&signal, 6)?) {
            let (kept, resumed) = (kept?, resumed?);
            prop_assert!(kept.node == resumed.node && (kept.rmse - resumed.rmse).abs() < 1e-8);
        }
        let report = campaign.report()?;
        prop_assert_eq!(serde_json::from_str::<gsp_bayes::Report>(&serde_json::to_string(&report)?)?, report);
    }

    #[test]
    fn any_graph_and_readings_give_finite_answers_and_eligible_picks(graph in any_graph(1..30), options in any_options(), count in 0..40usize, coarse: bool, seed: u64) {
        let (nodes, mut readings) = (graph.node_count(), any_readings(graph.node_count(), count, &mut stream(seed)));
        readings.iter_mut().filter(|_| coarse).for_each(|reading| reading.value = (reading.value / 4.0).round());
        let mut campaign = told(Campaign::new(&graph, options.clone().with_excluded(vec![0]))?, &readings);
        prop_assert_eq!(campaign.estimate().err(), (count == 0).then_some(Error::NoReadings));
        for (node, estimate) in (0..nodes).zip(campaign.estimate().iter().cycle()) {
            let (lower, upper) = estimate.interval(node);
            prop_assert!(lower <= estimate.mean()[node] && estimate.mean()[node] <= upper && estimate.mean()[node].is_finite());
            prop_assert_eq!(estimate.sd()[node].is_finite(), campaign.has_scale()?);
        }
        let mut open: Vec<usize> = (1..nodes).filter(|node| options.allow_repeats || readings.iter().all(|r| r.node != *node)).collect();
        if !options.allow_repeats || open.is_empty() {
            prop_assert_eq!(campaign.ask_many(open.len() + 1), Err(Error::TooFewNodes { wanted: open.len() + 1, eligible: open.len() }));
        }
        let mut share = 1.0;
        for pick in if open.is_empty() { Vec::new() } else { campaign.propose(open.len())?.picks } {
            prop_assert!(open.contains(&pick.node) && pick.sd >= 0.0 && pick.error_share <= share && pick.expected_error >= 0.0);
            open.retain(|&node| options.allow_repeats || node != pick.node);
            share = pick.error_share;
        }
    }

    #[test]
    fn batches_equal_brute_force(seed: u64, by_total: bool) {
        let (_, graph, _) = survey(20, seed);
        let (at, options) = fixed(if by_total { Selector::TotalVariance } else { Selector::Uncertainty });
        let costs: Vec<f64> = normals(20, &mut stream(seed)).iter().map(|z| (0.3 * z).exp()).collect();
        let (prior, mut readings) = (Prior::new(&graph, 1.0)?, any_readings(20, 3, &mut stream(seed)));
        for pick in told(Campaign::new(&graph, options.with_costs(costs.clone()))?, &readings).propose(6)?.picks {
            let now = prior.posterior(&readings, at)?.variances().to_vec();
            let after = |node| prior.posterior(&[&readings[..], &[Reading { node, value: 0.0 }]].concat(), at).unwrap().variances().iter().sum::<f64>();
            let merit = |node: usize| if by_total { now.iter().sum::<f64>() - after(node) } else { now[node] } / costs[node];
            prop_assert_eq!(Some(pick.node), (0..20).max_by(|&a, &b| merit(a).total_cmp(&merit(b))));
            assert_close(&[pick.sd, pick.expected_error], &[now[pick.node].sqrt(), (after(pick.node) / 20.0).sqrt()], 1e-8);
            readings.push(Reading { node: pick.node, value: 0.0 });
        }
    }
}

#[test]
fn a_refused_reading_changes_nothing() {
    let mut campaign = on_graph(&path(5), &[]);
    assert!(
        campaign.tell(5, 1.0).is_err()
            && campaign.tell(0, f64::NAN).is_err()
            && campaign.tell(0, f64::INFINITY).is_err()
    );
    assert!(campaign.is_empty() && campaign.samples(1, 0) == Err(Error::NoReadings));
    assert_eq!(campaign.ask(), Ok(2));
    campaign.tell(2, 1.0).unwrap();
    assert_eq!(campaign.samples(1, 0), Err(Error::NoScale));
}

#[test]
fn samples_have_the_estimates_moments() {
    let (points, graph, signal) = survey(40, 1);
    let (mut readings, (_, large, _)) = (sample(&signal, 25, 0.3, &mut stream(1)), survey(520, 1));
    readings.push(Reading { value: readings[0].value + 0.01, ..readings[0] });
    let paper = told(Campaign::new(&graph, fixed(Selector::Uncertainty).1).unwrap(), &readings);
    for mut campaign in [
        paper,
        on_points(&points, &readings),
        on_graph(&graph, &readings),
        on_graph(&large, &readings),
    ] {
        let (estimate, samples) =
            (campaign.estimate().unwrap(), campaign.samples(1500, 7).unwrap());
        for node in 0..40 {
            let scores: Vec<f64> = samples
                .iter()
                .map(|sample| (sample[node] - estimate.mean()[node]) / estimate.sd()[node])
                .collect();
            assert!(
                (scores.iter().sum::<f64>() / 1500.0).abs() < 0.11
                    && (rmse(&scores, &[0.0; 1500]) - 1.0).abs() < 0.09,
                "node {node}"
            );
        }
    }
}

#[test]
fn a_long_campaign_is_consistent() {
    let ((_, graph, signal), mut stream) = (survey(20, 1), stream(1));
    let mut campaign = Campaign::new(
        &graph,
        Options::default().with_model(PaperOptions::new(1.0)).with_repeats(true),
    )
    .unwrap();
    let mut checks = Vec::new();
    for goal in [100, 10_000] {
        while campaign.len() < goal {
            for node in campaign.ask_many(1 + campaign.len() / 10).unwrap() {
                campaign.tell(node, signal[node] + 0.3 * stream.normal()).unwrap();
            }
        }
        checks.push(campaign.consistency().unwrap());
    }
    assert!(
        checks[1].condition_ratio < checks[0].condition_ratio / 30.0
            && checks[1].contraction < checks[0].contraction / 30.0
    );
    assert!(checks[1].least_share > 0.045 && rmse(&campaign.mean().unwrap(), &signal) < 0.025);
}
