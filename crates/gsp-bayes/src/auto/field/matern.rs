//! The Matérn covariance of positions: (1 + a r + b r²) e^−r at stretched distance r.
//!
//! An entry costs under a nanosecond. Distances on the globe are straight lines through it, which
//! keeps the covariance valid at any extent.

use super::Outline;
use crate::auto::hypothesis::{Axis, NOISE, RANGE, SMOOTHNESS, STRETCH, Shape};
use faer::Mat;
use gsp_core::numeric::simd::{exp_negative, vectorized};
use gsp_core::numeric::statistics::first_best;
use gsp_core::numeric::{KdTree, brief};
use gsp_core::{Geometry, Points};
use std::array::from_fn;
use std::sync::{Arc, OnceLock};

/// a, b, √2ν and a description. The second is a blend of its neighbours, which stands in for ν = 1.
const SMOOTHNESSES: [(f64, f64, f64, &str); 4] = [
    (0.0, 0.0, 1.0, "rough (Matérn 1/2)"),
    (0.85, 0.0, 1.6, "fairly rough (between Matérn 1/2 and 3/2)"),
    (1.0, 0.0, 1.732, "smooth (Matérn 3/2)"),
    (1.0, 1.0 / 3.0, 2.236, "very smooth (Matérn 5/2)"),
];
/// The factor by which one step stretches one direction against the other.
const STRETCH_STEP: f64 = 1.5;
const KILOMETRES_IN_A_DEGREE: f64 = 111.195;

#[derive(Clone)]
pub(in crate::auto) struct Matern {
    points: Points,
    /// East, north and up from the centre, in units of `radius`.
    pub positions: Arc<[[f64; 3]]>,
    /// The root mean square distance from the centre, among the embedded points.
    radius: f64,
    index: Arc<OnceLock<(KdTree, Vec<usize>)>>,
}

/// One shape's covariance as a function of mapped positions.
#[derive(Clone, Copy)]
pub(in crate::auto) struct Kernel {
    polynomial: [f64; 3],
    /// The symmetric map of the plane, and the factor on height.
    metric: [f64; 4],
}

impl Kernel {
    pub fn new(shape: Shape) -> Self {
        let (a, b, rate, _) = SMOOTHNESSES[shape[SMOOTHNESS] as usize];
        let rate = rate / 2f64.powi(shape[RANGE].into());
        let variance = 1.0 / (1.0 - (1.0 + rate * (a + b * rate)) * (-rate).exp());
        // The exponential of [[along, across], [across, −along]], whose determinant is one.
        let [along, across] =
            [0, 1].map(|k| -0.5 * STRETCH_STEP.ln() * f64::from(shape[STRETCH + k]));
        let size = (along * along + across * across).sqrt();
        let (even, odd) = if size > 0.0 { (size.cosh(), size.sinh() / size) } else { (1.0, 0.0) };
        let metric = [
            even + odd * along,
            odd * across,
            even - odd * along,
            3f64.powi(shape[STRETCH + 2].into()),
        ];
        Self {
            polynomial: [1.0, a, b].map(|term| term * variance),
            metric: metric.map(|entry| entry * rate),
        }
    }

    pub fn variance(&self) -> f64 {
        self.polynomial[0]
    }

    #[inline(always)]
    pub fn map(&self, [x, y, z]: [f64; 3]) -> [f64; 3] {
        let [xx, xy, yy, zz] = self.metric;
        [xx * x + xy * y, xy * x + yy * y, zz * z]
    }

    /// The covariance across a difference of mapped positions.
    #[inline(always)]
    pub fn across(&self, x: f64, y: f64, z: f64) -> f64 {
        let (r, [constant, linear, square]) = ((x * x + y * y + z * z).sqrt(), self.polynomial);
        (constant + r * (linear + r * square)) * exp_negative(-r)
    }
}

impl Matern {
    pub fn new(points: &Points) -> Self {
        let (embedded, count) = (points.embedded(), points.node_count() as f64);
        let centre: [f64; 3] =
            from_fn(|axis| embedded.iter().map(|point| point[axis]).sum::<f64>() / count);
        let squares: f64 = embedded
            .iter()
            .map(|point| (0..3).map(|k| (point[k] - centre[k]).powi(2)).sum::<f64>())
            .sum();
        let radius = if squares > 0.0 { (squares / count).sqrt() } else { 1.0 };
        let frame = match points.geometry() {
            Geometry::Cartesian => [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]],
            Geometry::Geographic => compass_at_centre(points),
        };
        let turn = |point: &[f64; 3]| {
            frame.map(|way| (0..3).map(|k| way[k] * (point[k] - centre[k])).sum::<f64>() / radius)
        };
        Self {
            points: points.clone(),
            positions: embedded.iter().map(turn).collect(),
            radius,
            index: Arc::default(),
        }
    }

    pub fn node_count(&self) -> usize {
        self.positions.len()
    }

    /// A tree of all the nodes, and an order of them that keeps near ones together.
    pub fn index(&self) -> &(KdTree, Vec<usize>) {
        self.index.get_or_init(|| {
            let tree = KdTree::new(self.positions.iter().copied());
            let order = tree.order();
            (tree, order)
        })
    }

    fn has_height(&self) -> bool {
        self.points.geometry() == Geometry::Cartesian
            && self.points.embedded().iter().any(|point| point[2] != 0.0)
    }

    /// Measured fields are mostly rough and long in range, and a few readings show a stretch by chance.
    pub fn axes(&self) -> [Axis; NOISE] {
        let stretch = Axis::new(-6, 6, 0.0, 0.7);
        let height = if self.has_height() { Axis::new(-4, 8, 0.0, 1.5) } else { Axis::FIXED };
        [Axis::new(0, 3, 0.4, 1.5), Axis::new(-14, 3, 1.4, 1.2), stretch, stretch, height]
    }

    pub fn coordinates(&self) -> Vec<Vec<f64>> {
        (0..2).map(|axis| self.positions.iter().map(|position| position[axis]).collect()).collect()
    }

    pub fn block(&self, shape: Shape, rows: &[usize], columns: &[usize]) -> Mat<f64> {
        let (kernel, height) = (Kernel::new(shape), rows.len());
        let mut mapped = vec![0.0; 3 * height];
        for (i, &node) in rows.iter().enumerate() {
            [mapped[i], mapped[height + i], mapped[2 * height + i]] =
                kernel.map(self.positions[node]);
        }
        let (xs, ys, zs) = (&mapped[..height], &mapped[height..2 * height], &mapped[2 * height..]);
        let mut block = Mat::zeros(height, columns.len());
        vectorized(
            #[inline(always)]
            || {
                for (j, &node) in columns.iter().enumerate() {
                    let [x0, y0, z0] = kernel.map(self.positions[node]);
                    for (((entry, x), y), z) in
                        block.col_as_slice_mut(j).iter_mut().zip(xs).zip(ys).zip(zs)
                    {
                        *entry = kernel.across(x - x0, y - y0, z - z0);
                    }
                }
            },
        );
        block
    }

    /// Splits the nodes into `size` compact groups, a power of two, and takes from each its
    /// cheapest node, or of equally cheap ones the most central.
    pub fn outline(&self, size: usize, costs: &[f64]) -> Outline {
        let mut groups = vec![&self.index().1[..]];
        while groups.len() < size {
            groups = groups
                .into_iter()
                .flat_map(|group| <[_; 2]>::from(group.split_at(group.len() / 2)))
                .collect();
        }
        let representative = |group: &&[usize]| {
            let sum = group
                .iter()
                .fold([0.0; 3], |sum, &node| from_fn(|k| sum[k] + self.positions[node][k]));
            let off_centre = |node: usize| {
                (0..3)
                    .map(|k| (self.positions[node][k] - sum[k] / group.len() as f64).powi(2))
                    .sum::<f64>()
            };
            let cheapest = group.iter().map(|&node| costs[node]).fold(f64::INFINITY, f64::min);
            let centrality = |&node: &usize| {
                if costs[node] <= 1.05 * cheapest { -off_centre(node) } else { f64::NEG_INFINITY }
            };
            group[first_best(&group.iter().map(centrality).collect::<Vec<_>>()).unwrap_or(0)]
        };
        let weights = groups.iter().map(|group| group.len() as f64).collect();
        Outline { rows: groups.iter().map(representative).collect(), weights, candidates: size }
    }

    pub fn nearest(&self, asked: &[usize], read: &[usize], count: usize) -> Vec<Vec<usize>> {
        let tree = KdTree::new(read.iter().map(|&node| self.positions[node]));
        let others = |node: usize| {
            tree.nearest(self.positions[node], count + 1, read.len())
                .into_iter()
                .filter(move |&place| read[place] != node)
        };
        asked.iter().map(|&node| others(node).take(count).collect()).collect()
    }

    pub fn describe(&self, shape: Shape) -> String {
        let chord = self.radius * 2f64.powi(shape[RANGE].into());
        let range = match self.points.geometry() {
            Geometry::Cartesian => brief(self.points.length_of(chord)),
            Geometry::Geographic => {
                format!("{} km", brief(self.points.length_of(chord) * KILOMETRES_IN_A_DEGREE))
            }
        };
        let smoothness = SMOOTHNESSES[shape[SMOOTHNESS] as usize].3;
        let mut words = format!(
            "The signal is a {smoothness} field on the positions, with a range of about {range}"
        );
        let [along, across] = [0, 1].map(|k| f64::from(shape[STRETCH + k]));
        if along != 0.0 || across != 0.0 {
            let (ratio, angle) =
                (STRETCH_STEP.powf(along.hypot(across)), (0.5 * across.atan2(along)).to_degrees());
            words += &format!(
                "; it reaches {ratio:.1} times as far along a line {angle:.0}° anticlockwise from east as across it"
            );
        }
        words + "."
    }
}

/// East, north and up where the points' mean direction meets the globe.
fn compass_at_centre(points: &Points) -> [[f64; 3]; 3] {
    let [x, y, z] = points.coordinates().iter().fold([0.0; 3], |[x, y, z], [lon, lat, _]| {
        let ((up, out), (sin, cos)) = (lat.to_radians().sin_cos(), lon.to_radians().sin_cos());
        [x + out * cos, y + out * sin, z + up]
    });
    let ((sin, cos), (up, out)) = (y.atan2(x).sin_cos(), z.atan2(x.hypot(y)).sin_cos());
    [[-sin, cos, 0.0], [-up * cos, -up * sin, out], [out * cos, out * sin, up]]
}
