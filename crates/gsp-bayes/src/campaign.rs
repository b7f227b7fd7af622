//! Algorithm 2 of the sampling paper as ask and tell, for either model.

use crate::auto::{Auto, Domain};
use crate::paper::{Consistency, Hyperparameters, Paper};
use crate::planning::{Planner, Rules};
use crate::tally::Tallies;
use crate::{Error, Estimate, Model, Options, Pick, Proposal, Report, Selector, WildReading};
use gsp_core::numeric::{check, statistics::root_mean_square};
use gsp_core::{Graph, Neighbourhood, Points, Reading};
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// The most picks in one batch or replay.
const MOST_PICKS: usize = 10_000_000;

/// A series of measurements on one network.
///
/// [`tell`](Self::tell) only records; the model is fitted when it is next needed, which is why the
/// questions take `&mut self`. A campaign that is serialised and restored goes on as if it had not
/// stopped. Clones share what was computed from the graph.
#[derive(Clone, Serialize, Deserialize)]
#[serde(into = "Saved", try_from = "Saved")]
pub struct Campaign {
    domain: Domain,
    options: Arc<Options>,
    /// Infinite for a node that may not be picked.
    costs: Vec<f64>,
    readings: Vec<Reading>,
    tallies: Tallies,
    model: Learner,
}

#[derive(Clone)]
enum Learner {
    Auto(Box<Auto>),
    Paper(Box<Paper>),
}

/// One step of [`Campaign::replay`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Replayed {
    /// The node read.
    pub node: usize,
    /// The root mean square error of the estimate over all nodes, after that reading.
    pub rmse: f64,
}

impl Campaign {
    /// A campaign on a graph.
    pub fn new(graph: &Graph, options: Options) -> Result<Self, Error> {
        Self::on(Domain::Graph(graph.clone()), options)
    }

    /// A campaign on positions. The default model works on their distances; the paper's on the
    /// default neighbour graph.
    pub fn on_points(points: &Points, options: Options) -> Result<Self, Error> {
        Self::on(Domain::Points(points.clone()), options)
    }

    fn on(domain: Domain, options: Options) -> Result<Self, Error> {
        let nodes = domain.node_count();
        let mut costs = options.costs.clone().unwrap_or_else(|| vec![1.0; nodes]);
        check::length("the list of costs", costs.len(), nodes)?;
        costs.iter().try_for_each(|&cost| check::positive("a cost", cost))?;
        for &node in &options.excluded {
            check::node(node, nodes)?;
            costs[node] = f64::INFINITY;
        }
        let paper =
            |graph: &Graph, options| Paper::new(graph, options).map(Box::new).map(Learner::Paper);
        let model = match (&options.model, &domain) {
            (Model::Auto(auto), _) => Learner::Auto(Box::new(Auto::new(&domain, auto)?)),
            (Model::Paper(options), Domain::Graph(graph)) => paper(graph, *options)?,
            (Model::Paper(options), Domain::Points(points)) => {
                paper(&Graph::from_points(points, Neighbourhood::Adaptive)?, *options)?
            }
        };
        let (readings, tallies) = Default::default();
        Ok(Self { domain, options: Arc::new(options), costs, readings, tallies, model })
    }

    /// The number of readings.
    pub fn len(&self) -> usize {
        self.readings.len()
    }

    /// Whether there are no readings yet.
    pub fn is_empty(&self) -> bool {
        self.readings.is_empty()
    }

    /// The readings, in the order told.
    pub fn readings(&self) -> &[Reading] {
        &self.readings
    }

    /// Restarts [`Selector::Random`] from another seed, as each clone in a set of trials needs.
    pub fn reseed(&mut self, seed: u64) {
        Arc::make_mut(&mut self.options).seed = seed;
    }

    /// Records a reading of any node, whether or not it was asked for or read before.
    pub fn tell(&mut self, node: usize, value: f64) -> Result<(), Error> {
        check::node(node, self.costs.len())?;
        check::value("a reading", value)?;
        self.readings.push(Reading { node, value });
        self.tallies.add(Reading { node, value });
        if !self.options.allow_repeats {
            self.costs[node] = f64::INFINITY;
        }
        Ok(())
    }

    /// The best node to read next.
    pub fn ask(&mut self) -> Result<usize, Error> {
        let rules = self.rules();
        rules.check_supply(1)?;
        match rules.direct(self.fitted()?.planner(), &[])? {
            Some(node) => Ok(node),
            None => Ok(rules.plan(self.model.planner(), 1)?.0[0]),
        }
    }

    /// The best `count` nodes to read next, each chosen allowing for those before it.
    pub fn ask_many(&mut self, count: usize) -> Result<Vec<usize>, Error> {
        let rules = self.rules_for(count)?;
        Ok(rules.plan(self.fitted()?.planner(), count)?.0)
    }

    /// [`ask_many`](Self::ask_many), with the error expected now and after each pick.
    pub fn propose(&mut self, count: usize) -> Result<Proposal, Error> {
        let rules = self.rules_for(count)?;
        let (estimate, planner) = (self.estimate()?, self.model.planner());
        let (nodes, effects) = rules.plan(planner, count)?;
        let before = planner.variances(&[])?;
        let total: f64 = before.iter().sum();
        // A shortlist's gains may be rough, so they only share out the exact gain of the batch.
        let gain = 1.0 - planner.variances(&nodes)?.iter().sum::<f64>() / total;
        let rough: f64 = effects.iter().map(|effect| effect.removed).sum();
        let (expected_error, mut removed) = (estimate.expected_error(), 0.0);
        let part_of =
            |whole: f64, share: f64| if whole.is_finite() { whole * share } else { whole };
        let picks = nodes.iter().zip(effects).map(|(&node, effect)| {
            removed += effect.removed;
            let error_share = (1.0 - (gain * removed / rough).max(0.0)).max(0.0).sqrt();
            let sd = part_of(estimate.sd[node], (effect.variance / before[node]).min(1.0).sqrt());
            Pick { node, sd, expected_error: part_of(expected_error, error_share), error_share }
        });
        Ok(Proposal { expected_error, picks: picks.collect() })
    }

    /// The value at every node, with error bars.
    pub fn estimate(&mut self) -> Result<Estimate, Error> {
        let nodes = self.costs.len();
        match (self.unscaled_value()?, &self.model) {
            (Some(value), _) => Ok(Estimate::without_scale(value, nodes)),
            (None, Learner::Auto(auto)) => auto.estimate(),
            (None, Learner::Paper(paper)) => Ok(paper.estimate()),
        }
    }

    /// The estimate's mean alone, which costs much less than its error bars.
    pub fn mean(&mut self) -> Result<Vec<f64>, Error> {
        let nodes = self.costs.len();
        match (self.unscaled_value()?, &self.model) {
            (Some(value), _) => Ok(vec![value; nodes]),
            (None, Learner::Auto(auto)) => auto.mean(),
            (None, Learner::Paper(paper)) => Ok(paper.posterior().mean()),
        }
    }

    /// Whether the readings, past records or fixed hyperparameters tell the size of the errors.
    pub fn has_scale(&mut self) -> Result<bool, Error> {
        Ok(self.unscaled_value()?.is_none())
    }

    /// What the model has learned.
    pub fn report(&mut self) -> Result<Report, Error> {
        let has_scale = self.has_scale()?;
        match self.fitted()? {
            Learner::Auto(auto) => auto.report(has_scale).map(Report::Auto),
            Learner::Paper(paper) => Ok(Report::Paper(paper.report())),
        }
    }

    /// Whole signals drawn from the posterior.
    pub fn samples(&mut self, count: usize, seed: u64) -> Result<Vec<Vec<f64>>, Error> {
        check::memory(count as f64 * self.costs.len() as f64, || format!("{count} samples"))?;
        match (self.has_scale()?, &self.model) {
            (false, _) => Err(Error::NoScale),
            (true, Learner::Auto(auto)) => auto.samples(count, seed),
            (true, Learner::Paper(paper)) => Ok(paper.posterior().samples(count, seed)),
        }
    }

    /// The quantities in the paper's consistency theorem. Needs [`Model::Paper`].
    pub fn consistency(&mut self) -> Result<Consistency, Error> {
        match self.fitted()? {
            Learner::Auto(_) => Err(Error::WrongModel("paper")),
            Learner::Paper(paper) => Ok(Consistency::of(paper.posterior())),
        }
    }

    /// The readings that the default model has weighed down.
    pub fn wild_readings(&mut self) -> Result<&[WildReading], Error> {
        Ok(if let Learner::Auto(auto) = self.fitted()? { &auto.wild } else { &[] })
    }

    /// Takes `budget` more readings of a known signal, one for each step of the iterator. The picks
    /// see only the values read.
    pub fn replay(
        &mut self,
        signal: &[f64],
        budget: usize,
    ) -> Result<impl Iterator<Item = Result<Replayed, Error>> + Send, Error> {
        check::signal("the signal", signal, self.costs.len())?;
        self.rules_for(budget)?;
        Ok((0..budget).map(move |_| {
            let node = self.ask()?;
            self.tell(node, signal[node])?;
            let rmse = root_mean_square(
                self.mean()?.iter().zip(signal).map(|(found, truth)| found - truth),
            );
            Ok(Replayed { node, rmse })
        }))
    }

    fn unscaled_value(&mut self) -> Result<Option<f64>, Error> {
        self.fitted()?;
        Ok(match (&self.model, &self.options.model) {
            (Learner::Auto(auto), _) => auto.unscaled_value(),
            (_, Model::Paper(paper)) if paper.fixed.is_some() => None,
            _ => self.tallies.common_value(),
        })
    }

    fn rules(&self) -> Rules {
        let own = match self.model {
            Learner::Auto(_) => Selector::TotalVariance,
            Learner::Paper(_) => Selector::Uncertainty,
        };
        let Options { selector, allow_repeats, seed, .. } = *self.options;
        Rules {
            selector: selector.unwrap_or(own),
            costs: self.costs.clone(),
            allow_repeats,
            seed,
            readings: self.len(),
        }
    }

    fn rules_for(&self, count: usize) -> Result<Rules, Error> {
        let rules = self.rules();
        rules.check_supply(count)?;
        check::count("the number of picks", count, 1, MOST_PICKS)?;
        Ok(rules)
    }

    fn fitted(&mut self) -> Result<&mut Learner, Error> {
        match &mut self.model {
            Learner::Auto(auto) => auto.fit(&self.readings)?,
            Learner::Paper(paper) => paper.fit(&self.tallies, self.readings.len())?,
        }
        Ok(&mut self.model)
    }
}

impl Learner {
    fn planner(&mut self) -> &mut dyn Planner {
        match self {
            Self::Auto(auto) => &mut **auto,
            Self::Paper(paper) => &mut **paper,
        }
    }
}

#[derive(Serialize, Deserialize)]
struct Saved {
    domain: Domain,
    options: Arc<Options>,
    readings: Vec<Reading>,
    /// EM's starting point for the first so many readings, the only memory that either model has.
    warm_start: (usize, Option<Hyperparameters>),
}

impl From<Campaign> for Saved {
    fn from(Campaign { domain, options, readings, model, .. }: Campaign) -> Self {
        let warm_start =
            if let Learner::Paper(paper) = model { paper.last_start() } else { (0, None) };
        Self { domain, options, readings, warm_start }
    }
}

impl TryFrom<Saved> for Campaign {
    type Error = Error;

    fn try_from(saved: Saved) -> Result<Self, Error> {
        let mut campaign = Self::on(saved.domain, Arc::unwrap_or_clone(saved.options))?;
        let (fitted, start) = saved.warm_start;
        check::count("the number of readings fitted", fitted, 0, saved.readings.len())?;
        let (earlier, later) = saved.readings.split_at(fitted);
        earlier.iter().try_for_each(|reading| campaign.tell(reading.node, reading.value))?;
        if let Learner::Paper(paper) = &mut campaign.model {
            paper.fit_from(&campaign.tallies, fitted, start)?;
        }
        later.iter().try_for_each(|reading| campaign.tell(reading.node, reading.value))?;
        Ok(campaign)
    }
}
