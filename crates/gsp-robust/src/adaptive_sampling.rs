//! Adaptive graph sampling, (27)-(28): the filter on every frequency, with small coefficients set to
//! zero, and the sensors chosen again whenever the support changes.
//!
//! ```text
//! s ← T_γ(s + μ Uᵀ D φ(y − U s))
//! ```
//!
//! A frame costs O(|S| N), and a change of support O(N |F|²).

use crate::error::{check_frame, check_step};
use crate::tuning::Deviation;
use crate::{Error, Loss, Start, sampling, start};
use gsp_core::numeric::simd::{add_scaled, dot};
use gsp_core::numeric::{check, dense};
use gsp_core::{Band, Reading, Spectrum};

/// The paper's step in Section 8.3.
const DEFAULT_STEP: f64 = 0.9;

/// What T_γ does to a coefficient s larger than γ. Smaller ones become zero.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Thresholding {
    /// Keeps it: equation (28).
    #[default]
    Hard,
    /// Moves it γ towards zero.
    Soft,
    /// Moves it γ² / |s| towards zero.
    Garrote,
}

impl Thresholding {
    /// T_γ(s).
    pub fn apply(self, coefficient: f64, threshold: f64) -> f64 {
        match self {
            _ if coefficient.abs() <= threshold => 0.0,
            Self::Hard => coefficient,
            Self::Soft => coefficient - threshold.copysign(coefficient),
            Self::Garrote => coefficient - threshold * threshold / coefficient,
        }
    }
}

/// The choices that define [`AdaptiveSampling`].
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct AdaptiveOptions {
    /// How much a residual counts.
    pub loss: Loss,
    /// μ, above 0 and below 2; if not given, the paper's 0.9.
    pub step: Option<f64>,
    /// γ; if not given, twice the deviation of a coefficient's update.
    pub threshold: Option<f64>,
    /// What happens to the coefficients above the threshold.
    pub thresholding: Thresholding,
    /// Where the estimate starts.
    pub start: Start,
}

/// A filter that finds the band as it goes, and says which nodes to read.
#[doc(alias = "AGS")]
#[derive(Clone, Debug)]
pub struct AdaptiveSampling {
    spectrum: Spectrum,
    whole: Band,
    options: AdaptiveOptions,
    coefficients: Vec<f64>,
    started: bool,
    support: Vec<usize>,
    /// Empty until it is asked for under the present support.
    wanted: Vec<usize>,
    deviation: Deviation,
}

impl AdaptiveSampling {
    /// Starts with an empty support, and so by asking for every node.
    pub fn new(spectrum: &Spectrum, options: AdaptiveOptions) -> Result<Self, Error> {
        let nodes = spectrum.node_count();
        check_step(options.step)?;
        check::non_negative("the threshold", options.threshold.unwrap_or(0.0))?;
        Ok(Self {
            spectrum: spectrum.clone(),
            whole: spectrum.band(&Vec::from_iter(0..nodes))?,
            options,
            coefficients: vec![0.0; nodes],
            started: options.start == Start::Zero,
            support: Vec::new(),
            wanted: Vec::new(),
            deviation: Deviation::new(nodes),
        })
    }

    /// Takes in the readings of one frame, whether or not they are the ones wanted.
    pub fn update(&mut self, readings: &[Reading]) -> Result<(), Error> {
        let nodes = self.coefficients.len();
        check_frame(readings, &mut vec![false; nodes])?;
        if readings.is_empty() {
            return Ok(());
        }
        if !self.started {
            let low = self.spectrum.band(&Vec::from_iter(0..(readings.len() / 3).clamp(1, 100)))?;
            self.coefficients[..low.bandwidth()].copy_from_slice(&start::fit(&low, readings));
            self.started = true;
        }
        let AdaptiveOptions { loss, step, threshold, thresholding, .. } = self.options;
        let mut scores: Vec<f64> = readings
            .iter()
            .map(|r| r.value - dot(self.whole.row(r.node), &self.coefficients))
            .collect();
        let deviation = self.deviation.update(&scores);
        loss.score_all(&mut scores, if loss.needs_unit(step) { deviation } else { 1.0 });
        let step = step.unwrap_or(DEFAULT_STEP);
        for (score, reading) in scores.iter().zip(readings) {
            add_scaled(&mut self.coefficients, step * score, self.whole.row(reading.node));
        }
        let threshold = threshold
            .unwrap_or(2.0 * step * deviation * (readings.len() as f64 / nodes as f64).sqrt());
        self.coefficients.iter_mut().for_each(|s| *s = thresholding.apply(*s, threshold));
        let support: Vec<usize> = (0..nodes).filter(|&j| self.coefficients[j] != 0.0).collect();
        if support != self.support {
            (self.support, self.wanted) = (support, Vec::new());
        }
        Ok(())
    }

    /// The nodes to read in the next frame: as many as the support has frequencies, by the greedy
    /// determinant. With an empty support it is every node, or the filter could never recover.
    pub fn wanted(&mut self) -> Result<&[usize], Error> {
        if self.wanted.is_empty() {
            self.wanted = match self.support.len() {
                0 => (0..self.coefficients.len()).collect(),
                count => sampling::max_determinant(&self.spectrum.band(&self.support)?, count)?,
            };
        }
        Ok(&self.wanted)
    }

    /// The indices of the frequencies in use.
    pub fn support(&self) -> &[usize] {
        &self.support
    }

    /// The estimate's Fourier coefficients.
    pub fn coefficients(&self) -> &[f64] {
        &self.coefficients
    }

    /// The estimate at every node; zero before the first reading.
    pub fn estimate(&self) -> Vec<f64> {
        dense::apply(self.spectrum.vectors(), &self.coefficients)
    }
}
