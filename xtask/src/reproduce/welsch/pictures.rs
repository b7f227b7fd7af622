//! Figures 1, 2 and 8 to 10.

use super::{BANDWIDTH, NODES, SCALE, STEP, Setting};
use crate::reproduce::Arguments;
use crate::reproduce::outcome::Outcome;
use anyhow::Result;
use gsp_core::welsch_weight;
use gsp_plot::{Chart, Series};
use gsp_robust::Loss;
use gsp_sim::Purpose;

pub fn setting(run: &Arguments) -> Result<Outcome> {
    let (setting, mut outcome) = (Setting::new(run, 0.0)?, Outcome::default());
    let chart = |title: &str, axis: &str, value: fn(f64, f64) -> f64| {
        let line = |scale: f64| {
            Series::line(
                format!("c = {scale}"),
                (-120..=120).map(|k| f64::from(k) / 20.0).map(|e| (e, value(e, scale))),
            )
        };
        Chart::new(title, "Residual e", axis).with_all([0.5, 1.0, 2.0].map(line))
    };
    let loss = chart("Welsch's loss", "1 − exp(−e² / 2c²)", |e, c| 1.0 - welsch_weight(e, c));
    outcome.figure(
        "The loss (7) of one residual, and its derivative.",
        [loss, chart("Its derivative", "φ(e) / c²", |e, c| e * welsch_weight(e, c) / (c * c))],
    );
    let map = setting
        .map("The test signal", &setting.signal)?
        .with_marks("10 greedy sensors", &setting.greedy(BANDWIDTH)?)?;
    outcome.figure("The paper does not describe its graph. Ours is geometric: 50 points, radius 0.3, width 0.15.", [map]);
    Ok(outcome)
}

pub fn reconstructions(run: &Arguments) -> Result<Outcome> {
    let (setting, mut outcome, mut stream) =
        (Setting::new(run, 0.05)?, Outcome::default(), run.stream(0, Purpose::Noise));
    let (sensors, mut filters) = (
        setting.greedy(BANDWIDTH)?,
        [setting.filter(Loss::SQUARED, STEP)?, setting.filter(Loss::welsch(SCALE)?, STEP)?],
    );
    let mut measured = vec![f64::NAN; NODES];
    // The pictures are of the first frame after 2000 with an impulse larger than the signal.
    for frame in 0.. {
        let readings = setting.frame(&sensors, &mut stream)?;
        filters.iter_mut().try_for_each(|filter| filter.update(&readings))?;
        readings.iter().for_each(|reading| measured[reading.node] = reading.value);
        if frame >= 2000 && readings.iter().any(|reading| reading.value.abs() > 3.0) {
            break;
        }
    }
    outcome.figure(
        "A frame with an impulse. Grey nodes are not read.",
        [setting.map("One frame's readings", &measured)?],
    );
    let (low, high) = setting
        .signal
        .iter()
        .fold((0.0f64, 0.0f64), |(low, high), &value| (low.min(value), high.max(value)));
    let errors = filters.each_ref().map(|filter| {
        Vec::from_iter(
            filter
                .estimate()
                .iter()
                .zip(&setting.signal)
                .map(|(found, truth)| (found - truth).abs()),
        )
    });
    let worst = errors.iter().flatten().copied().fold(0.0, f64::max);
    for ((name, filter), errors) in ["LMS", "WL-G"].into_iter().zip(&filters).zip(&errors) {
        let estimate =
            setting.map(&format!("{name}'s estimate"), &filter.estimate())?.with_range(low, high);
        let error = setting
            .map(&format!("{name}'s error"), errors)?
            .with_values("Absolute error", errors)?
            .with_range(0.0, worst);
        outcome.figure(
            format!("{name} after that frame. Figures 9 and 10 share their colour scales."),
            [estimate, error],
        );
    }
    Ok(outcome)
}
