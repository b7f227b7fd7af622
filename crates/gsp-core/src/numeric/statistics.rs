//! Moments, order statistics and near-ties.

/// The median absolute value of a standard normal variable.
pub const NORMAL_MEDIAN_DEVIATION: f64 = 0.674_489_750_196_081_7;
/// The half-width of a standard normal variable's central 95%.
pub const NORMAL_95: f64 = 1.959_963_984_540_054;
/// Scores this close, relatively, are equal but for rounding.
const TIE: f64 = 1e-8;

/// The value with `share` of the others below it, rounding down. Reorders `values`; 0 if empty.
pub fn quantile(values: &mut [f64], share: f64) -> f64 {
    let Some(last) = values.len().checked_sub(1) else { return 0.0 };
    *values.select_nth_unstable_by((share * last as f64) as usize, f64::total_cmp).1
}

/// The median, which changes sign with the values. Reorders them; 0 if there are none.
pub fn median(values: &mut [f64]) -> f64 {
    let (lower, count) = (quantile(values, 0.5), values.len());
    if count % 2 == 1 || count == 0 {
        return lower;
    }
    0.5 * (lower + values[count / 2..].iter().copied().fold(f64::INFINITY, f64::min))
}

pub fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len().max(1) as f64
}

pub fn root_mean_square(values: impl IntoIterator<Item = f64>) -> f64 {
    let (count, sum) = values.into_iter().fold((0, 0.0), |(n, sum), v| (n + 1, sum + v * v));
    (sum / f64::from(count.max(1))).sqrt()
}

/// The index of the largest score; among near-ties the first, so that rounding decides nothing.
/// A score of minus infinity is never chosen.
pub fn first_best(scores: &[f64]) -> Option<usize> {
    // Four running maxima, so that each comparison need not wait for the last.
    let mut maxima = [f64::NEG_INFINITY; 4];
    for chunk in scores.chunks(4) {
        maxima
            .iter_mut()
            .zip(chunk)
            .for_each(|(best, &score)| *best = if score > *best { score } else { *best });
    }
    let best = maxima.into_iter().fold(f64::NEG_INFINITY, f64::max);
    let enough = if best.is_finite() { best - TIE * best.abs() } else { best };
    scores.iter().position(|&score| score >= enough && score > f64::NEG_INFINITY)
}

/// The least and the greatest value; infinite, and in the wrong order, if there are none.
pub fn extremes(values: impl IntoIterator<Item = f64>) -> (f64, f64) {
    let widen = |(least, most): (f64, f64), value: f64| (least.min(value), most.max(value));
    values.into_iter().fold((f64::INFINITY, f64::NEG_INFINITY), widen)
}

/// The root mean square distance of the values from their mean.
pub fn deviation(values: &[f64]) -> f64 {
    let centre = mean(values);
    root_mean_square(values.iter().map(|value| value - centre))
}

/// The third standardised moment; 0 if the values are all equal.
pub fn skewness(values: &[f64]) -> f64 {
    let centre = mean(values);
    let unit = deviation(values);
    if unit == 0.0 {
        return 0.0;
    }
    let cubes: f64 = values.iter().map(|value| ((value - centre) / unit).powi(3)).sum();
    cubes / values.len() as f64
}

/// The median of the values, and the distance from it within which `share` of them lie.
pub fn bulk(values: &[f64], share: f64) -> (f64, f64) {
    let mut values = values.to_vec();
    let centre = median(&mut values);
    for value in &mut values {
        *value = (*value - centre).abs();
    }
    (centre, quantile(&mut values, share))
}
