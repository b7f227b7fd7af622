//! The users' names for nodes.

use crate::error::quoted;

/// The id of each node. Ids are text: `01001` is not `1001`.
#[derive(Clone, Debug, Default)]
pub struct Names(indexmap::IndexSet<Box<str>, foldhash::fast::RandomState>);

impl Names {
    /// The number of nodes.
    pub fn node_count(&self) -> usize {
        self.0.len()
    }

    /// The id of a node.
    ///
    /// # Panics
    /// If there is no such node.
    pub fn name(&self, node: usize) -> &str {
        &self.0[node]
    }

    /// The node with this id.
    pub fn node(&self, name: &str) -> Option<usize> {
        self.0.get_index_of(name)
    }

    /// The node with this id, and whether it is new.
    pub(crate) fn add(&mut self, name: &str) -> (usize, bool) {
        self.0.insert_full(name.into())
    }

    /// The node with this id, or what to tell the user.
    pub(crate) fn find(&self, name: &str) -> Result<usize, String> {
        self.node(name).ok_or_else(|| {
            let loose = |id: &str| id.trim_start_matches('0').trim_end_matches(".0").to_lowercase();
            let wanted = loose(name);
            let hint = match self.0.iter().find(|id| loose(id) == wanted) {
                _ if name.is_empty() => return "the id is empty".into(),
                Some(id) => format!("ids are compared as text, and the network has {}", quoted(id)),
                None => "correct it, or list it in the table of nodes".into(),
            };
            format!("unknown id {}; {hint}", quoted(name))
        })
    }

    /// Renumbers the nodes by the length and then the text of their ids, and returns each old
    /// node's new number. Ties in a computation then fall the same way however a file is ordered.
    pub(crate) fn sort(&mut self) -> Vec<usize> {
        fn key(name: &str) -> (usize, &str) {
            (name.len(), name)
        }
        let mut numbers: Vec<usize> = (0..self.0.len()).collect();
        if !self.0.iter().is_sorted_by_key(|name| key(name)) {
            let mut sorted: Vec<_> = self.0.drain(..).zip(0..).collect();
            sorted.sort_unstable_by(|a, b| key(&a.0).cmp(&key(&b.0)));
            sorted
                .into_iter()
                .for_each(|(name, old): (_, usize)| numbers[old] = self.0.insert_full(name).0);
        }
        numbers
    }
}
