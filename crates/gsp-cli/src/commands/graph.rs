//! `gsp graph`

use crate::network::{Common, Files};
use anyhow::Result;
use gsp_core::Geometry;
use gsp_core::numeric::brief;
use gsp_core::numeric::statistics::median;
use gsp_io::{Output, TableWriter};
use std::path::PathBuf;

/// Describe the graph that the other commands would use
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  gsp graph --nodes data/us_daily_2025/nodes.csv --neighbours 5 --plot graph.svg"
)]
pub struct Arguments {
    /// Save the edges as source,target,weight
    #[arg(long, value_name = "FILE")]
    write_edges: Option<PathBuf>,
    #[command(flatten)]
    common: Common,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let loaded =
        arguments.common.load(Files { outputs: &[&arguments.write_edges], ..Files::default() })?;
    let (graph, names) = (loaded.graph()?, loaded.names());
    if let Some(path) = &arguments.write_edges {
        let mut table = TableWriter::new(Output::replacing(path)?, ["source", "target", "weight"])?;
        graph
            .edges()
            .try_for_each(|(i, j, weight)| table.row([names.name(i), names.name(j)], [weight]))?;
        table.finish()?;
    }
    loaded.plot(|| {
        Ok(vec![
            loaded
                .map("The graph")?
                .with_edges(graph)?
                .with_values("Weighted degree", &graph.degrees())?
                .into(),
        ])
    })?;

    let sizes = graph.components().sizes();
    let (largest, isolated) =
        (sizes.iter().max().unwrap_or(&0), sizes.iter().filter(|&&size| size == 1).count());
    let positions = match loaded.network.points().map(|points| points.geometry()) {
        Some(Geometry::Geographic) => "latitude and longitude",
        Some(Geometry::Cartesian) => "Cartesian",
        None => "none",
    };
    let summary = format!(
        "nodes: {}\nedges: {}\ncomponents: {} (the largest has {largest} nodes; {isolated} are isolated)\nneighbours: {}\nweights: {}\npositions: {positions}\n",
        graph.node_count(),
        graph.edge_count(),
        sizes.len(),
        spread((0..graph.node_count()).map(|node| graph.neighbours(node).len() as f64).collect()),
        spread(graph.edges().map(|edge| edge.2).collect()),
    );
    Ok(Output::standard().finish(summary.as_bytes())?)
}

fn spread(mut values: Vec<f64>) -> String {
    let ends = values.iter().copied().reduce(f64::min).zip(values.iter().copied().reduce(f64::max));
    ends.map_or("none".into(), |(least, most)| {
        format!("{} to {}, median {}", brief(least), brief(most), brief(median(&mut values)))
    })
}
