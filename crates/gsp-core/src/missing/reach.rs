//! How far some values reach: where another reading of the same quantity would be no surprise.
//!
//! Codes are chosen to be absurd in size or in sign, so reach is a factor and never crosses zero.
//! A distance in deviations would not do: −99 is near concentrations that spread over 0 to 1800,
//! and 999 is far from pressures of 1013 ± 2.

use crate::numeric::statistics::median;

/// The factor that any value reaches. With more, a frost of −40 would vouch for −99.
const LEAST_FACTOR: f64 = 2.0;
/// The factor that a long tail reaches. With much more, 1800 would vouch for 9999.
const MOST_FACTOR: f64 = 4.0;
/// Few values say little of their tail, so n of them reach this much over n further.
const FEW_VALUES_BONUS: f64 = 4.0;
/// The interquartile ranges that a value reaches towards zero: Tukey's outer fence. Values that
/// spread widely leave gaps of a large factor there, and 99 in such a gap is a reading.
const INWARD_RANGES: f64 = 3.0;

/// Sound values of one quantity.
pub(super) struct Reach {
    values: Vec<f64>,
    median: f64,
    interquartile_range: f64,
}

impl Reach {
    /// None without any finite value.
    pub fn of(mut values: Vec<f64>) -> Option<Self> {
        values.retain(|value| value.is_finite());
        let last = values.len().checked_sub(1)?;
        // Both quartiles round inwards, so that one wild value among a few is neither of them.
        let place = last.div_ceil(4).min(last / 2);
        let lower = *values.select_nth_unstable_by(place, f64::total_cmp).1;
        let upper = *values.select_nth_unstable_by(last - place, f64::total_cmp).1;
        let median = median(&mut values);
        Some(Self { values, median, interquartile_range: upper - lower })
    }

    /// Whether some value reaches `code`.
    pub fn covers(&self, code: f64) -> bool {
        // Everything is mirrored so that the code is positive.
        let sign = code.signum();
        let size = code.abs();
        let mut floor = 0.0_f64;
        let mut below = 0.0_f64;
        let mut above = f64::INFINITY;
        for value in self.values.iter().map(|value| sign * value) {
            floor = floor.min(value);
            if value <= size {
                below = below.max(value);
            } else {
                above = above.min(value);
            }
        }
        let factor = self.factor(below - floor, sign * self.median - floor);
        let outward = below * factor;
        let inward = (above / factor).min(above - INWARD_RANGES * self.interquartile_range);
        size <= outward || size >= inward
    }

    /// A tail may go on by the factor by which its `end` already lies past the `middle`. Both are
    /// measured from zero, or from the other end if that is beyond zero, so values that spread
    /// evenly or symmetrically give two.
    fn factor(&self, end: f64, middle: f64) -> f64 {
        let least = LEAST_FACTOR + FEW_VALUES_BONUS / self.values.len() as f64;
        // `max` passes over the NaN of values that are all zero.
        (end / middle).max(least).min(MOST_FACTOR)
    }
}
