//! The coordinates in which the model sees positions: east, north and up from the network's centre,
//! in units of its radius.
//!
//! The frame is set by the body of the network, so a stray node does not move it. A Cartesian height
//! has a unit of its own, so it does not matter in which it was given. Distances on the globe are
//! straight lines through it, which keeps every covariance valid at any extent.

use gsp_core::numeric::statistics::{extremes, median, quantile, root_mean_square};
use gsp_core::{Geometry, Points};
use std::array::from_fn;

/// A node is a stray if it is `STRAY` times further out than `BODY` of the nodes. No node of an
/// evenly filled region is more than 1.5 times further out.
const BODY: f64 = 0.9;
const STRAY: f64 = 8.0;
/// The spread of the heights in the frame. The evidence scales it from there.
const HEIGHT_SPREAD: f64 = 1.0 / 3.0;
const EARTH_RADIUS_KM: f64 = 6371.0;

#[derive(Clone, Debug)]
pub(in crate::auto) struct Frame {
    pub geometry: Geometry,
    centre: [f64; 3],
    /// The directions of east, north and up.
    axes: [[f64; 3]; 3],
    /// The length that is one along each axis; infinite for a height that does not vary.
    units: [f64; 3],
    /// The least and the greatest east and north of the network's body.
    pub extent: [(f64, f64); 2],
}

impl Frame {
    pub fn of(points: &Points) -> Self {
        let geometry = points.geometry();
        let straight: Vec<[f64; 3]> =
            points.coordinates().iter().map(|&at| straightened(geometry, at)).collect();
        let (body, centre, axes, units) = match geometry {
            Geometry::Geographic => {
                let body = Body::of(straight.iter().copied());
                let radius = body.radius.unwrap_or(1.0);
                (body.members, body.centre, compass(body.centre), [radius; 3])
            }
            Geometry::Cartesian => {
                let plan = Body::of(straight.iter().map(|&[x, y, _]| [x, y, 0.0]));
                let height = Body::of(straight.iter().map(|&[_, _, z]| [0.0, 0.0, z]));
                let centre = [plan.centre[0], plan.centre[1], height.centre[2]];
                let axes = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]];
                let radius = plan.radius.unwrap_or(1.0);
                let up = height.radius.map_or(f64::INFINITY, |spread| spread / HEIGHT_SPREAD);
                (plan.members, centre, axes, [radius, radius, up])
            }
        };
        let mut frame = Self { geometry, centre, axes, units, extent: [(0.0, 0.0); 2] };
        frame.extent =
            from_fn(|axis| extremes(body.iter().map(|&i| frame.turn(straight[i])[axis])));
        frame
    }

    /// The position of a point with these coordinates.
    pub fn place(&self, coordinates: [f64; 3]) -> [f64; 3] {
        self.turn(straightened(self.geometry, coordinates))
    }

    fn turn(&self, point: [f64; 3]) -> [f64; 3] {
        /// Keeps squared distances finite, even in single precision.
        const FURTHEST: f64 = 1e12;
        from_fn(|axis| {
            let along: f64 = (0..3).map(|k| self.axes[axis][k] * (point[k] - self.centre[k])).sum();
            // Adding zero makes −0 and 0 the same bits.
            (along / self.units[axis]).clamp(-FURTHEST, FURTHEST) + 0.0
        })
    }

    pub fn has_height(&self) -> bool {
        self.geometry == Geometry::Cartesian && self.units[2].is_finite()
    }

    /// A horizontal length in the frame, in the coordinates' unit or, on the globe, in kilometres.
    pub fn length(&self, length: f64) -> f64 {
        match self.geometry {
            Geometry::Cartesian => length * self.units[0],
            Geometry::Geographic => length * self.units[0] * EARTH_RADIUS_KM,
        }
    }

    /// A vertical length in the frame, in the unit of the heights.
    pub fn height(&self, length: f64) -> f64 {
        length * self.units[2]
    }
}

/// Coordinates in which distances are straight lines.
fn straightened(geometry: Geometry, coordinates: [f64; 3]) -> [f64; 3] {
    match geometry {
        Geometry::Cartesian => coordinates,
        Geometry::Geographic => Points::on_unit_sphere(coordinates[1], coordinates[0]),
    }
}

/// East, north and up where a direction meets the globe.
fn compass([x, y, z]: [f64; 3]) -> [[f64; 3]; 3] {
    let (sin, cos) = y.atan2(x).sin_cos();
    let (up, out) = z.atan2(x.hypot(y)).sin_cos();
    [[-sin, cos, 0.0], [-up * cos, -up * sin, out], [out * cos, out * sin, up]]
}

/// Points without their strays.
struct Body {
    members: Vec<usize>,
    centre: [f64; 3],
    /// The root mean square distance from the centre, unless it is zero.
    radius: Option<f64>,
}

impl Body {
    fn of(points: impl Iterator<Item = [f64; 3]>) -> Self {
        let points: Vec<[f64; 3]> = points.collect();
        let middle: [f64; 3] =
            from_fn(|axis| median(&mut points.iter().map(|point| point[axis]).collect::<Vec<_>>()));
        let outward = |point: &[f64; 3]| {
            (0..3).map(|axis| (point[axis] - middle[axis]).abs()).fold(0.0, f64::max)
        };
        // Points at the very middle, such as a pile of equal ones, say nothing of the size.
        let mut distances: Vec<f64> = points.iter().map(outward).filter(|&d| d > 0.0).collect();
        let limit = STRAY * quantile(&mut distances, BODY);
        let members: Vec<usize> =
            (0..points.len()).filter(|&i| outward(&points[i]) <= limit).collect();
        if limit == 0.0 {
            return Self { members, centre: middle, radius: None };
        }
        let centre: [f64; 3] = from_fn(|axis| {
            let shift: f64 = members.iter().map(|&i| points[i][axis] - middle[axis]).sum();
            middle[axis] + shift / members.len() as f64
        });
        let relative = |&i: &usize| (0..3).map(move |axis| (i, axis));
        let offsets =
            members.iter().flat_map(relative).map(|(i, k)| (points[i][k] - centre[k]) / limit);
        let radius = limit * 3f64.sqrt() * root_mean_square(offsets);
        Self { members, centre, radius: Some(radius) }
    }
}
