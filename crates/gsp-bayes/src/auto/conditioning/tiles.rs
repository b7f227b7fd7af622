//! Conditioning on many positions, a tile at a time.
//!
//! Within a tile the field is conditioned exactly on k pools of the readings. The tiles depend on the
//! sites alone, so the answer at a node does not depend on which others are asked about. O(k³) a
//! tile and O(k²) a node.

use super::answers::Conditioned;
use super::cells::{Cells, Tile};
use super::exact::{BLOCK, Factor, remainder};
use super::pooling::Pools;
use crate::Error;
use crate::auto::covariance::Matern;
use crate::auto::space::Space;
use faer::{Mat, MatRef};
use gsp_core::numeric::dense;
use rayon::prelude::*;

/// The most sites in a tile, and k. The rest of k leaves two rings of single sites around a tile.
const TILE: usize = 64;
const POOLS: usize = 256;
/// A candidate's covariance is taken as zero beyond this many sites, which screen it off.
const SCREENING_SITES: usize = 16;

pub(super) struct Tiles<'a> {
    matern: Matern,
    read: &'a [usize],
    cells: Cells,
    pools: Pools,
    tiles: Vec<Tile>,
}

/// The field given the pools that one tile sees.
struct View {
    seen: Vec<usize>,
    centres: Vec<[f64; 3]>,
    factor: Factor,
}

impl<'a> Tiles<'a> {
    pub fn new(matern: Matern, read: &'a [usize], noise: Vec<f64>) -> Self {
        let mapped = matern.mapped(read);
        let cells = Cells::new(&mapped, TILE);
        let pools = Pools::new(&cells, &mapped, &noise);
        Self { matern, read, tiles: cells.tiles(), cells, pools }
    }

    fn view(&self, tile: &Tile) -> Result<View, Error> {
        let seen = self.pools.seen_from(&self.cells, tile, &tile.beside.concat(), POOLS);
        let factor = self.pools.factor(self.matern.kernel, &seen)?;
        Ok(View { centres: self.pools.centres(&seen), seen, factor })
    }

    /// Each tile in which some of `nodes` lie, with their places in the list.
    fn share_out(&self, nodes: &[usize]) -> Vec<(&Tile, Vec<usize>)> {
        let mut shares: Vec<_> = self.tiles.iter().map(|tile| (tile, Vec::new())).collect();
        for (place, position) in self.matern.mapped(nodes).into_iter().enumerate() {
            let cell = self.cells.locate(position);
            shares[self.tiles.partition_point(|tile| tile.cell < cell)].1.push(place);
        }
        shares.retain(|(_, places)| !places.is_empty());
        shares
    }

    /// K_·S A⁻¹ `values` at `nodes`, and what `inspect` makes of each node's column of K_S·.
    fn by_blocks(
        &self,
        nodes: &[usize],
        values: MatRef<f64>,
        inspect: impl Fn(&View, Mat<f64>) -> Vec<f64> + Sync,
    ) -> Result<(Mat<f64>, Vec<f64>), Error> {
        let means = self.pools.means(&self.cells, values);
        let of_tile = |(tile, places): &(&Tile, Vec<usize>)| {
            let view = self.view(tile)?;
            let weights = view.factor.solve(dense::rows(means.as_ref(), &view.seen).as_ref());
            let of_block = |places: &[usize]| {
                let block: Vec<usize> = places.iter().map(|&place| nodes[place]).collect();
                let cross = self.matern.kernel.block(&view.centres, &self.matern.mapped(&block));
                let carried = dense::product(cross.transpose(), weights.as_ref());
                Rows { places: places.to_vec(), values: carried, extra: inspect(&view, cross) }
            };
            Ok(places.par_chunks(BLOCK).map(of_block).collect::<Vec<_>>())
        };
        let parts: Result<Vec<_>, Error> = self.share_out(nodes).par_iter().map(of_tile).collect();
        Ok(Rows::gather(parts?.into_iter().flatten(), nodes.len(), values.ncols()))
    }

    /// C between one node and `others`.
    fn column(&self, view: &View, node: usize, others: &[usize]) -> Vec<f64> {
        let kernel = self.matern.kernel;
        let own = self.matern.mapped(&[node]);
        let others = self.matern.mapped(others);
        let weights = view.factor.solve(kernel.block(&view.centres, &own).as_ref());
        let mut column = kernel.block(&others, &own);
        let cross = kernel.block(&others, &view.centres);
        dense::add_product(column.as_mut(), -1.0, cross.as_ref(), weights.as_ref());
        column.col_as_slice(0).to_vec()
    }
}

/// Some rows of an answer, each with one more number or none with any.
struct Rows {
    places: Vec<usize>,
    values: Mat<f64>,
    extra: Vec<f64>,
}

impl Rows {
    fn gather(
        parts: impl Iterator<Item = Self>,
        rows: usize,
        width: usize,
    ) -> (Mat<f64>, Vec<f64>) {
        let mut values = Mat::zeros(rows, width);
        let mut extra = vec![0.0; rows];
        for part in parts {
            for (k, &place) in part.places.iter().enumerate() {
                values.row_mut(place).copy_from(part.values.row(k));
            }
            for (&place, &number) in part.places.iter().zip(&part.extra) {
                extra[place] = number;
            }
        }
        (values, extra)
    }
}

impl Conditioned for Tiles<'_> {
    fn carry(&self, nodes: &[usize], values: MatRef<f64>) -> Result<Mat<f64>, Error> {
        Ok(self.by_blocks(nodes, values, |_, _| Vec::new())?.0)
    }

    fn predict(&self, nodes: &[usize], values: MatRef<f64>) -> Result<(Mat<f64>, Vec<f64>), Error> {
        let prior = self.matern.kernel.variance();
        self.by_blocks(nodes, values, |view, mut cross| {
            dense::forward(view.factor.lower(), cross.as_mut());
            cross.col_iter().map(|column| remainder(prior, column.squared_norm_l2())).collect()
        })
    }

    fn leave_one_out(&self, values: MatRef<f64>) -> Result<(Mat<f64>, Vec<f64>), Error> {
        let means = self.pools.means(&self.cells, values);
        let of_tile = |tile: &Tile| {
            let View { seen, factor, .. } = self.view(tile)?;
            let own = self.cells.sites(tile.cell);
            let solved = factor.solve(dense::rows(means.as_ref(), &seen).as_ref());
            Ok(Rows {
                places: own.to_vec(),
                values: solved.subrows(seen.len() - own.len(), own.len()).to_owned(),
                extra: factor.last_precisions(own.len()),
            })
        };
        let parts: Result<Vec<_>, Error> = self.tiles.par_iter().map(of_tile).collect();
        Ok(Rows::gather(parts?.into_iter(), self.read.len(), values.ncols()))
    }

    fn covariance(
        &self,
        rows: &[usize],
        candidates: usize,
        values: MatRef<f64>,
    ) -> Result<(Mat<f64>, Mat<f64>), Error> {
        let positions = &self.matern.positions;
        let mut row_of = vec![None; positions.len()];
        for (row, &node) in rows.iter().enumerate() {
            row_of[node] = Some(row);
        }
        let space = Space::Positions(positions.clone());
        let screens = space.neighbours(self.read, &rows[..candidates], SCREENING_SITES);
        let tree = positions.tree();
        let of_tile = |(tile, places): &(&Tile, Vec<usize>)| {
            let view = self.view(tile)?;
            let of_candidate = |&candidate: &usize| {
                let node = rows[candidate];
                let reach = screens[candidate].last().map_or(0.0, |near| near.distance);
                let mut around = vec![node];
                tree.within(&positions[node], reach, |other| around.push(other));
                around.retain(|&other| row_of[other].is_some());
                (candidate, self.column(&view, node, &around), around)
            };
            Ok(places.iter().map(of_candidate).collect::<Vec<_>>())
        };
        let columns: Result<Vec<_>, Error> =
            self.share_out(&rows[..candidates]).par_iter().map(of_tile).collect();
        let mut covariance = Mat::zeros(rows.len(), candidates);
        for (candidate, entries, around) in columns?.into_iter().flatten() {
            for (row, entry) in around.iter().filter_map(|&node| row_of[node]).zip(entries) {
                covariance[(row, candidate)] = entry;
            }
        }
        Ok((covariance, self.carry(rows, values)?))
    }
}
