//! Rewrites an edge list, Matrix Market or GraphML file as a table: `to_edge_table FILE`, or from
//! standard input.

use gsp_io::{Error, Network, Output, TableWriter};
use std::path::PathBuf;

fn main() -> Result<(), Error> {
    let path = std::env::args_os().nth(1).map_or("-".into(), PathBuf::from);
    let network = Network::read(None, Some(&path), &[])?;
    network.notes().iter().for_each(|note| eprintln!("note: {note}"));
    let mut table = TableWriter::new(Output::standard(), ["source", "target", "weight"])?;
    for (source, target, weight) in network.graph().into_iter().flat_map(|graph| graph.edges()) {
        table.row([source, target].map(|node| network.names().name(node)), [weight])?;
    }
    table.finish()
}
