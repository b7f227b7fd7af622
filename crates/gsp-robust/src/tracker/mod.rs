//! The self-tuning tracker: a Kalman filter whose state is every node's value.
//!
//! | Module | Job |
//! | --- | --- |
//! | `dynamics` | what a frame is expected to bring, learned from the frames so far |
//! | `screen` | which readings are wild |
//! | `kalman` | one frame on one patch of nodes, O(n³) |
//! | `patches` | a large graph as overlapping patches, so that a frame costs O(N) |
//! | `silent` | nodes that have never reported |

mod dynamics;
mod kalman;
mod patches;
mod screen;
mod silent;
mod triangle;

use crate::Error;
use crate::error::check_frame;
use gsp_core::numeric::check;
use gsp_core::{Codes, Graph, Missing, Reading};
use kalman::Kalman;
use patches::Patch;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use silent::Silent;

/// Up to this size the whole graph is one patch.
const MOST_WHOLE: usize = 512;

/// Follows any signal on a graph, in any unit, with no parameters and in constant memory.
///
/// A reading that its neighbours and its past both contradict is rejected. A change of the whole
/// network is followed at once, and a change at one node after three readings that agree. A code
/// for "no reading" is never followed: see [`Missing`].
pub struct Tracker {
    graph: Graph,
    patches: Vec<Patch>,
    state: TrackerState,
    silent: Option<Silent>,
    marks: Vec<bool>,
    /// The frame by node, NaN where there is no reading.
    frame: Vec<f64>,
    tracked: Option<Tracked>,
    missing: Missing,
    /// The codes in the last frame.
    codes: Codes,
}

/// What a [`Tracker`] knows after a frame.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Tracked {
    /// The estimate at every node.
    pub mean: Vec<f64>,
    /// Its standard deviation; infinite until two readings have differed.
    pub sd: Vec<f64>,
    /// The frame's readings that were taken to be wild or [codes](Tracker::codes), by ascending node.
    pub rejected: Vec<Reading>,
}

/// All that a [`Tracker`] has learned, for saving with serde.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TrackerState {
    /// A checksum of the edges, without their weights.
    graph: u64,
    reported: Vec<bool>,
    filters: Vec<Kalman>,
}

impl Tracker {
    /// A tracker that has seen nothing. Above 512 nodes it works [`in_patches`](Self::in_patches).
    pub fn new(graph: &Graph) -> Result<Self, Error> {
        if graph.node_count() > MOST_WHOLE {
            return Self::in_patches(graph);
        }
        Self::on(graph, vec![Patch::new(graph, (0..graph.node_count()).collect(), |_| true)?])
    }

    /// A tracker that runs one small filter on each of many overlapping patches, at a cost that is
    /// linear in the number of nodes.
    pub fn in_patches(graph: &Graph) -> Result<Self, Error> {
        let nodes = graph.node_count();
        check::memory(400.0 * nodes as f64, || format!("tracking {nodes} nodes"))?;
        Self::on(graph, patches::cover(graph)?)
    }

    fn on(graph: &Graph, patches: Vec<Patch>) -> Result<Self, Error> {
        let (nodes, filters) =
            (graph.node_count(), patches.iter().map(|_| Kalman::default()).collect());
        let mix = |hash: u64, (i, j, _): (usize, usize, f64)| {
            (hash ^ ((i as u64) << 32 | j as u64)).wrapping_mul(0x0100_0000_01b3).rotate_left(23)
        };
        let state = TrackerState {
            graph: graph.edges().fold(nodes as u64, mix),
            reported: vec![false; nodes],
            filters,
        };
        Ok(Self {
            graph: graph.clone(),
            patches,
            state,
            silent: None,
            marks: vec![false; nodes],
            frame: vec![f64::NAN; nodes],
            tracked: None,
            missing: Missing::default(),
            codes: Codes::default(),
        })
    }

    /// Sets which numbers mean "no reading". It is no part of the [`state`](Self::state), so a
    /// resumed tracker must be told again.
    #[must_use]
    pub fn with_missing(self, missing: Missing) -> Self {
        Self { missing, ..self }
    }

    /// Goes on from a saved state, exactly as the tracker that saved it would have.
    pub fn resume(graph: &Graph, state: TrackerState) -> Result<Self, Error> {
        let mut tracker =
            if state.filters.len() > 1 { Self::in_patches(graph)? } else { Self::new(graph)? };
        let fits = state.graph == tracker.state.graph
            && state.reported.len() == graph.node_count()
            && state.filters.len() == tracker.patches.len()
            && state
                .filters
                .iter()
                .zip(&tracker.patches)
                .all(|(filter, patch)| filter.fits(patch.nodes.len()));
        if !fits {
            return Err(Error::ForeignState);
        }
        tracker.silent = Silent::new(graph, &state.reported)?;
        tracker.state = state;
        tracker.publish(Vec::new());
        Ok(tracker)
    }

    /// What to save in order to [`resume`](Self::resume).
    pub fn state(&self) -> &TrackerState {
        &self.state
    }

    /// Takes in the readings of one frame, which may be empty.
    pub fn update(&mut self, readings: &[Reading]) -> Result<(), Error> {
        check_frame(readings, &mut self.marks)?;
        let values = readings.iter().map(|reading| reading.value);
        if self.began_with_a_code(readings) {
            self.forget();
        }
        let expected = self.tracked.as_ref().map_or(&[][..], |tracked| &tracked.mean);
        self.codes = self.missing.among_expected(values, expected);
        let (codes, readings): (Vec<Reading>, Vec<Reading>) =
            readings.iter().partition(|reading| self.codes.contains(reading.value));
        if readings.iter().any(|reading| !self.state.reported[reading.node]) {
            let mut reported = self.state.reported.clone();
            readings.iter().for_each(|reading| reported[reading.node] = true);
            (self.silent, self.state.reported) = (Silent::new(&self.graph, &reported)?, reported);
        }
        self.frame.fill(f64::NAN);
        readings.iter().for_each(|reading| self.frame[reading.node] = reading.value);
        self.state.filters.par_iter_mut().zip(&self.patches).for_each(|(filter, patch)| {
            let local = patch
                .nodes
                .iter()
                .enumerate()
                .map(|(node, &global)| Reading { node, value: self.frame[global] });
            filter.update(
                &patch.likeness,
                &local.filter(|reading| !reading.value.is_nan()).collect::<Vec<_>>(),
            );
        });
        self.publish(codes);
        Ok(())
    }

    /// The estimate after the last frame; none before the first reading.
    pub fn estimate(&self) -> Option<&Tracked> {
        self.tracked.as_ref()
    }

    /// The codes for "no reading" in the last frame, even if there is no estimate yet.
    pub fn codes(&self) -> &Codes {
        &self.codes
    }

    /// The `count` nodes whose readings in the next frame would remove the most variance, best first.
    pub fn wanted(&self, count: usize) -> Result<Vec<usize>, Error> {
        if count > self.frame.len() {
            return Err(Error::TooFewNodes { wanted: count, eligible: self.frame.len() });
        }
        let of_patch = |(filter, patch): (&Kalman, &Patch)| {
            let (mut pool, mut ceiling) =
                (filter.outlook(&patch.likeness, &patch.owned), f64::INFINITY);
            let next = move || {
                let index = pool.best(|effect| effect.removed)?;
                // Gains are made to fall, so that merging keeps each patch's order.
                ceiling = ceiling.min(pool.effect(index).removed);
                pool.read(index);
                pool.candidates[index].cost = f64::INFINITY;
                Some((ceiling, patch.nodes[index]))
            };
            std::iter::from_fn(next).take(count).collect::<Vec<_>>()
        };
        let mut picks: Vec<_> =
            self.state.filters.par_iter().zip(&self.patches).flat_map_iter(of_patch).collect();
        picks.sort_by(|a, b| b.0.total_cmp(&a.0));
        Ok(picks.into_iter().take(count).map(|(_, node)| node).collect())
    }

    /// Whether all readings so far were one number, which most of this frame shows to be a code.
    /// With nothing to compare it with, 9999 is believed, and it would then vouch for itself for ever.
    fn began_with_a_code(&self, readings: &[Reading]) -> bool {
        let Some(tracked) = &self.tracked else { return false };
        if tracked.sd.iter().any(|sd| sd.is_finite()) {
            return false;
        }
        let reported = self.state.reported.iter().position(|&reported| reported);
        let Some(belief) = reported.map(|node| tracked.mean[node]) else { return false };
        let values = readings.iter().map(|reading| reading.value);
        let codes = self.missing.among(values.clone().chain([belief]));
        let sound = values.filter(|&value| !codes.contains(value)).count();
        codes.contains(belief) && sound > 0 && 2 * sound >= readings.len()
    }

    /// Goes back to having seen nothing.
    fn forget(&mut self) {
        self.state.filters.fill_with(Kalman::default);
        self.state.reported.fill(false);
        self.silent = None;
        self.tracked = None;
    }

    /// Collects each node's estimate from the patch that owns it.
    fn publish(&mut self, codes: Vec<Reading>) {
        if !self.state.reported.contains(&true) {
            return;
        }
        let nodes = self.frame.len();
        let tracked = self.tracked.get_or_insert_with(|| Tracked {
            mean: vec![0.0; nodes],
            sd: vec![0.0; nodes],
            rejected: Vec::new(),
        });
        tracked.rejected = codes;
        for (filter, patch) in self.state.filters.iter().zip(&self.patches) {
            for (local, &node) in
                patch.nodes.iter().enumerate().filter(|&(local, _)| patch.owned[local])
            {
                (tracked.mean[node], tracked.sd[node]) = filter.estimate(local);
                if filter.doubts(local) && !self.frame[node].is_nan() {
                    tracked.rejected.push(Reading { node, value: self.frame[node] });
                }
            }
        }
        tracked.rejected.sort_unstable_by_key(|reading| reading.node);
        if let Some(silent) = &self.silent {
            silent.fill(&self.graph, tracked);
        }
    }
}
