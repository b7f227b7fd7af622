//! Principal components of a table of departures, and what they leave.

use crate::Error;
use faer::{Mat, MatRef};
use gsp_core::numeric::dense;

/// The share of the first squared singular value below which another is rounding.
const LEAST_SQUARE: f64 = 1e-10;
/// A table determines one pattern well for so many of its rows or columns, up to the most.
const LINES_FOR_A_PATTERN: usize = 4;
const MOST_RELIABLE: usize = 16;
/// Turns in filling the gaps from the patterns.
const FILLING_TURNS: usize = 3;
/// The record is held out in this many stretches.
const STRETCHES: usize = 4;

/// Up to `most` leading left singular vectors, and their singular values.
fn principal_directions(table: MatRef<f64>, most: usize) -> Result<(Mat<f64>, Vec<f64>), Error> {
    let is_wide = table.nrows() <= table.ncols();
    let (squares, vectors) =
        dense::eigen(dense::gram(if is_wide { table } else { table.transpose() }))?;
    let floor = LEAST_SQUARE * squares.last().copied().unwrap_or(0.0);
    let leading = squares.iter().rev().take(most).take_while(|&&square| square > floor);
    let sizes: Vec<f64> = leading.map(|square| square.sqrt()).collect();
    let vector = |i: usize, j: usize| vectors[(i, vectors.ncols() - 1 - j)];
    if is_wide {
        return Ok((Mat::from_fn(vectors.nrows(), sizes.len(), vector), sizes));
    }
    let weights = Mat::from_fn(vectors.nrows(), sizes.len(), |i, j| vector(i, j) / sizes[j]);
    Ok((dense::product(table, weights.as_ref()), sizes))
}

/// Up to `most` columns whose Gram matrix is nearest to the table's.
pub(super) fn leading_patterns(table: MatRef<f64>, most: usize) -> Result<Mat<f64>, Error> {
    let (directions, sizes) = principal_directions(table, most)?;
    Ok(Mat::from_fn(table.nrows(), sizes.len(), |i, j| directions[(i, j)] * sizes[j]))
}

fn reliable_directions(table: MatRef<f64>) -> Result<Mat<f64>, Error> {
    let count = (table.nrows().min(table.ncols()) / LINES_FOR_A_PATTERN).min(MOST_RELIABLE);
    Ok(principal_directions(table, count)?.0)
}

/// Fills the gaps from the leading patterns, in turns, and returns where they were.
pub(super) fn fill_gaps(table: &mut Mat<f64>) -> Result<Vec<(usize, usize)>, Error> {
    let (nodes, frames) = table.shape();
    let cells = (0..frames).flat_map(|t| (0..nodes).map(move |i| (i, t)));
    let gaps: Vec<_> = cells.filter(|&at| table[at].is_nan()).collect();
    if gaps.is_empty() {
        return Ok(gaps);
    }
    for &at in &gaps {
        table[at] = 0.0;
    }
    for _ in 0..FILLING_TURNS {
        let directions = reliable_directions(table.as_ref())?;
        let scores = dense::product(directions.transpose(), table.as_ref());
        for &(i, t) in &gaps {
            table[(i, t)] = directions.row(i) * scores.col(t);
        }
    }
    Ok(gaps)
}

/// What the leading patterns leave of the table, when each stretch is explained by the patterns of
/// the rest. Whole stretches are held out because the future, too, is another season.
pub(super) fn unexplained(table: &Mat<f64>, gaps: &[(usize, usize)]) -> Result<Mat<f64>, Error> {
    let frames = table.ncols();
    let mut left = table.clone();
    for stretch in (0..STRETCHES).filter(|_| frames > 1) {
        let held = stretch * frames / STRETCHES..(stretch + 1) * frames / STRETCHES;
        let rest: Vec<usize> = (0..frames).filter(|t| !held.contains(t)).collect();
        let level = |i: usize| rest.iter().map(|&t| table[(i, t)]).sum::<f64>() / rest.len() as f64;
        let levels: Vec<f64> = (0..table.nrows()).map(level).collect();
        let training =
            Mat::from_fn(table.nrows(), rest.len(), |i, k| table[(i, rest[k])] - levels[i]);
        let directions = reliable_directions(training.as_ref())?;

        let mut part = left.subcols_mut(held.start, held.len());
        for mut frame in part.as_mut().col_iter_mut() {
            frame -= dense::column(&levels).col(0);
        }
        let scores = dense::product(directions.transpose(), part.as_ref());
        dense::add_product(part, -1.0, directions.as_ref(), scores.as_ref());
    }
    for &at in gaps {
        left[at] = 0.0;
    }
    Ok(left)
}
