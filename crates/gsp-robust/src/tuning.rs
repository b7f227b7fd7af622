//! A scale and a step from the frames so far, for filters that are not given them.

use gsp_core::numeric::simd::dot;
use gsp_core::numeric::statistics::{NORMAL_MEDIAN_DEVIATION, mean, quantile};

/// A running robust deviation of the residuals.
#[derive(Clone, Debug)]
pub(crate) struct Deviation {
    running: f64,
    sizes: Vec<f64>,
}

impl Deviation {
    pub fn new(nodes: usize) -> Self {
        Self { running: 0.0, sizes: Vec::with_capacity(nodes) }
    }

    /// Takes in a frame's residuals, and returns a positive deviation to judge them by.
    pub fn update(&mut self, residuals: &[f64]) -> f64 {
        self.sizes.clear();
        self.sizes.extend(residuals.iter().map(|residual| residual.abs()));
        let now = robust_deviation(&mut self.sizes);
        // Most of a full frame cannot be wild, so a jump in its median is a change to be followed.
        let believed = if self.running == 0.0 || residuals.len() >= 5 {
            now
        } else {
            now.min(3.0 * self.running)
        };
        self.running += (believed - self.running) * if self.running == 0.0 { 1.0 } else { 0.2 };
        self.running.max(believed).max(1e-150)
    }
}

/// The deviation that the median of some absolute values implies, or their mean if it is zero.
pub(crate) fn robust_deviation(sizes: &mut [f64]) -> f64 {
    let median = quantile(sizes, 0.5);
    if median > 0.0 { median / NORMAL_MEDIAN_DEVIATION } else { mean(sizes) }
}

/// A step that grows while successive updates point the same way, as they do behind a moving
/// signal, and shrinks while they undo each other, as they do in noise.
#[derive(Clone, Debug)]
pub(crate) struct Step {
    size: f64,
    previous: Vec<f64>,
}

impl Step {
    pub fn new(bandwidth: usize) -> Self {
        Self { size: 0.7, previous: vec![0.0; bandwidth] }
    }

    pub fn update(&mut self, direction: &[f64]) -> f64 {
        let lengths = dot(direction, direction).sqrt() * dot(&self.previous, &self.previous).sqrt();
        if lengths > 0.0 {
            self.size = (self.size * (0.3 * dot(direction, &self.previous) / lengths).exp())
                .clamp(0.02, 1.0);
        }
        self.previous.copy_from_slice(direction);
        self.size
    }
}
