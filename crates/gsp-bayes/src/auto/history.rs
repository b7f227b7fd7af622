//! Past records, and what the prior takes from them: each node's level and spread, and the
//! patterns in which nodes have varied together.
//!
//! The patterns are the frames' principal components, and become features whose slopes share one
//! variance. A node's spread is what the patterns leave unexplained in frames that they have not
//! seen, so the field and the noise are left to describe just that.
//! For T frames the cost is O(N T min(N, T)).

use super::Auto;
use super::features::Features;
use super::field::Field;
use crate::{AutoOptions, Covariate, Error};
use faer::{Mat, MatRef};
use gsp_core::Reading;
use gsp_core::numeric::statistics::{mean, median, quantile, root_mean_square};
use gsp_core::numeric::{check, dense};
use serde::{Deserialize, Serialize};

const MOST_PATTERNS: usize = 48;
/// Longer records of a large network are thinned to this many frames.
const MOST_FRAMES: usize = 1500;

/// Past frames of the quantity being measured. Nodes may be missing from some frames or from all.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct History {
    /// The readings of each frame.
    pub frames: Vec<Vec<Reading>>,
}

pub(super) struct Past {
    pub levels: Vec<f64>,
    pub spreads: Vec<f64>,
    pub typical_spread: f64,
    /// In units of the typical spread.
    pub patterns: Vec<Vec<f64>>,
    /// The variance of the level of a node without records, in units of its spread squared.
    pub unknown_levels: Vec<f64>,
    /// The variance of a whole frame's level, in units of the typical spread squared.
    pub level_variance: f64,
}

impl Past {
    pub fn new(history: &History, field: &Field, covariates: &[Covariate]) -> Result<Self, Error> {
        let nodes = field.node_count();
        let (mut table, present) = tabulate(history, nodes)?;
        let (levels, frame_levels) = remove_levels(&mut table);
        let frames = table.ncols() as f64;
        let counts: Vec<f64> =
            table.row_iter().map(|row| row.iter().filter(|v| !v.is_nan()).count() as f64).collect();
        let frame_variance = root_mean_square(frame_levels).powi(2);
        let gaps = fill_gaps(&mut table)?;
        let squares = unexplained(&table, &gaps)?;
        // Nodes that have only ever moved together may still part by a little.
        let whole = frame_variance + table.squared_norm_l2() / counts.iter().sum::<f64>();
        let pooled = (squares.iter().sum::<f64>() / counts.iter().sum::<f64>()).max(1e-6 * whole);
        if pooled <= (1e-13 * root_mean_square(levels.iter().copied())).powi(2) {
            return Err(Error::EmptyHistory);
        }
        let typical_spread = pooled.sqrt();
        // A node's own spread is uncertain, so it is pulled towards the pooled one.
        let own = |i: usize| ((squares[i] + 4.0 * pooled) / (counts[i] + 4.0) / pooled).powf(0.375);
        let relative: Vec<f64> = (0..present.len()).map(own).collect();
        let (directions, squares) = principal_directions(table.as_ref(), MOST_PATTERNS)?;
        let deviation = |j: usize| (squares[j] / (frames - 1.0).max(1.0) / pooled).sqrt();
        let patterns =
            Mat::from_fn(present.len(), squares.len(), |i, j| directions[(i, j)] * deviation(j));

        let mut past = Self {
            levels,
            spreads: relative.iter().map(|own| own * typical_spread).collect(),
            typical_spread,
            patterns: patterns.col_iter().map(|column| column.iter().copied().collect()).collect(),
            // Records much shorter than the others leave a node's level open.
            unknown_levels: counts
                .iter()
                .map(|&count| if count < 0.25 * frames.min(40.0) { 1.0 / count } else { 0.0 })
                .collect(),
            level_variance: frame_variance / pooled + 1.0 / frames,
        };
        if present.len() < nodes {
            past.extend_to_absent(&present, field, covariates)?;
        }
        Ok(past)
    }

    /// Estimates the levels of the nodes without records as any other signal, and carries the
    /// patterns over with the same weights.
    fn extend_to_absent(
        &mut self,
        present: &[usize],
        field: &Field,
        covariates: &[Covariate],
    ) -> Result<(), Error> {
        let options = AutoOptions { history: None, covariates: covariates.to_vec() };
        let mut auto = Auto::with(field.clone(), Features::new(field, &options)?)?;
        let readings: Vec<_> = present
            .iter()
            .zip(&self.levels)
            .map(|(&node, &value)| Reading { node, value })
            .collect();
        auto.fit = auto.fit_plainly(&readings, None)?;
        let estimate = auto.estimate()?;
        let patterns = Mat::from_fn(present.len(), self.patterns.len(), |i, j| self.patterns[j][i]);
        let (carried, not_carried) = auto.interpolate(patterns.as_ref())?;
        let with_known = |mut everywhere: Vec<f64>, known: &[f64]| {
            present.iter().zip(known).for_each(|(&node, &value)| everywhere[node] = value);
            everywhere
        };
        for (j, pattern) in self.patterns.iter_mut().enumerate() {
            *pattern = with_known(carried.col_as_slice(j).to_vec(), pattern);
        }
        let unknown = estimate
            .half_widths
            .iter()
            .map(|width| (0.5 * width / self.typical_spread).powi(2) + not_carried);
        self.unknown_levels = with_known(unknown.collect(), &self.unknown_levels);
        self.spreads = with_known(vec![self.typical_spread; estimate.mean.len()], &self.spreads);
        self.levels = with_known(estimate.mean, &self.levels);
        Ok(())
    }
}

/// A row for each node with records and a column for each frame, NaN in the gaps; and those nodes.
fn tabulate(history: &History, nodes: usize) -> Result<(Mat<f64>, Vec<usize>), Error> {
    let mut values = Vec::new();
    for reading in history.frames.iter().flatten() {
        check::node(reading.node, nodes)?;
        check::value("a past reading", reading.value)?;
        values.push(reading.value);
    }
    // Codes such as −9999 lie further out than any real tail, and count as gaps.
    let centre = median(&mut values);
    values.iter_mut().for_each(|value| *value = (*value - centre).abs());
    let reach = 40.0 * quantile(&mut values, 0.9);
    let plausible = |reading: &&Reading| reach == 0.0 || (reading.value - centre).abs() <= reach;

    let mut frames: Vec<&Vec<Reading>> =
        history.frames.iter().filter(|frame| frame.iter().any(|r| plausible(&r))).collect();
    if nodes.min(frames.len()) > MOST_FRAMES {
        frames = (0..MOST_FRAMES).map(|t| frames[t * frames.len() / MOST_FRAMES]).collect();
    }
    let mut present: Vec<usize> =
        frames.iter().copied().flatten().filter(plausible).map(|reading| reading.node).collect();
    let marked = check::mask(&present, nodes)?;
    present = (0..nodes).filter(|&node| marked[node]).collect();
    let held = 3.0 * present.len() as f64 * frames.len() as f64;
    check::memory(held, || {
        format!("a history of {} frames on {} nodes", frames.len(), present.len())
    })?;
    let mut table = Mat::full(present.len(), frames.len(), f64::NAN);
    for (t, frame) in frames.iter().enumerate() {
        for reading in frame.iter().filter(plausible) {
            table[(present.partition_point(|&node| node < reading.node), t)] = reading.value;
        }
    }
    if present.is_empty() { Err(Error::EmptyHistory) } else { Ok((table, present)) }
}

/// Fits and removes a level for each node and one for each frame, so that a node with gaps is not
/// judged by the season of its readings. The frames' levels have mean zero.
fn remove_levels(table: &mut Mat<f64>) -> (Vec<f64>, Vec<f64>) {
    fn centre_columns(table: faer::MatMut<f64>, levels: &mut [f64]) {
        for (column, level) in table.col_iter_mut().zip(levels) {
            let shift =
                mean(&column.as_ref().iter().copied().filter(|v| !v.is_nan()).collect::<Vec<_>>());
            column.iter_mut().for_each(|value| *value -= shift);
            *level += shift;
        }
    }
    let (mut of_nodes, mut of_frames) = (vec![0.0; table.nrows()], vec![0.0; table.ncols()]);
    for _ in 0..if table.has_nan() { 6 } else { 1 } {
        centre_columns(table.as_mut().transpose_mut(), &mut of_nodes);
        centre_columns(table.as_mut(), &mut of_frames);
    }
    let shared = mean(&of_frames);
    (
        of_nodes.iter().map(|level| level + shared).collect(),
        of_frames.iter().map(|level| level - shared).collect(),
    )
}

/// Up to `most` leading left singular vectors, and their squared singular values.
fn principal_directions(table: MatRef<f64>, most: usize) -> Result<(Mat<f64>, Vec<f64>), Error> {
    let wide = table.nrows() <= table.ncols();
    let (mut squares, vectors) =
        dense::eigen(dense::gram(if wide { table } else { table.transpose() }))?;
    squares.reverse();
    squares.truncate(
        squares.iter().take(most).take_while(|&&square| square > 1e-10 * squares[0]).count(),
    );
    let leading = |i: usize, j: usize| {
        vectors[(i, vectors.ncols() - 1 - j)] / if wide { 1.0 } else { squares[j].sqrt() }
    };
    let leading = Mat::from_fn(vectors.nrows(), squares.len(), leading);
    Ok((if wide { leading } else { dense::product(table, leading.as_ref()) }, squares))
}

/// How many patterns a table of this shape determines well.
fn reliable(table: MatRef<f64>) -> usize {
    (table.nrows().min(table.ncols()) / 4).min(16)
}

/// Fills the gaps from the leading patterns, in turns, and returns where they were.
fn fill_gaps(table: &mut Mat<f64>) -> Result<Vec<(usize, usize)>, Error> {
    let (nodes, frames) = table.shape();
    let gaps: Vec<_> = (0..frames)
        .flat_map(|t| (0..nodes).map(move |i| (i, t)))
        .filter(|&at| table[at].is_nan())
        .collect();
    gaps.iter().for_each(|&at| table[at] = 0.0);
    for _ in 0..if gaps.is_empty() { 0 } else { 3 } {
        let (directions, _) = principal_directions(table.as_ref(), reliable(table.as_ref()))?;
        let scores = dense::product(directions.transpose(), table.as_ref());
        gaps.iter().for_each(|&(i, t)| {
            table[(i, t)] = (0..scores.nrows()).map(|j| directions[(i, j)] * scores[(j, t)]).sum()
        });
    }
    Ok(gaps)
}

/// Each node's sum of squares that the leading patterns leave, when each quarter of the record is
/// explained by the patterns of the rest. Whole stretches are held out because the future, too, is
/// another season.
fn unexplained(table: &Mat<f64>, gaps: &[(usize, usize)]) -> Result<Vec<f64>, Error> {
    let (frames, mut left) = (table.ncols(), table.clone());
    for quarter in (0..4).filter(|_| frames > 1) {
        let held = quarter * frames / 4..(quarter + 1) * frames / 4;
        let rest: Vec<usize> = (0..frames).filter(|t| !held.contains(t)).collect();
        let levels: Vec<f64> = table
            .row_iter()
            .map(|row| rest.iter().map(|&t| row[t]).sum::<f64>() / rest.len() as f64)
            .collect();
        let training =
            Mat::from_fn(table.nrows(), rest.len(), |i, k| table[(i, rest[k])] - levels[i]);
        let (directions, _) = principal_directions(training.as_ref(), reliable(training.as_ref()))?;
        let mut part = left.subcols_mut(held.start, held.len());
        part.as_mut().col_iter_mut().for_each(|mut frame| frame -= dense::column(&levels).col(0));
        let scores = dense::product(directions.transpose(), part.as_ref());
        dense::add_product(part, -1.0, directions.as_ref(), scores.as_ref());
    }
    gaps.iter().for_each(|&at| left[at] = 0.0);
    Ok(dense::row_squares(&left))
}
