//! The table of nodes: ids, positions and other columns.

use super::attribute::Cells;
use super::{Columns, Draft};
use crate::Error;
use crate::error::quoted;
use crate::readings::{ID, has_ids};
use crate::text::{Markers, Source, Table};
use gsp_core::Geometry;
use std::path::Path;

/// The names of each geometry's coordinates, of which the first two must be there.
pub(super) const COORDINATES: [(Geometry, [&[&str]; 3]); 2] = [
    (Geometry::Geographic, [&["lat", "latitude"], &["lon", "longitude", "lng", "long"], &[]]),
    (Geometry::Cartesian, [&["x", "easting"], &["y", "northing"], &["z"]]),
];

/// What to tell the user about a position that cannot be.
pub(super) fn check_position(geometry: Geometry, [lat, lon, _]: [f64; 3]) -> Result<(), String> {
    match geometry {
        Geometry::Geographic if lat.abs() > 90.0 => Err(format!(
            "a latitude of {lat} is not from -90 to 90; are the latitude and longitude swapped?"
        )),
        Geometry::Geographic if lon.abs() > 360.0 => {
            Err(format!("a longitude of {lon} is not from -360 to 360"))
        }
        _ => Ok(()),
    }
}

pub(super) fn read(path: &Path, asked: Columns, needs_positions: bool) -> Result<Draft, Error> {
    let mut table = Table::new(Source::open(path)?, has_ids)?;
    let id = table.column(&ID)?.ok_or_else(|| {
        Error::in_file(path, "no header has a column named id; begin with id,lat,lon or id,x,y")
    })?;
    let mut axes = None;
    for (geometry, [first, second, third]) in COORDINATES {
        if let (None, Some(first), Some(second)) =
            (&axes, table.column(first)?, table.column(second)?)
        {
            axes = Some((geometry, [Some(first), Some(second), table.column(third)?]));
        }
    }
    if axes.is_none() && needs_positions {
        return Err(table.error(format!(
            "the columns {} give no positions; add lat and lon or x and y, or give a file of edges",
            table.column_list()
        )));
    }
    let find = |names: &[&str]| -> Result<Vec<usize>, Error> {
        names.iter().map(|name| table.column_asked_for(name)).collect()
    };
    let columns = find(asked.numbers)?;
    let attribute_columns = find(asked.attributes)?;
    let mut attributes: Vec<Cells> = attribute_columns.iter().map(|_| Cells::default()).collect();
    let markers = Markers::new(asked.missing);
    let mut draft = Draft {
        closed: true,
        ordered: true,
        columns: vec![Vec::new(); columns.len()],
        ..Draft::default()
    };
    let mut positions = Vec::new();
    while table.advance()? {
        match table.row.get(id) {
            "" => return Err(table.error("the id is empty")),
            name if !draft.names.add(name).1 => {
                return Err(table
                    .error(format!("the id {} is repeated; each node has one row", quoted(name))));
            }
            _ => {}
        }
        for ((values, &column), name) in draft.columns.iter_mut().zip(&columns).zip(asked.numbers) {
            values.push(table.required_number(column, &format!("value of {name}"))?);
        }
        for (cells, &column) in attributes.iter_mut().zip(&attribute_columns) {
            cells.push(&mut table, column, &markers);
        }
        let Some((geometry, columns)) = axes else { continue };
        let mut position = [Some(0.0); 3];
        for (coordinate, column) in position.iter_mut().zip(columns.into_iter().flatten()) {
            *coordinate = if needs_positions {
                Some(table.required_number(column, "position")?)
            } else {
                table.number(column)?
            };
        }
        if let [Some(first), Some(second), Some(third)] = position {
            check_position(geometry, [first, second, third])
                .map_err(|problem| table.error(problem))?;
            positions.push([first, second, third]);
        }
    }
    for (cells, name) in attributes.into_iter().zip(asked.attributes) {
        draft.attributes.push(cells.settle(path, name)?);
    }
    draft.place(axes.map(|(geometry, _)| geometry), positions);
    Ok(draft)
}

impl Draft {
    /// Takes the positions if every node has one.
    pub(super) fn place(&mut self, geometry: Option<Geometry>, positions: Vec<[f64; 3]>) {
        match (geometry, self.names.node_count() - positions.len()) {
            (None, _) => {}
            (Some(geometry), 0) => self.positions = Some((geometry, positions)),
            (Some(_), missing) => self.notes.push(format!(
                "{missing} nodes have no position, so maps are laid out from the edges"
            )),
        }
    }
}
