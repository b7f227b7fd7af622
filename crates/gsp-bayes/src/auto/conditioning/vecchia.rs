//! The evidence of many positions, as in Vecchia's approximation: the product of each tile's density
//! given the pools of the tiles before it. O(k³) a tile, for k pools.
//!
//! The pools are chosen once, so that all hypotheses are judged on the same terms.

use super::cells::Cells;
use super::pooling::Pools;
use super::summary::Summary;
use crate::Error;
use crate::auto::covariance::Kernel;
use faer::{Mat, MatRef};
use gsp_core::numeric::{KdTree, dense, random};
use rayon::prelude::*;

/// The most sites in a tile, and k.
const TILE: usize = 48;
const POOLS: usize = 128;
/// So many sites fix the hypothesis well enough. Of more, some are taken from all over, for the long
/// scale, and the rest in whole patches, for the short one.
const MOST_SITES: usize = 5000;
const SCATTERED_SITES: usize = 3500;
const PATCH: usize = 32;

pub(super) struct Vecchia {
    /// The sites that count, and their positions.
    pub sites: Vec<usize>,
    positions: Vec<[f64; 3]>,
    cells: Cells,
    terms: Vec<Term>,
}

/// The cells that a tile sees, of which the last `own` are its own sites.
struct Term {
    seen: Vec<usize>,
    own: usize,
}

impl Vecchia {
    pub fn new(all: &[[f64; 3]], read: &[usize]) -> Self {
        let mut sites: Vec<usize> = (0..read.len()).collect();
        sites.sort_unstable_by_key(|&site| read[site]);
        if sites.len() > MOST_SITES {
            let nodes: Vec<usize> = sites.iter().map(|&site| read[site]).collect();
            sites = sample(all, &nodes).into_iter().map(|place| sites[place]).collect();
        }
        let positions: Vec<_> = sites.iter().map(|&site| all[read[site]]).collect();
        let cells = Cells::new(&positions, TILE);
        let pools = Pools::new(&cells, &positions, &vec![1.0; sites.len()]);
        let term = |tile: &super::cells::Tile| Term {
            seen: pools.seen_from(&cells, tile, &tile.beside[0], POOLS),
            own: cells.sites(tile.cell).len(),
        };
        let terms = cells.tiles().iter().map(term).collect();
        Self { sites, positions, cells, terms }
    }

    pub fn summary(
        &self,
        kernel: Kernel,
        noise: &[f64],
        columns: MatRef<f64>,
    ) -> Result<Summary, Error> {
        let mapped: Vec<_> = self.positions.iter().map(|&position| kernel.map(position)).collect();
        let noise: Vec<f64> = self.sites.iter().map(|&site| noise[site]).collect();
        let pools = Pools::new(&self.cells, &mapped, &noise);
        let means = pools.means(&self.cells, dense::rows(columns, &self.sites).as_ref());
        let of_term = |Term { seen, own }: &Term| {
            let factor = pools.factor(kernel, seen)?;
            let first = seen.len() - own;
            let whitened = factor.whiten(dense::rows(means.as_ref(), seen).as_ref());
            Ok((factor.log_determinant(first), whitened.subrows(first, *own).to_owned()))
        };
        let parts: Vec<(f64, Mat<f64>)> =
            self.terms.par_iter().map(of_term).collect::<Result<_, Error>>()?;

        let mut whitened = Mat::zeros(self.sites.len(), columns.ncols());
        let mut filled = 0;
        for (_, rows) in &parts {
            whitened.subrows_mut(filled, rows.nrows()).copy_from(rows);
            filled += rows.nrows();
        }
        let log_determinant = parts.iter().map(|(log_determinant, _)| log_determinant).sum();
        Ok(Summary::of_product(log_determinant, whitened.as_ref(), whitened.as_ref()))
    }
}

/// The places of about `MOST_SITES` of the `nodes` read, ascending. They are drawn by node, so that
/// setting a few readings aside leaves the sample as it was.
fn sample(all: &[[f64; 3]], nodes: &[usize]) -> Vec<usize> {
    let scrambled = random::scrambled(all.len());
    let mut drawn = scrambled.iter().filter_map(|node| nodes.binary_search(node).ok());
    let mut chosen: Vec<usize> = drawn.by_ref().take(SCATTERED_SITES).collect();
    let tree = KdTree::new(nodes.iter().map(|&node| all[node]));
    for centre in drawn.take((MOST_SITES - SCATTERED_SITES) / PATCH) {
        chosen.extend(tree.nearest(all[nodes[centre]], PATCH, usize::MAX));
    }
    chosen.sort_unstable();
    chosen.dedup();
    chosen
}
