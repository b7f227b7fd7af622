//! Positions in a plane, in space or on the globe.

use crate::numeric::check;
use crate::{Error, Graph};
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// How coordinates are to be understood.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Geometry {
    /// x, y and z in one unit of length, with straight-line distances.
    Cartesian,
    /// Longitude and latitude, with great-circle distances in degrees of arc.
    Geographic,
}

/// The position of each node. Clones share their storage.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(into = "Stored", try_from = "Stored")]
pub struct Points {
    geometry: Geometry,
    coordinates: Arc<[[f64; 3]]>,
    embedded: Arc<[[f64; 3]]>,
    /// The length that is 1 among the embedded points.
    unit: f64,
}

impl Points {
    /// Points `[x, y]` in a plane.
    pub fn planar(points: &[[f64; 2]]) -> Result<Self, Error> {
        Self::new(Geometry::Cartesian, points.iter().map(|&[x, y]| [x, y, 0.0]).collect())
    }

    /// Points `[x, y, z]` in space.
    pub fn spatial(points: &[[f64; 3]]) -> Result<Self, Error> {
        Self::new(Geometry::Cartesian, points.to_vec())
    }

    /// Points `[latitude, longitude]` in degrees. Longitudes may run from −180 or from 0.
    pub fn geographic(points: &[[f64; 2]]) -> Result<Self, Error> {
        Self::new(Geometry::Geographic, points.iter().map(|&[lat, lon]| [lon, lat, 0.0]).collect())
    }

    fn new(geometry: Geometry, mut coordinates: Vec<[f64; 3]>) -> Result<Self, Error> {
        check::count("the number of points", coordinates.len(), 1, Graph::MOST_NODES)?;
        coordinates.as_flattened().iter().try_for_each(|&x| check::value("a coordinate", x))?;
        let mut embedded = coordinates.clone();
        if geometry == Geometry::Geographic {
            for ([lon, lat, _], point) in coordinates.iter_mut().zip(&mut embedded) {
                check::that(lat.abs() <= 90.0, "a latitude", *lat, "from -90 to 90")?;
                check::that(lon.abs() <= 360.0, "a longitude", *lon, "from -360 to 360")?;
                // Rounding makes both conventions give the same bits.
                *lon = (((*lon + 180.0).rem_euclid(360.0) - 180.0) * 1e10).round() / 1e10;
                *point = Self::on_unit_sphere(*lat, *lon);
            }
        }
        let (low, high) = bounds(embedded.iter());
        let extent = (0..3).map(|axis| high[axis] - low[axis]).fold(0.0, f64::max);
        let unit = if extent > 0.0 { extent } else { 1.0 };
        for point in &mut embedded {
            *point = std::array::from_fn(|axis| (point[axis] - low[axis]) / unit);
        }
        Ok(Self { geometry, coordinates: coordinates.into(), embedded: embedded.into(), unit })
    }

    /// The number of points.
    pub fn node_count(&self) -> usize {
        self.coordinates.len()
    }

    /// How the coordinates are to be understood.
    pub fn geometry(&self) -> Geometry {
        self.geometry
    }

    /// `[x, y, z]`, or `[longitude, latitude, 0]` with longitudes from −180 to 180.
    pub fn coordinates(&self) -> &[[f64; 3]] {
        &self.coordinates
    }

    /// The distance between two nodes.
    ///
    /// # Panics
    /// If there is no such node.
    pub fn distance(&self, from: usize, to: usize) -> f64 {
        self.length_of(squared_distance(&self.embedded[from], &self.embedded[to]).sqrt())
    }

    /// Where a latitude and a longitude lie on a globe of radius one.
    #[doc(hidden)]
    pub fn on_unit_sphere(lat: f64, lon: f64) -> [f64; 3] {
        let (north, outward) = lat.to_radians().sin_cos();
        let (sin, cos) = lon.to_radians().sin_cos();
        [outward * cos, outward * sin, north]
    }

    /// The points in the unit cube, where straight lines rank pairs as true distances do.
    #[doc(hidden)]
    pub fn embedded(&self) -> &[[f64; 3]] {
        &self.embedded
    }

    /// The true length of a straight line between embedded points.
    #[doc(hidden)]
    pub fn length_of(&self, chord: f64) -> f64 {
        match self.geometry {
            Geometry::Cartesian => chord * self.unit,
            Geometry::Geographic => 2.0 * (0.5 * chord * self.unit).min(1.0).asin().to_degrees(),
        }
    }

    /// The inverse of [`Self::length_of`].
    pub(super) fn chord_of(&self, length: f64) -> f64 {
        match self.geometry {
            Geometry::Cartesian => length / self.unit,
            Geometry::Geographic if length > 180.0 => f64::INFINITY,
            Geometry::Geographic => 2.0 * (0.5 * length.to_radians()).sin() / self.unit,
        }
    }
}

/// Between two embedded points.
#[inline(always)]
pub fn squared_distance(a: &[f64; 3], b: &[f64; 3]) -> f64 {
    (a[0] - b[0]).powi(2) + (a[1] - b[1]).powi(2) + (a[2] - b[2]).powi(2)
}

/// The lowest and the highest corner of the box around some points.
pub(super) fn bounds<'a>(points: impl Iterator<Item = &'a [f64; 3]>) -> ([f64; 3], [f64; 3]) {
    let (mut low, mut high) = ([f64::INFINITY; 3], [f64::NEG_INFINITY; 3]);
    for point in points {
        for axis in 0..3 {
            low[axis] = if point[axis] < low[axis] { point[axis] } else { low[axis] };
            high[axis] = if point[axis] > high[axis] { point[axis] } else { high[axis] };
        }
    }
    (low, high)
}

#[derive(Serialize, Deserialize)]
struct Stored {
    geometry: Geometry,
    coordinates: Vec<[f64; 3]>,
}

impl From<Points> for Stored {
    fn from(points: Points) -> Self {
        Self { geometry: points.geometry, coordinates: points.coordinates.to_vec() }
    }
}

impl TryFrom<Stored> for Points {
    type Error = Error;

    fn try_from(stored: Stored) -> Result<Self, Error> {
        Self::new(stored.geometry, stored.coordinates)
    }
}
