//! Perraudin 2018. Nodes are drawn without replacement in proportion to the length of their columns
//! of g(L)², with g(λ) = exp(−8 λ / λmax); the sampling paper leaves out λmax. Recovery minimises
//! xᵀ L x with the readings held: x_U = −L_UU⁻¹ L_US y. O(N³).

use crate::{Baseline, Error, block, inverse};
use faer::Mat;
use gsp_core::numeric::{dense, random};
use rand::RngExt;

/// τ
const DECAY: f64 = 8.0;

pub(crate) fn select(baseline: &Baseline, count: usize, seed: u64) -> Vec<usize> {
    let squares = dense::row_squares(&baseline.matrix(|at| (-2.0 * DECAY * at).exp()));
    // The order in which exponential clocks ring is a draw without replacement.
    let mut stream = random::stream(seed, 0);
    let waits: Vec<f64> =
        squares.iter().map(|square| -(1.0 - stream.random::<f64>()).ln() / square.sqrt()).collect();
    let mut nodes: Vec<usize> = (0..waits.len()).collect();
    nodes.sort_by(|&a, &b| waits[a].total_cmp(&waits[b]));
    nodes.truncate(count);
    nodes
}

pub(crate) fn recovery(baseline: &Baseline, nodes: &[usize]) -> Result<Mat<f64>, Error> {
    let (laplacian, unread) = (baseline.matrix(|at| at), baseline.unread(nodes));
    let pulls = dense::product(
        inverse(block(&laplacian, &unread, &unread))?.as_ref(),
        block(&laplacian, &unread, nodes).as_ref(),
    );
    let weight = |node: usize, j: usize| {
        unread
            .binary_search(&node)
            .map_or(f64::from(u8::from(node == nodes[j])), |i| -pulls[(i, j)])
    };
    Ok(Mat::from_fn(laplacian.nrows(), nodes.len(), weight))
}
