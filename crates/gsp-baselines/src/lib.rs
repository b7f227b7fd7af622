//! The three methods that the sequential sampling paper compares itself with: each chooses nodes
//! from the graph alone and recovers a signal from readings of them.
//!
//! ```
//! use gsp_baselines::{Baseline, Method};
//! use gsp_core::{Graph, Reading};
//!
//! let path = Graph::from_edges(20, (1..20).map(|node| (node - 1, node, 1.0)))?;
//! let truth = |node: usize| (node as f64 / 8.0).cos();
//! let baseline = Baseline::new(&path, Method::Perraudin2018)?;
//! let nodes = baseline.select(12, 0)?;
//! let readings: Vec<_> = nodes.iter().map(|&node| Reading { node, value: truth(node) }).collect();
//! assert!((baseline.recover(&readings)?[10] - truth(10)).abs() < 0.1);
//! # Ok::<(), gsp_baselines::Error>(())
//! ```
//!
//! All are dense, for graphs of a few hundred nodes. Where the sampling paper leaves a choice open,
//! the one that serves the method best is taken; each module says which.

mod anis;
mod perraudin;
mod sakiyama;

use faer::Mat;
use gsp_core::numeric::{check, dense};
use gsp_core::{Graph, Laplacian, Reading, Spectrum};

/// A refused request.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An argument was refused, or the linear algebra failed.
    #[error(transparent)]
    Core(#[from] gsp_core::Error),
    /// These methods take one reading of each node.
    #[error("node {0} is read twice")]
    RepeatedNode(usize),
}

/// Which method, with the parameters of Section 5 of the sampling paper.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    /// Anis, Gadde and Ortega: raise the cut-off frequency of the set; least squares in that band.
    Anis2016,
    /// Perraudin, Ricaud, Shuman and Vandergheynst: draw by local uncertainty; least total variation.
    Perraudin2018,
    /// Sakiyama, Tanaka, Tanaka and Ortega: cover the graph with localisation operators; interpolate
    /// with them.
    Sakiyama2019,
}

/// One method on one graph.
#[derive(Clone, Debug)]
pub struct Baseline {
    method: Method,
    spectrum: Spectrum,
    /// The eigenvalues over the largest.
    frequencies: Vec<f64>,
}

/// The linear map from the readings of some nodes to the whole signal.
#[derive(Clone, Debug)]
pub struct Recovery(Mat<f64>);

impl Recovery {
    /// The signal, given a value for each of the nodes in their order.
    pub fn apply(&self, values: &[f64]) -> Result<Vec<f64>, Error> {
        check::signal("the list of readings", values, self.0.ncols())?;
        Ok(dense::apply(self.0.as_ref(), values))
    }
}

impl Baseline {
    /// Takes the graph's full spectrum.
    pub fn new(graph: &Graph, method: Method) -> Result<Self, Error> {
        let spectrum = Spectrum::new(graph, Laplacian::Combinatorial)?;
        let highest = spectrum.frequencies()[graph.node_count() - 1].max(f64::MIN_POSITIVE);
        Ok(Self {
            method,
            frequencies: spectrum.frequencies().iter().map(|at| at / highest).collect(),
            spectrum,
        })
    }

    /// `count` different nodes. A shorter selection is the start of a longer one. Only
    /// [`Method::Perraudin2018`] uses the seed.
    pub fn select(&self, count: usize, seed: u64) -> Result<Vec<usize>, Error> {
        check::count("the number of nodes to select", count, 1, self.frequencies.len())?;
        match self.method {
            Method::Anis2016 => anis::select(self, count),
            Method::Perraudin2018 => Ok(perraudin::select(self, count, seed)),
            Method::Sakiyama2019 => sakiyama::select(self, count),
        }
    }

    /// The recovery from readings of `nodes`, for use on many signals.
    pub fn recovery(&self, nodes: &[usize]) -> Result<Recovery, Error> {
        check::count("the number of readings", nodes.len(), 1, self.frequencies.len())?;
        check::mask(nodes, self.frequencies.len())?;
        if let Some(place) = (0..nodes.len()).find(|&place| nodes[..place].contains(&nodes[place]))
        {
            return Err(Error::RepeatedNode(nodes[place]));
        }
        Ok(Recovery(match self.method {
            Method::Anis2016 => anis::recovery(self, nodes)?,
            Method::Perraudin2018 => perraudin::recovery(self, nodes)?,
            Method::Sakiyama2019 => sakiyama::recovery(self, nodes)?,
        }))
    }

    /// The signal, from one reading of each of some nodes.
    pub fn recover(&self, readings: &[Reading]) -> Result<Vec<f64>, Error> {
        let (nodes, values): (Vec<usize>, Vec<f64>) =
            readings.iter().map(|r| (r.node, r.value)).unzip();
        self.recovery(&nodes)?.apply(&values)
    }

    /// response(L / λmax), for a response that is not negative.
    fn matrix(&self, response: impl Fn(f64) -> f64) -> Mat<f64> {
        self.spectrum.matrix(&self.frequencies.iter().map(|&at| response(at)).collect::<Vec<_>>())
    }

    fn unread(&self, read: &[usize]) -> Vec<usize> {
        (0..self.frequencies.len()).filter(|node| !read.contains(node)).collect()
    }
}

/// The inverse of a positive semidefinite matrix, after adding a ridge the size of rounding error.
fn inverse(mut matrix: Mat<f64>) -> Result<Mat<f64>, Error> {
    let ridge = 1e-13 * matrix.norm_max().max(f64::MIN_POSITIVE);
    (0..matrix.nrows()).for_each(|i| matrix[(i, i)] += ridge);
    Ok(dense::Cholesky::new(matrix).ok_or(gsp_core::Error::Numerical("a recovery"))?.inverse())
}

fn block(matrix: &Mat<f64>, rows: &[usize], columns: &[usize]) -> Mat<f64> {
    Mat::from_fn(rows.len(), columns.len(), |i, j| matrix[(rows[i], columns[j])])
}
