//! A network from a table of nodes, a file of edges, or both.

mod attribute;
mod edge_list;
mod graphml;
mod links;
mod matrix_market;
mod nodes;

use crate::error::listed;
use crate::formats::{self, Pace};
use crate::positions;
use crate::{Error, Names, Reader, Readings};
use gsp_core::{Attribute, Geometry, Graph, Points};
use links::Links;
use nodes::Needs;
use std::path::Path;

/// Named nodes, with whatever positions, edges and columns their files gave.
///
/// Nodes are numbered in the order of their ids, so no result depends on the order of a file's rows.
#[derive(Clone, Debug)]
pub struct Network {
    names: Names,
    listed: Vec<usize>,
    points: Option<Points>,
    graph: Option<Graph>,
    columns: Vec<Vec<f64>>,
    attributes: Vec<Attribute>,
    notes: Vec<String>,
}

/// Which further columns of the nodes to read.
#[derive(Clone, Copy, Debug, Default)]
pub struct Columns<'a> {
    /// Columns with a number in every row, such as costs.
    pub numbers: &'a [&'a str],
    /// Columns of numbers or of classes that may have gaps, such as covariates.
    pub attributes: &'a [&'a str],
}

/// A network being read, with nodes numbered as they appear.
#[derive(Default)]
struct Draft {
    names: Names,
    /// Whether a table of nodes has settled which nodes there are.
    closed: bool,
    /// Whether the files give the nodes an order of their own.
    ordered: bool,
    positions: Option<(Geometry, Vec<[f64; 3]>)>,
    columns: Vec<Vec<f64>>,
    attributes: Vec<Attribute>,
    notes: Vec<String>,
}

impl Draft {
    fn node(&mut self, name: &str) -> Result<usize, String> {
        match self.names.node(name) {
            // Adding copies the name, and most ends are nodes already.
            Some(node) => Ok(node),
            None if self.closed => self.names.find(name),
            None => Ok(self.names.add(name)?.0),
        }
    }

    /// Takes the positions, east first, if every node has one.
    fn place(&mut self, geometry: Geometry, positions: Vec<[f64; 3]>) {
        match self.names.node_count() - positions.len() {
            0 => self.positions = Some((geometry, positions)),
            missing => self.notes.push(format!(
                "{missing} nodes have no position, so maps are laid out from the edges"
            )),
        }
    }

    /// Adds any `edges`, and numbers the nodes by their ids. Also gives each node's new number.
    fn finish(
        mut self,
        first_file: &Path,
        edges: Option<&Path>,
        reader: &Reader,
    ) -> Result<(Network, Vec<usize>), Error> {
        let links = edges.map(|path| read_links(path, reader, &mut self)).transpose()?;
        let Self { mut names, ordered, positions, columns, attributes, mut notes, .. } = self;
        if names.node_count() == 0 {
            return Err(Error::in_file(first_file, "there are no nodes in it"));
        }
        let numbers = names.sort();
        let points = positions
            .map(|(geometry, found)| positions::points(geometry, &renumbered(&found, &numbers)));
        let points = points.transpose().map_err(|error| Error::in_file(first_file, error))?;
        let graph = links.map(|links| links.into_graph(&numbers, &mut notes));
        let graph = graph
            .transpose()
            .map_err(|error| Error::in_file(edges.unwrap_or(first_file), error))?;

        let stranded = points.as_ref().map(positions::stranded_at_origin).unwrap_or_default();
        if !stranded.is_empty() {
            notes.push(format!(
                "these nodes are at 0,0, far from the rest; if that stands for an unknown position, correct or remove them: {}",
                listed(stranded.iter().map(|&node| names.name(node)))
            ));
        }
        let renumber_attribute = |attribute: &Attribute| match attribute {
            Attribute::Numbers(values) => Attribute::Numbers(renumbered(values, &numbers)),
            Attribute::Classes(labels) => Attribute::Classes(renumbered(labels, &numbers)),
        };
        let network = Network {
            points,
            graph,
            columns: columns.iter().map(|column| renumbered(column, &numbers)).collect(),
            attributes: attributes.iter().map(renumber_attribute).collect(),
            listed: if ordered { numbers.clone() } else { (0..names.node_count()).collect() },
            names,
            notes,
        };
        Ok((network, numbers))
    }
}

impl Reader {
    /// Reads a table of nodes, with the `columns` named, and a file of edges: a table, an edge
    /// list, Matrix Market or GraphML, told apart by content.
    pub fn network(
        &self,
        nodes: Option<&Path>,
        edges: Option<&Path>,
        columns: Columns,
    ) -> Result<Network, Error> {
        let first_file = nodes.or(edges).ok_or_else(|| {
            Error::in_file(Path::new("the network"), "give a file of nodes, of edges, or both")
        })?;
        let draft = match (nodes, columns.attributes.first().or(columns.numbers.first())) {
            (Some(path), _) => {
                let needs = Needs { columns, positions: edges.is_none(), readings: false };
                let (mut draft, _, table) = nodes::read(self, path, needs)?;
                draft.notes.extend(table.notes);
                draft
            }
            (None, None) => Draft::default(),
            (None, Some(name)) => {
                let problem = format!("the column {name} needs a table of nodes");
                return Err(Error::in_file(first_file, problem));
            }
        };
        Ok(draft.finish(first_file, edges, self)?.0)
    }

    /// The [`network`](Self::network) and the [`readings`](Self::readings) from one table, which
    /// is read once. A site may have many rows, if they agree on what it is and where. Rows
    /// that the conditions leave out give no nodes.
    pub fn survey(
        &self,
        path: &Path,
        edges: Option<&Path>,
        columns: Columns,
    ) -> Result<(Network, Readings), Error> {
        let needs = Needs { columns, positions: edges.is_none(), readings: true };
        let (draft, values, table) = nodes::read(self, path, needs)?;
        let values = values.expect("the readings were asked for");
        values.check_conditions(&table)?;
        let (network, numbers) = draft.finish(path, edges, self)?;
        // Each sample may have an id of its own, though many are from one place.
        let site = |node: usize| match network.points() {
            Some(points) => positions::bits(points.coordinates()[node]),
            None => [node as u64; 3],
        };
        let readings = values.finish(table, |node| numbers[node], site);
        Ok((network, readings))
    }
}

impl Network {
    /// [`Reader::network`], with nothing declared and with numeric `columns`.
    pub fn read(
        nodes: Option<&Path>,
        edges: Option<&Path>,
        columns: &[&str],
    ) -> Result<Self, Error> {
        Reader::default().network(nodes, edges, Columns { numbers: columns, attributes: &[] })
    }

    /// The nodes' ids.
    pub fn names(&self) -> &Names {
        &self.names
    }

    /// The nodes in the order of the user's file, which is the order to write them in.
    pub fn listed(&self) -> &[usize] {
        &self.listed
    }

    /// The positions, if every node has one.
    pub fn points(&self) -> Option<&Points> {
        self.points.as_ref()
    }

    /// The graph, if a file of edges was given.
    pub fn graph(&self) -> Option<&Graph> {
        self.graph.as_ref()
    }

    /// The columns of numbers asked for, in that order.
    pub fn columns(&self) -> &[Vec<f64>] {
        &self.columns
    }

    /// The attributes asked for, in that order.
    pub fn attributes(&self) -> &[Attribute] {
        &self.attributes
    }

    /// What was merged, ignored or reinterpreted, for the user to see.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }
}

fn read_links(path: &Path, reader: &Reader, draft: &mut Draft) -> Result<Links, Error> {
    let mut sheets = formats::open(path, Pace::Whole)?;
    let opening = sheets[0].opening()?;
    let begins_with = |starts: &[&str]| starts.iter().any(|start| opening.starts_with(start));
    if begins_with(&["%%matrixmarket", "%matrixmarket"]) {
        matrix_market::read(sheets.swap_remove(0), draft)
    } else if begins_with(&["<?xml", "<!", "<graphml", "<gexf"]) {
        graphml::read(sheets.swap_remove(0), reader, draft)
    } else {
        edge_list::read(sheets, reader, draft)
    }
}

fn renumbered<T: Clone>(values: &[T], numbers: &[usize]) -> Vec<T> {
    let mut moved = values.to_vec();
    for (&new, value) in numbers.iter().zip(values) {
        moved[new].clone_from(value);
    }
    moved
}
