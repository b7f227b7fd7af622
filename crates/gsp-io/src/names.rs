//! The users' names for nodes.

use crate::error::{listed, quoted};
use foldhash::HashMap;
use foldhash::fast::RandomState;
use indexmap::IndexSet;
use unicode_normalization::UnicodeNormalization;

/// What is wrong with a name that [`is_garbled`].
pub(crate) const GARBLED: &str = "holds bytes that are not text; save or send it as UTF-8";

/// The id of each node. Ids are text: `01001` is not `1001`.
#[derive(Clone, Debug, Default)]
pub struct Names {
    ids: IndexSet<Box<str>, RandomState>,
    /// The ids whose accents are characters of their own, as macOS writes them, by their usual form.
    decomposed: HashMap<String, Box<str>>,
}

impl Names {
    /// The number of nodes.
    pub fn node_count(&self) -> usize {
        self.ids.len()
    }

    /// The id of a node.
    ///
    /// # Panics
    /// If there is no such node.
    pub fn name(&self, node: usize) -> &str {
        &self.ids[node]
    }

    /// The node with this id, however its accents are encoded.
    pub fn node(&self, name: &str) -> Option<usize> {
        self.ids.get_index_of(name).or_else(|| {
            let composed: String = (!name.is_ascii()).then(|| name.nfc().collect())?;
            self.ids.get_index_of(self.decomposed.get(&composed).map_or(&*composed, |own| own))
        })
    }

    /// The ids, by ascending node.
    pub fn iter(&self) -> impl Iterator<Item = &str> {
        self.ids.iter().map(|name| &**name)
    }

    /// The node with this id and whether it is new, or what to tell the user.
    pub(crate) fn add(&mut self, name: &str) -> Result<(usize, bool), String> {
        check(name)?;
        if !name.is_ascii() {
            if let Some(node) = self.node(name) {
                return Ok((node, false));
            }
            if !unicode_normalization::is_nfc(name) {
                self.decomposed.insert(name.nfc().collect(), name.into());
            }
        }
        Ok(self.ids.insert_full(name.into()))
    }

    /// The node with this id, or what to tell the user.
    pub(crate) fn find(&self, name: &str) -> Result<usize, String> {
        if let Some(node) = self.node(name) {
            return Ok(node);
        }
        check(name)?;
        let wanted = loosely(name);
        let hint = match self.iter().find(|id| loosely(id) == wanted) {
            Some(id) => format!("ids are compared as text, and the network has {}", quoted(id)),
            None => format!(
                "correct it or list it among the nodes, whose ids are such as {}",
                listed(self.iter().take(3))
            ),
        };
        Err(format!("unknown id {}; {hint}", quoted(name)))
    }

    /// Renumbers the nodes by the length and then the text of their ids, and returns each old
    /// node's new number. Ties in a computation then fall the same way however a file is ordered.
    pub(crate) fn sort(&mut self) -> Vec<usize> {
        fn key(name: &str) -> (usize, &str) {
            (name.len(), name)
        }
        let mut numbers: Vec<usize> = (0..self.ids.len()).collect();
        if !self.ids.iter().is_sorted_by_key(|name| key(name)) {
            let mut sorted: Vec<_> = self.ids.drain(..).zip(0..).collect();
            sorted.sort_unstable_by(|a, b| key(&a.0).cmp(&key(&b.0)));
            sorted
                .into_iter()
                .for_each(|(name, old): (_, usize)| numbers[old] = self.ids.insert_full(name).0);
        }
        numbers
    }
}

fn check(name: &str) -> Result<(), String> {
    match name {
        "" => Err("the id is empty".into()),
        _ if is_garbled(name) => Err(format!("the id {} {GARBLED}", quoted(name))),
        _ => Ok(()),
    }
}

/// Decoding makes one character of all bad bytes, so ids that differ in them would merge.
pub(crate) fn is_garbled(name: &str) -> bool {
    name.contains(char::REPLACEMENT_CHARACTER)
}

/// An id without what other programs do to one: spreadsheets drop leading zeros, NumPy adds decimals,
/// and R puts an X before a digit and dots for other marks.
pub(crate) fn loosely(id: &str) -> String {
    let id = id.strip_prefix('X').filter(|rest| rest.starts_with(char::is_numeric)).unwrap_or(id);
    let id = id.parse::<f64>().map_or(id.into(), |number| number.to_string());
    id.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}
