//! K = S F^−p S for a large graph, with F = I + L / λc held as a sparse solver and S diagonal.
//!
//! A column costs p solves. Of each column only the entries that are asked for again are kept:
//! those at the other columns' nodes, and at a fixed sample of the nodes.

use super::Shape;
use super::graph::{Response, scales};
use super::memo::Memo;
use crate::Error;
use faer::{Mat, MatRef};
use foldhash::HashMap;
use gsp_core::numeric::random::{self, Stream};
use gsp_core::{Analysis, Graph, Laplacian, Solver, SparseMatrix};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

/// The size of the sample, on which the gain of a pick is summed.
const SAMPLE: usize = 4096;
/// Past this many columns of one shape, the kept ones are forgotten: some 100 MB.
const MOST_COLUMNS: usize = 2600;
/// L² is not formed if it has this many times the entries of L, as it does around a hub.
const MOST_FILL: usize = 40;
/// The step of a central difference, near the cube root of the rounding error of a diagonal.
const DIFFERENCE_STEP: f64 = 4e-5;

pub(in crate::auto) struct Sparse {
    structure: Arc<Structure>,
    operators: Memo<Operator>,
}

/// What all shapes share.
struct Structure {
    graph: Graph,
    typical_degree: f64,
    /// L over the typical degree, so that its square neither overflows nor underflows.
    laplacian: SparseMatrix,
    analysis: Analysis,
    square: OnceLock<Option<(SparseMatrix, Analysis)>>,
    sample: Vec<usize>,
    /// Each node's place in the sample; past its end if the node is not in it.
    sample_places: Vec<usize>,
}

/// K for one shape.
pub(in crate::auto) struct Operator {
    structure: Arc<Structure>,
    /// In the unit of the Laplacian that is held.
    response: Response,
    /// For F.
    solver: Solver,
    /// S
    pub scales: Vec<f64>,
    columns: Mutex<Arc<Columns>>,
}

#[derive(Clone, Default)]
struct Columns {
    places: HashMap<usize, usize>,
    nodes: Vec<usize>,
    /// Each column on the sample, and then at `nodes` up to its own.
    entries: Vec<Arc<[f64]>>,
}

impl Sparse {
    pub fn new(graph: &Graph) -> Self {
        let typical_degree = Response::typical_degree(graph);
        let laplacian =
            graph.laplacian(Laplacian::Combinatorial).shifted(typical_degree.recip(), |_| 0.0);
        let mut sample = random::scrambled(graph.node_count());
        let mut sample_places = vec![0; sample.len()];
        for (place, &node) in sample.iter().enumerate() {
            sample_places[node] = place;
        }
        sample.truncate(SAMPLE);
        let structure = Structure {
            graph: graph.clone(),
            typical_degree,
            analysis: Analysis::new(&laplacian),
            laplacian,
            square: OnceLock::new(),
            sample,
            sample_places,
        };
        Self { structure: Arc::new(structure), operators: Memo::new() }
    }

    pub fn graph(&self) -> &Graph {
        &self.structure.graph
    }

    /// The nodes whose rows of K cost nothing more.
    pub fn sample(&self) -> &[usize] {
        &self.structure.sample
    }

    pub(super) fn operator(&self, shape: Shape) -> Result<Arc<Operator>, Error> {
        self.operators.get_or(shape, || Operator::new(&self.structure, shape))
    }
}

impl Structure {
    /// A solver for F + `shift` · I.
    fn solver(&self, response: Response, shift: f64) -> Result<Solver, Error> {
        Ok(self
            .analysis
            .solver(self.laplacian.shifted(response.cutoff.recip(), |_| 1.0 + shift))?)
    }

    /// The diagonal of F⁻², which is −d/dε (F + εI)⁻¹. F has a much smaller factor than F².
    fn second_order_variances(&self, response: Response) -> Result<Vec<f64>, Error> {
        let diagonal = |shift| self.solver(response, shift).map(|solver| solver.inverse_diagonal());
        let (below, above) =
            rayon::join(|| diagonal(-DIFFERENCE_STEP), || diagonal(DIFFERENCE_STEP));
        let slope = |(below, above): (&f64, f64)| (below - above) / (2.0 * DIFFERENCE_STEP);
        Ok(below?.iter().zip(above?).map(slope).collect())
    }

    /// L² and its analysis, or an error if it cannot be factored.
    fn square(&self) -> Result<&(SparseMatrix, Analysis), Error> {
        // Squaring may use threads, so it must not be done while others wait for it.
        if self.square.get().is_none() {
            let square = self.factorable_square();
            self.square.get_or_init(|| square);
        }
        let refusal = gsp_core::Error::Numerical("a second-order prior");
        Ok(self.square.wait().as_ref().ok_or(refusal)?)
    }

    fn factorable_square(&self) -> Option<(SparseMatrix, Analysis)> {
        let laplacian = &self.laplacian;
        let entries: usize = (0..laplacian.size()).map(|i| laplacian.row(i).len().pow(2)).sum();
        if !self.analysis.is_exact() || entries > MOST_FILL * laplacian.entry_count() {
            return None;
        }
        let square = laplacian.power(2).ok()?;
        let analysis = Analysis::new(&square);
        analysis.is_exact().then_some((square, analysis))
    }
}

impl Operator {
    fn new(structure: &Arc<Structure>, shape: Shape) -> Result<Self, Error> {
        let response = Response::new(shape, 1.0);
        if response.order == 2 {
            structure.square()?;
        }
        let solver = structure.solver(response, 0.0)?;
        let variances = match response.order {
            1 => solver.inverse_diagonal(),
            _ => structure.second_order_variances(response)?,
        };
        let scales = scales(&structure.graph, shape, &variances);
        Ok(Self {
            structure: structure.clone(),
            response,
            solver,
            scales,
            columns: Mutex::default(),
        })
    }

    /// ln det F^p
    pub fn log_determinant(&self) -> f64 {
        self.response.order as f64 * self.solver.log_determinant()
    }

    /// A solver for F^p plus a diagonal.
    pub fn precision_plus(&self, diagonal: &[f64]) -> Result<Solver, Error> {
        let Structure { laplacian, analysis, .. } = &*self.structure;
        let cutoff = self.response.cutoff;
        if self.response.order == 1 {
            return Ok(analysis.solver(laplacian.shifted(cutoff.recip(), |i| 1.0 + diagonal[i]))?);
        }
        let (square, analysis) = self.structure.square()?;
        let entry = |i: usize, j: usize, square: f64| {
            let added = if i == j { 1.0 + diagonal[i] } else { 0.0 };
            (square / cutoff + 2.0 * laplacian.entry(i, j)) / cutoff + added
        };
        Ok(analysis.solver(square.map(entry))?)
    }

    /// K_·S times `values`, which have a row for each of `nodes`.
    pub fn product(&self, nodes: &[usize], values: MatRef<f64>) -> Mat<f64> {
        self.scaled_solve(&self.solver, self.response.order, nodes, values)
    }

    /// S B^−`power` S times `values` spread over `nodes`, for the matrix B of `solver`.
    pub fn scaled_solve(
        &self,
        solver: &Solver,
        power: usize,
        nodes: &[usize],
        values: MatRef<f64>,
    ) -> Mat<f64> {
        let mut result = Mat::zeros(self.scales.len(), values.ncols());
        for (j, column) in values.col_iter().enumerate() {
            for (&node, value) in nodes.iter().zip(column.iter()) {
                result[(node, j)] = self.scales[node] * value;
            }
        }
        solver.solve_columns(&mut result, power);
        for j in 0..values.ncols() {
            for (value, scale) in result.col_as_slice_mut(j).iter_mut().zip(&self.scales) {
                *value *= scale;
            }
        }
        result
    }

    pub(super) fn block(&self, rows: &[usize], columns: &[usize]) -> Mat<f64> {
        let Structure { sample, sample_places, .. } = &*self.structure;
        let unsampled = rows.iter().filter(|&&node| sample_places[node] >= sample.len());
        let known = self.columns_at(&columns.iter().chain(unsampled).copied().collect::<Vec<_>>());
        let slot = |node: &usize| match sample_places[*node] {
            place if place < sample.len() => place,
            _ => sample.len() + known.places[node],
        };
        let slots: Vec<usize> = rows.iter().map(slot).collect();
        let places: Vec<usize> = columns.iter().map(|node| known.places[node]).collect();
        Mat::from_fn(rows.len(), columns.len(), |i, j| {
            // Of two columns, the later holds the entry that they share.
            let mirrored = || known.entries[slots[i] - sample.len()][sample.len() + places[j]];
            known.entries[places[j]].get(slots[i]).copied().unwrap_or_else(mirrored)
        })
    }

    /// The kept columns, with those of `nodes` among them.
    fn columns_at(&self, nodes: &[usize]) -> Arc<Columns> {
        let kept = || self.columns.lock().unwrap_or_else(PoisonError::into_inner);
        let known = kept().clone();
        if nodes.iter().all(|node| known.places.contains_key(node)) {
            return known;
        }
        let is_full = known.nodes.len() > MOST_COLUMNS;
        let mut columns = if is_full { Columns::default() } else { (*known).clone() };
        for &node in nodes {
            if !columns.places.contains_key(&node) {
                columns.places.insert(node, columns.nodes.len());
                columns.nodes.push(node);
            }
        }
        let width = 8 * rayon::current_num_threads().min(4);
        for batch in columns.nodes[columns.entries.len()..].chunks(width) {
            let solved = self.product(batch, Mat::identity(batch.len(), batch.len()).as_ref());
            for j in 0..batch.len() {
                let earlier = &columns.nodes[..=columns.entries.len()];
                let rows = self.structure.sample.iter().chain(earlier);
                columns.entries.push(rows.map(|&node| solved[(node, j)]).collect());
            }
        }
        let columns = Arc::new(columns);
        *kept() = columns.clone();
        columns
    }

    pub(super) fn draw(&self, stream: &mut Stream) -> Result<Vec<f64>, Error> {
        let mut forcing = random::normals(stream, self.scales.len());
        if self.response.order == 1 {
            // With a normal for each edge too, the forcing has covariance F.
            let cutoff = self.response.cutoff * self.structure.typical_degree;
            for (i, j, weight) in self.structure.graph.edges() {
                let flow = (weight / cutoff).sqrt() * random::normal(stream);
                forcing[i] += flow;
                forcing[j] -= flow;
            }
        }
        let drawn = self.solver.solve(&forcing)?;
        Ok(drawn.iter().zip(&self.scales).map(|(value, scale)| value * scale).collect())
    }
}
