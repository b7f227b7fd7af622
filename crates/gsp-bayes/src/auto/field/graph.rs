//! The covariances (I + L / λc)^−p of a graph, and their dense form for small graphs.
//!
//! Left as it is, the covariance gives loosely attached nodes and small components far more variance
//! than the rest, and the first picks would all go to them. So it is scaled to the same variance at
//! every node. On a small graph, the same mean variance in every component is a hypothesis too.

use crate::Error;
use crate::auto::hypothesis::{Axis, NOISE, RANGE, SMOOTHNESS, STRETCH, Shape};
use faer::Mat;
use foldhash::{HashMap, HashSet};
use gsp_core::numeric::random::{Stream, normals};
use gsp_core::numeric::{brief, statistics::median};
use gsp_core::{Graph, Laplacian, Spectrum};
use std::sync::Arc;

/// The factor between neighbouring cut-offs.
const CUTOFF_STEP: f64 = 3.0;

/// The axis that a graph has in place of a stretch: 0 gives every node the same variance, and 1
/// only every component.
const UNEVEN: usize = STRETCH;

/// The meaning of shapes on one graph.
#[derive(Clone)]
pub(in crate::auto) struct Family {
    pub graph: Graph,
    pub typical_degree: f64,
}

impl Family {
    pub(super) fn new(graph: &Graph) -> Self {
        let mut degrees: Vec<f64> =
            graph.degrees().into_iter().filter(|&degree| degree > 0.0).collect();
        Self {
            graph: graph.clone(),
            typical_degree: if degrees.is_empty() { 1.0 } else { median(&mut degrees) },
        }
    }

    pub(super) fn axes(&self, smoothness: Axis, uneven: Axis) -> [Axis; NOISE] {
        // On a mesh, the cut-off at which the range is a good part of the whole.
        let centre = (self.graph.node_count() as f64 / 20.0).log(CUTOFF_STEP).clamp(0.5, 7.0);
        [smoothness, Axis::new(-2, 11, centre, 2.0), uneven, Axis::FIXED, Axis::FIXED]
    }

    /// p
    pub fn order(shape: Shape) -> usize {
        1 << shape[SMOOTHNESS]
    }

    /// λc. It grows with the order, so that the range stays about the same.
    pub(super) fn cutoff(&self, shape: Shape) -> f64 {
        self.typical_degree * Self::order(shape) as f64 / CUTOFF_STEP.powi(shape[RANGE].into())
    }

    /// The factor on the field at each node, given the diagonal of (I + L / λc)^−p.
    pub(super) fn scales(&self, shape: Shape, variances: &[f64]) -> Vec<f64> {
        let (labels, sizes) = (self.graph.components().labels(), self.graph.components().sizes());
        let mut traces = vec![0.0; sizes.len()];
        labels.iter().zip(variances).for_each(|(&label, variance)| traces[label] += variance);
        // The constant on a component has variance one, and is no part of its variation.
        // The floor keeps the subtraction from magnifying the error of a sparse diagonal.
        let largest = sizes.iter().copied().max().unwrap_or(1);
        let trace = (0..sizes.len())
            .filter(|&c| sizes[c] == largest)
            .map(|c| traces[c])
            .fold(1.0, f64::max);
        let common = if largest > 1 { trace / (trace - 1.0).max(0.05) } else { 1.0 };
        let unit = |(&label, &own): (&usize, &f64)| {
            if shape[UNEVEN] == 0 { own } else { traces[label] / sizes[label] as f64 }
        };
        labels.iter().zip(variances).map(|node| (common / unit(node)).sqrt()).collect()
    }

    /// By hops, and all those as near as the last.
    pub(super) fn nearest(&self, asked: &[usize], read: &[usize], count: usize) -> Vec<Vec<usize>> {
        let places: HashMap<usize, usize> = read.iter().copied().zip(0..).collect();
        let around = |&node: &usize| {
            let (mut found, mut level, mut seen) =
                (Vec::new(), vec![node], HashSet::from_iter([node]));
            while found.len() < count && !level.is_empty() {
                let beside = level.iter().flat_map(|&i| self.graph.neighbours(i));
                level = beside.map(|(j, _)| j).filter(|&j| seen.insert(j)).collect();
                found.extend(level.iter().filter_map(|j| places.get(j)));
            }
            found
        };
        asked.iter().map(around).collect()
    }

    pub(super) fn describe(&self, shape: Shape) -> String {
        let (order, cutoff) = (Self::order(shape), self.cutoff(shape));
        let smoothness =
            ["rough", "smooth", "very smooth", "nearly bandlimited"][shape[SMOOTHNESS] as usize];
        let (cutoff, degree) = (brief(cutoff), brief(self.typical_degree));
        format!(
            "The signal is a {smoothness} field on the graph, with spectrum (1 + λ/{cutoff})^-{order}; a typical node's degree is {degree}."
        )
    }
}

/// K as a dense matrix, from the full spectrum: O(N³) for each shape.
#[derive(Clone)]
pub(in crate::auto) struct Spectral {
    pub family: Family,
    spectrum: Spectrum,
    shapes: HashMap<Shape, Arc<Scaled>>,
}

/// (I + L / λc)^−p, and the factor on the field at each node.
type Scaled = (Mat<f64>, Vec<f64>);

impl Spectral {
    pub(super) fn new(graph: &Graph) -> Result<Self, Error> {
        let spectrum = Spectrum::new(graph, Laplacian::Combinatorial)?;
        Ok(Self { family: Family::new(graph), spectrum, shapes: HashMap::default() })
    }

    fn response(&self, shape: Shape, frequency: f64) -> f64 {
        (1.0 + frequency / self.family.cutoff(shape)).powi(-(Family::order(shape) as i32))
    }

    pub(super) fn prepare(&mut self, shape: Shape) {
        if !self.shapes.contains_key(&shape) {
            let gains: Vec<f64> =
                self.spectrum.frequencies().iter().map(|&at| self.response(shape, at)).collect();
            let matrix = self.spectrum.matrix(&gains);
            let scales = self
                .family
                .scales(shape, &(0..gains.len()).map(|i| matrix[(i, i)]).collect::<Vec<_>>());
            self.shapes.insert(shape, Arc::new((matrix, scales)));
        }
    }

    pub(super) fn block(&self, shape: Shape, rows: &[usize], columns: &[usize]) -> Mat<f64> {
        let (matrix, scales) = &*self.shapes[&shape];
        Mat::from_fn(rows.len(), columns.len(), |i, j| {
            scales[rows[i]] * matrix[(rows[i], columns[j])] * scales[columns[j]]
        })
    }

    pub(super) fn draw(&self, shape: Shape, stream: &mut Stream) -> Result<Vec<f64>, Error> {
        let scales = &self.shapes[&shape].1;
        let drawn = self
            .spectrum
            .filter(|at| self.response(shape, at).sqrt(), &normals(stream, scales.len()))?;
        Ok(drawn.iter().zip(scales).map(|(value, scale)| value * scale).collect())
    }
}
