//! The jobs: their cases, their targets, our side of each, and how answers are compared.

use super::case::{Case, Family, Inputs};
use super::rounded;
use anyhow::{Context, Result};
use gsp_bayes::paper::PaperOptions;
use gsp_bayes::{Campaign, Options};
use gsp_core::numeric::statistics::root_mean_square;
use gsp_core::{Band, Chebyshev, Graph, Laplacian, Neighbourhood, Spectrum};
use gsp_robust::{Filter, FilterOptions, Loss, Start, Tracker, sampling};
use serde::{Deserialize, Serialize};

const SIZES: [usize; 5] = [100, 1000, 10_000, 100_000, 1_000_000];

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, clap::ValueEnum)]
pub enum Job {
    /// 100 picks with learning
    Learning,
    /// 100 picks under a fixed prior, on a graph
    FixedPrior,
    /// An estimate with deviations, learning included
    Estimate,
    /// 50 sensors placed, basis included
    Place,
    /// 50 sensors from a given basis
    Select,
    /// A graph of six neighbours from points
    Neighbours,
    /// A Chebyshev filter of degree 30
    Chebyshev,
    /// Frames of WL-G
    Welsch,
    /// Frames of the self-tuning tracker
    Tracker,
    /// The full spectrum
    Spectrum,
    /// The sampling paper's campaign of 100 readings
    Paper,
    /// Twenty more steps of that campaign, with repeats
    PaperStep,
}

/// Something to time, and its answer.
pub type Work<'a> = Box<dyn FnMut() -> Result<Vec<f64>> + Send + 'a>;

impl Job {
    pub fn name(self) -> String {
        clap::ValueEnum::to_possible_value(&self)
            .map_or(String::new(), |value| value.get_name().into())
    }

    pub fn cases(self, seed: u64) -> Vec<Case> {
        use Family::*;
        let every = |family, sizes: &[usize], size| {
            Vec::from_iter(sizes.iter().map(|&nodes| Case { job: self, family, nodes, size, seed }))
        };
        let uniform = every(Uniform, &SIZES, 50);
        match self {
            Self::Learning => [uniform, every(Clustered, &SIZES[1..3], 0)].concat(),
            Self::Neighbours => [uniform, every(Clustered, &SIZES[1..4], 0)].concat(),
            Self::FixedPrior | Self::Place | Self::Chebyshev => {
                [uniform, every(Grid, &SIZES[2..3], 0), every(Hubs, &SIZES[1..4], 0)].concat()
            }
            Self::Estimate => {
                let readings = SIZES
                    .iter()
                    .zip([50, 500, 1000, 5000, 10_000])
                    .flat_map(|(&nodes, readings)| every(Uniform, &[nodes], readings));
                readings.chain(every(Clustered, &[10_000], 1000)).collect()
            }
            Self::Select => uniform,
            Self::Welsch => {
                [every(Uniform, &[50], 10), every(Uniform, &[2000], 200), uniform].concat()
            }
            Self::Tracker => every(Uniform, &[32, 389, 1000, 10_000, 100_000, 1_000_000], 0),
            Self::Spectrum => every(Uniform, &[100, 1000, 3000], 0),
            Self::Paper => every(Uniform, &SIZES[..2], 0),
            Self::PaperStep => {
                [every(Uniform, &[100], 1000), every(Uniform, &[100], 100_000)].concat()
            }
        }
    }

    /// How many times faster than the peer we mean to be.
    pub fn target(self, case: &Case) -> Option<f64> {
        Some(match (self, case.nodes) {
            (Self::Learning, ..=1000) | (Self::Tracker, ..=32) => 10.0,
            (Self::Learning, ..=10_000) | (Self::FixedPrior, _) => 5.0,
            (Self::Estimate, 100_000..) | (Self::Welsch, ..=50) | (Self::Paper, _) => 20.0,
            (Self::Neighbours, _) => 3.0,
            (Self::Spectrum | Self::PaperStep, _) => return None,
            _ => 2.0,
        })
    }

    pub fn command(self) -> Option<&'static str> {
        Some(match self {
            Self::Learning => "backtest --nodes nodes.csv --signal signal.csv --budget 100",
            Self::FixedPrior => "next --edges edges.csv --count 100",
            Self::Estimate => "estimate --nodes nodes.csv --readings readings.csv",
            Self::Place => "place --edges edges.csv --count 50",
            Self::Neighbours => "graph --nodes nodes.csv --neighbours 6",
            Self::Tracker => "track --edges edges.csv --stream stream.csv",
            Self::Paper => {
                "backtest --edges edges.csv --signal signal.csv --budget 100 --model paper --order 1"
            }
            _ => return None,
        })
    }

    pub fn work<'a>(self, case: &Case, inputs: &'a Inputs) -> Result<Work<'a>> {
        let Inputs { points, graph, signal, readings, frames, .. } = inputs;
        let (band, numbers) = (
            || inputs.band.as_ref().context("this job has a band"),
            |nodes: Vec<usize>| nodes.iter().map(|&node| node as f64).collect(),
        );
        let paper = Options::default().with_model(PaperOptions::new(1.0));
        let go_on = |mut campaign: Campaign, steps: usize| {
            for _ in 0..steps {
                let node = campaign.ask()?;
                campaign.tell(node, signal[node])?;
            }
            Ok(campaign.mean()?)
        };
        Ok(match self {
            Self::Learning => {
                Box::new(move || go_on(Campaign::on_points(points, Options::default())?, 100))
            }
            Self::Paper => Box::new(move || go_on(Campaign::new(graph, paper.clone())?, 100)),
            Self::PaperStep => {
                let (mut campaign, mut stream) = (
                    Campaign::new(graph, paper.with_repeats(true))?,
                    gsp_sim::Stream::new(case.seed, 0, gsp_sim::Purpose::Noise),
                );
                let mut read = move |campaign: &mut Campaign, node: usize| {
                    campaign.tell(node, signal[node] + 0.05 * stream.normal())
                };
                (0..case.size).try_for_each(|k| read(&mut campaign, k % case.nodes))?;
                Box::new(move || {
                    (0..20).try_for_each(|_| {
                        campaign.ask().and_then(|node| read(&mut campaign, node))
                    })?;
                    Ok(campaign.mean()?)
                })
            }
            Self::FixedPrior => Box::new(move || {
                Ok(numbers(Campaign::new(graph, Options::default())?.ask_many(100)?))
            }),
            Self::Estimate => Box::new(move || {
                let mut campaign = Campaign::on_points(points, Options::default())?;
                readings
                    .iter()
                    .try_for_each(|reading| campaign.tell(reading.node, reading.value))?;
                Ok(campaign.estimate()?.mean().to_vec())
            }),
            Self::Place => Box::new(move || {
                Ok(numbers(sampling::max_determinant(&Band::lowest(graph, 50)?, 50)?))
            }),
            Self::Select => Box::new(move || Ok(numbers(sampling::max_determinant(band()?, 50)?))),
            Self::Neighbours => Box::new(move || {
                let graph =
                    Graph::from_points(points, Neighbourhood::Nearest { count: 6, width: None })?;
                Ok((0..graph.node_count())
                    .map(|node| graph.neighbours(node).len() as f64)
                    .collect())
            }),
            Self::Chebyshev => {
                let laplacian = graph.laplacian(Laplacian::Combinatorial);
                let highest = laplacian.eigenvalue_bound();
                Box::new(move || {
                    Ok(Chebyshev::new(|at| (-10.0 * at / highest).exp(), highest, 30)?
                        .filter(&laplacian, signal)?)
                })
            }
            Self::Welsch => Box::new(move || {
                let mut filter = welsch_filter(band()?)?;
                frames.iter().try_for_each(|frame| filter.update(frame))?;
                Ok(filter.estimate())
            }),
            Self::Tracker => Box::new(move || {
                let mut tracker = Tracker::new(graph)?;
                frames.iter().try_for_each(|frame| tracker.update(frame))?;
                Ok(tracker.estimate().context("there were readings")?.mean.clone())
            }),
            Self::Spectrum => Box::new(move || {
                Ok(Spectrum::new(graph, Laplacian::Combinatorial)?.frequencies().to_vec())
            }),
        })
    }

    /// Whether the two answers are the same or, where the methods differ, the error of each.
    pub fn compare(self, inputs: &Inputs, own: &[f64], peer: Option<&[f64]>) -> Result<String> {
        let apart = |left: &[f64], right: &[f64]| {
            root_mean_square(left.iter().zip(right).map(|(a, b)| a - b))
        };
        let error = |answer: &[f64]| {
            if self != Self::FixedPrior {
                return Ok(rounded(apart(answer, &inputs.truth)));
            }
            // Both sets of picks are judged by the same estimator.
            let mut campaign = Campaign::new(&inputs.graph, Options::default())?;
            answer
                .iter()
                .try_for_each(|&node| campaign.tell(node as usize, inputs.signal[node as usize]))?;
            anyhow::Ok(rounded(apart(&campaign.mean()?, &inputs.truth)))
        };
        Ok(match (self, peer) {
            (Self::Learning | Self::FixedPrior | Self::Estimate | Self::Paper, Some(peer)) => {
                format!("error {} against {}", error(own)?, error(peer)?)
            }
            (Self::Learning | Self::Estimate | Self::Paper, None) => {
                format!("error {}", error(own)?)
            }
            (_, None) => String::new(),
            (Self::Place | Self::Select, Some(peer)) => {
                format!("{} of 50 the same", own.iter().filter(|node| peer.contains(node)).count())
            }
            (_, Some(peer)) => match apart(own, peer) / root_mean_square(own.iter().copied()) {
                difference if difference < 1e-8 && own.len() == peer.len() => "the same".into(),
                difference => format!("differ by {}", rounded(difference)),
            },
        })
    }
}

pub fn welsch_filter(band: &Band) -> Result<Filter> {
    let options = FilterOptions {
        loss: Loss::welsch(1.0)?,
        step: Some(0.1),
        start: Start::Zero,
        ..FilterOptions::default()
    };
    Ok(Filter::with_options(band.clone(), options)?)
}
