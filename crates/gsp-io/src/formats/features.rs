//! GeoJSON points: a row for each feature, with its coordinates and its properties.

use super::{Lines, Transcript};
use crate::Error;
use crate::error::Origin;
use crate::positions::is_in_degrees;
use crate::vocabulary::{LATITUDE, LONGITUDE, X, Y, is_named};
use geojson::feature::Id;
use geojson::{Feature, GeoJson, GeometryValue, JsonObject, JsonValue};
use indexmap::IndexSet;
use std::path::Path;

/// EPSG's codes for the usual systems of latitude and longitude.
const GEOGRAPHIC_CODES: std::ops::Range<u32> = 4000..5000;

/// An id in braces begins like JSON, but goes on without a quote.
pub(super) fn is_json(opening: &[u8]) -> bool {
    let marks: Vec<u8> =
        opening.iter().copied().filter(|byte| !byte.is_ascii_whitespace()).collect();
    marks.starts_with(b"{\"") || marks.starts_with(b"[{\"")
}

pub(super) fn table(path: &Path, json: &str) -> Result<Lines, Error> {
    let origin = Origin::features(path);
    let (features, members) = match json.parse() {
        Ok(GeoJson::FeatureCollection(collection)) => {
            (collection.features, collection.foreign_members)
        }
        Ok(GeoJson::Feature(feature)) => (vec![feature], None),
        Ok(GeoJson::Geometry(geometry)) => (vec![geometry.into()], None),
        Err(error) => return Err(origin.error(None, format!("this is not GeoJSON: {error}"))),
    };
    let mut points = Vec::new();
    for (feature, line) in features.iter().zip(2..) {
        points.push(point(feature).map_err(|problem| origin.error(Some(line), problem))?);
    }
    let transcript = transcribe(&features, &points, axes(&points, members.as_ref()))
        .map_err(|problem| origin.error(None, problem))?;
    Ok(transcript.into_lines(origin))
}

/// No coordinates if the feature has no geometry.
fn point(feature: &Feature) -> Result<&[f64], String> {
    match feature.geometry.as_ref().map(|geometry| &geometry.value) {
        None => Ok(&[]),
        Some(GeometryValue::Point { coordinates }) => Ok(coordinates.as_slice()),
        Some(GeometryValue::MultiPoint { coordinates }) if coordinates.len() == 1 => {
            Ok(coordinates[0].as_slice())
        }
        Some(other) => {
            Err(format!("this is a {}, not a point; export the centroids", other.type_name()))
        }
    }
}

/// The standard demands degrees, but a GIS writes a projected layer as it is, and may say so.
fn axes(points: &[&[f64]], members: Option<&JsonObject>) -> &'static [&'static str] {
    let system =
        members.and_then(|members| members.get("crs")?.pointer("/properties/name")?.as_str());
    let code = system.and_then(|name| name.rsplit(':').next()?.parse().ok());
    let is_planar = code.is_some_and(|code| !GEOGRAPHIC_CODES.contains(&code))
        || points.iter().any(|point| matches!(**point, [x, y, ..] if !is_in_degrees(x, y)));
    match is_planar {
        true if points.iter().all(|point| point.len() > 2) => &["x", "y", "z"],
        true => &["x", "y"],
        false => &["lon", "lat"],
    }
}

fn transcribe(
    features: &[Feature],
    points: &[&[f64]],
    axes: &[&str],
) -> Result<Transcript, &'static str> {
    let coordinates = [LATITUDE, LONGITUDE, X, Y].concat();
    let is_coordinate =
        |name: &str| coordinates.iter().chain(axes).any(|axis| is_named(name, axis));
    let names: IndexSet<&str> = (features.iter().flat_map(Feature::properties_iter))
        .map(|(name, _)| name.as_str())
        .filter(|name| !is_coordinate(name))
        .collect();
    if features.len().saturating_mul(names.len()) > Transcript::LARGEST {
        return Err(Transcript::TOO_LARGE);
    }

    // The features' own ids are the row names, which count where no property is an id.
    let mut transcript = Transcript::new(Transcript::LARGEST);
    for name in axes.iter().chain(&names) {
        transcript.push(",")?;
        transcript.push_quoted(name)?;
    }
    for (feature, point) in features.iter().zip(points) {
        transcript.push("\n")?;
        match &feature.id {
            Some(Id::String(id)) => transcript.push_quoted(id)?,
            Some(Id::Number(id)) => transcript.push(&id.to_string())?,
            None => {}
        }
        for axis in 0..axes.len() {
            transcript.push(",")?;
            transcript.push(&point.get(axis).map(f64::to_string).unwrap_or_default())?;
        }
        for name in &names {
            transcript.push(",")?;
            match feature.property(name) {
                None | Some(JsonValue::Null) => {}
                Some(JsonValue::String(text)) => transcript.push_quoted(text)?,
                Some(other) => transcript.push_quoted(&other.to_string())?,
            }
        }
    }
    Ok(transcript)
}
