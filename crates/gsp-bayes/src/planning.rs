//! Choosing a batch of nodes, each allowing for those before it, under either model.

use crate::{Error, Selector};
use gsp_core::numeric::random::stream;
use gsp_core::numeric::selection::{Effect, Pool};
use gsp_core::numeric::statistics::{first_best, root_mean_square};
use rand::RngExt;
use serde::{Deserialize, Serialize};

/// Nodes to read next, and what they are expected to gain.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Proposal {
    /// The expected root mean square error now; infinite while nothing tells the scale.
    pub expected_error: f64,
    /// The nodes, best first.
    pub picks: Vec<Pick>,
}

/// One node of a [`Proposal`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pick {
    /// The node to read.
    pub node: usize,
    /// The deviation of the signal there, once the picks before it are read.
    pub sd: f64,
    /// The expected error once this pick is read too.
    pub expected_error: f64,
    /// That error as a share of the error now, which is known even without a scale.
    pub error_share: f64,
}

/// A posterior, seen as a covariance in any unit. `pending` are picks not yet read: their values
/// are unknown, but variances do not depend on values.
pub(crate) trait Planner {
    fn variances(&self, pending: &[usize]) -> Result<Vec<f64>, Error>;

    /// Candidates for the next `wanted` picks, or just the node `only`.
    fn shortlist(
        &self,
        pending: &[usize],
        costs: &[f64],
        wanted: usize,
        only: Option<usize>,
    ) -> Result<Shortlist, Error>;
}

pub(crate) struct Shortlist {
    pub nodes: Vec<usize>,
    /// The variance that each has beyond the pool's, and shares with no other.
    pub own: Vec<f64>,
    pub pool: Pool,
    /// How many picks it is good for.
    pub picks: usize,
}

/// The rule, and which nodes it may pick.
pub(crate) struct Rules {
    pub selector: Selector,
    /// Infinite for a node that may not be picked.
    pub costs: Vec<f64>,
    pub allow_repeats: bool,
    pub seed: u64,
    /// The number of readings so far, which numbers the random draws.
    pub readings: usize,
}

impl Rules {
    pub fn check_supply(&self, wanted: usize) -> Result<(), Error> {
        let eligible = self.costs.iter().filter(|cost| cost.is_finite()).count();
        let enough = wanted <= eligible || self.allow_repeats && eligible > 0;
        if enough { Ok(()) } else { Err(Error::TooFewNodes { wanted, eligible }) }
    }

    /// The next node, for the rules that need no covariances to find it.
    pub fn direct(&self, planner: &dyn Planner, pending: &[usize]) -> Result<Option<usize>, Error> {
        Ok(match self.selector {
            Selector::TotalVariance => None,
            Selector::Random => Some(self.draw(pending.len())),
            Selector::Uncertainty => {
                let merit = |(variance, cost): (&f64, &f64)| {
                    if cost.is_finite() { variance / cost } else { f64::NEG_INFINITY }
                };
                first_best(
                    &planner
                        .variances(pending)?
                        .iter()
                        .zip(&self.costs)
                        .map(merit)
                        .collect::<Vec<_>>(),
                )
            }
        })
    }

    fn draw(&self, pending: usize) -> usize {
        let open: Vec<usize> =
            (0..self.costs.len()).filter(|&i| self.costs[i].is_finite()).collect();
        open[stream(self.seed, (self.readings + pending) as u64).random_range(0..open.len())]
    }

    /// A plan with the errors that it is expected to leave, given each node's `sd` now.
    pub fn propose(
        self,
        planner: &dyn Planner,
        count: usize,
        sd: &[f64],
    ) -> Result<Proposal, Error> {
        let (nodes, effects) = self.plan(planner, count)?;
        let before = planner.variances(&[])?;
        let after = planner.variances(&nodes)?;
        // A shortlist's gains may be rough, so they only share out the exact gain of the batch.
        let gain = 1.0 - after.iter().sum::<f64>() / before.iter().sum::<f64>();
        let rough: f64 = effects.iter().map(|effect| effect.removed).sum();
        let expected_error = root_mean_square(sd.iter().copied());
        let part_of =
            |whole: f64, share: f64| if whole.is_finite() { whole * share } else { whole };

        let mut removed = 0.0;
        let mut picks = Vec::with_capacity(count);
        for (node, effect) in nodes.into_iter().zip(effects) {
            removed += effect.removed;
            let error_share = (1.0 - (gain * removed / rough).max(0.0)).max(0.0).sqrt();
            let sd = part_of(sd[node], (effect.variance / before[node]).min(1.0).sqrt());
            let expected_error = part_of(expected_error, error_share);
            picks.push(Pick { node, sd, expected_error, error_share });
        }
        Ok(Proposal { expected_error, picks })
    }

    pub fn plan(
        mut self,
        planner: &dyn Planner,
        count: usize,
    ) -> Result<(Vec<usize>, Vec<Effect>), Error> {
        self.check_supply(count)?;
        let (mut picks, mut effects) = (Vec::new(), Vec::new());
        while picks.len() < count {
            let only = self.direct(planner, &picks)?;
            let Shortlist { nodes, mut own, mut pool, picks: good_for } =
                planner.shortlist(&picks, &self.costs, count - picks.len(), only)?;
            let (before, goal) = (picks.len(), count.min(picks.len().saturating_add(good_for)));
            while picks.len() < goal {
                let chosen = match self.selector {
                    Selector::TotalVariance => pool.best(|effect| effect.removed),
                    Selector::Uncertainty => pool.best(|effect| effect.variance),
                    Selector::Random => nodes.binary_search(&self.draw(picks.len())).ok(),
                };
                let Some(index) = chosen else { break };
                picks.push(nodes[index]);
                let effect = pool.effect(index);
                effects.push(Effect { variance: effect.variance + own[index], ..effect });
                own[index] = 0.0;
                if !self.allow_repeats {
                    self.costs[nodes[index]] = f64::INFINITY;
                    pool.candidates[index].cost = f64::INFINITY;
                }
                if picks.len() < goal {
                    pool.read(index);
                }
            }
            if picks.len() == before {
                return Err(gsp_core::Error::Numerical("the choice of a node").into());
            }
        }
        Ok((picks, effects))
    }
}
