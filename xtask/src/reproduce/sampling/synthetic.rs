//! Figures 1 to 5.

use super::{BASELINES, ERROR_AXIS, Method, Setting, error_chart, ratios};
use crate::reproduce::Arguments;
use crate::reproduce::outcome::Outcome;
use crate::reproduce::summary::{Summary, listed};
use anyhow::Result;
use gsp_core::{Graph, Laplacian, Points, Spectrum};
use gsp_plot::{Chart, NodeMap, Panel, Series, layout};
use gsp_sim::signals::Butterworth;
use gsp_sim::{Purpose, graphs};

pub(super) const USUAL: Butterworth = Butterworth { order: 2.0, cutoff: 2.0, gain: 1.0 };
pub(super) const DECIBELS: f64 = 15.0;
const TITLES: [&str; 3] = ["G1, geometric", "G2, small world", "G3, scale-free"];

/// G1, G2 and G3, and the points of G1.
pub(super) fn three_graphs(run: &Arguments) -> Result<([Graph; 3], Points)> {
    let mut stream = run.stream(0, Purpose::Graph);
    let (geometric, points) = graphs::connected(|| graphs::geometric(100, 0.2, 0.1, &mut stream))?;
    let small_world = graphs::connected(|| graphs::watts_strogatz(100, 6, 0.2, &mut stream))?;
    Ok(([geometric, small_world, graphs::barabasi_albert(100, 1, &mut stream)?], points))
}

pub fn graphs(run: &Arguments) -> Result<Outcome> {
    const BINS: usize = 20;
    let ((graphs, points), mut outcome) = (three_graphs(run)?, Outcome::default());
    let (mut maps, mut histograms) = (Vec::<Panel>::new(), Vec::new());
    for (index, (graph, title)) in graphs.iter().zip(TITLES).enumerate() {
        let points = if index == 0 { points.clone() } else { layout(graph)? };
        maps.push(
            NodeMap::new(title, &points)
                .with_edges(graph)?
                .with_values("Weighted degree", &graph.degrees())?
                .into(),
        );
        let spectrum = Spectrum::new(graph, Laplacian::Combinatorial)?;
        let (width, mut counts) = (spectrum.frequencies()[99] / BINS as f64, [0.0; BINS]);
        spectrum
            .frequencies()
            .iter()
            .for_each(|at| counts[((at / width) as usize).min(BINS - 1)] += 1.0);
        let bars = Series::line(
            "",
            counts.into_iter().enumerate().map(|(bin, count)| ((bin as f64 + 0.5) * width, count)),
        )
        .bars();
        histograms.push(
            Chart::new(format!("Eigenvalues of {title}"), "Eigenvalue λ", "Count")
                .with(bars)
                .into(),
        );
    }
    outcome.figure(
        "The three graphs, with 100 nodes each, and their eigenvalues.",
        maps.into_iter().chain(histograms),
    );
    Ok(outcome)
}

pub fn references(run: &Arguments) -> Result<Outcome> {
    let (([graph, ..], _), mut outcome) = (three_graphs(run)?, Outcome::default());
    let (setting, methods) = (
        Setting::from_prior(run, &graph, USUAL, DECIBELS)?,
        [Method::Proposed, Method::RndEm, Method::OrcUs, Method::Auto],
    );
    let curves =
        methods.iter().map(|&method| setting.errors(method)).collect::<Result<Vec<_>>>()?;
    let chart = error_chart("G1: n = 2, λc = 2, 15 dB").with_all(
        methods.iter().zip(&curves).map(|(method, curves)| method.series(curves.means())),
    );
    outcome.figure(
        "The paper's method between its two references. `auto` is ours, and is not told the order.",
        [chart],
    );
    let (words, worst) = ratios(&curves[0], &curves[1], &[40, 60, 100]);
    outcome.claim(
        "It beats RndEM (from 40 readings on)",
        format!("error ratio {words}"),
        worst.is_below(1.0),
    );
    for (said, own) in
        [("It approaches OrcUS", 0), ("Ours, not in the paper: auto approaches OrcUS", 3)]
    {
        let (words, worst) = ratios(&curves[own], &curves[2], &[40, 60, 100]);
        outcome.claim(
            format!("{said} (within 10% from 40 readings on)"),
            format!("error ratio {words}; at most {worst}"),
            worst.mean <= 1.1,
        );
    }
    Ok(outcome)
}

pub fn bandwidths(run: &Arguments) -> Result<Outcome> {
    let (([graph, ..], _), mut outcome) = (three_graphs(run)?, Outcome::default());
    let panel = |(order, cutoff)| {
        Setting::from_prior(run, &graph, Butterworth { order, cutoff, ..USUAL }, DECIBELS)?
            .against_baselines(&format!("n = {order}, λc = {cutoff}"), &mut outcome)
    };
    let panels = [(1.0, 2.0), (1.0, 3.0), (2.0, 2.0), (2.0, 3.0)]
        .into_iter()
        .map(panel)
        .collect::<Result<Vec<_>>>()?;
    outcome.figure("Against the three baselines on G1, at 15 dB.", panels);
    Ok(outcome)
}

pub fn topologies(run: &Arguments) -> Result<Outcome> {
    let ((graphs, _), mut outcome) = (three_graphs(run)?, Outcome::default());
    let panel = |(index, cutoff): (usize, f64)| {
        Setting::from_prior(run, &graphs[index], Butterworth { cutoff, ..USUAL }, DECIBELS)?
            .against_baselines(&format!("{}, λc = {cutoff}", TITLES[index]), &mut outcome)
    };
    let panels = [(1, 3.0), (2, 1.0)].into_iter().map(panel).collect::<Result<Vec<_>>>()?;
    outcome.figure("Against the three baselines on G2 and G3, with n = 2 at 15 dB.", panels);
    Ok(outcome)
}

pub fn energies(run: &Arguments) -> Result<Outcome> {
    const GAINS: [f64; 5] = [0.01, 0.1, 1.0, 10.0, 100.0];
    const NOISES: [f64; 5] = [5.0, 10.0, 15.0, 20.0, 25.0];
    let (([graph, ..], _), mut outcome) = (three_graphs(run)?, Outcome::default());
    // The errors at 60 readings: for each method, each setting and each trial.
    let sweep = |methods: &[Method], settings: [(f64, f64); 5]| {
        let errors = |method, (gain, decibels)| {
            Ok(Setting {
                sizes: vec![60],
                ..Setting::from_prior(run, &graph, Butterworth { gain, ..USUAL }, decibels)?
            }
            .errors(method)?
            .at(0))
        };
        methods
            .iter()
            .map(|&method| settings.into_iter().map(|setting| errors(method, setting)).collect())
            .collect::<Result<Vec<Vec<Vec<f64>>>>>()
    };
    let lines = |methods: &[Method], places: [f64; 5], errors: &[Vec<Vec<f64>>]| {
        let line = |(method, errors): (&Method, &Vec<Vec<f64>>)| {
            method.series(
                places
                    .into_iter()
                    .zip(errors.iter().map(|trials| Summary::of(trials.clone()).mean)),
            )
        };
        methods.iter().zip(errors).map(line).collect::<Vec<_>>()
    };
    let methods =
        [&[Method::Proposed][..], &BASELINES, &[Method::Auto, Method::FixedStart]].concat();
    let (by_gain, by_noise) = (
        sweep(&methods, GAINS.map(|gain| (gain, DECIBELS)))?,
        sweep(&methods[..5], NOISES.map(|decibels| (1.0, decibels)))?,
    );
    let panels = [
        Chart::new("60 readings at 15 dB", "Gain g", ERROR_AXIS)
            .log_x()
            .with_all(lines(&methods, GAINS, &by_gain)),
        Chart::new("60 readings with g = 1", "Signal-to-noise ratio (dB)", ERROR_AXIS)
            .with_all(lines(&methods[..5], NOISES, &by_noise)),
    ];
    outcome.figure("By the signal's energy, from our scaled start of EM and from a fixed one, and by the noise. G1, n = 2, λc = 2.", panels);
    for (start, errors) in
        [("from a fixed start of plain EM", &by_gain[5]), ("from our scaled start", &by_gain[0])]
    {
        let ratio = Summary::ratio(&errors[2], &errors[4]);
        outcome.claim(
            format!("Signals of lower energy are estimated better (by 1%, {start})"),
            format!("error at g = 1 over that at g = 100: {ratio}"),
            ratio.is_below(0.99),
        );
    }
    for (method, errors) in BASELINES.iter().zip(&by_noise[1..]) {
        let ratios: Vec<Summary> =
            by_noise[0].iter().zip(errors).map(|(own, other)| Summary::ratio(own, other)).collect();
        let measured = listed(ratios.iter().zip(NOISES), |(ratio, decibels)| {
            format!("{ratio} at {decibels} dB")
        });
        outcome.claim(
            format!("It beats {} at every SNR (clearly)", method.label().0),
            format!("error ratio {measured}"),
            ratios.iter().all(|ratio| ratio.is_below(1.0)),
        );
    }
    Ok(outcome)
}
