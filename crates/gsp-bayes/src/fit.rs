//! A fitted model: an immutable value that answers at any targets.

use crate::auto::Fitted;
use crate::diagnostic::{Diagnostic, Source};
use crate::marginal::{Latent, Marginal, Rise, Warp};
use crate::paper::Solved;
use crate::{Covariate, Error, Estimate, Report, WildReading};
use gsp_core::numeric::check;
use gsp_core::numeric::gather;
use gsp_core::numeric::statistics::{mean, quantile, root_mean_square};
use gsp_core::{Codes, Domain, Observation, Points};
use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

/// The draws behind an average, which put the ends of its interval within a tenth of its deviation,
/// and the most numbers of them that are held at one time.
const AVERAGING_DRAWS: usize = 800;
const MOST_DRAWN: usize = 20_000_000;
/// The wild readings that are named one by one.
const MOST_NAMED: usize = 10;

/// A model fitted to some readings. It never changes, clones share their storage, and the estimate at
/// one target does not depend on which others are asked about.
///
/// ```
/// use gsp_bayes::{Campaign, Options, Points, Targets};
///
/// let line = Points::planar(&Vec::from_iter((0..20).map(|x| [f64::from(x), 0.0])))?;
/// let mut campaign = Campaign::on_points(&line, Options::default())?;
/// for node in (0..20).step_by(2) {
///     campaign.tell(node, (node as f64 / 4.0).sin())?;
/// }
/// let fit = campaign.fit()?;
/// let crest = Points::planar(&[[6.3, 0.0]])?;
/// let estimate = fit.estimate(Targets::Places(&crest, &[]))?;
/// assert!(estimate.probabilities_above(0.5)?[0] > 0.99);
///
/// let halves = Vec::from_iter((0..20).map(|node| node / 10));
/// let averages = fit.averages(Targets::All, &halves, 0)?;
/// assert!(averages[0].lower > averages[1].upper);
/// # Ok::<(), gsp_bayes::Error>(())
/// ```
#[derive(Clone)]
pub struct Fit {
    pub(crate) model: Learned,
    pub(crate) domain: Domain,
    /// Without the codes.
    pub(crate) readings: Arc<[Observation]>,
    pub(crate) codes: Codes,
}

#[derive(Clone)]
pub(crate) enum Learned {
    Auto(Arc<Fitted>),
    Paper(Arc<Solved>),
}

/// Where a [`Fit`] is asked about.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Targets<'a> {
    /// Every node.
    All,
    /// These nodes, in this order.
    Nodes(&'a [usize]),
    /// New positions, with their values of the model's covariates. This needs the default model on
    /// positions.
    Places(&'a Points, &'a [Covariate]),
}

/// The mean of the signal over one zone.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Average {
    /// The mean of the zone's estimates.
    pub mean: f64,
    /// The root mean square error of that.
    pub sd: f64,
    /// The lower end of its 95% interval.
    pub lower: f64,
    /// The upper end.
    pub upper: f64,
}

impl Fit {
    /// The value at each target, with error bars, quantiles and probabilities.
    pub fn estimate(&self, targets: Targets) -> Result<Estimate, Error> {
        let (model, nodes) = self.resolve(targets)?;
        let mut estimate = model.estimate(&nodes)?;
        let wild = self.wild_readings().iter().map(|wild| (wild.node, wild.standing));
        let standings: foldhash::HashMap<_, _> = wild.collect();
        let standing = |(target, node)| Some((target, *standings.get(node)?));
        estimate.doubts = nodes.iter().enumerate().filter_map(standing).collect();
        Ok(estimate)
    }

    /// The estimate's mean alone, which often costs much less than its error bars.
    pub fn mean(&self, targets: Targets) -> Result<Vec<f64>, Error> {
        let (model, nodes) = self.resolve(targets)?;
        match (&*model, model.common_value()) {
            (_, Some(value)) => Ok(vec![value; nodes.len()]),
            (Learned::Auto(auto), None) => auto.means(&nodes),
            (Learned::Paper(paper), None) => Ok(gather(&nodes, &paper.posterior.mean())),
        }
    }

    /// Whole signals drawn from the posterior, each with a value for each target.
    pub fn samples(
        &self,
        targets: Targets,
        count: usize,
        seed: u64,
    ) -> Result<Vec<Vec<f64>>, Error> {
        let (model, nodes) = self.resolve(targets)?;
        check::memory(count as f64 * nodes.len() as f64, || format!("{count} samples"))?;
        model.draws(&nodes, &model.estimate(&nodes)?, 0..count, seed)
    }

    /// The mean of the signal over each zone, given each target's zone as a number from zero. The
    /// intervals come from samples, so they allow for the correlation between targets.
    pub fn averages(
        &self,
        targets: Targets,
        zones: &[usize],
        seed: u64,
    ) -> Result<Vec<Average>, Error> {
        let (model, nodes) = self.resolve(targets)?;
        check::length("the list of zones", zones.len(), nodes.len())?;
        let members = zone_members(zones)?;
        let estimate = model.estimate(&nodes)?;
        let mut drawn = vec![Vec::with_capacity(AVERAGING_DRAWS); members.len()];
        let batch = (MOST_DRAWN / (nodes.len() + self.readings.len()).max(1)).max(1);
        for first in (0..AVERAGING_DRAWS).step_by(batch) {
            let numbers = first..AVERAGING_DRAWS.min(first + batch);
            for draw in model.draws(&nodes, &estimate, numbers, seed)? {
                for (drawn, members) in drawn.iter_mut().zip(&members) {
                    drawn.push(mean(&gather(members, &draw)));
                }
            }
        }
        let average = |(members, mut drawn): (&Vec<usize>, Vec<f64>)| {
            let mean = mean(&gather(members, estimate.mean()));
            let sd = root_mean_square(drawn.iter().map(|value| value - mean));
            let lower = quantile(&mut drawn, 0.025).min(mean);
            Average { mean, sd, lower, upper: quantile(&mut drawn, 0.975).max(mean) }
        };
        Ok(members.iter().zip(drawn).map(average).collect())
    }

    /// Each of the [`readings`](Self::readings) as predicted without those of its own place, under
    /// the parameters that all of them gave.
    pub fn leave_one_out(&self) -> Result<Estimate, Error> {
        let nodes: Vec<usize> = self.readings.iter().map(|reading| reading.node).collect();
        if !self.has_scale() || nodes.iter().all(|&node| node == nodes[0]) {
            return Err(Error::NoScale);
        }
        Ok(match &self.model {
            Learned::Auto(auto) => Estimate::new(auto.left_out(&nodes)?, auto.warp, auto.freedom()),
            Learned::Paper(paper) => {
                Estimate::new(paper.left_out(&nodes), Warp::NONE, f64::INFINITY)
            }
        })
    }

    /// The readings that were fitted: all but the codes.
    pub fn readings(&self) -> &[Observation] {
        &self.readings
    }

    /// Whether the readings, past records or fixed hyperparameters tell the size of the errors.
    pub fn has_scale(&self) -> bool {
        self.model.common_value().is_none()
    }

    /// The readings that the others contradict. The paper's model finds none.
    pub fn wild_readings(&self) -> &[WildReading] {
        self.model.wild_readings()
    }

    /// What the model has learned.
    pub fn report(&self) -> Result<Report, Error> {
        match &self.model {
            Learned::Auto(auto) => auto.report().map(Report::Auto),
            Learned::Paper(paper) => Ok(Report::Paper(paper.report)),
        }
    }

    /// What a user should know about the fit.
    pub fn diagnostics(&self) -> Vec<Diagnostic> {
        let mut found = Vec::from_iter(Diagnostic::of_codes(Source::Readings, self.codes.clone()));
        if !self.has_scale() {
            found.push(if self.readings.is_empty() {
                Diagnostic::NoReadings
            } else {
                Diagnostic::NoScale
            });
        }
        if let (Domain::Graph(graph), false) = (&self.domain, self.readings.is_empty()) {
            let read = self.readings.iter().map(|reading| reading.node);
            found.extend(graph.components().unread(read).map(Diagnostic::Unread));
        }
        match &self.model {
            Learned::Auto(auto) => found.extend(auto.diagnostics()),
            Learned::Paper(paper) => found.extend(paper.diagnostics(&self.readings)),
        }
        let mut wild = self.wild_readings().to_vec();
        let excess = |wild: &WildReading| (wild.value - wild.expected).abs();
        wild.sort_by(|a, b| excess(b).total_cmp(&excess(a)));
        found.extend(wild.iter().take(MOST_NAMED).copied().map(Diagnostic::Wild));
        if wild.len() > MOST_NAMED {
            found.push(Diagnostic::MoreWild(wild.len() - MOST_NAMED));
        }
        found
    }

    /// The targets as nodes of a model.
    fn resolve<'a>(
        &'a self,
        targets: Targets<'a>,
    ) -> Result<(Cow<'a, Learned>, Cow<'a, [usize]>), Error> {
        if self.readings.is_empty() && !self.has_scale() {
            return Err(Error::NoReadings);
        }
        let count = self.domain.node_count();
        match (targets, &self.model) {
            (Targets::All, model) => Ok((Cow::Borrowed(model), (0..count).collect())),
            (Targets::Nodes(nodes), model) => {
                nodes.iter().try_for_each(|&node| check::node(node, count))?;
                Ok((Cow::Borrowed(model), Cow::Borrowed(nodes)))
            }
            (Targets::Places(points, covariates), Learned::Auto(auto)) => {
                let wider = Learned::Auto(Arc::new(auto.with_places(points, covariates)?));
                Ok((Cow::Owned(wider), (count..count + points.node_count()).collect()))
            }
            (Targets::Places(..), Learned::Paper(_)) => Err(Error::WrongModel("auto")),
        }
    }
}

impl std::fmt::Debug for Fit {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let mut fields = formatter.debug_struct("Fit");
        fields.field("nodes", &self.domain.node_count()).field("readings", &self.readings.len());
        fields.finish_non_exhaustive()
    }
}

impl Learned {
    pub fn wild_readings(&self) -> &[WildReading] {
        match self {
            Self::Auto(auto) => auto.wild_readings(),
            Self::Paper(_) => &[],
        }
    }

    /// The value that all readings have, while nothing tells the scale.
    fn common_value(&self) -> Option<f64> {
        match self {
            Self::Auto(auto) => auto.common_value(),
            Self::Paper(paper) => paper.common_value,
        }
    }

    fn estimate(&self, nodes: &[usize]) -> Result<Estimate, Error> {
        let (warp, freedom) = match self {
            Self::Auto(auto) => (auto.warp, auto.freedom()),
            Self::Paper(_) => (Warp::NONE, f64::INFINITY),
        };
        let marginals = match (self, self.common_value()) {
            (_, Some(value)) => {
                let latent = Latent::normal(value, f64::INFINITY, 0.0);
                vec![Marginal { latent, rise: Rise::default() }; nodes.len()]
            }
            (Self::Auto(auto), None) => auto.marginals(nodes)?,
            (Self::Paper(paper), None) => paper.marginals(nodes),
        };
        Ok(Estimate::new(marginals, warp, freedom))
    }

    /// `estimate` is that of `nodes`.
    fn draws(
        &self,
        nodes: &[usize],
        estimate: &Estimate,
        numbers: Range<usize>,
        seed: u64,
    ) -> Result<Vec<Vec<f64>>, Error> {
        match (self, self.common_value()) {
            (_, Some(_)) => Err(Error::NoScale),
            (Self::Auto(auto), None) => auto.draws(nodes, &estimate.marginals, numbers, seed),
            (Self::Paper(paper), None) => Ok(numbers
                .map(|number| gather(nodes, &paper.posterior.sample(number, seed)))
                .collect()),
        }
    }
}

/// The targets of each zone, none of which may be empty.
fn zone_members(zones: &[usize]) -> Result<Vec<Vec<usize>>, Error> {
    let mut members: Vec<Vec<usize>> = Vec::new();
    for (target, &zone) in zones.iter().enumerate() {
        check::count("a zone's number", zone, 0, zones.len() - 1)?;
        members.resize(members.len().max(zone + 1), Vec::new());
        members[zone].push(target);
    }
    for members in &members {
        check::count("the number of targets in a zone", members.len(), 1, zones.len())?;
    }
    check::memory(members.len() as f64 * AVERAGING_DRAWS as f64, || {
        format!("{} zones", members.len())
    })?;
    Ok(members)
}
