//! The slopes b and the amplitude σ, integrated out. O(p³) for p features.
//!
//! With A = K_SS + D, slopes of prior variance σ² T and a flat prior on the constant,
//!
//! ```text
//! M = T⁻¹ + Xᵀ A⁻¹ X      b = M⁻¹ Xᵀ A⁻¹ y      q = yᵀ A⁻¹ y − bᵀ M b
//! ln evidence = −½ (ln det A + ln det T M + ν ln q) + constant
//! ```
//!
//! and σ² is q / χ² on ν degrees of freedom. Past records add a few to ν, and their scale to q.

use super::conditioning::Summary;
use super::data::Data;
use super::features::Features;
use super::hypothesis::Hypothesis;
use faer::{Mat, MatRef};
use gsp_core::numeric::dense;

/// How many readings the past records' amplitude is worth.
const PAST_FREEDOM: f64 = 4.0;

#[derive(Clone, Debug)]
pub(super) struct Trend {
    /// T^½, with 1 for a flat prior.
    roots: Vec<f64>,
    /// The Cholesky factor of T^½ M T^½ by rows, and below it a row for y.
    factor: Vec<f64>,
    pub log_evidence: f64,
    /// ν
    pub freedom: f64,
    /// q / ν, the estimate of σ².
    pub amplitude: f64,
}

impl Trend {
    pub fn new(
        summary: &Summary,
        hypothesis: Hypothesis,
        features: &Features,
        data: &Data,
    ) -> Option<Self> {
        let flat = !data.sites.is_empty();
        let mut roots: Vec<f64> =
            features.axes.iter().map(|&axis| hypothesis.slope_variance(axis).sqrt()).collect();
        roots[0] =
            if flat { 1.0 } else { (features.level_variance * hypothesis.total_variance()).sqrt() };
        let (slopes, width) = (roots.len(), roots.len() + 1);
        let root = |j: usize| roots.get(j).copied().unwrap_or(1.0);
        // One row at a time: these matrices are too small for a call to a blocked kernel to pay.
        let (mut factor, mut log_determinant) = (vec![0.0; width * width], summary.log_determinant);
        let mut misfit = 0.0;
        for i in 0..width {
            for j in 0..=i {
                let known: f64 =
                    (0..j).map(|k| factor[i * width + k] * factor[j * width + k]).sum();
                let rest = root(i) * root(j) * summary.gram[i * width + j] - known;
                if j < i {
                    factor[i * width + j] = rest / factor[j * width + j];
                } else if i < slopes {
                    let pivot = rest + if i == 0 && flat { 0.0 } else { 1.0 };
                    factor[i * width + i] = pivot.sqrt();
                    log_determinant += pivot.ln();
                } else {
                    misfit = rest.max(1e-14 * summary.gram[i * width + i]);
                }
            }
        }
        misfit += data.scatter / hypothesis.noise();
        log_determinant += data.repeats * hypothesis.noise().ln();
        let mut freedom = summary.terms as f64 + data.repeats - f64::from(u8::from(flat));
        if features.has_history() {
            (freedom, misfit) =
                (freedom + PAST_FREEDOM, misfit + PAST_FREEDOM / hypothesis.total_variance());
            log_determinant += PAST_FREEDOM * hypothesis.total_variance().ln();
        }
        let misfit = misfit.max(f64::MIN_POSITIVE);
        let log_evidence = -0.5 * (log_determinant + freedom * misfit.ln());
        let amplitude = misfit / freedom.max(1.0);
        log_evidence.is_finite().then_some(Self { roots, factor, log_evidence, freedom, amplitude })
    }

    /// σ² for error bars. The few hypotheses kept were chosen to fit, at the price of about four
    /// degrees of freedom.
    pub fn cautious_amplitude(&self) -> f64 {
        self.amplitude * (1.0 + 4.0 / self.freedom.max(1.0))
    }

    fn lower(&self) -> MatRef<'_, f64> {
        let slopes = self.roots.len();
        MatRef::from_row_major_slice(&self.factor, slopes + 1, slopes + 1)
            .submatrix(0, 0, slopes, slopes)
    }

    /// b, or with standard normal `deviations` times σ, a draw of it.
    pub fn slopes(&self, deviations: impl IntoIterator<Item = f64>) -> Vec<f64> {
        let count = self.roots.len();
        let mut slopes = self.factor[count * (count + 1)..][..count].to_vec();
        slopes.iter_mut().zip(deviations).for_each(|(slope, deviation)| *slope += deviation);
        dense::backward(self.lower(), dense::column_mut(&mut slopes));
        slopes.iter().zip(&self.roots).map(|(slope, root)| slope * root).collect()
    }

    /// For rows R of features, the matrix whose Gram matrix is R M⁻¹ Rᵀ.
    pub fn whiten(&self, rows: MatRef<f64>) -> Mat<f64> {
        let mut inverse = dense::invert_lower(self.lower());
        inverse
            .col_iter_mut()
            .zip(&self.roots)
            .for_each(|(mut column, &root)| column *= faer::Scale(root));
        dense::times_lower_transposed(rows, inverse.as_ref())
    }
}
