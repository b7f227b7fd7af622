//! What the next frame is expected to bring: x ← x + F a + w, with w ~ N(0, q Q).
//!
//! F holds each node's last move apart from the network's, the network's last move, and each node's
//! way back to its usual offset; a is their running regression. With C the running covariance of
//! the filter's own corrections, R the graph's likeness and ∘ the entrywise product,
//!
//! ```text
//! Q = ρ C ∘ R + (1 − ρ) diag(C)^½ R diag(C)^½ + diag(v)
//! ```
//!
//! The trust ρ in C grows with the frames seen, and R quiets its chance entries between far nodes.
//! The volatility q and each node's own variance v_i move until the leave-one-out residuals have
//! unit variance. Everything is O(n²) a frame.

use super::screen::Screened;
use super::triangle::Triangle;
use gsp_core::Reading;
use gsp_core::numeric::simd::{add_scaled, dot, vectorized};
use gsp_core::numeric::statistics::mean;
use serde::{Deserialize, Serialize};

/// Frames remembered by C and the regression, by a node's own variance, by its usual offset, and
/// by the volatility.
const LONG: f64 = 300.0;
const OWN: f64 = 30.0;
const USUAL: f64 = 20.0;
const SHORT: f64 = 5.0;
/// The share of the likeness that all nodes have in common, however far apart.
const COMMON: f64 = 0.3;
/// No residual or correction teaches more than one of this many deviations.
const CLIP: f64 = 4.0;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Dynamics {
    pub frames: f64,
    /// q
    pub volatility: f64,
    /// C
    corrections: Triangle,
    /// v
    own: Vec<f64>,
    /// The least v, which keeps a constant stream from running it down to zero.
    least_own: f64,
    counts: Vec<f64>,
    velocity: Vec<f64>,
    usual: Vec<f64>,
    /// The regression's normal equations, with the right-hand side last in each row.
    normal: [[f64; 4]; 3],
}

/// The expectation for one frame.
pub(super) struct Forecast {
    /// The columns of F.
    features: [Vec<f64>; 3],
    slopes: [f64; 3],
    /// F a
    pub moves: Vec<f64>,
    /// The diagonal of Q.
    pub variances: Vec<f64>,
    trust: f64,
    roots: Vec<f64>,
}

#[inline(always)]
pub(super) fn with_common(likeness: f64) -> f64 {
    COMMON + (1.0 - COMMON) * likeness
}

/// The readings' weights in learning the variances. Where many rest at one end of the range, as the dry stations
/// of a stream of rain do, those say nothing about how far a node can move.
fn informative(readings: &[Reading], weights: &[f64]) -> Vec<f64> {
    let least = readings.iter().map(|reading| reading.value).fold(f64::INFINITY, f64::min);
    let most = readings.iter().map(|reading| reading.value).fold(f64::NEG_INFINITY, f64::max);
    let is_shared = |end: f64| {
        readings.iter().filter(|reading| reading.value == end).count() > 1 + readings.len() / 4
    };
    let resting = [least, most].map(|end| is_shared(end).then_some(end));
    readings
        .iter()
        .zip(weights)
        .map(|(reading, &weight)| if resting.contains(&Some(reading.value)) { 0.0 } else { weight })
        .collect()
}

impl Dynamics {
    /// Until it is learned, a frame is expected to move a node by a quarter of the network's spread.
    pub fn new(likeness: &Triangle, size: usize, level: f64, spread: f64) -> Self {
        let variance = spread * spread;
        Self {
            frames: 0.0,
            volatility: 1.0,
            corrections: Triangle::from_fn(size, |i, j| {
                0.05 * variance * with_common(likeness[(i, j)])
            }),
            own: vec![0.02 * variance; size],
            least_own: 1e-12 * variance,
            counts: vec![0.0; size],
            velocity: vec![0.0; size],
            usual: vec![level; size],
            normal: [[0.0; 4]; 3],
        }
    }

    pub fn fits(&self, size: usize) -> bool {
        let sound = |values: &Vec<f64>| {
            values.len() == size && values.iter().all(|value| value.is_finite())
        };
        let positive =
            self.own.iter().chain([&self.volatility, &self.least_own]).all(|&value| value > 0.0);
        self.corrections.fits(size)
            && positive
            && [&self.own, &self.counts, &self.velocity, &self.usual].into_iter().all(sound)
    }

    /// The variance of a reading about its node's value. Readings are taken nearly as they are.
    pub fn noise(&self, node: usize) -> f64 {
        0.01 * self.volatility * self.own[node]
    }

    pub fn forecast(&self, values: &[f64]) -> Forecast {
        let size = values.len();
        let (drift, gap) = (mean(&self.velocity), mean(&self.usual) - mean(values));
        let apart = self.velocity.iter().map(|velocity| velocity - drift).collect();
        let features = [
            apart,
            vec![drift; size],
            self.usual.iter().zip(values).map(|(usual, value)| usual - value - gap).collect(),
        ];
        // A ridge, and bounds within which a node that is not read comes to rest.
        const BOUNDS: [(f64, f64); 3] = [(-0.5, 0.95), (-0.5, 0.95), (0.0, 1.0)];
        let mut slopes = [0.0; 3];
        for k in (0..3).cycle().take(12) {
            let row = self.normal[k];
            let others: f64 = (0..3).filter(|&l| l != k).map(|l| row[l] * slopes[l]).sum();
            slopes[k] = ((row[3] - others) / (row[k] + 5.0)).clamp(BOUNDS[k].0, BOUNDS[k].1);
        }
        let mut moves = vec![0.0; size];
        features
            .iter()
            .zip(slopes)
            .for_each(|(feature, slope)| add_scaled(&mut moves, slope, feature));

        let trust = 0.8 * self.frames / (self.frames + 20.0);
        let diagonal: Vec<f64> = (0..size).map(|i| self.corrections[(i, i)]).collect();
        let typical = mean(&diagonal);
        let roots: Vec<f64> = diagonal
            .iter()
            .map(|own| ((1.0 - trust) * (0.8 * own + 0.2 * typical)).sqrt())
            .collect();
        let variances =
            (0..size).map(|i| trust * diagonal[i] + roots[i] * roots[i] + self.own[i]).collect();
        Forecast { features, slopes, moves, variances, trust, roots }
    }

    /// Adds `factor` Q, and `shared` to every entry.
    pub fn widen(
        &self,
        covariance: &mut Triangle,
        likeness: &Triangle,
        forecast: &Forecast,
        factor: f64,
        shared: f64,
    ) {
        vectorized(
            #[inline(always)]
            || {
                for (i, &root) in forecast.roots.iter().enumerate() {
                    let (row, learned, likeness) =
                        (covariance.row_mut(i), self.corrections.row(i), likeness.row(i));
                    for (((entry, learned), &likeness), other) in
                        row.iter_mut().zip(learned).zip(likeness).zip(&forecast.roots)
                    {
                        *entry += shared
                            + factor
                                * with_common(likeness)
                                * (forecast.trust * learned + root * other);
                    }
                    row[i] += factor * self.own[i];
                }
            },
        );
    }

    /// Moves a node's usual level along with a jump of its value.
    pub fn jump(&mut self, node: usize, by: f64) {
        self.usual[node] += by;
    }

    /// Expects moves of this size at a node from now on.
    pub fn expect(&mut self, node: usize, size: f64) {
        self.own[node] = self.own[node].max(0.25 * size * size / self.volatility);
    }

    /// Learns from a frame: its screening, the `corrections` that it made, and the common `front`.
    pub fn learn(
        &mut self,
        forecast: &Forecast,
        readings: &[Reading],
        screened: &Screened,
        mut corrections: Vec<f64>,
        front: f64,
    ) {
        let squares: Vec<f64> =
            screened.deviations.iter().map(|z| (z * z).min(CLIP * CLIP)).collect();
        let weights = informative(readings, &screened.weights);
        let surprise = (dot(&weights, &squares) + 1e-3) / (weights.iter().sum::<f64>() + 1e-3);

        let at_readings = forecast
            .features
            .each_ref()
            .map(|feature| readings.iter().map(|r| feature[r.node]).collect::<Vec<_>>());
        for (row, feature) in self.normal.iter_mut().zip(&at_readings) {
            let weighed = screened.weigh(feature);
            let overlaps = at_readings.each_ref().map(|other| dot(&weighed, other));
            let pull = dot(feature, &screened.pulls) + dot(&overlaps, &forecast.slopes);
            for (entry, term) in row.iter_mut().zip(overlaps.into_iter().chain([pull])) {
                *entry += term / surprise.max(1.0) - *entry / LONG;
            }
        }

        for (i, correction) in corrections.iter_mut().enumerate() {
            let limit = CLIP
                * (forecast.variances[i] * self.volatility * surprise.max(1.0) + front * front)
                    .sqrt();
            *correction = correction.clamp(-limit, limit);
            self.velocity[i] = forecast.moves[i] + *correction;
        }
        let rate = LONG.min(self.frames + 1.0).recip();
        vectorized(
            #[inline(always)]
            || {
                for (i, own) in corrections.iter().enumerate() {
                    for (entry, other) in self.corrections.row_mut(i).iter_mut().zip(&corrections) {
                        *entry += rate * (own * other - *entry);
                    }
                }
            },
        );

        // A frame of few readings says less about the volatility.
        let evidence = (readings.len() as f64 / 5.0).min(1.0);
        self.volatility *= 1.0 + evidence * (surprise - 1.0) / SHORT.min(self.frames + 1.0);
        for ((reading, weight), square) in readings.iter().zip(&weights).zip(squares) {
            self.counts[reading.node] = OWN.min(self.counts[reading.node] + 1.0);
            self.own[reading.node] *= 1.0
                + weight * (square / surprise - 1.0).min(CLIP * CLIP)
                    / OWN.min(self.counts[reading.node] + 5.0);
        }
        // Lasting volatility passes into the nodes' own variances. The floors keep a calm spell, such
        // as a dry one in a stream of rain, from wiping out the memory of what can happen.
        let lasting = self.volatility.powf(0.05);
        self.volatility = (self.volatility / lasting).clamp(0.05, 1e12);
        let least = (0.02 * lasting * mean(&self.own)).max(self.least_own);
        for (i, own) in self.own.iter_mut().enumerate() {
            *own = (*own * lasting).max(least).max(2e-3 * self.corrections[(i, i)]);
        }
    }

    /// Counts a frame, and lets the usual levels follow the `values` after it.
    pub fn settle(&mut self, values: &[f64]) {
        self.frames += 1.0;
        let rate = USUAL.min(self.frames).recip();
        self.usual
            .iter_mut()
            .zip(values)
            .for_each(|(usual, value)| *usual += rate * (value - *usual));
    }
}
