//! `gsp place`

use crate::console;
use crate::network::{Common, Files};
use anyhow::{Result, bail};
use gsp_io::{Output, TableWriter};
use gsp_robust::sampling::{self, Placement, Strategy};
use std::path::PathBuf;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum StrategyName {
    /// The greedy determinant
    MaxDet,
    /// The greedy determinant among a random share of the nodes
    Partial,
    /// The largest smallest eigenvalue, for the fastest convergence
    MaxEig,
    /// The least mean square deviation
    MinMsd,
    /// Any nodes
    Random,
}

/// Choose where to put permanent sensors, so that they see the smoothest patterns on the graph
///
/// Prints the ids in the order chosen.
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  gsp place --nodes data/us_daily_2025/nodes.csv --count 20 --bandwidth 10 --plot sensors.svg"
)]
pub struct Arguments {
    /// How many new sensors
    #[arg(long, value_name = "K")]
    count: usize,
    /// How many of the lowest graph frequencies they must see [default: one for each sensor]
    #[arg(long, value_name = "F")]
    bandwidth: Option<usize>,
    /// What each new sensor maximises
    #[arg(long, value_enum, default_value = "max-det")]
    strategy: StrategyName,
    /// With partial: the share of the nodes considered for each sensor [default: 0.8]
    #[arg(long, value_name = "P", allow_negative_numbers = true)]
    share: Option<f64>,
    /// Nodes never to choose: a table with an id column, or one id on each line
    #[arg(long, value_name = "FILE")]
    exclude: Option<PathBuf>,
    /// Sensors already in place, listed likewise; they are allowed for and not printed
    #[arg(long, value_name = "FILE")]
    keep: Option<PathBuf>,
    #[command(flatten)]
    common: Common,
}

pub fn run(
    Arguments { count, bandwidth, strategy, share, exclude, keep, common }: &Arguments,
) -> Result<()> {
    let strategy = match (strategy, share) {
        (StrategyName::Partial, share) => Strategy::Partial { share: share.unwrap_or(0.8) },
        (_, Some(_)) => bail!("--share applies only with --strategy partial"),
        (StrategyName::MaxDet, _) => Strategy::MaxDeterminant,
        (StrategyName::MaxEig, _) => Strategy::MaxEigenvalue,
        (StrategyName::MinMsd, _) => Strategy::MinMsd,
        (StrategyName::Random, _) => Strategy::Random,
    };
    let loaded = common.load(Files { inputs: &[exclude, keep], ..Files::default() })?;
    let (excluded, kept, graph) =
        (loaded.listed_in(exclude)?, loaded.listed_in(keep)?, loaded.graph()?);
    let placement = Placement { strategy, excluded, kept, seed: common.seed, noise: None };
    placement.eligible(graph.node_count(), *count)?;
    let sensors = count + placement.kept.len();
    let band = super::lowest_band(graph, bandwidth.unwrap_or(sensors.min(graph.node_count())))?;
    if sensors < band.bandwidth() {
        console::note(format!(
            "{sensors} sensors cannot see all {} frequencies; add sensors or lower --bandwidth",
            band.bandwidth()
        ));
    }
    let chosen = console::during("choosing", || sampling::place(&band, *count, &placement))?;
    loaded.plot(|| {
        Ok(vec![
            loaded
                .map("Sensors")?
                .with_marks("kept", &placement.kept)?
                .with_marks("chosen", &chosen)?
                .into(),
        ])
    })?;
    let mut table = TableWriter::new(Output::standard(), ["id"])?;
    chosen.iter().try_for_each(|&node| table.row([loaded.names().name(node)], []))?;
    Ok(table.finish()?)
}
