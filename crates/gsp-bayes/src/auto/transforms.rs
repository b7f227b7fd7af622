//! The transforms that compete, and the choice among them.
//!
//! Unless errors are stated they share A, so all are judged for the price of one hypothesis. The
//! evidence of each includes its Jacobian.

use super::conditioning::Evidence;
use super::data::Data;
use super::mixture::Mixture;
use super::trend::{Subject, Trend};
use crate::Error;
use gsp_core::numeric::statistics::{deviation, first_best};
use gsp_core::{Tail, Transform};

/// The logarithms' offsets, from hardly curved to a pole that nearly touches the readings.
const OFFSETS: [f64; 5] = [4.0, 1.6, 0.64, 0.25, 0.1];
/// The log evidence by which a logarithm must beat the identity. Any smooth field looks a little
/// skewed by chance, and there are ten logarithms to choose from.
const HANDICAP: f64 = 1.5;
/// More for the square of its place among the offsets. The likelihood overrates a pole near the
/// least reading, which then leaves no room for a lesser one.
const STRENGTH_HANDICAP: f64 = 1.0;

/// The identity, and then the logarithms of some readings.
pub(super) struct Transforms(Vec<Transform>);

impl Transforms {
    pub fn of(values: &[f64]) -> Self {
        let logarithms = |tail| Transform::logarithms(values, tail, &OFFSETS);
        Self([vec![Transform::IDENTITY], logarithms(Tail::Upper), logarithms(Tail::Lower)].concat())
    }

    /// The best if the values were independent, which is where the search starts.
    pub fn likeliest_for(&self, values: &[f64]) -> Transform {
        let log_evidence = |transform: &Transform| {
            let transformed: Vec<f64> =
                values.iter().map(|&value| transform.apply(value)).collect();
            -(values.len() as f64 - 1.0) * (deviation(&transformed) / deviation(values)).ln()
        };
        self.best(self.0.iter().map(log_evidence).collect())
    }

    /// The one most like a transform of nearly the same readings.
    pub fn nearest_to(&self, other: Transform) -> Transform {
        let closeness = |own: &Transform| match (own.pole(), other.pole()) {
            (Some((_, own)), Some((_, other))) => -(own - other).abs(),
            _ => f64::NEG_INFINITY,
        };
        self.0[first_best(&self.0.iter().map(closeness).collect::<Vec<_>>()).unwrap_or(0)]
    }

    /// The best under the best hypothesis of a mixture, whose search has used `evidence`.
    pub fn best_under(&self, mixture: &Mixture, evidence: &Evidence) -> Result<Transform, Error> {
        let design = &mixture.prior.design;
        let best = mixture.best();
        let nugget = best.hypothesis.nugget();
        let under = |&transform: &Transform| mixture.data.under(design, transform);
        let versions: Vec<Data> = self.0.iter().map(under).collect();
        let own_noise = mixture.data.variances(nugget);
        let terms = evidence.terms();
        let mut log_evidences = Vec::new();
        for alike in versions.chunk_by(|a, b| a.variances(nugget) == b.variances(nugget)) {
            let noise = alike[0].variances(nugget);
            let factor = best.factor.as_deref().filter(|_| noise == own_noise);
            let columns = Data::side_by_side(alike, design);
            let summary =
                evidence.summary(best.hypothesis.shape, noise, factor, columns.as_ref())?;
            for (version, data) in alike.iter().enumerate() {
                let subject = Subject::new(design, data, &terms, version);
                let gain = |trend: Trend| {
                    trend.log_evidence + data.log_jacobian(&terms) - best.trend.log_evidence
                };
                let trend = Trend::new(&summary, best.hypothesis, subject);
                log_evidences.push(trend.map_or(f64::NEG_INFINITY, gain));
            }
        }
        Ok(self.best(log_evidences))
    }

    fn best(&self, mut log_evidences: Vec<f64>) -> Transform {
        for (index, score) in log_evidences[1..].iter_mut().enumerate() {
            let strength = (index % OFFSETS.len()) as f64;
            *score -= HANDICAP + STRENGTH_HANDICAP * strength * strength;
        }
        self.0[first_best(&log_evidences).unwrap_or(0)]
    }
}
