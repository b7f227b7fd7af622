//! Means over trials, with their standard errors.

use gsp_core::numeric::statistics::{mean, root_mean_square};
use std::fmt;

#[derive(Clone, Copy, Debug)]
pub struct Summary {
    pub mean: f64,
    pub deviation: f64,
    pub error: f64,
}

impl Summary {
    pub fn of(values: impl IntoIterator<Item = f64>) -> Self {
        let values: Vec<f64> = values.into_iter().collect();
        let (mean, count) = (mean(&values), values.len() as f64);
        let deviation = root_mean_square(values.iter().map(|value| value - mean))
            * (count / (count - 1.0)).sqrt();
        Self { mean, deviation, error: deviation / count.sqrt() }
    }

    /// The ratio of two means over the same trials.
    pub fn ratio(above: &[f64], below: &[f64]) -> Self {
        let ratio = mean(above) / mean(below);
        Self {
            mean: ratio,
            ..Self::of(above.iter().zip(below).map(|(a, b)| (a - ratio * b) / mean(below)))
        }
    }

    pub fn in_decibels(self) -> Self {
        let slope = 10.0 / std::f64::consts::LN_10 / self.mean;
        Self {
            mean: 10.0 * self.mean.log10(),
            deviation: slope * self.deviation,
            error: slope * self.error,
        }
    }

    /// By more than two standard errors.
    pub fn is_below(self, limit: f64) -> bool {
        self.mean + 2.0 * self.error < limit
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        // Two digits of the error, but no more than four of the mean.
        let digits = (1.0 - self.error.max(self.mean.abs() / 100.0).log10().floor()).clamp(0.0, 8.0)
            as usize;
        write!(formatter, "{:.digits$} ± {:.digits$}", self.mean, self.error)
    }
}

/// One quantity at the same places in every trial.
pub struct Curves {
    pub places: Vec<usize>,
    pub trials: Vec<Vec<f64>>,
}

impl Curves {
    /// Each trial's value at the place with this index.
    pub fn at(&self, index: usize) -> Vec<f64> {
        self.trials.iter().map(|trial| trial[index]).collect()
    }

    pub fn summaries(&self) -> impl Iterator<Item = (f64, Summary)> {
        self.places
            .iter()
            .enumerate()
            .map(|(index, &place)| (place as f64, Summary::of(self.at(index))))
    }

    pub fn means(&self) -> impl Iterator<Item = (f64, f64)> {
        self.summaries().map(|(place, summary)| (place, summary.mean))
    }

    pub fn decibels(&self) -> impl Iterator<Item = (f64, f64)> {
        self.summaries().map(|(place, summary)| (place, summary.in_decibels().mean))
    }

    /// Each trial's mean over a range of indices.
    pub fn over(&self, range: std::ops::Range<usize>) -> Vec<f64> {
        self.trials.iter().map(|trial| mean(&trial[range.clone()])).collect()
    }

    /// Each trial's mean over the last third.
    pub fn settled(&self) -> Vec<f64> {
        self.over(2 * self.places.len() / 3..self.places.len())
    }
}

pub fn listed<T>(items: impl IntoIterator<Item = T>, text: impl Fn(T) -> String) -> String {
    items.into_iter().map(text).collect::<Vec<_>>().join("; ")
}
