//! Figures 3 and 4, and Theorem 2.

use super::{BANDWIDTH, SCALE, Setting, TRIALS, msd_chart, squared_distance};
use crate::reproduce::Arguments;
use crate::reproduce::outcome::Outcome;
use crate::reproduce::summary::{Summary, listed};
use anyhow::Result;
use gsp_core::numeric::simd::{add_scaled, dot};
use gsp_plot::Series;
use gsp_robust::{Loss, Theory};
use gsp_sim::Purpose;

pub fn steady_state(run: &Arguments, with_impulses: bool) -> Result<Outcome> {
    let (impulses, steps, title) = match with_impulses {
        true => (0.05, [0.0008, 0.001, 0.003, 0.006], "Impulses with P = 0.05"),
        false => (0.0, [0.001, 0.003, 0.006, 0.008], "Gaussian noise"),
    };
    let (setting, loss, mut outcome) =
        (Setting::new(run, impulses)?, Loss::welsch(SCALE)?, Outcome::default());
    let sensors = setting.greedy(BANDWIDTH)?;
    let theory = Theory::new(&setting.band, &sensors, &setting.noise, loss)?;
    let frames = (24.0 * theory.time_constant(steps[0])?) as usize;
    let (mut chart, mut gaps, mut levels, mut curve_gap) =
        (msd_chart(title), Vec::new(), Vec::new(), 0.0f64);
    for (colour, step) in steps.into_iter().enumerate() {
        let (curves, msd) = (
            setting.deviations(|_| Ok(sensors.clone()), loss, step, frames, TRIALS / 2)?,
            theory.steady_state_msd(step)?,
        );
        gaps.push(Summary::of(curves.settled().iter().map(|found| found / msd)).in_decibels());
        levels.push(Summary::of(curves.settled()).in_decibels());
        // Up to the steady state, beyond which the simulated curve only shows its own scatter.
        let span = frames.min((4.0 * theory.time_constant(step)?) as usize);
        let predicted =
            theory.learning_curve(step, &setting.band.transform(&setting.signal)?, span)?;
        let apart = |(frame, found): (f64, f64)| {
            Some((found - 10.0 * predicted.get(frame as usize - 1)?.log10()).abs())
        };
        curve_gap = curves.decibels().map_while(apart).fold(curve_gap, f64::max);
        let level = Series::line(
            if colour == 3 { "Theorem 1 (dashed)" } else { "" },
            [0.0, frames as f64].map(|frame| (frame, 10.0 * msd.log10())),
        );
        chart = chart
            .with(Series::line(format!("μ = {step}"), curves.decibels()).coloured(colour))
            .with(level.dashed().coloured(colour));
    }
    outcome.figure(
        format!(
            "Simulation against the steady state of Theorem 1, with 10 sensors and c = {SCALE}."
        ),
        [chart],
    );
    let measured = listed(gaps.iter().zip(steps), |(gap, step)| format!("{gap} dB at μ = {step}"));
    outcome.claim(
        format!("{title}: Theorem 1 meets simulation (within 0.3 dB)"),
        format!("simulation minus theory: {measured}"),
        gaps.iter().all(|gap| gap.mean.abs() <= 0.3),
    );
    outcome.claim(
        format!("{title}: a smaller step ends lower"),
        listed(&levels, |level| format!("{level} dB")),
        levels.is_sorted_by_key(|level| level.mean),
    );
    outcome.claim(
        format!(
            "Ours, not in the paper: the learning curve is predicted too ({title}; within 1 dB)"
        ),
        format!("at most {curve_gap:.2} dB apart"),
        curve_gap <= 1.0,
    );
    if with_impulses {
        step_bound(run, &mut outcome)?;
    }
    Ok(outcome)
}

/// The library refuses such steps, so this writes the recursion out.
fn step_bound(run: &Arguments, outcome: &mut Outcome) -> Result<()> {
    let (setting, loss) = (Setting::new(run, 0.5)?, Loss::welsch(0.5)?);
    let (sensors, truth) = (setting.greedy(BANDWIDTH)?, setting.band.transform(&setting.signal)?);
    let bound = Theory::new(&setting.band, &sensors, &setting.noise, loss)?.published_step_bound();
    let ends = run.trials(TRIALS, |trial| {
        let (mut state, mut stream) = (truth.clone(), run.stream(trial, Purpose::Noise));
        for _ in 0..2000 {
            let before = state.clone();
            for reading in setting.frame(&sensors, &mut stream)? {
                let row = setting.band.row(reading.node);
                add_scaled(
                    &mut state,
                    0.8 * bound * loss.score(reading.value - dot(row, &before)),
                    row,
                );
            }
        }
        Ok(squared_distance(&state, &truth) / dot(&truth, &truth))
    })?;
    let end = Summary::of(ends).in_decibels();
    let said = "Theorem 2: the filter converges at any step below the bound (started at the truth with P = 0.5 and c = 0.5, it stays closer than zero is)";
    outcome.claim(
        said,
        format!("at 0.8 of the bound {bound:.2}, the deviation is {end} dB relative to the signal"),
        end.is_below(0.0),
    );
    Ok(())
}
