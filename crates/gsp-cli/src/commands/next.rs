//! `gsp next`

use crate::console;
use crate::model::{self, ModelFlags, PickFlags};
use crate::network::{Common, NETWORK};
use anyhow::Result;
use gsp_core::numeric::brief;
use gsp_io::{Output, TableWriter};
use std::path::PathBuf;

/// Say where to measure next
///
/// Prints id,sd, best first. sd is the deviation of the signal at the node once the picks above it
/// are read. The error expected now and after each pick goes to standard error.
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  gsp next --nodes data/us_daily_2025/nodes.csv --readings data/us_daily_2025/readings.csv --count 3"
)]
pub struct Arguments {
    /// The readings so far, as id,value. With positions, it needs no --nodes, and the nodes are its rows
    #[arg(long, value_name = "FILE", group = NETWORK)]
    readings: Option<PathBuf>,
    /// How many nodes to pick; each allows for those before it
    #[arg(long, value_name = "K", default_value_t = 1)]
    count: usize,
    #[command(flatten)]
    common: Common,
    #[command(flatten)]
    model: ModelFlags,
    #[command(flatten)]
    picking: PickFlags,
}

pub fn run(Arguments { readings, count, common, model, picking }: &Arguments) -> Result<()> {
    let loaded = model.load(common, picking, readings)?;
    let mut campaign = model.campaign(&loaded, picking, common.seed)?;
    model::tell(&mut campaign, &loaded)?;
    let fit = model::fit(&mut campaign, &loaded)?;
    let proposal =
        console::during("choosing", || campaign.propose(*count)).map_err(model::with_advice)?;
    model.write_report(&fit, &loaded)?;

    // A long batch shows twenty steps of its way.
    let steps = proposal
        .picks
        .iter()
        .zip(1..)
        .filter(|(_, k): &(_, usize)| k.is_multiple_of(count.div_ceil(20)) || k == count);
    if proposal.expected_error.is_finite() {
        let after: Vec<String> =
            steps.map(|(pick, k)| format!("{} after {k}", brief(pick.expected_error))).collect();
        console::note(format!(
            "expected error {} now; {}",
            brief(proposal.expected_error),
            after.join(", ")
        ));
    }
    loaded.plot(|| {
        let picks: Vec<usize> = proposal.picks.iter().map(|pick| pick.node).collect();
        let sd = if fit.has_scale() {
            campaign.estimate()?.sd().to_vec()
        } else {
            vec![f64::INFINITY; loaded.names().node_count()]
        };
        let titles = ["Where to measure next", "Standard deviation now"];
        Ok(vec![model::map(&loaded, &fit, titles, &sd, &picks)?])
    })?;
    let mut table = TableWriter::new(Output::standard(), ["id", "sd"])?;
    proposal
        .picks
        .iter()
        .try_for_each(|pick| table.row([loaded.names().name(pick.node)], [pick.sd]))?;
    Ok(table.finish()?)
}
