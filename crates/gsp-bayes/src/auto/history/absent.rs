//! The past at every node.
//!
//! A node without records gets its level as any signal is estimated, and its patterns with the same
//! weights. Both come with their variances, which widen its interval.

use super::past::Past;
use crate::Error;
use crate::auto::covariates::Scale;
use crate::auto::design::{Baseline, Column, Group, Prior};
use crate::auto::interpolation;
use crate::auto::mixture::Mixture;
use faer::{Mat, MatRef};
use std::sync::Arc;

/// The baseline and the groups of columns that past records give.
pub(in crate::auto) struct Legacy {
    pub baseline: Baseline,
    pub groups: Vec<(Group, Vec<Column>)>,
}

impl Past {
    /// `timeless` is the prior without the past.
    pub fn everywhere(&self, timeless: &Arc<Prior>) -> Result<Legacy, Error> {
        let nodes = timeless.space.node_count();
        let mut absent = timeless.all_nodes();
        absent.retain(|node| self.present.binary_search(node).is_err());
        let mut levels = self.spread_over(nodes, &self.levels, 0.0);
        let mut level_variances = self.spread_over(nodes, &self.level_variances, 0.0);
        let mut fit = None;
        if !absent.is_empty() {
            let fit = fit.insert(interpolation::fit(timeless, &self.present, &self.levels)?);
            // However well the levels agree, a node may differ by as much as it varies.
            let least = if fit.freedom() < 1.0 { self.frame_variance + 1.0 } else { 0.0 };
            for (&node, (mean, variance)) in
                absent.iter().zip(interpolation::predict(fit, &absent)?)
            {
                levels[node] = mean;
                level_variances[node] = variance.max(least * self.typical_spread.powi(2));
            }
        }
        let columns = |patterns: &Mat<f64>| self.columns(patterns.as_ref(), fit.as_ref(), &absent);
        let groups = vec![
            (Group::Patterns, columns(&self.patterns)?),
            (Group::Regions, columns(&self.regions)?),
            (Group::Contrast, vec![Column::from(Scale::of(&self.levels).apply(&levels))]),
        ];
        let baseline = Baseline {
            transform: self.transform,
            levels,
            spreads: self.spread_over(nodes, &self.spreads, self.typical_spread),
            typical_spread: self.typical_spread,
            level_variances,
            frame_variance: self.frame_variance,
        };
        Ok(Legacy { baseline, groups })
    }

    /// Patterns at every node, carried to the `absent` ones by the `fit` to the levels.
    fn columns(
        &self,
        patterns: MatRef<f64>,
        fit: Option<&Mixture>,
        absent: &[usize],
    ) -> Result<Vec<Column>, Error> {
        let nodes = self.present.len() + absent.len();
        let known = |j: usize| Vec::from_iter(patterns.col(j).iter().copied());
        let column = |j: usize| Column::from(self.spread_over(nodes, &known(j), 0.0));
        let mut columns: Vec<Column> = (0..patterns.ncols()).map(column).collect();
        let Some(fit) = fit else { return Ok(columns) };

        let posterior = fit.posterior(fit.best())?;
        let mut at_sites = Mat::zeros(fit.data.sites.len(), patterns.ncols());
        for (row, &node) in patterns.row_iter().zip(&self.present) {
            if let Some(place) = posterior.place(node) {
                at_sites.row_mut(place).copy_from(row);
            }
        }
        let (carried, errors) = posterior.interpolate(at_sites.as_ref(), absent)?;
        for (j, column) in columns.iter_mut().enumerate() {
            let variances = column.variances.insert(vec![0.0; nodes]);
            for (i, &node) in absent.iter().enumerate() {
                column.values[node] = carried[(i, j)];
                variances[node] = errors[j];
            }
        }
        Ok(columns)
    }

    /// Values of the present nodes in their places among all, and `otherwise` at the others.
    fn spread_over(&self, nodes: usize, values: &[f64], otherwise: f64) -> Vec<f64> {
        let mut everywhere = vec![otherwise; nodes];
        for (&node, &value) in self.present.iter().zip(values) {
            everywhere[node] = value;
        }
        everywhere
    }
}
