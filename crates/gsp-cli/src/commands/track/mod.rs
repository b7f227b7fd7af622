//! `gsp track`

mod health;
mod live;
mod run;
mod sides;

use super::filters::{FilterFlags, FilterName, Follower};
use crate::console;
use crate::missing::MissingFlags;
use crate::model::bounds;
use crate::network::{Common, Files, Loaded};
use anyhow::{Result, ensure};
use gsp_core::numeric::check;
use gsp_core::{Bounds, Graph};
use gsp_io::{Names, Output, StateLock, Stream, TableWriter};
use gsp_robust::Tracker;
use health::Faults;
use run::{Layout, Run};
use sides::{Manner, Side, Sides};
use std::io::IsTerminal;
use std::path::{Path, PathBuf};

/// Follow a stream through gaps and wild readings
///
/// Prints the stream's layout with every node filled in. Each row is the estimate after that frame,
/// from past frames alone; rows before the first reading stay empty. A sensor that is stuck or stays
/// off is named and left out until it is mended.
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  gsp track --nodes data/us_daily_2025/nodes.csv --stream data/us_daily_2025/stream.csv --outliers rejected.csv"
)]
pub struct Arguments {
    /// A time column and a column for each node, or time,id,value; an empty cell is a missing reading. - is standard input
    #[arg(long, value_name = "FILE", required = true)]
    stream: Option<PathBuf>,
    /// The column of values in a stream of time,id,value, where there are several and none is named value
    #[arg(long, value_name = "NAME")]
    column: Option<String>,
    /// Write each estimate's standard deviation, in the stream's layout
    #[arg(long, value_name = "FILE")]
    sd: Option<PathBuf>,
    /// Write the rejected readings as time,id,reading,estimate
    #[arg(long, value_name = "FILE")]
    outliers: Option<PathBuf>,
    /// Write the sensors that were stuck, drifting, offset or rescaled, as id,fault,from,to
    #[arg(long, value_name = "FILE")]
    health: Option<PathBuf>,
    /// The range of the quantity; either end may be empty. none lifts the floor at zero that a stream has until it reads below
    #[arg(long, value_name = "LOW,HIGH", allow_hyphen_values = true, value_parser = bounds)]
    bounds: Option<Bounds>,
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

pub fn run(arguments: &Arguments) -> Result<()> {
    let Arguments { sd, outliers, health, wanted, state, filter, .. } = arguments;
    let loaded = arguments.load()?;
    let graph = loaded.graph()?;
    let names = loaded.names();
    let count = arguments.count.unwrap_or(Tracker::default_count(graph));
    check::count("--count", count, 1, graph.node_count())?;

    let _lock = state.as_deref().map(StateLock::take).transpose()?;
    let resumed = state.as_deref().map(|path| resume(path, names, graph)).transpose()?.flatten();
    let mut stream = arguments.open_stream(&loaded)?;
    if let Some(time) = resumed.as_ref().and_then(Tracker::last_time) {
        stream = stream.after(time);
    }
    let manner = match (stream.is_live(), &resumed) {
        (false, _) => Manner::AtTheEnd,
        (true, None) => Manner::Live,
        (true, Some(_)) => Manner::Resumed,
    };
    let mut follower =
        console::during("preparing", || match filter.follower(graph, stream.nodes().len())? {
            Some(named) => Ok(named),
            None => arguments.tracker(&loaded, resumed),
        })?;
    let save = |follower: &Follower| match (state, follower.tracker()) {
        (Some(path), Some(tracker)) => {
            Ok(gsp_io::write_state(path, names, graph, tracker.state())?)
        }
        _ => Ok(()),
    };

    let layout = layout(&loaded, &stream)?;
    let time_column = stream.time_column().to_owned();
    let ids = layout.0.iter().map(|&node| names.name(node));
    let header = Vec::from_iter([&*time_column].into_iter().chain(ids));
    let paths = [
        (Side::Sd, sd),
        (Side::Outliers, outliers),
        (Side::Health, health),
        (Side::Wanted(count), wanted),
    ];
    let sides = Sides::open(&paths, &header, names, manner)?;
    let mut table = TableWriter::new(Output::standard(), header)?;
    table.flush()?;
    let faults = Faults::new(names, follower.tracker().and_then(Tracker::estimate));
    let bounds = arguments.bounds.unwrap_or(Bounds::NONE);
    let mut run = Run::new(layout, arguments.missing.missing(), bounds, table, sides, faults);
    if stream.is_live() && state.is_some() {
        live::follow(stream, &mut run, &mut follower, &save)?;
    } else {
        follow(stream, &mut run, &mut follower)?;
    }
    let estimate = run.finish(outliers.is_some())?;
    plot(&loaded, estimate, &follower)?;
    // Last of all, so that a run from a file that fails can be repeated from the same state.
    save(&follower)
}

impl Arguments {
    /// The network, once the flags are known to go together.
    fn load(&self) -> Result<Loaded<'_>> {
        let auto = &[FilterName::Auto][..];
        self.filter.check(&[
            ("sd", self.sd.is_some(), auto),
            ("outliers", self.outliers.is_some(), auto),
            ("health", self.health.is_some(), auto),
            ("bounds", self.bounds.is_some(), auto),
            ("state", self.state.is_some(), auto),
            ("count", self.count.is_some(), auto),
            ("wanted", self.wanted.is_some(), &[FilterName::Auto, FilterName::Ags]),
        ])?;
        let mut reader = self.missing.reader();
        if let Some(name) = &self.column {
            reader = reader.with_column(name);
        }
        self.common.load(Files {
            reader,
            inputs: &[&self.stream],
            outputs: &[&self.sd, &self.outliers, &self.health, &self.wanted, &self.state],
            ..Files::default()
        })
    }

    /// The `resumed` tracker or a new one, told what the flags say.
    fn tracker(&self, loaded: &Loaded, resumed: Option<Tracker>) -> Result<Follower> {
        let tracker = match resumed {
            Some(tracker) => tracker,
            None => Tracker::new(loaded.graph()?)?,
        };
        let mut tracker = tracker.with_missing(self.missing.missing());
        if let Some(points) = loaded.bare_points() {
            tracker = tracker.with_points(points)?;
        }
        if let Some(bounds) = self.bounds {
            tracker = tracker.with_bounds(bounds);
        }
        Ok(Follower::Tracker(Box::new(tracker)))
    }

    fn open_stream(&self, loaded: &Loaded) -> Result<Stream> {
        let path = self.stream.clone().unwrap_or_default();
        let stream = loaded.reader.stream(&path, loaded.names())?.on_note(console::note);
        ensure!(
            self.column.is_none() || stream.is_long(),
            "--column applies only to a stream of time,id,value; this one has a column for each node"
        );
        Ok(stream)
    }
}

/// The tracker that was saved at `path`, if one was.
fn resume(path: &Path, names: &Names, graph: &Graph) -> Result<Option<Tracker>> {
    let Some(saved) = gsp_io::read_saved(path, names, graph)? else { return Ok(None) };
    let changes = (saved.added().count(), saved.retired.len());
    let tracker = match Tracker::resume_changed(graph, saved.state, &saved.former) {
        Err(gsp_robust::Error::ForeignState) => Err(gsp_io::foreign_state(path))?,
        tracker => tracker?,
    };
    if let (added @ 1.., retired) | (added, retired @ 1..) = changes {
        console::note(format!(
            "since the state was saved, nodes added: {added}; retired: {retired}"
        ));
    }
    Ok(Some(tracker))
}

/// The stream's nodes and then the others, with a note on those that no sensor can reach.
fn layout(loaded: &Loaded, stream: &Stream) -> Result<Layout> {
    let graph = loaded.graph()?;
    let listed = loaded.network.listed();
    if stream.is_long() && stream.is_live() {
        return Ok(Layout(listed.into()));
    }
    let mut nodes = stream.nodes();
    if let Some(unread) = graph.components().unread(nodes.iter().copied()) {
        console::note(unread.describe(|node| loaded.id(node)));
    }
    let in_stream = check::mask(&nodes, graph.node_count())?;
    nodes.extend(listed.iter().filter(|&&node| !in_stream[node]));
    Ok(Layout(nodes))
}

/// Without saving on the way.
fn follow(stream: Stream, run: &mut Run, follower: &mut Follower) -> Result<()> {
    let is_live = stream.is_live();
    let shows_progress = !is_live && !std::io::stdout().is_terminal();
    let _line = shows_progress.then(|| console::progress("tracking", None));
    for frame in stream {
        run.take(frame?, follower)?;
        if is_live { run.answer_at_once()? } else { run.answer()? }
    }
    Ok(())
}

fn plot(loaded: &Loaded, estimate: Option<Vec<f64>>, follower: &Follower) -> Result<()> {
    loaded.plot(|| {
        let map = |title, label, values: &[f64]| {
            Ok(loaded.map(title)?.with_values(label, values)?.into())
        };
        let estimate = estimate.unwrap_or_else(|| vec![f64::NAN; loaded.names().node_count()]);
        let last = map("Estimate after the last frame", "Value", &estimate);
        let tracked = follower.tracker().and_then(Tracker::estimate);
        let deviations = tracked.map(|it| map("Uncertainty", "Standard deviation", &it.sd));
        [last].into_iter().chain(deviations).collect()
    })
}
