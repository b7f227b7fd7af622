//! The Welsch-loss paper: the setting of Section 8, with the choices that it leaves open.

pub mod adaptive;
pub mod comparisons;
pub mod pictures;
pub mod theory;

use super::Arguments;
use super::summary::Curves;
use anyhow::Result;
use gsp_core::{Band, Graph, Noise, Points, Reading};
use gsp_plot::{Chart, NodeMap};
use gsp_robust::sampling::{self, Placement, Strategy};
use gsp_robust::{Filter, FilterOptions, Loss, Start};
use gsp_sim::{Purpose, Stream, graphs, noise, signals};

const NODES: usize = 50;
const BANDWIDTH: usize = 10;
/// κ
const IMPULSE_STRENGTH: f64 = 1e4;
const STEP: f64 = 0.06;
/// The paper gives neither c nor LMP's power.
const SCALE: f64 = 1.0;
const POWER: f64 = 1.2;
const TRIALS: usize = 200;
/// The most points on a curve.
const POINTS: usize = 300;

struct Setting<'a> {
    run: &'a Arguments,
    graph: Graph,
    points: Points,
    band: Band,
    signal: Vec<f64>,
    noise: Noise,
}

impl<'a> Setting<'a> {
    fn new(run: &'a Arguments, impulses: f64) -> Result<Self> {
        let mut stream = run.stream(1, Purpose::Graph);
        let (graph, points) =
            graphs::connected(|| graphs::geometric(NODES, 0.3, 0.15, &mut stream))?;
        let band = Band::lowest(&graph, BANDWIDTH)?;
        let signal = signals::bandlimited(&band, &mut run.stream(0, Purpose::Signal))?;
        let noise =
            noise::uneven(NODES, 0.01, &mut stream)?.with_impulses(impulses, IMPULSE_STRENGTH)?;
        Ok(Self { run, graph, points, band, signal, noise })
    }

    /// Weighted by 𝒟 at the usual scale.
    fn place(&self, count: usize, strategy: Strategy, seed: u64) -> Result<Vec<usize>> {
        let noise = Some((self.noise.clone(), Loss::welsch(SCALE)?));
        Ok(sampling::place(
            &self.band,
            count,
            &Placement { strategy, noise, seed, ..Placement::default() },
        )?)
    }

    fn greedy(&self, count: usize) -> Result<Vec<usize>> {
        self.place(count, Strategy::MaxDeterminant, 0)
    }

    fn filter(&self, loss: Loss, step: f64) -> Result<Filter> {
        Ok(Filter::with_options(
            self.band.clone(),
            FilterOptions {
                loss,
                step: Some(step),
                start: Start::Zero,
                ..FilterOptions::default()
            },
        )?)
    }

    fn frame(&self, sensors: &[usize], stream: &mut Stream) -> Result<Vec<Reading>> {
        Ok(sensors
            .iter()
            .map(|&node| noise::read(&self.signal, node, &self.noise, stream))
            .collect::<Result<_, _>>()?)
    }

    /// The squared deviation of a filter that starts from zero, with each trial's `sensors`.
    fn deviations(
        &self,
        sensors: impl Fn(usize) -> Result<Vec<usize>> + Send + Sync,
        loss: Loss,
        step: f64,
        frames: usize,
        trials: usize,
    ) -> Result<Curves> {
        let (truth, stride) = (self.band.transform(&self.signal)?, frames.div_ceil(POINTS));
        let places: Vec<usize> = (stride..=frames).step_by(stride).collect();
        let trials = self.run.trials(trials, |trial| {
            let (mut filter, sensors, mut stream) =
                (self.filter(loss, step)?, sensors(trial)?, self.run.stream(trial, Purpose::Noise));
            let advance = |_| {
                (0..stride).try_for_each(|_| {
                    anyhow::Ok(filter.update(&self.frame(&sensors, &mut stream)?)?)
                })?;
                Ok(squared_distance(filter.coefficients(), &truth))
            };
            places.iter().map(advance).collect()
        })?;
        Ok(Curves { places, trials })
    }

    fn map(&self, title: &str, values: &[f64]) -> Result<NodeMap> {
        Ok(NodeMap::new(title, &self.points)
            .with_edges(&self.graph)?
            .with_values("Signal value", values)?)
    }
}

fn squared_distance(left: &[f64], right: &[f64]) -> f64 {
    left.iter().zip(right).map(|(a, b)| (a - b).powi(2)).sum()
}

fn msd_chart(title: impl Into<String>) -> Chart {
    Chart::new(title, "Frame", "Mean square deviation (dB)")
}
