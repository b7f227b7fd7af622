//! Keeping one surprise from moving the other nodes.
//!
//! With A the covariance of a frame's innovations e, reading i is (A⁻¹ e)_i / (A⁻¹)_ii away from
//! what its past and all the other readings predict. The reading furthest out, in deviations z, gets
//! the weight of Student's tails, (gate / z)², times the belief that it is real. One rank-one update
//! of A⁻¹ applies that; then the next is sought, so that an impulse does not taint its neighbours.
//! O(m²) for each surprise.

use faer::Mat;
use gsp_core::numeric::dense;
use gsp_core::numeric::simd::{add_scaled, vectorized};

/// A reading within this many deviations is no surprise. A Gaussian one passes 997 times in 1000.
pub(super) const GATE: f64 = 3.0;

/// A frame after screening.
pub(super) struct Screened {
    /// A⁻¹, with the surprises' variances raised.
    pub inverse: Mat<f64>,
    /// A⁻¹ e
    pub pulls: Vec<f64>,
    pub readings: Vec<Judged>,
}

/// One reading against its past and the others.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Judged {
    pub residual: f64,
    /// The residual's standard deviation.
    pub deviation: f64,
    /// The chance that it is no impulse, before any witness is heard, and its weight in the update.
    pub belief: f64,
    pub weight: f64,
}

impl Judged {
    /// The share of a real residual of this size that goes with the other nodes' and the noise.
    /// The rest is a move of its node alone.
    pub fn ordinary_share(&self) -> f64 {
        tail_weight(self.residual / self.deviation)
    }

    pub fn is_surprise(&self) -> bool {
        self.weight < 1.0
    }
}

fn tail_weight(deviations: f64) -> f64 {
    (GATE / deviations).powi(2).min(1.0)
}

impl Screened {
    /// `widest` gives the most deviation that each reading is allowed, and `belief` is given a
    /// surprise's place, residual and deviation.
    pub fn new(
        inverse: Mat<f64>,
        innovations: &[f64],
        widest: &[f64],
        belief: impl Fn(usize, f64, f64) -> f64,
    ) -> Self {
        let plain = Judged { belief: 1.0, weight: 1.0, ..Judged::default() };
        let readings = vec![plain; innovations.len()];
        let pulls = dense::apply(inverse.as_ref(), innovations);
        let mut screened = Self { inverse, pulls, readings };

        let mut open = Vec::from_iter(0..innovations.len());
        while let Some(place) = screened.furthest(&open, widest) {
            let i = open.remove(place);
            let Judged { residual, deviation, .. } = screened.judge(i);
            let deviation = deviation.min(widest[i]);
            let belief = belief(i, residual, deviation);
            let weight = belief * tail_weight(residual / deviation);
            screened.readings[i] = Judged { residual, deviation, belief, weight };
            screened.discount(i, weight);
        }
        for i in open {
            screened.readings[i] = screened.judge(i);
        }
        screened
    }

    fn judge(&self, i: usize) -> Judged {
        let variance = self.inverse[(i, i)].recip();
        Judged {
            residual: self.pulls[i] * variance,
            deviation: variance.sqrt(),
            ..self.readings[i]
        }
    }

    /// The place among the `open` readings of the one furthest beyond the gate.
    fn furthest(&self, open: &[usize], widest: &[f64]) -> Option<usize> {
        let mut furthest = None;
        let mut largest = GATE * GATE;
        for (place, &i) in open.iter().enumerate() {
            let variance = self.inverse[(i, i)].recip();
            let square = (self.pulls[i] * variance).powi(2) / variance.min(widest[i] * widest[i]);
            if square > largest {
                furthest = Some(place);
                largest = square;
            }
        }
        furthest
    }

    /// Adding (1 / w − 1) / A⁻¹_ii to A_ii multiplies the reading's pull by w.
    fn discount(&mut self, i: usize, weight: f64) {
        let column = self.inverse.col_as_slice(i).to_vec();
        let share = (1.0 - weight) / column[i];
        let pull = self.pulls[i];
        vectorized(
            #[inline(always)]
            || {
                add_scaled(&mut self.pulls, -share * pull, &column);
                for (j, entry) in column.iter().enumerate() {
                    add_scaled(self.inverse.col_as_slice_mut(j), -share * entry, &column);
                }
            },
        );
    }
}
