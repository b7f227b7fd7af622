//! Which of a stream's columns are which nodes'.

use crate::Names;
use crate::error::{flag_value, quoted};
use crate::names::{GARBLED, is_garbled, loosely};
use crate::text::{Header, Heading, Kind, Row, begins_like_number, is_number};
use crate::vocabulary::{TIME, begins_like_time};
use foldhash::HashMap;
use std::borrow::Cow;
use std::cell::OnceCell;

/// How many unknown columns are compared with the ids, since each costs a pass over them.
const MOST_COMPARED: usize = 50;
/// In a shorter name, one wrong letter makes another name rather than a slip.
const SHORTEST_MISSPELT: usize = 3;

pub(super) struct Sensors<'a> {
    names: Cow<'a, Names>,
    /// None for what several ids have in common.
    by_lower_case: OnceCell<HashMap<String, Option<usize>>>,
}

impl Kind for Sensors<'_> {
    /// Readings may equal ids that are numbers, so a header must look unlike a frame too.
    fn is_header(&self, Heading { header, alike_above, .. }: &Heading) -> bool {
        let known = || header.iter().filter(|name| self.node(name).is_some());
        if header.has(TIME) || header.iter().any(begins_like_time) {
            return known().next().is_some();
        }
        let is_unlike_a_frame =
            !known().all(is_number) || *alike_above == 0 && !begins_like_number(header.get(0));
        2 * known().count() >= header.len().max(1) && is_unlike_a_frame
    }

    /// A title may hold an id too, but is narrower than the table.
    fn is_data(&self, header: &Header, row: &Row) -> bool {
        row.len() <= header.len() + 1
    }
}

impl<'a> Sensors<'a> {
    pub fn new(names: &'a Names) -> Self {
        Self { names: Cow::Borrowed(names), by_lower_case: OnceCell::new() }
    }

    pub fn owned(&self) -> Sensors<'static> {
        Sensors { names: Cow::Owned(Names::clone(&self.names)), by_lower_case: OnceCell::new() }
    }

    /// What to say of an id that is no node's.
    pub fn describe_stranger(&self, id: &str) -> String {
        self.names.find(id).err().unwrap_or_default()
    }

    /// A name may be in another letter case, as long as that leaves no doubt which id is meant.
    pub fn node(&self, name: &str) -> Option<usize> {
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
        if header.len() == 0 {
            return Err("no line looks like a header; begin with one that names the time column \"time\", and the others by the nodes' ids".into());
        }
        if columns.is_empty() {
            self.check_spelling(&Vec::from_iter(header.iter().skip(1)), |_| false)?;
            let flag = header.advise_renaming(self.names.name(0), |_| false);
            return Err(format!(
                "no column is named for a node; {}; a stream has a time column and a column for each id, as in {flag}, or the columns time, id and value",
                header.describe()
            ));
        }
        Ok(columns)
    }

    /// Refuses a `skipped` name that is close to the id of a node that is not read.
    pub fn check_spelling(
        &self,
        skipped: &[&str],
        is_read: impl Fn(usize) -> bool,
    ) -> Result<(), String> {
        if skipped.is_empty() {
            return Ok(());
        }
        let silent = (0..self.names.node_count())
            .filter(|&node| !is_read(node))
            .map(|node| self.names.name(node));
        let silent: HashMap<String, &str> = silent.map(|id| (loosely(id), id)).collect();
        for (place, &name) in skipped.iter().enumerate() {
            let Some(id) = meant(name, &silent, place < MOST_COMPARED) else { continue };
            if is_garbled(name) {
                return Err(format!("{} {GARBLED}", quoted(name)));
            }
            let [correct, skip] = [id, "unused"].map(|new| flag_value(&format!("{name}={new}")));
            let remedy = match is_shifted(&loosely(name), &loosely(id)) {
                true => "if one table counts from 0 and the other from 1, renumber either".into(),
                false => format!("correct it, as with --rename {correct}"),
            };
            return Err(format!(
                "unknown id {}; the network has {}, which the stream lacks; {remedy}, or skip it with --rename {skip}",
                quoted(name),
                quoted(id)
            ));
        }
        Ok(())
    }
}

/// The one of the `silent` ids, by their loose forms, that a column's `name` may stand for.
fn meant<'a>(name: &str, silent: &HashMap<String, &'a str>, compares: bool) -> Option<&'a str> {
    let loose = Some(loosely(name)).filter(|loose| !loose.is_empty())?;
    // Loggers add a unit or a statistic, as in T1_Avg.
    let stem = name.rsplit_once(['_', '(', '[']).map(|(stem, _)| loosely(stem));
    if let Some(id) = silent.get(&loose).or_else(|| silent.get(&stem?)) {
        return Some(id);
    }
    let is_close = |other: &str| {
        let is_long = loose.chars().count() >= SHORTEST_MISSPELT;
        is_shifted(&loose, other)
            || is_long
                && other.len().abs_diff(loose.len()) <= char::MAX_LEN_UTF8
                && strsim::osa_distance(other, &loose) == 1
    };
    compares.then(|| silent.iter().filter(|(other, _)| is_close(other)).map(|(_, &id)| id).min())?
}

/// Whether one table may count from 0 and the other from 1.
fn is_shifted(name: &str, id: &str) -> bool {
    (name == "0") != (id == "0") && is_number(name) && is_number(id)
}
