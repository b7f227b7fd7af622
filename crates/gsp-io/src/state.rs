//! The file that holds a tracker's state between runs.
//!
//! | Bytes | Content |
//! | --- | --- |
//! | 8 | `gspstate` |
//! | 4 | the format's version, little-endian: 1 |
//! | 4 | the CRC-32 of all that follows |
//! | 4 | the CRC-32 of the network: its ids, its edges, and their weights in single precision |
//! | the rest | the state, in the postcard format |

use crate::{Error, Names, Output};
use gsp_core::Graph;
use serde::{Serialize, de::DeserializeOwned};
use std::path::Path;

const MAGIC: &[u8; 8] = b"gspstate";
const VERSION: u32 = 1;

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
    let mut bytes =
        postcard::to_extend(state, head).map_err(|error| Error::in_file(path, error))?;
    let checksum = crc32fast::hash(&bytes[16..]);
    bytes[12..16].copy_from_slice(&checksum.to_le_bytes());
    // A state that is named by a descriptor must be replaced too, never added to.
    let real = path.canonicalize().unwrap_or_else(|_| path.into());
    Output::replacing(&real)?.finish(&bytes)
}

/// None if there is no such file. A damaged state, or one from another network, is refused.
pub fn read_state<T: DeserializeOwned>(
    path: &Path,
    names: &Names,
    graph: &Graph,
) -> Result<Option<T>, Error> {
    let refuse = |why: &str| {
        Error::in_file(
            path,
            format!(
                "{why}; it is left as it is, so move it away or name another file to start afresh"
            ),
        )
    };
    if !path.exists() {
        return Ok(None);
    }
    let bytes = if path.is_file() {
        std::fs::read(path).map_err(|cause| Error::access(path, cause))?
    } else {
        Vec::new()
    };
    let Some(([version, checksum, network], payload)) =
        bytes.strip_prefix(MAGIC).and_then(|rest| {
            let (head, payload) = rest.split_at_checked(12)?;
            Some((<[[u8; 4]; 3]>::try_from(head.as_chunks().0).ok()?, payload))
        })
    else {
        return Err(refuse("this is not a tracker's state, or it is damaged"));
    };
    if version != VERSION.to_le_bytes() {
        return Err(refuse(&format!(
            "this state has format version {}, and this gsp reads version {VERSION}",
            u32::from_le_bytes(version)
        )));
    }
    if checksum != crc32fast::hash(&bytes[16..]).to_le_bytes() {
        return Err(refuse("this state is damaged"));
    }
    if network != fingerprint(names, graph) {
        return Err(refuse("this state was saved for another graph"));
    }
    postcard::from_bytes(payload).map(Some).map_err(|_| refuse("this state is damaged"))
}
