//! The nodes on which picks are judged.

use crate::auto::covariance::{Family, Sparse};
use crate::auto::space::Positions;
use gsp_core::numeric::random;
use gsp_core::numeric::statistics::first_best;
use rand::RngExt;
use std::array::from_fn;

/// Costs within this factor are as good as equal when a group's node is chosen.
const EQUAL_COSTS: f64 = 1.05;
/// Nodes are drawn in proportion to this power of their merit: mostly the best, yet from all over.
const MERIT_POWER: i32 = 3;
/// The weight of a row that others stand for already.
const NO_WEIGHT: f64 = 1e-9;

pub(super) struct Outline {
    pub rows: Vec<usize>,
    /// How many nodes each row stands for.
    pub weights: Vec<f64>,
    /// The first so many rows may be picked.
    pub candidates: usize,
}

impl Outline {
    /// Every node if there are few; otherwise about `size` eligible ones, a power of two, that
    /// stand for the rest.
    pub fn of(family: &Family, size: usize, costs: &[f64]) -> Self {
        let nodes = costs.len();
        // Grouping pays once it leaves out a third of the nodes.
        let has_many = 2 * nodes > 3 * size + 32;
        match family {
            Family::Matern(positions) if has_many => Self::by_groups(positions, size, costs),
            Family::Sparse(family) => Self::by_sample(family, size, costs),
            _ => Self::everywhere((0..nodes).collect(), nodes),
        }
    }

    /// Every node, with the ascending `candidates` first.
    pub fn everywhere(candidates: Vec<usize>, nodes: usize) -> Self {
        let others = (0..nodes).filter(|node| candidates.binary_search(node).is_err());
        let rows = candidates.iter().copied().chain(others).collect();
        Self { rows, weights: vec![1.0; nodes], candidates: candidates.len() }
    }

    /// Makes `node` the only candidate.
    pub fn narrow_to(&mut self, node: usize) {
        self.rows.insert(0, node);
        self.weights.insert(0, NO_WEIGHT);
        self.candidates = 1;
    }

    /// Adds those of `nodes` that are not candidates yet, each standing for itself.
    pub fn add_candidates(&mut self, nodes: impl Iterator<Item = usize>) {
        for node in nodes {
            match self.rows.iter().position(|&row| row == node) {
                Some(row) if row < self.candidates => continue,
                Some(row) => {
                    self.rows.swap(row, self.candidates);
                    self.weights.swap(row, self.candidates);
                }
                None => {
                    self.rows.insert(self.candidates, node);
                    self.weights.insert(self.candidates, 1.0);
                }
            }
            self.candidates += 1;
        }
    }

    /// Splits the nodes into compact groups, and takes one node from each.
    fn by_groups(positions: &Positions, size: usize, costs: &[f64]) -> Self {
        let mut groups = vec![positions.order()];
        while groups.len() < size {
            let halves = groups.into_iter().map(|group| group.split_at(group.len() / 2));
            groups = halves.flat_map(<[_; 2]>::from).collect();
        }
        Self {
            rows: groups.iter().map(|group| representative(group, positions, costs)).collect(),
            weights: groups.iter().map(|group| group.len() as f64).collect(),
            candidates: size,
        }
    }

    /// Candidates drawn in favour of cheap nodes with many neighbours, then the family's sample.
    fn by_sample(family: &Sparse, size: usize, costs: &[f64]) -> Self {
        let merit =
            |node: usize| (family.graph().neighbours(node).len() as f64 + 0.5) / costs[node];
        let mut rows = draw_by_merit(&(0..costs.len()).map(merit).collect::<Vec<_>>(), size);
        let candidates = rows.len();
        let mut others = family.sample().to_vec();
        others.retain(|node| rows.binary_search(node).is_err());
        let mut weights = vec![1.0; candidates];
        let weight = (costs.len() - candidates) as f64 / others.len() as f64;
        weights.resize(candidates + others.len(), weight);
        rows.extend(others);
        Self { rows, weights, candidates }
    }
}

/// The cheapest node of a group, or of equally cheap ones the most central.
fn representative(group: &[usize], positions: &[[f64; 3]], costs: &[f64]) -> usize {
    let mut sum = [0.0; 3];
    let mut cheapest = f64::INFINITY;
    for &node in group {
        sum = from_fn(|axis| sum[axis] + positions[node][axis]);
        cheapest = cheapest.min(costs[node]);
    }
    let centre = sum.map(|sum| sum / group.len() as f64);
    let centrality = |&node: &usize| {
        if costs[node] > EQUAL_COSTS * cheapest {
            return f64::NEG_INFINITY;
        }
        -(0..3).map(|axis| (positions[node][axis] - centre[axis]).powi(2)).sum::<f64>()
    };
    group[first_best(&group.iter().map(centrality).collect::<Vec<_>>()).unwrap_or(0)]
}

/// Up to `size` nodes of positive merit, ascending, drawn without replacement. The draws are the
/// same each time.
pub(super) fn draw_by_merit(merits: &[f64], size: usize) -> Vec<usize> {
    let mut stream = random::stream(5, 0);
    let top = merits.iter().copied().fold(0.0, f64::max);
    let mut waits = Vec::new();
    for (node, &merit) in merits.iter().enumerate() {
        let wait = stream.random::<f64>() / (merit / top).powi(MERIT_POWER);
        if merit > 0.0 {
            waits.push((wait as f32, node));
        }
    }
    if waits.len() > size {
        waits.select_nth_unstable_by(size, |a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
    }
    let mut nodes: Vec<usize> = waits.into_iter().take(size).map(|(_, node)| node).collect();
    nodes.sort_unstable();
    nodes
}
