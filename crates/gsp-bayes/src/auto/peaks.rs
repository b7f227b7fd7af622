//! What spikes add to the map: a rise at their own place, which fades towards the nearest readings.
//!
//! Each site has an excess over the field, which is zero for an ordinary one. A node's rise is the mean
//! of the excesses of its few nearest sites, under Franke and Little's weights
//!
//! ```text
//! w = (1/d − 1/R)²
//! ```
//!
//! at distance d, where R is that of the next site. How they scatter about that mean widens its
//! interval. Until a second reading confirms a peak, it does only that. Several that are
//! confirmed make a `plume`.

use super::design::Prior;
use super::plume::Plume;
use super::space::Near;
use crate::Error;
use crate::marginal::Rise;
use crate::wild::{Standing, WildReading};
use foldhash::HashMap;
use gsp_core::Observation;
use gsp_core::numeric::statistics::{NORMAL_95, extremes, median};

/// The sites that share a node's rise, and that may confirm a peak.
const NEAREST_SITES: usize = 4;
/// Another spike among them confirms a peak if it has this share of its excess, or more.
const CONFIRMING_SHARE: f64 = 0.15;
/// Outvoted spikes widen their node's interval if they are this share of its readings: the share
/// that the interval leaves out on each side.
const TAIL_SHARE: f64 = 0.025;

#[derive(Clone, Default)]
pub(super) struct Peaks {
    /// By ascending node.
    peaks: Vec<Peak>,
    plume: Option<Plume>,
    /// The sites with ordinary readings.
    ordinary: Vec<usize>,
    /// Those and the peaks', ascending.
    sites: Vec<usize>,
    pub wild: Vec<WildReading>,
}

#[derive(Clone, Copy)]
struct Peak {
    node: usize,
    excess: f64,
    /// The distance to the last of its nearest sites.
    reach: f64,
    standing: Standing,
}

/// A reading that is a spike, and what the ordinary ones give for its node.
pub(super) struct Spike {
    pub reading: Observation,
    pub expected: f64,
}

impl Peaks {
    /// `read` has the node of each ordinary reading.
    pub fn new(
        prior: &Prior,
        spikes: &[Spike],
        read: impl Iterator<Item = usize>,
    ) -> Result<Self, Error> {
        if spikes.is_empty() {
            return Ok(Self::default());
        }
        let mut votes: HashMap<usize, usize> = HashMap::default();
        for node in read {
            *votes.entry(prior.twin(node)).or_default() += 1;
        }
        let mut excesses: HashMap<usize, Vec<f64>> = HashMap::default();
        for Spike { reading, expected } in spikes {
            excesses.entry(prior.twin(reading.node)).or_default().push(reading.value - expected);
        }
        let ordinary = sorted(votes.keys());
        let spiked = sorted(excesses.keys());
        let sites = sorted(votes.keys().chain(excesses.keys()));

        let mut peaks = Vec::new();
        let mut standings = HashMap::default();
        let neighbours = prior.space.neighbours(&sites, &spiked, NEAREST_SITES + 1);
        for (&node, neighbours) in spiked.iter().zip(neighbours) {
            let own = &excesses[&node];
            let excess = median(&mut own.clone());
            let against = votes.get(&node).copied().unwrap_or(0);
            let around = neighbours.iter().filter_map(|near| excesses.get(&sites[near.source]));
            let witnesses = around.flatten().filter(|&other| other / excess >= CONFIRMING_SHARE);
            let standing = match witnesses.count() {
                _ if own.len() <= against => Standing::Outvoted,
                0 | 1 => Standing::Unconfirmed,
                _ => Standing::Confirmed,
            };
            standings.insert(node, standing);
            let reach = match standing {
                Standing::Outvoted => 0.0,
                _ => neighbours.last().map_or(0.0, |near| near.distance),
            };
            if own.len() as f64 >= TAIL_SHARE * (own.len() + against) as f64 {
                peaks.push(Peak { node, excess, reach, standing });
            }
        }
        let wild = |&Spike { reading, expected }: &Spike| {
            WildReading::new(reading, expected, standings[&prior.twin(reading.node)])
        };
        let confirmed = peaks.iter().filter(|peak| peak.standing == Standing::Confirmed);
        let plume =
            Plume::new(prior, confirmed.map(|peak| (peak.node, peak.excess)).collect(), &sites)?;
        Ok(Self { peaks, plume, ordinary, sites, wild: spikes.iter().map(wild).collect() })
    }

    /// The nodes among `nodes` that a peak reaches.
    pub fn reached(&self, prior: &Prior, nodes: &[usize]) -> Result<Vec<Reached>, Error> {
        let nearby = self.reached_by_nearest(prior, nodes);
        let Some(plume) = &self.plume else { return Ok(nearby) };
        let mut by_place: HashMap<usize, Reached> =
            nearby.into_iter().map(|at| (at.place, at)).collect();
        for (place, rise) in plume.rises(prior, nodes)? {
            // A site has its own reading, and a peak in doubt is no part of the plume.
            let is_site = self.sites.binary_search(&prior.twin(nodes[place])).is_ok();
            let near = by_place.get(&place).map(|near| self.peaks[near.peak].standing);
            if !is_site && near != Some(Standing::Unconfirmed) {
                let peak = by_place.get(&place).map_or(self.peaks.len(), |near| near.peak);
                by_place.insert(place, Reached { place, peak, rise });
            }
        }
        Ok(by_place.into_values().collect())
    }

    fn reached_by_nearest(&self, prior: &Prior, nodes: &[usize]) -> Vec<Reached> {
        if self.peaks.is_empty() {
            return Vec::new();
        }
        let tops: Vec<usize> = self.peaks.iter().map(|peak| peak.node).collect();
        let to_peaks = prior.space.nearest(&tops, nodes);
        let to_ordinary = prior.space.nearest(&self.ordinary, nodes);
        let mut within = Vec::new();
        for (place, (peak, ordinary)) in to_peaks.into_iter().zip(to_ordinary).enumerate() {
            let Some(Near { source, distance }) = peak else { continue };
            let ordinary = ordinary.map_or(f64::INFINITY, |near| near.distance);
            if distance <= ordinary || distance < self.peaks[source].reach {
                within.push((place, source, distance));
            }
        }
        let nodes: Vec<usize> = within.iter().map(|&(place, ..)| nodes[place]).collect();
        let neighbours = prior.space.neighbours(&self.sites, &nodes, NEAREST_SITES + 1);
        let reached = |((place, peak, distance), neighbours): (_, Vec<Near>)| {
            let top: Peak = self.peaks[peak];
            let rise = if distance == 0.0 { top.own_rise() } else { self.rise_among(&neighbours) };
            (rise != Rise::default()).then_some(Reached { place, peak, rise })
        };
        within.into_iter().zip(neighbours).filter_map(reached).collect()
    }

    /// The rise of a node that is no peak, given its nearest sites.
    fn rise_among(&self, neighbours: &[Near]) -> Rise {
        let [nearest, .., next] = neighbours else { return Rise::default() };
        if nearest.distance == 0.0 {
            return Rise::default();
        }
        // Where all are equally near, as they can be on a graph, R lies a step further.
        let limit =
            if next.distance > nearest.distance { next.distance } else { 2.0 * next.distance };
        let weight = |near: &Near| (near.distance.recip() - limit.recip()).powi(2);
        let total: f64 = neighbours.iter().map(weight).sum();
        let mut usual = 0.0;
        let mut excesses = Vec::new();
        for near in neighbours {
            let share = weight(near) / total;
            let found = self.peaks.binary_search_by_key(&self.sites[near.source], |peak| peak.node);
            let peak = found
                .ok()
                .map(|index| self.peaks[index])
                .filter(|peak| peak.standing != Standing::Outvoted);
            let excess = peak.map_or(0.0, |peak| peak.excess);
            if peak.is_some_and(|peak| peak.standing == Standing::Confirmed) {
                usual += share * excess;
            }
            excesses.push((share, excess));
        }
        let spread = |side: f64| {
            let beyond =
                |(share, excess): &(f64, f64)| share * (side * (excess - usual)).max(0.0).powi(2);
            NORMAL_95 * excesses.iter().map(beyond).sum::<f64>().sqrt()
        };
        let (least, most) = extremes(excesses.iter().map(|&(_, excess)| excess).chain([usual]));
        Rise::new([(usual - spread(-1.0)).max(least), usual, (usual + spread(1.0)).min(most)])
    }
}

/// A node that a peak reaches.
#[derive(Clone, Copy)]
pub(super) struct Reached {
    /// Its place in the list of nodes.
    pub place: usize,
    /// Which peak; past the last for the outskirts of the plume.
    pub peak: usize,
    pub rise: Rise,
}

impl Peak {
    fn own_rise(self) -> Rise {
        // The least, the usual and the greatest share of the excess.
        let shares = match self.standing {
            Standing::Confirmed => [1.0, 1.0, 1.0],
            Standing::Unconfirmed => [0.0, 1.0, 1.0],
            Standing::Outvoted => [0.0, 0.0, 1.0],
        };
        Rise::new(shares.map(|share| share * self.excess))
    }
}

fn sorted<'a>(nodes: impl Iterator<Item = &'a usize>) -> Vec<usize> {
    let mut nodes: Vec<usize> = nodes.copied().collect();
    nodes.sort_unstable();
    nodes.dedup();
    nodes
}
