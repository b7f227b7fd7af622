//! The sequential sampling paper: one setting, and every method run on the same signals and noise.

pub mod consistency;
pub mod stations;
pub mod synthetic;

use super::Arguments;
use super::outcome::Outcome;
use super::summary::{Curves, Summary, listed};
use anyhow::Result;
use gsp_baselines::{Baseline, Method as Outside};
use gsp_bayes::paper::{Em, Hyperparameters, PaperOptions};
use gsp_bayes::{Campaign, Model, Options, Selector};
use gsp_core::{Graph, Laplacian, Spectrum};
use gsp_plot::{Chart, Series};
use gsp_sim::signals::{Butterworth, power};
use gsp_sim::{Purpose, Stream, noise};
use rayon::prelude::*;

const ERROR_AXIS: &str = "Normalised error ‖f′ − f‖ / ‖f‖";
const BASELINES: [Method; 3] = [
    Method::Outside(Outside::Anis2016),
    Method::Outside(Outside::Perraudin2018),
    Method::Outside(Outside::Sakiyama2019),
];

#[derive(Clone, Copy, PartialEq)]
enum Method {
    Proposed,
    /// Plain EM from α = γ = β = 1.
    FixedStart,
    RndEm,
    OrcUs,
    Auto,
    Outside(Outside),
}

impl Method {
    fn label(self) -> (&'static str, usize) {
        match self {
            Self::Proposed => ("EM + US (the paper)", 0),
            Self::FixedStart => ("plain EM from (1, 1, 1)", 5),
            Self::RndEm => ("RndEM", 4),
            Self::OrcUs => ("OrcUS", 2),
            Self::Auto => ("auto (ours)", 6),
            Self::Outside(Outside::Anis2016) => ("Anis 2016", 1),
            Self::Outside(Outside::Perraudin2018) => ("Perraudin 2018", 2),
            Self::Outside(Outside::Sakiyama2019) => ("Sakiyama 2019", 3),
        }
    }

    fn series(self, points: impl IntoIterator<Item = (f64, f64)>) -> Series {
        let series = Series::line(self.label().0, points).coloured(self.label().1);
        if matches!(self, Self::Auto | Self::FixedStart) { series.dashed() } else { series }
    }
}

struct Setting<'a> {
    run: &'a Arguments,
    graph: &'a Graph,
    order: f64,
    truth: Option<Hyperparameters>,
    /// One for each trial.
    signals: Vec<Vec<f64>>,
    noise_sd: f64,
    /// The numbers of readings at which the error is taken, ascending.
    sizes: Vec<usize>,
}

/// Noisy readings of one signal. Every method meets the same noise in its first reading of a node.
struct Meter<'a> {
    signal: &'a [f64],
    sd: f64,
    first: Vec<Option<f64>>,
    stream: Stream,
}

impl Meter<'_> {
    fn read(&mut self, node: usize) -> f64 {
        self.signal[node]
            + self.sd * self.first[node].take().unwrap_or_else(|| self.stream.normal())
    }

    /// Equation (26).
    fn error(&self, estimate: &[f64]) -> f64 {
        (power(
            &estimate
                .iter()
                .zip(self.signal)
                .map(|(found, truth)| found - truth)
                .collect::<Vec<_>>(),
        ) / power(self.signal))
        .sqrt()
    }
}

impl<'a> Setting<'a> {
    /// 100 signals from the prior, with the SNR of equation (28).
    fn from_prior(
        run: &'a Arguments,
        graph: &'a Graph,
        prior: Butterworth,
        decibels: f64,
    ) -> Result<Self> {
        let spectrum = Spectrum::new(graph, Laplacian::Combinatorial)?;
        let variance = noise::variance_at_snr(prior.power(&spectrum)?, decibels);
        Ok(Self {
            run,
            graph,
            order: prior.order,
            truth: Some(Hyperparameters::from_response(
                prior.gain,
                prior.cutoff,
                prior.order,
                variance.recip(),
            )?),
            signals: run.trials(100, |trial| {
                Ok(prior.draw(&spectrum, &mut run.stream(trial, Purpose::Signal))?)
            })?,
            noise_sd: variance.sqrt(),
            sizes: (2..=graph.node_count()).step_by(2).collect(),
        })
    }

    fn meter(&self, trial: usize) -> Meter<'_> {
        let (signal, mut stream) = (&self.signals[trial], self.run.stream(trial, Purpose::Noise));
        Meter {
            signal,
            sd: self.noise_sd,
            first: signal.iter().map(|_| Some(stream.normal())).collect(),
            stream,
        }
    }

    fn campaign(&self, method: Method) -> Result<Campaign> {
        let paper = PaperOptions::new(self.order);
        let plain = Em {
            start: Some(Hyperparameters::new(1.0, 1.0, 1.0)?),
            accelerate: false,
            most_iterations: 50,
            ..paper.em
        };
        let model = match method {
            Method::Auto => Model::default(),
            Method::OrcUs => self.truth.map_or(paper, |truth| paper.with_fixed(truth)).into(),
            Method::FixedStart => paper.with_em(plain).into(),
            _ => Model::Paper(paper),
        };
        let mut options = Options::default().with_model(model).with_repeats(true);
        options.selector = (method == Method::RndEm).then_some(Selector::Random);
        Ok(Campaign::new(self.graph, options)?)
    }

    /// A trial's own copy of a campaign, with the random first reading of Algorithm 2.
    fn begin(&self, campaign: &Campaign, trial: usize) -> Result<(Campaign, Meter<'_>)> {
        let (mut campaign, mut meter, mut stream) =
            (campaign.clone(), self.meter(trial), self.run.stream(trial, Purpose::Selection));
        let first = (stream.uniform() * self.graph.node_count() as f64) as usize;
        campaign.reseed(stream.seed());
        campaign.tell(first, meter.read(first))?;
        Ok((campaign, meter))
    }

    fn errors(&self, method: Method) -> Result<Curves> {
        let trials = (0..self.signals.len()).into_par_iter();
        let trials = if let Method::Outside(outside) = method {
            let (baseline, most) =
                (Baseline::new(self.graph, outside)?, self.sizes[self.sizes.len() - 1]);
            let plan = |seed| {
                let nodes = baseline.select(most, seed)?;
                anyhow::Ok((
                    self.sizes
                        .par_iter()
                        .map(|&size| baseline.recovery(&nodes[..size]))
                        .collect::<Result<Vec<_>, _>>()?,
                    nodes,
                ))
            };
            let shared = (outside != Outside::Perraudin2018).then(|| plan(0)).transpose()?;
            let trial = |trial| {
                let own = shared
                    .is_none()
                    .then(|| plan(self.run.stream(trial, Purpose::Selection).seed()))
                    .transpose()?;
                let ((recoveries, nodes), mut meter) = (
                    own.as_ref().or(shared.as_ref()).expect("one of the two is made"),
                    self.meter(trial),
                );
                let values: Vec<f64> = nodes.iter().map(|&node| meter.read(node)).collect();
                self.sizes
                    .iter()
                    .zip(recoveries)
                    .map(|(&size, recovery)| Ok(meter.error(&recovery.apply(&values[..size])?)))
                    .collect()
            };
            trials.map(trial).collect::<Result<_>>()?
        } else {
            let fresh = self.campaign(method)?;
            let trial = |trial| {
                let (mut campaign, mut meter) = self.begin(&fresh, trial)?;
                let error_at = |&size: &usize| {
                    while campaign.len() < size {
                        let node = campaign.ask()?;
                        campaign.tell(node, meter.read(node))?;
                    }
                    Ok(meter.error(&campaign.mean()?))
                };
                self.sizes.iter().map(error_at).collect()
            };
            trials.map(trial).collect::<Result<_>>()?
        };
        Ok(Curves { places: self.sizes.clone(), trials })
    }

    /// The paper's method against the baselines: a panel, and a claim for each baseline.
    fn against_baselines(&self, title: &str, outcome: &mut Outcome) -> Result<Chart> {
        let proposed = self.errors(Method::Proposed)?;
        let mut chart = error_chart(title).with(Method::Proposed.series(proposed.means()));
        let middle =
            self.sizes.partition_point(|&size| 5 * size < 3 * self.sizes[self.sizes.len() - 1]);
        for method in BASELINES {
            let other = self.errors(method)?;
            let ratios: Vec<Summary> = (0..self.sizes.len())
                .map(|k| Summary::ratio(&proposed.at(k), &other.at(k)))
                .collect();
            let marked: Vec<(usize, bool)> = self
                .sizes
                .iter()
                .zip(&ratios)
                .map(|(&size, ratio)| (size, ratio.mean < 1.0))
                .collect();
            let longest = marked
                .chunk_by(|a, b| a.1 == b.1)
                .filter(|stretch| stretch[0].1)
                .max_by_key(|stretch| stretch.len());
            let ahead = longest.map_or("never ahead".into(), |stretch| {
                format!("ahead from {} to {} readings", stretch[0].0, stretch[stretch.len() - 1].0)
            });
            let (size, most, name) =
                (self.sizes[middle], self.sizes[self.sizes.len() - 1], method.label().0);
            let said = format!(
                "{title}: it beats {name} after some initial samples (clearly, at {size} readings)"
            );
            outcome.claim(
                said,
                format!("error ratio {} at {size}; {ahead} of {most}", ratios[middle]),
                ratios[middle].is_below(1.0),
            );
            chart = chart.with(method.series(other.means()));
        }
        Ok(chart.with(Method::Auto.series(self.errors(Method::Auto)?.means())))
    }
}

fn error_chart(title: &str) -> Chart {
    Chart::new(title, "Readings", ERROR_AXIS).log_y()
}

/// Error ratios at some numbers of readings, in words, and the largest from the first of them on.
fn ratios(above: &Curves, below: &Curves, sizes: &[usize]) -> (String, Summary) {
    let ratio = |index: usize| Summary::ratio(&above.at(index), &below.at(index));
    let index = |size: usize| above.places.partition_point(|&place| place < size);
    let worst =
        (index(sizes[0])..above.places.len()).map(ratio).max_by(|a, b| a.mean.total_cmp(&b.mean));
    (
        listed(sizes, |&size| format!("{} at {size}", ratio(index(size)))),
        worst.expect("the sizes are among the places"),
    )
}
