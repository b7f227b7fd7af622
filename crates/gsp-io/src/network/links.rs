//! Edges as a file lists them, and the rules that make an undirected graph of them.

use crate::error::quoted;
use gsp_core::Graph;

#[derive(Default)]
pub(super) struct Links {
    listed: Vec<(usize, usize, f64)>,
    loops: usize,
    /// Whether the file means each link to go one way.
    pub directed: bool,
}

/// What to tell the user about a negative weight.
pub(super) fn negative(source: &str, target: &str, weight: f64) -> String {
    format!(
        "the edge from {} to {} has the negative weight {weight}; weights say how alike two nodes are, from zero up",
        quoted(source),
        quoted(target)
    )
}

impl Links {
    pub fn add(&mut self, source: usize, target: usize, weight: f64) {
        if source == target {
            self.loops += 1;
        } else {
            self.listed.push((source, target, weight));
        }
    }

    pub fn negate(&mut self) {
        self.listed.iter_mut().for_each(|link| link.2 = -link.2);
    }

    /// Two nodes are joined if either is listed with the other, by the largest weight listed.
    pub fn into_graph(
        mut self,
        numbers: &[usize],
        notes: &mut Vec<String>,
    ) -> Result<Graph, gsp_core::Error> {
        let pair = |&(i, j, _): &(usize, usize, f64)| (i.min(j), i.max(j));
        self.listed.sort_unstable_by_key(pair);
        let (mut edges, mut disagreeing, mut one_way) =
            (Vec::with_capacity(self.listed.len()), 0, 0);
        for copies in self.listed.chunk_by(|a, b| pair(a) == pair(b)) {
            let (source, target, _) = copies[0];
            let largest = copies.iter().map(|copy| copy.2).fold(0.0, f64::max);
            disagreeing += usize::from(copies.iter().any(|copy| copy.2 < largest * (1.0 - 1e-9)));
            one_way += usize::from(copies.iter().all(|copy| copy.0 == source));
            edges.push((numbers[source], numbers[target], largest));
        }
        // A list that gives some edges both ways and others one way is of a directed graph too.
        if one_way > 0 && (self.directed || one_way < edges.len()) {
            notes.push(format!("{one_way} edges are listed in one direction only; the graph is made undirected, so they count in both"));
        }
        if disagreeing > 0 {
            notes.push(format!("{disagreeing} edges are listed more than once with different weights; each takes its largest"));
        }
        if self.loops > 0 {
            notes.push(format!("{} self loops or diagonal entries are ignored", self.loops));
        }
        Graph::from_edges(numbers.len(), edges)
    }
}
