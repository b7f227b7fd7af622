//! The numbers that loggers and file formats write for "no reading", with either sign: a row of
//! nines, a huge power of ten, or one of a short list.

use std::ops::RangeInclusive;

/// The limits of 16-bit integers, also counted in tenths and hundredths, and of 32-bit ones.
const INTEGER_LIMITS: [f64; 12] = [
    327.67,
    327.68,
    655.35,
    3276.7,
    3276.8,
    6553.5,
    32_767.0,
    32_768.0,
    65_535.0,
    2_147_483_647.0,
    2_147_483_648.0,
    4_294_967_295.0,
];
/// The custom of well logs, of Campbell's loggers and of climate archives.
const CUSTOMARY: [f64; 5] = [999.25, 6999.0, 7999.0, 7777.0, 8888.0];
/// The fill values of GRIB, netCDF and Surfer, and the largest single, short and in full.
const FILL_VALUES: [f64; 5] = [9.999e20, 9.969_21e36, 1.701_41e38, 3.4e38, 3.402_823_5e38];
/// The powers of ten that serve as fill values. Single precision holds no higher one.
const HUGE_POWERS: RangeInclusive<f64> = 1e20..=1e38;
/// What the rows of nines fall short of. One nine alone is too common a reading to be suspected.
const ABOVE_NINES: [f64; 8] = [1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9];
/// By how much they fall short: 99, 99.9, 99.99 and so on.
const SHORTFALLS: [f64; 7] = [1.0, 1e-1, 1e-2, 1e-3, 1e-4, 1e-5, 1e-6];
/// No code is smaller, which settles most values in one comparison.
const SMALLEST: f64 = 98.99;
/// The relative error of a number kept in single precision and printed with six digits.
const ROUNDING: f64 = 2e-6;
/// Positive numbers below this are everyday readings: a humidity of 99.9, a pressure of 999.9.
const EVERYDAY: f64 = 1e3;
/// So are whole ones below this: a price of 6999, a visibility of 9999.
const EVERYDAY_WHOLE: f64 = 1e4;

/// The code that `value` spells, perhaps after a trip through single precision.
pub(super) fn code_of(value: f64) -> Option<f64> {
    let size = value.abs();
    if size < SMALLEST {
        return None;
    }
    let code = if size < (1.0 - ROUNDING) * HUGE_POWERS.start() {
        nines(size).or_else(|| listed(size, &INTEGER_LIMITS)).or_else(|| listed(size, &CUSTOMARY))
    } else {
        huge_power(size).or_else(|| listed(size, &FILL_VALUES))
    };
    Some(code?.copysign(value))
}

/// Whether a code is likelier a reading when there is nothing to compare it with.
pub(super) fn is_everyday(code: f64) -> bool {
    let limit = if code.fract() == 0.0 { EVERYDAY_WHOLE } else { EVERYDAY };
    code > 0.0 && code < limit
}

fn nines(size: f64) -> Option<f64> {
    let power = ABOVE_NINES.into_iter().find(|&power| size < power)?;
    if size < (1.0 - ROUNDING) * (power - SHORTFALLS[0]) {
        return None;
    }
    // The rows of nines crowd together, so nothing looser than single precision tells them apart.
    let mut rows = SHORTFALLS.into_iter().map(|shortfall| power - shortfall);
    rows.find(|&row| row as f32 == size as f32)
}

fn huge_power(size: f64) -> Option<f64> {
    let power = 10f64.powf(size.log10().round());
    (HUGE_POWERS.contains(&power) && rounds_to(power, size)).then_some(power)
}

fn listed(size: f64, codes: &[f64]) -> Option<f64> {
    codes.iter().copied().find(|&code| rounds_to(code, size))
}

fn rounds_to(code: f64, size: f64) -> bool {
    (size - code).abs() <= ROUNDING * code
}
