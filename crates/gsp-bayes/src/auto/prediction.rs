//! From a fit to means, variances and samples.
//!
//! Under one hypothesis, with R = X − K_·S A⁻¹ X_S the part of the features that the field cannot
//! carry over, the smooth part has mean X b + K_·S A⁻¹ (y − X_S b) and covariance σ² (C + R M⁻¹ Rᵀ).

use super::Auto;
use super::conditioning::{Conditioned, condition};
use super::data::{Data, local_variance};
use super::hypothesis::Hypothesis;
use super::search::{Fit, Member};
use super::student;
use super::trend::Trend;
use crate::{Error, Estimate};
use faer::{Mat, MatRef};
use gsp_core::numeric::{dense, random};
use rand::RngExt;
use rayon::prelude::*;

impl Auto {
    pub(super) fn condition<'a>(
        &'a self,
        hypothesis: Hypothesis,
        data: &'a Data,
    ) -> Result<Box<dyn Conditioned + 'a>, Error> {
        condition(&self.field, &self.factors, hypothesis, data)
    }

    pub(super) fn all_nodes(&self) -> Vec<usize> {
        (0..self.field.node_count()).collect()
    }

    /// y − X_S b
    fn residuals(&self, data: &Data, slopes: &[f64]) -> Vec<f64> {
        let fitted =
            dense::apply(dense::rows(self.features.columns.as_ref(), &data.nodes).as_ref(), slopes);
        data.sites.iter().zip(fitted).map(|(site, fitted)| site.value - fitted).collect()
    }

    /// The standardised mean of the smooth part at `nodes`, and its variance in units of σ².
    pub(super) fn smooth_part(
        &self,
        hypothesis: Hypothesis,
        trend: &Trend,
        data: &Data,
        nodes: &[usize],
    ) -> Result<(Vec<f64>, Vec<f64>), Error> {
        let columns = data.columns(&self.features);
        let (mut carried, mut variances) =
            self.condition(hypothesis, data)?.predict(nodes, columns.as_ref(), true)?;
        let mut means = carried.col_as_slice(columns.ncols() - 1).to_vec();
        let rest = self.not_carried(&mut carried, nodes);
        dense::add_product(
            dense::column_mut(&mut means),
            1.0,
            rest,
            dense::column(&trend.slopes([])),
        );
        variances
            .iter_mut()
            .zip(dense::row_squares(&trend.whiten(rest)))
            .for_each(|(variance, more)| *variance += more);
        Ok((means, variances))
    }

    /// R at `nodes`, made in the place of K_·S A⁻¹ [X y].
    pub(super) fn not_carried<'a>(
        &self,
        carried: &'a mut Mat<f64>,
        nodes: &[usize],
    ) -> MatRef<'a, f64> {
        let features = &self.features.columns;
        for j in 0..features.ncols() {
            let whole = features.col_as_slice(j);
            carried
                .col_as_slice_mut(j)
                .iter_mut()
                .zip(nodes)
                .for_each(|(entry, &node)| *entry = whole[node] - *entry);
        }
        carried.subcols(0, features.ncols())
    }

    /// Adds u to the smooth part at every node. At a node that was read, u takes up a share of the
    /// misfit.
    pub(super) fn add_local(
        &self,
        hypothesis: Hypothesis,
        data: &Data,
        means: &mut [f64],
        variances: &mut [f64],
    ) {
        for (node, variance) in
            variances.iter_mut().enumerate().filter(|(node, _)| data.place_of(*node).is_none())
        {
            *variance += local_variance(hypothesis, self.features.unknown_level(node));
        }
        for site in &data.sites {
            let (local, whole) = (site.local_variance(hypothesis), site.variance(hypothesis));
            let share = local / whole;
            means[site.node] += share * (site.value - means[site.node]);
            if let Some(variance) = variances.get_mut(site.node) {
                *variance = (1.0 - share).powi(2) * *variance + share * (whole - local);
            }
        }
    }

    /// The standardised mean at every node, for the given slopes and with `drawn` taken as known.
    fn mean_given(
        &self,
        hypothesis: Hypothesis,
        slopes: &[f64],
        drawn: Option<(&[f64], &[f64])>,
    ) -> Result<Vec<f64>, Error> {
        let data = &self.fit.data;
        let (mut means, mut residuals) =
            (dense::apply(self.features.columns.as_ref(), slopes), self.residuals(data, slopes));
        if let Some((field, noise)) = drawn {
            means.iter_mut().zip(field).for_each(|(mean, drawn)| *mean += drawn);
            (0..residuals.len()).for_each(|i| residuals[i] -= field[data.nodes[i]] + noise[i]);
        }
        let (carried, _) = self.condition(hypothesis, data)?.predict(
            &self.all_nodes(),
            dense::column(&residuals),
            false,
        )?;
        means.iter_mut().zip(carried.col_as_slice(0)).for_each(|(mean, carried)| *mean += carried);
        self.add_local(hypothesis, data, &mut means, &mut []);
        Ok(means)
    }

    fn restored(&self, standardised: impl Iterator<Item = f64>) -> Vec<f64> {
        standardised
            .enumerate()
            .map(|(node, value)| self.fit.data.restore(&self.features, node, value))
            .collect()
    }

    pub fn mean(&self) -> Result<Vec<f64>, Error> {
        let members = &self.fit.members;
        let of_member =
            |member: &Member| self.mean_given(member.hypothesis, &member.trend.slopes([]), None);
        let means = members.par_iter().map(of_member).collect::<Result<Vec<_>, _>>()?;
        Ok(self.restored((0..means[0].len()).map(|i| {
            members.iter().zip(&means).map(|(member, means)| member.weight * means[i]).sum()
        })))
    }

    pub fn estimate(&self) -> Result<Estimate, Error> {
        let (Fit { data, members }, nodes) = (&self.fit, self.all_nodes());
        let (mut mean, mut between, mut within) =
            (vec![0.0; nodes.len()], vec![0.0; nodes.len()], vec![0.0; nodes.len()]);
        let (mut noise, mut weight) = (0.0, 0.0);
        for member in members {
            let (mut means, mut variances) =
                self.smooth_part(member.hypothesis, &member.trend, data, &nodes)?;
            self.add_local(member.hypothesis, data, &mut means, &mut variances);
            weight += member.weight;
            noise += member.weight * member.trend.cautious_amplitude() * member.hypothesis.noise();
            for i in 0..nodes.len() {
                let surprise = means[i] - mean[i];
                mean[i] += surprise * member.weight / weight;
                between[i] += member.weight * surprise * (means[i] - mean[i]);
                within[i] += member.weight * member.trend.cautious_amplitude() * variances[i];
            }
        }
        let freedom = self.fit.best().trend.freedom;
        let (inflation, half_width) = (student::variance(freedom), student::half_width(freedom));
        let spread = |i: usize| self.features.spread(i);
        Ok(Estimate {
            mean: self.restored(mean.into_iter()),
            sd: nodes
                .iter()
                .map(|&i| spread(i) * (inflation * within[i] + between[i]).sqrt())
                .collect(),
            half_widths: nodes
                .iter()
                .map(|&i| spread(i) * half_width * (within[i] + between[i] + noise).sqrt())
                .collect(),
        })
    }

    /// For each site, its residual against the others and that residual's variance in units of σ².
    pub(super) fn left_out(&self, fit: &Fit) -> Result<Vec<(f64, f64)>, Error> {
        let (Member { hypothesis, trend, .. }, columns) =
            (fit.best(), fit.data.columns(&self.features));
        let (solved, precisions) =
            self.condition(*hypothesis, &fit.data)?.leave_one_out(columns.as_ref());
        let (of_features, of_values) = solved.split_at_col(solved.ncols() - 1);
        let (fitted, absorbed) = (
            dense::apply(of_features, &trend.slopes([])),
            dense::row_squares(&trend.whiten(of_features)),
        );
        let of_site = |i: usize| {
            let variance = (precisions[i] - absorbed[i]).max(1e-9 * precisions[i]).recip();
            ((of_values[(i, 0)] - fitted[i]) * variance, variance)
        };
        Ok((0..precisions.len()).map(of_site).collect())
    }

    /// Other `values` at the sites, carried to every node by the best hypothesis's field; and
    /// the mean over the sites of the squared error in carrying a row of them from the others.
    pub(super) fn interpolate(&self, values: MatRef<f64>) -> Result<(Mat<f64>, f64), Error> {
        let conditioned = self.condition(self.fit.best().hypothesis, &self.fit.data)?;
        let (solved, precisions) = conditioned.leave_one_out(values);
        let squares: f64 = dense::row_squares(&solved)
            .iter()
            .zip(precisions)
            .map(|(square, precision)| square / (precision * precision))
            .sum();
        Ok((
            conditioned.predict(&self.all_nodes(), values, false)?.0,
            squares / values.nrows() as f64,
        ))
    }

    /// Each sample draws a hypothesis, σ, b and a field from the prior, and corrects the field by
    /// the kriging of its own misfit.
    pub fn samples(&self, count: usize, seed: u64) -> Result<Vec<Vec<f64>>, Error> {
        let Fit { data, members } = &self.fit;
        let sample = |index: usize| {
            let mut stream = random::stream(seed, index as u64);
            let mut left: f64 = stream.random();
            let chosen = members.iter().find(|member| {
                left -= member.weight;
                left < 0.0
            });
            let Member { hypothesis, trend, .. } = chosen.unwrap_or(&members[0]);
            let chi_square: f64 = random::normals(&mut stream, trend.freedom.max(1.0) as usize)
                .iter()
                .map(|z| z * z)
                .sum();
            let sigma = (trend.cautious_amplitude() * trend.freedom.max(1.0) / chi_square).sqrt();
            let field: Vec<f64> = self
                .field
                .draw(hypothesis.shape(), &mut stream)?
                .iter()
                .map(|g| sigma * g)
                .collect();
            let mut draw = |variance: f64| sigma * variance.sqrt() * random::normal(&mut stream);
            let slopes = trend.slopes(self.features.axes.iter().map(|_| draw(1.0)));
            let noise: Vec<f64> = data.variances(*hypothesis).into_iter().map(&mut draw).collect();
            let means = self.mean_given(*hypothesis, &slopes, Some((&field, &noise)))?;
            let mut local = vec![0.0; means.len()];
            self.add_local(*hypothesis, data, &mut means.clone(), &mut local);
            Ok(self.restored(means.iter().zip(local).map(|(mean, local)| mean + draw(local))))
        };
        (0..count).into_par_iter().map(sample).collect()
    }
}
