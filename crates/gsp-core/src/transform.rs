//! Increasing maps that make skewed values symmetric.
//!
//! For values with a long tail upwards from an edge e,
//!
//! ```text
//! g(y) = s · ln(1 + (y − e) / c)
//! ```
//!
//! and its mirror image for a tail downwards. Below the edge, and far out in the tail, g goes on
//! along its tangent. So it maps all numbers onto all numbers, and the mean of g⁻¹ of a Student's t
//! exists. Since e and c come from the values, a·y + b has the same transforms as y. The scale s
//! makes the mean of ln g′ over the values zero, which is Box and Cox's normalisation.

use crate::numeric::statistics::{extremes, mean, median};

/// The logarithm holds to this many times the values' range: far enough for a peak that was not
/// read, and near enough that a wide interval does not blow the mean up.
const REACH: f64 = 1.5;

/// An increasing map of the readings' unit, under which they are nearer to Gaussian.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Transform(Option<Logarithm>);

/// The side on which values have their long tail.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tail {
    /// A few values are very high, as with concentrations.
    Upper,
    /// A few values are very low, as with the speed of traffic.
    Lower,
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Logarithm {
    /// e
    edge: f64,
    /// c, negative for a lower tail.
    offset: f64,
    /// s, with the sign of c.
    scale: f64,
    /// The (y − e) / c at which the logarithm gives way to its tangent, and its value there.
    knot: f64,
    at_knot: f64,
}

impl Transform {
    /// Changes nothing.
    pub const IDENTITY: Self = Self(None);

    /// One logarithm for each of `offsets`, which are in units of the distance from the edge of
    /// `values` to their median: the smaller, the stronger. None if all the values are equal.
    pub fn logarithms(values: &[f64], tail: Tail, offsets: &[f64]) -> Vec<Self> {
        let (least, most) = extremes(values.iter().copied());
        let (edge, far_end) = match tail {
            Tail::Upper => (least, most),
            Tail::Lower => (most, least),
        };
        // Values that rest at the edge, such as dry days, say nothing of the tail's scale.
        let mut beyond: Vec<f64> = values.iter().map(|value| value - edge).collect();
        beyond.retain(|&distance| distance != 0.0);
        if beyond.is_empty() {
            return Vec::new();
        }
        let unit = median(&mut beyond);
        let logarithm = |share: &f64| {
            let offset = share * unit;
            let knot = REACH * (far_end - edge) / offset;
            let logs: Vec<f64> = beyond.iter().map(|y| (1.0 + y / offset).ln()).collect();
            let scale = offset * (mean(&logs) * logs.len() as f64 / values.len() as f64).exp();
            Self(Some(Logarithm { edge, offset, scale, knot, at_knot: (1.0 + knot).ln() }))
        };
        offsets.iter().map(logarithm).collect()
    }

    /// g(y)
    #[inline]
    pub fn apply(self, value: f64) -> f64 {
        let Some(log) = self.0 else { return value };
        let relative = (value - log.edge) / log.offset;
        let curved = relative.clamp(0.0, log.knot);
        log.scale * ((1.0 + curved).ln() + (relative - curved) / (1.0 + curved))
    }

    /// g⁻¹(z)
    #[inline]
    pub fn invert(self, transformed: f64) -> f64 {
        let Some(log) = self.0 else { return transformed };
        let relative = transformed / log.scale;
        let curved = relative.clamp(0.0, log.at_knot);
        log.edge + log.offset * (curved.exp() * (1.0 + relative - curved) - 1.0)
    }

    /// g′(y)
    #[inline]
    pub fn slope(self, value: f64) -> f64 {
        let Some(log) = self.0 else { return 1.0 };
        let curved = ((value - log.edge) / log.offset).clamp(0.0, log.knot);
        log.scale / log.offset / (1.0 + curved)
    }

    /// For a logarithm, its tail and the value p such that it is ln |y − p| but for scale.
    pub fn pole(self) -> Option<(Tail, f64)> {
        let log = self.0?;
        let tail = if log.offset > 0.0 { Tail::Upper } else { Tail::Lower };
        Some((tail, log.edge - log.offset))
    }
}
