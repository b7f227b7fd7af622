//! Algorithm 2 of the sampling paper as ask and tell, for either model.

use crate::auto::Auto;
use crate::fit::Learned;
use crate::logbook::Logbook;
use crate::paper::{Consistency, Paper};
use crate::planning::{Planner, Rules};
use crate::stored::{Saved, Stored};
use crate::{
    Error, Estimate, Fit, Model, Options, Proposal, Report, Selector, Targets, WildReading,
};
use gsp_core::numeric::{check, statistics::root_mean_square};
use gsp_core::{Domain, Graph, Observation, Points, Relation};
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
#[serde(into = "Stored", try_from = "Stored")]
pub struct Campaign {
    domain: Domain,
    options: Arc<Options>,
    /// Infinite for a node that may not be picked.
    costs: Vec<f64>,
    logbook: Logbook,
    learner: Learner,
    /// The last fit, and how many readings there were.
    learned: Option<Learned>,
    fitted: usize,
}

#[derive(Clone)]
enum Learner {
    Auto(Auto),
    Paper(Box<Paper>),
}

/// One step of [`Campaign::replay`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Replayed {
    /// The node read.
    pub node: usize,
    /// The root mean square error of the estimate after that reading, over all nodes whose value is
    /// not a code. It is infinite while every reading has been one.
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

    /// A campaign on either.
    pub fn on(domain: Domain, options: Options) -> Result<Self, Error> {
        let nodes = domain.node_count();
        let mut costs = options.costs.clone().unwrap_or_else(|| vec![1.0; nodes]);
        check::length("the list of costs", costs.len(), nodes)?;
        costs.iter().try_for_each(|&cost| check::positive("a cost", cost))?;
        for &node in &options.excluded {
            check::node(node, nodes)?;
            costs[node] = f64::INFINITY;
        }
        let learner = match &options.model {
            Model::Auto(auto) => Learner::Auto(Auto::new(&domain, auto, &options.missing)?),
            Model::Paper(paper) => {
                Learner::Paper(Box::new(Paper::new(&domain.to_graph()?, *paper)?))
            }
        };
        let options = Arc::new(options);
        Ok(Self {
            domain,
            options,
            costs,
            logbook: Logbook::default(),
            learner,
            learned: None,
            fitted: 0,
        })
    }

    /// The number of readings.
    pub fn len(&self) -> usize {
        self.readings().len()
    }

    /// Whether there are no readings yet.
    pub fn is_empty(&self) -> bool {
        self.readings().is_empty()
    }

    /// The readings, in the order told.
    pub fn readings(&self) -> &[Observation] {
        &self.logbook.readings
    }

    /// Restarts [`Selector::Random`] from another seed, as each clone in a set of trials needs.
    pub fn reseed(&mut self, seed: u64) {
        Arc::make_mut(&mut self.options).seed = seed;
    }

    /// Records a reading of any node, whether or not it was asked for or read before.
    pub fn tell(&mut self, node: usize, value: f64) -> Result<(), Error> {
        self.observe(Observation::new(node, value))
    }

    /// As [`tell`](Self::tell), for a reading with an error of its own or one beyond a limit.
    pub fn observe(&mut self, reading: Observation) -> Result<(), Error> {
        check::node(reading.node, self.costs.len())?;
        check::value("a reading", reading.value)?;
        if let Some(sd) = reading.sd {
            check::non_negative("a reading's sd", sd)?;
            check::value("a reading's sd", sd)?;
        }
        if reading.relation != Relation::Equal && matches!(self.learner, Learner::Paper(_)) {
            return Err(Error::LimitNeedsAuto);
        }
        self.logbook.add(reading, &self.options.missing);
        if !self.options.allow_repeats {
            self.costs[reading.node] = f64::INFINITY;
        }
        Ok(())
    }

    /// The best node to read next.
    pub fn ask(&mut self) -> Result<usize, Error> {
        let rules = self.rules_for(1)?;
        let planner = self.planner()?;
        match rules.direct(planner, &[])? {
            Some(node) => Ok(node),
            None => Ok(rules.plan(planner, 1)?.0[0]),
        }
    }

    /// The best `count` nodes to read next, each chosen allowing for those before it.
    pub fn ask_many(&mut self, count: usize) -> Result<Vec<usize>, Error> {
        let rules = self.rules_for(count)?;
        Ok(rules.plan(self.planner()?, count)?.0)
    }

    /// [`ask_many`](Self::ask_many), with the error expected now and after each pick.
    pub fn propose(&mut self, count: usize) -> Result<Proposal, Error> {
        let rules = self.rules_for(count)?;
        let sd = match self.estimate() {
            Err(Error::NoReadings) => vec![f64::INFINITY; self.costs.len()],
            estimate => estimate?.sd().to_vec(),
        };
        rules.propose(self.planner()?, count, &sd)
    }

    /// The model fitted to the readings so far, which answers every further question.
    pub fn fit(&mut self) -> Result<Fit, Error> {
        let model = self.learned()?.clone();
        let (readings, codes) = self.logbook.sift(&self.options.missing);
        Ok(Fit { model, domain: self.domain.clone(), readings: readings.into(), codes })
    }

    /// The value at every node, with error bars. It takes a reading, past records or fixed
    /// hyperparameters.
    pub fn estimate(&mut self) -> Result<Estimate, Error> {
        self.fit()?.estimate(Targets::All)
    }

    /// [`Fit::mean`] at every node.
    pub fn mean(&mut self) -> Result<Vec<f64>, Error> {
        self.fit()?.mean(Targets::All)
    }

    /// [`Fit::has_scale`]
    pub fn has_scale(&mut self) -> Result<bool, Error> {
        Ok(self.fit()?.has_scale())
    }

    /// [`Fit::report`]
    pub fn report(&mut self) -> Result<Report, Error> {
        self.fit()?.report()
    }

    /// [`Fit::samples`] at every node.
    pub fn samples(&mut self, count: usize, seed: u64) -> Result<Vec<Vec<f64>>, Error> {
        self.fit()?.samples(Targets::All, count, seed)
    }

    /// [`Fit::wild_readings`]
    pub fn wild_readings(&mut self) -> Result<&[WildReading], Error> {
        Ok(self.learned()?.wild_readings())
    }

    /// The quantities in the paper's consistency theorem. Needs [`Model::Paper`].
    pub fn consistency(&mut self) -> Result<Consistency, Error> {
        match self.learned()? {
            Learned::Auto(_) => Err(Error::WrongModel("paper")),
            Learned::Paper(paper) => Ok(Consistency::of(&paper.posterior)),
        }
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
        let codes = self.options.missing.among(signal.iter().copied());
        Ok((0..budget).map(move |_| {
            let node = self.ask()?;
            self.tell(node, signal[node])?;
            let rmse = match self.mean() {
                Err(Error::NoReadings) => f64::INFINITY,
                mean => {
                    let known =
                        mean?.into_iter().zip(signal).filter(|(_, truth)| !codes.contains(**truth));
                    root_mean_square(known.map(|(found, truth)| found - truth))
                }
            };
            Ok(Replayed { node, rmse })
        }))
    }

    fn rules_for(&self, count: usize) -> Result<Rules, Error> {
        let own = match self.learner {
            Learner::Auto(_) => Selector::TotalVariance,
            Learner::Paper(_) => Selector::Uncertainty,
        };
        let Options { selector, allow_repeats, seed, .. } = *self.options;
        let rules = Rules {
            selector: selector.unwrap_or(own),
            costs: self.costs.clone(),
            allow_repeats,
            seed,
            readings: self.len(),
        };
        rules.check_supply(count)?;
        check::count("the number of picks", count, 1, MOST_PICKS)?;
        Ok(rules)
    }

    fn planner(&mut self) -> Result<&dyn Planner, Error> {
        Ok(match self.learned()? {
            Learned::Auto(auto) => &**auto,
            Learned::Paper(paper) => &**paper,
        })
    }

    fn learned(&mut self) -> Result<&Learned, Error> {
        // A stale fit goes first, so that the next can grow its factors in place.
        let is_current = self.fitted == self.len();
        if let Some(current) = self.learned.take().filter(|_| is_current) {
            return Ok(self.learned.insert(current));
        }
        let (readings, codes) = self.logbook.sift(&self.options.missing);
        let learned = match &mut self.learner {
            Learner::Auto(auto) => Learned::Auto(Arc::new(auto.fit(&readings)?)),
            Learner::Paper(paper) => Learned::Paper(Arc::new(paper.fit(&readings, &codes)?)),
        };
        self.fitted = self.len();
        Ok(self.learned.insert(learned))
    }
}

impl std::fmt::Debug for Campaign {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let mut fields = formatter.debug_struct("Campaign");
        fields.field("nodes", &self.costs.len()).field("readings", &self.len());
        fields.finish_non_exhaustive()
    }
}

impl From<Campaign> for Stored {
    fn from(Campaign { domain, options, logbook, learner, fitted, .. }: Campaign) -> Self {
        let warm_start = match learner {
            Learner::Auto(_) => (0, None),
            Learner::Paper(paper) => (fitted, paper.last_start),
        };
        Saved { domain, options, readings: logbook.readings, warm_start }.into()
    }
}

impl TryFrom<Stored> for Campaign {
    type Error = Error;

    fn try_from(stored: Stored) -> Result<Self, Error> {
        let Saved { domain, options, readings, warm_start: (fitted, start) } = stored.into();
        let mut campaign = Self::on(domain, Arc::unwrap_or_clone(options))?;
        check::count("the number of readings fitted", fitted, 0, readings.len())?;
        let (earlier, later) = readings.split_at(fitted);
        earlier.iter().try_for_each(|&reading| campaign.observe(reading))?;
        if let Learner::Paper(paper) = &mut campaign.learner {
            paper.next_start = start;
            campaign.learned()?;
        }
        later.iter().try_for_each(|&reading| campaign.observe(reading))?;
        Ok(campaign)
    }
}
