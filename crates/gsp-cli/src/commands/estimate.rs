//! `gsp estimate`

use crate::console;
use crate::model::{self, ModelFlags, PickFlags};
use crate::network::{Common, Loaded, NETWORK};
use anyhow::Result;
use gsp_bayes::{Estimate, Targets};
use gsp_core::{Geometry, Points};
use gsp_io::{Output, TableWriter};
use std::path::PathBuf;

/// Estimate the value at every node, with error bars
///
/// Prints id,estimate,sd,lower,upper,flag and the position. estimate is the mean and sd the
/// deviation of the signal; lower,upper is the 95% interval for a new reading, noise included; flag
/// says why the node's reading is in doubt, if it is.
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  gsp estimate --nodes data/us_daily_2025/nodes.csv --readings data/us_daily_2025/readings.csv --plot map.svg"
)]
pub struct Arguments {
    /// The readings, as id,value and perhaps sd; a node may repeat, and <0.5 or >100 is a limit. With positions, it needs no --nodes
    #[arg(long, value_name = "FILE", group = NETWORK, required_unless_present_any = ["history", "alpha"])]
    readings: Option<PathBuf>,
    #[command(flatten)]
    common: Common,
    #[command(flatten)]
    model: ModelFlags,
}

pub fn run(Arguments { readings, common, model }: &Arguments) -> Result<()> {
    let picking = PickFlags::default();
    let loaded = model.load(common, &picking, readings)?;
    let mut campaign = model.campaign(&loaded, &picking, common.seed)?;
    model::tell(&mut campaign, &loaded)?;
    let fit = model::fit(&mut campaign, &loaded)?;
    let estimate =
        console::during("estimating", || fit.estimate(Targets::All)).map_err(model::with_advice)?;
    model.write_report(&fit, &loaded)?;
    loaded.plot(|| {
        Ok(vec![
            model::map(&loaded, &fit, ["Estimate", "Value"], estimate.mean(), &[])?,
            model::map(&loaded, &fit, ["Uncertainty", "Standard deviation"], estimate.sd(), &[])?,
        ])
    })?;
    print(&loaded, &estimate)
}

fn print(loaded: &Loaded, estimate: &Estimate) -> Result<()> {
    let points = loaded.network.points();
    let axes = points.map_or(&[][..], coordinate_columns);
    let header = ["id", "estimate", "sd", "lower", "upper", "flag"];
    let header = header.into_iter().chain(axes.iter().map(|&(name, _)| name));
    let mut table = TableWriter::new(Output::standard(), header)?;
    for &node in loaded.network.listed() {
        let (lower, upper) = estimate.interval(node);
        let position = points.map(|points| points.coordinates()[node]).unwrap_or_default();
        table.texts([loaded.names().name(node)])?;
        table.numbers([estimate.mean()[node], estimate.sd()[node], lower, upper])?;
        table.row(
            [estimate.flag(node).unwrap_or("")],
            axes.iter().map(|&(_, axis)| position[axis]),
        )?;
    }
    Ok(table.finish()?)
}

/// The name of each column of positions, and its place among the coordinates.
fn coordinate_columns(points: &Points) -> &'static [(&'static str, usize)] {
    let has_height = points.coordinates().iter().any(|&[_, _, z]| z != 0.0);
    match points.geometry() {
        Geometry::Geographic => &[("lat", 1), ("lon", 0)],
        Geometry::Cartesian if has_height => &[("x", 0), ("y", 1), ("z", 2)],
        Geometry::Cartesian => &[("x", 0), ("y", 1)],
    }
}
