//! A balanced k-d tree over points of about unit extent. O(N log N) to build, O(log N) a query.
//!
//! Distances are compared in single precision and ties go to the lower index. So a grid has the
//! same neighbours in any unit of length, and a pile of equal points is searched as fast as any
//! other region, which the published trees do not offer.

use super::points::{bounds, squared_distance};

const LEAF: usize = 12;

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

/// A squared distance and an index in one integer, which sorts by distance and then by index.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Hit(u64);

impl Hit {
    pub(super) const NONE: Self = Self(u64::MAX);

    #[inline(always)]
    fn new(squared_distance: f64, index: u32) -> Self {
        Self(u64::from((squared_distance as f32).to_bits()) << 32 | u64::from(index))
    }

    #[inline(always)]
    pub fn index(self) -> usize {
        self.0 as u32 as usize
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
        let mut items: Vec<_> = points.into_iter().zip(0..).map(|(point, index)| Item { point, index }).collect();
        let leaves = items.len().div_ceil(LEAF).next_power_of_two();
        let mut cells = vec![Cell::default(); 2 * leaves - 1];
        build(&mut items, &mut cells);
        Self { items, cells }
    }

    /// The indices, in an order that keeps near points together.
    pub fn order(&self) -> Vec<usize> {
        self.items.iter().map(|item| item.index as usize).collect()
    }

    /// Fills `hits` with the `count` points nearest to `query` among those whose index is below
    /// `limit`, nearest first.
    pub fn nearest(&self, query: &[f64; 3], count: usize, limit: usize, hits: &mut Vec<Hit>) {
        hits.clear();
        hits.resize(count, Hit::NONE);
        if count > 0 {
            let open = |cell: usize| (self.cells[cell].least_index as usize) < limit;
            self.search(self.root(), query, &open, &|index| index < limit, hits);
        }
        hits.truncate(hits.partition_point(|&hit| hit != Hit::NONE));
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
        let (open, accept) = (|cell: usize| pure[cell] != Some(own), |i: usize| labels[i] != own);
        self.search(self.root(), query, &open, &accept, std::slice::from_mut(best));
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
            if self.gap(branch, query) >= radius * radius {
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

    /// The squared distance from `query` to a branch's box.
    #[inline(always)]
    fn gap(&self, branch: Branch, query: &[f64; 3]) -> f64 {
        let Cell { low, high, .. } = &self.cells[branch.cell];
        let closest = std::array::from_fn(|axis| {
            let raised = if query[axis] < low[axis] { low[axis] } else { query[axis] };
            if raised > high[axis] { high[axis] } else { raised }
        });
        squared_distance(&closest, query)
    }

    fn search(
        &self,
        branch: Branch,
        query: &[f64; 3],
        open: &impl Fn(usize) -> bool,
        accept: &impl Fn(usize) -> bool,
        hits: &mut [Hit],
    ) {
        let last = hits.len() - 1;
        let Some(children) = branch.children() else {
            for item in self.items_of(branch) {
                let hit = Hit::new(squared_distance(&item.point, query), item.index);
                if hit < hits[last] && accept(hit.index()) {
                    // Sorted insertion without a branch to mispredict.
                    for place in (1..=last).rev() {
                        hits[place] = hits[place].min(hits[place - 1].max(hit));
                    }
                    hits[0] = hits[0].min(hit);
                }
            }
            return;
        };
        let hope = |child: Branch| Hit::new(self.gap(child, query), self.cells[child.cell].least_index);
        let hopes = [hope(children[0]), hope(children[1])];
        let nearer = usize::from(hopes[1] < hopes[0]);
        for side in [nearer, 1 - nearer] {
            if hopes[side] < hits[last] && open(children[side].cell) {
                self.search(children[side], query, open, accept, hits);
            }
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
    items.select_nth_unstable_by_key(half, |item| Hit::new(item.point[axis] - low[axis], item.index));
    let (left, right) = items.split_at_mut(half);
    let (left_cells, right_cells) = cells[1..].split_at_mut(half_cells);
    if half > 2000 {
        rayon::join(|| build(left, left_cells), || build(right, right_cells));
    } else {
        build(left, left_cells);
        build(right, right_cells);
    }
}
