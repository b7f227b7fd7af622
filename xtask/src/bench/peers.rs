//! The peers' pinned Python environment, and their times.

use super::jobs::Job;
use super::measure::{Measured, output_of};
use crate::in_repository;
use anyhow::Result;
use std::path::{Path, PathBuf};
use std::process::Command;

/// Sets the environment up, and returns its interpreter.
pub fn environment() -> Result<PathBuf> {
    eprintln!("installing the peers");
    let folder = in_repository("target/bench/python");
    let python = folder.join("bin/python");
    if !python.exists() {
        output_of(Command::new("python3").args(["-m", "venv"]).arg(&folder))?;
    }
    output_of(
        Command::new(&python)
            .args(["-m", "pip", "install", "--quiet", "-r"])
            .arg(in_repository("xtask/peers/requirements.txt")),
    )?;
    Ok(python)
}

pub fn measure(python: &Path, job: Job, folder: &Path) -> Result<Measured> {
    let mut command = Command::new(python);
    command.arg(in_repository("xtask/peers/run.py")).arg(job.name()).arg(folder);
    // These would hold OpenBLAS to a slow kernel or to fewer threads, and flatter us.
    for name in ["OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE", "OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS"]
    {
        command.env_remove(name);
    }
    Ok(serde_json::from_slice(&output_of(&mut command)?)?)
}
