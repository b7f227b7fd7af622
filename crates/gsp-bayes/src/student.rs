//! Student's t, which the unknown amplitude makes of every Gaussian.

use statrs::distribution::{Continuous, ContinuousCDF, Normal, StudentsT};

/// With more degrees of freedom than this, t is normal to four digits.
const MOST_FREEDOM: f64 = 1e4;
/// The variance that is given to a t with one degree of freedom, which has none.
const WIDEST_VARIANCE: f64 = 9.0;
/// Below this the normal distribution function underflows, and the hazard is its asymptote.
const FAR_TAIL: f64 = -30.0;

/// None where it is normal.
fn distribution(freedom: f64) -> Option<StudentsT> {
    StudentsT::new(0.0, 1.0, freedom.max(1.0)).ok().filter(|_| freedom <= MOST_FREEDOM)
}

/// The value with this `probability` of lying below it.
pub(crate) fn quantile(probability: f64, freedom: f64) -> f64 {
    match distribution(freedom) {
        Some(student) => student.inverse_cdf(probability),
        None => Normal::standard().inverse_cdf(probability),
    }
}

/// The probability of lying above `value`.
pub(crate) fn probability_above(value: f64, freedom: f64) -> f64 {
    match distribution(freedom) {
        Some(student) => student.sf(value),
        None => Normal::standard().sf(value),
    }
}

/// The t value as far into its tail as `normal` is into the normal's, by Wallace's approximation,
/// which holds far beyond where the distribution function can be inverted.
pub(crate) fn equivalent(normal: f64, freedom: f64) -> f64 {
    let freedom = freedom.max(2.0);
    (freedom * (normal * normal * (freedom - 1.5) / (freedom - 1.0).powi(2)).exp_m1()).sqrt()
}

/// The variance, continued to a finite value where it has none or next to none.
pub(crate) fn variance(freedom: f64) -> f64 {
    if freedom >= 3.0 { freedom / (freedom - 2.0) } else { WIDEST_VARIANCE / freedom.max(1.0) }
}

/// φ(z) / Φ(z) for the standard normal.
pub(crate) fn normal_hazard(z: f64) -> f64 {
    let normal = Normal::standard();
    if z < FAR_TAIL { -z - z.recip() } else { normal.pdf(z) / normal.cdf(z) }
}

#[cfg(test)]
mod tests {
    #[test]
    fn quantiles_match_the_tables() {
        for (freedom, tabled) in [(1.0, 12.706), (5.0, 2.571), (30.0, 2.042), (1e6, 1.960)] {
            assert!((super::quantile(0.975, freedom) - tabled).abs() < 1e-3, "{freedom}");
            assert!((super::probability_above(tabled, freedom) - 0.025).abs() < 1e-4, "{freedom}");
        }
        assert!((super::equivalent(1.96, 10.0) / 2.228 - 1.0).abs() < 0.005);
    }
}
