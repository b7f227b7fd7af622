//! The undirected weighted graph, its components and its Laplacians.

use crate::numeric::check;
use crate::{Error, SparseMatrix};
use serde::{Deserialize, Serialize};
use std::sync::{Arc, OnceLock};

/// An immutable undirected graph with positive weights and no loops. Clones share their storage.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(into = "EdgeList", try_from = "EdgeList")]
pub struct Graph {
    weights: Arc<SparseMatrix>,
    components: Arc<OnceLock<Components>>,
}

impl PartialEq for Graph {
    fn eq(&self, other: &Self) -> bool {
        self.weights == other.weights
    }
}

/// Which Laplacian to take, of a graph with weights W and degrees D.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Laplacian {
    /// D − W, which both papers use.
    Combinatorial,
    /// I − D^−½ W D^−½, with a zero row for an isolated node.
    Normalised,
}

impl Graph {
    /// The most nodes that a graph may have.
    pub const MOST_NODES: usize = 50_000_000;

    /// The graph on `nodes` nodes with the given `(node, node, weight)` edges.
    ///
    /// Loops and zero weights, which do not change a Laplacian, are left out. An edge may be listed
    /// more than once, in either direction, if its weight is the same each time.
    pub fn from_edges(
        nodes: usize,
        edges: impl IntoIterator<Item = (usize, usize, f64)>,
    ) -> Result<Self, Error> {
        check::count("the number of nodes", nodes, 1, Self::MOST_NODES)?;
        let edges = edges.into_iter();
        let (mut pairs, mut listed) = (Vec::with_capacity(edges.size_hint().0), Vec::new());
        for (source, target, weight) in edges {
            check::node(source.max(target), nodes)?;
            let usable = (0.0..=check::LARGEST).contains(&weight);
            check::that(usable, "an edge's weight", weight, "from 0 to 1e100")?;
            if source != target && weight >= f64::MIN_POSITIVE {
                pairs.push((source as u32, target as u32));
                listed.push(weight);
            }
        }
        let mut weights = SparseMatrix::with_pattern(nodes, &pairs)?;
        for ((i, j), weight) in pairs.into_iter().zip(listed) {
            if ![0.0, weight].contains(&std::mem::replace(weights.entry_mut(i, j), weight)) {
                return Err(Error::ConflictingEdge(i.min(j) as usize, i.max(j) as usize));
            }
            *weights.entry_mut(j, i) = weight;
        }
        Self::from_weights(weights)
    }

    /// Drops the weights that have underflowed.
    pub(crate) fn from_weights(weights: SparseMatrix) -> Result<Self, Error> {
        let graph = Self { weights: Arc::new(weights), components: Arc::default() };
        let sound = graph.weights.values().iter().all(|&weight| weight >= f64::MIN_POSITIVE);
        if sound { Ok(graph) } else { Self::from_edges(graph.node_count(), graph.edges()) }
    }

    /// The number of nodes.
    pub fn node_count(&self) -> usize {
        self.weights.size()
    }

    /// The number of edges.
    pub fn edge_count(&self) -> usize {
        self.weights.entry_count() / 2
    }

    /// The neighbours of `node`, ascending, with the weights of the edges to them.
    ///
    /// # Panics
    /// If there is no such node.
    pub fn neighbours(&self, node: usize) -> impl ExactSizeIterator<Item = (usize, f64)> {
        self.weights.row(node)
    }

    /// Each edge once, as `(lower node, higher node, weight)`.
    pub fn edges(&self) -> impl Iterator<Item = (usize, usize, f64)> {
        (0..self.node_count()).flat_map(move |i| {
            self.neighbours(i).filter(move |&(j, _)| i < j).map(move |(j, weight)| (i, j, weight))
        })
    }

    /// The sum of the weights at each node.
    pub fn degrees(&self) -> Vec<f64> {
        (0..self.node_count()).map(|i| self.neighbours(i).map(|(_, weight)| weight).sum()).collect()
    }

    /// The connected components.
    pub fn components(&self) -> &Components {
        self.components.get_or_init(|| Components::of(&self.weights))
    }

    /// The graph among the listed nodes, which must be ascending, numbered by place in the list.
    pub fn subgraph(&self, nodes: &[usize]) -> Result<Self, Error> {
        let mut edges = Vec::new();
        for (i, &node) in nodes.iter().enumerate() {
            check::node(node, self.node_count())?;
            let ascending = i == 0 || nodes[i - 1] < node;
            check::that(ascending, "a subgraph's node", node as f64, "above the one before it")?;
            for (other, weight) in self.neighbours(node).filter(|&(other, _)| other > node) {
                edges.extend(nodes.binary_search(&other).map(|j| (i, j, weight)));
            }
        }
        Self::from_edges(nodes.len(), edges)
    }

    /// The Laplacian, with every diagonal entry stored.
    pub fn laplacian(&self, kind: Laplacian) -> SparseMatrix {
        let degrees = self.degrees();
        let scale = |i: usize, j: usize| match kind {
            Laplacian::Normalised if degrees[i] > 0.0 => degrees[i].sqrt() * degrees[j].sqrt(),
            _ => 1.0,
        };
        SparseMatrix::from_rows((0..self.node_count()).map(|i| {
            let negated = move |(j, weight): (usize, f64)| (j, -weight / scale(i, j));
            let before = self.neighbours(i).take_while(move |&(j, _)| j < i).map(negated);
            let after = self.neighbours(i).skip_while(move |&(j, _)| j < i).map(negated);
            before.chain([(i, degrees[i] / scale(i, i))]).chain(after)
        }))
    }

    /// fᵀ L f = Σ w_ij (f_i − f_j)² over the edges: how rough a signal is.
    pub fn total_variation(&self, signal: &[f64]) -> Result<f64, Error> {
        check::signal("the signal", signal, self.node_count())?;
        Ok(self.edges().map(|(i, j, weight)| weight * (signal[i] - signal[j]).powi(2)).sum())
    }
}

/// The connected components of a graph, numbered in the order of their first nodes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Components {
    labels: Vec<usize>,
    sizes: Vec<usize>,
}

impl Components {
    fn of(weights: &SparseMatrix) -> Self {
        // Union–find reads the rows in order, which a search from node to node would not.
        let mut labels: Vec<usize> = (0..weights.size()).collect();
        fn root(parents: &mut [usize], mut node: usize) -> usize {
            while parents[node] != node {
                parents[node] = parents[parents[node]];
                node = parents[node];
            }
            node
        }
        for i in 0..weights.size() {
            for (j, _) in weights.row(i).take_while(|&(j, _)| j < i) {
                let (a, b) = (root(&mut labels, i), root(&mut labels, j));
                labels[a.max(b)] = a.min(b);
            }
        }
        let mut sizes = Vec::new();
        for node in 0..labels.len() {
            // A parent comes before its children, so it already holds its label.
            labels[node] = if labels[node] == node { sizes.len() } else { labels[labels[node]] };
            sizes.resize(sizes.len().max(labels[node] + 1), 0);
            sizes[labels[node]] += 1;
        }
        Self { labels, sizes }
    }

    /// The number of components.
    pub fn count(&self) -> usize {
        self.sizes.len()
    }

    /// The component of each node.
    pub fn labels(&self) -> &[usize] {
        &self.labels
    }

    /// The number of nodes in each component.
    pub fn sizes(&self) -> &[usize] {
        &self.sizes
    }

    /// The nodes of each component, ascending.
    pub fn members(&self) -> Vec<Vec<usize>> {
        let mut members: Vec<_> = self.sizes.iter().map(|&size| Vec::with_capacity(size)).collect();
        self.labels.iter().enumerate().for_each(|(node, &label)| members[label].push(node));
        members
    }
}

#[derive(Serialize, Deserialize)]
struct EdgeList {
    nodes: usize,
    edges: Vec<(usize, usize, f64)>,
}

impl From<Graph> for EdgeList {
    fn from(graph: Graph) -> Self {
        Self { nodes: graph.node_count(), edges: graph.edges().collect() }
    }
}

impl TryFrom<EdgeList> for Graph {
    type Error = Error;

    fn try_from(list: EdgeList) -> Result<Self, Error> {
        Self::from_edges(list.nodes, list.edges)
    }
}
