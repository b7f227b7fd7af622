//! Keeping a second process from a tracker's state.

use crate::Error;
use crate::destination::Destination;
use std::fs::{File, TryLockError};
use std::io::ErrorKind;
use std::path::Path;

/// The sole use of a state, until this is dropped or the process ends in any way.
///
/// The state itself is replaced at each save, so the lock is on an empty file beside it, named as
/// it is with `.lock` added. That file stays: to remove it would let two processes lock two files.
#[derive(Debug)]
pub struct StateLock {
    _file: Option<File>,
}

impl StateLock {
    /// Refuses a state that another process holds, under whatever link. It need not exist yet.
    pub fn take(state: &Path) -> Result<Self, Error> {
        let real = state.canonicalize().unwrap_or_else(|_| state.into());
        let destination = Destination::of(&real).map_err(|cause| Error::access(state, cause))?;
        // Anything else is no state, and is refused when it is read.
        let Destination::File(real) = destination else { return Ok(Self { _file: None }) };
        let path = real.with_added_extension("lock");
        let opened = File::options().append(true).create(true).open(&path);
        // One that another user has left can be locked without the right to write it.
        let file = opened.or_else(|cause| File::open(&path).map_err(|_| cause));
        let file = file.map_err(|cause| Error::access(&path, cause))?;
        match file.try_lock() {
            Err(TryLockError::WouldBlock) => Err(Error::in_file(
                state,
                "another process is using this state; stop that one, or name another file",
            )),
            Err(TryLockError::Error(cause)) if cause.kind() != ErrorKind::Unsupported => {
                Err(Error::access(&path, cause))
            }
            _ => Ok(Self { _file: Some(file) }),
        }
    }
}
