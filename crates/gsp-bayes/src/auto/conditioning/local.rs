//! Conditioning each node on its k nearest readings only, which screen off the rest. O(k³) a node,
//! eight nodes to a vector register.
//!
//! The evidence is Vecchia's: in a scrambled order, each reading given the nearest of those before
//! it. That is a sparse Cholesky factor of A⁻¹, and its early terms carry the long range.

use super::exact::Exact;
use super::{Conditioned, Summary};
use crate::Error;
use crate::auto::field::{Field, Kernel, Matern};
use crate::auto::hypothesis::Shape;
use faer::{Mat, MatRef};
use gsp_core::numeric::random::{self, Stream};
use gsp_core::numeric::simd::{LANES, Lanes, subtract_product, vectorized};
use gsp_core::numeric::{Hit, KdTree};
use rayon::prelude::*;

const FOR_EVIDENCE: usize = 20;
const FOR_PREDICTION: usize = 32;
/// So many terms fix the hypothesis well enough, however many readings there are.
const MOST_TERMS: usize = 8000;
/// Nodes given to a thread at a time.
const BATCH: usize = 512;

/// Readings in a scrambled order that does not depend on the order in which they came.
struct Anchors {
    /// The place of each among the sites.
    sites: Vec<usize>,
    positions: Vec<[f64; 3]>,
    tree: KdTree,
}

impl Anchors {
    fn new(field: &Matern, read: &[usize]) -> Self {
        let mut sorted: Vec<usize> = (0..read.len()).collect();
        sorted.sort_unstable_by_key(|&site| read[site]);
        let sites: Vec<usize> =
            random::scrambled(read.len()).into_iter().map(|k| sorted[k]).collect();
        let positions: Vec<_> = sites.iter().map(|&site| field.positions[read[site]]).collect();
        Self { tree: KdTree::new(positions.iter().copied()), sites, positions }
    }

    /// The `count` anchors nearest to a position among the first `limit`.
    fn query(&self, position: [f64; 3], count: usize, limit: usize) -> Query {
        Query { position, near: self.tree.nearest(position, count, limit) }
    }

    /// The `count` anchors nearest to each position, but for the one that it may name. It is fastest
    /// if near positions follow each other.
    fn queries(&self, places: &[([f64; 3], Option<usize>)], count: usize) -> Vec<Query> {
        let (mut queries, mut hits) =
            (Vec::with_capacity(places.len()), vec![[Hit::NONE; LANES]; count + 1]);
        for group in places.chunks(LANES) {
            self.tree.nearest_to_each(
                std::array::from_fn(|lane| group[lane.min(group.len() - 1)].0),
                &mut hits,
            );
            for (lane, &(position, skipped)) in group.iter().enumerate() {
                let mut near = Vec::with_capacity(count);
                near.extend(
                    hits.iter()
                        .filter_map(|hits| hits[lane].index())
                        .filter(|&anchor| Some(anchor) != skipped)
                        .take(count),
                );
                queries.push(Query { position, near });
            }
        }
        queries
    }

    /// Calls `visit` with each query's place, the kriging weights of its anchors' sites, and the
    /// field's variance that remains.
    fn krige(
        &self,
        kernel: Kernel,
        noise: &[f64],
        queries: &[Query],
        mut visit: impl FnMut(usize, &[(usize, f64)], f64),
    ) {
        let size = queries.iter().map(|query| query.near.len()).max().unwrap_or(0);
        let (mut points, mut diagonal) =
            (vec![[[0.0; LANES]; 3]; size + 1], vec![[0.0; LANES]; size + 1]);
        let (mut factor, mut weights) =
            (vec![[0.0; LANES]; (size + 1) * (size + 2) / 2], Vec::new());
        for (batch, queries) in queries.chunks(LANES).enumerate() {
            // A missing anchor has so much noise that it gets no weight.
            diagonal[..size].fill([1e200; LANES]);
            for (lane, query) in queries.iter().enumerate() {
                let mut place = |k: usize, at| {
                    [points[k][0][lane], points[k][1][lane], points[k][2][lane]] = kernel.map(at)
                };
                for (k, &anchor) in query.near.iter().enumerate() {
                    place(k, self.positions[anchor]);
                    diagonal[k][lane] = noise[self.sites[anchor]];
                }
                place(size, query.position);
            }
            vectorized(
                #[inline(always)]
                || solve_lanes(kernel, &points, &diagonal, &mut factor),
            );
            let last = &factor[size * (size + 1) / 2..];
            for (lane, query) in queries.iter().enumerate() {
                weights.clear();
                weights.extend(
                    query
                        .near
                        .iter()
                        .zip(last)
                        .map(|(&anchor, weight)| (self.sites[anchor], weight[lane])),
                );
                visit(
                    batch * LANES + lane,
                    &weights,
                    last[size][lane].max(1e-14 * kernel.variance()),
                );
            }
        }
    }
}

struct Query {
    position: [f64; 3],
    near: Vec<usize>,
}

/// Factors the covariance of `points` by rows, keeping reciprocals on the diagonal. The last row
/// ends up as the last point's weights on the others, and then its remaining variance.
#[inline(always)]
fn solve_lanes(kernel: Kernel, points: &[[Lanes; 3]], diagonal: &[Lanes], factor: &mut [Lanes]) {
    let size = points.len() - 1;
    for (i, [x, y, z]) in points.iter().enumerate() {
        let (earlier, row) = factor.split_at_mut(i * (i + 1) / 2);
        for (entry, [x0, y0, z0]) in row.iter_mut().zip(&points[..i]) {
            for lane in 0..LANES {
                entry[lane] =
                    kernel.across(x[lane] - x0[lane], y[lane] - y0[lane], z[lane] - z0[lane]);
            }
        }
        let mut pivot = diagonal[i];
        subtract_product(&mut pivot, [-1.0; LANES], [kernel.variance(); LANES]);
        for j in 0..i {
            let (above, mut entry) = (&earlier[j * (j + 1) / 2..][..=j], row[j]);
            for (&left, &right) in row[..j].iter().zip(above) {
                subtract_product(&mut entry, left, right);
            }
            for lane in 0..LANES {
                entry[lane] *= above[j][lane];
            }
            subtract_product(&mut pivot, entry, entry);
            row[j] = entry;
        }
        if i < size {
            for pivot in &mut pivot {
                *pivot = pivot.max(1e-14 * kernel.variance()).sqrt().recip();
            }
        }
        row[i] = pivot;
    }
    let (earlier, weights) = factor.split_at_mut(size * (size + 1) / 2);
    for j in (0..size).rev() {
        let (row, mut weight) = (&earlier[j * (j + 1) / 2..][..=j], weights[j]);
        for lane in 0..LANES {
            weight[lane] *= row[j][lane];
        }
        weights[j] = weight;
        for (earlier_weight, &entry) in weights[..j].iter_mut().zip(row) {
            subtract_product(earlier_weight, entry, weight);
        }
    }
}

fn weighted(weights: &[(usize, f64)], values: MatRef<f64>, column: usize) -> f64 {
    weights.iter().map(|&(site, weight)| weight * values[(site, column)]).sum()
}

/// The terms of the evidence.
pub(super) struct Sequence {
    anchors: Anchors,
    terms: Vec<usize>,
    queries: Vec<Query>,
}

impl Sequence {
    pub fn for_evidence(field: &Matern, read: &[usize]) -> Self {
        let anchors = Anchors::new(field, read);
        // The first terms whole, then an even sample of the others.
        let (whole, rest) = (
            read.len().min(MOST_TERMS / 8),
            read.len().min(MOST_TERMS) - read.len().min(MOST_TERMS / 8),
        );
        let terms: Vec<usize> =
            (0..whole).chain((0..rest).map(|k| whole + k * (read.len() - whole) / rest)).collect();
        let queries = terms
            .par_iter()
            .map(|&k| anchors.query(anchors.positions[k], FOR_EVIDENCE, k))
            .collect();
        Self { anchors, terms, queries }
    }

    pub fn summary(&self, kernel: Kernel, noise: &[f64], columns: MatRef<f64>) -> Summary {
        let mut summary = Summary { gram: vec![0.0; columns.ncols().pow(2)], ..Summary::default() };
        let mut row = vec![0.0; columns.ncols()];
        self.anchors.krige(kernel, noise, &self.queries, |term, weights, variance| {
            let site = self.anchors.sites[self.terms[term]];
            let deviation = (variance + noise[site]).sqrt();
            row.iter_mut().enumerate().for_each(|(j, entry)| {
                *entry = (columns[(site, j)] - weighted(weights, columns, j)) / deviation
            });
            summary.add(deviation, &row);
        });
        summary
    }
}

/// A field drawn from the prior node by node, each given the nearest of those before it.
pub(in crate::auto) fn draw_in_turn(field: &Matern, shape: Shape, stream: &mut Stream) -> Vec<f64> {
    let (nodes, kernel) = (field.node_count(), Kernel::new(shape));
    let (anchors, jitter) =
        (Anchors::new(field, &Vec::from_iter(0..nodes)), vec![1e-10 * kernel.variance(); nodes]);
    let mut drawn = vec![0.0; nodes];
    for first in (0..nodes).step_by(BATCH) {
        let query = |k: usize| anchors.query(anchors.positions[k], 2 * FOR_PREDICTION, k);
        let queries: Vec<Query> = (first..nodes.min(first + BATCH)).map(query).collect();
        anchors.krige(kernel, &jitter, &queries, |k, weights, variance| {
            let mean: f64 = weights.iter().map(|&(node, weight)| weight * drawn[node]).sum();
            drawn[anchors.sites[first + k]] = mean + variance.sqrt() * random::normal(stream);
        });
    }
    drawn
}

pub(super) struct Local<'a> {
    field: &'a Matern,
    shape: Shape,
    read: &'a [usize],
    noise: Vec<f64>,
    anchors: Anchors,
}

impl<'a> Local<'a> {
    pub fn new(field: &'a Matern, shape: Shape, read: &'a [usize], noise: Vec<f64>) -> Self {
        Self { field, shape, read, noise, anchors: Anchors::new(field, read) }
    }

    /// The kriged `values` and the remaining variance at each of some places, given `count` anchors.
    /// `order` lists the places with near ones together.
    fn krige(
        &self,
        order: &[usize],
        place: impl Fn(usize) -> ([f64; 3], Option<usize>) + Sync,
        count: usize,
        values: MatRef<f64>,
    ) -> (Mat<f64>, Vec<f64>) {
        let width = values.ncols();
        let mut rows = vec![0.0; order.len() * (width + 1)];
        rows.par_chunks_mut(BATCH * (width + 1)).zip(order.par_chunks(BATCH)).for_each(
            |(rows, batch)| {
                let queries = self
                    .anchors
                    .queries(&batch.iter().map(|&k| place(k)).collect::<Vec<_>>(), count);
                self.anchors.krige(
                    Kernel::new(self.shape),
                    &self.noise,
                    &queries,
                    |k, weights, variance| {
                        (0..width)
                            .for_each(|j| rows[k * (width + 1) + j] = weighted(weights, values, j));
                        rows[k * (width + 1) + width] = variance;
                    },
                );
            },
        );
        let (mut means, mut variances) = (Mat::zeros(order.len(), width), vec![0.0; order.len()]);
        for (&k, row) in order.iter().zip(rows.chunks(width + 1)) {
            (0..width).for_each(|j| means[(k, j)] = row[j]);
            variances[k] = row[width];
        }
        (means, variances)
    }
}

impl Conditioned for Local<'_> {
    fn predict(
        &self,
        nodes: &[usize],
        values: MatRef<f64>,
        _: bool,
    ) -> Result<(Mat<f64>, Vec<f64>), Error> {
        let order = KdTree::new(nodes.iter().map(|&node| self.field.positions[node])).order();
        Ok(self.krige(&order, |k| (self.field.positions[nodes[k]], None), FOR_PREDICTION, values))
    }

    fn leave_one_out(&self, values: MatRef<f64>) -> (Mat<f64>, Vec<f64>) {
        let Anchors { sites, positions, tree } = &self.anchors;
        let (means, variances) = self.krige(
            &tree.order(),
            |anchor| (positions[anchor], Some(anchor)),
            FOR_EVIDENCE,
            values,
        );
        let (mut solved, mut precisions) = (values.to_owned(), variances.clone());
        for (anchor, &site) in sites.iter().enumerate() {
            precisions[site] = (variances[anchor] + self.noise[site]).recip();
            (0..values.ncols()).for_each(|j| {
                solved[(site, j)] = (values[(site, j)] - means[(anchor, j)]) * precisions[site]
            });
        }
        (solved, precisions)
    }

    /// A candidate's column is exact given the readings around it, and zero beyond the nearer half.
    fn covariance(
        &self,
        rows: &[usize],
        candidates: usize,
        values: MatRef<f64>,
    ) -> Result<(Mat<f64>, Mat<f64>), Error> {
        let (field, positions) = (Field::Matern(self.field.clone()), &self.field.positions);
        let mut places = vec![None; positions.len()];
        rows.iter().enumerate().for_each(|(place, &node)| places[node] = Some(place));
        let (tree, mut covariance) = (&self.field.index().0, Mat::zeros(rows.len(), candidates));
        covariance.par_col_iter_mut().zip(&rows[..candidates]).try_for_each(
            |(mut column, &node)| {
                let near = self.anchors.query(positions[node], FOR_PREDICTION, usize::MAX).near;
                let edge = self.anchors.positions[near[near.len() / 2]];
                let reach =
                    (0..3).map(|k| (edge[k] - positions[node][k]).powi(2)).sum::<f64>().sqrt();
                let mut around = vec![node];
                tree.within(&positions[node], reach, |other| {
                    around.extend(places[other].filter(|_| other != node).map(|_| other))
                });
                let sites = near.iter().map(|&anchor| self.anchors.sites[anchor]);
                let (read, noise): (Vec<_>, Vec<_>) =
                    sites.map(|site| (self.read[site], self.noise[site])).unzip();
                let own = field.block(self.shape, &read, &[node]);
                let explained = Exact::new(&field, self.shape, &read, noise, None)?
                    .predict(&around, own.as_ref(), false)?
                    .0;
                let prior = field.block(self.shape, &around, &[node]);
                for (k, place) in around.iter().filter_map(|&other| places[other]).enumerate() {
                    column[place] = prior[(k, 0)] - explained[(k, 0)];
                }
                Ok::<(), Error>(())
            },
        )?;
        Ok((covariance, self.predict(rows, values, false)?.0))
    }
}
