//! The components of a graph that no reading reaches.

use crate::Components;

/// The components that are named one by one.
const MOST_NAMED: usize = 10;

/// The components in which no node was read.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Unread {
    /// The first node and the size of each, largest first.
    pub components: Vec<(usize, usize)>,
    /// How many components the graph has.
    pub among: usize,
}

impl Components {
    /// The components that hold none of the nodes `read`, if there are any.
    ///
    /// # Panics
    /// If there is no such node.
    pub fn unread(&self, read: impl IntoIterator<Item = usize>) -> Option<Unread> {
        let mut is_settled = vec![false; self.count()];
        for node in read {
            is_settled[self.labels()[node]] = true;
        }
        let mut components = Vec::new();
        for (node, &label) in self.labels().iter().enumerate() {
            if !is_settled[label] {
                is_settled[label] = true;
                components.push((node, self.sizes()[label]));
            }
        }
        components.sort_by_key(|&(_, size)| std::cmp::Reverse(size));
        (!components.is_empty()).then_some(Unread { components, among: self.count() })
    }
}

impl Unread {
    /// One line for the user, with each node called by its `name`.
    pub fn describe(&self, name: impl Fn(usize) -> String) -> String {
        let describe = |&(first, size): &(usize, usize)| match size - 1 {
            0 => name(first),
            others => format!("{} with {others} more", name(first)),
        };
        let mut list: Vec<String> = self.components.iter().take(MOST_NAMED).map(describe).collect();
        if self.components.len() > MOST_NAMED {
            list.push("…".into());
        }
        format!(
            "no reading in {} of the {} components, so their intervals are wide: {}",
            self.components.len(),
            self.among,
            list.join("; ")
        )
    }
}
