//! The data sets: what a folder records, or a simulated family.

use super::families::Family;
use super::survey::{Survey, points_at, random_nodes, values_at};
use anyhow::{Context, Result, ensure};
use gsp_core::Points;
use gsp_core::numeric::statistics::quantile;
use gsp_io::{Names, Network};
use gsp_sim::{Purpose, Stream};
use std::path::Path;

/// A larger network is subsampled to this, which keeps the peers' dense algebra to seconds.
const MOST_NODES: usize = 2000;
/// With fewer nodes, a tenth of them is no reading at all.
const LEAST_NODES: usize = 10;
/// The share of a stream's frames that count as its fullest. More would span the seasons better,
/// and leave fewer nodes without a gap.
const FULLEST_SHARE: f64 = 0.3;

pub enum DataSet {
    Recorded(Records),
    Simulated(Family),
}

impl DataSet {
    pub fn name(&self) -> &str {
        match self {
            Self::Recorded(records) => &records.name,
            Self::Simulated(family) => family.name(),
        }
    }

    pub fn stream(&self) -> Option<&Frames> {
        match self {
            Self::Recorded(records) => records.stream.as_ref(),
            Self::Simulated(_) => None,
        }
    }
}

/// What a folder holds: signals, a stream or both.
pub struct Records {
    pub name: String,
    pub signals: Option<Frames>,
    pub stream: Option<Frames>,
}

impl Records {
    pub fn read(folder: &Path, seed: u64) -> Result<Self> {
        let network = Network::read(Some(&folder.join("nodes.csv")), None, &[])?;
        let points = network.points().context("the nodes have no positions")?;
        let read = |file: &str, reader: fn(&Path, &Names) -> Result<Vec<Vec<f64>>>| {
            let path = folder.join(file);
            if !path.exists() {
                return Ok(None);
            }
            let whole = Frames { points: points.clone(), rows: reader(&path, network.names())? };
            whole.subsampled(seed).map(Some).with_context(|| path.display().to_string())
        };
        let signals = read("signals.csv", read_signals)?;
        let stream = read("stream.csv", read_stream)?;
        ensure!(
            signals.is_some() || stream.is_some(),
            "{} has neither signals.csv nor stream.csv",
            folder.display()
        );
        let name = folder.file_name().unwrap_or(folder.as_os_str()).display().to_string();
        Ok(Self { name, signals, stream })
    }
}

fn read_signals(path: &Path, names: &Names) -> Result<Vec<Vec<f64>>> {
    Ok(gsp_io::read_signals(path, names)?.into_iter().map(|(_, values)| values).collect())
}

fn read_stream(path: &Path, names: &Names) -> Result<Vec<Vec<f64>>> {
    let mut rows = Vec::new();
    for frame in gsp_io::Stream::open(path, names)? {
        let mut row = vec![f64::NAN; names.node_count()];
        for reading in frame?.readings {
            row[reading.node] = reading.value;
        }
        rows.push(row);
    }
    Ok(rows)
}

/// Signals on the same positions, with NaN for the gaps.
pub struct Frames {
    pub points: Points,
    pub rows: Vec<Vec<f64>>,
}

impl Frames {
    /// These rows, at these nodes.
    pub fn part(&self, rows: &[usize], nodes: &[usize]) -> Result<Self> {
        ensure!(
            nodes.len() >= LEAST_NODES,
            "only {} nodes have the values needed, and scoring takes {LEAST_NODES}",
            nodes.len()
        );
        Ok(Self {
            points: points_at(&self.points, nodes)?,
            rows: rows.iter().map(|&row| values_at(&self.rows[row], nodes)).collect(),
        })
    }

    /// Up to `count` evenly spaced rows among the fullest from `first` on.
    pub fn fullest_rows(&self, first: usize, count: usize) -> Vec<usize> {
        let gaps = |row: usize| self.rows[row].iter().filter(|cell| cell.is_nan()).count() as f64;
        let rows = first..self.rows.len();
        let most_gaps = quantile(&mut rows.clone().map(gaps).collect::<Vec<_>>(), FULLEST_SHARE);
        let full: Vec<usize> = rows.filter(|&row| gaps(row) <= most_gaps).collect();
        evenly_spaced(full.len(), count).into_iter().map(|place| full[place]).collect()
    }

    /// The nodes that have a value in all of these rows.
    pub fn complete_nodes(&self, rows: &[usize]) -> Vec<usize> {
        let is_complete = |&node: &usize| rows.iter().all(|&row| !self.rows[row][node].is_nan());
        (0..self.points.node_count()).filter(is_complete).collect()
    }

    /// Up to `count` of the fullest rows, without the nodes that they miss.
    pub fn snapshots(&self, count: usize) -> Result<Vec<Survey>> {
        let rows = self.fullest_rows(0, count);
        Ok(self.part(&rows, &self.complete_nodes(&rows))?.surveys())
    }

    /// The rows that vary. They must have no gaps.
    pub fn surveys(&self) -> Vec<Survey> {
        let surveys = self.rows.iter().map(|row| Survey::recorded(&self.points, row));
        surveys.filter(Survey::varies).collect()
    }

    /// The nodes that ever have a value, or a random [`MOST_NODES`] of them.
    fn subsampled(&self, seed: u64) -> Result<Self> {
        let is_read = |&node: &usize| self.rows.iter().any(|row| !row[node].is_nan());
        let read: Vec<usize> = (0..self.points.node_count()).filter(is_read).collect();
        let mut stream = Stream::new(seed, 0, Purpose::Graph);
        let mut places = random_nodes(read.len(), MOST_NODES, &mut stream);
        places.sort_unstable();
        let nodes: Vec<usize> = places.into_iter().map(|place| read[place]).collect();
        self.part(&Vec::from_iter(0..self.rows.len()), &nodes)
    }
}

/// Up to `count` different indices below `length`, from the first to the last.
pub fn evenly_spaced(length: usize, count: usize) -> Vec<usize> {
    let count = count.min(length);
    (0..count).map(|step| step * (length - 1) / (count - 1).max(1)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn even_spacing_spans_the_range_without_repeats() {
        assert_eq!(evenly_spaced(11, 4), [0, 3, 6, 10]);
        assert_eq!(evenly_spaced(3, 6), [0, 1, 2]);
        assert_eq!(evenly_spaced(5, 1), [0]);
        assert!(evenly_spaced(0, 6).is_empty());
    }
}
