//! Edges as a file lists them, and the rules that make an undirected graph of them.

use crate::Reader;
use crate::error::{listed, quoted};
use crate::vocabulary::{WEIGHT, is_length, is_named};
use gsp_core::Graph;
use gsp_core::numeric::statistics::median;
use indexmap::IndexSet;

/// No edge counts as shorter than this share of the median, so that a length of zero has a weight.
const SHORTEST: f64 = 1e-3;
/// Seconds since 1970, from 1980 to 2100.
const UNIX_TIMES: std::ops::Range<f64> = 3.2e8..4.1e9;

/// What the number of each edge is.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Measure {
    #[default]
    Weight,
    /// Its weight is the median length over its own, as a wire's conductance is.
    Length,
    /// A third cell of which the file says nothing.
    Unnamed,
}

impl Measure {
    /// The one of an edge's named attributes that weighs it. One that is renamed comes first, and
    /// then a weight before a length.
    pub fn among<'a, T>(
        attributes: impl Iterator<Item = (&'a str, T)>,
        reader: &Reader,
    ) -> Option<((&'a str, T), Self)> {
        let ranked = attributes.filter_map(|attribute| {
            let renamed = reader.renamed(attribute.0);
            let measure = match renamed.unwrap_or(attribute.0) {
                name if is_named(name, WEIGHT[0]) => Self::Weight,
                name if is_length(name) => Self::Length,
                _ => return None,
            };
            Some(((renamed.is_none(), measure == Self::Length), (attribute, measure)))
        });
        ranked.min_by_key(|(rank, _)| *rank).map(|(_, chosen)| chosen)
    }

    pub fn name(self) -> &'static str {
        if self == Self::Length { "length" } else { "weight" }
    }

    pub fn note_on_lengths(name: &str) -> String {
        format!(
            "{} is taken as each edge's length, so an edge half as long has twice the weight",
            quoted(name)
        )
    }
}

#[derive(Default)]
pub(super) struct Links {
    listed: Vec<(usize, usize, f64)>,
    loops: usize,
    /// Whether the file means each link to go one way.
    pub directed: bool,
    pub measure: Measure,
    /// The attributes of edges that have neither a weight nor a length.
    pub unused: IndexSet<String>,
}

/// What to tell the user about a negative number.
pub(super) fn negative(source: &str, target: &str, number: f64, measure: Measure) -> String {
    let why = if measure == Measure::Length {
        ""
    } else {
        "; weights say how alike two nodes are, from zero up"
    };
    format!(
        "the edge from {} to {} has the negative {} {number}{why}",
        quoted(source),
        quoted(target),
        measure.name()
    )
}

/// In seconds or in milliseconds.
pub(super) fn is_unix_time(number: f64) -> bool {
    UNIX_TIMES.contains(&number) || UNIX_TIMES.contains(&(number / 1000.0))
}

impl Links {
    pub fn add(&mut self, source: usize, target: usize, number: f64) {
        if source == target {
            self.loops += 1;
        } else {
            self.listed.push((source, target, number));
        }
    }

    pub fn count(&self) -> usize {
        self.listed.len()
    }

    /// The ends of the links that share neither with another.
    pub fn lone_edges(&self, node_count: usize) -> Vec<[usize; 2]> {
        let ends = || self.listed.iter().map(|&(source, target, _)| [source, target]);
        let mut degrees = vec![0_usize; node_count];
        ends().flatten().for_each(|node| degrees[node] += 1);
        ends().filter(|ends| ends.iter().all(|&node| degrees[node] == 1)).collect()
    }

    /// Two nodes are joined if either is listed with the other, by the largest weight listed.
    pub fn into_graph(
        mut self,
        numbers: &[usize],
        notes: &mut Vec<String>,
    ) -> Result<Graph, gsp_core::Error> {
        self.weigh(notes);
        let pair = |&(i, j, _): &(usize, usize, f64)| (i.min(j), i.max(j));
        self.listed.sort_unstable_by_key(pair);
        let mut edges = Vec::with_capacity(self.listed.len());
        let mut disagreeing = 0;
        let mut one_way = 0;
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

    /// Turns the numbers into weights.
    fn weigh(&mut self, notes: &mut Vec<String>) {
        if !self.unused.is_empty() {
            notes.push(format!(
                "edges with neither a weight nor a length have weight 1, whatever their {}",
                listed(&self.unused)
            ));
        }
        let numbers = || self.listed.iter().map(|link| link.2);
        match self.measure {
            Measure::Weight => {}
            Measure::Length => {
                let mut positive: Vec<f64> = numbers().filter(|&length| length > 0.0).collect();
                let typical = if positive.is_empty() { 1.0 } else { median(&mut positive) };
                for (_, _, number) in &mut self.listed {
                    *number = typical / number.max(SHORTEST * typical);
                }
            }
            Measure::Unnamed if numbers().all(is_unix_time) => {
                self.listed.iter_mut().for_each(|link| link.2 = 1.0);
                notes.push("the edges' third column looks like times, and is ignored; if it holds weights, put a header above it that names the columns source, target and weight".into());
            }
            Measure::Unnamed => notes.push(
                "the edges' third column is taken as the weight, which is larger between nodes that are more alike; if it is a length, put a header above it that names the columns source, target and length".into(),
            ),
        }
    }
}
