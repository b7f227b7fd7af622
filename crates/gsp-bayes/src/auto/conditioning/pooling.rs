//! Many readings as seen from one tile: near ones singly, and far ones as the means of ever larger
//! cells, as in Barnes and Hut's tree code. O(k log k) to choose k pools.
//!
//! Every reading takes part, so noise is averaged over all of them, a bunch of readings counts as
//! the one place that it is, and a tile in a gap sees all its shores. A pool's mean stands for the
//! field at its centre, with an error whose variance is that of two points one radius to either
//! side: 2γ(r) − ½γ(2r) for the variogram γ.

use super::cells::{Cells, Tile};
use super::exact::Factor;
use crate::Error;
use crate::auto::covariance::Kernel;
use faer::{Mat, MatRef};
use std::array::from_fn;
use std::collections::BinaryHeap;

/// A pool for each cell.
pub(super) struct Pools(Vec<Pool>);

/// Sites taken as one reading: their mean, weighted by precision, at their centre.
#[derive(Clone, Copy, Default)]
struct Pool {
    centre: [f64; 3],
    /// The root mean square distance of the sites from the centre.
    radius: f64,
    precision: f64,
}

impl Pools {
    pub fn new(cells: &Cells, positions: &[[f64; 3]], noise: &[f64]) -> Self {
        let mut pools = vec![Pool::default(); cells.len()];
        for cell in (0..cells.len()).rev() {
            let site = cells.sites(cell)[0];
            pools[cell] = match cells.children(cell) {
                Some([left, right]) => pools[left].join(pools[right]),
                None => {
                    Pool { centre: positions[site], radius: 0.0, precision: noise[site].recip() }
                }
            };
        }
        Self(pools)
    }

    /// Each pool's mean of `values`, which have a row for each site.
    pub fn means(&self, cells: &Cells, values: MatRef<f64>) -> Mat<f64> {
        let mut means = Mat::zeros(cells.len(), values.ncols());
        for j in 0..values.ncols() {
            let column = means.col_as_slice_mut(j);
            for cell in (0..cells.len()).rev() {
                column[cell] = match cells.children(cell) {
                    None => values[(cells.sites(cell)[0], j)],
                    Some([left, right]) => {
                        let share = self.0[right].precision / self.0[cell].precision;
                        column[left] + share * (column[right] - column[left])
                    }
                };
            }
        }
        means
    }

    /// About `count` cells: those that hold the sites of `others`, and then the tile's own sites
    /// singly. The cell that looks widest from the tile is opened first.
    pub fn seen_from(
        &self,
        cells: &Cells,
        tile: &Tile,
        others: &[usize],
        count: usize,
    ) -> Vec<usize> {
        let angle = |cell: usize| {
            let Pool { centre, radius, .. } = self.0[cell];
            let angle =
                if radius > 0.0 { radius / (radius + tile.distance_to(centre)) } else { 0.0 };
            // Positive floats sort as their bits do; single precision keeps rounding out of it.
            ((angle as f32).to_bits(), cell)
        };
        let own = cells.leaves(tile.cell);
        let mut open: BinaryHeap<_> = others.iter().copied().map(angle).collect();
        while open.len() + own.len() < count
            && let Some(&(1.., widest)) = open.peek()
            && let Some(children) = cells.children(widest)
        {
            open.pop();
            open.extend(children.map(angle));
        }
        open.into_iter().map(|(_, cell)| cell).chain(own).collect()
    }

    pub fn centres(&self, seen: &[usize]) -> Vec<[f64; 3]> {
        seen.iter().map(|&cell| self.0[cell].centre).collect()
    }

    /// The factor of A for some pools, whose positions the kernel has mapped.
    pub fn factor(&self, kernel: Kernel, seen: &[usize]) -> Result<Factor, Error> {
        let variogram = |distance: f64| kernel.variance() - kernel.at(distance);
        let noise = |&cell: &usize| match self.0[cell] {
            Pool { radius: 0.0, precision, .. } => precision.recip(),
            Pool { radius, precision, .. } => {
                let pooling = 2.0 * variogram(radius) - 0.5 * variogram(2.0 * radius);
                precision.recip() + pooling.max(0.0)
            }
        };
        Factor::new(
            kernel.lower_block(&self.centres(seen)),
            &Vec::from_iter(seen.iter().map(noise)),
        )
    }
}

impl Pool {
    fn join(self, other: Self) -> Self {
        let precision = self.precision + other.precision;
        let share = other.precision / precision;
        let step: [f64; 3] = from_fn(|axis| other.centre[axis] - self.centre[axis]);
        let within = (1.0 - share) * self.radius.powi(2) + share * other.radius.powi(2);
        let between = share * (1.0 - share) * step.iter().map(|side| side * side).sum::<f64>();
        let centre = from_fn(|axis| self.centre[axis] + share * step[axis]);
        Self { centre, radius: (within + between).sqrt(), precision }
    }
}
