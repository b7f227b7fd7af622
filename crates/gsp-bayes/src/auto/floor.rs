//! Whether a quantity looks like an amount, which cannot be negative.
//!
//! Concentrations and rain pile up against zero: they hold zeros or non-detects, or have a long tail
//! upwards. Temperatures that happen to be positive do neither, and may fall below their lowest reading.

use gsp_core::numeric::statistics::{extremes, skewness};
use gsp_core::{Observation, Relation, Tail, Transform};

/// The least skewness that counts, and how many of its standard errors √(6/n) it must be.
const LEAST_SKEWNESS: f64 = 0.5;
const STANDARD_ERRORS: f64 = 2.0;

/// What some values say about a floor at zero.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Signs {
    has_negative: bool,
    piles_up: bool,
}

impl Signs {
    pub fn of(values: &[f64]) -> Self {
        let (least, _) = extremes(values.iter().copied());
        let by_chance = STANDARD_ERRORS * (6.0 / values.len() as f64).sqrt();
        let is_skewed = skewness(values) > by_chance.max(LEAST_SKEWNESS);
        Self { has_negative: least < 0.0, piles_up: least == 0.0 || is_skewed }
    }

    /// What spikes say: they are no tail of the field, but a negative one rules a floor out.
    pub fn of_spikes(mut values: impl Iterator<Item = f64>) -> Self {
        Self { has_negative: values.any(|value| value < 0.0), piles_up: false }
    }

    /// A reading below a limit of detection counts as a zero does.
    pub fn of_readings(readings: &[Observation]) -> Self {
        let signs = Self::of(&Vec::from_iter(readings.iter().map(|reading| reading.value)));
        let has_non_detect = readings.iter().any(|reading| reading.relation == Relation::Below);
        Self { piles_up: signs.piles_up || has_non_detect, ..signs }
    }

    /// The evidence finds a tail in fewer readings than their skewness shows it. A logarithm counts
    /// if its pole is nearer to the least reading than half their range.
    pub fn of_transform(transform: Transform, values: &[f64]) -> Self {
        let (least, most) = extremes(values.iter().copied());
        let is_strong = |(tail, pole)| tail == Tail::Upper && least - pole < 0.5 * (most - least);
        Self { has_negative: false, piles_up: transform.pole().is_some_and(is_strong) }
    }

    pub fn and(self, other: Self) -> Self {
        Self {
            has_negative: self.has_negative || other.has_negative,
            piles_up: self.piles_up || other.piles_up,
        }
    }

    pub fn show_a_floor(self) -> bool {
        self.piles_up && !self.has_negative
    }
}
