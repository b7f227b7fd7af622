//! What a path leads to, judged by the file and never by its name.

use crate::Error;
use crate::formats::split_sheet;
use same_file::Handle;
use std::io;
use std::path::{Path, PathBuf};

/// Linux follows no more links than this.
const MOST_LINKS: usize = 40;
/// The folder of the descriptors that a process holds, where the system has one.
const DESCRIPTORS: &str = "/dev/fd";

/// How a path must be written so that nothing is lost.
#[derive(PartialEq)]
pub(crate) enum Destination {
    /// A regular file, or none yet, at this path without links. It can be replaced.
    File(PathBuf),
    /// The file that standard output goes to.
    StandardOutput,
    /// The file that standard error goes to.
    StandardError,
    /// A device, a pipe, or a descriptor that the caller opened. It can only be added to.
    Open,
}

impl Destination {
    pub fn of(path: &Path) -> io::Result<Self> {
        if is_held_by(path, Handle::stdout()) {
            return Ok(Self::StandardOutput);
        }
        if is_held_by(path, Handle::stderr()) {
            return Ok(Self::StandardError);
        }
        match path.metadata() {
            Ok(found) if found.is_dir() => Err(io::Error::other("it is a folder")),
            Ok(found) if !found.is_file() => Ok(Self::Open),
            Ok(found) if found.permissions().readonly() => Err(io::Error::other("it is read-only")),
            _ => Self::behind_links(path),
        }
    }

    /// Links are followed one by one, since the last may lead to a file that is yet to be made.
    fn behind_links(path: &Path) -> io::Result<Self> {
        let descriptors = Path::new(DESCRIPTORS).canonicalize().ok();
        let mut path = std::path::absolute(path)?;
        for _ in 0..MOST_LINKS {
            let folder = path.parent().and_then(|folder| folder.canonicalize().ok());
            let Some((folder, name)) = folder.zip(path.file_name()) else { break };
            if descriptors.as_ref() == Some(&folder) {
                return Ok(Self::Open);
            }
            match path.read_link() {
                Ok(target) => path = folder.join(target),
                Err(_) => return Ok(Self::File(folder.join(name))),
            }
        }
        Err(io::Error::other("it leads to no folder that exists"))
    }
}

/// None for anything but a regular file: opening a pipe would wait for its other end.
fn regular(path: &Path) -> Option<Handle> {
    path.is_file().then(|| Handle::from_path(path).ok())?
}

fn is_held_by(path: &Path, handle: io::Result<Handle>) -> bool {
    regular(path).is_some_and(|file| handle.is_ok_and(|handle| file == handle))
}

/// The file that an input is read from; `-` is standard input.
fn input_file(path: &Path) -> Option<Handle> {
    if path == Path::new("-") { Handle::stdin().ok() } else { regular(split_sheet(path).0) }
}

/// Whether two inputs are one table, under whatever names.
pub fn is_same_input(first: &Path, second: &Path) -> bool {
    let is_same_file = input_file(first).is_some_and(|file| Some(file) == input_file(second));
    first == second || is_same_file && split_sheet(first).1 == split_sheet(second).1
}

/// Refuses `outputs` that cannot be written, or that would overwrite one of the `inputs` or each
/// other, and an input that standard output goes to. Call it before the work, so that none is wasted.
pub fn check_outputs(inputs: &[&Path], outputs: &[&Path]) -> Result<(), Error> {
    let printed_to =
        Handle::stdout().ok().filter(|out| out.as_file().metadata().is_ok_and(|it| it.is_file()));
    if let Some(input) =
        inputs.iter().find(|input| printed_to.is_some() && input_file(input) == printed_to)
    {
        return Err(Error::in_file(
            input,
            "standard output goes to this input, which would lose data; choose another file",
        ));
    }
    let mut replaced = Vec::new();
    for &path in outputs {
        let refuse = |why: &str| Error::in_file(path, format!("{why}; choose another file"));
        let destination = Destination::of(path)
            .map_err(|cause| refuse(&format!("it cannot be written, since {cause}")))?;
        let file = regular(path);
        if file.is_some() && inputs.iter().any(|input| input_file(input) == file) {
            return Err(refuse("it is an input too, and writing it would lose data"));
        }
        if replaced.contains(&destination) {
            return Err(refuse("it is named for two outputs, and writing both would lose data"));
        }
        if let Destination::File(_) = destination {
            replaced.push(destination);
        }
    }
    Ok(())
}
