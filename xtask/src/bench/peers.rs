//! The peers' times.

use super::jobs::Job;
use super::measure::Measured;
use crate::in_repository;
use crate::programs::output_of;
use anyhow::Result;
use std::path::Path;
use std::process::Command;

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
