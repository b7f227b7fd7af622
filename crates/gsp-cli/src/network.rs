//! The flags that every command shares, and the network that they describe.

use crate::console;
use anyhow::{Result, bail, ensure};
use gsp_core::{Graph, Neighbourhood, Points};
use gsp_io::{Names, Network, Output};
use gsp_plot::{Figure, NodeMap, Panel};
use std::cell::OnceCell;
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
#[command(next_help_heading = "The network")]
pub struct Common {
    /// A table with the columns id and either lat,lon or x,y and perhaps z
    #[arg(long, value_name = "FILE", required_unless_present = "edges")]
    nodes: Option<PathBuf>,
    /// A table of source,target and perhaps weight, an edge list, Matrix Market or GraphML; a heavier edge joins nodes that are more alike
    #[arg(long, value_name = "FILE")]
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
    /// Draw the result
    #[arg(long, value_name = "FILE.svg", help_heading = "Options")]
    pub plot: Option<PathBuf>,
    /// Feeds whatever is random
    #[arg(long, default_value_t = 0, help_heading = "Options")]
    pub seed: u64,
}

pub struct Loaded<'a> {
    common: &'a Common,
    pub network: Network,
    /// How the user asked for the graph to be built, if at all.
    neighbourhood: Option<Neighbourhood>,
    built: OnceCell<Graph>,
    laid_out: OnceCell<Points>,
}

impl Common {
    /// Reads the network, with some `columns` of its nodes, once it is clear that the command's
    /// `outputs` can be written and would overwrite none of its `inputs`.
    pub fn load(
        &self,
        columns: &[&str],
        inputs: &[&Option<PathBuf>],
        outputs: &[&Option<PathBuf>],
    ) -> Result<Loaded<'_>> {
        let real = |path: &Path| path.canonicalize().or_else(|_| std::path::absolute(path)).ok();
        let mut used: Vec<_> = inputs
            .iter()
            .copied()
            .chain([&self.nodes, &self.edges])
            .flatten()
            .map(|path| real(path))
            .collect();
        for path in outputs
            .iter()
            .copied()
            .chain([&self.plot])
            .flatten()
            .filter(|path| !path.starts_with("/dev"))
        {
            ensure!(
                !used.contains(&real(path)),
                "{} is named twice, and writing it would lose data; choose another file",
                path.display()
            );
            let folder = path
                .parent()
                .filter(|folder| !folder.as_os_str().is_empty())
                .unwrap_or(Path::new("."));
            ensure!(
                folder.is_dir() && !path.is_dir(),
                "{} cannot be written; name a file in a folder that exists",
                path.display()
            );
            used.push(real(path));
        }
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
        let network = console::during("reading the network", || {
            Network::read(self.nodes.as_deref(), self.edges.as_deref(), columns)
        })?;
        network.notes().iter().for_each(console::note);
        Ok(Loaded {
            common: self,
            network,
            neighbourhood,
            built: OnceCell::new(),
            laid_out: OnceCell::new(),
        })
    }
}

impl Loaded<'_> {
    pub fn names(&self) -> &Names {
        self.network.names()
    }

    /// The positions, if the user gave nothing else to build on.
    pub fn bare_points(&self) -> Option<&Points> {
        self.network
            .points()
            .filter(|_| self.network.graph().is_none() && self.neighbourhood.is_none())
    }

    pub fn graph(&self) -> Result<&Graph> {
        match (self.network.graph().or(self.built.get()), self.network.points()) {
            (Some(graph), _) => Ok(graph),
            (None, Some(points)) => {
                let graph = Graph::from_points(points, self.neighbourhood.unwrap_or_default())?;
                Ok(self.built.get_or_init(|| graph))
            }
            (None, None) => bail!("the nodes have no positions; give --edges too"),
        }
    }

    /// The nodes in a file, if one is named.
    pub fn listed_in(&self, path: &Option<PathBuf>) -> Result<Vec<usize>> {
        Ok(path
            .as_deref()
            .map(|path| gsp_io::read_nodes_listed(path, self.names()))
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

    /// Names the components in which none of the nodes `read` lies.
    pub fn note_unread_components(&self, read: &[usize]) -> Result<()> {
        const SHOWN: usize = 10;
        let components = self.graph()?.components();
        let mut unread = components.members();
        read.iter().for_each(|&node| unread[components.labels()[node]].clear());
        unread.retain(|nodes| !nodes.is_empty());
        unread.sort_by_key(|nodes| std::cmp::Reverse(nodes.len()));
        let describe = |nodes: &Vec<usize>| match (self.names().name(nodes[0]), nodes.len() - 1) {
            (id, 0) => id.to_string(),
            (id, others) => format!("{id} with {others} more"),
        };
        if !unread.is_empty() {
            let (list, more) = (
                unread.iter().take(SHOWN).map(describe).collect::<Vec<_>>().join("; "),
                if unread.len() > SHOWN { "; …" } else { "" },
            );
            console::note(format!(
                "no reading in {} of the {} components, so their intervals are wide: {list}{more}",
                unread.len(),
                components.count()
            ));
        }
        Ok(())
    }
}
