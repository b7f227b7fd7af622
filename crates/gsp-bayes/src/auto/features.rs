//! The columns of X, and each node's own level and spread.

use super::field::Field;
use super::history::Past;
use super::hypothesis::{Axis, PATTERNS};
use crate::{AutoOptions, Error};
use faer::Mat;
use gsp_core::numeric::check;
use gsp_core::numeric::simd::dot;
use gsp_core::numeric::statistics::{mean, root_mean_square};

const MOST_COVARIATES: usize = 10;

/// How to read a covariate's overall slope from the slopes of its columns.
pub(super) struct Effect {
    pub name: String,
    pub terms: [(usize, f64); 2],
}

pub(super) struct Features {
    /// X, divided by each node's spread. The first column is the constant.
    pub columns: Mat<f64>,
    /// The axis that holds the prior variance of each column's slope.
    pub axes: Vec<usize>,
    /// The axes from [`PATTERNS`] on.
    pub groups: Vec<Axis>,
    pub first_covariate_axis: usize,
    /// The constant's prior variance before any reading, as a share of the total.
    pub level_variance: f64,
    pub effects: Vec<Effect>,
    past: Option<Past>,
}

impl Features {
    pub fn new(field: &Field, options: &AutoOptions) -> Result<Self, Error> {
        let nodes = field.node_count();
        check::count("the number of covariates", options.covariates.len(), 0, MOST_COVARIATES)?;
        let mut past = options
            .history
            .as_ref()
            .map(|history| Past::new(history, field, &options.covariates))
            .transpose()?;
        let mut features = Self {
            columns: Mat::ones(nodes, 1),
            axes: vec![PATTERNS],
            groups: Vec::new(),
            first_covariate_axis: 0,
            level_variance: past.as_ref().map_or(10.0, |past| past.level_variance),
            effects: Vec::new(),
            past: None,
        };
        match &mut past {
            Some(past) => {
                features.add(Axis::group(0.0, 0.8), std::mem::take(&mut past.patterns));
                // The contrast between nodes may be stronger or weaker than it was.
                features.add(Axis::group(0.0, 1.5), [standardised(past.levels.clone()).0]);
            }
            None => features.groups.push(Axis::ABSENT_GROUP),
        }
        // Allowing for a steady gradient also keeps the first picks from shunning the border.
        if let Some(coordinates) = field.coordinates() {
            features.add(Axis::group(0.0, 1.0), coordinates);
        }
        features.first_covariate_axis = PATTERNS + features.groups.len();
        for covariate in &options.covariates {
            check::signal("a covariate", &covariate.values, nodes)?;
            let (linear, deviation) = standardised(covariate.values.clone());
            // Ranks follow any monotone effect, and a few extreme values cannot rule them.
            let ranks = standardised(ranks(&covariate.values)).0;
            let (first, overlap) = (features.axes.len(), dot(&linear, &ranks) / nodes as f64);
            let unit = past.as_ref().map_or(1.0, |past| past.typical_spread) / deviation;
            features.effects.push(Effect {
                name: covariate.name.clone(),
                terms: [(first, unit), (first + 1, overlap * unit)],
            });
            features.add(Axis::group(-3.0, 2.0), [linear]);
            features.add(Axis::group(-1.0, 2.0), [ranks]);
        }
        if let Some(past) = &past {
            for mut column in features.columns.col_iter_mut() {
                (0..nodes).for_each(|i| column[i] *= past.typical_spread / past.spreads[i]);
            }
        }
        Ok(Self { past, ..features })
    }

    fn add(&mut self, axis: Axis, columns: impl IntoIterator<Item = Vec<f64>>) {
        for column in columns {
            self.columns.resize_with(column.len(), self.axes.len() + 1, |i, _| column[i]);
            self.axes.push(PATTERNS + self.groups.len());
        }
        self.groups.push(axis);
    }

    pub fn has_history(&self) -> bool {
        self.past.is_some()
    }

    pub fn level(&self, node: usize) -> f64 {
        self.past.as_ref().map_or(0.0, |past| past.levels[node])
    }

    pub fn spread(&self, node: usize) -> f64 {
        self.past.as_ref().map_or(1.0, |past| past.spreads[node])
    }

    /// The variance of the node's past level, in units of its spread squared.
    pub fn unknown_level(&self, node: usize) -> f64 {
        self.past.as_ref().map_or(0.0, |past| past.unknown_levels[node])
    }
}

/// The values with mean zero and deviation one, or all zero; and the deviation that they had.
fn standardised(mut values: Vec<f64>) -> (Vec<f64>, f64) {
    let first = values[0];
    values.iter_mut().for_each(|value| *value -= first);
    let centre = mean(&values);
    let deviation = root_mean_square(values.iter().map(|value| value - centre));
    let deviation = if deviation > 0.0 { deviation } else { 1.0 };
    (values.iter().map(|value| (value - centre) / deviation).collect(), deviation)
}

/// Twice the number of values below each, with equal values counting half.
fn ranks(values: &[f64]) -> Vec<f64> {
    let mut sorted = values.to_vec();
    sorted.sort_unstable_by(f64::total_cmp);
    let rank = |&value: &f64| {
        sorted.partition_point(|&v| v < value) + sorted.partition_point(|&v| v <= value)
    };
    values.iter().map(|value| rank(value) as f64).collect()
}
