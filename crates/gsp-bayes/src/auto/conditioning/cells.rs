//! A tree of sites, each cell cut across the middle of its widest side. O(m log m) to build.
//!
//! Cuts at the middle rather than the median fall between bunches of sites, not through them.

use gsp_core::numeric::statistics::extremes;
use std::array::from_fn;
use std::ops::Range;

/// Where a side is cut: just off the middle, where a regular grid has a row of sites.
const CUT: f64 = 0.4999;

pub(super) struct Cells {
    /// A parent comes before its children, and the leaves are single sites.
    cells: Vec<Cell>,
    /// The sites, with those of each cell together.
    sites: Vec<usize>,
    tile_size: usize,
}

struct Cell {
    members: Range<usize>,
    cut: Option<Cut>,
}

#[derive(Clone, Copy)]
struct Cut {
    axis: usize,
    at: f64,
    children: [usize; 2],
}

/// The least and the greatest coordinate along each axis.
type Region = [(f64, f64); 3];

/// A largest cell of few sites, with the part of space that falls to it.
#[derive(Clone)]
pub(super) struct Tile {
    pub cell: usize,
    region: Region,
    /// The cells that hold all the sites before it in the tree's order, and all those after it.
    pub beside: [Vec<usize>; 2],
}

impl Cells {
    /// A tile has at most `tile_size` sites.
    pub fn new(positions: &[[f64; 3]], tile_size: usize) -> Self {
        let root = Cell { members: 0..positions.len(), cut: None };
        let mut tree = Self { cells: vec![root], sites: (0..positions.len()).collect(), tile_size };
        let mut next = 0;
        while next < tree.cells.len() {
            tree.cut(next, positions);
            next += 1;
        }
        tree
    }

    fn cut(&mut self, cell: usize, positions: &[[f64; 3]]) {
        let members = self.cells[cell].members.clone();
        if members.len() < 2 {
            return;
        }
        let sites = &mut self.sites[members.clone()];
        let sides: Region = from_fn(|axis| extremes(sites.iter().map(|&i| positions[i][axis])));
        // In single precision, so that rounding does not choose between the sides of a square.
        let width = |axis: usize| (sides[axis].1 - sides[axis].0) as f32;
        let axis = (1..3).fold(0, |best, axis| if width(axis) > width(best) { axis } else { best });
        let at = sides[axis].0 + CUT * (sides[axis].1 - sides[axis].0);
        let mut below = 0;
        for k in 0..sites.len() {
            if positions[sites[k]][axis] <= at {
                sites.swap(below, k);
                below += 1;
            }
        }
        // Sites at one position are parted by number.
        let middle = members.start + if below < sites.len() { below } else { below / 2 };
        let first = self.cells.len();
        self.cells[cell].cut = Some(Cut { axis, at, children: [first, first + 1] });
        self.cells.push(Cell { members: members.start..middle, cut: None });
        self.cells.push(Cell { members: middle..members.end, cut: None });
    }

    pub fn len(&self) -> usize {
        self.cells.len()
    }

    pub fn children(&self, cell: usize) -> Option<[usize; 2]> {
        Some(self.cells[cell].cut?.children)
    }

    pub fn sites(&self, cell: usize) -> &[usize] {
        &self.sites[self.cells[cell].members.clone()]
    }

    /// The cells of one site under a cell, in the order of its sites.
    pub fn leaves(&self, cell: usize) -> Vec<usize> {
        let mut leaves = Vec::new();
        let mut pending = vec![cell];
        while let Some(cell) = pending.pop() {
            match self.children(cell) {
                Some([left, right]) => pending.extend([right, left]),
                None => leaves.push(cell),
            }
        }
        leaves
    }

    /// The tiles by ascending cell. Their regions fill all space.
    pub fn tiles(&self) -> Vec<Tile> {
        let region = [(f64::NEG_INFINITY, f64::INFINITY); 3];
        let mut pending = vec![Tile { cell: 0, region, beside: Default::default() }];
        let mut tiles = Vec::new();
        while let Some(tile) = pending.pop() {
            let Some(Cut { axis, at, children }) = self.cut_above_tiles(tile.cell) else {
                tiles.push(tile);
                continue;
            };
            let (low, high) = tile.region[axis];
            for (side, extent) in [(low, at), (at, high)].into_iter().enumerate() {
                let mut half = Tile { cell: children[side], ..tile.clone() };
                half.region[axis] = extent;
                half.beside[1 - side].push(children[1 - side]);
                pending.push(half);
            }
        }
        tiles.sort_unstable_by_key(|tile| tile.cell);
        tiles
    }

    /// The cell of the tile in whose region a position lies.
    pub fn locate(&self, position: [f64; 3]) -> usize {
        let mut cell = 0;
        while let Some(Cut { axis, at, children }) = self.cut_above_tiles(cell) {
            cell = children[usize::from(position[axis] > at)];
        }
        cell
    }

    fn cut_above_tiles(&self, cell: usize) -> Option<Cut> {
        self.cells[cell].cut.filter(|_| self.cells[cell].members.len() > self.tile_size)
    }
}

impl Tile {
    /// The distance from its region to a position.
    pub fn distance_to(&self, position: [f64; 3]) -> f64 {
        let outside = |axis: usize| {
            let (low, high) = self.region[axis];
            position[axis] - position[axis].clamp(low, high)
        };
        (0..3).map(|axis| outside(axis).powi(2)).sum::<f64>().sqrt()
    }
}
