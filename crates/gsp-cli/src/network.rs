//! The flags that every command shares, and the network that they describe.

use crate::console;
use anyhow::{Context, Result, bail};
use gsp_core::{Domain, Graph, Neighbourhood, Points};
use gsp_io::{Columns, Names, Network, Output, Reader, Readings};
use gsp_plot::{Figure, NodeMap, Panel};
use std::cell::OnceCell;
use std::path::{Path, PathBuf};

/// The group of the flags that can give the network.
pub const NETWORK: &str = "network";

#[derive(clap::Args)]
#[command(next_help_heading = "The network")]
#[command(group = clap::ArgGroup::new(NETWORK).required(true).multiple(true))]
pub struct Common {
    /// A table (text, .xlsx or GeoJSON) with the columns id and either lat,lon or x,y and perhaps z
    #[arg(long, value_name = "FILE", group = NETWORK)]
    nodes: Option<PathBuf>,
    /// A table of source,target and perhaps weight or length, an edge list, Matrix Market or GraphML; a heavier or shorter edge joins nodes that are more alike
    #[arg(long, value_name = "FILE", group = NETWORK)]
    edges: Option<PathBuf>,
    /// Join each node to its K nearest
    #[arg(long, value_name = "K", conflicts_with_all = ["edges", "radius"])]
    neighbours: Option<usize>,
    /// Join nodes closer than R (degrees of arc for lat,lon)
    #[arg(long, value_name = "R", conflicts_with = "edges", allow_negative_numbers = true)]
    radius: Option<f64>,
    /// Weigh a link of length d by exp(-d²/2σ²) [default: the mean length]
    #[arg(long, value_name = "SIGMA", conflicts_with = "edges", allow_negative_numbers = true)]
    width: Option<f64>,
    /// Call a column by a name that gsp knows, in every table, as in "Site Latitude=lat"; can be repeated
    #[arg(long, value_name = "OLD=NEW", value_parser = renaming, help_heading = "Options")]
    rename: Vec<(String, String)>,
    /// Draw the result
    #[arg(long, value_name = "FILE.svg", help_heading = "Options")]
    pub plot: Option<PathBuf>,
    /// Feeds whatever is random
    #[arg(long, default_value_t = 0, help_heading = "Options")]
    pub seed: u64,
}

/// The old name is the file's, and may itself hold an equals sign.
fn renaming(text: &str) -> Result<(String, String)> {
    let names = text.rsplit_once('=').filter(|(_, new)| !new.trim().is_empty());
    let (old, new) = names.context("give the column's name, = and its new name")?;
    Ok((old.into(), new.into()))
}

/// What a command reads and writes, besides the network.
#[derive(Default)]
pub struct Files<'a> {
    pub reader: Reader,
    /// The columns of the nodes that it needs.
    pub columns: Columns<'a>,
    /// Its table of values, which is the network too if no other is named.
    pub readings: Option<&'a Path>,
    pub inputs: &'a [&'a Option<PathBuf>],
    pub outputs: &'a [&'a Option<PathBuf>],
}

pub struct Loaded<'a> {
    common: &'a Common,
    pub reader: Reader,
    pub readings: Option<Readings>,
    pub network: Network,
    pub domain: Domain,
    built: OnceCell<Graph>,
    laid_out: OnceCell<Points>,
}

impl Common {
    /// Reads the network and any readings, once it is clear that the outputs can be written and
    /// would overwrite no input.
    pub fn load(&self, files: Files) -> Result<Loaded<'_>> {
        let mut inputs = named(files.inputs.iter().copied().chain([&self.nodes, &self.edges]));
        inputs.extend(files.readings);
        let outputs = named(files.outputs.iter().copied().chain([&self.plot]));
        gsp_io::check_outputs(&inputs, &outputs)?;
        if let Some(extension) = self
            .plot
            .as_ref()
            .and_then(|path| path.extension())
            .filter(|extension| !extension.eq_ignore_ascii_case("svg"))
        {
            bail!("--plot writes SVG, not {}; give a name that ends in .svg", extension.display());
        }
        let neighbourhood = match (self.neighbours, self.radius, self.width) {
            (Some(count), _, width) => Some(Neighbourhood::Nearest { count, width }),
            (_, Some(radius), width) => Some(Neighbourhood::Within { radius, width }),
            (_, _, Some(_)) => bail!("--width applies only with --neighbours or --radius"),
            _ => None,
        };
        let reader = self
            .rename
            .iter()
            .fold(files.reader, |reader, (old, new)| reader.with_rename(old, new));
        let (network, readings) =
            console::during("reading", || self.read(&reader, files.columns, files.readings))?;
        let domain = Domain::choose(network.graph(), network.points(), neighbourhood)?
            .context("the nodes have no positions; give --edges too")?;
        Ok(Loaded {
            common: self,
            reader,
            readings,
            network,
            domain,
            built: OnceCell::new(),
            laid_out: OnceCell::new(),
        })
    }

    fn read(
        &self,
        reader: &Reader,
        columns: Columns,
        readings: Option<&Path>,
    ) -> Result<(Network, Option<Readings>)> {
        let edges = self.edges.as_deref();
        let is_the_network = |path: &&Path| match &self.nodes {
            // Named as the nodes, a table gives them all, whichever rows give the readings.
            Some(nodes) => gsp_io::is_same_input(nodes, path) && !reader.has_conditions(),
            None => edges.is_none(),
        };
        let (network, survey) = match readings.filter(is_the_network) {
            Some(path) => reader
                .survey(path, edges, columns)
                .map(|(network, found)| (network, Some(found)))?,
            None => (reader.network(self.nodes.as_deref(), edges, columns)?, None),
        };
        network.notes().iter().for_each(console::note);
        let readings = match (survey, readings) {
            (None, Some(path)) => Some(reader.readings(path, &network)?),
            (survey, _) => survey,
        };
        readings.iter().flat_map(|readings| &readings.notes).for_each(console::note);
        Ok((network, readings))
    }
}

fn named<'a>(flags: impl Iterator<Item = &'a Option<PathBuf>>) -> Vec<&'a Path> {
    flags.filter_map(Option::as_deref).collect()
}

impl Loaded<'_> {
    pub fn names(&self) -> &Names {
        self.network.names()
    }

    /// A node's id.
    pub fn id(&self, node: usize) -> String {
        self.names().name(node).into()
    }

    /// The positions, if the user gave nothing else to build on.
    pub fn bare_points(&self) -> Option<&Points> {
        if let Domain::Points(points) = &self.domain { Some(points) } else { None }
    }

    pub fn graph(&self) -> Result<&Graph> {
        if let Some(graph) = self.built.get() {
            return Ok(graph);
        }
        let graph = self.domain.to_graph()?;
        Ok(self.built.get_or_init(|| graph))
    }

    /// The nodes in a file, if one is named.
    pub fn listed_in(&self, path: &Option<PathBuf>) -> Result<Vec<usize>> {
        Ok(path
            .as_deref()
            .map(|path| self.reader.nodes_listed(path, self.names()))
            .transpose()?
            .unwrap_or_default())
    }

    /// A map of the nodes, with the edges if the user chose them.
    pub fn map(&self, title: &str) -> Result<NodeMap> {
        let points = match self.network.points().or(self.laid_out.get()) {
            Some(points) => points,
            None => {
                let points = gsp_plot::layout(self.graph()?)?;
                self.laid_out.get_or_init(|| points)
            }
        };
        let map = NodeMap::new(title, points).with_names(|node| self.names().name(node));
        Ok(if self.bare_points().is_some() { map } else { map.with_edges(self.graph()?)? })
    }

    /// Writes the panels, if a plot was asked for.
    pub fn plot(&self, panels: impl FnOnce() -> Result<Vec<Panel>>) -> Result<()> {
        if let Some(path) = &self.common.plot {
            let svg = Figure::new(console::during("drawing", panels)?).to_svg();
            Output::replacing(path)?.finish(svg.as_bytes())?;
        }
        Ok(())
    }
}
