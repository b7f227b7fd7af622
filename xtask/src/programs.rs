//! Running other programs, among them the peers' pinned Python.

use crate::in_repository;
use anyhow::{Context, Result, ensure};
use std::path::PathBuf;
use std::process::Command;

/// The standard output of a program that must succeed.
pub fn output_of(command: &mut Command) -> Result<Vec<u8>> {
    let output = command.output().with_context(|| format!("starting {command:?}"))?;
    ensure!(
        output.status.success(),
        "{command:?} failed: {}",
        String::from_utf8_lossy(&output.stderr)
    );
    Ok(output.stdout)
}

/// Sets the peers' environment up, and returns its interpreter.
pub fn python() -> Result<PathBuf> {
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
