//! Running means.

/// Moves a `mean` as the last of `count` values does. A count that stops growing is a memory.
#[inline(always)]
pub(super) fn blend(mean: &mut f64, value: f64, count: f64) {
    *mean += (value - *mean) / count;
}

/// Counts one more, up to a `memory`, and returns the count.
#[inline(always)]
pub(super) fn count(counter: &mut f64, memory: f64) -> f64 {
    *counter = (*counter + 1.0).min(memory);
    *counter
}

/// The nearest value of at most this size.
#[inline(always)]
pub(super) fn clip(value: f64, size: f64) -> f64 {
    value.min(size).max(-size)
}
