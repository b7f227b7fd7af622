//! Patterns that hold in one region only.
//!
//! A global pattern ties a departure here to one far away, however it arose. Smooth windows w_r with
//! Σ w_r² = 1 cut the patterns P into pieces w_r P whose slopes are free of each other. The pieces'
//! covariance is P Pᵀ times a taper that falls with distance, and each region keeps its leading few.

use super::patterns::leading_patterns;
use crate::Error;
use crate::auto::space::Space;
use faer::{Mat, MatRef};
use gsp_core::numeric::dense;
use gsp_core::numeric::statistics::{first_best, mean};

/// A region has about this many nodes or more, since its patterns are estimated from them.
const NODES_IN_A_REGION: usize = 8;
const MOST_REGIONS: usize = 12;
const PATTERNS_IN_A_REGION: usize = 4;
/// A window's deviation over the mean distance to a region's centre: enough that windows overlap.
const WINDOW_WIDTH: f64 = 1.6;

/// `patterns` have a row for each of `nodes`. The result has a mean variance of one.
pub(super) fn regional_patterns(
    patterns: MatRef<f64>,
    nodes: &[usize],
    space: &Space,
) -> Result<Mat<f64>, Error> {
    let count = (nodes.len() / NODES_IN_A_REGION).min(MOST_REGIONS);
    let mut all = Mat::zeros(nodes.len(), 0);
    if count < 2 || patterns.ncols() == 0 {
        return Ok(all);
    }
    for window in windows(nodes, space, count).col_iter() {
        let piece =
            Mat::from_fn(nodes.len(), patterns.ncols(), |i, j| window[i] * patterns[(i, j)]);
        let leading = leading_patterns(piece.as_ref(), PATTERNS_IN_A_REGION)?;
        let first = all.ncols();
        all.resize_with(nodes.len(), first + leading.ncols(), |i, j| leading[(i, j - first)]);
    }
    let size = mean(&dense::row_squares(&all)).sqrt();
    Ok(all * faer::Scale(size.recip()))
}

/// A column for each region, whose centres are each as far as can be from those before.
fn windows(nodes: &[usize], space: &Space, count: usize) -> Mat<f64> {
    let distances_from = |centre: usize| {
        let nearest = space.nearest(&[nodes[centre]], nodes);
        Vec::from_iter(nearest.iter().map(|near| near.map_or(f64::INFINITY, |near| near.distance)))
    };
    let mut distances: Vec<Vec<f64>> = Vec::new();
    let mut least = distances_from(0);
    for region in 0..count {
        let own = distances_from(first_best(&least).unwrap_or(0));
        for (least, &own) in least.iter_mut().zip(&own) {
            *least = if region == 0 { own } else { least.min(own) };
        }
        distances.push(own);
    }
    let reachable: Vec<f64> = least.iter().copied().filter(|least| least.is_finite()).collect();
    let width = (WINDOW_WIDTH * mean(&reachable)).max(f64::EPSILON);
    let mut windows = Mat::from_fn(nodes.len(), count, |i, region| {
        let further = distances[region][i].powi(2) - least[i].powi(2);
        if further.is_nan() { 1.0 } else { (-0.5 * further / width.powi(2)).exp() }
    });
    for mut row in windows.row_iter_mut() {
        row *= faer::Scale(row.norm_l2().recip());
    }
    windows
}
