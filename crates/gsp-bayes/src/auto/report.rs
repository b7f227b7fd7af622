//! What the default model has learned, in numbers and in words.

use super::hypothesis::PATTERNS;
use super::search::Member;
use super::{Auto, WildReading};
use crate::Error;
use gsp_core::numeric::brief;
use gsp_core::numeric::statistics::{mean, root_mean_square};
use serde::{Deserialize, Serialize};

/// What the default model has learned. Numbers are absent while nothing tells the scale.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct AutoReport {
    /// The prior that was built and its learned parameters, in plain sentences.
    pub summary: Vec<String>,
    /// The level that the signal varies about.
    pub mean: Option<f64>,
    /// The typical size of the smooth variation that the trend leaves.
    pub amplitude: Option<f64>,
    /// The typical deviation of a reading's noise.
    pub noise_sd: Option<f64>,
    /// The root mean square error in predicting each node read from the others, wild ones aside.
    pub leave_one_out_error: Option<f64>,
    /// The share of the variation put down to the patterns of the past records.
    pub history_share: Option<f64>,
    /// The change in the signal for one unit of each covariate.
    pub slopes: Vec<(String, f64)>,
    /// The readings that were weighed down.
    pub wild_readings: Vec<WildReading>,
}

impl Auto {
    pub fn report(&self, has_scale: bool) -> Result<AutoReport, Error> {
        if !has_scale {
            let why = "Nothing is learned yet: that takes two readings that differ.";
            return Ok(AutoReport {
                summary: vec![why.into()],
                wild_readings: self.wild.clone(),
                ..AutoReport::default()
            });
        }
        let (data, features, nodes) = (&self.fit.data, &self.features, self.all_nodes());
        let average = |of: &dyn Fn(&Member) -> f64| {
            self.fit.members.iter().map(|member| member.weight * of(member)).sum::<f64>()
        };
        let spread = root_mean_square(nodes.iter().map(|&node| features.spread(node)));
        let constant = average(&|member| member.trend.slopes([])[0]);
        let level = mean(
            &nodes
                .iter()
                .map(|&i| data.restore(features, i, constant * features.columns[(i, 0)]))
                .collect::<Vec<_>>(),
        );
        let amplitude = spread * average(&|member| member.trend.amplitude).sqrt();
        let noise =
            spread * average(&|member| member.trend.amplitude * member.hypothesis.noise()).sqrt();
        let share = |member: &Member| {
            member.hypothesis.slope_variance(PATTERNS) / member.hypothesis.total_variance()
        };
        let slope = |terms: [(usize, f64); 2]| {
            average(&|member| {
                terms.iter().map(|&(j, unit)| unit * member.trend.slopes([])[j]).sum()
            })
        };
        let mut report = AutoReport {
            summary: vec![self.field.describe(self.fit.best().hypothesis.shape())],
            mean: Some(level),
            amplitude: Some(amplitude),
            noise_sd: Some(noise),
            leave_one_out_error: self.leave_one_out_error()?,
            history_share: features.has_history().then(|| average(&share)),
            slopes: features
                .effects
                .iter()
                .map(|effect| (effect.name.clone(), slope(effect.terms)))
                .collect(),
            wild_readings: self.wild.clone(),
        };
        let (level, amplitude, noise) = (brief(level), brief(amplitude), brief(noise));
        let words = &mut report.summary;
        words.push(format!("Apart from any trend it varies by about {amplitude} around {level}, and a reading has noise of about {noise}."));
        words.extend(report.history_share.map(|share| {
            format!(
                "Patterns in the past records account for {:.0}% of the variation.",
                100.0 * share
            )
        }));
        words.extend(report.slopes.iter().map(|(name, slope)| {
            format!("It changes by {} for each unit of {name}.", brief(*slope))
        }));
        words.extend(report.leave_one_out_error.map(|error| {
            format!("A node that is left out is predicted to within about {}.", brief(error))
        }));
        Ok(report)
    }

    fn leave_one_out_error(&self) -> Result<Option<f64>, Error> {
        let (fit, features) = (&self.fit, &self.features);
        if fit.data.sites.len() < 3 {
            return Ok(None);
        }
        let wild: foldhash::HashSet<usize> = self.wild.iter().map(|wild| wild.node).collect();
        let residuals = self
            .left_out(fit)?
            .into_iter()
            .zip(&fit.data.nodes)
            .filter(|(_, node)| !wild.contains(node));
        Ok(Some(root_mean_square(
            residuals.map(|((residual, _), &node)| residual * features.spread(node)),
        )))
    }
}
