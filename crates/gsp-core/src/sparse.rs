//! Symmetric sparse matrices in compressed rows.

use crate::Error;
use crate::numeric::check;
use faer::Mat;
use faer::sparse::{SparseColMatRef, SymbolicSparseColMatRef};
use rayon::prelude::*;

/// A symmetric sparse matrix: a Laplacian, or a polynomial in one. Both triangles are stored.
#[derive(Clone, Debug, PartialEq)]
pub struct SparseMatrix {
    starts: Vec<u32>,
    columns: Vec<u32>,
    values: Vec<f64>,
}

impl SparseMatrix {
    /// Takes rows whose entries ascend by column.
    pub(crate) fn from_rows<Row>(rows: impl Iterator<Item = Row>) -> Self
    where
        Row: IntoIterator<Item = (usize, f64)>,
    {
        let mut matrix = Self { starts: vec![0], columns: Vec::new(), values: Vec::new() };
        for row in rows {
            row.into_iter().for_each(|(column, value)| {
                matrix.columns.push(column as u32);
                matrix.values.push(value);
            });
            matrix.starts.push(matrix.columns.len() as u32);
        }
        matrix
    }

    /// Zeros at each of `pairs` and its mirror image, once however often it is listed.
    pub(crate) fn with_pattern(size: usize, pairs: &[(u32, u32)]) -> Result<Self, Error> {
        check::memory(5.0 * pairs.len() as f64, || format!("a graph of {} edges", pairs.len()))?;
        let mut starts = vec![0u32; size + 1];
        for &(i, j) in pairs {
            starts[i as usize + 1] += 1;
            starts[j as usize + 1] += 1;
        }
        (0..size).for_each(|i| starts[i + 1] += starts[i]);
        let (mut next, mut unsorted) = (starts.clone(), vec![0; 2 * pairs.len()]);
        let put = |entries: &mut [u32], next: &mut [u32], row: u32, column: u32| {
            entries[next[row as usize] as usize] = column;
            next[row as usize] += 1;
        };
        for &(i, j) in pairs {
            put(&mut unsorted, &mut next, i, j);
            put(&mut unsorted, &mut next, j, i);
        }
        // Transposing a symmetric pattern sorts its rows.
        let mut columns = vec![0; unsorted.len()];
        next.copy_from_slice(&starts);
        for i in 0..size {
            unsorted[starts[i] as usize..starts[i + 1] as usize]
                .iter()
                .for_each(|&j| put(&mut columns, &mut next, j, i as u32));
        }
        let mut kept = 0;
        for (start, &end) in starts[..size].iter_mut().zip(&next) {
            let mut last = u32::MAX;
            for place in std::mem::replace(start, kept as u32) as usize..end as usize {
                let column = columns[place];
                columns[kept] = column;
                kept += usize::from(std::mem::replace(&mut last, column) != column);
            }
        }
        starts[size] = kept as u32;
        columns.truncate(kept);
        columns.shrink_to_fit();
        Ok(Self { starts, columns, values: vec![0.0; kept] })
    }

    /// An entry that is stored.
    pub(crate) fn entry_mut(&mut self, row: u32, column: u32) -> &mut f64 {
        let span = self.starts[row as usize] as usize..self.starts[row as usize + 1] as usize;
        &mut self.values[span.start + self.columns[span].partition_point(|&other| other < column)]
    }

    /// Replaces each entry with `entry(row, column, value)`.
    pub(crate) fn update(&mut self, entry: impl Fn(usize, usize, f64) -> f64 + Sync) {
        const ROWS: usize = 512;
        let (starts, size, mut rest) = (&self.starts, self.starts.len() - 1, &mut self.values[..]);
        let block = |first: usize| {
            (
                first,
                rest.split_off_mut(..(starts[size.min(first + ROWS)] - starts[first]) as usize)
                    .unwrap_or_default(),
            )
        };
        (0..size).step_by(ROWS).map(block).collect::<Vec<_>>().into_par_iter().for_each(
            |(first, values)| {
                for i in first..size.min(first + ROWS) {
                    for place in starts[i] as usize..starts[i + 1] as usize {
                        let value = &mut values[place - starts[first] as usize];
                        *value = entry(i, self.columns[place] as usize, *value);
                    }
                }
            },
        );
    }

    pub(crate) fn values(&self) -> &[f64] {
        &self.values
    }

    /// The number of rows, and of columns.
    pub fn size(&self) -> usize {
        self.starts.len() - 1
    }

    /// The number of entries stored.
    pub fn entry_count(&self) -> usize {
        self.values.len()
    }

    /// The stored `(column, value)` entries of a row, ascending.
    ///
    /// # Panics
    /// If there is no such row.
    #[inline(always)]
    pub fn row(&self, row: usize) -> impl ExactSizeIterator<Item = (usize, f64)> {
        let span = self.starts[row] as usize..self.starts[row + 1] as usize;
        self.columns[span.clone()].iter().zip(&self.values[span]).map(|(&j, &a)| (j as usize, a))
    }

    /// The diagonal.
    pub fn diagonal(&self) -> Vec<f64> {
        (0..self.size()).map(|i| self.entry(i, i)).collect()
    }

    /// One entry; zero if it is not stored.
    ///
    /// # Panics
    /// If there is no such row.
    #[inline]
    pub fn entry(&self, row: usize, column: usize) -> f64 {
        let span = self.starts[row] as usize..self.starts[row + 1] as usize;
        self.columns[span.clone()]
            .binary_search(&(column as u32))
            .map_or(0.0, |place| self.values[span.start + place])
    }

    /// Gershgorin's upper bound on the eigenvalues.
    pub fn eigenvalue_bound(&self) -> f64 {
        (0..self.size()).map(|i| self.row(i).map(|(_, a)| a.abs()).sum()).fold(0.0, f64::max)
    }

    /// The product with a signal.
    pub fn apply(&self, signal: &[f64]) -> Result<Vec<f64>, Error> {
        check::length("the signal", signal.len(), self.size())?;
        Ok((0..self.size()).map(|i| self.row_times(i, signal)).collect())
    }

    #[inline(always)]
    pub(crate) fn row_times(&self, row: usize, signal: &[f64]) -> f64 {
        self.row(row).map(|(j, value)| value * signal[j]).sum()
    }

    /// The matrix with the same pattern whose entries are `entry(row, column, value)`, which must
    /// treat row and column alike.
    #[doc(hidden)]
    pub fn map(&self, entry: impl Fn(usize, usize, f64) -> f64 + Sync) -> Self {
        let mut mapped = self.clone();
        mapped.update(entry);
        mapped
    }

    /// `factor` times the matrix, with `shift(i)` added to diagonal entry i.
    pub fn shifted(&self, factor: f64, shift: impl Fn(usize) -> f64 + Sync) -> Self {
        self.map(|i, j, value| factor * value + if i == j { shift(i) } else { 0.0 })
    }

    /// An integer power, up to the 64th. One that would not fit in memory is refused.
    pub fn power(&self, exponent: usize) -> Result<Self, Error> {
        check::count("the exponent", exponent, 0, 64)?;
        if exponent == 0 {
            return Ok(Self::from_rows((0..self.size()).map(|i| [(i, 1.0)])));
        }
        (1..exponent).try_fold(self.clone(), |power, _| power.times(self))
    }

    /// The product with a matrix that commutes with this one.
    fn times(&self, other: &Self) -> Result<Self, Error> {
        let reach =
            |i| self.row(i).map(|(k, _)| other.row(k).len()).sum::<usize>().min(self.size());
        let entries: usize = (0..self.size()).map(reach).sum();
        check::memory(1.5 * entries as f64, || "this power of the Laplacian".into())?;
        let (mut sums, mut last_row) = (vec![0.0; self.size()], vec![usize::MAX; self.size()]);
        Ok(Self::from_rows((0..self.size()).map(|i| {
            let mut row = Vec::with_capacity(reach(i));
            for (k, left) in self.row(i) {
                for (j, right) in other.row(k) {
                    if std::mem::replace(&mut last_row[j], i) != i {
                        row.push((j, 0.0));
                    }
                    sums[j] += left * right;
                }
            }
            row.sort_unstable_by_key(|entry| entry.0);
            row.iter_mut().for_each(|(j, value)| *value = std::mem::take(&mut sums[*j]));
            row
        })))
    }

    pub(crate) fn to_dense(&self) -> Mat<f64> {
        let mut dense = Mat::zeros(self.size(), self.size());
        (0..self.size()).for_each(|i| self.row(i).for_each(|(j, value)| dense[(j, i)] = value));
        dense
    }

    pub(crate) fn as_faer(&self) -> SparseColMatRef<'_, u32, f64> {
        let size = self.size();
        let pattern =
            SymbolicSparseColMatRef::new_checked(size, size, &self.starts, None, &self.columns);
        SparseColMatRef::new(pattern, &self.values)
    }

    /// A checksum of where the entries are.
    pub(crate) fn pattern_checksum(&self) -> u64 {
        let mix =
            |hash: u64, &index: &u32| (hash ^ u64::from(index)).wrapping_mul(0x0100_0000_01b3);
        self.starts.iter().chain(&self.columns).fold(0, mix)
    }
}
