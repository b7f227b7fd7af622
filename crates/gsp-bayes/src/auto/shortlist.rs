//! The candidates for the next picks, with their covariances under the best hypothesis.
//!
//! While readings are few, one reading reaches far, and a few hundred nodes can stand for the whole
//! network: a pick then costs the same at any N. Once they are many its reach is short, so the
//! candidates are drawn from where the variance is high, and judged on every node.

use super::Auto;
use super::conditioning::{self, MOST_EXACT};
use super::data::{Data, local_variance};
use super::field::Outline;
use super::hypothesis::Hypothesis;
use super::trend::Trend;
use crate::Error;
use crate::planning::{Planner, Shortlist};
use gsp_core::numeric::selection::{Candidate, Pool};
use gsp_core::numeric::{dense, random};
use rand::RngExt;

const FEWEST_CANDIDATES: usize = 256;
/// The most entries of a block of covariances on every node.
const MOST_ENTRIES: usize = 32_000_000;

/// Up to `size` nodes of positive merit, ascending, drawn without replacement in proportion to
/// its cube. The draws are the same each time.
pub(super) fn draw_by_merit(merits: &[f64], size: usize) -> Vec<usize> {
    let (mut stream, top) = (random::stream(5, 0), merits.iter().copied().fold(0.0, f64::max));
    let wait = |(node, merit): (usize, &f64)| {
        ((stream.random::<f64>() / (merit / top).powi(3)) as f32, node)
    };
    let mut waits: Vec<_> =
        merits.iter().enumerate().map(wait).filter(|&(_, node)| merits[node] > 0.0).collect();
    if waits.len() > size {
        waits.select_nth_unstable_by(size, |a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
    }
    let mut nodes: Vec<usize> = waits.into_iter().take(size).map(|(_, node)| node).collect();
    nodes.sort_unstable();
    nodes
}

impl Auto {
    /// The best hypothesis with its data and trend, once the `pending` nodes are read too.
    ///
    /// The covariates' slopes are taken as known. Otherwise picks chase a covariate's extremes,
    /// which is just where a straight line is least to be trusted.
    fn after(&mut self, pending: &[usize]) -> Result<(Hypothesis, Data, Trend), Error> {
        let (best, data) = (self.fit.best(), self.fit.data.with_pending(&self.features, pending));
        let hypothesis = best.hypothesis.without_groups_from(self.features.first_covariate_axis);
        if pending.is_empty() && hypothesis == best.hypothesis {
            return Ok((hypothesis, data, best.trend.clone()));
        }
        let mut factors = conditioning::Factors::default();
        let judge =
            |summary: &_, hypothesis| Trend::new(summary, hypothesis, &self.features, &data);
        let trend = factors
            .evaluate(
                &mut self.field,
                &data,
                data.columns(&self.features).as_ref(),
                &[hypothesis],
                judge,
            )
            .remove(0);
        Ok((hypothesis, data, trend.ok_or(gsp_core::Error::Numerical("conditioning"))?))
    }

    fn variances_under(
        &self,
        hypothesis: Hypothesis,
        data: &Data,
        trend: &Trend,
    ) -> Result<Vec<f64>, Error> {
        let (mut means, mut variances) =
            self.smooth_part(hypothesis, trend, data, &self.all_nodes())?;
        self.add_local(hypothesis, data, &mut means, &mut variances);
        Ok(variances
            .iter()
            .enumerate()
            .map(|(node, variance)| variance * self.features.spread(node).powi(2))
            .collect())
    }
}

/// Every node, with the candidates first.
fn everywhere(mut rows: Vec<usize>, nodes: usize) -> Outline {
    let (candidates, sorted) = (rows.len(), rows.clone());
    rows.extend((0..nodes).filter(|node| sorted.binary_search(node).is_err()));
    Outline { rows, weights: vec![1.0; nodes], candidates }
}

impl Planner for Auto {
    fn variances(&mut self, pending: &[usize]) -> Result<Vec<f64>, Error> {
        let (hypothesis, data, trend) = self.after(pending)?;
        self.variances_under(hypothesis, &data, &trend)
    }

    fn shortlist(
        &mut self,
        pending: &[usize],
        costs: &[f64],
        wanted: usize,
        only: Option<usize>,
    ) -> Result<Shortlist, Error> {
        let (hypothesis, data, trend) = self.after(pending)?;
        let (nodes, read) = (costs.len(), data.sites.len());
        let (mut outline, mut picks);
        if read <= MOST_EXACT {
            picks = wanted.min(100 + read);
            outline = self.field.outline(
                (5 * (read + picks) / 2).next_power_of_two().clamp(FEWEST_CANDIDATES, 2048),
                costs,
            );
            if let Some(node) = only {
                self.field.prepare(hypothesis.shape(), &outline.rows[..outline.candidates])?;
                outline.rows.insert(0, node);
                // The outline already stands for this node too.
                outline.weights.insert(0, 1e-9);
                outline.candidates = 1;
            }
        } else {
            let size =
                (4 * wanted).clamp(FEWEST_CANDIDATES, 1024).min(MOST_ENTRIES / nodes).max(16);
            let merits = || {
                Ok::<Vec<f64>, Error>(
                    self.variances_under(hypothesis, &data, &trend)?
                        .iter()
                        .zip(costs)
                        .map(|(variance, cost)| variance.max(f64::MIN_POSITIVE) / cost)
                        .collect(),
                )
            };
            outline = everywhere(
                only.map_or_else(
                    || merits().map(|merits| draw_by_merit(&merits, size)),
                    |node| Ok(vec![node]),
                )?,
                nodes,
            );
            picks = size / 4;
        }
        if only.is_some() {
            picks = 1;
        }
        let Outline { rows, weights, candidates } = outline;
        if read <= MOST_EXACT {
            self.field.prepare(hypothesis.shape(), &rows[..candidates])?;
        }

        let columns = data.columns(&self.features);
        let (mut block, mut carried) =
            self.condition(hypothesis, &data)?.covariance(&rows, candidates, columns.as_ref())?;
        let of_trend = trend.whiten(self.not_carried(&mut carried, &rows));
        dense::add_product(
            block.as_mut(),
            1.0,
            of_trend.as_ref(),
            of_trend.subrows(0, candidates).transpose(),
        );
        let spreads: Vec<f64> = rows.iter().map(|&node| self.features.spread(node)).collect();
        if self.features.has_history() {
            faer::zip!(&mut block)
                .for_each_with_index(|i, j, faer::unzip!(entry)| *entry *= spreads[i] * spreads[j]);
        }
        let candidate = |(row, &node): (usize, &usize)| {
            let noise = match data.place_of(node).map(|place| data.sites[place]) {
                // Another reading of a node averages down its noise, but not what is the node's own.
                Some(site) => {
                    let (before, after) =
                        (site.variance(hypothesis), site.read_again().variance(hypothesis));
                    before * after / (before - after).max(f64::EPSILON * before)
                }
                None => {
                    hypothesis.noise()
                        + local_variance(hypothesis, self.features.unknown_level(node))
                }
            };
            Candidate { row, noise: noise * spreads[row].powi(2), cost: costs[node] }
        };
        let pool = Pool::new(
            block,
            &weights,
            rows[..candidates].iter().enumerate().map(candidate).collect(),
        );
        Ok(Shortlist { nodes: rows[..candidates].to_vec(), pool, picks })
    }
}
