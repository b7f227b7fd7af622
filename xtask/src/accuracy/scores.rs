//! How good an estimate and its intervals are.

use super::survey::Survey;
use gsp_core::numeric::statistics::{mean, root_mean_square};
use serde::Deserialize;

/// 2 / α for a 95% interval, with which the true quantiles score best.
const MISS_PENALTY: f64 = 40.0;

/// What a method says of every node, ours or a peer's.
#[derive(Deserialize)]
pub struct Prediction {
    pub read: Vec<usize>,
    pub mean: Vec<f64>,
    /// The 95% interval for a new reading.
    pub intervals: Vec<(f64, f64)>,
}

/// Averages over the nodes that were not read.
#[derive(Clone, Copy)]
pub struct Scores {
    /// The root mean square error.
    pub error: f64,
    pub interval_score: f64,
    /// The share of fresh readings that fall in their intervals.
    pub coverage: f64,
    /// The share of lower bounds below zero.
    pub below_zero: f64,
}

impl Prediction {
    pub fn scores(&self, survey: &Survey) -> Scores {
        let unread: Vec<usize> =
            (0..survey.node_count()).filter(|node| !self.read.contains(node)).collect();
        let judged = || unread.iter().map(|&node| (self.intervals[node], survey.fresh[node]));
        let interval_scores: Vec<f64> =
            judged().map(|(interval, value)| interval_score(interval, value)).collect();
        Scores {
            error: root_mean_square(
                unread.iter().map(|&node| self.mean[node] - survey.truth[node]),
            ),
            interval_score: mean(&interval_scores),
            coverage: share(
                judged().map(|((lower, upper), value)| (lower..=upper).contains(&value)),
            ),
            below_zero: share(judged().map(|((lower, _), _)| lower < 0.0)),
        }
    }
}

/// The interval's width, plus a penalty for how far it misses: Gneiting and Raftery, "Strictly
/// Proper Scoring Rules, Prediction, and Estimation" (2007).
fn interval_score((lower, upper): (f64, f64), value: f64) -> f64 {
    let miss = (lower - value).max(value - upper).max(0.0);
    upper - lower + MISS_PENALTY * miss
}

/// The share of `facts` that hold.
pub fn share(facts: impl Iterator<Item = bool>) -> f64 {
    mean(&facts.map(f64::from).collect::<Vec<_>>())
}

/// Our figure over the peer's, or as it is where no peer ran.
pub fn relative(ours: f64, peer: Option<f64>) -> f64 {
    peer.map_or(ours, |peer| ours / peer)
}

#[cfg(test)]
mod tests {
    use super::*;
    use gsp_core::Points;

    #[test]
    fn the_interval_score_is_the_width_plus_forty_times_the_miss() {
        assert_eq!(interval_score((1.0, 3.0), 2.5), 2.0);
        assert_eq!(interval_score((1.0, 3.0), 3.0), 2.0);
        assert_eq!(interval_score((1.0, 3.0), 3.5), 22.0);
        assert_eq!(interval_score((1.0, 3.0), 0.0), 42.0);
        assert_eq!(interval_score((f64::NEG_INFINITY, f64::INFINITY), 0.0), f64::INFINITY);
    }

    #[test]
    fn the_true_quantiles_score_best() {
        // Uniform from -1 to 1, whose central 95% ends at ±0.95.
        let values = || (-1000..=1000).map(|step| f64::from(step) / 1000.0);
        let total =
            |end: f64| values().map(|value| interval_score((-end, end), value)).sum::<f64>();
        assert!(total(0.95) < total(0.94));
        assert!(total(0.95) < total(0.96));
    }

    #[test]
    fn unread_nodes_are_scored_on_the_truth_and_their_intervals_on_fresh_readings() {
        let survey = Survey {
            points: Points::planar(&[[0.0, 0.0], [1.0, 0.0], [2.0, 0.0]]).unwrap(),
            readings: vec![9.0; 3],
            truth: vec![1.0, 50.0, 2.0],
            fresh: vec![0.0, 50.0, 5.0],
        };
        let prediction = Prediction {
            read: vec![1],
            mean: vec![2.0, 0.0, 9.0],
            intervals: vec![(0.0, 2.0), (-1.0, 1.0), (-2.0, 4.0)],
        };
        let scores = prediction.scores(&survey);
        assert_eq!(scores.error, 5.0);
        assert_eq!(scores.interval_score, (2.0 + 46.0) / 2.0);
        assert_eq!(scores.coverage, 0.5);
        assert_eq!(scores.below_zero, 0.5);
    }
}
