//! Drawing a field on many positions: nodes in a scrambled order, each given its k nearest among those
//! before it, as in Vecchia's approximation. The early nodes carry the long range. O(k³) a node, eight
//! nodes to a vector register.

use super::matern::{Kernel, Matern, length};
use faer::Mat;
use gsp_core::numeric::KdTree;
use gsp_core::numeric::random::{self, Stream};
use gsp_core::numeric::simd::{LANES, Lanes, add_scaled, subtract_product, vectorized};
use rayon::prelude::*;
use std::ops::Range;

/// k. A field without noise screens badly, so it takes many.
const NEIGHBOURS: usize = 48;
/// Nodes whose regressions are held at one time.
const BATCH: usize = 4096;
/// The share of the variance below which a pivot is rounding.
const LEAST_PIVOT: f64 = 1e-14;
/// Noise that keeps smooth kernels positive definite, as a share of the variance.
const JITTER: f64 = 1e-10;
/// The noise of a neighbour that is not there, which so gets no weight.
const ABSENT: f64 = 1e200;

/// A node given those before it.
struct Regression {
    /// The turn and the weight of each neighbour.
    weights: Vec<(usize, f64)>,
    /// What remains of the field's deviation.
    sd: f64,
}

/// A field drawn with each stream: a row for each node, and a column for each stream.
pub(super) fn draw(matern: &Matern, nodes: &[usize], streams: &mut [Stream]) -> Mat<f64> {
    // Sorted first, so that the order in which the nodes were listed does not matter.
    let mut sorted: Vec<usize> = (0..nodes.len()).collect();
    sorted.sort_unstable_by_key(|&place| nodes[place]);
    let places: Vec<usize> = random::scrambled(nodes.len()).iter().map(|&k| sorted[k]).collect();
    let positions = matern.mapped(&Vec::from_iter(places.iter().map(|&place| nodes[place])));
    let tree = KdTree::new(positions.iter().copied());

    let width = streams.len();
    let mut by_turn = Vec::with_capacity(nodes.len() * width);
    for turns in Vec::from_iter(0..nodes.len()).chunks(BATCH) {
        let of_group = |turns| regress(matern.kernel, &positions, &tree, turns);
        for Regression { weights, sd } in
            turns.par_chunks(LANES).flat_map_iter(of_group).collect::<Vec<_>>()
        {
            let mut values: Vec<f64> =
                streams.iter_mut().map(|stream| sd * random::normal(stream)).collect();
            for (turn, weight) in weights {
                add_scaled(&mut values, weight, &by_turn[turn * width..][..width]);
            }
            by_turn.extend(values);
        }
    }
    let mut drawn = Mat::zeros(nodes.len(), width);
    for (turn, &place) in places.iter().enumerate() {
        for j in 0..width {
            drawn[(place, j)] = by_turn[turn * width + j];
        }
    }
    drawn
}

/// The regressions of up to eight turns.
fn regress(
    kernel: Kernel,
    positions: &[[f64; 3]],
    tree: &KdTree,
    turns: &[usize],
) -> Vec<Regression> {
    let earlier: Vec<Vec<usize>> =
        turns.iter().map(|&turn| tree.nearest(positions[turn], NEIGHBOURS, turn)).collect();
    let size = earlier.iter().map(Vec::len).max().unwrap_or(0);
    let mut points = vec![[[0.0; LANES]; 3]; size + 1];
    let mut noise = vec![[ABSENT; LANES]; size];
    noise.push([0.0; LANES]);
    for (lane, (earlier, own)) in earlier.iter().zip(turns).enumerate() {
        for (k, &turn) in earlier.iter().enumerate().chain([(size, own)]) {
            for axis in 0..3 {
                points[k][axis][lane] = positions[turn][axis];
            }
        }
        for noise in &mut noise[..earlier.len()] {
            noise[lane] = JITTER * kernel.variance();
        }
    }
    let mut factor = vec![[0.0; LANES]; row(size).end];
    vectorized(
        #[inline(always)]
        || {
            fill(kernel, &points, &mut factor);
            factorise(kernel.variance(), &noise, &mut factor);
            solve_last_row(size, &mut factor);
        },
    );
    let last = &factor[row(size)];
    let regression = |(lane, earlier): (usize, Vec<usize>)| Regression {
        weights: earlier.into_iter().zip(last).map(|(turn, weight)| (turn, weight[lane])).collect(),
        sd: last[size][lane].max(0.0).sqrt(),
    };
    earlier.into_iter().enumerate().map(regression).collect()
}

/// Where a row of a packed lower triangle lies.
#[inline(always)]
fn row(index: usize) -> Range<usize> {
    let start = index * (index + 1) / 2;
    start..start + index + 1
}

#[inline(always)]
fn fill(kernel: Kernel, points: &[[Lanes; 3]], factor: &mut [Lanes]) {
    for (i, [x, y, z]) in points.iter().enumerate() {
        for (entry, [x0, y0, z0]) in factor[row(i)].iter_mut().zip(points) {
            for lane in 0..LANES {
                entry[lane] = length(x[lane] - x0[lane], y[lane] - y0[lane], z[lane] - z0[lane]);
            }
        }
    }
    kernel.replace_distances(factor.as_flattened_mut());
}

/// Cholesky's factor by rows, with reciprocals on the diagonal. The last pivot is left as it is.
#[inline(always)]
fn factorise(variance: f64, diagonal: &[Lanes], factor: &mut [Lanes]) {
    for (i, noise) in diagonal.iter().enumerate() {
        let (earlier, current) = factor.split_at_mut(row(i).start);
        let mut pivot = noise.map(|noise| noise + variance);
        for j in 0..i {
            let above = &earlier[row(j)];
            let mut entry = current[j];
            for (&left, &right) in current[..j].iter().zip(above) {
                subtract_product(&mut entry, left, right);
            }
            for lane in 0..LANES {
                entry[lane] *= above[j][lane];
            }
            subtract_product(&mut pivot, entry, entry);
            current[j] = entry;
        }
        if i + 1 < diagonal.len() {
            for pivot in &mut pivot {
                *pivot = pivot.max(LEAST_PIVOT * variance).sqrt().recip();
            }
        }
        current[i] = pivot;
    }
}

/// Turns the last row of the factor into the last point's weights on the others.
#[inline(always)]
fn solve_last_row(size: usize, factor: &mut [Lanes]) {
    let (earlier, weights) = factor.split_at_mut(row(size).start);
    for j in (0..size).rev() {
        let above = &earlier[row(j)];
        let mut weight = weights[j];
        for lane in 0..LANES {
            weight[lane] *= above[j][lane];
        }
        weights[j] = weight;
        for (earlier_weight, &entry) in weights[..j].iter_mut().zip(above) {
            subtract_product(earlier_weight, entry, weight);
        }
    }
}
