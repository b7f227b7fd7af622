//! Matrix Market: coordinate or array; real, integer or pattern; general or symmetric.
//!
//! Ids are the row numbers, from one. Nothing is allocated for what the header merely promises.

use super::Draft;
use super::links::{Links, negative};
use crate::Error;
use crate::error::quoted;
use crate::text::{Source, Table};

/// How many more rows a matrix may declare than its entries can touch.
const MOST_EMPTY_ROWS: usize = 100_000;

pub(super) fn read(source: Source, draft: &mut Draft) -> Result<Links, Error> {
    let mut table = Table::spaced(source);
    while table.advance_raw()? && table.row.len() == 0 {}
    let banner: Vec<String> = table.row.iter().skip(1).map(str::to_lowercase).collect();
    let (is_array, has_values, symmetric) = match banner
        .iter()
        .map(String::as_str)
        .collect::<Vec<_>>()[..]
    {
        [
            "matrix",
            layout @ ("coordinate" | "array"),
            field @ ("real" | "double" | "integer" | "pattern"),
            symmetry @ ("general" | "symmetric"),
        ] => (layout == "array", field != "pattern" || layout == "array", symmetry == "symmetric"),
        _ => {
            return Err(table.error(format!(
                "{} is not a real, integer or pattern matrix that is general or symmetric",
                quoted(&banner.join(" "))
            )));
        }
    };
    if !table.advance()? {
        return Err(table.error("the line with the matrix's size is missing"));
    }
    let (size, columns) = (count(&table, 0)?, count(&table, 1)?);
    if size != columns {
        return Err(table.error(format!(
            "the matrix has {size} rows and {columns} columns; a graph's is square"
        )));
    }
    let promised = match (is_array, symmetric) {
        (false, _) => count(&table, 2)?,
        (true, false) => size.saturating_mul(size),
        (true, true) => size.saturating_mul(size.saturating_add(1)) / 2,
    };

    let (mut entries, mut found, mut next) = (Vec::new(), 0, (0, 0));
    let cells = if is_array { 1 } else { 2 + usize::from(has_values) };
    while table.advance()? {
        if table.row.len() != cells || found == promised {
            return Err(table.error(format!("the header promises {promised} entries of {cells} cells each, and this is not one of them")));
        }
        let (i, j) =
            if is_array { next } else { (index(&table, 0, size)?, index(&table, 1, size)?) };
        next = if i + 1 < size { (i + 1, j) } else { (if symmetric { j + 1 } else { 0 }, j + 1) };
        let value = if has_values { table.required_number(cells - 1, "value")? } else { 1.0 };
        entries.extend((value != 0.0).then_some((i, j, value, table.line)));
        found += 1;
    }
    if found < promised {
        return Err(Error::in_file(
            &table.path,
            format!("the header promises {promised} entries, but the file ends after {found}"),
        ));
    }
    if size > (2 * found + MOST_EMPTY_ROWS).max(draft.names.node_count()) {
        return Err(Error::in_file(
            &table.path,
            format!(
                "the header declares {size} rows for {found} entries; at most {MOST_EMPTY_ROWS} may be empty"
            ),
        ));
    }

    let is_laplacian = entries.iter().all(|&(i, j, value, _)| (i == j) == (value > 0.0))
        && entries.iter().any(|entry| entry.2 > 0.0);
    let first_negative = entries.iter().find(|&&(i, j, value, _)| i != j && value < 0.0);
    if let (false, Some(&(i, j, value, line))) = (is_laplacian, first_negative) {
        return Err(Error::at(
            &table.path,
            line,
            negative(&(i + 1).to_string(), &(j + 1).to_string(), value),
        ));
    }
    let nodes = (1..=size).map(|row| draft.node(&row.to_string())).collect::<Result<Vec<_>, _>>();
    let nodes = nodes.map_err(|problem| {
        Error::in_file(
            &table.path,
            format!("{problem} (a matrix's ids are its row numbers, from 1)"),
        )
    })?;
    let mut links = Links::default();
    links.directed = !symmetric;
    entries.iter().for_each(|&(i, j, value, _)| links.add(nodes[i], nodes[j], value));
    if first_negative.is_some() {
        draft.notes.push("the matrix has a positive diagonal and no positive entry off it, so it is read as a Laplacian".into());
        links.negate();
    }
    Ok(links)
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
