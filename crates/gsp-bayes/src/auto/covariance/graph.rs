//! What a shape means on a graph: the covariance (I + L / λc)^−p, scaled.
//!
//! Left as it is, the covariance gives loosely attached nodes and small components far more variance
//! than the rest, and the first picks would all go to them. So it is scaled to the same variance at
//! every node or, if the shape is uneven, to the same mean variance in every component.

use super::Shape;
use gsp_core::Graph;
use gsp_core::numeric::statistics::median;

/// The least variance that is counted as variation. It keeps a subtraction from magnifying the
/// error of a sparse diagonal.
const LEAST_VARIATION: f64 = 0.05;

/// The variance (1 + λ / λc)^−p of each frequency λ.
#[derive(Clone, Copy)]
pub(in crate::auto) struct Response {
    /// p
    pub order: usize,
    /// λc. It grows with the order, so that the range stays about the same.
    pub cutoff: f64,
}

impl Response {
    /// The factor between neighbouring cut-offs.
    pub const CUTOFF_STEP: f64 = 3.0;

    pub fn new(shape: Shape, typical_degree: f64) -> Self {
        let order = 1 << shape.smoothness;
        let cutoff = typical_degree * order as f64 / Self::CUTOFF_STEP.powi(shape.range.into());
        Self { order, cutoff }
    }

    pub fn at(self, frequency: f64) -> f64 {
        (1.0 + frequency / self.cutoff).powi(-(self.order as i32))
    }

    /// The median degree of the nodes that have edges, which is the unit of the cut-offs.
    pub fn typical_degree(graph: &Graph) -> f64 {
        let mut degrees = graph.degrees();
        degrees.retain(|&degree| degree > 0.0);
        if degrees.is_empty() { 1.0 } else { median(&mut degrees) }
    }
}

/// The factor on the field at each node, given the diagonal of (I + L / λc)^−p.
pub(super) fn scales(graph: &Graph, shape: Shape, variances: &[f64]) -> Vec<f64> {
    let labels = graph.components().labels();
    let sizes = graph.components().sizes();
    let mut traces = vec![0.0; sizes.len()];
    for (&label, variance) in labels.iter().zip(variances) {
        traces[label] += variance;
    }
    // The constant on a component has variance one, and is no part of its variation.
    let largest = sizes.iter().copied().max().unwrap_or(1);
    let of_largest = sizes.iter().zip(&traces).filter(|(size, _)| **size == largest);
    let trace = of_largest.map(|(_, trace)| *trace).fold(1.0, f64::max);
    let common = if largest > 1 { trace / (trace - 1.0).max(LEAST_VARIATION) } else { 1.0 };

    let scale = |(&label, &own): (&usize, &f64)| {
        let unit = if shape.uneven == 0 { own } else { traces[label] / sizes[label] as f64 };
        (common / unit).sqrt()
    };
    labels.iter().zip(variances).map(scale).collect()
}
