//! The distribution of the signal at one place, in the readings' unit.
//!
//! A transformed value z is Student's t. A new reading is W(z + ε), where W undoes the transform and
//! keeps the bounds, and the signal is the mean of that over ε. A peak adds a rise that grows with
//! z. So both are increasing functions of one variable, and their quantiles are its quantiles.
//! Means are sums over a grid of normal deviates.

use gsp_core::numeric::statistics::NORMAL_95;
use gsp_core::{Bounds, Transform};
use std::sync::LazyLock;

/// The grid runs to four deviations on each side in half steps, which is within 1% of a deviation
/// even across the kink of a bound.
const GRID_STEP: f64 = 0.5;
const GRID_POINTS: usize = 17;
/// Marginals that are worth a thread.
pub(crate) const LEAST_WORK: usize = 256;
/// The mean of min(ξ⁺ / 1.96, 1)² for a normal deviate ξ.
const RAMP_MEAN_SQUARE: f64 = 0.119;

/// Normal deviates and their weights, with a total weight and a variance of exactly one.
static GRID: LazyLock<[(f64, f64); GRID_POINTS]> = LazyLock::new(|| {
    let deviates: [f64; GRID_POINTS] =
        std::array::from_fn(|k| GRID_STEP * (k as f64 - (GRID_POINTS / 2) as f64));
    let density = |deviate: f64| (-0.5 * deviate * deviate).exp();
    let total: f64 = deviates.iter().map(|&deviate| density(deviate)).sum();
    let variance: f64 = deviates.iter().map(|&x| x * x * density(x) / total).sum();
    deviates.map(|deviate| (deviate / variance.sqrt(), density(deviate) / total))
});

/// W, from transformed values to the readings' unit.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Warp {
    pub transform: Transform,
    pub bounds: Bounds,
}

impl Warp {
    pub const NONE: Self = Self { transform: Transform::IDENTITY, bounds: Bounds::NONE };

    #[inline]
    pub fn apply(self, transformed: f64) -> f64 {
        self.bounds.clamp(self.transform.invert(transformed))
    }

    /// The mean of W over a normal distribution.
    fn mean(self, centre: f64, sd: f64) -> f64 {
        if self == Self::NONE || sd == 0.0 || sd.is_infinite() {
            return self.apply(centre);
        }
        GRID.iter().map(|&(deviate, weight)| weight * self.apply(centre + sd * deviate)).sum()
    }
}

/// The distribution of z.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Latent {
    pub centre: f64,
    /// The scale of its t.
    pub scale: f64,
    pub sd: f64,
    /// The deviation of z + ε under the likeliest parameters. The estimate is a mean over that, since
    /// doubt about them is no reason to expect more.
    pub likely_sd: f64,
    /// The scale of ε in a new reading.
    pub noise: f64,
    /// The scale of ε over which the signal is a mean. It is less where a reading has shown so.
    pub blur: f64,
}

impl Latent {
    /// Gaussian, with no transform to blur.
    pub fn normal(centre: f64, sd: f64, noise: f64) -> Self {
        Self { centre, scale: sd, sd, likely_sd: sd, noise, blur: 0.0 }
    }
}

/// What a peak adds at the lower end of the 95% interval, in the middle and at the upper end.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Rise([f64; 3]);

impl Rise {
    pub fn new(mut amounts: [f64; 3]) -> Self {
        amounts.sort_by(f64::total_cmp);
        Self(amounts)
    }

    /// What it adds to the estimate: the median, so that a peak that may be a mistake moves no
    /// estimate but that of its own node.
    pub fn usual(self) -> f64 {
        self.0[1]
    }

    /// The root mean square distance from the usual rise.
    pub fn sd(self) -> f64 {
        let [low, usual, high] = self.0;
        RAMP_MEAN_SQUARE.sqrt() * (usual - low).hypot(high - usual)
    }

    fn at(self, deviate: f64) -> f64 {
        let [low, usual, high] = self.0;
        let end = if deviate < 0.0 { low } else { high };
        let share = (deviate.abs() / NORMAL_95).min(1.0);
        (1.0 - share) * usual + share * end
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Marginal {
    pub latent: Latent,
    pub rise: Rise,
}

impl Marginal {
    /// The estimate.
    pub fn mean(&self, warp: Warp) -> f64 {
        warp.bounds.clamp(warp.mean(self.latent.centre, self.latent.likely_sd) + self.rise.usual())
    }

    /// The signal's deviation.
    pub fn sd(&self, warp: Warp) -> f64 {
        self.sd_without_rise(warp).hypot(self.rise.sd())
    }

    fn sd_without_rise(&self, warp: Warp) -> f64 {
        let Latent { centre, sd, blur, .. } = self.latent;
        let whole = sd.hypot(blur);
        if warp == Warp::NONE || whole == 0.0 || whole.is_infinite() {
            return sd;
        }
        let middle = warp.apply(centre);
        let (mut mean, mut linear, mut square) = (0.0, 0.0, 0.0);
        for &(deviate, weight) in GRID.iter() {
            let value = warp.apply(centre + whole * deviate) - middle;
            mean += weight * value;
            linear += weight * value * deviate;
            square += weight * value * value;
        }
        // By Mehler's formula, averaging over ε leaves the share ρᵏ of the variance of order k.
        // The orders above the second are small, and are counted with it.
        let share = (sd / whole).powi(2);
        let curved = (square - mean * mean - linear * linear).max(0.0);
        (share * linear * linear + share * share * curved).sqrt()
    }

    /// The signal where z is so many scales from its centre.
    pub fn signal(&self, warp: Warp, deviate: f64) -> f64 {
        let Latent { centre, scale, blur, .. } = self.latent;
        // An infinite scale still has a middle.
        let offset = if deviate == 0.0 { 0.0 } else { scale * deviate };
        warp.bounds.clamp(warp.mean(centre + offset, blur) + self.rise.at(deviate))
    }

    /// A new reading that is so many scales from its centre.
    pub fn reading(&self, warp: Warp, deviate: f64) -> f64 {
        let Latent { centre, scale, noise, .. } = self.latent;
        let body = warp.apply(centre + scale.hypot(noise) * deviate);
        warp.bounds.clamp(body + self.rise.at(deviate))
    }
}
