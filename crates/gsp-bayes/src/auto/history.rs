//! Past records, and what the prior takes from them: each node's level and spread, and the
//! patterns in which nodes have varied together.
//!
//! The patterns are the principal components of the standardised frames, and become features whose
//! slopes share one variance. For T frames the cost is O(N T min(N, T)).

use super::Auto;
use super::features::Features;
use super::field::Field;
use crate::{AutoOptions, Covariate, Error};
use faer::Mat;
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
        let squares = |i: usize| table.row(i).iter().filter(|v| !v.is_nan()).fold((0.0, 0.0), |(n, sum), v| (n + 1.0, sum + v * v));
        let (counts, squares): (Vec<f64>, Vec<f64>) = (0..present.len()).map(squares).unzip();
        let frame_variance = root_mean_square(frame_levels).powi(2);
        let freedom = (counts.iter().sum::<f64>() - present.len() as f64).max(1.0);
        // Nodes that have only ever moved together may still part by a little.
        let pooled = (squares.iter().sum::<f64>() / freedom).max(1e-6 * frame_variance);
        let size = root_mean_square(levels.iter().copied());
        if pooled <= (1e-13 * size).powi(2) {
            return Err(Error::EmptyHistory);
        }
        let typical_spread = pooled.sqrt();
        // A few readings say little about a spread, and much of it is shared, so it is pulled towards the pooled one.
        let own = |i: usize| ((squares[i] + 4.0 * pooled) / (counts[i] + 3.0) / pooled).powf(0.5 * crate::k("SP", 1.0));
        let relative: Vec<f64> = (0..present.len()).map(own).collect();
        table.row_iter_mut().zip(&relative).for_each(|(mut row, own)| row /= faer::Scale(own * typical_spread));
        let mut patterns = principal_components(table)?;
        patterns.row_iter_mut().zip(&relative).for_each(|(mut row, &own)| row *= faer::Scale(own));

        let mut past = Self {
            levels,
            spreads: relative.iter().map(|own| own * typical_spread).collect(),
            typical_spread,
            patterns: patterns.col_iter().map(|column| column.iter().copied().collect()).collect(),
            // Records much shorter than the others leave a node's level open.
            unknown_levels: counts.iter().map(|&count| if count < 0.25 * frames.min(40.0) { 1.0 / count } else { 0.0 }).collect(),
            level_variance: frame_variance / pooled + 1.0 / frames,
        };
        if present.len() < nodes {
            past.extend_to_absent(&present, field, covariates)?;
        }
        Ok(past)
    }

    /// Estimates the levels of the nodes without records as any other signal, and carries the
    /// patterns over with the same weights.
    fn extend_to_absent(&mut self, present: &[usize], field: &Field, covariates: &[Covariate]) -> Result<(), Error> {
        let options = AutoOptions { history: None, covariates: covariates.to_vec() };
        let mut auto = Auto::with(field.clone(), Features::new(field, &options)?)?;
        let readings: Vec<_> = present.iter().zip(&self.levels).map(|(&node, &value)| Reading { node, value }).collect();
        auto.fit = auto.fit_plainly(&readings, None)?;
        let estimate = auto.estimate()?;
        let patterns = Mat::from_fn(present.len(), self.patterns.len(), |i, j| self.patterns[j][i]);
        let carried = auto.interpolate(patterns.as_ref())?;
        let with_known = |mut everywhere: Vec<f64>, known: &[f64]| {
            present.iter().zip(known).for_each(|(&node, &value)| everywhere[node] = value);
            everywhere
        };
        for (j, pattern) in self.patterns.iter_mut().enumerate() {
            *pattern = with_known(carried.col_as_slice(j).to_vec(), pattern);
        }
        // The second term is for the part of the patterns that does not carry over.
        let unknown = estimate.half_widths.iter().map(|width| (0.5 * width / self.typical_spread).powi(2) + 0.2);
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

    let mut frames: Vec<&Vec<Reading>> = history.frames.iter().filter(|frame| frame.iter().any(|r| plausible(&r))).collect();
    if nodes.min(frames.len()) > MOST_FRAMES {
        frames = (0..MOST_FRAMES).map(|t| frames[t * frames.len() / MOST_FRAMES]).collect();
    }
    let mut present: Vec<usize> = frames.iter().copied().flatten().filter(plausible).map(|reading| reading.node).collect();
    let marked = check::mask(&present, nodes)?;
    present = (0..nodes).filter(|&node| marked[node]).collect();
    let held = 3.0 * present.len() as f64 * frames.len() as f64;
    check::memory(held, || format!("a history of {} frames on {} nodes", frames.len(), present.len()))?;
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
            let shift = mean(&column.as_ref().iter().copied().filter(|v| !v.is_nan()).collect::<Vec<_>>());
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
    (of_nodes.iter().map(|level| level + shared).collect(), of_frames.iter().map(|level| level - shared).collect())
}

/// U with U Uᵀ the leading part of the frames' covariance. Gaps are filled from the first few
/// components, in turns.
fn principal_components(mut table: Mat<f64>) -> Result<Mat<f64>, Error> {
    let (nodes, frames) = table.shape();
    let gaps: Vec<_> = (0..frames).flat_map(|t| (0..nodes).map(move |i| (i, t))).filter(|&at| table[at].is_nan()).collect();
    gaps.iter().for_each(|&at| table[at] = 0.0);
    let leading = |table: &Mat<f64>, most: usize| -> Result<(Mat<f64>, Vec<f64>), Error> {
        let narrow = if nodes <= frames { table.as_ref() } else { table.transpose() };
        let (mut squares, vectors) = dense::eigen(dense::gram(narrow))?;
        squares.reverse();
        squares.truncate(squares.iter().take(most).take_while(|&&square| square > 1e-10 * squares[0].max(1.0)).count());
        let vectors = vectors.reverse_cols().subcols(0, squares.len()).to_owned();
        let scaled = || Mat::from_fn(nodes, squares.len(), |i, j| vectors[(i, j)] * squares[j].sqrt());
        Ok((if nodes <= frames { scaled() } else { dense::product(table.as_ref(), vectors.as_ref()) }, squares))
    };
    for _ in 0..if gaps.is_empty() { 0 } else { 3 } {
        let (components, squares) = leading(&table, (nodes.min(frames) / 5).min(12))?;
        let scores = dense::product(components.transpose(), table.as_ref());
        for &(i, t) in &gaps {
            table[(i, t)] = (0..squares.len()).map(|j| components[(i, j)] * scores[(j, t)] / squares[j]).sum();
        }
    }
    let (mut c, sq) = leading(&table, crate::k("MP", MOST_PATTERNS as f64) as usize)?;
    let pw = crate::k("PW", 1.0);
    let norm = (sq.iter().sum::<f64>() / sq.iter().map(|s| s.powf(pw)).sum::<f64>()).sqrt();
    for (j, mut col) in c.col_iter_mut().enumerate() { col *= faer::Scale(norm * sq[j].powf(0.5 * (pw - 1.0))); }
    Ok(c / faer::Scale((frames as f64 - 1.0).max(1.0).sqrt()))
}
