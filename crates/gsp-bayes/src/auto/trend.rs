//! The slopes b and the amplitude σ, integrated out. O(p³) for p columns.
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
use super::design::Design;
use super::hypothesis::Hypothesis;
use super::packed::Packed;
use faer::{Mat, MatRef};
use gsp_core::numeric::dense;
use gsp_core::numeric::simd::dot;

/// How many readings the past records' amplitude is worth.
const PAST_FREEDOM: f64 = 4.0;
/// The few hypotheses kept were chosen to fit, at the price of about this many degrees of freedom.
const CHOICE_FREEDOM: f64 = 4.0;
/// The constant's variance before any reading and without a past, as a share of the total. It only
/// has to be large enough that the first pick is central.
const OPEN_LEVEL: f64 = 10.0;
/// The share of yᵀ A⁻¹ y below which q is rounding.
const LEAST_MISFIT: f64 = 1e-14;

#[derive(Clone, Debug)]
pub(super) struct Trend {
    /// T^½, with 1 for a flat prior.
    roots: Vec<f64>,
    /// G, the Cholesky factor of T^½ M T^½.
    factor: Packed,
    /// G⁻¹ T^½ Xᵀ A⁻¹ y
    projection: Vec<f64>,
    pub log_evidence: f64,
    /// ν
    pub freedom: f64,
    /// q / ν, the estimate of σ².
    pub amplitude: f64,
}

/// The readings whose trend is sought.
#[derive(Clone, Copy)]
pub(super) struct Subject<'a> {
    design: &'a Design,
    pub data: &'a Data,
    /// Their degrees of freedom, and how many corrections have taken away.
    freedom: f64,
    lost: f64,
    /// Which of the summary's columns after X is their y.
    version: usize,
}

impl<'a> Subject<'a> {
    /// `terms` are the sites that are summarised.
    pub fn new(design: &'a Design, data: &'a Data, terms: &[usize], version: usize) -> Self {
        let lost = data.lost_freedom(terms);
        Self { design, data, freedom: terms.len() as f64 - lost + data.repeats, lost, version }
    }
}

impl Trend {
    /// None if rounding defeats it.
    pub fn new(summary: &Summary, hypothesis: Hypothesis, subject: Subject) -> Option<Self> {
        let Subject { design, data, mut freedom, lost, version } = subject;
        let is_flat = !data.sites.is_empty();
        let roots = prior_deviations(design, hypothesis, is_flat);
        let mut factor = Packed::with_capacity(roots.len());
        let mut row = Vec::with_capacity(roots.len());
        for (i, own) in roots.iter().enumerate() {
            row.clear();
            row.extend(summary.row(i).iter().zip(&roots).map(|(entry, root)| own * root * entry));
            row[i] += if i == 0 && is_flat { 0.0 } else { 1.0 };
            factor.push(&mut row)?;
        }
        let of_values = summary.row(roots.len() + version);
        let square = of_values[roots.len() + version];
        let mut projection: Vec<f64> = of_values.iter().zip(&roots).map(|(a, b)| a * b).collect();
        factor.forward(&mut projection, 0);

        let mut misfit = (square - dot(&projection, &projection)).max(LEAST_MISFIT * square);
        let mut log_determinant = summary.log_determinant + factor.log_determinant(0);
        // The lost freedom belongs to the known variances' size, which is σ² times their factor.
        log_determinant -= lost * hypothesis.nugget().known.ln();
        if is_flat {
            freedom = (freedom - 1.0).max(0.0);
        }
        if data.repeats > 0.0 {
            let noise = hypothesis.nugget().noise;
            misfit += data.scatter / noise;
            log_determinant += data.repeats * noise.ln();
        }
        if design.has_history() {
            freedom += PAST_FREEDOM;
            misfit += PAST_FREEDOM / hypothesis.total_variance();
            log_determinant += PAST_FREEDOM * hypothesis.total_variance().ln();
        }
        let misfit = misfit.max(f64::MIN_POSITIVE);
        let log_evidence = -0.5 * (log_determinant + freedom * misfit.ln());
        let amplitude = misfit / freedom.max(1.0);
        let trend = Self { roots, factor, projection, log_evidence, freedom, amplitude };
        log_evidence.is_finite().then_some(trend)
    }

    /// σ² for error bars.
    pub fn cautious_amplitude(&self) -> f64 {
        self.amplitude * self.caution()
    }

    /// The factor by which that exceeds the estimate.
    pub fn caution(&self) -> f64 {
        1.0 + CHOICE_FREEDOM / self.freedom.max(1.0)
    }

    /// b
    pub fn slopes(&self) -> Vec<f64> {
        self.drawn_slopes([])
    }

    /// A draw of b, given standard normal `deviates` times σ.
    pub fn drawn_slopes(&self, deviates: impl IntoIterator<Item = f64>) -> Vec<f64> {
        let mut slopes = self.projection.clone();
        for (slope, deviate) in slopes.iter_mut().zip(deviates) {
            *slope += deviate;
        }
        dense::backward(self.factor.to_lower().as_ref(), dense::column_mut(&mut slopes));
        slopes.iter().zip(&self.roots).map(|(slope, root)| slope * root).collect()
    }

    /// The posterior mean of each slope's square.
    pub fn slope_squares(&self) -> Vec<f64> {
        let count = self.roots.len();
        let variances = dense::row_squares(&self.whiten(Mat::identity(count, count).as_ref()));
        let square = |(slope, variance): (&f64, f64)| slope * slope + self.amplitude * variance;
        self.slopes().iter().zip(variances).map(square).collect()
    }

    /// For rows R of X, the matrix whose Gram matrix is R M⁻¹ Rᵀ.
    pub fn whiten(&self, rows: MatRef<f64>) -> Mat<f64> {
        let mut inverse = dense::invert_lower(self.factor.to_lower().as_ref());
        for (mut column, &root) in inverse.col_iter_mut().zip(&self.roots) {
            column *= faer::Scale(root);
        }
        dense::times_lower_transposed(rows, inverse.as_ref())
    }
}

/// T^½
fn prior_deviations(design: &Design, hypothesis: Hypothesis, is_flat: bool) -> Vec<f64> {
    let level = design.baseline.as_ref().map_or(OPEN_LEVEL, |baseline| baseline.frame_variance);
    let constant = if is_flat { 1.0 } else { level * hypothesis.total_variance() };
    let others = design.group_of.iter().map(|&group| hypothesis.slope_variance(group));
    [constant].into_iter().chain(others).map(f64::sqrt).collect()
}
