//! Edges one to a row: a table with a header, or a list as SNAP, KONECT and NetworkX write it.

mod doubts;
mod measures;

use super::Draft;
use super::links::{Links, negative};
use crate::error::{listed, quoted};
use crate::formats::Lines;
use crate::text::{Header, Heading, Kind, Row, Table, is_number};
use crate::vocabulary::{SOURCE, TARGET};
use crate::{Error, Names, Reader};
use doubts::Doubts;
use measures::Measures;

struct EdgeTable<'a> {
    known: Option<&'a Names>,
}

impl Kind for EdgeTable<'_> {
    /// `start,end` may be an edge between two words. It is, if it has a weight or attributes, or
    /// if the lines above it are too many to be titles.
    fn is_header(&self, line: &Heading) -> bool {
        let header = &line.header;
        let ends = names_of_ends(header).map(|names| header.find(names));
        let has_a_weight = header.iter().any(|cell| is_number(cell) || cell.starts_with('{'));
        let is_an_edge = has_a_weight || header.len() == 2 && line.alike_above > 1;
        // As "# links from source to target" is.
        let is_a_sentence = line.is_a_remark() && ends != [Some(0), Some(1)];
        !ends.contains(&None) && !is_an_edge && !is_a_sentence
    }

    fn needs_no_header(&self, _: &Row) -> bool {
        true
    }

    fn known(&self) -> Option<&Names> {
        self.known
    }
}

/// Names that go together come first, since a column "source" beside "from" and "to" credits the
/// data. Only renaming counts for more.
fn names_of_ends(header: &Header) -> [&'static [&'static str]; 2] {
    let any = [SOURCE, TARGET];
    let pairs = SOURCE.chunks(1).zip(TARGET.chunks(1)).map(|(source, target)| [source, target]);
    let ranked = pairs.chain([any]).filter_map(|names| {
        let (source, target) = (header.likeness(names[0])?, header.likeness(names[1])?);
        Some(((source.not_renamed && target.not_renamed, source.max(target)), names))
    });
    ranked.min_by_key(|&(rank, _)| rank).map_or(any, |(_, names)| names)
}

/// What the first line of one of KONECT's lists says, as in `% bip unweighted`.
#[derive(Clone, Copy, PartialEq)]
enum Konect {
    Undirected,
    Directed,
    /// The two ends are nodes of two kinds, each counted from 1.
    Bipartite,
}

impl Konect {
    fn of(line: &str) -> Option<Self> {
        match Vec::from_iter(line.split_whitespace())[..] {
            ["%", "sym"] | ["%", "sym", _] => Some(Self::Undirected),
            ["%", "asym"] | ["%", "asym", _] => Some(Self::Directed),
            ["%", "bip"] | ["%", "bip", _] => Some(Self::Bipartite),
            _ => None,
        }
    }
}

pub(super) fn read(
    mut sheets: Vec<Lines>,
    reader: &Reader,
    draft: &mut Draft,
) -> Result<Links, Error> {
    let konect = Konect::of(&sheets[0].opening()?);
    let known = draft.closed.then_some(&draft.names);
    let mut table = match konect {
        Some(_) => Table::spaced(sheets.swap_remove(0)),
        None => Table::new(sheets, &EdgeTable { known }, reader)?,
    };
    let is_bipartite = konect == Some(Konect::Bipartite);
    if is_bipartite {
        table.note("the two sides of this bipartite list are numbered apart, so their ids become L1, L2, … and R1, R2, …");
    }
    let [source, target] = names_of_ends(&table.header);
    let ends = [table.column(source)?.unwrap_or(0), table.column(target)?.unwrap_or(1)];
    let mut links = Links::default();
    links.directed = konect == Some(Konect::Directed);
    let mut doubts = Doubts::new(&table, draft.closed);
    let mut measures = Measures::find(&mut table, ends, konect.is_some(), &mut links)?;
    table.skip_units(measures.column.as_slice(), |row| {
        let [source, target] = ends.map(|column| row.get(column));
        source != target && source.contains(char::is_alphanumeric)
    })?;
    check_first_row(&table, known)?;

    while table.advance()? {
        if table.row.len() <= ends[0].max(ends[1]) {
            let text = quoted(table.text());
            return Err(table.error(format!(
                "{text} is not an edge; write source,target or source,target,weight"
            )));
        }
        let number = measures.read(&mut table, reader, &mut links)?;
        let [source, target] = ends.map(|column| table.row.get(column));
        if number < 0.0 {
            return Err(table.error(negative(source, target, number, links.measure)));
        }
        let mut node = |side: &str, id: &str| {
            let found =
                if is_bipartite { draft.node(&format!("{side}{id}")) } else { draft.node(id) };
            found.map_err(|problem| table.error(problem))
        };
        let nodes = [node("L", source)?, node("R", target)?];
        doubts.watch(&table, nodes);
        links.add(nodes[0], nodes[1], number);
    }
    doubts.settle(&table, &links, &draft.names)?;
    draft.notes.append(&mut table.notes);
    Ok(links)
}

/// Refuses a first row of words that cannot be an edge, and so is a header with other names.
fn check_first_row(table: &Table, known: Option<&Names>) -> Result<(), Error> {
    let row = &table.row;
    let has_a_third_word = row.len() > 2 && !row.get(2).starts_with('{');
    let is_unknown =
        known.is_some_and(|names| row.len() > 1 && row.iter().all(|id| names.node(id).is_none()));
    if table.has_header() || row.iter().any(is_number) || !(has_a_third_word || is_unknown) {
        return Ok(());
    }
    Err(table.error(format!(
        "this is no edge between the nodes; if {} are the columns, name two of them source and target, as in --rename COLUMN=source",
        listed(row.iter())
    )))
}
