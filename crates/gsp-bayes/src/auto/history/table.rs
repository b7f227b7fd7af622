//! Past frames as a table with a row for each node and a column for each frame, and its levels.

use crate::auto::floor::Signs;
use crate::{Error, History};
use faer::{Mat, MatMut};
use gsp_core::numeric::check;
use gsp_core::numeric::statistics::{bulk, mean};
use gsp_core::{Codes, Missing, Reading};

/// Longer records of a large network are thinned to this many frames.
const MOST_FRAMES: usize = 1500;
/// A value `FAR` times further from the median than `BULK` of the record is a spike, which says
/// nothing of the usual patterns. Wildfire smoke reaches half as far.
const BULK: f64 = 0.9;
const FAR: f64 = 40.0;
/// Turns in fitting the levels of a table with gaps. A full table needs one.
const TURNS: usize = 6;

pub(super) struct Table {
    /// NaN in the gaps.
    pub cells: Mat<f64>,
    /// The node of each row, ascending: those that have records.
    pub present: Vec<usize>,
    pub codes: Codes,
    pub signs: Signs,
}

impl Table {
    pub fn new(history: &History, nodes: usize, missing: &Missing) -> Result<Self, Error> {
        let mut values = Vec::new();
        for reading in history.frames.iter().flatten() {
            check::node(reading.node, nodes)?;
            check::value("a past reading", reading.value)?;
            values.push(reading.value);
        }
        let codes = missing.among(values.iter().copied());
        values.retain(|&value| !codes.contains(value));
        let (centre, reach) = bulk(&values, BULK);
        let is_spike = |value: f64| reach > 0.0 && (value - centre).abs() > FAR * reach;
        let is_usual =
            |reading: &&Reading| !codes.contains(reading.value) && !is_spike(reading.value);

        let mut frames: Vec<&Vec<Reading>> = history.frames.iter().collect();
        frames.retain(|frame| frame.iter().any(|reading| is_usual(&reading)));
        if nodes.min(frames.len()) > MOST_FRAMES {
            frames = (0..MOST_FRAMES).map(|t| frames[t * frames.len() / MOST_FRAMES]).collect();
        }
        let mut has_records = vec![false; nodes];
        for reading in frames.iter().copied().flatten().filter(is_usual) {
            has_records[reading.node] = true;
        }
        let present: Vec<usize> = (0..nodes).filter(|&node| has_records[node]).collect();
        if present.is_empty() {
            return Err(Error::EmptyHistory);
        }
        let held = 3.0 * present.len() as f64 * frames.len() as f64;
        check::memory(held, || {
            format!("a history of {} frames on {} nodes", frames.len(), present.len())
        })?;
        let mut cells = Mat::full(present.len(), frames.len(), f64::NAN);
        for (t, frame) in frames.iter().enumerate() {
            for reading in frame.iter().filter(is_usual) {
                cells[(present.partition_point(|&node| node < reading.node), t)] = reading.value;
            }
        }
        Ok(Self { cells, present, signs: Signs::of(&values), codes })
    }
}

/// Each node's level, and each frame's about zero.
pub(super) struct Levels {
    pub of_nodes: Vec<f64>,
    pub of_frames: Vec<f64>,
}

/// Fits and removes both kinds of level, so that a node with gaps is not judged by the season of
/// its readings.
pub(super) fn remove_levels(cells: &mut Mat<f64>) -> Levels {
    let mut of_nodes = vec![0.0; cells.nrows()];
    let mut of_frames = vec![0.0; cells.ncols()];
    for _ in 0..if cells.has_nan() { TURNS } else { 1 } {
        centre_columns(cells.as_mut().transpose_mut(), &mut of_nodes);
        centre_columns(cells.as_mut(), &mut of_frames);
    }
    let shared = mean(&of_frames);
    Levels {
        of_nodes: of_nodes.iter().map(|level| level + shared).collect(),
        of_frames: of_frames.iter().map(|level| level - shared).collect(),
    }
}

fn centre_columns(cells: MatMut<f64>, levels: &mut [f64]) {
    for (column, level) in cells.col_iter_mut().zip(levels) {
        let known: Vec<f64> = column.as_ref().iter().copied().filter(|v| !v.is_nan()).collect();
        let shift = mean(&known);
        for value in column.iter_mut() {
            *value -= shift;
        }
        *level += shift;
    }
}
