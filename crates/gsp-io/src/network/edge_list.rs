//! Edges one to a row: a table with a header, or a list as SNAP and NetworkX write it.

use super::Draft;
use super::links::{Links, negative};
use crate::Error;
use crate::error::quoted;
use crate::text::{Row, Source, Table, column_named};

const SOURCE: [&str; 7] = ["source", "from", "src", "node1", "fromnodeid", "origin", "start"];
const TARGET: [&str; 7] = ["target", "to", "dst", "node2", "tonodeid", "destination", "end"];
const WEIGHT: [&str; 3] = ["weight", "weights", "w"];

pub(super) fn read(source: Source, draft: &mut Draft) -> Result<Links, Error> {
    let is_header =
        |row: &Row| column_named(row, &SOURCE).is_some() && column_named(row, &TARGET).is_some();
    let mut table = Table::new(source, is_header)?;
    let (from, to) = (table.column(&SOURCE)?.unwrap_or(0), table.column(&TARGET)?.unwrap_or(1));
    let (weights, mut links, mut first) = (table.column(&WEIGHT)?, Links::default(), None);
    if weights.is_none() && table.header.iter().filter(|name| !name.is_empty()).count() > 2 {
        draft.notes.push(format!(
            "none of the edges' columns {} is named weight, so every edge has weight 1",
            table.column_list()
        ));
    }
    let mut named_later = false;
    while table.advance()? {
        if table.row.len() <= from.max(to) {
            return Err(table.error(format!(
                "{} is not an edge; write source,target or source,target,weight",
                quoted(table.row.get(0))
            )));
        }
        let weight = match (weights, table.row.len()) {
            (Some(column), _) => table.required_number(column, "weight")?,
            (None, cells) if table.has_header() || cells == 2 => 1.0,
            (None, _) if table.row.get(2).starts_with('{') => attribute_weight(&table)?,
            (None, 3) => table.required_number(2, "weight")?,
            (None, _) => return Err(table.error("this row has more than three cells; add a header that names source, target and weight")),
        };
        let (source, target) = (table.row.get(from), table.row.get(to));
        if weight < 0.0 {
            return Err(table.error(negative(source, target, weight)));
        }
        if first.is_none()
            && !table.has_header()
            && [source, target]
                .iter()
                .any(|id| [SOURCE[0], TARGET[0], WEIGHT[0]].contains(&&*id.to_lowercase()))
        {
            return Err(table.error("this header needs both a source and a target column"));
        }
        let is_number = |id: &str| id.bytes().all(|byte| byte.is_ascii_digit());
        match first {
            None => first = Some((table.line, !is_number(source) && !is_number(target))),
            Some(_) => named_later |= !is_number(source) || !is_number(target),
        }
        let mut node = |name| draft.node(name).map_err(|problem| table.error(problem));
        links.add(node(source)?, node(target)?, weight);
    }
    match first {
        Some((line, true))
            if !table.has_header()
                && !named_later
                && !draft.closed
                && draft.names.node_count() > 2 =>
        {
            Err(Error::at(
                &table.path,
                line,
                "this looks like a header or a title; name the columns source and target, or begin the line with #",
            ))
        }
        _ => Ok(links),
    }
}

/// The weight among NetworkX's attributes, such as `{'weight': 0.5}`; one if there is none.
fn attribute_weight(table: &Table) -> Result<f64, Error> {
    let attributes = table.row.iter().skip(2).collect::<Vec<_>>().join(" ");
    let Some((_, rest)) =
        attributes.split_once("'weight':").or_else(|| attributes.split_once("\"weight\":"))
    else {
        return Ok(1.0);
    };
    // NumPy 2 writes its numbers as np.float64(0.5).
    let text = rest
        .split([',', '}', ')'])
        .next()
        .unwrap_or("")
        .split(['(', ' '])
        .rfind(|word| !word.is_empty())
        .unwrap_or("");
    let weight = text.parse().ok().filter(|weight: &f64| weight.is_finite());
    weight.ok_or_else(|| {
        table.error(format!("the weight in {} is not a finite number", quoted(&attributes)))
    })
}
