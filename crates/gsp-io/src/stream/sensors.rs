//! Which of a stream's columns are which nodes'.

use crate::Names;
use crate::error::{flag_value, quoted};
use crate::names::{GARBLED, is_garbled, loosely};
use crate::text::{Header, Kind};
use crate::vocabulary::{TIME, begins_like_time};
use foldhash::HashMap;
use std::cell::OnceCell;

/// How many unknown columns are compared with the ids, since each costs a pass over them.
const MOST_COMPARED: usize = 50;
/// In a shorter name, one wrong letter makes another name rather than a slip.
const SHORTEST_MISSPELT: usize = 3;

pub(super) struct Sensors<'a> {
    names: &'a Names,
    /// None for what several ids have in common.
    by_lower_case: OnceCell<HashMap<String, Option<usize>>>,
}

impl Kind for Sensors<'_> {
    fn is_header(&self, header: &Header, _: usize) -> bool {
        let known = header.iter().filter_map(|name| self.node(name)).count();
        let has_time = header.has(TIME) || header.iter().any(begins_like_time);
        known > 0 && (2 * known >= header.len() || has_time)
    }
}

impl<'a> Sensors<'a> {
    pub fn new(names: &'a Names) -> Self {
        Self { names, by_lower_case: OnceCell::new() }
    }

    /// A name may be in another letter case, as long as that leaves no doubt which id is meant.
    fn node(&self, name: &str) -> Option<usize> {
        self.names.node(name).or_else(|| {
            let lower =
                Some(name.to_lowercase()).filter(|lower| !TIME.contains(&lower.as_str()))?;
            *self.by_lower_case.get_or_init(|| self.in_lower_case()).get(&lower)?
        })
    }

    fn in_lower_case(&self) -> HashMap<String, Option<usize>> {
        let mut nodes = HashMap::default();
        for (node, id) in self.names.iter().enumerate() {
            nodes.entry(id.to_lowercase()).and_modify(|only| *only = None).or_insert(Some(node));
        }
        nodes
    }

    /// The node and the column of each sensor, by ascending node.
    pub fn columns(&self, header: &Header) -> Result<Vec<(usize, usize)>, String> {
        // A node may be called "time" too, but the first column of that name is the time.
        let is_clock = |column: usize| column == 0 && header.find(TIME) == Some(0);
        let sensor = |column: usize| {
            Some((self.node(header.get(column)).filter(|_| !is_clock(column))?, column))
        };
        let mut columns: Vec<_> = (0..header.len()).filter_map(sensor).collect();
        columns.sort_unstable();
        if let Some(pair) = columns.windows(2).find(|pair| pair[0].0 == pair[1].0) {
            let id = quoted(self.names.name(pair[0].0));
            return Err(format!("the id {id} is repeated; remove one of its columns"));
        }
        if columns.is_empty() {
            self.check_spelling(header, &Vec::from_iter(1..header.len()), &[])?;
            let flag = header.advise_renaming(self.names.name(0), |_| false);
            return Err(format!(
                "no column is named for a node; {}; a stream has a time column and a column for each id, as in {flag}",
                header.describe()
            ));
        }
        Ok(columns)
    }

    /// Refuses a `skipped` column whose name is close to the id of a node that has none of the `columns`.
    pub fn check_spelling(
        &self,
        header: &Header,
        skipped: &[usize],
        columns: &[(usize, usize)],
    ) -> Result<(), String> {
        if skipped.is_empty() {
            return Ok(());
        }
        let is_silent = |node: &usize| columns.binary_search_by_key(node, |&(own, _)| own).is_err();
        let silent =
            (0..self.names.node_count()).filter(is_silent).map(|node| self.names.name(node));
        let silent: HashMap<String, &str> = silent.map(|id| (loosely(id), id)).collect();
        for (place, name) in skipped.iter().map(|&column| header.get(column)).enumerate() {
            let loose = loosely(name);
            let is_a_slip = |(other, _): &(&String, &&str)| {
                other.len().abs_diff(loose.len()) < 4 && strsim::osa_distance(other, &loose) == 1
            };
            let compares = place < MOST_COMPARED && loose.chars().count() >= SHORTEST_MISSPELT;
            let nearest =
                || compares.then(|| silent.iter().filter(is_a_slip).map(|(_, id)| id).min())?;
            match silent.get(&loose).or_else(nearest).filter(|_| !name.is_empty()) {
                Some(_) if is_garbled(name) => return Err(format!("{} {GARBLED}", quoted(name))),
                Some(id) => {
                    let [correct, skip] =
                        [id, "unused"].map(|new| flag_value(&format!("{name}={new}")));
                    return Err(format!(
                        "unknown id {}; the network has {}, which has no column; correct it, as with --rename {correct}, or skip it with --rename {skip}",
                        quoted(name),
                        quoted(id)
                    ));
                }
                None => {}
            }
        }
        Ok(())
    }
}
