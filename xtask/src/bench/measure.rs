//! Our times: of the library, in a process of its own, and of the command.

use super::case::Case;
use super::jobs::{Job, welsch_filter};
use crate::programs::output_of;
use anyhow::Result;
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Measured {
    pub name: String,
    pub seconds: f64,
    /// A peer's time to read the inputs and write the answer.
    pub files: f64,
    /// The process's peak in bytes, inputs included; zero where the system does not say.
    pub memory: f64,
    pub answer: Vec<f64>,
    pub remark: String,
}

/// The shortest of up to 200 runs that take about a second together, as for the peers.
fn best_time<T>(mut work: impl FnMut() -> Result<T>) -> Result<(f64, T)> {
    let (begun, mut best, mut runs) = (Instant::now(), f64::INFINITY, 0);
    loop {
        let started = Instant::now();
        let answer = work()?;
        (best, runs) = (best.min(started.elapsed().as_secs_f64()), runs + 1);
        if runs == 200 || begun.elapsed().as_secs() >= 1 {
            return Ok((best, answer));
        }
    }
}

pub fn library(case: &Case) -> Result<Measured> {
    let inputs = case.draw()?;
    // Linux forgets the peak so far, which is that of drawing the inputs.
    let _ = std::fs::write("/proc/self/clear_refs", "5");
    let (seconds, answer) = best_time(case.job.work(case, &inputs)?)?;
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let kilobytes = status.lines().find_map(|line| {
        line.strip_prefix("VmHWM:")?.split_whitespace().next()?.parse::<f64>().ok()
    });
    let mut remark = String::new();
    if let (Job::Welsch, Some(band)) = (case.job, &inputs.band) {
        let (mut filter, mut outcome) = (welsch_filter(band)?, Ok(()));
        let count = || {
            allocation_counter::measure(|| {
                outcome = inputs.frames.iter().try_for_each(|frame| filter.update(frame))
            })
            .count_total
        };
        let allocations = rayon::ThreadPoolBuilder::new().num_threads(1).build()?.install(count);
        outcome?;
        remark = format!("; {allocations} allocations");
    }
    Ok(Measured {
        seconds,
        memory: 1024.0 * kilobytes.unwrap_or(0.0),
        answer,
        remark,
        ..Measured::default()
    })
}

pub fn in_own_process(case: &Case) -> Result<Measured> {
    Ok(serde_json::from_slice(&output_of(Command::new(std::env::current_exe()?).args([
        "bench",
        "--case",
        &serde_json::to_string(case)?,
    ]))?)?)
}

pub fn build_command() -> Result<PathBuf> {
    eprintln!("building gsp");
    output_of(Command::new(env!("CARGO")).args([
        "build",
        "--release",
        "--workspace",
        "--bin",
        "gsp",
    ]))?;
    Ok(std::env::current_exe()?.with_file_name("gsp"))
}

/// The time of a whole process, with its output going to a file.
pub fn command(gsp: &Path, line: &str, folder: &Path) -> Result<f64> {
    let run = || {
        output_of(
            Command::new(gsp)
                .args(line.split(' '))
                .current_dir(folder)
                .stdout(std::fs::File::create(folder.join("answer.csv"))?),
        )
    };
    Ok(best_time(run)?.0)
}
