//! Figures 5 to 7 and 11 to 13, and Table 2.

use super::{BANDWIDTH, NODES, POWER, SCALE, STEP, Setting, TRIALS, msd_chart};
use crate::reproduce::Arguments;
use crate::reproduce::outcome::Outcome;
use crate::reproduce::summary::{Curves, Summary, listed};
use anyhow::Result;
use gsp_plot::{Chart, Series};
use gsp_robust::{Loss, sampling::Strategy};
use gsp_sim::Purpose;
use std::time::Instant;

const FRAMES: usize = 3000;

impl Setting<'_> {
    fn usual(&self, sensors: usize, loss: Loss, frames: usize) -> Result<Curves> {
        let sensors = self.greedy(sensors)?;
        self.deviations(|_| Ok(sensors.clone()), loss, STEP, frames, TRIALS)
    }

    /// The frames that each trial takes to bring its deviation 20 dB below where it started.
    fn frames_to_converge(&self, curves: &Curves) -> Summary {
        let goal = 0.01 * self.signal.iter().map(|value| value * value).sum::<f64>();
        let last = curves.places.len() - 1;
        Summary::of(curves.trials.iter().map(|trial| {
            curves.places[trial.iter().position(|&msd| msd < goal).unwrap_or(last)] as f64
        }))
    }
}

fn three_losses() -> Result<[(String, Loss); 3]> {
    Ok([
        ("WL-G".into(), Loss::welsch(SCALE)?),
        ("LMS".into(), Loss::SQUARED),
        (format!("LMP, p = {POWER}"), Loss::power(POWER)?),
    ])
}

pub fn sensors(run: &Arguments) -> Result<Outcome> {
    let (setting, mut outcome, mut chart, mut speeds) = (
        Setting::new(run, 0.05)?,
        Outcome::default(),
        msd_chart("Impulses with P = 0.05"),
        Vec::new(),
    );
    for count in [10, 20, 30, 40] {
        let curves = setting.usual(count, Loss::welsch(SCALE)?, FRAMES / 2)?;
        speeds.push(setting.frames_to_converge(&curves));
        chart = chart.with(Series::line(format!("{count} sensors"), curves.decibels()));
    }
    outcome.figure(format!("WL-G with more and more sensors; μ = {STEP}."), [chart]);
    let measured = format!(
        "frames to fall 20 dB with 10 to 40 sensors: {}",
        listed(&speeds, Summary::to_string)
    );
    outcome.claim(
        "More samples converge faster",
        measured,
        speeds.windows(2).all(|pair| pair[1].is_below(pair[0].mean)),
    );
    Ok(outcome)
}

pub fn losses(run: &Arguments) -> Result<Outcome> {
    let (mut outcome, mut charts) = (Outcome::default(), Vec::new());
    for impulses in [0.05, 0.01, 0.005, 0.0] {
        let (setting, losses) = (Setting::new(run, impulses)?, three_losses()?);
        let curves = losses
            .iter()
            .map(|&(_, loss)| setting.usual(BANDWIDTH, loss, FRAMES))
            .collect::<Result<Vec<_>>>()?;
        let [to_lms, to_lmp] = [1, 2].map(|other| {
            Summary::ratio(&curves[0].settled(), &curves[other].settled()).in_decibels()
        });
        let mut lines: Vec<Series> = losses
            .iter()
            .zip(&curves)
            .map(|((name, _), curves)| Series::line(name, curves.decibels()))
            .collect();
        if impulses > 0.0 {
            let measured = format!("WL-G minus LMS {to_lms} dB; minus LMP {to_lmp} dB");
            outcome.claim(
                format!("With P = {impulses}, WL-G surpasses LMS and LMP"),
                measured,
                to_lms.is_below(0.0) && to_lmp.is_below(0.0),
            );
            charts.push(msd_chart(format!("Impulses with P = {impulses}")).with_all(lines));
        } else {
            outcome.claim(
                "Without impulses WL-G is nearly the same as LMS (within 0.5 dB)",
                format!("WL-G minus LMS {to_lms} dB"),
                to_lms.mean.abs() <= 0.5,
            );
            outcome.figure(
                format!("The three losses, with 10 sensors and μ = {STEP}."),
                charts.drain(..),
            );
            outcome.figure(
                "WL-G and LMS without impulses.",
                [msd_chart("Gaussian noise").with(lines.remove(0)).with(lines.remove(0).dashed())],
            );
        }
    }
    Ok(outcome)
}

pub fn scales(run: &Arguments) -> Result<Outcome> {
    let mut outcome = Outcome::default();
    for impulses in [0.05, 0.5] {
        let (setting, mut chart, mut ends) = (
            Setting::new(run, impulses)?,
            msd_chart(format!("Impulses with P = {impulses}")),
            Vec::new(),
        );
        for scale in [0.5, 1.0, 2.0, 4.0] {
            let curves = setting.usual(BANDWIDTH, Loss::welsch(scale)?, 2 * FRAMES)?;
            // Speed is judged early, before the noise floors part the curves.
            ends.push((
                Summary::of(curves.settled()).in_decibels(),
                Summary::of(curves.at(2)).in_decibels(),
            ));
            chart = chart.with(Series::line(format!("c = {scale}"), curves.decibels()));
        }
        outcome.figure(format!("WL-G by its scale, with P = {impulses}."), [chart]);
        let (levels, early) =
            (listed(&ends, |end| end.0.to_string()), listed(&ends, |end| end.1.to_string()));
        let lower = ends.windows(2).all(|pair| pair[0].0.is_below(pair[1].0.mean));
        outcome.claim(
            format!("With P = {impulses}, a smaller c ends lower"),
            format!("dB for c = 0.5, 1, 2, 4: {levels}"),
            lower,
        );
        let slower = ends[3].1.is_below(ends[0].1.mean) && ends[1].1.is_below(ends[0].1.mean);
        outcome.claim(
            format!(
                "With P = {impulses}, a smaller c converges more slowly (c = 0.5 trails 1 and 4)"
            ),
            format!("dB at frame 60: {early}"),
            slower,
        );
    }
    Ok(outcome)
}

pub fn partial(run: &Arguments) -> Result<Outcome> {
    let (setting, loss, mut outcome) =
        (Setting::new(run, 0.05)?, Loss::welsch(SCALE)?, Outcome::default());
    let drawn = |trial| {
        setting.place(
            BANDWIDTH,
            Strategy::Partial { share: 0.8 },
            run.stream(trial, Purpose::Selection).seed(),
        )
    };
    let (greedy, partial) = (
        setting.usual(BANDWIDTH, loss, FRAMES)?,
        setting.deviations(drawn, loss, STEP, FRAMES, TRIALS)?,
    );
    let lines = [
        Series::line("greedy", greedy.decibels()),
        Series::line("partial greedy, p = 0.8", partial.decibels()).dashed(),
    ];
    outcome.figure(
        "Greedy and partial greedy sampling. Each trial draws its own partial set.",
        [msd_chart("Impulses with P = 0.05").with_all(lines)],
    );
    let (gap, [fast, slow]) = (
        Summary::ratio(&partial.settled(), &greedy.settled()).in_decibels(),
        [&greedy, &partial].map(|curves| setting.frames_to_converge(curves)),
    );
    let measured = format!("{gap} dB at the end; {slow} frames to fall 20 dB against {fast}");
    outcome.claim(
        "Partial greedy is about as good as greedy (within 1 dB and a quarter more frames)",
        measured,
        gap.mean.abs() <= 1.0 && slow.mean <= 1.25 * fast.mean,
    );
    Ok(outcome)
}

pub fn cost(run: &Arguments) -> Result<Outcome> {
    const REPEATS: u32 = 2000;
    let (setting, mut outcome, counts) =
        (Setting::new(run, 0.05)?, Outcome::default(), [10, 20, 30, 40, NODES]);
    let (mut chart, mut fullest) = (
        Chart::new("The cost of a frame, with 10 frequencies", "Sensors", "Time (ns)"),
        Vec::new(),
    );
    for (name, loss) in three_losses()? {
        let time = |count: usize| {
            let (mut filter, frame) = (
                setting.filter(loss, STEP)?,
                setting.frame(&Vec::from_iter(0..count), &mut run.stream(0, Purpose::Noise))?,
            );
            let batch = |_| {
                let started = Instant::now();
                (0..REPEATS).try_for_each(|_| filter.update(&frame))?;
                Ok(started.elapsed().as_secs_f64() * 1e9 / f64::from(REPEATS))
            };
            Ok(Summary::of((0..20).map(batch).collect::<Result<Vec<_>>>()?))
        };
        let times = counts.into_iter().map(time).collect::<Result<Vec<_>>>()?;
        chart = chart.with(
            Series::line(
                &name,
                counts.iter().zip(&times).map(|(&count, time)| (count as f64, time.mean)),
            )
            .marked(),
        );
        fullest.push((name, times[4]));
    }
    outcome.figure(
        "Table 2 as measured time. These are the only numbers that differ from run to run.",
        [chart],
    );
    let measured = listed(&fullest, |(name, time)| format!("{name} {time} ns"));
    outcome.claim(
        "WL-G costs slightly more than LMS (at most twice, with 50 sensors)",
        measured,
        fullest[0].1.mean <= 2.0 * fullest[1].1.mean,
    );
    Ok(outcome)
}
