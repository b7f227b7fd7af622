//! A line of two words may be a header, a comment or an edge. Only the whole list shows which,
//! by whether those words are nodes elsewhere, and a wrong choice is then refused.

use crate::error::{listed, quoted};
use crate::network::links::Links;
use crate::text::{Table, is_number};
use crate::vocabulary::{SOURCE, TARGET, WEIGHT, is_named};
use crate::{Error, Names};

const ADD_A_HEADER: &str =
    "make the first line a header of source and target, parted as the rows are";

pub(super) struct Doubts {
    header_line: usize,
    /// Whether a table of nodes has given the ids, so that no word becomes one by mistake.
    has_known_ids: bool,
    /// The first edge, and the first from a node "source" to a node "target".
    suspects: [Option<Suspect>; 2],
}

#[derive(Clone, Copy)]
struct Suspect {
    line: usize,
    ends: [usize; 2],
    has_no_number: bool,
}

impl Doubts {
    /// Before the table's first advance.
    pub fn new(table: &Table, has_known_ids: bool) -> Self {
        Self { header_line: table.line, has_known_ids, suspects: [None; 2] }
    }

    /// Looks at the row that has become an edge between these `ends`.
    pub fn watch(&mut self, table: &Table, ends: [usize; 2]) {
        let row = &table.row;
        let suspect = || Suspect {
            line: table.line,
            ends,
            has_no_number: row.len() == 2 && !row.iter().any(is_number),
        };
        self.suspects[0].get_or_insert_with(suspect);
        if is_named(row.get(0), SOURCE[0]) && is_named(row.get(1), TARGET[0]) {
            self.suspects[1].get_or_insert_with(suspect);
        }
    }

    pub fn settle(&self, table: &Table, links: &Links, names: &Names) -> Result<(), Error> {
        let found = match table.has_header() {
            true => self.edge_taken_for_header(table, names),
            false => edge_taken_for_comment(table, names)
                .or_else(|| self.header_taken_for_edge(links, names)),
        };
        found.map_or(Ok(()), |(line, problem)| Err(table.origin().error(Some(line), problem)))
    }

    fn edge_taken_for_header(&self, table: &Table, names: &Names) -> Option<(usize, String)> {
        let header = &table.header;
        let is_plain = header.has(&SOURCE[..1]) && header.has(&TARGET[..1]);
        if header.len() != 2 || is_plain {
            return None;
        }
        let nodes: Vec<&str> = header.iter().filter(|name| names.node(name).is_some()).collect();
        let node = quoted(nodes.get(usize::from(self.has_known_ids))?);
        Some((
            self.header_line,
            format!("this may be the header or an edge, since {node} is a node; {ADD_A_HEADER}"),
        ))
    }

    /// Two words that no other edge has are more likely a header, unless other edges stand apart
    /// likewise.
    fn header_taken_for_edge(&self, links: &Links, names: &Names) -> Option<(usize, String)> {
        let mut suspects = self
            .suspects
            .into_iter()
            .flatten()
            .filter(|it| it.has_no_number && !self.has_known_ids);
        let Suspect { line, ends, .. } = suspects.find(|&Suspect { ends, .. }| {
            let lone = links.lone_edges(names.node_count());
            let is_the_only_lone_one = lone.len() == 1 && links.count() > 2;
            let has_the_only_words =
                links.count() > 1 && names.iter().filter(|id| !is_number(id)).count() == 2;
            let is_known_name = |node: usize| {
                [SOURCE[0], TARGET[0], WEIGHT[0]]
                    .iter()
                    .any(|name| is_named(names.name(node), name))
            };
            lone.contains(&ends)
                && (is_the_only_lone_one
                    || has_the_only_words
                    || ends.into_iter().any(is_known_name))
        })?;
        let ids = listed(ends.map(|node| names.name(node)));
        Some((
            line,
            format!(
                "this looks like a header or a title, since no other edge has {ids}; {ADD_A_HEADER}"
            ),
        ))
    }
}

fn edge_taken_for_comment(table: &Table, names: &Names) -> Option<(usize, String)> {
    let line = table.doubtful_comment?;
    let node = quoted(names.iter().find(|id| id.starts_with(['#', '%']))?);
    Some((
        line,
        format!(
            "this may be a comment or an edge, since {node} is a node; put quotes around such ids, and a space after a comment's mark"
        ),
    ))
}
