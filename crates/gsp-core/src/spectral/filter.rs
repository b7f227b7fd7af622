//! Spectral responses, and filtering without a spectrum.
//!
//! On [0, λmax], g(λ) ≈ Σ c_k T_k(2λ/λmax − 1), and T_{k+1}(x) = 2x T_k(x) − T_{k−1}(x) turns the
//! sum into one sparse product for each degree: O(degree · edges).

use crate::numeric::check;
use crate::{Error, SparseMatrix};
use rayon::prelude::*;
use std::f64::consts::PI;

/// The Butterworth response 1 / (1 + (λ / λc)^2n) of equation (2) of the sampling paper.
pub fn butterworth(frequency: f64, cutoff: f64, order: f64) -> f64 {
    1.0 / (1.0 + (frequency / cutoff).powf(2.0 * order))
}

/// A polynomial that stands in for a spectral response.
///
/// ```
/// use gsp_core::{Chebyshev, Graph, Laplacian};
///
/// let laplacian = Graph::from_edges(2, [(0, 1, 1.0)])?.laplacian(Laplacian::Combinatorial);
/// let heat = Chebyshev::new(|frequency| (-frequency).exp(), laplacian.eigenvalue_bound(), 20)?;
/// let spread = heat.filter(&laplacian, &[1.0, 0.0])?;
/// assert!((spread[0] - spread[1] - (-2f64).exp()).abs() < 1e-12);
/// # Ok::<(), gsp_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Chebyshev {
    coefficients: Vec<f64>,
    highest: f64,
}

impl Chebyshev {
    /// Interpolates `response` at the Chebyshev points between zero and `highest`, which must be no
    /// less than the largest eigenvalue of the matrices to be filtered with.
    pub fn new(response: impl Fn(f64) -> f64, highest: f64, degree: usize) -> Result<Self, Error> {
        check::non_negative("the highest frequency", highest)?;
        check::count("the degree", degree, 0, 10_000)?;
        let (points, highest) = (degree + 1, highest.max(f64::MIN_POSITIVE));
        let mut coefficients = vec![0.0; points];
        for point in 0..points {
            let x = (PI * (point as f64 + 0.5) / points as f64).cos();
            let gain = response(0.5 * highest * (1.0 + x));
            check::value("the response", gain)?;
            let (mut previous, mut current) = (x, 1.0);
            for coefficient in &mut coefficients {
                *coefficient += 2.0 * gain * current / points as f64;
                (previous, current) = (current, 2.0 * x * current - previous);
            }
        }
        coefficients[0] /= 2.0;
        Ok(Self { coefficients, highest })
    }

    /// The polynomial's value at a frequency between zero and the highest.
    pub fn response(&self, frequency: f64) -> f64 {
        let angle = (2.0 * frequency / self.highest - 1.0).clamp(-1.0, 1.0).acos();
        self.coefficients.iter().zip(0..).map(|(c, k)| c * (f64::from(k) * angle).cos()).sum()
    }

    /// Applies the polynomial of `laplacian` to `signal`, by Clenshaw's recurrence.
    pub fn filter(&self, laplacian: &SparseMatrix, signal: &[f64]) -> Result<Vec<f64>, Error> {
        const ROWS: usize = 2048;
        check::signal("the signal", signal, laplacian.size())?;
        let (mut newer, mut older) = (vec![0.0; signal.len()], vec![0.0; signal.len()]);
        for (k, coefficient) in self.coefficients.iter().enumerate().rev() {
            let twice = if k == 0 { 1.0 } else { 2.0 };
            let stretch = 2.0 / self.highest;
            let advance = |(chunk, rows): (usize, &mut [f64])| {
                for (i, entry) in (chunk * ROWS..).zip(rows) {
                    let mapped = stretch * laplacian.row_times(i, &newer) - newer[i];
                    *entry = coefficient * signal[i] + twice * mapped - *entry;
                }
            };
            older.par_chunks_mut(ROWS).enumerate().for_each(advance);
            std::mem::swap(&mut newer, &mut older);
        }
        Ok(newer)
    }
}
