//! Selected inversion: the entries of Σ = A⁻¹ on the pattern of A's factor, by Takahashi's
//! recurrence. For a supernode with columns J and rows R below them, last supernode first,
//!
//! ```text
//! Y = L_RJ L_JJ⁻¹      Σ_RJ = −Σ_RR Y      Σ_JJ = (L_JJ L_JJᵀ)⁻¹ − Yᵀ Σ_RJ
//! ```
//!
//! Every entry of Σ_RR lies on the pattern of a later supernode. The cost is about twice the
//! factor's.

use super::cholesky::{Factor, Pattern};
use crate::numeric::dense::{add_product, invert_lower, product};
use faer::{MatMut, MatRef, reborrow::*};

pub(super) fn diagonal(factor: &Factor) -> Vec<f64> {
    let pattern = &*factor.pattern;
    let owners: Vec<usize> = (pattern.supernodes.iter().enumerate())
        .flat_map(|(index, supernode)| supernode.columns.clone().map(move |_| index))
        .collect();
    // Minus zero has the pages written at once, which is cheaper than reading them first.
    let (mut inverse, mut diagonal) = (vec![-0.0; factor.values.len()], vec![0.0; owners.len()]);
    let mut gathered = Vec::new();
    for supernode in pattern.supernodes.iter().rev() {
        let (height, width) = (supernode.height(), supernode.columns.len());
        let rows = pattern.rows_below(supernode);
        gather(pattern, &owners, &inverse, rows, &mut gathered);
        let among_rows = MatRef::from_column_major_slice(&gathered, rows.len(), rows.len());

        let block = MatRef::from_column_major_slice(
            &factor.values[supernode.values.clone()],
            height,
            width,
        );
        let (top, below) = block.split_at_row(width);
        let top_inverse = invert_lower(top);
        let y = product(below, top_inverse.as_ref());

        let result = MatMut::from_column_major_slice_mut(
            &mut inverse[supernode.values.clone()],
            height,
            width,
        );
        let (mut own, mut shared) = result.split_at_row_mut(width);
        add_product(shared.rb_mut(), -1.0, among_rows, y.as_ref());
        add_product(own.rb_mut(), 1.0, top_inverse.transpose(), top_inverse.as_ref());
        add_product(own.rb_mut(), -1.0, y.transpose(), shared.rb());
        for (j, column) in supernode.columns.clone().enumerate() {
            diagonal[pattern.order[column] as usize] = own[(j, j)];
        }
    }
    diagonal
}

/// Collects Σ_RR from the supernodes that own the columns R.
fn gather(pattern: &Pattern, owners: &[usize], inverse: &[f64], rows: &[u32], into: &mut Vec<f64>) {
    let size = rows.len();
    into.resize(size * size, 0.0);
    let (mut places, mut first) = (vec![0; size], 0);
    while first < size {
        let owner = &pattern.supernodes[owners[rows[first] as usize]];
        let inside =
            first + rows[first..].partition_point(|&row| (row as usize) < owner.columns.end);
        (first..inside).for_each(|i| places[i] = rows[i] as usize - owner.columns.start);
        let (below, mut cursor) = (pattern.rows_below(owner), 0);
        for i in inside..size {
            while below[cursor] < rows[i] {
                cursor += 1;
            }
            places[i] = owner.columns.len() + cursor;
        }
        for j in first..inside {
            let column = &inverse[owner.values.start + places[j] * owner.height()..];
            for i in j..size {
                (into[j * size + i], into[i * size + j]) = (column[places[i]], column[places[i]]);
            }
        }
        first = inside;
    }
}
