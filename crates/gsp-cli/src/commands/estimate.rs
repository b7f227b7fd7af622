//! `gsp estimate`

use crate::console;
use crate::model::{self, ModelFlags, PickFlags};
use crate::network::{Common, Loaded};
use anyhow::Result;
use gsp_bayes::{Campaign, Estimate};
use gsp_io::{Output, TableWriter};
use gsp_plot::Panel;
use std::path::PathBuf;

/// Estimate the value at every node, with error bars
///
/// Prints id,estimate,sd,lower,upper. sd is the deviation of the signal; lower,upper is the 95%
/// interval for a new reading, noise included.
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  gsp estimate --nodes data/us_daily_2025/nodes.csv --readings data/us_daily_2025/readings.csv --plot map.svg"
)]
pub struct Arguments {
    /// The readings, as id,value; a node may repeat
    #[arg(long, value_name = "FILE", required_unless_present_any = ["history", "alpha"])]
    readings: Option<PathBuf>,
    #[command(flatten)]
    common: Common,
    #[command(flatten)]
    model: ModelFlags,
}

pub fn run(Arguments { readings, common, model }: &Arguments) -> Result<()> {
    let picking = PickFlags::default();
    let loaded =
        common.load(&model.columns(&picking), &[readings, &model.history], &[&model.report])?;
    let mut campaign = model.campaign(&loaded, &picking, common.seed)?;
    readings.iter().try_for_each(|path| model::tell(&mut campaign, &loaded, path))?;
    let estimate = console::during("estimating", || campaign.estimate())?;
    model.account_for(&mut campaign, &loaded)?;
    loaded.plot(|| maps(&loaded, &campaign, &estimate))?;

    let mut table =
        TableWriter::new(Output::standard(), ["id", "estimate", "sd", "lower", "upper"])?;
    for &node in loaded.network.listed() {
        let (lower, upper) = estimate.interval(node);
        table.row(
            [loaded.names().name(node)],
            [estimate.mean()[node], estimate.sd()[node], lower, upper],
        )?;
    }
    Ok(table.finish()?)
}

/// The value and the uncertainty, side by side.
pub(super) fn maps(
    loaded: &Loaded,
    campaign: &Campaign,
    estimate: &Estimate,
) -> Result<Vec<Panel>> {
    let read = model::nodes_read(campaign);
    let map = |title, label, values| {
        Ok(loaded.map(title)?.with_values(label, values)?.with_marks("read", &read)?.into())
    };
    [
        map("Estimate", "Value", estimate.mean()),
        map("Uncertainty", "Standard deviation", estimate.sd()),
    ]
    .into_iter()
    .collect()
}
