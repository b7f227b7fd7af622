//! A network from a table of nodes, a file of edges, or both.

mod attribute;
mod edge_list;
mod graphml;
mod links;
mod matrix_market;
mod nodes;

use crate::text::Source;
use crate::{Error, Names};
use gsp_core::{Attribute, Geometry, Graph, Points};
use links::Links;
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
    /// Words and numbers that mark a gap in the `attributes`.
    pub missing: &'a [&'a str],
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
            None if !self.closed && !name.is_empty() => Ok(self.names.add(name).0),
            found => found.map_or_else(|| self.names.find(name), Ok),
        }
    }
}

impl Network {
    /// Reads a table of nodes, with the numeric `columns` named, and a file of edges: a table, an
    /// edge list, Matrix Market or GraphML, told apart by content.
    pub fn read(
        nodes: Option<&Path>,
        edges: Option<&Path>,
        columns: &[&str],
    ) -> Result<Self, Error> {
        Self::read_with(nodes, edges, Columns { numbers: columns, ..Columns::default() })
    }

    /// As [`read`](Self::read), with columns of any kind.
    pub fn read_with(
        nodes: Option<&Path>,
        edges: Option<&Path>,
        columns: Columns,
    ) -> Result<Self, Error> {
        let first = nodes.or(edges).ok_or_else(|| {
            Error::in_file(Path::new("the network"), "give a file of nodes, of edges, or both")
        })?;
        let mut draft = match (nodes, columns.attributes.first().or(columns.numbers.first())) {
            (Some(path), _) => nodes::read(path, columns, edges.is_none())?,
            (None, None) => Draft::default(),
            (None, Some(name)) => {
                return Err(Error::in_file(
                    first,
                    format!("the column {name} needs a table of nodes"),
                ));
            }
        };
        let links = edges
            .map(|path| read_links(path, &mut draft).map(|links| (path, links)))
            .transpose()?;
        let Draft { mut names, ordered, positions, columns, attributes, mut notes, .. } = draft;
        if names.node_count() == 0 {
            return Err(Error::in_file(first, "there are no nodes in it"));
        }
        let numbers = names.sort();
        let points = positions.map(|(geometry, positions)| {
            match (geometry, renumbered(&positions, &numbers)) {
                (Geometry::Cartesian, positions) => Points::spatial(&positions),
                (Geometry::Geographic, positions) => Points::geographic(
                    &positions.iter().map(|&[lat, lon, _]| [lat, lon]).collect::<Vec<_>>(),
                ),
            }
        });
        let graph = links.map(|(path, links)| {
            links.into_graph(&numbers, &mut notes).map_err(|error| Error::in_file(path, error))
        });
        let renumber_attribute = |attribute: &Attribute| match attribute {
            Attribute::Numbers(values) => Attribute::Numbers(renumbered(values, &numbers)),
            Attribute::Classes(labels) => Attribute::Classes(renumbered(labels, &numbers)),
        };
        Ok(Self {
            points: points.transpose().map_err(|error| Error::in_file(first, error))?,
            graph: graph.transpose()?,
            columns: columns.iter().map(|column| renumbered(column, &numbers)).collect(),
            attributes: attributes.iter().map(renumber_attribute).collect(),
            listed: if ordered { numbers } else { (0..names.node_count()).collect() },
            names,
            notes,
        })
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

fn read_links(path: &Path, draft: &mut Draft) -> Result<Links, Error> {
    let mut source = Source::open(path)?;
    if source.begins_with(&["%%matrixmarket", "%matrixmarket"])? {
        matrix_market::read(source, draft)
    } else if source.begins_with(&["<?xml", "<graphml", "<!"])? {
        graphml::read(source, draft)
    } else {
        edge_list::read(source, draft)
    }
}

fn renumbered<T: Clone>(values: &[T], numbers: &[usize]) -> Vec<T> {
    let mut moved = values.to_vec();
    for (&new, value) in numbers.iter().zip(values) {
        moved[new].clone_from(value);
    }
    moved
}
