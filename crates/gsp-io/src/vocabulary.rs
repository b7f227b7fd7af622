//! The names of columns that gsp knows, each list in order of preference.

pub(crate) const ID: &[&str] = &[
    "id",
    "node",
    "nodeid",
    "station",
    "stationid",
    "sensor",
    "sensorid",
    "site",
    "name",
    "siteid",
    "siteno",
    "stationsid",
    "stn",
    "sampleid",
];
pub(crate) const VALUE: &[&str] = &["value", "reading"];
pub(crate) const SD: &[&str] = &["sd"];

pub(crate) const LATITUDE: &[&str] = &["lat", "latitude"];
pub(crate) const LONGITUDE: &[&str] = &["lon", "longitude", "lng", "long"];
pub(crate) const X: &[&str] = &["x", "easting"];
pub(crate) const Y: &[&str] = &["y", "northing"];
pub(crate) const Z: &[&str] = &["z"];
/// Points in well-known text, which are in degrees if they can be.
pub(crate) const WKT: &[&str] = &["wkt", "geometry", "geom", "thegeom", "wktgeom"];
/// Points in well-known text that are never in degrees.
pub(crate) const PLANAR_WKT: &[&str] = &["planar"];

pub(crate) const TIME: &[&str] = &["time", "timestamp", "date", "datetime", "frame"];

/// Each goes with the name at the same place in [`TARGET`].
pub(crate) const SOURCE: &[&str] = &[
    "source",
    "from",
    "src",
    "node1",
    "fromnodeid",
    "origin",
    "sourceid",
    "fromid",
    "fromnode",
    "startnode",
    "nodea",
    "id1",
    "u",
    "start",
];
pub(crate) const TARGET: &[&str] = &[
    "target",
    "to",
    "dst",
    "node2",
    "tonodeid",
    "destination",
    "targetid",
    "toid",
    "tonode",
    "endnode",
    "nodeb",
    "id2",
    "v",
    "end",
];
pub(crate) const WEIGHT: &[&str] = &["weight", "weights", "w"];
/// Words that make a name a length's, as in `length_km` or `Shape_Length`.
const LENGTH: &[&str] = &["length", "distance", "dist", "len", "cost"];
/// Units that are the whole name of a length.
const LENGTH_UNITS: &[&str] = &["km", "miles", "meters", "metres"];

/// Whether `cell` is `name`, whatever the letter case, spaces and underscores.
pub(crate) fn is_named(cell: &str, name: &str) -> bool {
    letters(cell, |c| !matches!(c, ' ' | '_')).eq(letters(name, |c| !matches!(c, ' ' | '_')))
}

/// As [`is_named`], and whatever the punctuation and a unit: `Lat. (deg)`, `Date Time, GMT`.
pub(crate) fn is_loosely_named(cell: &str, name: &str) -> bool {
    let without_unit = cell.split(['(', '[', ',']).next().unwrap_or(cell);
    !name.is_empty()
        && letters(without_unit, char::is_alphanumeric).eq(letters(name, char::is_alphanumeric))
}

/// Whether `word` is one of the words of `cell`.
pub(crate) fn has_word(cell: &str, word: &str) -> bool {
    cell.split(|c: char| !c.is_alphabetic()).any(|own| own.eq_ignore_ascii_case(word))
}

pub(crate) fn is_length(cell: &str) -> bool {
    LENGTH.iter().any(|word| has_word(cell, word))
        || LENGTH_UNITS.iter().any(|unit| is_named(cell, unit))
}

/// Whether a cell is a unit that coordinates come in.
pub(crate) fn is_unit_of_position(cell: &str) -> bool {
    let words = ["deg", "degree", "degrees", "dd", "m", "ft", "feet"];
    cell.starts_with(['°', '[', '('])
        || words.iter().chain(LENGTH_UNITS).any(|word| has_word(cell, word))
}

/// Whether a name begins as a time's does: `date`, `time_utc`, `TIMESTAMP`.
pub(crate) fn begins_like_time(cell: &str) -> bool {
    cell.get(..4)
        .is_some_and(|start| ["time", "date"].iter().any(|word| start.eq_ignore_ascii_case(word)))
}

fn letters(text: &str, counts: fn(char) -> bool) -> impl Iterator<Item = char> {
    text.chars().filter(move |&c| counts(c)).map(|c| c.to_ascii_lowercase())
}
