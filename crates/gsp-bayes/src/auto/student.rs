//! Student's t, which the unknown amplitude makes of every Gaussian.

use gsp_core::numeric::statistics::NORMAL_95;

/// The t value as far into its tail as `normal` is into the normal's, by Wallace's approximation.
pub(super) fn equivalent(normal: f64, freedom: f64) -> f64 {
    let freedom = freedom.max(2.0);
    (freedom * (normal * normal * (freedom - 1.5) / (freedom - 1.0).powi(2)).exp_m1()).sqrt()
}

/// The half-width of the central 95%.
pub(super) fn half_width(freedom: f64) -> f64 {
    const EXACT: [f64; 4] = [12.706, 4.303, 3.182, 2.776];
    EXACT
        .get((freedom as usize).saturating_sub(1))
        .copied()
        .unwrap_or_else(|| equivalent(NORMAL_95, freedom))
}

/// The variance, continued to a finite value where it has none.
pub(super) fn variance(freedom: f64) -> f64 {
    if freedom > 2.0 { freedom / (freedom - 2.0) } else { 9.0 / freedom.max(1.0) }
}

#[cfg(test)]
mod tests {
    #[test]
    fn half_widths_match_the_tables() {
        for (freedom, tabled) in [(5.0, 2.571), (10.0, 2.228), (30.0, 2.042), (1e6, 1.960)] {
            assert!((super::half_width(freedom) / tabled - 1.0).abs() < 0.005, "{freedom}");
        }
    }
}
