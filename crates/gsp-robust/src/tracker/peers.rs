//! What the other sensors say of a node.
//!
//! A node's peers are the most alike of the nodes that have reported. Each predicts it by the usual
//! difference m_j between the two, which has the variance v_j:
//!
//! ```text
//! p = Σ w_j (x_j + u m_j),    w_j ∝ 1 / v_j²
//! ```
//!
//! The weights are positive and sum to one, so a pull towards p is stable on any graph. u is the
//! unit at the peers' level over that at their usual one, up to 1: differences that smoke made
//! clear with it.
//! A reading's *departure* is its distance from p. O(1) a node.

use super::running::{blend, clip, count};
use super::scale::Scale;
use gsp_core::numeric::simd::{LANES, Lanes};
use gsp_core::numeric::statistics::median;
use std::array::from_fn;

pub(super) const PEERS: usize = LANES;
/// No difference teaches or pulls more than one of this many deviations.
const CLIP: f64 = 4.0;
/// The readings remembered. A drift that is slower than this passes for the usual difference.
const MEMORY: f64 = 500.0;
/// The readings that a peer counts as having had before the first, so that some peer has weight.
const FIRST_COUNT: f64 = 1e-3;
/// The readings that it takes to tell one peer from another.
const PRIOR_READINGS: f64 = 4.0;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Peers {
    /// The first `len` count, most alike first. The others have no weight.
    pub nodes: [usize; PEERS],
    pub len: usize,
    /// m
    pub offsets: Lanes,
    /// v
    pub variances: Lanes,
    /// The readings that m and v rest on.
    pub counts: Lanes,
    /// w
    pub weights: Lanes,
    /// The peers' mean level over the readings that taught m, and their number.
    pub level: f64,
    pub levels: f64,
    /// u − 1
    pub excess: f64,
}

impl Peers {
    /// Takes other peers, and keeps what is known of those that stay.
    pub fn choose(&mut self, nodes: &[usize]) {
        let old = *self;
        let Self { level, levels, excess, .. } = old;
        *self = Self { len: nodes.len(), level, levels, excess, ..Self::default() };
        for (place, &node) in nodes.iter().enumerate() {
            self.nodes[place] = node;
            if let Some(former) = old.iter().position(|(peer, _)| peer == node) {
                self.offsets[place] = old.offsets[former];
                self.variances[place] = old.variances[former];
                self.counts[place] = old.counts[former];
            }
        }
        self.weigh();
    }

    /// Gives each peer its present number, before peers are chosen again; none if they make no sense.
    pub fn renumber(&mut self, now: &[Option<usize>]) -> Option<()> {
        for node in self.nodes.get_mut(..self.len)? {
            *node = now.get(*node)?.unwrap_or(usize::MAX);
        }
        Some(())
    }

    /// Sets u for the present `values`.
    #[inline(always)]
    pub fn rescale(&mut self, values: &[f64], scale: &Scale) {
        self.excess = (scale.unit(self.mean(values)) / scale.unit(self.level) - 1.0).min(0.0);
    }

    /// Each peer and its weight.
    #[inline(always)]
    pub fn iter(&self) -> impl Iterator<Item = (usize, f64)> {
        self.nodes.iter().copied().zip(self.weights).take(self.len)
    }

    #[inline(always)]
    fn gather(&self, values: &[f64]) -> Lanes {
        self.nodes.map(|node| values[node])
    }

    /// Σ w_j `values`_j
    #[inline(always)]
    pub fn mean(&self, values: &[f64]) -> f64 {
        self.weighed(self.gather(values))
    }

    #[inline(always)]
    fn weighed(&self, terms: Lanes) -> f64 {
        let t: Lanes = from_fn(|j| self.weights[j] * terms[j]);
        ((t[0] + t[4]) + (t[2] + t[6])) + ((t[1] + t[5]) + (t[3] + t[7]))
    }

    #[inline(always)]
    fn each_prediction(&self, values: &[f64]) -> Lanes {
        let levels = self.gather(values);
        from_fn(|j| levels[j] + (1.0 + self.excess) * self.offsets[j])
    }

    /// p, if there is a peer.
    #[inline(always)]
    pub fn predict(&self, values: &[f64]) -> Option<f64> {
        (self.len > 0).then(|| self.weighed(self.each_prediction(values)))
    }

    /// The peers' median prediction, which one faulty peer cannot move.
    pub fn consensus(&self, values: &[f64]) -> f64 {
        median(&mut self.each_prediction(values)[..self.len])
    }

    /// p − `own`, with each peer's say limited.
    #[inline(always)]
    pub fn pull(&self, own: f64, values: &[f64]) -> f64 {
        let predictions = self.each_prediction(values);
        self.weighed(from_fn(|j| clip(predictions[j] - own, CLIP * self.variances[j].sqrt())))
    }

    /// Learns from the node's `own` value, and the others' with their `uncertainties`.
    #[inline(always)]
    pub fn learn(&mut self, own: f64, values: &[f64], uncertainties: &[f64]) {
        let level = self.mean(values);
        let predictions = self.each_prediction(values);
        let uncertainties = self.gather(uncertainties);
        blend(&mut self.level, level, count(&mut self.levels, MEMORY));
        for j in 0..PEERS {
            let count = count(&mut self.counts[j], MEMORY);
            let limit = CLIP * (self.variances[j] + uncertainties[j]).sqrt();
            let miss = own - predictions[j];
            let miss = if count > 2.0 * PRIOR_READINGS { clip(miss, limit) } else { miss };
            self.offsets[j] += miss / count;
            // Welford's recurrence, so that the first miss, which only sets m, counts for nothing.
            let square = miss * miss * (1.0 - 1.0 / count);
            blend(&mut self.variances[j], square + uncertainties[j], count);
        }
        self.weigh();
    }

    /// Until the variances tell, the more alike a peer is, the more it weighs.
    #[inline(always)]
    fn weigh(&mut self) {
        let typical = self.variances[..self.len].iter().sum::<f64>() / self.len as f64;
        let typical = typical.max(f64::MIN_POSITIVE);
        let raw: Lanes = from_fn(|j| {
            // From half the typical variance for the most alike to one and a half for the least.
            let prior = 0.5 + j as f64 / PEERS as f64;
            let seen = self.counts[j] * (self.variances[j] / typical);
            let precision = (self.counts[j] + PRIOR_READINGS) / (seen + PRIOR_READINGS * prior);
            let known = (self.counts[j] + FIRST_COUNT) / (self.counts[j] + PRIOR_READINGS);
            if j < self.len { known * precision * precision } else { 0.0 }
        });
        let total = raw.iter().sum::<f64>().max(f64::MIN_POSITIVE);
        self.weights = raw.map(|weight| weight / total);
    }
}
