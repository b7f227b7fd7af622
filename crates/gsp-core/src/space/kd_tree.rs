//! A balanced k-d tree over points of about unit extent. O(N log N) to build, O(log N) a query.
//!
//! Distances are compared in single precision and ties go to the lower index. So a grid has the
//! same neighbours in any unit of length, and a pile of equal points is searched as fast as any
//! other region, which the published trees do not offer.

use super::points::{bounds, squared_distance};
use crate::numeric::simd::{LANES, vectorized};
use std::array::from_fn;

const LEAF: usize = 16;

#[derive(Clone, Copy)]
struct Item {
    point: [f64; 3],
    index: u32,
}

#[derive(Clone, Copy, Default)]
struct Cell {
    low: [f64; 3],
    high: [f64; 3],
    least_index: u32,
}

/// A squared distance and an index in the bits of one number, which sorts by distance and then by
/// index. It is a float because every vector unit can take the lesser of two floats.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub struct Hit(f64);

impl Hit {
    /// No point.
    pub const NONE: Self = Self(f64::INFINITY);

    #[inline(always)]
    fn new(squared_distance: f64, index: u32) -> Self {
        Self(f64::from_bits(
            u64::from((squared_distance as f32).to_bits()) << 32 | u64::from(index),
        ))
    }

    /// None if nothing was found.
    #[inline(always)]
    pub fn index(self) -> Option<usize> {
        (self != Self::NONE).then_some(self.0.to_bits() as u32 as usize)
    }
}

/// A subtree: its root among the cells, which lie in depth-first order, and its items.
#[derive(Clone, Copy)]
struct Branch {
    cell: usize,
    cells: usize,
    first: usize,
    items: usize,
}

impl Branch {
    #[inline(always)]
    fn children(self) -> Option<[Self; 2]> {
        let (cells, half) = (self.cells / 2, self.items / 2);
        let left = Self { cell: self.cell + 1, cells, first: self.first, items: half };
        let (first, items) = (self.first + half, self.items - half);
        (cells > 0).then_some([left, Self { cell: left.cell + cells, cells, first, items }])
    }
}

/// Finds the points near a query.
pub struct KdTree {
    items: Vec<Item>,
    cells: Vec<Cell>,
}

impl KdTree {
    /// Indexes the points by their place in the sequence.
    pub fn new(points: impl IntoIterator<Item = [f64; 3]>) -> Self {
        let mut items: Vec<_> =
            points.into_iter().zip(0..).map(|(point, index)| Item { point, index }).collect();
        let leaves = items.len().div_ceil(LEAF).next_power_of_two();
        let mut cells = vec![Cell::default(); 2 * leaves - 1];
        build(&mut items, &mut cells);
        Self { items, cells }
    }

    /// The indices, in an order that keeps near points together.
    pub fn order(&self) -> Vec<usize> {
        self.items.iter().map(|item| item.index as usize).collect()
    }

    /// The `count` points nearest to `query` among those whose index is below `limit`, nearest first.
    pub fn nearest(&self, query: [f64; 3], count: usize, limit: usize) -> Vec<usize> {
        let (mut hits, open) = (vec![[Hit::NONE]; count], |cell: usize| {
            (self.cells[cell].least_index as usize) < limit
        });
        self.search(query.map(|coordinate| [coordinate]), open, |index| index < limit, &mut hits);
        hits.iter().filter_map(|[hit]| hit.index()).collect()
    }

    /// Fills `hits` with the points nearest to each of eight queries, nearest first. If the queries
    /// lie close together, that costs little more than one.
    pub fn nearest_to_each(&self, queries: [[f64; 3]; LANES], hits: &mut [[Hit; LANES]]) {
        hits.fill([Hit::NONE; LANES]);
        self.search(from_fn(|axis| queries.map(|query| query[axis])), |_| true, |_| true, hits);
    }

    /// Improves `best` with the nearest point whose label is not `own`. `pure` comes from
    /// [`Self::pure_labels`].
    pub(super) fn nearest_stranger(
        &self,
        query: &[f64; 3],
        own: usize,
        (labels, pure): (&[usize], &[Option<usize>]),
        best: &mut Hit,
    ) {
        let hits = std::slice::from_mut(std::array::from_mut(best));
        self.search(
            query.map(|coordinate| [coordinate]),
            |cell| pure[cell] != Some(own),
            |index| labels[index] != own,
            hits,
        );
    }

    /// For each cell, the label that all its points share, if they do.
    pub(super) fn pure_labels(&self, labels: &[usize]) -> Vec<Option<usize>> {
        let mut pure = vec![None; self.cells.len()];
        let mut pending = vec![self.root()];
        while let Some(branch) = pending.pop() {
            let mut found = self.items_of(branch).iter().map(|item| labels[item.index as usize]);
            pure[branch.cell] = found.next().filter(|&first| found.all(|label| label == first));
            pending.extend(branch.children().into_iter().flatten());
        }
        pure
    }

    /// Visits every point closer to `query` than `radius`.
    pub fn within(&self, query: &[f64; 3], radius: f64, mut visit: impl FnMut(usize)) {
        let mut pending = vec![self.root()];
        while let Some(branch) = pending.pop() {
            if self.gaps(branch, &query.map(|coordinate| [coordinate]))[0] >= radius * radius {
                continue;
            }
            if let Some(children) = branch.children() {
                pending.extend(children);
                continue;
            }
            let near = |item: &&Item| squared_distance(&item.point, query) < radius * radius;
            self.items_of(branch).iter().filter(near).for_each(|item| visit(item.index as usize));
        }
    }

    fn root(&self) -> Branch {
        Branch { cell: 0, cells: self.cells.len(), first: 0, items: self.items.len() }
    }

    fn items_of(&self, branch: Branch) -> &[Item] {
        &self.items[branch.first..][..branch.items]
    }

    /// The squared distance from each query to a branch's box.
    #[inline(always)]
    fn gaps<const W: usize>(&self, branch: Branch, queries: &[[f64; W]; 3]) -> [f64; W] {
        let (Cell { low, high, .. }, mut gaps) = (&self.cells[branch.cell], [0.0; W]);
        for axis in 0..3 {
            for (gap, &at) in gaps.iter_mut().zip(&queries[axis]) {
                let outside = larger(larger(low[axis] - at, at - high[axis]), 0.0);
                *gap += outside * outside;
            }
        }
        gaps
    }

    /// Improves the sorted `hits` of `W` queries, from the `open` cells and the points accepted.
    fn search<const W: usize>(
        &self,
        queries: [[f64; W]; 3],
        open: impl Fn(usize) -> bool,
        accept: impl Fn(usize) -> bool,
        hits: &mut [[Hit; W]],
    ) {
        let (mut pending, mut depth) = ([self.root(); 32], usize::from(!hits.is_empty()));
        vectorized(
            #[inline(always)]
            || {
                while depth > 0 {
                    depth -= 1;
                    let branch = pending[depth];
                    if !open(branch.cell)
                        || improvement(
                            self.gaps(branch, &queries),
                            self.cells[branch.cell].least_index,
                            hits,
                        )
                        .is_none()
                    {
                        continue;
                    }
                    if let Some([left, right]) = branch.children() {
                        let middle = queries.map(|axis| [axis[W / 2]]);
                        let hope = |child: Branch| {
                            Hit::new(
                                self.gaps(child, &middle)[0],
                                self.cells[child.cell].least_index,
                            )
                        };
                        (pending[depth], pending[depth + 1]) =
                            if hope(right) < hope(left) { (left, right) } else { (right, left) };
                        depth += 2;
                        continue;
                    }
                    for item in self.items_of(branch) {
                        let mut squares = [0.0; W];
                        for (axis, coordinate) in queries.iter().zip(item.point) {
                            for (square, at) in squares.iter_mut().zip(axis) {
                                *square += (at - coordinate) * (at - coordinate);
                            }
                        }
                        if let Some(found) = improvement(squares, item.index, hits)
                            .filter(|_| accept(item.index as usize))
                        {
                            insert(found, hits);
                        }
                    }
                }
            },
        );
    }
}

#[inline(always)]
fn larger(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}

/// The hits at these squared distances, if any beats the last of its list.
#[inline(always)]
fn improvement<const W: usize>(
    squares: [f64; W],
    index: u32,
    hits: &[[Hit; W]],
) -> Option<[Hit; W]> {
    let (mut found, mut any, last) = ([Hit::NONE; W], false, hits[hits.len() - 1]);
    for lane in 0..W {
        found[lane] = Hit::new(squares[lane], index);
        any |= found[lane] < last[lane];
    }
    any.then_some(found)
}

/// Sorted insertion without a branch to mispredict: each place keeps the lesser and passes on the rest.
#[inline(always)]
fn insert<const W: usize>(mut carried: [Hit; W], hits: &mut [[Hit; W]]) {
    for place in hits {
        let held = *place;
        for lane in 0..W {
            place[lane] = if carried[lane] < held[lane] { carried[lane] } else { held[lane] };
            carried[lane] = Hit(larger(carried[lane].0, held[lane].0));
        }
    }
}

fn build(items: &mut [Item], cells: &mut [Cell]) {
    let (low, high) = bounds(items.iter().map(|item| &item.point));
    let least_index = items.iter().map(|item| item.index).min().unwrap_or(u32::MAX);
    cells[0] = Cell { low, high, least_index };
    if cells.len() == 1 {
        return;
    }
    let width = |axis: usize| (high[axis] - low[axis]) as f32;
    let axis = (1..3).fold(0, |best, axis| if width(axis) > width(best) { axis } else { best });
    let (half, half_cells) = (items.len() / 2, cells.len() / 2);
    items.select_nth_unstable_by_key(half, |item| {
        Hit::new(item.point[axis] - low[axis], item.index).0.to_bits()
    });
    let (left, right) = items.split_at_mut(half);
    let (left_cells, right_cells) = cells[1..].split_at_mut(half_cells);
    if half > 200 {
        rayon::join(|| build(left, left_cells), || build(right, right_cells));
    } else {
        build(left, left_cells);
        build(right, right_cells);
    }
}
