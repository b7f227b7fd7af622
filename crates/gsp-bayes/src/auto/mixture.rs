//! The posterior of the transformed signal: the members' posteriors, weighted by their evidence.
//!
//! At each node the mixture is taken as one Student's t with the same mean and spread.

use super::data::Data;
use super::design::Prior;
use super::member::{Gaussian, Member, Posterior};
use crate::Error;
use crate::marginal::Latent;
use crate::student;
use rayon::prelude::*;
use std::sync::Arc;

#[derive(Clone)]
pub(super) struct Mixture {
    pub prior: Arc<Prior>,
    pub data: Data,
    /// Best first.
    pub members: Vec<Member>,
}

/// Running sums over the members, in standardised units.
#[derive(Clone, Copy, Default)]
struct Sums {
    mean: f64,
    between: f64,
    within: f64,
    blur: f64,
    /// The variance of a reading under the best member alone.
    likely: f64,
}

impl Mixture {
    pub fn best(&self) -> &Member {
        &self.members[0]
    }

    pub fn posterior<'a>(&'a self, member: &'a Member) -> Result<Posterior<'a>, Error> {
        Posterior::new(&self.prior, &self.data, member)
    }

    /// ν
    pub fn freedom(&self) -> f64 {
        self.best().trend.freedom
    }

    /// The weighted mean of something over the members.
    pub fn average(&self, of: impl Fn(&Member) -> f64) -> f64 {
        self.members.iter().map(|member| member.weight * of(member)).sum()
    }

    /// The mean at each of `nodes`, which costs much less than its spread.
    pub fn means(&self, nodes: &[usize]) -> Result<Vec<f64>, Error> {
        let is_site = |&place: &usize| self.data.place_of(self.prior.twin(nodes[place])).is_some();
        let at_sites: Vec<usize> = (0..nodes.len()).filter(is_site).collect();
        let of_member = |member: &Member| {
            let posterior = self.posterior(member)?;
            let mut means = posterior.smooth_means(nodes)?;
            for &place in &at_sites {
                let smooth = Gaussian { mean: means[place], variance: 0.0 };
                means[place] = posterior.with_own(nodes[place], smooth).mean;
            }
            Ok(means)
        };
        let means = self.members.par_iter().map(of_member).collect::<Result<Vec<_>, Error>>()?;
        let at = |(i, &node): (usize, &usize)| {
            let terms =
                self.members.iter().zip(&means).map(|(member, means)| member.weight * means[i]);
            self.data.unstandardise(&self.prior.design, node, terms.sum())
        };
        Ok(nodes.iter().enumerate().map(at).collect())
    }

    /// [`Latent::likely_sd`] alone, which costs one member's variances.
    pub fn likely_sds(&self, nodes: &[usize]) -> Result<Vec<f64>, Error> {
        let posterior = self.posterior(self.best())?;
        let sd = |(&node, smooth): (&usize, Gaussian)| {
            let variance = posterior.with_own(node, smooth).variance.max(0.0)
                + posterior.nugget_at(node).noise;
            self.prior.design.spread(node) * (self.best().trend.amplitude * variance).sqrt()
        };
        Ok(nodes.iter().zip(posterior.smooth_part(nodes)?).map(sd).collect())
    }

    pub fn latents(&self, nodes: &[usize]) -> Result<Vec<Latent>, Error> {
        let mut sums = vec![Sums::default(); nodes.len()];
        let mut weight = 0.0;
        for (rank, member) in self.members.iter().enumerate() {
            let posterior = self.posterior(member)?;
            let amplitude = member.weight * member.trend.cautious_amplitude();
            weight += member.weight;
            for ((sums, &node), smooth) in
                sums.iter_mut().zip(nodes).zip(posterior.smooth_part(nodes)?)
            {
                let Gaussian { mean, variance } = posterior.with_own(node, smooth);
                let surprise = mean - sums.mean;
                sums.mean += surprise * member.weight / weight;
                sums.between += (member.weight * surprise * (mean - sums.mean)).max(0.0);
                sums.within += amplitude * variance.max(0.0);
                let noise = posterior.nugget_at(node).noise;
                sums.blur += amplitude * noise;
                if rank == 0 {
                    sums.likely = member.trend.amplitude * (variance.max(0.0) + noise);
                }
            }
        }
        Ok(self.finish(nodes, sums))
    }

    /// As [`Self::latents`] under the best member, each node given only the sites other than its own.
    pub fn latents_given_others(&self, nodes: &[usize]) -> Result<Vec<Latent>, Error> {
        let amplitude = self.best().trend.cautious_amplitude();
        let noise = self.best().hypothesis.nugget().noise;
        let sums = |Gaussian { mean, variance }| Sums {
            mean,
            between: 0.0,
            within: amplitude * variance,
            blur: amplitude * noise,
            likely: self.best().trend.amplitude * (variance + noise),
        };
        let found = self.posterior(self.best())?.given_others(nodes)?;
        Ok(self.finish(nodes, found.into_iter().map(sums).collect()))
    }

    /// The variance of a new reading's error, in standardised units, given each member's σ². It is as likely to come with
    /// a stated error as the readings so far.
    pub fn noise_variance(&self, amplitude: impl Fn(&Member) -> f64) -> f64 {
        let (stated_share, stated) = self.data.stated_errors();
        let learned = |member: &Member| amplitude(member) * member.hypothesis.nugget().noise;
        stated_share * stated + (1.0 - stated_share) * self.average(learned)
    }

    fn finish(&self, nodes: &[usize], sums: Vec<Sums>) -> Vec<Latent> {
        let design = &self.prior.design;
        let inflation = student::variance(self.freedom());
        let noise = self.noise_variance(|member| member.trend.cautious_amplitude());
        let caution = self.best().trend.caution();
        let latent = |(&node, sums): (&usize, Sums)| {
            let spread = design.spread(node);
            Latent {
                centre: self.data.unstandardise(design, node, sums.mean),
                scale: spread * (sums.within + sums.between).sqrt(),
                sd: spread * (inflation * sums.within + sums.between).sqrt(),
                likely_sd: spread * sums.likely.sqrt(),
                noise: spread * noise.sqrt(),
                blur: spread * (sums.blur / caution).sqrt(),
            }
        };
        nodes.iter().zip(sums).map(latent).collect()
    }
}
