//! The mean-square analysis of Section 5, with the appendices that the paper leaves out.
//!
//! Linearising φ about noise that is a mixture of Gaussians with weights p_k and variances s_k,
//!
//! ```text
//! d_i = E φ′ = Σ p_k (1 + s_k/c²)^−3/2          H = U_Fᵀ D diag(d) U_F
//! g_i = E φ² = Σ p_k s_k (1 + 2s_k/c²)^−3/2     G = U_Fᵀ D diag(g) U_F
//! MSD = μ² vec(G)ᵀ (I − Q)⁻¹ vec(I) = μ tr(G [H (2I − μH)]⁻¹)
//! ```
//!
//! The last form of (19) needs one eigendecomposition of H, O(|F|³), and then O(|F|) for each step.

use crate::loss::Kind;
use crate::{Error, Loss};
use faer::Mat;
use gsp_core::numeric::simd::dot;
use gsp_core::numeric::{check, dense};
use gsp_core::{Band, Noise};

/// The share of the MSD that the terms left out may make up: 0.2 dB.
const NEGLECTED: f64 = 0.05;

/// What the filter (9) will do with given sensors and noise.
///
/// ```
/// use gsp_robust::{Band, Graph, Loss, Noise, Theory, sampling};
///
/// let path = Graph::from_edges(30, (1..30).map(|node| (node - 1, node, 1.0)))?;
/// let band = Band::lowest(&path, 3)?;
/// let noise = Noise::gaussian(vec![0.01; 30])?.with_impulses(0.05, 1e4)?;
/// let theory = Theory::new(&band, &sampling::max_determinant(&band, 6)?, &noise, Loss::welsch(0.5)?)?;
/// let step = theory.step_for(1e-3)?;
/// assert!((theory.steady_state_msd(step)? / 1e-3 - 1.0).abs() < 1e-6);
/// # Ok::<(), gsp_robust::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Theory {
    /// A column of U_Fᵀ for each sensor.
    rows: Mat<f64>,
    mixtures: Vec<[(f64, f64); 2]>,
    /// 1 / c²
    curvature: f64,
    slopes: Vec<f64>,
    powers: Vec<f64>,
    /// Each eigenvalue of H, ascending, with G's diagonal in that basis.
    modes: Vec<(f64, f64)>,
    largest_step: f64,
}

/// Expectations of the score at `bias` plus noise.
#[derive(Default)]
pub(crate) struct Moments {
    mean: f64,
    pub slope: f64,
    pub square: f64,
}

impl Moments {
    pub fn new(mixture: [(f64, f64); 2], curvature: f64, bias: f64, more_variance: f64) -> Self {
        mixture.into_iter().fold(Self::default(), |sum, (probability, variance)| {
            let variance = variance + more_variance;
            let [once, twice] =
                [1.0, 2.0].map(|times| (1.0 + times * variance * curvature).recip());
            let exponent = bias * bias * curvature;
            let gain = probability * once.powf(1.5) * (-0.5 * exponent * once).exp();
            let square = probability
                * twice.powf(1.5)
                * (-exponent * twice).exp()
                * (variance + bias * bias * twice);
            Self {
                mean: sum.mean + gain * bias,
                slope: sum.slope + gain * (1.0 - exponent * once),
                square: sum.square + square,
            }
        })
    }
}

/// 1 / c², which is zero for the squared loss.
pub(crate) fn curvature(loss: Loss) -> Result<f64, Error> {
    match loss.0 {
        Kind::Squared => Ok(0.0),
        Kind::Welsch(scale) => Ok(scale.powi(-2)),
        Kind::SelfScaling | Kind::Power(_) => Err(Error::LossWithoutTheory),
    }
}

/// Σ weights_i u_i u_iᵀ
fn weighted_gram(rows: &Mat<f64>, weights: impl Fn(usize) -> f64) -> Mat<f64> {
    let weighted = Mat::from_fn(rows.nrows(), rows.ncols(), |j, i| rows[(j, i)] * weights(i));
    dense::product(weighted.as_ref(), rows.transpose())
}

impl Theory {
    /// Fails if the sensors cannot see the whole band.
    pub fn new(band: &Band, sensors: &[usize], noise: &Noise, loss: Loss) -> Result<Self, Error> {
        let (nodes, bandwidth, curvature) = (band.node_count(), band.bandwidth(), curvature(loss)?);
        check::length("the noise", noise.node_count(), nodes)?;
        let read = check::mask(sensors, nodes)?;
        let sensors: Vec<usize> = (0..nodes).filter(|&node| read[node]).collect();
        let rows = Mat::from_fn(bandwidth, sensors.len(), |j, i| band.row(sensors[i])[j]);
        let moments = (0..nodes).map(|node| Moments::new(noise.mixture(node), curvature, 0.0, 0.0));
        let (slopes, powers): (Vec<f64>, Vec<f64>) =
            moments.map(|moments| (moments.slope, moments.square)).unzip();
        let (rates, basis) = dense::eigen(weighted_gram(&rows, |i| slopes[sensors[i]]))?;
        let seen = rates.iter().filter(|&&rate| rate > 1e-12 * rates[bandwidth - 1]).count();
        if seen < bandwidth {
            return Err(Error::BandNotSeen { seen, bandwidth });
        }
        let turned =
            dense::product(weighted_gram(&rows, |i| powers[sensors[i]]).as_ref(), basis.as_ref());
        let modes = (0..bandwidth)
            .map(|k| (rates[k], dot(basis.col_as_slice(k), turned.col_as_slice(k))))
            .collect();

        // The analysis takes φ′ for its mean, and the error for small beside c. At a sensor of
        // leverage h these leave out a share of about μ h (Var φ′ + 3 g / c²) / 2d.
        let neglected = |&node: &usize| {
            let square_slope = noise.mixture(node).map(|(probability, variance)| {
                let ratio = variance * curvature / (1.0 + 2.0 * variance * curvature);
                probability * (1.0 - 2.0 * ratio).sqrt() * (1.0 - 2.0 * ratio + 3.0 * ratio * ratio)
            });
            let doubt = square_slope.iter().sum::<f64>() - slopes[node].powi(2)
                + 3.0 * powers[node] * curvature;
            dot(band.row(node), band.row(node)) * doubt / (2.0 * slopes[node])
        };
        let worst = sensors.iter().map(neglected).fold(0.0, f64::max);
        let largest_step = (NEGLECTED / (worst + 0.5 * NEGLECTED * rates[bandwidth - 1])).min(1.9);
        let mixtures = sensors.iter().map(|&node| noise.mixture(node)).collect();
        Ok(Self { rows, mixtures, curvature, slopes, powers, modes, largest_step })
    }

    /// The diagonal of 𝒟: d_i for every node.
    pub fn slopes(&self) -> &[f64] {
        &self.slopes
    }

    /// g_i for every node, of which G is made.
    pub fn score_powers(&self) -> &[f64] {
        &self.powers
    }

    /// The bound (22) of Theorem 2, 2 / λmax(H). It is too generous: with frequent impulses the
    /// filter diverges below it. Keep to [`Self::largest_step`].
    pub fn published_step_bound(&self) -> f64 {
        2.0 / self.modes[self.modes.len() - 1].0
    }

    /// The largest step at which what the theory leaves out is within about 0.2 dB.
    pub fn largest_step(&self) -> f64 {
        self.largest_step
    }

    /// The number of frames in which the slowest part of a small error shrinks by a factor e.
    pub fn time_constant(&self, step: f64) -> Result<f64, Error> {
        self.check(step)?;
        Ok(self
            .modes
            .iter()
            .map(|(rate, _)| -(1.0 - step * rate).abs().ln().recip())
            .fold(0.0, f64::max))
    }

    /// The steady-state mean square deviation (19) of Theorem 1, summed over the nodes.
    pub fn steady_state_msd(&self, step: f64) -> Result<f64, Error> {
        self.check(step)?;
        Ok(self.modes.iter().map(|(rate, drive)| step * drive / (rate * (2.0 - step * rate))).sum())
    }

    /// The largest step, and so the fastest filter, whose steady-state deviation is at most `msd`.
    pub fn step_for(&self, msd: f64) -> Result<f64, Error> {
        check::positive("the wanted deviation", msd)?;
        // The deviation over the step grows with the step, so this is an upper bound.
        let mut high = (msd
            / self.modes.iter().map(|(rate, drive)| 0.5 * drive / rate).sum::<f64>())
        .min(self.largest_step);
        let mut low = if self.steady_state_msd(high)? <= msd { high } else { 0.0 };
        while high - low > 1e-12 * high {
            let middle = 0.5 * (low + high);
            *(if self.steady_state_msd(middle)? <= msd { &mut low } else { &mut high }) = middle;
        }
        Ok(low)
    }

    /// The mean square deviation after each of `frames` frames, for a filter whose coordinates start
    /// `error` away from the truth.
    ///
    /// The error is taken to stay Gaussian, and its mean and covariance are carried through φ in
    /// closed form, so the curve allows for the slow start from an error near c.
    pub fn learning_curve(
        &self,
        step: f64,
        error: &[f64],
        frames: usize,
    ) -> Result<Vec<f64>, Error> {
        let (bandwidth, sensors) = self.rows.shape();
        self.check(step)?;
        check::signal("the starting error", error, bandwidth)?;
        check::memory(frames as f64, || format!("a curve of {frames} frames"))?;
        let (mut bias, mut covariance) = (error.to_vec(), Mat::zeros(bandwidth, bandwidth));
        let advance = |_| {
            let spread = dense::product(covariance.as_ref(), self.rows.as_ref());
            let at_sensor = |i: usize| {
                let (row, mixture) = (self.rows.col_as_slice(i), self.mixtures[i]);
                let variance = dot(row, spread.col_as_slice(i));
                let moments = Moments::new(mixture, self.curvature, dot(row, &bias), variance);
                // What is linear in the error is in the contraction already.
                let drive =
                    moments.square - moments.mean.powi(2) - moments.slope.powi(2) * variance;
                (moments.mean, moments.slope, drive.max(0.0))
            };
            let (means, slopes, drives): (Vec<f64>, Vec<f64>, Vec<f64>) =
                (0..sensors).map(at_sensor).collect();
            dense::add_product(
                dense::column_mut(&mut bias),
                -step,
                self.rows.as_ref(),
                dense::column(&means),
            );
            let mut contraction = weighted_gram(&self.rows, |i| -step * slopes[i]);
            (0..bandwidth).for_each(|j| contraction[(j, j)] += 1.0);
            let contracted = dense::product(contraction.as_ref(), covariance.as_ref());
            covariance = weighted_gram(&self.rows, |i| step * step * drives[i]);
            dense::add_product(covariance.as_mut(), 1.0, contracted.as_ref(), contraction.as_ref());
            dot(&bias, &bias) + (0..bandwidth).map(|j| covariance[(j, j)]).sum::<f64>()
        };
        Ok((0..frames).map(advance).collect())
    }

    fn check(&self, step: f64) -> Result<(), Error> {
        check::positive("the step", step)?;
        if step <= self.largest_step {
            Ok(())
        } else {
            Err(Error::BeyondTheory { step, largest: self.largest_step })
        }
    }
}
