//! Validation of arguments, worded once for every crate.

use crate::Error;

/// The most memory that one piece of work may ask for.
const MEMORY_LIMIT: f64 = 8e9;
/// The largest magnitude of a weight or a reading. Sums of their squares stay finite.
pub const LARGEST: f64 = 1e100;

#[inline]
pub fn that(holds: bool, name: &'static str, value: f64, permitted: &str) -> Result<(), Error> {
    if holds { Ok(()) } else { Err(Error::OutOfRange { name, value, permitted: permitted.into() }) }
}

pub fn positive(name: &'static str, value: f64) -> Result<(), Error> {
    that(value > 0.0 && value.is_finite(), name, value, "positive and finite")
}

pub fn non_negative(name: &'static str, value: f64) -> Result<(), Error> {
    that(value >= 0.0 && value.is_finite(), name, value, "zero or more, and finite")
}

pub fn probability(name: &'static str, value: f64) -> Result<(), Error> {
    that((0.0..=1.0).contains(&value), name, value, "from 0 to 1")
}

#[inline]
pub fn value(name: &'static str, value: f64) -> Result<(), Error> {
    that(value.abs() <= LARGEST, name, value, "a number from -1e100 to 1e100")
}

pub fn count(name: &'static str, count: usize, least: usize, most: usize) -> Result<(), Error> {
    if (least..=most).contains(&count) {
        return Ok(());
    }
    that(false, name, count as f64, &format!("from {least} to {most}"))
}

#[inline]
pub fn node(node: usize, nodes: usize) -> Result<(), Error> {
    if node < nodes { Ok(()) } else { Err(Error::NoSuchNode { node, nodes }) }
}

pub fn length(name: &'static str, found: usize, expected: usize) -> Result<(), Error> {
    if found == expected { Ok(()) } else { Err(Error::WrongLength { name, found, expected }) }
}

pub fn signal(name: &'static str, values: &[f64], nodes: usize) -> Result<(), Error> {
    length(name, values.len(), nodes)?;
    values.iter().try_for_each(|&entry| value(name, entry))
}

/// Marks the listed nodes among `nodes`.
pub fn mask(listed: &[usize], nodes: usize) -> Result<Vec<bool>, Error> {
    let mut marked = vec![false; nodes];
    for &index in listed {
        node(index, nodes)?;
        marked[index] = true;
    }
    Ok(marked)
}

/// Refuses work that holds more `f64` values than the limit has room for.
pub fn memory(values: f64, what: impl FnOnce() -> String) -> Result<(), Error> {
    let bytes = 8.0 * values;
    if bytes <= MEMORY_LIMIT {
        return Ok(());
    }
    Err(Error::TooLarge { what: what(), bytes, limit: MEMORY_LIMIT })
}
