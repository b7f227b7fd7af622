//! Whole transformed signals, drawn from the posterior.
//!
//! Each draw takes a member, σ, b and a field from the prior, and corrects the field by the kriging
//! of its own misfit. It has a random stream of its own, so it does not depend on the other draws.

use super::member::{Gaussian, Member, Posterior};
use super::mixture::Mixture;
use crate::Error;
use faer::Mat;
use foldhash::HashMap;
use gsp_core::numeric::dense;
use gsp_core::numeric::random::{self, Stream};
use rand::RngExt;
use std::ops::Range;

impl Mixture {
    /// The draws with these numbers, each with a value for each of `nodes`.
    pub fn draws(
        &self,
        nodes: &[usize],
        numbers: Range<usize>,
        seed: u64,
    ) -> Result<Vec<Vec<f64>>, Error> {
        let mut draws = vec![Vec::new(); numbers.len()];
        let mut shares = vec![(Vec::new(), Vec::new()); self.members.len()];
        for (place, number) in numbers.enumerate() {
            let mut stream = random::stream(seed, number as u64);
            let (places, streams) = &mut shares[self.drawn_member(&mut stream)];
            places.push(place);
            streams.push(stream);
        }
        let support = Support::new(self, nodes);
        for (member, (places, mut streams)) in self.members.iter().zip(shares) {
            if places.is_empty() {
                continue;
            }
            let drawn = draw(&self.posterior(member)?, &support, &mut streams)?;
            for (place, values) in places.into_iter().zip(drawn) {
                let at = |(&node, &row): (&usize, &usize)| {
                    self.data.unstandardise(&self.prior.design, node, values[row])
                };
                draws[place] = nodes.iter().zip(&support.rows).map(at).collect();
            }
        }
        Ok(draws)
    }

    fn drawn_member(&self, stream: &mut Stream) -> usize {
        let mut left: f64 = stream.random();
        for (index, member) in self.members.iter().enumerate() {
            left -= member.weight;
            if left < 0.0 {
                return index;
            }
        }
        0
    }
}

/// The sites and then the other places asked about, each once.
struct Support {
    nodes: Vec<usize>,
    /// For each node asked about, its place among those.
    rows: Vec<usize>,
}

impl Support {
    fn new(mixture: &Mixture, asked: &[usize]) -> Self {
        let mut nodes = mixture.data.nodes.clone();
        let mut places: HashMap<usize, usize> = nodes.iter().copied().zip(0..).collect();
        let mut rows = Vec::with_capacity(asked.len());
        for node in asked.iter().map(|&node| mixture.prior.twin(node)) {
            let row = *places.entry(node).or_insert(nodes.len());
            if row == nodes.len() {
                nodes.push(node);
            }
            rows.push(row);
        }
        Self { nodes, rows }
    }
}

fn draw_amplitude(member: &Member, stream: &mut Stream) -> f64 {
    let freedom = member.trend.freedom.max(1.0);
    member.trend.cautious_amplitude() * freedom / random::chi_square(stream, freedom)
}

/// One standardised draw on the support for each stream.
fn draw(
    posterior: &Posterior,
    support: &Support,
    streams: &mut [Stream],
) -> Result<Vec<Vec<f64>>, Error> {
    let Posterior { prior, data, member, .. } = *posterior;
    let covariance = prior.family.covariance(member.hypothesis.shape)?;
    let mut smooth = covariance.draw(&support.nodes, streams)?;
    let rows = posterior.rows(&support.nodes);
    let noise = data.variances(member.hypothesis.nugget());
    let mut misfits = Mat::zeros(data.sites.len(), streams.len());
    let mut sigmas = Vec::new();
    for (j, stream) in streams.iter_mut().enumerate() {
        let sigma = draw_amplitude(member, stream).sqrt();
        let deviates = random::normals(stream, rows.ncols());
        let slopes = member.trend.drawn_slopes(deviates.iter().map(|deviate| sigma * deviate));
        let values = smooth.col_as_slice_mut(j);
        for (value, trend) in values.iter_mut().zip(dense::apply(rows.as_ref(), &slopes)) {
            *value = trend + sigma * *value;
        }
        for (i, site) in data.sites.iter().enumerate() {
            let error = sigma * noise[i].sqrt() * random::normal(stream);
            misfits[(i, j)] = site.target() - values[i] - error;
        }
        sigmas.push(sigma);
    }
    smooth += posterior.field.carry(&support.nodes, misfits.as_ref())?;

    let with_own = |(j, stream): (usize, &mut Stream)| {
        let at = |(&node, &mean): (&usize, &f64)| {
            let Gaussian { mean, variance } =
                posterior.with_own(node, Gaussian { mean, variance: 0.0 });
            mean + sigmas[j] * variance.sqrt() * random::normal(stream)
        };
        support.nodes.iter().zip(smooth.col_as_slice(j)).map(at).collect()
    };
    Ok(streams.iter_mut().enumerate().map(with_own).collect())
}
