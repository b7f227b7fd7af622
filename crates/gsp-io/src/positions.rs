//! The columns that give a position, and the positions that look wrong.

use crate::Error;
use crate::error::quoted;
use crate::text::{Header, Table, is_number};
use crate::vocabulary::{LATITUDE, LONGITUDE, PLANAR_WKT, WKT, X, Y, Z, is_unit_of_position};
use gsp_core::numeric::statistics::extremes;
use gsp_core::{Geometry, Points};
use wkt::Wkt;

/// The names of each geometry's coordinates, in the order of [`Points::coordinates`]. The first
/// two must be there. Names that go together come first, since a column Y may be yttrium.
pub(crate) const AXES: [(Geometry, [&[&str]; 3]); 4] = [
    (Geometry::Geographic, [LONGITUDE, LATITUDE, &[]]),
    (Geometry::Cartesian, [&["x"], &["y"], Z]),
    (Geometry::Cartesian, [&["easting"], &["northing"], Z]),
    (Geometry::Cartesian, [X, Y, Z]),
];

/// Latitude and longitude 0,0 lie in the sea, this many degrees from land.
const FROM_LAND: f64 = 5.0;
/// A site is apart from the rest at this many of their typical spacings.
const APART: f64 = 2.0;
/// No point needs more text, and the parser recurses on what is nested.
const LONGEST_WKT: usize = 256;

#[derive(Clone, Copy)]
pub(crate) enum PositionColumns {
    Axes(Geometry, [Option<usize>; 3]),
    Wkt { column: usize, is_planar: bool },
}

impl PositionColumns {
    pub fn are_in(header: &Header) -> bool {
        let has_axes =
            AXES.iter().any(|(_, [first, second, _])| header.has(first) && header.has(second));
        has_axes || header.has(WKT) || header.has(PLANAR_WKT)
    }

    /// The column of `values` is no coordinate, though it be named z.
    pub fn find(table: &Table, values: Option<usize>) -> Result<Option<Self>, Error> {
        let header = &table.header;
        let candidates = AXES.into_iter().filter_map(|(geometry, names @ [first, second, _])| {
            Some((header.likeness(first)?.max(header.likeness(second)?), geometry, names))
        });
        if let Some((likeness, geometry, [first, second, third])) = candidates.min_by_key(|it| it.0)
        {
            // "z (m)" goes with "x (m)", but beside a plain x it may be anything.
            let is_height =
                header.likeness(third).is_some_and(|own| !own.is_loose || likeness.is_loose);
            let height = if is_height { table.column(third)? } else { None };
            let height = height.filter(|&column| Some(column) != values);
            let columns = [table.column(first)?, table.column(second)?, height];
            return Ok(Some(Self::Axes(geometry, columns)));
        }
        let planar = table.column(PLANAR_WKT)?;
        let column = planar.or(table.column(WKT)?);
        Ok(column.map(|column| Self::Wkt { column, is_planar: planar.is_some() }))
    }

    /// What to tell the user about a table that has none.
    pub fn advice(header: &Header) -> String {
        let flag = |name| {
            header.advise_renaming(name, |column| header.get(column).to_lowercase().contains(name))
        };
        format!("name them lat and lon, or x and y, as in {} {}", flag("lat"), flag("lon"))
    }

    pub fn columns(&self) -> Vec<usize> {
        match *self {
            Self::Axes(_, columns) => columns.into_iter().flatten().collect(),
            Self::Wkt { column, .. } => vec![column],
        }
    }

    /// As [`Table::skip_units`]. A row is a node's unless it has a unit of position, or has no
    /// first word and no number.
    pub fn skip_units(columns: Option<Self>, table: &mut Table) -> Result<(), Error> {
        let positions = columns.map(|columns| columns.columns()).unwrap_or_default();
        let numeric = match columns {
            Some(Self::Axes(..)) => positions.clone(),
            _ => (0..table.header.len()).collect(),
        };
        table.skip_units(&numeric, |row| {
            let has_a_unit = positions.iter().any(|&column| is_unit_of_position(row.get(column)));
            let is_about_something =
                row.get(0).contains(char::is_alphanumeric) || row.iter().any(is_number);
            let has_a_point =
                positions.iter().any(|&column| row.get(column).contains(char::is_numeric));
            has_a_point || is_about_something && !has_a_unit
        })
    }

    /// The row's position, east first; none if it is missing and not `needed`.
    pub fn read(&self, table: &mut Table, needed: bool) -> Result<Option<[f64; 3]>, Error> {
        let position = match *self {
            Self::Axes(geometry, columns) => read_axes(table, geometry, columns)?,
            // Beside edges, a table may well hold the outlines of its regions.
            Self::Wkt { column, .. } if !needed => read_wkt(table.row.get(column)).unwrap_or(None),
            Self::Wkt { column, .. } => read_wkt(table.row.get(column))
                .map_err(|problem| table.cell_error(column, problem))?,
        };
        if needed && position.is_none() {
            return Err(table.lacks("position"));
        }
        Ok(position)
    }

    /// What all the `positions` in these columns are.
    pub fn geometry(&self, table: &mut Table, positions: &[[f64; 3]]) -> Geometry {
        match *self {
            Self::Axes(geometry, _) => geometry,
            Self::Wkt { column, is_planar: false }
                if !positions.is_empty()
                    && positions.iter().all(|&[x, y, _]| is_in_degrees(x, y)) =>
            {
                let flag = table.header.advise_renaming(PLANAR_WKT[0], |other| other == column);
                table.note(format!(
                    "the points are taken as longitude and latitude; if they are in metres or the like, add {flag}"
                ));
                Geometry::Geographic
            }
            Self::Wkt { .. } => Geometry::Cartesian,
        }
    }
}

fn read_axes(
    table: &mut Table,
    geometry: Geometry,
    columns: [Option<usize>; 3],
) -> Result<Option<[f64; 3]>, Error> {
    let advice = match geometry {
        Geometry::Geographic => "write decimal degrees, negative to the south and west",
        Geometry::Cartesian => "write coordinates without a unit",
    };
    let mut position = [0.0; 3];
    for (coordinate, column) in position.iter_mut().zip(columns.into_iter().flatten()) {
        let Some(number) = table.number(column, advice)? else { return Ok(None) };
        *coordinate = number;
    }
    check_position(geometry, position).map_err(|problem| table.error(problem))?;
    Ok(Some(position))
}

fn read_wkt(cell: &str) -> Result<Option<[f64; 3]>, String> {
    // PostGIS puts the reference system first, as in SRID=4326;POINT(8 50).
    let text = cell.split_once(';').map_or(cell, |(_, shape)| shape);
    if text.is_empty() {
        return Ok(None);
    }
    let shape = (text.len() <= LONGEST_WKT).then(|| text.parse::<Wkt<f64>>());
    let point = match &shape {
        Some(Ok(Wkt::Point(point))) => point,
        Some(Ok(Wkt::MultiPoint(points))) if points.points().len() == 1 => &points.points()[0],
        _ => return Err(format!("{} is not a point such as POINT (8.1 50.2)", quoted(cell))),
    };
    Ok(point.coord().map(|coord| [coord.x, coord.y, coord.z.unwrap_or(0.0)]))
}

pub(crate) fn is_in_degrees(east: f64, north: f64) -> bool {
    check_position(Geometry::Geographic, [east, north, 0.0]).is_ok()
}

/// What to tell the user about a position that cannot be.
pub(crate) fn check_position(geometry: Geometry, [lon, lat, _]: [f64; 3]) -> Result<(), String> {
    match geometry {
        Geometry::Geographic if lat.abs().max(lon.abs()) > 360.0 => Err(format!(
            "{lat}, {lon} are not degrees of latitude and longitude; if they are projected, name their columns y and x"
        )),
        Geometry::Geographic if lat.abs() > 90.0 => Err(format!(
            "a latitude of {lat} is not from -90 to 90; are the latitude and longitude swapped?"
        )),
        _ => Ok(()),
    }
}

/// `positions` are east first.
pub(crate) fn points(
    geometry: Geometry,
    positions: &[[f64; 3]],
) -> Result<Points, gsp_core::Error> {
    match geometry {
        Geometry::Cartesian => Points::spatial(positions),
        Geometry::Geographic => {
            Points::geographic(&Vec::from_iter(positions.iter().map(|&[lon, lat, _]| [lat, lon])))
        }
    }
}

/// A position that can be looked up. Adding zero makes −0 equal to 0.
pub(crate) fn bits(position: [f64; 3]) -> [u64; 3] {
    position.map(|coordinate| (coordinate + 0.0).to_bits())
}

/// The nodes at 0,0 if that is far from all others: databases write it for "unknown".
pub(crate) fn stranded_at_origin(points: &Points) -> Vec<usize> {
    let coordinates = points.coordinates();
    let from_origin = |&[x, y, _]: &[f64; 3]| x.abs().max(y.abs());
    let stranded: Vec<usize> =
        (0..coordinates.len()).filter(|&node| from_origin(&coordinates[node]) == 0.0).collect();
    let count = coordinates.len() - stranded.len();
    if stranded.is_empty() || count < 3 {
        return Vec::new();
    }
    let others = || coordinates.iter().filter(|position| from_origin(position) > 0.0);
    let [width, height] = [0, 1].map(|axis| {
        let (low, high) = extremes(others().map(|position| position[axis]));
        high - low
    });
    let far = APART * width.hypot(height) / (count as f64).sqrt();
    let far = if points.geometry() == Geometry::Geographic { far.min(FROM_LAND) } else { far };
    if others().all(|position| from_origin(position) > far) { stranded } else { Vec::new() }
}
