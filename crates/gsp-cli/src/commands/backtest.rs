//! `gsp backtest`

use crate::console;
use crate::model::{self, ModelFlags, PickFlags};
use crate::network::{Common, NETWORK};
use anyhow::{Context, Result};
use gsp_io::{Output, TableWriter};
use gsp_plot::{Chart, Series};
use std::path::PathBuf;

/// Replay a campaign on a known signal
///
/// Prints readings,id,rmse as each reading is taken. The picks are those of `next`; only rmse sees
/// the values that were not read.
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  gsp backtest --nodes data/us_daily_2025/nodes.csv --signal data/us_daily_2025/signals.csv --column winter_mean --budget 30"
)]
pub struct Arguments {
    /// The true value at every node: a table with an id column. With positions, it needs no --nodes
    #[arg(long, value_name = "FILE", group = NETWORK, required = true)]
    signal: Option<PathBuf>,
    /// How many readings to take
    #[arg(long, value_name = "M")]
    budget: usize,
    #[command(flatten)]
    common: Common,
    #[command(flatten)]
    model: ModelFlags,
    #[command(flatten)]
    picking: PickFlags,
}

pub fn run(Arguments { signal, budget, common, model, picking }: &Arguments) -> Result<()> {
    let loaded = model.load(common, picking, signal)?;
    let truth = loaded.readings.as_ref().context("give --signal")?.to_signal(loaded.names())?;
    let mut campaign = model.campaign(&loaded, picking, common.seed)?;
    let (steps, names) =
        (campaign.replay(&truth, *budget).map_err(model::with_advice)?, loaded.names());

    let (mut table, mut curve) =
        (TableWriter::new(Output::standard(), ["readings", "id", "rmse"])?, Vec::new());
    let progress = console::progress("readings", Some(*budget));

    for (step, count) in steps.zip(1u32..) {
        let step = step?;
        table.row([&count.to_string(), names.name(step.node)], [step.rmse])?;
        progress.suspend(|| table.flush())?;
        progress.inc(1);
        curve.push((f64::from(count), step.rmse));
    }
    drop(progress);
    table.finish()?;

    let fit = model::fit(&mut campaign, &loaded)?;
    model.write_report(&fit, &loaded)?;
    loaded.plot(|| {
        let chart = Chart::new("Error as readings come in", "Readings", "Root mean square error")
            .with(Series::line("", curve));
        let map = model::map(&loaded, &fit, ["Estimate", "Value"], &campaign.mean()?, &[])?;
        Ok(vec![chart.into(), map])
    })
}
