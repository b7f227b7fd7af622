//! Files as people have them, and as nobody should.

mod cells;
mod damage;
mod graphs;
mod long_streams;
mod nodes;
mod other_formats;
mod pipes;
mod readings;
mod saving;
mod state;
mod streams;
mod times;

use crate::support::file;
use gsp_io::{Columns, Frame, Network, Reader, Readings, Stream};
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

/// A stream's frames and its notes.
struct Drained {
    frames: Vec<Frame>,
    notes: Vec<String>,
}

impl Drained {
    fn of(mut stream: Stream) -> Result<Self, gsp_io::Error> {
        let frames = stream.by_ref().collect::<Result<_, _>>()?;
        Ok(Self { frames, notes: stream.take_notes() })
    }

    /// A file on the three [`sites`].
    fn file(text: &str) -> Result<Self, String> {
        with_file(text, |path| Self::of(Stream::open(path, sites().names())?))
    }

    fn labels(&self) -> Vec<&str> {
        self.frames.iter().map(|frame| &*frame.time).collect()
    }

    fn times(&self) -> Vec<Option<f64>> {
        self.frames.iter().map(|frame| frame.at).collect()
    }

    /// As `1.5 2; ; 3`.
    fn values(&self) -> String {
        let values = |frame: &Frame| {
            Vec::from_iter(frame.readings.iter().map(|it| it.value.to_string())).join(" ")
        };
        Vec::from_iter(self.frames.iter().map(values)).join("; ")
    }
}

/// A stream with these labels, in which A reads 1, 2, 3, …
fn labelled(labels: &[impl AsRef<str>]) -> String {
    let rows = labels.iter().zip(1..).map(|(label, row)| format!("{};{row}\n", label.as_ref()));
    format!("time;A\n{}", String::from_iter(rows))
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
