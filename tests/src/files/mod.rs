//! Files as people have them, and as nobody should.

mod cells;
mod damage;
mod graphs;
mod nodes;
mod other_formats;
mod readings;
mod saving;
mod state;
mod streams;

use crate::support::file;
use gsp_io::{Columns, Network, Reader, Readings};
use std::path::Path;

/// Three sites, as [`describe`] gives them.
const SITES: &str = "A 8.1 50.1; B 8.3 50.2; C 8.2 50.4";

/// What `read` makes of a file with this content, or its error.
fn with_file<T>(
    content: impl AsRef<[u8]>,
    read: impl FnOnce(&Path) -> Result<T, gsp_io::Error>,
) -> Result<T, String> {
    let folder = tempfile::tempdir().unwrap();
    read(&file(&folder, "table", content)).map_err(|error| error.to_string())
}

fn renaming(pairs: &[(&str, &str)]) -> Reader {
    pairs.iter().fold(Reader::default(), |reader, (old, new)| reader.with_rename(old, new))
}

fn nodes(reader: &Reader, content: impl AsRef<[u8]>) -> Result<Network, String> {
    with_file(content, |path| reader.network(Some(path), None, Columns::default()))
}

fn sites() -> Network {
    nodes(&Reader::default(), "id,lat,lon\nA,50.1,8.1\nB,50.2,8.3\nC,50.4,8.2\n").unwrap()
}

/// Each id with its east and its north.
fn describe(network: &Network) -> String {
    let node = |&node: &usize| {
        let [east, north, _] = network.points().unwrap().coordinates()[node];
        format!("{} {east} {north}", network.names().name(node))
    };
    Vec::from_iter(network.listed().iter().map(node)).join("; ")
}

/// Each reading as `id=value`.
fn values(network: &Network, readings: &Readings) -> String {
    let pairs = readings
        .observations
        .iter()
        .map(|it| format!("{}={}", network.names().name(it.node), it.value));
    Vec::from_iter(pairs).join(" ")
}

#[track_caller]
fn assert_refused<T>(outcome: Result<T, String>, reason: &str) {
    let message = outcome.err().unwrap_or_else(|| panic!("it was not refused with: {reason}"));
    assert!(message.contains(reason), "{message}");
}

#[track_caller]
fn assert_noted(notes: &[String], text: &str) {
    assert!(notes.iter().any(|note| note.contains(text)), "{notes:?}");
}
