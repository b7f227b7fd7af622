//! Figure 6, with the quantities of Lemma 1 and Theorem 2 beside it.

use super::synthetic::{DECIBELS, USUAL, three_graphs};
use super::{ERROR_AXIS, Method, Setting, error_chart};
use crate::reproduce::Arguments;
use crate::reproduce::outcome::Outcome;
use crate::reproduce::summary::{Curves, Summary};
use anyhow::Result;
use gsp_plot::{Chart, Series};
use gsp_sim::{noise, signals::power};

/// The error, the condition's ratio, the least share and the contraction. With `scheduled`, EM runs
/// again only when the readings have grown by 1%, which is after each of the first 200.
fn follow(setting: &Setting, runs: usize, sizes: &[usize], scheduled: bool) -> Result<[Curves; 4]> {
    let fresh = setting.campaign(Method::Proposed)?;
    let trials = setting.run.trials(runs, |trial| {
        let (mut campaign, mut meter) = setting.begin(&fresh, trial)?;
        let state_at = |&size: &usize| {
            while campaign.len() < size {
                // With the hyperparameters held, picks do not depend on values, so they are one batch.
                let batch = if scheduled {
                    (campaign.len() / 100).clamp(1, size - campaign.len())
                } else {
                    1
                };
                for node in
                    if batch == 1 { vec![campaign.ask()?] } else { campaign.ask_many(batch)? }
                {
                    campaign.tell(node, meter.read(node))?;
                }
            }
            let checks = campaign.consistency()?;
            Ok([
                meter.error(&campaign.mean()?),
                checks.condition_ratio,
                checks.least_share,
                checks.contraction,
            ])
        };
        sizes.iter().map(state_at).collect::<Result<Vec<_>>>()
    })?;
    let of = |quantity: usize| {
        trials.iter().map(|trial| trial.iter().map(|state| state[quantity]).collect()).collect()
    };
    Ok(std::array::from_fn(|quantity| Curves { places: sizes.to_vec(), trials: of(quantity) }))
}

pub fn run(run: &Arguments) -> Result<Outcome> {
    let (([graph, ..], _), mut outcome) = (three_graphs(run)?, Outcome::default());
    let mut setting = Setting::from_prior(run, &graph, USUAL, DECIBELS)?;
    let signal = setting.signals[0].clone();
    setting.noise_sd = noise::variance_at_snr(power(&signal), DECIBELS).sqrt();
    setting.signals.fill(signal);
    let sizes: Vec<usize> =
        (0..=36).map(|step| 10f64.powf(2.0 + f64::from(step) / 12.0).round() as usize).collect();
    let ([errors, condition, share, contraction], short) =
        (follow(&setting, 50, &sizes, true)?, &sizes[..=16]);
    let [unscheduled, ..] = follow(&setting, 20, short, false)?;

    let same_runs = Curves {
        places: short.to_vec(),
        trials: errors.trials[..unscheduled.trials.len()].to_vec(),
    };
    let banded = |from: usize| {
        Series::line("mean ± one deviation", errors.means().skip(from))
            .with_band(errors.summaries().skip(from).map(|(_, at)| at.deviation))
    };
    let check = |title: &str, axis: &str, curves: &Curves| {
        Chart::new(title, "Readings", axis).log_x().with(Series::line("", curves.means()))
    };
    let schedules = [
        Series::line("EM after each 1% more readings", same_runs.means()),
        Series::line("EM after every reading", unscheduled.means()).dashed(),
    ];
    let panels = [
        error_chart("One signal, read again and again").log_x().with(banded(0)),
        Chart::new("The last stretch", "Readings", ERROR_AXIS).with(banded(28)),
        error_chart("The schedule of EM").log_x().with_all(schedules),
        check("Lemma 1's condition", "tr(αI + γL²ⁿ) / tNβ", &condition).log_y(),
        check("The node read least", "Share of the readings", &share),
        check("The posterior's contraction", "Posterior over prior variance", &contraction).log_y(),
    ];
    outcome.figure(
        format!("{} runs on one signal on G1, with noise 15 dB below it.", errors.trials.len()),
        panels,
    );

    let last = |curves: &Curves| Summary::of(curves.at(sizes.len() - 1));
    let (error, runs) = (last(&errors), errors.trials.len() as f64);
    let spread = Summary {
        mean: error.deviation,
        error: error.deviation / (2.0 * (runs - 1.0)).sqrt(),
        ..error
    };
    outcome.claim(
        "The error is about 5e-3 at 100,000 readings (within 20%)",
        error.to_string(),
        (error.mean / 5e-3 - 1.0).abs() <= 0.2,
    );
    outcome.claim(
        "Its deviation is about 3e-4 (within a factor 1.5)",
        spread.to_string(),
        (spread.mean / 3e-4).ln().abs() <= 1.5f64.ln(),
    );
    let measured = format!("ratio {}; least share {}", last(&condition), last(&share));
    outcome.claim(
        "Lemma 1: the ratio vanishes and every node keeps a share (below 1e-3; above half of 1/N)",
        measured,
        last(&condition).is_below(1e-3) && last(&share).mean > 0.005,
    );
    let after_200 = 4..short.len();
    let ratio = Summary::ratio(&same_runs.over(after_200.clone()), &unscheduled.over(after_200));
    let measured = format!("error ratio {ratio}, from 200 to {} readings", short[short.len() - 1]);
    outcome.claim(
        "Ours, not in the paper: running EM less often does not change the curve (within 2%)",
        measured,
        (ratio.mean - 1.0).abs() <= 0.02,
    );
    Ok(outcome)
}
