//! Times each job through the library and the command, beside its peers.

mod case;
mod jobs;
mod measure;
mod peers;

use crate::programs;
use anyhow::Result;
use case::{Case, Family};
use clap::ValueEnum;
use gsp_core::numeric::brief;
use jobs::Job;
use measure::Measured;

/// Time every job beside its peers, and print a table
#[derive(clap::Args)]
pub struct Arguments {
    /// The jobs to run; all of them if none is named
    jobs: Vec<Job>,
    /// Add a million nodes
    #[arg(long)]
    million: bool,
    /// Run nothing with more nodes than this
    #[arg(long, value_name = "N")]
    most: Option<usize>,
    /// Leave out the peers, and so Python
    #[arg(long)]
    alone: bool,
    /// Draw these inputs [default: from the clock]
    #[arg(long)]
    seed: Option<u64>,
    /// Measures one case in this process, which the table's process starts for a clean peak of memory.
    #[arg(long, hide = true)]
    case: Option<String>,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    if let Some(case) = &arguments.case {
        println!("{}", serde_json::to_string(&measure::library(&serde_json::from_str(case)?)?)?);
        return Ok(());
    }
    let seed = arguments
        .seed
        .map_or_else(|| std::time::UNIX_EPOCH.elapsed().map(|time| time.as_secs()), Ok)?;
    let (gsp, python) =
        (measure::build_command()?, (!arguments.alone).then(programs::python).transpose()?);
    println!("Seed {seed}, {} threads.\n", rayon::current_num_threads());
    println!(
        "| Job | Input | N | Library | Memory | Peer | Ratio | Target | Command | Ratio with files | Answers |"
    );
    println!("| --- | --- | ---: | ---: | ---: | --- | ---: | --- | ---: | ---: | --- |");
    let most = arguments.most.unwrap_or(if arguments.million { 1_000_000 } else { 100_000 });
    for &job in Job::value_variants()
        .iter()
        .filter(|job| arguments.jobs.is_empty() || arguments.jobs.contains(job))
    {
        for case in job.cases(seed).into_iter().filter(|case| case.nodes <= most) {
            let (folder, inputs) = (crate::in_repository("target/bench/case"), case.draw()?);
            inputs.write(&case, &folder)?;
            let own = measure::in_own_process(&case)?;
            let command =
                job.command().map(|line| measure::command(&gsp, line, &folder)).transpose()?;
            let peer = python
                .as_ref()
                .filter(|_| has_peer(&case))
                .map(|python| peers::measure(python, job, &folder))
                .transpose()?;
            let answers =
                job.compare(&inputs, &own.answer, peer.as_ref().map(|peer| &peer.answer[..]))?;
            println!("{}", row(&case, &own, command, peer.as_ref(), &answers));
        }
    }
    Ok(())
}

/// Beyond these sizes a peer takes many minutes or runs out of memory.
fn has_peer(case: &Case) -> bool {
    match case.job {
        Job::PaperStep => false,
        Job::Tracker => case.nodes <= 512,
        Job::Place => case.nodes <= if case.family == Family::Hubs { 10_000 } else { 100_000 },
        Job::Neighbours | Job::Chebyshev => true,
        _ => case.nodes <= 100_000,
    }
}

fn row(
    case: &Case,
    own: &Measured,
    command: Option<f64>,
    peer: Option<&Measured>,
    answers: &str,
) -> String {
    let time = |seconds: f64| {
        if seconds < 1.0 {
            format!("{} ms", rounded(1e3 * seconds))
        } else {
            format!("{} s", rounded(seconds))
        }
    };
    let size =
        |bytes: f64| if bytes > 0.0 { format!("{:.0} MB", bytes / 1e6) } else { String::new() };
    let ratio = peer.map(|peer| peer.seconds / own.seconds);
    let verdict = ratio.zip(case.job.target(case)).map(|(ratio, target)| {
        format!("{target}x {}", if ratio >= target { "met" } else { "**missed**" })
    });
    let cells = [
        Some(case.job.name()),
        Some(case.description()),
        Some(case.nodes.to_string()),
        Some(time(own.seconds)),
        Some(size(own.memory)),
        peer.map(|peer| format!("{} {}, {}", peer.name, time(peer.seconds), size(peer.memory))),
        ratio.map(|ratio| format!("{}x", rounded(ratio))),
        verdict,
        command.map(time),
        peer.zip(command)
            .map(|(peer, command)| format!("{}x", rounded((peer.seconds + peer.files) / command))),
        Some(format!("{answers}{}", own.remark).trim_start_matches("; ").into()),
    ];
    format!("| {} |", cells.map(Option::unwrap_or_default).join(" | "))
}

/// To three digits.
fn rounded(value: f64) -> String {
    brief(format!("{value:.2e}").parse().unwrap_or(value))
}
