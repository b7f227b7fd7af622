//! The tables that a live run writes in place, and goes on with after a restart.

use crate::Error;
use crate::destination::Destination;
use crate::output::{Output, TableWriter, header_line};
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

/// A table that is known to be writable, and is left as it was until it [begins](Self::begin).
pub struct LiveTable {
    path: PathBuf,
    place: Place,
}

enum Place {
    /// A regular file, and its path without links.
    File(File, PathBuf),
    /// It can only be added to.
    Device(Output),
}

impl LiveTable {
    /// Makes an empty file if there is none.
    pub fn open(path: &Path) -> Result<Self, Error> {
        let failed = |cause| Error::access(path, cause);
        let place = match Destination::of(path).map_err(failed)? {
            Destination::File(real) => Place::File(appending(&real).map_err(failed)?, real),
            _ => Place::Device(Output::growing(path)?),
        };
        Ok(Self { path: path.into(), place })
    }

    /// Starts afresh or, if the run `resumes`, goes on below the rows that are there. A file with
    /// another header is then moved to a name that is free, which is returned, and a new one begins.
    pub fn begin(
        self,
        header: &[&str],
        resumes: bool,
    ) -> Result<(TableWriter, Option<PathBuf>), Error> {
        let failed = |cause| Error::access(&self.path, cause);
        let names = header.iter().copied();
        let (mut file, real) = match self.place {
            Place::File(file, real) => (file, real),
            Place::Device(output) => return Ok((TableWriter::new(output, names)?, None)),
        };
        let mut moved_to = None;
        if resumes && file.metadata().map_err(failed)?.len() > 0 {
            if has_header(&mut file, &header_line(header)).map_err(failed)? {
                end_last_line(&mut file).map_err(failed)?;
                return Ok((TableWriter::below_header(Output::in_place(&self.path, file)), None));
            }
            let aside = free_name(&real);
            std::fs::rename(&real, &aside).map_err(failed)?;
            moved_to = Some(aside);
        }
        Ok((TableWriter::new(Output::growing(&self.path)?, names)?, moved_to))
    }
}

fn appending(path: &Path) -> io::Result<File> {
    File::options().read(true).append(true).create(true).open(path)
}

/// Whether the file's first line is `header`, with any ending.
fn has_header(file: &mut File, header: &[u8]) -> io::Result<bool> {
    let mut start = Vec::new();
    file.take(header.len() as u64 + 1).read_to_end(&mut start)?;
    Ok(matches!(start.strip_prefix(header), Some([] | [b'\n' | b'\r'])))
}

/// A run that was killed may have written half a row.
fn end_last_line(file: &mut File) -> io::Result<()> {
    let mut last = [0];
    file.seek(SeekFrom::End(-1))?;
    file.read_exact(&mut last)?;
    if last == *b"\n" { Ok(()) } else { file.write_all(b"\n") }
}

/// `sd.1.csv` for `sd.csv`, or the first such name that nothing has.
fn free_name(path: &Path) -> PathBuf {
    let extension = path.extension().unwrap_or_default();
    let numbered =
        |number: u64| path.with_extension(number.to_string()).with_added_extension(extension);
    (1..).map(numbered).find(|name| name.symlink_metadata().is_err()).unwrap_or_default()
}
