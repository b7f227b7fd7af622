//! Matrix Market: coordinate or array; real, integer or pattern; general or symmetric.
//!
//! Ids are the row numbers, from one. Nothing is allocated for what the header merely promises.

use super::Draft;
use super::links::{Links, Measure, negative};
use crate::Error;
use crate::error::quoted;
use crate::formats::Lines;
use crate::text::Table;

/// How many more rows a matrix may declare than its entries can touch.
const MOST_EMPTY_ROWS: usize = 100_000;

/// What the first line says of the rest.
struct Banner {
    is_array: bool,
    has_values: bool,
    is_symmetric: bool,
}

struct Entry {
    row: usize,
    column: usize,
    value: f64,
    line: usize,
}

pub(super) fn read(mut lines: Lines, draft: &mut Draft) -> Result<Links, Error> {
    let banner =
        Banner::parse(&lines.opening()?).map_err(|problem| lines.origin.error(Some(1), problem))?;
    let mut table = Table::spaced(lines);
    let (size, mut entries) = banner.entries(&mut table)?;
    if size > (2 * entries.len() + MOST_EMPTY_ROWS).max(draft.names.node_count()) {
        return Err(table.refusal(format!(
            "the header declares {size} rows for {} entries; at most {MOST_EMPTY_ROWS} may be empty",
            entries.len()
        )));
    }
    let repeated = sum_repeats(&mut entries);
    if repeated > 0 {
        draft.notes.push(format!(
            "{repeated} entries of the matrix are repeated, and are summed, as SciPy sums them"
        ));
    }

    let is_laplacian =
        entries.iter().all(|entry| (entry.row == entry.column) == (entry.value > 0.0))
            && entries.iter().any(|entry| entry.value > 0.0);
    let negatives = entries.iter().filter(|entry| entry.row != entry.column && entry.value < 0.0);
    let sign = match negatives.min_by_key(|entry| entry.line) {
        None => 1.0,
        Some(_) if is_laplacian => {
            draft.notes.push("the matrix has a positive diagonal and no positive entry off it, so it is read as a Laplacian".into());
            -1.0
        }
        Some(entry) => {
            let [source, target] = [entry.row, entry.column].map(|index| (index + 1).to_string());
            let problem = negative(&source, &target, entry.value, Measure::Weight);
            return Err(table.origin().error(Some(entry.line), problem));
        }
    };
    let nodes = (1..=size).map(|row| draft.node(&row.to_string())).collect::<Result<Vec<_>, _>>();
    let nodes = nodes.map_err(|problem| {
        table.refusal(format!("{problem} (a matrix's ids are its row numbers, from 1)"))
    })?;
    let mut links = Links::default();
    links.directed = !banner.is_symmetric;
    for entry in entries {
        links.add(nodes[entry.row], nodes[entry.column], sign * entry.value);
    }
    Ok(links)
}

impl Banner {
    fn parse(line: &str) -> Result<Self, String> {
        let words: Vec<&str> = line.split_whitespace().skip(1).collect();
        let [
            "matrix",
            layout @ ("coordinate" | "array"),
            field @ ("real" | "double" | "integer" | "unsigned-integer" | "pattern"),
            symmetry @ ("general" | "symmetric"),
        ] = words[..]
        else {
            let found = quoted(&words.join(" "));
            return Err(format!(
                "{found} is not a real, integer or pattern matrix that is general or symmetric"
            ));
        };
        let is_array = layout == "array";
        Ok(Self {
            is_array,
            has_values: is_array || field != "pattern",
            is_symmetric: symmetry == "symmetric",
        })
    }

    /// The number of rows, and the entries that are not zero.
    fn entries(&self, table: &mut Table) -> Result<(usize, Vec<Entry>), Error> {
        if !table.advance()? {
            return Err(table.refusal("the line with the matrix's size is missing"));
        }
        let size = count(table, 0)?;
        let columns = count(table, 1)?;
        if size != columns {
            return Err(table.error(format!(
                "the matrix has {size} rows and {columns} columns; a graph's is square"
            )));
        }
        let promised = match (self.is_array, self.is_symmetric) {
            (false, _) => count(table, 2)?,
            (true, false) => size.saturating_mul(size),
            (true, true) => size.saturating_mul(size.saturating_add(1)) / 2,
        };
        let cells = if self.is_array { 1 } else { 2 + usize::from(self.has_values) };
        // An array goes down each column, from the diagonal if it is symmetric.
        let top = |column: usize| if self.is_symmetric { column } else { 0 };
        let mut places =
            (0..size).flat_map(|column| (top(column)..size).map(move |row| (row, column)));
        let mut entries = Vec::new();
        let mut found = 0;
        while table.advance()? {
            if table.row.len() != cells || found == promised {
                return Err(table.error(format!("the header promises {promised} entries of {cells} cells each, and this is not one of them")));
            }
            let (row, column) = match places.next().filter(|_| self.is_array) {
                Some(place) => place,
                None => (index(table, 0, size)?, index(table, 1, size)?),
            };
            let value =
                if self.has_values { table.required_number(cells - 1, "value")? } else { 1.0 };
            if value != 0.0 {
                entries.push(Entry { row, column, value, line: table.line });
            }
            found += 1;
        }
        if found < promised {
            return Err(table.refusal(format!(
                "the header promises {promised} entries, but the file ends after {found}"
            )));
        }
        Ok((size, entries))
    }
}

/// Returns how many entries were added to an earlier one.
fn sum_repeats(entries: &mut Vec<Entry>) -> usize {
    let count = entries.len();
    entries.sort_unstable_by_key(|entry| (entry.column, entry.row, entry.line));
    entries.dedup_by(|later, first| {
        let is_repeat = (later.row, later.column) == (first.row, first.column);
        if is_repeat {
            first.value += later.value;
        }
        is_repeat
    });
    let repeated = count - entries.len();
    entries.retain(|entry| entry.value != 0.0);
    repeated
}

fn count(table: &Table, column: usize) -> Result<usize, Error> {
    let cell = table.row.get(column);
    cell.parse().map_err(|_| table.error(format!("{} is not a whole number", quoted(cell))))
}

fn index(table: &Table, column: usize, size: usize) -> Result<usize, Error> {
    let number = count(table, column)?;
    number
        .checked_sub(1)
        .filter(|&index| index < size)
        .ok_or_else(|| table.error(format!("the index {number} is not from 1 to {size}")))
}
