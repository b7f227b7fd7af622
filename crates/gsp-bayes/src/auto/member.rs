//! The posterior under one hypothesis, in standardised units.
//!
//! With R = X − K_·S A⁻¹ X_S the part of the columns that the field cannot carry over, the smooth
//! part X b + σ f has mean R b + K_·S A⁻¹ y and covariance σ² (C + R M⁻¹ Rᵀ). At a site, u then takes
//! its share of what the smooth part leaves. Variances here are in units of σ².

use super::conditioning::{Conditioned, condition};
use super::data::Data;
use super::design::Prior;
use super::hypothesis::{Hypothesis, Nugget};
use super::packed::Packed;
use super::trend::Trend;
use crate::Error;
use faer::{Mat, MatRef};
use gsp_core::numeric::dense;
use std::sync::Arc;

/// The share of A⁻¹_ii below which what the trend leaves of it is rounding.
const LEAST_PRECISION: f64 = 1e-9;

/// One hypothesis of the mixture.
#[derive(Clone)]
pub(super) struct Member {
    pub hypothesis: Hypothesis,
    pub weight: f64,
    pub trend: Trend,
    /// The factor of A, if the search has left one.
    pub factor: Option<Arc<Packed>>,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Gaussian {
    pub mean: f64,
    pub variance: f64,
}

/// A member with its readings, ready to answer.
pub(super) struct Posterior<'a> {
    pub prior: &'a Prior,
    pub data: &'a Data,
    pub member: &'a Member,
    pub field: Box<dyn Conditioned + 'a>,
    nugget: Nugget,
    /// The mean squares of the slopes, where the design has gaps.
    slope_squares: Vec<f64>,
}

/// The smooth part between some rows and the first few of them.
pub(super) struct Joint {
    pub means: Vec<f64>,
    pub covariance: Mat<f64>,
}

impl<'a> Posterior<'a> {
    pub fn new(prior: &'a Prior, data: &'a Data, member: &'a Member) -> Result<Self, Error> {
        let nugget = member.hypothesis.nugget();
        let covariance = prior.family.covariance(member.hypothesis.shape)?;
        let factor = member.factor.as_deref();
        let field = condition(covariance, &data.nodes, data.variances(nugget), factor)?;
        let has_gaps = prior.design.gaps.is_some();
        let slope_squares = if has_gaps { member.trend.slope_squares() } else { Vec::new() };
        Ok(Self { prior, data, member, field, nugget, slope_squares })
    }

    /// The mean of the smooth part, which costs much less than its variance.
    pub fn smooth_means(&self, nodes: &[usize]) -> Result<Vec<f64>, Error> {
        let slopes = self.member.trend.slopes();
        let trend = |nodes: &[usize]| dense::apply(self.rows(nodes).as_ref(), &slopes);
        let at_sites = self.data.sites.iter().zip(trend(&self.data.nodes));
        let residuals: Vec<f64> = at_sites.map(|(site, trend)| site.target() - trend).collect();
        let carried = self.field.carry(nodes, dense::column(&residuals))?;
        Ok(trend(nodes).iter().zip(carried.col_as_slice(0)).map(|(a, b)| a + b).collect())
    }

    pub fn smooth_part(&self, nodes: &[usize]) -> Result<Vec<Gaussian>, Error> {
        let (carried, of_field) = self.field.predict(nodes, self.columns().as_ref())?;
        let (means, whitened) = self.with_trend(carried, nodes);
        let of_trend = dense::row_squares(&whitened);
        let at = |i: usize| Gaussian { mean: means[i], variance: of_field[i] + of_trend[i] };
        Ok((0..nodes.len()).map(at).collect())
    }

    pub fn joint(&self, rows: &[usize], candidates: usize) -> Result<Joint, Error> {
        let (mut covariance, carried) =
            self.field.covariance(rows, candidates, self.columns().as_ref())?;
        let (means, whitened) = self.with_trend(carried, rows);
        let of_candidates = whitened.subrows(0, candidates).transpose();
        dense::add_product(covariance.as_mut(), 1.0, whitened.as_ref(), of_candidates);
        Ok(Joint { means, covariance })
    }

    /// From K_·S A⁻¹ [X y] at `nodes`: the means, and the matrix whose Gram matrix is R M⁻¹ Rᵀ.
    fn with_trend(&self, mut carried: Mat<f64>, nodes: &[usize]) -> (Vec<f64>, Mat<f64>) {
        let columns = &self.prior.design.columns;
        for j in 0..columns.ncols() {
            let whole = columns.col_as_slice(j);
            for (entry, &node) in carried.col_as_slice_mut(j).iter_mut().zip(nodes) {
                *entry = whole[node] - *entry;
            }
        }
        let rest = carried.subcols(0, columns.ncols());
        let mut means = carried.col_as_slice(columns.ncols()).to_vec();
        let slopes = self.member.trend.slopes();
        dense::add_product(dense::column_mut(&mut means), 1.0, rest, dense::column(&slopes));
        (means, self.member.trend.whiten(rest))
    }

    /// The smooth part at each site, given only the other sites.
    pub fn left_out(&self) -> Result<Vec<Gaussian>, Error> {
        let trend = &self.member.trend;
        let (solved, precisions) = self.field.leave_one_out(self.columns().as_ref())?;
        let (of_columns, of_values) = solved.split_at_col(solved.ncols() - 1);
        let fitted = dense::apply(of_columns, &trend.slopes());
        let absorbed = dense::row_squares(&trend.whiten(of_columns));
        let at = |i: usize| {
            let site = &self.data.sites[i];
            let whole = (precisions[i] - absorbed[i]).max(LEAST_PRECISION * precisions[i]).recip();
            let residual = (of_values[(i, 0)] - fitted[i]) * whole;
            let variance = (whole - site.variance(self.nugget)).max(0.0);
            Gaussian { mean: site.target() - residual, variance }
        };
        Ok((0..precisions.len()).map(at).collect())
    }

    /// The smooth part plus u at any nodes, each given only the sites other than its own.
    pub fn given_others(&self, nodes: &[usize]) -> Result<Vec<Gaussian>, Error> {
        let left_out = self.left_out()?;
        let unread: Vec<usize> =
            nodes.iter().copied().filter(|&i| self.place(i).is_none()).collect();
        let predicted = if unread.is_empty() { Vec::new() } else { self.smooth_part(&unread)? };
        let mut predicted = predicted.into_iter();
        let at = |&node: &usize| {
            let smooth = self.place(node).map(|place| left_out[place]).or_else(|| predicted.next());
            self.unread(node, smooth.unwrap_or_default())
        };
        Ok(nodes.iter().map(at).collect())
    }

    /// The smooth part plus u.
    pub fn with_own(&self, node: usize, smooth: Gaussian) -> Gaussian {
        let Some(place) = self.place(node) else { return self.unread(node, smooth) };
        let site = &self.data.sites[place];
        let own = self.nugget_at(node).own;
        let share = own / site.variance(self.nugget);
        Gaussian {
            mean: smooth.mean + share * (site.target() - smooth.mean),
            variance: (1.0 - share).powi(2) * smooth.variance + (1.0 - share).max(0.0) * own,
        }
    }

    fn unread(&self, node: usize, smooth: Gaussian) -> Gaussian {
        Gaussian {
            variance: smooth.variance + self.nugget.own + self.open_variance(node),
            ..smooth
        }
    }

    /// The variances of u and of ε at a node.
    pub fn nugget_at(&self, node: usize) -> Nugget {
        match self.place(node) {
            Some(place) => self.data.sites[place].nugget(self.nugget, self.member.trend.amplitude),
            None => Nugget { own: self.nugget.own + self.open_variance(node), ..self.nugget },
        }
    }

    /// What the design leaves open at a node.
    pub fn open_variance(&self, node: usize) -> f64 {
        self.prior.design.open_variance(node, &self.slope_squares) / self.member.trend.amplitude
    }

    /// The site of a node or of its twin.
    pub fn place(&self, node: usize) -> Option<usize> {
        self.data.place_of(self.prior.twin(node))
    }

    /// Other `values` at the sites, carried to `nodes` by the field; and each column's mean squared
    /// error in carrying it to a site from the others.
    pub fn interpolate(
        &self,
        values: MatRef<f64>,
        nodes: &[usize],
    ) -> Result<(Mat<f64>, Vec<f64>), Error> {
        let (solved, precisions) = self.field.leave_one_out(values)?;
        let mean_square = |j: usize| {
            let errors =
                solved.col_as_slice(j).iter().zip(&precisions).map(|(a, b)| (a / b).powi(2));
            errors.sum::<f64>() / precisions.len() as f64
        };
        Ok((self.field.carry(nodes, values)?, (0..values.ncols()).map(mean_square).collect()))
    }

    /// X at `nodes`.
    pub fn rows(&self, nodes: &[usize]) -> Mat<f64> {
        dense::rows(self.prior.design.columns.as_ref(), nodes)
    }

    fn columns(&self) -> Mat<f64> {
        self.data.columns(&self.prior.design)
    }
}
