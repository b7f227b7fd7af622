//! The posterior (13)-(15), the predictive distribution (24) and the evidence (12).
//!
//! The N × N inverse of (15) is never formed. With K = V diag(k) Vᵀ the prior covariance, S the m
//! nodes read, ȳ their mean readings and D = diag(1 / (β · count)),
//!
//! ```text
//! A = K_SS + D      μ = K_·S A⁻¹ ȳ      C = K − K_·S A⁻¹ K_S·
//! ```
//!
//! Conditioning costs O(m²N) however many readings there are, and the variances O(mN²).

use super::{Hyperparameters, Prior, m_step};
use crate::Error;
use crate::tally::Tallies;
use faer::{Mat, MatRef};
use gsp_core::numeric::dense::{self, Cholesky};
use gsp_core::numeric::simd::dot;
use gsp_core::numeric::{check, random};
use std::f64::consts::TAU;
use std::sync::{Arc, OnceLock};

/// Readings, with what every choice of hyperparameters needs of them.
#[derive(Debug)]
pub(super) struct Observed {
    pub prior: Prior,
    pub tallies: Tallies,
    /// V_Sᵀ: a column for each node read.
    pub basis: Mat<f64>,
}

impl Prior {
    pub(super) fn observe(&self, tallies: &Tallies) -> Arc<Observed> {
        let (vectors, read) = (self.spectrum.vectors(), tallies.all());
        let basis = Mat::from_fn(vectors.ncols(), read.len(), |j, i| vectors[(read[i].node, j)]);
        Arc::new(Observed { prior: self.clone(), tallies: tallies.clone(), basis })
    }
}

/// The Gaussian posterior of the signal under fixed hyperparameters.
#[derive(Clone, Debug)]
pub struct Posterior {
    pub(super) observed: Arc<Observed>,
    pub(super) hyperparameters: Hyperparameters,
    /// k
    pub(super) prior_variances: Vec<f64>,
    /// D
    pub(super) noise: Vec<f64>,
    pub(super) factor: Cholesky,
    /// A⁻¹ ȳ
    pub(super) weights: Vec<f64>,
    /// V_Sᵀ A⁻¹ ȳ, which k turns into the mean's Fourier coefficients.
    pub(super) pull: Vec<f64>,
    log_evidence: f64,
    whitened: OnceLock<Mat<f64>>,
    variances: OnceLock<Vec<f64>>,
}

impl Posterior {
    pub(super) fn new(
        observed: Arc<Observed>,
        hyperparameters: Hyperparameters,
    ) -> Result<Self, Error> {
        let (read, beta) = (observed.tallies.all(), hyperparameters.beta);
        let prior_variances = observed.prior.variances(hyperparameters);
        let noise: Vec<f64> = read.iter().map(|tally| (beta * tally.count).recip()).collect();
        let mut among_read = dense::gram(
            scale_rows(&observed.basis, prior_variances.iter().map(|k| k.sqrt())).transpose(),
        );
        noise.iter().enumerate().for_each(|(i, noise)| among_read[(i, i)] += noise);
        let failed = gsp_core::Error::Numerical("conditioning with these hyperparameters");
        let factor = Cholesky::new(among_read).ok_or(failed.clone())?;
        let means: Vec<f64> = read.iter().map(|tally| tally.mean).collect();
        let weights = factor.solve(&means);
        let pull = dense::apply(observed.basis.as_ref(), &weights);

        // The density of the means, times that of the readings about them.
        let total = observed.tallies.total();
        let of_means = factor.log_determinant() + dot(&means, &weights);
        let about_means = beta * observed.tallies.squares()
            - (total - read.len() as f64) * beta.ln()
            + read.iter().map(|tally| tally.count.ln()).sum::<f64>();
        let log_evidence = -0.5 * (of_means + about_means + total * TAU.ln());
        if !log_evidence.is_finite() {
            return Err(failed.into());
        }
        let (whitened, variances) = Default::default();
        Ok(Self {
            observed,
            hyperparameters,
            prior_variances,
            noise,
            factor,
            weights,
            pull,
            log_evidence,
            whitened,
            variances,
        })
    }

    /// The hyperparameters conditioned on.
    pub fn hyperparameters(&self) -> Hyperparameters {
        self.hyperparameters
    }

    /// The natural logarithm of the evidence (12), constants included.
    pub fn log_evidence(&self) -> f64 {
        self.log_evidence
    }

    /// The mean (14).
    pub fn mean(&self) -> Vec<f64> {
        let coefficients: Vec<f64> =
            self.pull.iter().zip(&self.prior_variances).map(|(b, k)| b * k).collect();
        dense::apply(self.vectors(), &coefficients)
    }

    /// The diagonal of the covariance (15).
    pub fn variances(&self) -> &[f64] {
        self.variances.get_or_init(|| {
            let mut variances = vec![0.0; self.prior_variances.len()];
            for (j, k) in self.prior_variances.iter().enumerate() {
                let vector = self.observed.prior.spectrum.eigenvector(j);
                variances.iter_mut().zip(vector).for_each(|(variance, v)| *variance += k * v * v);
            }
            // At a node read precisely, D − D A⁻¹ D does not cancel as K − K A⁻¹ K does.
            let inverse = dense::invert_lower(self.factor.lower());
            let precise = |(i, (tally, &noise)): (usize, (&crate::tally::Tally, &f64))| {
                (noise < variances[tally.node])
                    .then(|| (tally.node, noise * (1.0 - noise * inverse.col(i).squared_norm_l2())))
            };
            let known: Vec<_> = self
                .observed
                .tallies
                .all()
                .iter()
                .zip(&self.noise)
                .enumerate()
                .filter_map(precise)
                .collect();
            for (variance, explained) in
                variances.iter_mut().zip(dense::row_squares(&self.explained()))
            {
                *variance = (*variance - explained).max(f64::EPSILON * *variance);
            }
            known.into_iter().for_each(|(node, variance)| variances[node] = variance.max(0.0));
            variances
        })
    }

    /// The mean and the variance (24) of a new reading at `node`.
    pub fn predictive(&self, node: usize) -> Result<(f64, f64), Error> {
        check::node(node, self.pull.len())?;
        let term = |j: usize| self.vectors()[(node, j)] * self.prior_variances[j] * self.pull[j];
        Ok((
            (0..self.pull.len()).map(term).sum(),
            self.variances()[node] + self.hyperparameters.beta.recip(),
        ))
    }

    /// One step of Algorithm 1: the hyperparameters that maximise (16) under this posterior.
    pub fn em_step(&self) -> Hyperparameters {
        let (mut energy, mut roughness, mut fitted) = (0.0, 0.0, 0.0);
        for (j, seen) in self.seen().into_iter().enumerate() {
            let k = self.prior_variances[j];
            let second_moment = (k * self.pull[j]).powi(2) + k * (1.0 - k * seen).max(0.0);
            energy += second_moment; // (18)
            roughness += self.observed.prior.roughness[j] * second_moment; // (19)
            fitted += k * seen;
        }
        let (alpha, gamma) = m_step::maximise(&self.observed.prior.roughness, energy, roughness);
        let (tallies, beta) = (&self.observed.tallies, self.hyperparameters.beta);
        let misfit = tallies.squares() + (self.misfit() + fitted) / beta; // (20)
        Hyperparameters {
            alpha,
            gamma,
            beta: if misfit > 0.0 { tallies.total() / misfit } else { beta },
        }
    }

    /// β Σ count · (ȳ − μ)² over the nodes read.
    pub(super) fn misfit(&self) -> f64 {
        self.noise.iter().zip(&self.weights).map(|(noise, weight)| noise * weight * weight).sum()
    }

    /// v_jᵀ A⁻¹ v_j for each frequency j.
    pub(super) fn seen(&self) -> Vec<f64> {
        dense::row_squares(self.whitened())
    }

    /// The whole covariance (15), in O(N³).
    pub(super) fn covariance(&self) -> Mat<f64> {
        let mut covariance = self.observed.prior.spectrum.matrix(&self.prior_variances);
        dense::add_gram(covariance.as_mut(), -1.0, self.explained().as_ref());
        dense::mirror(covariance.as_mut());
        covariance
            .diagonal_mut()
            .column_vector_mut()
            .copy_from(dense::column(self.variances()).col(0));
        covariance
    }

    /// The draw with this number: one from the prior, corrected by the kriging of its own misfit.
    pub(crate) fn sample(&self, number: usize, seed: u64) -> Vec<f64> {
        let mut stream = random::stream(seed, number as u64);
        let mut draw = |variance: &f64| variance.sqrt() * random::normal(&mut stream);
        let mut coefficients: Vec<f64> = self.prior_variances.iter().map(&mut draw).collect();
        let drawn = dense::apply(self.observed.basis.transpose(), &coefficients);
        let read = self.observed.tallies.all().iter().zip(drawn).zip(&self.noise);
        let misfit: Vec<f64> =
            read.map(|((tally, drawn), noise)| tally.mean - drawn - draw(noise)).collect();
        let pull = dense::apply(self.observed.basis.as_ref(), &self.factor.solve(&misfit));
        (0..pull.len()).for_each(|j| coefficients[j] += self.prior_variances[j] * pull[j]);
        dense::apply(self.vectors(), &coefficients)
    }

    fn vectors(&self) -> MatRef<'_, f64> {
        self.observed.prior.spectrum.vectors()
    }

    fn whitened(&self) -> &Mat<f64> {
        self.whitened.get_or_init(|| self.factor.whiten(self.observed.basis.as_ref()))
    }

    /// The matrix whose Gram matrix is K_·S A⁻¹ K_S·.
    fn explained(&self) -> Mat<f64> {
        dense::product(
            self.vectors(),
            scale_rows(self.whitened(), self.prior_variances.iter().copied()).as_ref(),
        )
    }
}

fn scale_rows(matrix: &Mat<f64>, factors: impl Iterator<Item = f64>) -> Mat<f64> {
    let (mut scaled, factors) = (matrix.clone(), factors.collect::<Vec<_>>());
    for j in 0..scaled.ncols() {
        scaled
            .col_as_slice_mut(j)
            .iter_mut()
            .zip(&factors)
            .for_each(|(entry, factor)| *entry *= factor);
    }
    scaled
}
