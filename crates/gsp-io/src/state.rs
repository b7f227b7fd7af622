//! The file that holds a tracker's state between runs.
//!
//! | Bytes | Content |
//! | --- | --- |
//! | 8 | `gspstate` |
//! | 4 | the format's version, little-endian: 1 or 2 |
//! | 4 | the CRC-32 of all that follows |
//! | 4 | the CRC-32 of the network: its ids, its edges, and their weights in single precision |
//! | the rest | in the postcard format: from version 2 on the ids, and then the state |

use crate::{Error, Names, Output};
use gsp_core::Graph;
use serde::{Serialize, de::DeserializeOwned};
use std::path::Path;

const MAGIC: &[u8; 8] = b"gspstate";
const VERSION: u32 = 2;
/// Where the checksum stands. It covers all that follows it.
const CHECKSUM: std::ops::Range<usize> = 12..16;

const NOT_A_STATE: &str = "this is not a tracker's state, or it is damaged";
const DAMAGED: &str = "this state is damaged";
const FOREIGN: &str = "this state was saved for another graph";

/// A state, and how its network has changed.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Saved<T> {
    /// What was written.
    pub state: T,
    /// The number that each node had then, or none if it has been added.
    pub former: Vec<Option<usize>>,
    /// The ids that are gone.
    pub retired: Vec<String>,
}

impl<T> Saved<T> {
    /// The nodes that the state does not know.
    pub fn added(&self) -> impl Iterator<Item = usize> {
        (0..self.former.len()).filter(|&node| self.former[node].is_none())
    }

    fn has_same_ids(&self) -> bool {
        self.retired.is_empty() && self.added().next().is_none()
    }
}

fn fingerprint(names: &Names, graph: &Graph) -> [u8; 4] {
    let mut hasher = crc32fast::Hasher::new();
    for node in 0..names.node_count() {
        hasher.update(names.name(node).as_bytes());
        hasher.update(&[0]);
    }
    // Relative to the heaviest, so that the weights' unit does not matter.
    let heaviest = graph.edges().map(|edge| edge.2).fold(0.0, f64::max);
    for (i, j, weight) in graph.edges() {
        hasher.update(
            [i as u32, j as u32, ((weight / heaviest) as f32).to_bits()]
                .map(u32::to_le_bytes)
                .as_flattened(),
        );
    }
    hasher.finalize().to_le_bytes()
}

/// Replaces the file at `path` in one step, so that it is never half written.
pub fn write_state(
    path: &Path,
    names: &Names,
    graph: &Graph,
    state: &impl Serialize,
) -> Result<(), Error> {
    let head = [&MAGIC[..], &VERSION.to_le_bytes(), &[0; 4], &fingerprint(names, graph)].concat();
    let content = (Vec::from_iter(names.iter()), state);
    let mut bytes =
        postcard::to_extend(&content, head).map_err(|error| Error::in_file(path, error))?;
    let checksum = crc32fast::hash(&bytes[CHECKSUM.end..]);
    bytes[CHECKSUM].copy_from_slice(&checksum.to_le_bytes());
    // A state that is named by a descriptor must be replaced too, never added to.
    let real = path.canonicalize().unwrap_or_else(|_| path.into());
    Output::replacing(&real)?.finish(&bytes)
}

/// None if there is no such file. A damaged state, or one for other ids or edges, is refused.
pub fn read_state<T: DeserializeOwned>(
    path: &Path,
    names: &Names,
    graph: &Graph,
) -> Result<Option<T>, Error> {
    match read_saved(path, names, graph)? {
        Some(saved) if !saved.has_same_ids() => Err(foreign_state(path)),
        saved => Ok(saved.map(|saved| saved.state)),
    }
}

/// As [`read_state`], but ids may have been added or retired, unless the file is of version 1.
/// Whether the rest is the same network is then for the state to judge.
pub fn read_saved<T: DeserializeOwned>(
    path: &Path,
    names: &Names,
    graph: &Graph,
) -> Result<Option<Saved<T>>, Error> {
    if !path.exists() {
        return Ok(None);
    }
    if !path.is_file() {
        return Err(refusal(path, NOT_A_STATE));
    }
    let bytes = std::fs::read(path).map_err(|cause| Error::access(path, cause))?;
    parse(&bytes, names, graph).map(Some).map_err(|why| refusal(path, &why))
}

/// The error for a state that turns out to be another network's.
pub fn foreign_state(path: &Path) -> Error {
    refusal(path, FOREIGN)
}

fn refusal(path: &Path, why: &str) -> Error {
    let remedy = "it is left as it is, so move it away or name another file to start afresh";
    Error::in_file(path, format!("{why}; {remedy}"))
}

fn parse<T: DeserializeOwned>(
    bytes: &[u8],
    names: &Names,
    graph: &Graph,
) -> Result<Saved<T>, String> {
    let rest = bytes.strip_prefix(MAGIC).ok_or(NOT_A_STATE)?;
    let (version, rest) = rest.split_first_chunk().ok_or(NOT_A_STATE)?;
    let (checksum, rest) = rest.split_first_chunk().ok_or(NOT_A_STATE)?;
    let (network, content) = rest.split_first_chunk().ok_or(NOT_A_STATE)?;
    let version = u32::from_le_bytes(*version);
    if !(1..=VERSION).contains(&version) {
        return Err(format!(
            "this state has format version {version}, and this gsp reads up to version {VERSION}"
        ));
    }
    if u32::from_le_bytes(*checksum) != crc32fast::hash(rest) {
        return Err(DAMAGED.into());
    }
    let (ids, content): (Vec<&str>, _) = match version {
        1 => (names.iter().collect(), content),
        _ => postcard::take_from_bytes(content).map_err(|_| DAMAGED)?,
    };
    // The checksum does not cover the version, so a wrong one shows only here.
    let Ok((state, [])) = postcard::take_from_bytes(content) else { return Err(DAMAGED.into()) };
    let mut saved = Saved { state, former: vec![None; names.node_count()], retired: Vec::new() };
    for (was, id) in ids.into_iter().enumerate() {
        match names.node(id) {
            Some(node) => saved.former[node] = Some(was),
            None => saved.retired.push(id.into()),
        }
    }
    if saved.has_same_ids() && *network != fingerprint(names, graph) {
        let upgrade = "; to add or retire sensors, first run it once on its own network, which saves it in the new format";
        return Err(format!("{FOREIGN}{}", if version == 1 { upgrade } else { "" }));
    }
    Ok(saved)
}
