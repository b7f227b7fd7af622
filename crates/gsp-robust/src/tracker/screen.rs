//! Telling impulses from change.
//!
//! With A the covariance of a frame's innovations e, reading i is (A⁻¹ e)_i / (A⁻¹)_ii away from
//! what its past and all the other readings predict. The reading furthest out, in deviations, gets
//! Welsch's weight, which one rank-one update of A⁻¹ applies; then the next is sought, so that an
//! impulse does not taint its neighbours. O(m²) for each reading doubted.

use faer::Mat;
use gsp_core::numeric::simd::{add_scaled, vectorized};
use gsp_core::{Reading, welsch_weight};
use serde::{Deserialize, Serialize};

/// Readings within this many deviations are taken as they are.
const GATE: f64 = 2.5;
/// Rejected readings in a row after which a node is believed: if they agree, and in any case.
const AGREEING: u8 = 3;
const STUBBORN: u8 = 6;

/// What the stream has shown of its impulses.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Screen {
    /// The share of readings that are impulses.
    rate: f64,
    /// The mean logarithm of their sizes.
    log_size: f64,
    runs: Vec<Run>,
}

/// A node's latest rejected readings.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Run {
    length: u8,
    agreeing: u8,
    residual: f64,
}

/// A frame after screening. Each list has an entry for each reading.
pub(super) struct Screened {
    /// A⁻¹, with the doubted readings' noise raised.
    pub inverse: Mat<f64>,
    /// A⁻¹ e
    pub pulls: Vec<f64>,
    pub weights: Vec<f64>,
    /// The leave-one-out residuals in deviations; for a doubted reading, when it was judged.
    pub deviations: Vec<f64>,
    /// The place of each doubted reading, and its residual.
    pub doubted: Vec<(usize, f64)>,
}

impl Screened {
    /// A⁻¹ `values`
    pub fn weigh(&self, values: &[f64]) -> Vec<f64> {
        let mut result = vec![0.0; values.len()];
        vectorized(
            #[inline(always)]
            || {
                for (j, &value) in values.iter().enumerate() {
                    add_scaled(&mut result, value, self.inverse.col_as_slice(j));
                }
            },
        );
        result
    }
}

/// Why a node that was rejected is believed after all.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Change {
    Shifted,
    Livelier,
}

impl Screen {
    pub fn new(size: usize, spread: f64) -> Self {
        Self { rate: 0.02, log_size: (3.0 * spread).ln(), runs: vec![Run::default(); size] }
    }

    pub fn fits(&self, size: usize) -> bool {
        self.runs.len() == size && self.rate > 0.0 && self.log_size.is_finite()
    }

    /// Whether the node's last reading was rejected.
    pub fn doubts(&self, node: usize) -> bool {
        self.runs[node].length > 0
    }

    /// Welsch's scale in deviations. Real residuals have tails like z⁻⁵, so the point at which an
    /// impulse becomes the likelier cause moves as the fifth root of the impulses' density.
    fn scale(&self, deviation: f64) -> f64 {
        (1.2 * (self.log_size.exp() / (deviation * self.rate)).powf(0.2)).clamp(3.0, 10.0)
    }

    pub fn screen(&self, inverse: Mat<f64>, innovations: &[f64]) -> Screened {
        let count = innovations.len();
        let (weights, deviations) = (vec![1.0; count], vec![0.0; count]);
        let mut screened =
            Screened { inverse, pulls: Vec::new(), weights, deviations, doubted: Vec::new() };
        screened.pulls = screened.weigh(innovations);
        let Screened { inverse, pulls, weights, deviations, doubted } = &mut screened;
        let mut open: Vec<usize> = (0..count).collect();
        loop {
            open.iter().for_each(|&i| deviations[i] = pulls[i] / inverse[(i, i)].sqrt());
            let furthest = (0..open.len())
                .max_by(|&a, &b| deviations[open[a]].abs().total_cmp(&deviations[open[b]].abs()));
            let Some(place) = furthest.filter(|&place| deviations[open[place]].abs() > GATE) else {
                break;
            };
            let i = open.remove(place);
            let (column, precision) = (inverse.col_as_slice(i).to_vec(), inverse[(i, i)]);
            weights[i] = welsch_weight(deviations[i], self.scale(precision.sqrt().recip()));
            doubted.push((i, pulls[i] / precision));
            // Adding (1 / w − 1) / A⁻¹_ii to A_ii multiplies the reading's pull by w.
            let share = (1.0 - weights[i]) / precision;
            vectorized(
                #[inline(always)]
                || {
                    let pull = pulls[i];
                    add_scaled(pulls, -share * pull, &column);
                    for (j, entry) in column.iter().enumerate() {
                        add_scaled(inverse.col_as_slice_mut(j), -share * entry, &column);
                    }
                },
            );
        }
        screened
    }

    /// Learns from the rejections, and returns the readings that turn out to be real.
    pub fn review(
        &mut self,
        readings: &[Reading],
        screened: &Screened,
        frames: f64,
    ) -> Vec<(Reading, Change)> {
        let (mut changes, learning) = (Vec::new(), (frames + 2.0).min(100.0).recip());
        let rejected = |place: usize| screened.weights[place] < 0.5;
        (0..readings.len())
            .filter(|&place| !rejected(place))
            .for_each(|place| self.runs[readings[place].node] = Run::default());
        self.rate *= 1.0 - learning;
        for &(place, residual) in screened.doubted.iter().filter(|&&(place, _)| rejected(place)) {
            let run = &mut self.runs[readings[place].node];
            let agrees = (0.6..=1.67).contains(&(residual / run.residual));
            *run = Run {
                length: run.length.saturating_add(1),
                agreeing: if agrees { run.agreeing.saturating_add(1) } else { 1 },
                residual,
            };
            if run.agreeing >= AGREEING || run.length >= STUBBORN {
                changes.push((
                    readings[place],
                    if run.agreeing >= AGREEING { Change::Shifted } else { Change::Livelier },
                ));
                *run = Run::default();
            } else if screened.weights[place] < 0.1 {
                let share = learning / readings.len() as f64;
                self.rate += share;
                self.log_size += (residual.abs().ln() - self.log_size).min(1.0) * share / self.rate;
            }
        }
        self.rate = self.rate.max(1e-4);
        changes
    }
}
