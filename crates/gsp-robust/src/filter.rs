//! The adaptive filter (9) in band coordinates: with x = U_F s,
//!
//! ```text
//! s ← s + μ U_Fᵀ D φ(y − U_F s)
//! ```
//!
//! A frame costs O(|S| |F|) and, in the gradient rule, allocates nothing. The other rules first
//! solve with an |F| × |F| matrix.

use crate::error::{check_frame, check_step};
use crate::sensors::Sensors;
use crate::tuning::{Deviation, Step};
use crate::{Error, Loss, Start, start};
use faer::Mat;
use gsp_core::numeric::dense::{self, Cholesky};
use gsp_core::numeric::simd::{add_scaled, dot};
use gsp_core::numeric::{check, statistics::mean};
use gsp_core::{Band, Graph, Reading};

/// How scores become an update.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Rule {
    /// Equation (9): WL-G, LMS or LMP, according to the loss.
    #[default]
    Gradient,
    /// The update is premultiplied by (U_Fᵀ D U_F)⁻¹, so that every frequency converges alike.
    #[doc(alias = "NLMS")]
    Normalised,
    /// Recursive least squares: Ψ ← βΨ + U_Fᵀ D W U_F and s ← s + Ψ⁻¹ U_Fᵀ D W e, where W holds
    /// the loss's weights φ(e) / e over the noise variances. It takes no step.
    #[doc(alias = "RLS")]
    Recursive {
        /// β, above 0 and at most 1; if not given, from the frames so far.
        forgetting: Option<f64>,
        /// The noise variance of each node; all the same if not given.
        variances: Option<Vec<f64>>,
    },
}

/// The choices that define a [`Filter`]. What is not given comes from the frames so far.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct FilterOptions {
    /// How much a residual counts.
    pub loss: Loss,
    /// How scores become an update.
    pub rule: Rule,
    /// μ, above 0 and below 2.
    pub step: Option<f64>,
    /// Where the estimate starts.
    pub start: Start,
}

/// An estimate of a bandlimited signal that follows a stream.
///
/// ```
/// use gsp_robust::{Band, Filter, Graph, Loss, Reading, sampling};
///
/// let path = Graph::from_edges(30, (1..30).map(|node| (node - 1, node, 1.0)))?;
/// let band = Band::lowest(&path, 3)?;
/// let truth = band.inverse_transform(&[5.0, 2.0, -1.0])?;
/// let sensors = sampling::max_determinant(&band, 6)?;
/// let frame: Vec<_> = sensors.iter().map(|&node| Reading { node, value: truth[node] }).collect();
///
/// let mut filter = Filter::new(band, Loss::welsch(1.5)?, 0.5)?;
/// for _ in 0..100 {
///     filter.update(&frame)?;
/// }
/// assert!((filter.estimate()[10] - truth[10]).abs() < 1e-3);
/// # Ok::<(), gsp_robust::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Filter {
    band: Band,
    options: FilterOptions,
    coefficients: Vec<f64>,
    started: bool,
    deviation: Deviation,
    step: Step,
    /// Ψ of the recursive rule.
    information: Mat<f64>,
    sensors: Sensors,
    /// The factor of the sensors' U_Fᵀ D U_F, for the normalised rule.
    normaliser: Option<Cholesky>,
    marks: Vec<bool>,
    residuals: Vec<f64>,
    gradient: Vec<f64>,
}

impl Filter {
    /// The filter (9) with the given loss and step, started from the first frame.
    pub fn new(band: Band, loss: Loss, step: f64) -> Result<Self, Error> {
        Self::with_options(
            band,
            FilterOptions { loss, step: Some(step), ..FilterOptions::default() },
        )
    }

    /// Any of the filters.
    pub fn with_options(band: Band, options: FilterOptions) -> Result<Self, Error> {
        let (nodes, width) = (band.node_count(), band.bandwidth());
        check_step(options.step)?;
        let mut information = Mat::new();
        if let Rule::Recursive { forgetting, variances } = &options.rule {
            let (step, forgetting) = (options.step, forgetting.unwrap_or(1.0));
            check::that(
                step.is_none(),
                "the step",
                step.unwrap_or(0.0),
                "left out of the recursive rule",
            )?;
            check::that(
                forgetting > 0.0 && forgetting <= 1.0,
                "the forgetting factor",
                forgetting,
                "above 0 and at most 1",
            )?;
            check::length(
                "the list of variances",
                variances.as_ref().map_or(nodes, Vec::len),
                nodes,
            )?;
            variances
                .iter()
                .flatten()
                .try_for_each(|&variance| check::positive("a variance", variance))?;
            information = Mat::zeros(width, width);
        }
        Ok(Self {
            coefficients: vec![0.0; width],
            started: options.start == Start::Zero,
            deviation: Deviation::new(nodes),
            step: Step::new(width),
            information,
            normaliser: None,
            sensors: Sensors::new(&band),
            marks: vec![false; nodes],
            residuals: vec![0.0; nodes],
            gradient: vec![0.0; width],
            band,
            options,
        })
    }

    /// A bandwidth for `sensors` nodes that report: one frequency for each component, and
    /// otherwise a third of the sensors, up to 100.
    pub fn default_bandwidth(graph: &Graph, sensors: usize) -> usize {
        (sensors / 3).min(100).max(graph.components().count()).min(graph.node_count())
    }

    /// Takes in the readings of one frame, from whichever nodes report.
    pub fn update(&mut self, readings: &[Reading]) -> Result<(), Error> {
        if !self.sensors.fit(readings) {
            check_frame(readings, &mut self.marks)?;
            self.sensors.gather(&self.band, readings);
            self.normaliser = None;
        }
        if readings.is_empty() {
            return Ok(());
        }
        if !std::mem::replace(&mut self.started, true) {
            self.coefficients = start::fit(&self.band, readings);
        }
        let mut unit = 1.0;
        let recursive = matches!(self.options.rule, Rule::Recursive { .. });
        if recursive || self.options.loss.needs_unit(self.options.step) {
            for (residual, reading) in self.residuals.iter_mut().zip(readings) {
                *residual = reading.value - dot(self.band.row(reading.node), &self.coefficients);
            }
            unit = self.deviation.update(&self.residuals[..readings.len()]);
        }
        if recursive {
            self.recursive_step(readings, unit);
            return Ok(());
        }
        self.sensors.gradient(
            readings,
            &self.coefficients,
            self.options.loss,
            unit,
            &mut self.gradient,
        );
        if self.options.rule == Rule::Normalised {
            self.normalise(readings);
        }
        let step = self.options.step.unwrap_or_else(|| self.step.update(&self.gradient));
        add_scaled(&mut self.coefficients, step, &self.gradient);
        Ok(())
    }

    /// The estimate's coordinates in the band.
    pub fn coefficients(&self) -> &[f64] {
        &self.coefficients
    }

    /// The estimate at every node; zero before the first reading.
    pub fn estimate(&self) -> Vec<f64> {
        dense::apply(self.band.vectors(), self.coefficients())
    }

    /// U_Fᵀ D W^½
    fn weighted_rows(&self, readings: &[Reading], weights: &[f64]) -> Mat<f64> {
        let roots: Vec<f64> = weights.iter().map(|weight| weight.sqrt()).collect();
        Mat::from_fn(self.band.bandwidth(), readings.len(), |j, i| {
            roots[i] * self.band.row(readings[i].node)[j]
        })
    }

    fn normalise(&mut self, readings: &[Reading]) {
        if self.normaliser.is_none() {
            let gram =
                dense::gram(self.weighted_rows(readings, &vec![1.0; readings.len()]).as_ref());
            self.normaliser = steady_factor(&gram, self.options.step.is_some());
        }
        if let Some(factor) = &self.normaliser {
            self.gradient = factor.solve(&self.gradient);
        }
    }

    fn recursive_step(&mut self, readings: &[Reading], unit: f64) {
        let Rule::Recursive { forgetting, variances } = &self.options.rule else { return };
        // A power's weight is infinite at zero.
        let sizes: Vec<f64> =
            self.residuals[..readings.len()].iter().map(|e| e.abs().max(1e-3 * unit)).collect();
        let mut weights = sizes.clone();
        self.options.loss.score_all(&mut weights, unit);
        for ((weight, size), reading) in weights.iter_mut().zip(sizes).zip(readings) {
            *weight /= size * variances.as_ref().map_or(1.0, |variances| variances[reading.node]);
        }
        let rows = self.weighted_rows(readings, &weights);
        let pulls: Vec<f64> =
            weights.iter().zip(&self.residuals).map(|(weight, e)| weight.sqrt() * e).collect();
        let gradient = dense::apply(rows.as_ref(), &pulls);
        // In the steady state, forgetting β moves as far as a normalised step of 1 − β.
        self.information *=
            faer::Scale(forgetting.unwrap_or_else(|| 1.0 - 0.8 * self.step.update(&gradient)));
        dense::add_gram(self.information.as_mut(), 1.0, rows.as_ref());
        if let Some(factor) = steady_factor(&self.information, forgetting.is_some()) {
            add_scaled(&mut self.coefficients, 1.0, &factor.solve(&gradient));
        }
    }
}

/// The factor of a matrix, with a ridge if the sensors barely see some of the band: solving exactly
/// would throw the estimate far along that part. A filter whose parameters are `as_given` keeps to
/// its formula for as long as that means anything.
fn steady_factor(matrix: &Mat<f64>, as_given: bool) -> Option<Cholesky> {
    let (size, worst) = (matrix.nrows(), if as_given { 1e5 } else { 5.0 });
    let typical = mean(&(0..size).map(|j| matrix[(j, j)]).collect::<Vec<_>>());
    let sound = |factor: &Cholesky| {
        dense::invert_lower(factor.lower()).squared_norm_l2() * typical < worst * size as f64
    };
    Cholesky::new(matrix.clone()).filter(sound).or_else(|| {
        Cholesky::new(matrix + Mat::<f64>::identity(size, size) * faer::Scale(0.1 * typical))
    })
}
