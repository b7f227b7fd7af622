//! `cargo xtask`: the papers' figures, and the benchmarks of speed and accuracy.

mod accuracy;
mod bench;
mod programs;
mod reproduce;

use clap::Parser;
use std::path::{Path, PathBuf};

#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    Reproduce(reproduce::Arguments),
    Bench(bench::Arguments),
    Accuracy(accuracy::Arguments),
}

fn main() -> anyhow::Result<()> {
    // As in the gsp command: one of the pool shares out short jobs without going to sleep.
    rayon::ThreadPoolBuilder::new().use_current_thread().build_global()?;
    match Task::parse() {
        Task::Reproduce(arguments) => reproduce::run(&arguments),
        Task::Bench(arguments) => bench::run(&arguments),
        Task::Accuracy(arguments) => accuracy::run(&arguments),
    }
}

fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name(path)
}
