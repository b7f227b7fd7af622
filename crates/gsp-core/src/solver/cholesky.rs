//! The supernodal factor P A Pᵀ = L Lᵀ, computed by faer, and solves with it.
//!
//! On a planar graph L has O(N log N) entries and takes O(N^1.5) to compute. A solve reads it
//! twice. faer's own solve calls a dense kernel for each supernode, most of which are tiny, so the
//! substitution is written out here.

use crate::numeric::dense::threads_for;
use crate::numeric::simd::{subtract_product, vectorized};
use crate::{Error, SparseMatrix};
use faer::Side;
use faer::dyn_stack::{MemBuffer, MemStack};
use faer::sparse::linalg::SupernodalThreshold;
use faer::sparse::linalg::cholesky::{
    CholeskySymbolicParams, SymbolicCholesky, SymbolicCholeskyRaw, SymmetricOrdering,
    factorize_symbolic_cholesky,
};
use std::ops::Range;
use std::sync::Arc;

/// The most entries of a factor: 2.4 GB, and as much again while it is inverted.
const MOST_ENTRIES: usize = 300_000_000;

/// Neighbouring columns of L that share their pattern, stored as one dense block.
pub(super) struct Supernode {
    pub columns: Range<usize>,
    below: Range<usize>,
    pub values: Range<usize>,
}

impl Supernode {
    pub fn height(&self) -> usize {
        self.columns.len() + self.below.len()
    }
}

/// Where the entries of L are.
pub(super) struct Pattern {
    symbolic: SymbolicCholesky<u32>,
    pub supernodes: Vec<Supernode>,
    rows: Vec<u32>,
    /// The row of A at each row of L.
    pub order: Vec<u32>,
    multiplications: f64,
}

impl Pattern {
    /// None if the factor would take too much memory, or much longer than a planar graph's.
    pub fn affordable(matrix: &SparseMatrix) -> Option<Self> {
        let options = CholeskySymbolicParams {
            supernodal_flop_ratio_threshold: SupernodalThreshold::FORCE_SUPERNODAL,
            ..Default::default()
        };
        let view = matrix.as_faer();
        let symbolic = factorize_symbolic_cholesky(
            view.symbolic(),
            Side::Lower,
            SymmetricOrdering::Amd,
            options,
        )
        .ok()?;
        let SymbolicCholeskyRaw::Supernodal(raw) = symbolic.raw() else { return None };
        let span = |starts: &[u32], s: usize| starts[s] as usize..starts[s + 1] as usize;
        let supernode = |s: usize| Supernode {
            columns: raw.supernode_begin()[s] as usize..raw.supernode_end()[s] as usize,
            below: span(raw.col_ptr_for_row_idx(), s),
            values: span(raw.col_ptr_for_val(), s),
        };
        let supernodes: Vec<_> = (0..raw.n_supernodes()).map(supernode).collect();
        let work =
            |s: &Supernode| ((s.height() as f64).powi(3) - (s.below.len() as f64).powi(3)) / 6.0;
        let multiplications = supernodes.iter().map(work).sum();
        if raw.len_val() > MOST_ENTRIES || multiplications > 3e9 + 3e5 * matrix.size() as f64 {
            return None;
        }
        let (rows, order) = (raw.row_idx().to_vec(), symbolic.perm()?.arrays().0.to_vec());
        Some(Self { symbolic, supernodes, rows, order, multiplications })
    }

    /// The rows of a supernode that lie below its diagonal block, ascending.
    #[inline(always)]
    pub fn rows_below(&self, supernode: &Supernode) -> &[u32] {
        &self.rows[supernode.below.clone()]
    }
}

pub(super) struct Factor {
    pub pattern: Arc<Pattern>,
    pub values: Vec<f64>,
}

impl Factor {
    pub fn new(pattern: Arc<Pattern>, matrix: &SparseMatrix) -> Result<Self, Error> {
        let (symbolic, threads) = (&pattern.symbolic, threads_for(pattern.multiplications / 2e3));
        let mut values = vec![0.0; symbolic.len_val()];
        let scratch = symbolic.factorize_numeric_llt_scratch::<f64>(threads, Default::default());
        let mut buffer = MemBuffer::new(scratch);
        let (stack, plain) = (MemStack::new(&mut buffer), Default::default());
        symbolic
            .factorize_numeric_llt(
                &mut values,
                matrix.as_faer(),
                Side::Lower,
                plain,
                threads,
                stack,
                Default::default(),
            )
            .map_err(|_| Error::Numerical("a sparse Cholesky factorisation"))?;
        Ok(Self { pattern, values })
    }

    pub fn log_determinant(&self) -> f64 {
        let of_supernode = |s: &Supernode| -> f64 {
            let diagonal = self.values[s.values.clone()].iter().step_by(s.height() + 1);
            diagonal.take(s.columns.len()).map(|pivot| 2.0 * pivot.ln()).sum()
        };
        self.pattern.supernodes.iter().map(of_supernode).sum()
    }

    pub fn solve<const W: usize>(&self, right: &mut [[f64; W]]) {
        let order = &self.pattern.order;
        let mut x: Vec<_> = order.iter().map(|&row| right[row as usize]).collect();
        vectorized(
            #[inline(always)]
            || {
                self.forward(&mut x);
                self.backward(&mut x);
            },
        );
        order.iter().zip(x).for_each(|(&row, value)| right[row as usize] = value);
    }

    #[inline(always)]
    fn forward<const W: usize>(&self, x: &mut [[f64; W]]) {
        for supernode in &self.pattern.supernodes {
            let Range { start, end } = supernode.columns;
            // A right-hand side with few entries leaves most supernodes untouched.
            if x[start..end].iter().all(|row| *row == [0.0; W]) {
                continue;
            }
            let columns = self.values[supernode.values.clone()].chunks_exact(supernode.height());
            for (j, column) in (start..end).zip(columns) {
                let (inside, below) = column[j - start..].split_at(end - j);
                let solved = scaled(x[j], 1.0 / inside[0]);
                x[j] = solved;
                for (row, &entry) in x[j + 1..end].iter_mut().zip(&inside[1..]) {
                    subtract_product(row, [entry; W], solved);
                }
                for (&row, &entry) in self.pattern.rows_below(supernode).iter().zip(below) {
                    subtract_product(&mut x[row as usize], [entry; W], solved);
                }
            }
        }
    }

    #[inline(always)]
    fn backward<const W: usize>(&self, x: &mut [[f64; W]]) {
        for supernode in self.pattern.supernodes.iter().rev() {
            let Range { start, end } = supernode.columns;
            let (rows, odd_row) = self.pattern.rows_below(supernode).as_chunks::<2>();
            let columns = self.values[supernode.values.clone()].chunks_exact(supernode.height());
            for (j, column) in (start..end).zip(columns).rev() {
                let (inside, below) = column[j - start..].split_at(end - j);
                // Two sums halve the chain of additions that each waits on the last.
                let (mut even, mut odd) = (x[j], [0.0; W]);
                for (&[a, b], &[left, right]) in rows.iter().zip(below.as_chunks::<2>().0) {
                    subtract_product(&mut even, [left; W], x[a as usize]);
                    subtract_product(&mut odd, [right; W], x[b as usize]);
                }
                if let (&[row], Some(&entry)) = (odd_row, below.last()) {
                    subtract_product(&mut even, [entry; W], x[row as usize]);
                }
                for (&row, &entry) in x[j + 1..end].iter().zip(&inside[1..]) {
                    subtract_product(&mut odd, [entry; W], row);
                }
                subtract_product(&mut even, [-1.0; W], odd);
                x[j] = scaled(even, 1.0 / inside[0]);
            }
        }
    }
}

#[inline(always)]
fn scaled<const W: usize>(mut row: [f64; W], factor: f64) -> [f64; W] {
    for entry in &mut row {
        *entry *= factor;
    }
    row
}
