//! The inputs of one row of the table, in memory and as files.

use super::jobs::Job;
use anyhow::Result;
use gsp_core::{Analysis, Band, Graph, Laplacian, Neighbourhood, Points, Reading};
use gsp_io::{Output, TableWriter};
use gsp_sim::{Purpose, Stream, graphs};
use serde::{Deserialize, Serialize};
use std::path::Path;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Family {
    /// Uniform points, and their default graph.
    Uniform,
    /// Points in twenty Gaussian clusters.
    Clustered,
    /// An oblong lattice with four edges at a node.
    Grid,
    /// Barabási–Albert with three edges a node.
    Hubs,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Case {
    pub job: Job,
    pub family: Family,
    pub nodes: usize,
    /// Frequencies in the band; or, for an estimate or a step, readings.
    pub size: usize,
    pub seed: u64,
}

pub struct Inputs {
    pub points: Points,
    pub graph: Graph,
    pub truth: Vec<f64>,
    /// The truth with noise.
    pub signal: Vec<f64>,
    pub band: Option<Band>,
    pub readings: Vec<Reading>,
    pub frames: Vec<Vec<Reading>>,
}

impl Case {
    pub fn description(&self) -> String {
        let family = format!("{:?}", self.family).to_lowercase();
        match self.job {
            Job::Estimate => format!("{family}, {} readings", self.size),
            Job::PaperStep => format!("{family}, after {} readings", self.size),
            Job::Welsch => format!("{family}, F = {}, {} frames", self.size, self.frames()),
            Job::Tracker => format!("{family}, {} frames", self.frames()),
            _ => family,
        }
    }

    fn frames(&self) -> usize {
        match self.job {
            // Enough that the frames, and not the filter's set-up, make up the time.
            Job::Welsch if self.nodes <= 100_000 => (400_000 / self.nodes).clamp(200, 2000),
            Job::Welsch | Job::Tracker => (400_000 / self.nodes).clamp(10, 2000),
            _ => 0,
        }
    }

    pub fn draw(&self) -> Result<Inputs> {
        let (nodes, mut stream) = (self.nodes, Stream::new(self.seed, self.nodes, Purpose::Graph));
        let across = (1.3 * (nodes as f64).sqrt()) as usize;
        let centres: Vec<[f64; 2]> =
            (0..20).map(|_| [stream.uniform(), stream.uniform()]).collect();
        let place = |node: usize| match self.family {
            Family::Clustered => centres[node % 20].map(|centre| centre + 0.05 * stream.normal()),
            Family::Grid => [node % across, node / across].map(|step| step as f64 / across as f64),
            Family::Uniform | Family::Hubs => [stream.uniform(), stream.uniform()],
        };
        let points = Points::planar(&(0..nodes).map(place).collect::<Vec<_>>())?;
        let graph = match self.family {
            Family::Hubs => graphs::barabasi_albert(nodes, 3, &mut stream)?,
            Family::Grid => Graph::from_points(
                &points,
                Neighbourhood::Within { radius: 1.1 / across as f64, width: Some(1e3) },
            )?,
            _ => Graph::from_points(&points, Neighbourhood::Adaptive)?,
        };
        let wave = |time: f64, [x, y, _]: &[f64; 3]| {
            (4.0 * x + time / 9.0).sin() * (3.0 * y).cos() + 0.3 * (25.0 * x * y - time / 5.0).sin()
        };
        let truth: Vec<f64> = if self.family == Family::Hubs {
            let smoother = graph.laplacian(Laplacian::Combinatorial).shifted(0.3, |_| 0.1);
            Analysis::iterative(&smoother)
                .solver(smoother)?
                .solve(&(0..nodes).map(|_| stream.normal()).collect::<Vec<_>>())?
        } else {
            points.coordinates().iter().map(|at| wave(0.0, at)).collect()
        };
        let signal: Vec<f64> = truth.iter().map(|value| value + 0.05 * stream.normal()).collect();
        let read = if self.job == Job::Estimate { self.size } else { 0 };
        let readings = (0..read)
            .map(|k| k * nodes / read)
            .map(|node| Reading { node, value: signal[node] })
            .collect();
        let frame = |time: usize| {
            let read = |(node, at)| {
                let value = wave(time as f64, at)
                    + stream.normal() * if stream.uniform() < 0.05 { 5.0 } else { 0.02 };
                (self.job == Job::Welsch || stream.uniform() < 0.7)
                    .then_some(Reading { node, value })
            };
            points.coordinates().iter().enumerate().filter_map(read).collect()
        };
        let frames = (0..self.frames()).map(frame).collect();
        let band = matches!(self.job, Job::Welsch | Job::Select)
            .then(|| Band::lowest(&graph, self.size))
            .transpose()?;
        Ok(Inputs { points, graph, truth, signal, band, readings, frames })
    }
}

impl Inputs {
    pub fn write(&self, case: &Case, folder: &Path) -> Result<()> {
        std::fs::create_dir_all(folder)?;
        std::fs::write(folder.join("case.json"), serde_json::to_string(case)?)?;
        let ids: Vec<String> =
            (0..case.nodes.max(self.frames.len())).map(|node| node.to_string()).collect();
        let write = |name: &str,
                     header: Vec<&str>,
                     rows: &mut dyn Iterator<Item = (Vec<usize>, Vec<f64>)>| {
            let mut table = TableWriter::new(Output::growing(&folder.join(name))?, header)?;
            for (nodes, numbers) in rows {
                table.row(nodes.iter().map(|&node| &*ids[node]), numbers)?;
            }
            table.finish()
        };
        let numbered = |first, count| {
            [first].into_iter().chain(ids[..count].iter().map(String::as_str)).collect()
        };
        write(
            "nodes.csv",
            vec!["id", "x", "y"],
            &mut self
                .points
                .coordinates()
                .iter()
                .enumerate()
                .map(|(i, at)| (vec![i], at[..2].to_vec())),
        )?;
        write(
            "edges.csv",
            vec!["source", "target", "weight"],
            &mut self.graph.edges().map(|(i, j, weight)| (vec![i, j], vec![weight])),
        )?;
        write(
            "signal.csv",
            vec!["id", "value"],
            &mut self.signal.iter().enumerate().map(|(i, &value)| (vec![i], vec![value])),
        )?;
        write(
            "readings.csv",
            vec!["id", "value"],
            &mut self.readings.iter().map(|reading| (vec![reading.node], vec![reading.value])),
        )?;
        let cells = |(time, frame): (usize, &Vec<Reading>)| {
            let mut cells = vec![f64::NAN; case.nodes];
            frame.iter().for_each(|reading| cells[reading.node] = reading.value);
            (vec![time], cells)
        };
        write(
            "stream.csv",
            numbered("time", case.nodes),
            &mut self.frames.iter().enumerate().map(cells),
        )?;
        if let Some(band) = &self.band {
            write(
                "basis.csv",
                numbered("id", band.bandwidth()),
                &mut (0..case.nodes).map(|node| (vec![node], band.row(node).to_vec())),
            )?;
        }
        Ok(())
    }
}
