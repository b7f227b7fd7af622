//! K of a small graph as a dense table, from the full spectrum: O(N³) for each shape.

use super::Shape;
use super::graph::{Response, scales};
use super::memo::Memo;
use crate::Error;
use faer::Mat;
use gsp_core::numeric::random::{Stream, normals};
use gsp_core::{Graph, Laplacian, Spectrum};
use std::sync::Arc;

pub(in crate::auto) struct Spectral {
    graph: Graph,
    typical_degree: f64,
    spectrum: Spectrum,
    tables: Memo<Table>,
}

pub(in crate::auto) struct Table {
    spectrum: Spectrum,
    response: Response,
    /// (I + L / λc)^−p
    unscaled: Mat<f64>,
    scales: Vec<f64>,
}

impl Spectral {
    pub(super) fn new(graph: &Graph) -> Result<Self, Error> {
        Ok(Self {
            graph: graph.clone(),
            typical_degree: Response::typical_degree(graph),
            spectrum: Spectrum::new(graph, Laplacian::Combinatorial)?,
            tables: Memo::new(),
        })
    }

    pub(super) fn table(&self, shape: Shape) -> Result<Arc<Table>, Error> {
        self.tables.get_or(shape, || {
            let response = Response::new(shape, self.typical_degree);
            let gains: Vec<f64> =
                self.spectrum.frequencies().iter().map(|&at| response.at(at)).collect();
            let unscaled = self.spectrum.matrix(&gains);
            let variances: Vec<f64> = (0..gains.len()).map(|i| unscaled[(i, i)]).collect();
            let scales = scales(&self.graph, shape, &variances);
            Ok(Table { spectrum: self.spectrum.clone(), response, unscaled, scales })
        })
    }
}

impl Table {
    pub(super) fn block(&self, rows: &[usize], columns: &[usize]) -> Mat<f64> {
        Mat::from_fn(rows.len(), columns.len(), |i, j| {
            self.scales[rows[i]] * self.unscaled[(rows[i], columns[j])] * self.scales[columns[j]]
        })
    }

    pub(super) fn draw(&self, stream: &mut Stream) -> Result<Vec<f64>, Error> {
        let white = normals(stream, self.scales.len());
        let drawn = self.spectrum.filter(|at| self.response.at(at).sqrt(), &white)?;
        Ok(drawn.iter().zip(&self.scales).map(|(value, scale)| value * scale).collect())
    }
}
