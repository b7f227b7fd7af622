//! Edges one to a row: a table with a header, or a list as SNAP, KONECT and NetworkX write it.

use super::Draft;
use super::links::{Links, Measure, negative};
use crate::error::{listed, quoted};
use crate::formats::Lines;
use crate::text::{Header, Kind, Row, Table, is_number};
use crate::vocabulary::{SOURCE, TARGET, WEIGHT, begins_like_time, has_word, is_length, is_named};
use crate::{Error, Names, Reader};

struct EdgeTable<'a> {
    known: Option<&'a Names>,
}

impl Kind for EdgeTable<'_> {
    /// `start,end` may be an edge between two words. It is, if it has a weight or if the lines
    /// above it are too many to be titles.
    fn is_header(&self, header: &Header, alike_above: usize) -> bool {
        let could_be_an_edge = header.iter().any(is_number) || header.len() == 2 && alike_above > 1;
        header.has(SOURCE) && header.has(TARGET) && !could_be_an_edge
    }

    fn needs_no_header(&self, _: &Row) -> bool {
        true
    }

    fn known(&self) -> Option<&Names> {
        self.known
    }
}

/// Where a row's ends and its number are.
struct EdgeColumns {
    ends: [usize; 2],
    /// None without a header, where any third cell is the number.
    number: Option<usize>,
    /// KONECT's lists may have a time in a fourth cell.
    is_konect: bool,
    /// What goes before the ids of each end. The two sides of a bipartite list both count from 1.
    sides: [&'static str; 2],
}

pub(super) fn read(
    mut sheets: Vec<Lines>,
    reader: &Reader,
    draft: &mut Draft,
) -> Result<Links, Error> {
    let opening = sheets[0].opening()?;
    let konect = match Vec::from_iter(opening.split_whitespace())[..] {
        ["%", structure @ ("sym" | "asym" | "bip"), _]
        | ["%", structure @ ("sym" | "asym" | "bip")] => Some(structure),
        _ => None,
    };
    let mut table = match konect {
        Some(_) => Table::spaced(sheets.swap_remove(0)),
        None => {
            Table::new(sheets, &EdgeTable { known: draft.closed.then_some(&draft.names) }, reader)?
        }
    };
    let header_line = table.line;
    let mut links = Links::default();
    links.directed = konect == Some("asym");
    let columns = EdgeColumns::find(&mut table, konect, &mut links)?;
    table.skip_units(columns.number.as_slice(), |_| false)?;

    // The line and the ends of each row that may be a header that was not recognised.
    let mut suspects = Vec::new();
    let mut has_times = false;
    let mut is_first = true;
    while table.advance()? {
        let number = columns.number(&mut table, &mut links, is_first)?;
        let ids = columns.ends.map(|column| table.row.get(column));
        if number < 0.0 {
            return Err(table.error(negative(ids[0], ids[1], number, links.measure)));
        }
        let source = node(draft, &table, columns.sides[0], ids[0], is_first)?;
        let target = node(draft, &table, columns.sides[1], ids[1], is_first)?;
        let is_named_like_a_header = || is_named(ids[0], SOURCE[0]) && is_named(ids[1], TARGET[0]);
        if !table.has_header()
            && !draft.closed
            && (is_first || is_named_like_a_header())
            && table.row.len() == 2
        {
            suspects.push((table.line, [source, target]));
        }
        has_times |= !table.has_header() && table.row.len() == 4 && is_number(table.row.get(3));
        is_first = false;
        links.add(source, target, number);
    }
    if has_times {
        table.note("the fourth column is taken for times, and ignored");
    }
    check_comments(&mut table, &draft.names)?;
    check_header(&table, header_line, &draft.names)?;
    suspects
        .into_iter()
        .try_for_each(|(line, ends)| check_suspect(&table, line, ends, &links, &draft.names))?;
    draft.notes.append(&mut table.notes);
    Ok(links)
}

fn node(
    draft: &mut Draft,
    table: &Table,
    side: &str,
    id: &str,
    is_first: bool,
) -> Result<usize, Error> {
    let found = if side.is_empty() { draft.node(id) } else { draft.node(&format!("{side}{id}")) };
    found.map_err(|problem| match is_first && !table.has_header() {
        true => table.error(format!("{problem}; {}", as_a_header(&table.row))),
        false => table.error(problem),
    })
}

/// Advice on a first row that cannot be an edge.
fn as_a_header(row: &Row) -> String {
    format!(
        "if {} are the columns, name two of them source and target, as in --rename COLUMN=source",
        listed(row.iter())
    )
}

impl EdgeColumns {
    /// Also settles what the numbers of the `links` measure, if the header says.
    fn find(table: &mut Table, konect: Option<&str>, links: &mut Links) -> Result<Self, Error> {
        let ends = [table.column(SOURCE)?.unwrap_or(0), table.column(TARGET)?.unwrap_or(1)];
        let header = table.header.clone();
        let others: Vec<usize> = (0..header.len())
            .filter(|column| !ends.contains(column) && !header.get(*column).is_empty())
            .collect();
        let lengths = others.iter().copied().find(|&column| is_length(header.get(column)));
        let is_time = |name: &str| {
            begins_like_time(name)
                || ["ts", "unixts", "t", "year"].iter().any(|word| has_word(name, word))
        };
        let number = match (table.column(WEIGHT)?, lengths, &others[..]) {
            (Some(column), ..) => Some((column, Measure::Weight)),
            (None, Some(column), _) => Some((column, Measure::Length)),
            // A list with a remark above it is a list still, whose third cell is the weight.
            (None, None, &[column])
                if table.is_headed_by_a_remark && !is_time(header.get(column)) =>
            {
                Some((column, Measure::Unnamed))
            }
            (None, None, []) => None,
            (None, None, &[first, ..]) => {
                let [weight, length] = ["weight", "length"]
                    .map(|name| header.advise_renaming(name, |column| column == first));
                table.note(format!(
                    "the edges' columns {} are not used, and every edge has weight 1; to use one, add {weight} or {length}",
                    listed(others.iter().map(|&column| header.get(column)))
                ));
                None
            }
        };
        if let Some((column, measure)) = number {
            links.measure = measure;
            if measure == Measure::Length {
                table.note(Measure::note_on_lengths(header.get(column)));
            }
        }
        let sides = if konect == Some("bip") { ["L", "R"] } else { ["", ""] };
        if konect == Some("bip") {
            table.note("the two sides of this bipartite list are numbered apart, so their ids become L1, L2, … and R1, R2, …");
        }
        Ok(Self {
            ends,
            number: number.map(|(column, _)| column),
            is_konect: konect.is_some(),
            sides,
        })
    }

    /// The row's weight or length; one if it has none.
    fn number(&self, table: &mut Table, links: &mut Links, is_first: bool) -> Result<f64, Error> {
        let row = &table.row;
        if row.len() <= self.ends[0].max(self.ends[1]) {
            let problem = format!(
                "{} is not an edge; write source,target or source,target,weight",
                quoted(table.text())
            );
            return Err(table.error(problem));
        }
        if let Some(column) = self.number {
            return table.required_number(column, links.measure.name());
        }
        if row.get(2).starts_with('{') && !table.has_header() {
            return attributes(table, links);
        }
        if row.len() == 2 || table.has_header() {
            return Ok(1.0);
        }
        let has_a_time = self.is_konect || row.get(3).parse().is_ok_and(super::links::is_unix_time);
        if is_first && !row.iter().any(is_number) {
            return Err(table.error(format!("this is not an edge; {}", as_a_header(row))));
        }
        if row.len() > 3 + usize::from(has_a_time) {
            return Err(table.error("this row has more than three cells; add a header that names source, target and weight"));
        }
        links.measure = if self.is_konect { Measure::Weight } else { Measure::Unnamed };
        table.required_number(2, "weight")
    }
}

/// The weight among NetworkX's attributes, such as `{'weight': 0.5}`, or else the length.
fn attributes(table: &mut Table, links: &mut Links) -> Result<f64, Error> {
    let text = table.text();
    let text = &text[text.find('{').unwrap_or(0)..];
    let pairs = text.split(',').filter_map(|pair| pair.split_once(':'));
    let pairs: Vec<_> =
        pairs.map(|(name, value)| (name.trim_matches(['{', ' ', '\'', '"']), value)).collect();
    let weight =
        pairs.iter().find(|(name, _)| *name == WEIGHT[0]).map(|pair| (pair, Measure::Weight));
    let length =
        || pairs.iter().find(|(name, _)| is_length(name)).map(|pair| (pair, Measure::Length));
    let Some((&(name, value), measure)) = weight.or_else(length) else {
        links.unused.extend(pairs.iter().take(1).map(|(name, _)| name.to_string()));
        return if links.measure == Measure::Length { Err(table.error(MIXED)) } else { Ok(1.0) };
    };
    // NumPy 2 writes its numbers as np.float64(0.5).
    let digits =
        value.trim_end_matches(['}', ')', ' ', '"']).rsplit(['(', ' ']).next().unwrap_or("");
    let number = digits.parse().ok().filter(|number: &f64| number.is_finite());
    let number = number.ok_or_else(|| {
        table.error(format!("the {name} in {} is not a finite number", quoted(text)))
    })?;
    if measure != links.measure {
        if !links.is_empty() {
            return Err(table.error(MIXED));
        }
        links.measure = measure;
        table.note(Measure::note_on_lengths(name));
    }
    Ok(number)
}

const MIXED: &str = "some edges have a length and others a weight or neither; give all the same";

/// Without a header, `#a b` may be a comment or an edge. It is a comment unless ids begin so.
fn check_comments(table: &mut Table, names: &Names) -> Result<(), Error> {
    let Some(line) = table.doubtful_comment else { return Ok(()) };
    let advice = "if ids begin so, make the first line source,target";
    match names.iter().find(|id| id.starts_with(['#', '%'])) {
        Some(id) => {
            let problem = format!(
                "this may be a comment or an edge, since {} is a node; make the first line source,target",
                quoted(id)
            );
            Err(table.origin().error(Some(line), problem))
        }
        None => {
            table.note(format!("line {line} and others like it are taken for comments; {advice}"));
            Ok(())
        }
    }
}

/// A header such as `u,v` may be an edge after all, if a node has one of its names.
fn check_header(table: &Table, line: usize, names: &Names) -> Result<(), Error> {
    let header = &table.header;
    let is_plain = header.has(&SOURCE[..1]) && header.has(&TARGET[..1]);
    match header.iter().find(|name| names.node(name).is_some()) {
        Some(name) if header.len() == 2 && !is_plain => {
            let problem = format!(
                "this may be the header or an edge, since {} is a node; make the first line source,target",
                quoted(name)
            );
            Err(table.origin().error(Some(line), problem))
        }
        _ => Ok(()),
    }
}

/// Two words that no other edge has are more likely a header than an edge, unless other edges
/// stand apart likewise.
fn check_suspect(
    table: &Table,
    line: usize,
    ends: [usize; 2],
    links: &Links,
    names: &Names,
) -> Result<(), Error> {
    let ids = ends.map(|node| names.name(node));
    let lone = links.lone_edges(names.node_count());
    let has_words = |node: usize| !ends.contains(&node) && !is_number(names.name(node));
    let is_odd_one_out = lone.len() == 1 && links.len() > 2
        || links.len() > 1 && !(0..names.node_count()).any(has_words);
    let is_half_named = ids
        .iter()
        .any(|id| [SOURCE[0], TARGET[0], WEIGHT[0]].iter().any(|name| is_named(id, name)));
    if !ids.into_iter().any(is_number) && lone.contains(&ends) && (is_odd_one_out || is_half_named)
    {
        let problem = format!(
            "this looks like a header or a title, since no other edge has {}; make the first line source,target, or begin titles with #",
            listed(ids)
        );
        return Err(table.origin().error(Some(line), problem));
    }
    Ok(())
}
