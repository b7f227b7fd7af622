//! What the nodes stand on: a graph, or bare positions.

use crate::{Error, Graph, Neighbourhood, Points};
use serde::{Deserialize, Serialize};

/// What tells which nodes are alike.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Domain {
    /// Edges.
    Graph(Graph),
    /// Distances.
    Points(Points),
}

impl Domain {
    /// What to work on, given all that is known of a network: its own edges, else the graph that was
    /// asked for, else the bare positions. None if there are neither edges nor positions.
    pub fn choose(
        graph: Option<&Graph>,
        points: Option<&Points>,
        neighbourhood: Option<Neighbourhood>,
    ) -> Result<Option<Self>, Error> {
        Ok(match (graph, points, neighbourhood) {
            (Some(graph), ..) => Some(Self::Graph(graph.clone())),
            (None, Some(points), Some(rule)) => {
                Some(Self::Graph(Graph::from_points(points, rule)?))
            }
            (None, Some(points), None) => Some(Self::Points(points.clone())),
            (None, None, _) => None,
        })
    }

    /// The number of nodes.
    pub fn node_count(&self) -> usize {
        match self {
            Self::Graph(graph) => graph.node_count(),
            Self::Points(points) => points.node_count(),
        }
    }

    /// The graph, or the default one of the positions, for methods that need edges.
    pub fn to_graph(&self) -> Result<Graph, Error> {
        match self {
            Self::Graph(graph) => Ok(graph.clone()),
            Self::Points(points) => Graph::from_points(points, Neighbourhood::default()),
        }
    }
}
