//! `gsp track`

use super::filters::{FilterFlags, FilterName, Follower};
use crate::console;
use crate::missing::{CODES_ADVICE, MissingFlags};
use crate::network::{Common, Files};
use anyhow::{Context, Result};
use gsp_core::Codes;
use gsp_core::numeric::check;
use gsp_io::{Output, TableWriter};
use gsp_robust::Tracker;
use std::io::IsTerminal;
use std::path::PathBuf;
use std::time::Instant;

/// A live stream's state is saved after every frame, or as often as takes this share of the time.
const SAVING_SHARE: f64 = 0.05;

/// Follow a stream through gaps and wild readings
///
/// Prints the stream's layout with every node filled in. Each row is the estimate after that frame,
/// from past frames alone; rows before the first reading stay empty.
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  gsp track --nodes data/us_daily_2025/nodes.csv --stream data/us_daily_2025/stream.csv --outliers rejected.csv"
)]
pub struct Arguments {
    /// A time column, then a column for each node; an empty cell is a missing reading. - is standard input
    #[arg(long, value_name = "FILE", required = true)]
    stream: Option<PathBuf>,
    /// Write each estimate's standard deviation, in the stream's layout
    #[arg(long, value_name = "FILE")]
    sd: Option<PathBuf>,
    /// Write the rejected readings as time,id,reading,estimate
    #[arg(long, value_name = "FILE")]
    outliers: Option<PathBuf>,
    /// Write the nodes to read after each frame, as time,id
    #[arg(long, value_name = "FILE")]
    wanted: Option<PathBuf>,
    /// How many nodes --wanted names [default: a tenth of them]
    #[arg(long, value_name = "K", requires = "wanted")]
    count: Option<usize>,
    /// Resume from this file if it exists, and save to it: at the end of a file, and as a pipe's frames come
    #[arg(long, value_name = "FILE")]
    state: Option<PathBuf>,
    #[command(flatten)]
    missing: MissingFlags,
    #[command(flatten)]
    common: Common,
    #[command(flatten)]
    filter: FilterFlags,
}

pub fn run(
    Arguments { stream, sd, outliers, wanted, count, state, missing, common, filter }: &Arguments,
) -> Result<()> {
    let auto = &[FilterName::Auto][..];
    filter.check(&[
        ("sd", sd.is_some(), auto),
        ("outliers", outliers.is_some(), auto),
        ("state", state.is_some(), auto),
        ("count", count.is_some(), auto),
        ("wanted", wanted.is_some(), &[FilterName::Auto, FilterName::Ags]),
    ])?;
    let loaded = common.load(Files {
        reader: missing.reader(),
        inputs: &[stream],
        outputs: &[sd, outliers, wanted, state],
        ..Files::default()
    })?;
    let (graph, names) = (loaded.graph()?, loaded.names());
    let count = count.unwrap_or(graph.node_count().div_ceil(10));
    check::count("--count", count, 1, graph.node_count())?;
    let saved =
        state.as_deref().map(|path| gsp_io::read_state(path, names, graph)).transpose()?.flatten();
    let mut stream = loaded.reader.stream(&stream.clone().unwrap_or_default(), names)?;
    stream.take_notes().iter().for_each(console::note);
    let missing = missing.missing();
    let (mut columns, live) = (stream.nodes(), stream.is_live());
    let mut follower = match saved {
        Some(saved) => {
            let tracker = Tracker::resume(graph, saved).context("--state")?;
            Follower::Tracker(Box::new(tracker.with_missing(missing.clone())))
        }
        None => console::during("preparing", || filter.follower(graph, columns.len(), &missing))?,
    };

    if let Some(unread) = graph.components().unread(columns.iter().copied()) {
        console::note(unread.describe(|node| loaded.id(node)));
    }
    let in_stream = check::mask(&columns, graph.node_count())?;
    columns.extend(loaded.network.listed().iter().filter(|&&node| !in_stream[node]));
    let header: Vec<&str> = [stream.time_column()]
        .into_iter()
        .chain(columns.iter().map(|&node| names.name(node)))
        .collect();
    let open = |path: &Option<PathBuf>, header: &[&str]| {
        let output = |path| if live { Output::growing(path) } else { Output::replacing(path) };
        path.as_deref()
            .map(|path| TableWriter::new(output(path)?, header.iter().copied()))
            .transpose()
    };
    let mut sides = [
        open(sd, &header)?,
        open(outliers, &["time", "id", "reading", "estimate"])?,
        open(wanted, &["time", "id"])?,
    ];
    let mut table = TableWriter::new(Output::standard(), header)?;
    let save = |follower: &Follower| match (state, follower.tracker()) {
        (Some(path), Some(tracker)) => gsp_io::write_state(path, names, graph, tracker.state()),
        _ => Ok(()),
    };

    let progress =
        (!live && !std::io::stdout().is_terminal()).then(|| console::progress("tracking", None));
    let mut next_save = Instant::now();
    let mut estimate = None;
    let mut wild_count = 0;
    let mut all_codes = Codes::default();
    table.flush()?;
    while let Some(frame) = stream.next() {
        stream.take_notes().iter().for_each(console::note);
        if live && frame.is_err() {
            // The frames already answered will not come again.
            save(&follower)?;
        }
        let frame = frame?;
        let codes = follower.update(frame.readings, &missing, &mut estimate)?;
        all_codes.merge(&codes);
        let in_layout = |values: Option<&Vec<f64>>| {
            Vec::from_iter(
                columns.iter().map(|&node| values.map_or(f64::NAN, |values| values[node])),
            )
        };
        let (time, tracked, [sd, outliers, wanted]) =
            (&*frame.time, follower.tracker().and_then(Tracker::estimate), &mut sides);
        wild_count += tracked.map_or(0, |tracked| tracked.rejected.len() - codes.total());
        if let Some(sd) = sd {
            sd.row([time], in_layout(tracked.map(|tracked| &tracked.sd)))?;
        }
        if let (Some(outliers), Some(tracked)) = (outliers, tracked) {
            tracked.rejected.iter().try_for_each(|wild| {
                outliers.row([time, names.name(wild.node)], [wild.value, tracked.mean[wild.node]])
            })?;
        }
        if let Some(wanted) = wanted {
            follower
                .wanted(count)?
                .into_iter()
                .try_for_each(|node| wanted.row([time, names.name(node)], []))?;
        }
        table.row([time], in_layout(estimate.as_ref()))?;
        if live {
            // The side files first, so that whoever sees the estimate finds them complete.
            sides.iter_mut().flatten().chain([&mut table]).try_for_each(TableWriter::flush)?;
            let now = Instant::now();
            if now >= next_save {
                save(&follower)?;
                next_save = now + now.elapsed().div_f64(SAVING_SHARE);
            }
        }
    }
    drop(progress);
    if !all_codes.is_empty() {
        console::note(all_codes.describe("the stream") + CODES_ADVICE);
    }
    if wild_count > 0 && outliers.is_none() {
        console::note(format!(
            "{wild_count} readings were rejected as wild; --outliers FILE lists them"
        ));
    }
    sides.into_iter().flatten().chain([table]).try_for_each(TableWriter::finish)?;
    loaded.plot(|| {
        let map = |title, label, values: &[f64]| {
            Ok(loaded.map(title)?.with_values(label, values)?.into())
        };
        let last = map(
            "Estimate after the last frame",
            "Value",
            &estimate.unwrap_or_else(|| vec![f64::NAN; graph.node_count()]),
        );
        let deviations = follower
            .tracker()
            .and_then(Tracker::estimate)
            .map(|tracked| map("Uncertainty", "Standard deviation", &tracked.sd));
        [last].into_iter().chain(deviations).collect()
    })?;
    // Last of all, so that a run that fails can be repeated from the same state.
    Ok(save(&follower)?)
}
