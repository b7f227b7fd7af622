//! K = S F^−p S for a large graph, with F = I + L / λc held as a sparse solver and S diagonal.
//!
//! A column costs p solves. Of each column only the entries that are asked for again are kept:
//! those at the other columns' nodes, and at a fixed sample of targets.

use super::Outline;
use super::graph::Family;
use crate::Error;
use crate::auto::hypothesis::Shape;
use faer::{Mat, MatRef};
use foldhash::HashMap;
use gsp_core::numeric::random::{self, Stream};
use gsp_core::{Analysis, Graph, Laplacian, Solver, SparseMatrix};
use std::sync::{Arc, OnceLock};

/// The most nodes on which the gain of a pick is summed.
const TARGETS: usize = 4096;

#[derive(Clone)]
pub(in crate::auto) struct Sparse {
    pub family: Family,
    shared: Arc<Shared>,
    shapes: HashMap<Shape, Columns>,
}

struct Shared {
    /// L over the typical degree, so that its square neither overflows nor underflows.
    laplacian: SparseMatrix,
    analysis: Analysis,
    square: OnceLock<Option<(SparseMatrix, Analysis)>>,
    targets: Vec<usize>,
    /// Each node's place among the targets; past their end if it is not one.
    target_places: Vec<usize>,
}

/// What all columns of one shape need.
pub(in crate::auto) struct Operator {
    pub solver: Solver,
    pub order: usize,
    pub scales: Vec<f64>,
}

#[derive(Clone)]
struct Columns {
    operator: Arc<Operator>,
    places: HashMap<usize, usize>,
    nodes: Vec<usize>,
    /// Each column at the targets, and then at `nodes` up to its own.
    entries: Vec<Arc<[f64]>>,
}

impl Sparse {
    pub(super) fn new(graph: &Graph) -> Self {
        let family = Family::new(graph);
        let laplacian = graph
            .laplacian(Laplacian::Combinatorial)
            .shifted(family.typical_degree.recip(), |_| 0.0);
        let mut targets = random::scrambled(graph.node_count());
        let mut target_places = vec![0; targets.len()];
        targets.iter().enumerate().for_each(|(place, &node)| target_places[node] = place);
        targets.truncate(TARGETS);
        let (analysis, square) = (Analysis::new(&laplacian), OnceLock::new());
        let shared = Arc::new(Shared { laplacian, analysis, square, targets, target_places });
        Self { family, shared, shapes: HashMap::default() }
    }

    /// λc in the unit of the Laplacian that is held.
    fn cutoff(&self, shape: Shape) -> f64 {
        self.family.cutoff(shape) / self.family.typical_degree
    }

    /// L² and its analysis, or an error if it cannot be factored.
    fn square(&self) -> Result<&(SparseMatrix, Analysis), Error> {
        let Shared { laplacian, analysis, square, .. } = &*self.shared;
        let analysed = || {
            // Around a hub of d neighbours the square has d² entries.
            let entries: usize = (0..laplacian.size()).map(|i| laplacian.row(i).len().pow(2)).sum();
            let square = (analysis.is_exact() && entries <= 40 * laplacian.entry_count())
                .then(|| laplacian.power(2).ok())??;
            Some(Analysis::new(&square))
                .filter(Analysis::is_exact)
                .map(|analysis| (square, analysis))
        };
        Ok(square
            .get_or_init(analysed)
            .as_ref()
            .ok_or(gsp_core::Error::Numerical("a second-order prior"))?)
    }

    pub fn operator(&self, shape: Shape) -> &Operator {
        &self.shapes[&shape].operator
    }

    /// A solver for F^p plus a diagonal.
    pub fn precision_plus(&self, shape: Shape, diagonal: &[f64]) -> Result<Solver, Error> {
        let Shared { laplacian, analysis, .. } = &*self.shared;
        if Family::order(shape) == 1 {
            return Ok(analysis
                .solver(laplacian.shifted(1.0 / self.cutoff(shape), |i| 1.0 + diagonal[i]))?);
        }
        let ((square, analysis), cutoff) = (self.square()?, self.cutoff(shape));
        let entry = |i: usize, j: usize, square: f64| {
            (square / cutoff + 2.0 * laplacian.entry(i, j)) / cutoff
                + if i == j { 1.0 + diagonal[i] } else { 0.0 }
        };
        Ok(analysis.solver(square.map(entry))?)
    }

    fn build(&self, shape: Shape) -> Result<Operator, Error> {
        let (order, Shared { laplacian, analysis, .. }) = (Family::order(shape), &*self.shared);
        if order == 2 {
            self.square()?;
        }
        let solver_at = |shift: f64| {
            analysis.solver(laplacian.shifted(1.0 / self.cutoff(shape), |_| 1.0 + shift))
        };
        let solver = solver_at(0.0)?;
        let variances = if order == 1 {
            solver.inverse_diagonal()
        } else {
            // F⁻² = −d/dε (F + εI)⁻¹, and F has a much smaller factor than F².
            const STEP: f64 = 4e-5;
            let diagonal_at = |shift| solver_at(shift).map(|solver| solver.inverse_diagonal());
            let (below, above) = rayon::join(|| diagonal_at(-STEP), || diagonal_at(STEP));
            below?.iter().zip(above?).map(|(below, above)| (below - above) / (2.0 * STEP)).collect()
        };
        Ok(Operator { solver, order, scales: self.family.scales(shape, &variances) })
    }

    pub(super) fn prepare(&mut self, shape: Shape, nodes: &[usize]) -> Result<(), Error> {
        if !self.shapes.contains_key(&shape) {
            let (operator, (places, nodes, entries)) =
                (Arc::new(self.build(shape)?), Default::default());
            self.shapes.insert(shape, Columns { operator, places, nodes, entries });
        }
        let columns = self.shapes.get_mut(&shape).expect("just inserted");
        let first = columns.nodes.len();
        for &node in nodes {
            if *columns.places.entry(node).or_insert(columns.nodes.len()) == columns.nodes.len() {
                columns.nodes.push(node);
            }
        }
        for batch in columns.nodes[first..].chunks(8 * rayon::current_num_threads().min(4)) {
            let solved =
                columns.operator.product(batch, Mat::identity(batch.len(), batch.len()).as_ref());
            for j in 0..batch.len() {
                let kept =
                    self.shared.targets.iter().chain(&columns.nodes[..=columns.entries.len()]);
                let column = solved.col_as_slice(j);
                columns.entries.push(kept.map(|&node| column[node]).collect());
            }
        }
        Ok(())
    }

    pub(super) fn block(&self, shape: Shape, rows: &[usize], columns: &[usize]) -> Mat<f64> {
        let (known, targets) = (&self.shapes[&shape], self.shared.targets.len());
        let slot = |node: &usize| {
            Some(self.shared.target_places[*node])
                .filter(|&place| place < targets)
                .unwrap_or_else(|| targets + known.places[node])
        };
        let slots: Vec<usize> = rows.iter().map(slot).collect();
        let places: Vec<usize> = columns.iter().map(|node| known.places[node]).collect();
        Mat::from_fn(rows.len(), columns.len(), |i, j| {
            match known.entries[places[j]].get(slots[i]) {
                Some(&entry) => entry,
                None => known.entries[slots[i] - targets][targets + places[j]],
            }
        })
    }

    /// Candidates drawn in favour of cheap nodes with many neighbours, then the other targets.
    pub(super) fn outline(&self, size: usize, costs: &[f64]) -> Outline {
        let merit =
            |node: usize| (self.family.graph.neighbours(node).len() as f64 + 0.5) / costs[node];
        let mut rows = crate::auto::shortlist::draw_by_merit(
            &(0..costs.len()).map(merit).collect::<Vec<_>>(),
            size,
        );
        let candidates = rows.len();
        let others: Vec<usize> = self
            .shared
            .targets
            .iter()
            .copied()
            .filter(|node| rows.binary_search(node).is_err())
            .collect();
        let mut weights = vec![1.0; candidates];
        weights.resize(
            candidates + others.len(),
            (costs.len() - candidates) as f64 / others.len() as f64,
        );
        rows.extend(others);
        Outline { rows, weights, candidates }
    }

    pub(super) fn draw(&self, shape: Shape, stream: &mut Stream) -> Result<Vec<f64>, Error> {
        let operator = self.operator(shape);
        let mut forcing = random::normals(stream, operator.scales.len());
        if operator.order == 1 {
            // With a normal for each edge too, the forcing has covariance F.
            for (i, j, weight) in self.family.graph.edges() {
                let flow = (weight / self.family.cutoff(shape)).sqrt() * random::normal(stream);
                (forcing[i], forcing[j]) = (forcing[i] + flow, forcing[j] - flow);
            }
        }
        Ok(operator
            .solver
            .solve(&forcing)?
            .iter()
            .zip(&operator.scales)
            .map(|(value, scale)| value * scale)
            .collect())
    }
}

impl Operator {
    /// K_·S times `values`, which have a row for each of `nodes`.
    pub fn product(&self, nodes: &[usize], values: MatRef<f64>) -> Mat<f64> {
        self.scaled_solve(&self.solver, self.order, nodes, values)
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
            nodes
                .iter()
                .zip(column.iter())
                .for_each(|(&node, value)| result[(node, j)] = self.scales[node] * value);
        }
        solver.solve_columns(&mut result, power);
        for j in 0..values.ncols() {
            result
                .col_as_slice_mut(j)
                .iter_mut()
                .zip(&self.scales)
                .for_each(|(value, scale)| *value *= scale);
        }
        result
    }
}
