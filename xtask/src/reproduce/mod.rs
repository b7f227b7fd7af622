//! Redraws both papers and judges their claims.

mod outcome;
mod sampling;
mod summary;
mod welsch;

use anyhow::{Result, ensure};
use gsp_sim::{Purpose, Stream};
use outcome::Outcome;
use rayon::prelude::*;
use std::path::PathBuf;
use std::time::Instant;

/// Redraw the figures of both papers, and say which of their claims hold
#[derive(clap::Args)]
pub struct Arguments {
    /// One figure, as --list names it; all of them if not given
    name: Option<String>,
    /// Name the figures
    #[arg(long)]
    list: bool,
    /// Use far fewer trials
    #[arg(long)]
    quick: bool,
    /// Draw other graphs, signals and noise
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// A folder with nodes.csv and signals.csv for sampling-7 and sampling-8
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,
    /// Where to write [default: target/reproduce]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

/// A paper's prefix, the figures that share one simulation, their subject, and the simulation.
type Experiment =
    (&'static str, &'static [&'static str], &'static str, fn(&Arguments) -> Result<Outcome>);

const EXPERIMENTS: [Experiment; 17] = [
    ("sampling", &["1"], "the three graphs and their eigenvalues", sampling::synthetic::graphs),
    ("sampling", &["2"], "against RndEM and OrcUS", sampling::synthetic::references),
    (
        "sampling",
        &["3"],
        "against the baselines, by order and cut-off",
        sampling::synthetic::bandwidths,
    ),
    ("sampling", &["4"], "by gain and by noise", sampling::synthetic::energies),
    (
        "sampling",
        &["5"],
        "on the small-world and scale-free graphs",
        sampling::synthetic::topologies,
    ),
    ("sampling", &["6"], "consistency over 100,000 readings", sampling::consistency::run),
    ("sampling", &["7", "8"], "weather stations", sampling::stations::run),
    ("welsch", &["1", "2"], "the loss, and the test signal", welsch::pictures::setting),
    ("welsch", &["3"], "theory against simulation in Gaussian noise", |run| {
        welsch::theory::steady_state(run, false)
    }),
    ("welsch", &["4"], "theory against simulation with impulses", |run| {
        welsch::theory::steady_state(run, true)
    }),
    ("welsch", &["5"], "the number of sensors", welsch::comparisons::sensors),
    ("welsch", &["6", "7"], "against LMS and LMP", welsch::comparisons::losses),
    (
        "welsch",
        &["8", "9", "10"],
        "a frame and its reconstructions",
        welsch::pictures::reconstructions,
    ),
    ("welsch", &["11", "12"], "the scale c", welsch::comparisons::scales),
    ("welsch", &["13"], "partial greedy sampling", welsch::comparisons::partial),
    ("welsch", &["14", "15", "16", "17", "18"], "adaptive graph sampling", welsch::adaptive::run),
    ("welsch", &["table-2"], "the cost of a frame", welsch::comparisons::cost),
];

impl Arguments {
    /// The results of `trial`, in order: `full` of them, or a twelfth in a quick run.
    fn trials<T: Send>(
        &self,
        full: usize,
        trial: impl Fn(usize) -> Result<T> + Send + Sync,
    ) -> Result<Vec<T>> {
        (0..if self.quick { (full / 12).max(3) } else { full }).into_par_iter().map(trial).collect()
    }

    fn stream(&self, trial: usize, purpose: Purpose) -> Stream {
        Stream::new(self.seed, trial, purpose)
    }
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let names = |&(paper, numbers, ..): &Experiment| {
        Vec::from_iter(numbers.iter().map(|number| format!("{paper}-{number}")))
    };
    if arguments.list {
        EXPERIMENTS.iter().for_each(|experiment| {
            names(experiment).iter().for_each(|name| println!("{name:16} {}", experiment.2))
        });
        return Ok(());
    }
    let is_wanted = |name: &String| arguments.name.as_ref().is_none_or(|wanted| wanted == name);
    let chosen: Vec<_> =
        EXPERIMENTS.iter().filter(|experiment| names(experiment).iter().any(is_wanted)).collect();
    ensure!(!chosen.is_empty(), "there is no such figure; --list names them");
    let folder = arguments.out.clone().unwrap_or_else(|| crate::in_repository("target/reproduce"));
    std::fs::create_dir_all(&folder)?;

    let (started, mut claims, mut pictures) = (Instant::now(), Vec::new(), String::new());
    for (place, experiment) in chosen.iter().enumerate() {
        eprintln!(
            "[{:2}/{}] {:4.0} s  {}: {}",
            place + 1,
            chosen.len(),
            started.elapsed().as_secs_f64(),
            names(experiment).join(", "),
            experiment.2
        );
        let outcome = experiment.3(arguments)?;
        ensure!(
            outcome.figures.len() == experiment.1.len(),
            "{} drew the wrong number of figures",
            experiment.2
        );
        for (name, (caption, figure)) in
            names(experiment).iter().zip(&outcome.figures).filter(|(name, _)| is_wanted(name))
        {
            outcome::save(figure, &folder, name)?;
            pictures += &format!("\n### {name}\n\n{caption}\n\n![{name}]({name}.svg)\n");
        }
        claims.extend(
            outcome
                .claims
                .into_iter()
                .map(|claim| (format!("{}-{}", experiment.0, experiment.1.join(", ")), claim)),
        );
    }
    let (table, size) =
        (outcome::table(&claims), if arguments.quick { "a twelfth of the" } else { "all the" });
    let head = format!(
        "# The two papers, redrawn\n\nSeed {}, {size} trials. ± is one standard error over trials.",
        arguments.seed
    );
    let report = folder.join(
        arguments.name.as_ref().map_or("report.md".into(), |name| format!("report-{name}.md")),
    );
    std::fs::write(&report, format!("{head}\n\n## Claims\n\n{table}\n## Figures\n{pictures}"))?;
    println!("{table}");
    eprintln!("wrote {} in {:.0} s", report.display(), started.elapsed().as_secs_f64());
    Ok(())
}
