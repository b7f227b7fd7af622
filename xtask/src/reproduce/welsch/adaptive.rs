//! Figures 14 to 18: Section 8.3.

use super::{NODES, Setting, TRIALS, squared_distance};
use crate::reproduce::Arguments;
use crate::reproduce::outcome::Outcome;
use crate::reproduce::summary::{Curves, Summary, listed};
use anyhow::Result;
use gsp_core::{Laplacian, Noise, Spectrum};
use gsp_plot::{Chart, Series};
use gsp_robust::{AdaptiveOptions, AdaptiveSampling, Loss, Start, Thresholding};
use gsp_sim::Purpose;

const BANDWIDTHS: [usize; 3] = [5, 15, 10];
const PHASE: usize = 100;
const SCALE: f64 = 0.5;

/// What one frame leaves.
struct Step {
    deviation: f64,
    support: usize,
    read: Vec<usize>,
}

fn coefficients(frame: usize) -> Vec<f64> {
    (0..NODES).map(|j| f64::from(u8::from(j < BANDWIDTHS[frame / PHASE]))).collect()
}

pub fn run(run: &Arguments) -> Result<Outcome> {
    let (setting, mut outcome) = (Setting::new(run, 0.0)?, Outcome::default());
    let (spectrum, noise) = (
        Spectrum::new(&setting.graph, Laplacian::Combinatorial)?,
        Noise::gaussian(vec![2e-4; NODES])?.with_impulses(0.05, 1e3)?,
    );
    let follow = |loss| {
        let options = AdaptiveOptions {
            loss,
            step: Some(0.9),
            threshold: Some(0.05),
            thresholding: Thresholding::Hard,
            start: Start::Zero,
        };
        run.trials(TRIALS, |trial| {
            let (mut filter, mut stream) =
                (AdaptiveSampling::new(&spectrum, options)?, run.stream(trial, Purpose::Noise));
            let step = |frame: usize| {
                let (truth, read) = (coefficients(frame), filter.wanted()?.to_vec());
                let signal = spectrum.inverse_transform(&truth)?;
                filter.update(
                    &read
                        .iter()
                        .map(|&node| gsp_sim::noise::read(&signal, node, &noise, &mut stream))
                        .collect::<Result<Vec<_>, _>>()?,
                )?;
                Ok(Step {
                    deviation: squared_distance(filter.coefficients(), &truth)
                        / BANDWIDTHS[frame / PHASE] as f64,
                    support: filter.support().len(),
                    read,
                })
            };
            (0..3 * PHASE).map(step).collect::<Result<Vec<_>>>()
        })
    };
    let runs = [follow(Loss::welsch(SCALE)?)?, follow(Loss::SQUARED)?];
    let curves = |of: fn(&Step) -> f64| {
        runs.each_ref().map(|trials| Curves {
            places: (1..=3 * PHASE).collect(),
            trials: trials.iter().map(|steps| steps.iter().map(of).collect()).collect(),
        })
    };
    let (deviations, supports) =
        (curves(|step| step.deviation), curves(|step| step.support as f64));

    let chart = Chart::new("5, then 15, then 10 frequencies", "Frame", "Normalised MSD (dB)");
    let lines = [
        Series::line("WL-G", deviations[0].decibels()),
        Series::line("LMS", deviations[1].decibels()),
    ];
    outcome.figure(
        format!("Adaptive graph sampling with μ = 0.9, γ = 0.05 and c = {SCALE}."),
        [chart.with_all(lines)],
    );
    let truth = Series::line(
        "truth",
        (0..3 * PHASE).map(|frame| (frame as f64 + 1.0, BANDWIDTHS[frame / PHASE] as f64)),
    )
    .dashed()
    .coloured(6);
    let lines = [
        Series::line("WL-G", supports[0].means()),
        Series::line("LMS", supports[1].means()),
        truth,
    ];
    outcome.figure(
        "The mean size of the support.",
        [Chart::new("Frequencies in use", "Frame", "Size of the support").with_all(lines)],
    );
    for frame in [86, 150, 279] {
        let map = setting.map(
            &format!("Frame {frame}"),
            &spectrum.inverse_transform(&coefficients(frame - 1))?,
        )?;
        outcome.figure(
            format!("The nodes that WL-G reads in frame {frame} of the first trial."),
            [map.with_marks("read", &runs[0][0][frame - 1].read)?],
        );
    }

    let settled =
        |curves: &Curves, phase: usize| curves.over((phase + 1) * PHASE - 30..(phase + 1) * PHASE);
    let sizes = [0, 1, 2].map(|phase| Summary::of(settled(&supports[0], phase)));
    let follows = sizes
        .iter()
        .zip(BANDWIDTHS)
        .all(|(size, truth)| (size.mean / truth as f64 - 1.0).abs() <= 0.2);
    outcome.claim(
        "AGS follows 5, 15 and 10 frequencies (within a fifth, over each phase's last 30 frames)",
        listed(sizes, |size| size.to_string()),
        follows,
    );
    for (phase, bandwidth) in BANDWIDTHS.into_iter().enumerate() {
        let [own, lms] = deviations.each_ref().map(|curves| settled(curves, phase));
        let (gap, level) =
            (Summary::ratio(&own, &lms).in_decibels(), Summary::of(own).in_decibels());
        outcome.claim(
            format!("With {bandwidth} frequencies it beats LMS with AGS"),
            format!("NMSD {level} dB; minus LMS's {gap} dB"),
            gap.is_below(0.0),
        );
    }
    Ok(outcome)
}
