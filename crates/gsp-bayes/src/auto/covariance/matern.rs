//! The covariance of positions, on two scales:
//!
//! ```text
//! K(r) = s · (1 + a r/ρ + b (r/ρ)²) e^(−r/ρ)  +  l / (1 + r/R)
//! ```
//!
//! at anisotropic distance r. The first term is Matérn's, of any range. The second is Cauchy's, a blend
//! of exponentials with ranges around the network's size, and carries the field across gaps, which the first cannot once dense readings have made it short.
//! An entry costs about a nanosecond.

use super::Shape;
use crate::auto::space::Positions;
use faer::Mat;
use gsp_core::numeric::simd::{exp_negative, vectorized};

/// A Matérn correlation (1 + linear · r + square · r²) e^−r, with r = rate · distance / range.
pub(in crate::auto) struct Smoothness {
    /// ν
    pub order: f64,
    pub description: &'static str,
    linear: f64,
    square: f64,
    rate: f64,
}

/// The rates are √2ν. The second is a blend of its neighbours, which stands in for ν = 1.
const SMOOTHNESSES: [Smoothness; 4] = [
    Smoothness { order: 0.5, description: "rough", linear: 0.0, square: 0.0, rate: 1.0 },
    Smoothness { order: 1.0, description: "fairly rough", linear: 0.85, square: 0.0, rate: 1.6 },
    Smoothness { order: 1.5, description: "smooth", linear: 1.0, square: 0.0, rate: 1.732 },
    Smoothness {
        order: 2.5,
        description: "very smooth",
        linear: 1.0,
        square: 1.0 / 3.0,
        rate: 2.236,
    },
];

/// The factor that one step on each axis brings.
const RANGE_STEP: f64 = 2.0;
const LONG_SCALE_STEP: f64 = 2.0;
const ANISOTROPY_STEP: f64 = 1.5;
const HEIGHT_STEP: f64 = 2.0;

impl Shape {
    /// The step at which there is no long scale.
    pub const NO_LONG_SCALE: i8 = -4;
    /// R, in radii of the network. A longer one leaves gaps among dense readings too little variance.
    pub const LONG_RANGE: f64 = 0.5;

    pub fn matern_smoothness(self) -> &'static Smoothness {
        &SMOOTHNESSES[self.smoothness as usize]
    }

    /// The range of the short scale, in radii of the network.
    pub fn matern_range(self) -> f64 {
        RANGE_STEP.powi(self.range.into())
    }

    /// The long scale's share of the variance across the network.
    pub fn long_share(self) -> f64 {
        if self.long_scale == Self::NO_LONG_SCALE {
            return 0.0;
        }
        let odds = LONG_SCALE_STEP.powi(self.long_scale.into());
        odds / (1.0 + odds)
    }

    /// The longest range over the shortest, and the former's angle anticlockwise from east.
    pub fn anisotropy_ellipse(self) -> (f64, f64) {
        let [along, across] = self.anisotropy.map(f64::from);
        (ANISOTROPY_STEP.powf(along.hypot(across)), 0.5 * across.atan2(along))
    }

    /// The factor on heights.
    pub fn height_factor(self) -> f64 {
        HEIGHT_STEP.powi(self.height.into())
    }
}

/// K as a function of mapped positions.
#[derive(Clone, Copy)]
pub(in crate::auto) struct Kernel {
    polynomial: [f64; 3],
    long_variance: f64,
    /// The long scale's rate over the short one's.
    long_rate: f64,
    /// The symmetric map of the plane, and the factor on height.
    metric: [f64; 4],
}

impl Kernel {
    pub fn new(shape: Shape) -> Self {
        let &Smoothness { linear, square, rate, .. } = shape.matern_smoothness();
        let rate = rate / shape.matern_range();
        // Each scale is measured by how much it varies across one radius.
        let short_correlation = (1.0 + rate * (linear + square * rate)) * (-rate).exp();
        let long_correlation = (1.0 + Shape::LONG_RANGE.recip()).recip();
        let short_variance = (1.0 - shape.long_share()) / (1.0 - short_correlation);

        // A stretch that keeps areas.
        let (ratio, angle) = shape.anisotropy_ellipse();
        let (sin, cos) = angle.sin_cos();
        let major = ratio.sqrt().recip();
        let minor = ratio.sqrt();
        let metric = [
            major * cos * cos + minor * sin * sin,
            (major - minor) * sin * cos,
            major * sin * sin + minor * cos * cos,
            shape.height_factor(),
        ];
        Self {
            polynomial: [1.0, linear, square].map(|term| term * short_variance),
            long_variance: shape.long_share() / (1.0 - long_correlation),
            long_rate: (Shape::LONG_RANGE * rate).recip(),
            metric: metric.map(|entry| entry * rate),
        }
    }

    pub fn variance(&self) -> f64 {
        self.polynomial[0] + self.long_variance
    }

    /// A position in coordinates in which the kernel is the same in every direction.
    #[inline(always)]
    pub fn map(&self, [x, y, z]: [f64; 3]) -> [f64; 3] {
        let [xx, xy, yy, zz] = self.metric;
        [xx * x + xy * y, xy * x + yy * y, zz * z]
    }

    /// The covariance at a mapped distance.
    #[inline(always)]
    pub fn at(&self, distance: f64) -> f64 {
        let mut entry = [distance];
        self.replace_distances(&mut entry);
        entry[0]
    }

    /// Replaces each mapped distance with the covariance at it.
    #[inline(always)]
    pub fn replace_distances(&self, entries: &mut [f64]) {
        let [constant, linear, square] = self.polynomial;
        for r in entries {
            let short = (constant + *r * (linear + *r * square)) * exp_negative(-*r);
            *r = short + self.long_variance / (1.0 + *r * self.long_rate);
        }
    }

    /// The covariances between two lists of mapped positions.
    pub fn block(&self, rows: &[[f64; 3]], columns: &[[f64; 3]]) -> Mat<f64> {
        self.block_from(rows, columns, |_| 0)
    }

    /// The lower triangle of the covariances among mapped positions.
    pub fn lower_block(&self, positions: &[[f64; 3]]) -> Mat<f64> {
        self.block_from(positions, positions, |column| column)
    }

    fn block_from(
        &self,
        rows: &[[f64; 3]],
        columns: &[[f64; 3]],
        first_row: impl Fn(usize) -> usize,
    ) -> Mat<f64> {
        let [xs, ys, zs] = [0, 1, 2].map(|axis| Vec::from_iter(rows.iter().map(|row| row[axis])));
        let mut block = Mat::zeros(rows.len(), columns.len());
        vectorized(
            #[inline(always)]
            || {
                for (j, &[x0, y0, z0]) in columns.iter().enumerate() {
                    let first = first_row(j);
                    let entries = &mut block.col_as_slice_mut(j)[first..];
                    let others = xs[first..].iter().zip(&ys[first..]).zip(&zs[first..]);
                    for (entry, ((x, y), z)) in entries.iter_mut().zip(others) {
                        *entry = length(x - x0, y - y0, z - z0);
                    }
                    self.replace_distances(entries);
                }
            },
        );
        block
    }
}

#[inline(always)]
pub(super) fn length(x: f64, y: f64, z: f64) -> f64 {
    (x * x + y * y + z * z).sqrt()
}

/// A kernel on the nodes' positions.
#[derive(Clone)]
pub(in crate::auto) struct Matern {
    pub positions: Positions,
    pub kernel: Kernel,
}

impl Matern {
    pub fn new(positions: &Positions, shape: Shape) -> Self {
        Self { positions: positions.clone(), kernel: Kernel::new(shape) }
    }

    pub fn mapped(&self, nodes: &[usize]) -> Vec<[f64; 3]> {
        nodes.iter().map(|&node| self.kernel.map(self.positions[node])).collect()
    }

    pub fn block(&self, rows: &[usize], columns: &[usize]) -> Mat<f64> {
        self.kernel.block(&self.mapped(rows), &self.mapped(columns))
    }
}
