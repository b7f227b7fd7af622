//! Where a filter starts.
//!
//! From zero, Welsch's loss never reaches a signal that is many times its scale. The default is a
//! robust fit of the band to the first frame: reweighted ridge regression about the frame's median,
//! in O(|S| |F|²).

use crate::loss::WELSCH_DEVIATIONS;
use crate::tuning::robust_deviation;
use faer::Mat;
use gsp_core::numeric::dense::{self, Cholesky};
use gsp_core::numeric::{simd::dot, statistics::median};
use gsp_core::{Band, Missing, Reading, welsch_weight};

/// Where a filter starts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Start {
    /// A robust fit to the first frame that has readings.
    #[default]
    FirstFrame,
    /// Zero, as in the paper.
    Zero,
}

/// The coordinates of the fit to a frame that is not empty.
pub(crate) fn fit(band: &Band, readings: &[Reading]) -> Vec<f64> {
    let codes = Missing::default().among(readings.iter().map(|reading| reading.value));
    let plain: Vec<Reading> =
        readings.iter().copied().filter(|reading| !codes.contains(reading.value)).collect();
    let readings = if plain.is_empty() { readings } else { &plain };
    let (width, count) = (band.bandwidth(), readings.len());
    let centre = median(&mut readings.iter().map(|reading| reading.value).collect::<Vec<_>>());
    let level = dense::apply(band.vectors().transpose(), &vec![centre; band.node_count()]);
    let misfit = |coefficients: &[f64]| {
        Vec::from_iter(readings.iter().map(|r| r.value - dot(band.row(r.node), coefficients)))
    };
    let deviation_of = |residuals: &[f64]| {
        robust_deviation(&mut residuals.iter().map(|e| e.abs()).collect::<Vec<_>>())
    };
    let about_level = misfit(&level);
    let spread = deviation_of(&about_level);
    let (mut coefficients, mut deviation) = (level.clone(), spread);
    // A fit with few readings to spare has small residuals whatever the truth, so they are not believed.
    let shrinking = if count >= 2 * width { 0.5 } else { 0.85 };
    for _ in 0..if spread > 0.0 { 8 } else { 0 } {
        let residuals = misfit(&coefficients);
        deviation = deviation_of(&residuals).max(shrinking * deviation);
        let roots: Vec<f64> =
            residuals.iter().map(|&e| welsch_weight(e, WELSCH_DEVIATIONS * deviation)).collect();
        let rows = Mat::from_fn(width, count, |j, i| roots[i] * band.row(readings[i].node)[j]);
        let mut normal = dense::gram(rows.as_ref());
        let ridge = 0.1 * (deviation / spread).powi(2) * width as f64 / band.node_count() as f64;
        (0..width).for_each(|j| normal[(j, j)] += ridge);
        let weighted: Vec<f64> = roots.iter().zip(&about_level).map(|(root, e)| root * e).collect();
        let Some(factor) = Cholesky::new(normal) else { break };
        coefficients = factor
            .solve(&dense::apply(rows.as_ref(), &weighted))
            .iter()
            .zip(&level)
            .map(|(a, b)| a + b)
            .collect();
    }
    coefficients
}
