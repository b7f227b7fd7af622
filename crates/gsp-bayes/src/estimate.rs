//! The distribution of the signal at each of some targets.

use crate::marginal::{LEAST_WORK, Marginal, Warp};
use crate::{Error, Standing, student};
use foldhash::HashMap;
use gsp_core::numeric::check;
use gsp_core::numeric::statistics::root_mean_square;
use rayon::prelude::*;

/// The probability of lying below the upper end of the 95% interval.
const UPPER_PROBABILITY: f64 = 0.975;
/// Halvings of an angle that leave a probability good to about twelve digits.
const BISECTIONS: usize = 44;

/// The value at each target, with error bars. Targets are numbered as they were asked about, which
/// for all nodes is by node.
///
/// While nothing tells the scale, every target has the readings' common value and infinite error
/// bars.
#[derive(Clone, Debug, PartialEq)]
pub struct Estimate {
    pub(crate) marginals: Vec<Marginal>,
    warp: Warp,
    freedom: f64,
    /// The upper end of the 95% interval, in scales.
    reach: f64,
    mean: Vec<f64>,
    sd: Vec<f64>,
    pub(crate) doubts: HashMap<usize, Standing>,
}

impl Estimate {
    pub(crate) fn new(marginals: Vec<Marginal>, warp: Warp, freedom: f64) -> Self {
        let moments =
            marginals.par_iter().with_min_len(LEAST_WORK).map(|at| (at.mean(warp), at.sd(warp)));
        let (mean, sd) = moments.unzip();
        let reach = student::quantile(UPPER_PROBABILITY, freedom);
        Self { marginals, warp, freedom, reach, mean, sd, doubts: HashMap::default() }
    }

    /// The posterior mean of the signal, in the readings' unit.
    pub fn mean(&self) -> &[f64] {
        &self.mean
    }

    /// The posterior standard deviation of the signal.
    pub fn sd(&self) -> &[f64] {
        &self.sd
    }

    /// The 95% interval for a new reading at a target, noise included. It holds the mean even where
    /// that is all in a tail, as at a place that is almost surely dry.
    ///
    /// # Panics
    /// If there is no such target.
    pub fn interval(&self, target: usize) -> (f64, f64) {
        let end = |deviate| self.marginals[target].reading(self.warp, deviate);
        (end(-self.reach).min(self.mean[target]), end(self.reach).max(self.mean[target]))
    }

    /// At each target, the value below which the signal lies with this `probability`.
    pub fn quantiles(&self, probability: f64) -> Result<Vec<f64>, Error> {
        let is_inside = probability > 0.0 && probability < 1.0;
        check::that(is_inside, "a probability", probability, "above 0 and below 1")?;
        let deviate = student::quantile(probability, self.freedom);
        Ok(self.at_each(|marginal| marginal.signal(self.warp, deviate)))
    }

    /// At each target, the probability that the signal exceeds `limit`.
    pub fn probabilities_above(&self, limit: f64) -> Result<Vec<f64>, Error> {
        check::value("the limit", limit)?;
        if self.sd.iter().any(|sd| sd.is_infinite()) {
            return Err(Error::NoScale);
        }
        let probability = |marginal: &Marginal| {
            // The signal grows with the deviate, whose arctangent has a finite range.
            let mut low = -std::f64::consts::FRAC_PI_2;
            let mut high = std::f64::consts::FRAC_PI_2;
            for _ in 0..BISECTIONS {
                let middle = 0.5 * (low + high);
                if marginal.signal(self.warp, middle.tan()) > limit {
                    high = middle;
                } else {
                    low = middle;
                }
            }
            student::probability_above(high.tan(), self.freedom)
        };
        Ok(self.at_each(probability))
    }

    /// Why a reading of the target is in doubt, if one is.
    pub fn flag(&self, target: usize) -> Option<&'static str> {
        self.doubts.get(&target)?.doubt()
    }

    /// The root mean square error that the model expects of the mean, over all targets.
    pub fn expected_error(&self) -> f64 {
        root_mean_square(self.sd.iter().copied())
    }

    fn at_each(&self, answer: impl Fn(&Marginal) -> f64 + Send + Sync) -> Vec<f64> {
        self.marginals.par_iter().with_min_len(LEAST_WORK).map(answer).collect()
    }
}
