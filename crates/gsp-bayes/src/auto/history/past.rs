//! What is learned from the records, for the nodes that have some.

use super::patterns::{fill_gaps, leading_patterns, unexplained};
use super::regions::regional_patterns;
use super::table::{Levels, Table, remove_levels};
use crate::auto::floor::Signs;
use crate::auto::space::Space;
use crate::{Error, History};
use faer::Mat;
use gsp_core::numeric::dense;
use gsp_core::numeric::statistics::{first_best, root_mean_square};
use gsp_core::{Codes, Missing, Tail, Transform};

const MOST_PATTERNS: usize = 48;
/// A node's own spread is uncertain, so the pooled one counts as this many frames of it, and the
/// ratio of the two is raised to this power.
const PRIOR_FRAMES: f64 = 4.0;
const SPREAD_TRUST: f64 = 0.75;
/// Nodes that have only ever moved together may still part by this share of their variance.
const LEAST_PARTING: f64 = 1e-6;
/// A spread below this share of the levels is rounding.
const LEAST_SPREAD: f64 = 1e-13;
/// A node's level is left open if it has fewer records than this, and under a quarter of the frames.
const FEW_RECORDS: f64 = 10.0;
/// The offset of the logarithms that compete for the records. It is mild, because a node's own
/// spread already allows for much of the skew, and a strong one would hand the patterns to clean days.
const OFFSET: f64 = 2.5;
/// The log evidence for each record by which a logarithm must beat the identity. Records are far
/// from independent, so a total would mean nothing.
const HANDICAP: f64 = 0.1;

/// Everything has a row for each of the `present` nodes.
pub(in crate::auto) struct Past {
    pub codes: Codes,
    pub signs: Signs,
    pub(super) present: Vec<usize>,
    pub(super) transform: Transform,
    pub(super) levels: Vec<f64>,
    pub(super) level_variances: Vec<f64>,
    pub(super) spreads: Vec<f64>,
    pub(super) typical_spread: f64,
    /// The variance of a whole frame's level. It and the patterns are in units of the typical spread.
    pub(super) frame_variance: f64,
    pub(super) patterns: Mat<f64>,
    pub(super) regions: Mat<f64>,
}

impl Past {
    pub fn new(history: &History, space: &Space, missing: &Missing) -> Result<Self, Error> {
        let Table { cells, present, codes, signs } =
            Table::new(history, space.node_count(), missing)?;
        let transform = likeliest_transform(&cells);
        let mut cells = transformed(&cells, transform);
        let Levels { of_nodes: levels, of_frames } = remove_levels(&mut cells);
        let frames = cells.ncols() as f64;
        let count = |i: usize| cells.row(i).iter().filter(|value| !value.is_nan()).count() as f64;
        let counts: Vec<f64> = (0..present.len()).map(count).collect();
        let records: f64 = counts.iter().sum();
        let frame_variance = root_mean_square(of_frames).powi(2);
        let departure_variance = root_mean_square(known(&cells)).powi(2);

        let gaps = fill_gaps(&mut cells)?;
        let left = unexplained(&cells, &gaps)?;
        let squares = dense::row_squares(&left);
        let whole = frame_variance + departure_variance;
        let pooled = (squares.iter().sum::<f64>() / records).max(LEAST_PARTING * whole);
        let typical_spread = pooled.sqrt();
        if typical_spread <= LEAST_SPREAD * root_mean_square(levels.iter().copied()) {
            return Err(Error::EmptyHistory);
        }
        let spread = |(square, count): (&f64, &f64)| {
            let variance = (square + PRIOR_FRAMES * pooled) / (count + PRIOR_FRAMES);
            typical_spread * (variance / pooled).sqrt().powf(SPREAD_TRUST)
        };
        let spreads: Vec<f64> = squares.iter().zip(&counts).map(spread).collect();
        // Few records leave a node's level open, and as much again through its share in the patterns.
        let level_variance = |&count: &f64| {
            let has_few = count < FEW_RECORDS.min(0.25 * frames);
            if has_few { 2.0 * departure_variance.max(pooled) / count } else { 0.0 }
        };
        let unit = typical_spread * (frames - 1.0).max(1.0).sqrt();
        let departures = leading_patterns(left.as_ref(), MOST_PATTERNS)?;
        Ok(Self {
            codes,
            signs,
            transform,
            levels,
            level_variances: counts.iter().map(level_variance).collect(),
            spreads,
            typical_spread,
            frame_variance: frame_variance / pooled + frames.recip(),
            patterns: leading_patterns(cells.as_ref(), MOST_PATTERNS)? * faer::Scale(unit.recip()),
            regions: regional_patterns(departures.as_ref(), &present, space)?,
            present,
        })
    }
}

fn transformed(cells: &Mat<f64>, transform: Transform) -> Mat<f64> {
    Mat::from_fn(cells.nrows(), cells.ncols(), |i, t| transform.apply(cells[(i, t)]))
}

fn known(cells: &Mat<f64>) -> Vec<f64> {
    let all = cells.col_iter().flat_map(|frame| frame.iter().copied());
    all.filter(|value| !value.is_nan()).collect()
}

/// The transform under which the records are likeliest to be two levels plus Gaussian noise.
fn likeliest_transform(cells: &Mat<f64>) -> Transform {
    let values = known(cells);
    let mut candidates = vec![Transform::IDENTITY];
    for tail in [Tail::Upper, Tail::Lower] {
        candidates.extend(Transform::logarithms(&values, tail, &[OFFSET]));
    }
    let misfit = |&transform: &Transform| {
        let mut cells = transformed(cells, transform);
        remove_levels(&mut cells);
        root_mean_square(known(&cells))
    };
    let misfits: Vec<f64> = candidates.iter().map(misfit).collect();
    let mut scores: Vec<f64> = misfits.iter().map(|misfit| (misfits[0] / misfit).ln()).collect();
    scores[0] = HANDICAP;
    candidates[first_best(&scores).unwrap_or(0)]
}
