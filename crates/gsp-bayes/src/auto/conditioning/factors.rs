//! Exact evidence for many hypotheses, on readings that come one at a time.
//!
//! The factor of A and the whitened columns gain a row with each new site, in O(m²), so they are
//! kept from one fit to the next for the hypotheses that the search keeps returning to. They make a
//! fit faster and change nothing else.

use super::exact::Factor;
use super::summary::Summary;
use crate::auto::covariance::{Covariance, Shape};
use crate::auto::packed::Packed;
use faer::{Mat, MatRef};
use foldhash::HashMap;
use gsp_core::numeric::simd::{add_scaled, dot, vectorized};
use std::sync::Arc;

/// A factor is dropped after this many searches without use.
const PATIENCE: usize = 8;
/// A blocked factorisation is faster than adding more rows than this, plus an eighth of all.
const MOST_ADDED: usize = 8;

/// Tells apart the matrices A of one search: the shape, and the steps that decide D.
pub(in crate::auto) type Key = (Shape, [i8; 3]);

#[derive(Clone, Default)]
pub(in crate::auto) struct Factors {
    read: Vec<usize>,
    entries: HashMap<Key, Entry>,
}

#[derive(Clone, Default)]
pub(super) struct Entry {
    factor: Arc<Packed>,
    /// The D that was factored.
    noise: Vec<f64>,
    /// L⁻¹ X by rows.
    whitened: Vec<f64>,
    /// The last y, and L⁻¹ y. Unlike X, all of y changes with the transform.
    values: Vec<f64>,
    whitened_values: Vec<f64>,
    /// Of A and X, with room for y.
    summary: Summary,
    idle: usize,
}

impl Factors {
    /// Keeps what other sites leave valid.
    pub(super) fn move_to(&mut self, read: &[usize]) {
        let shared = common_length(&self.read, read);
        self.entries.retain(|_, entry| {
            entry.noise.truncate(shared);
            entry.idle += 1;
            entry.idle <= PATIENCE && shared > 0
        });
        self.read = read.to_vec();
    }

    pub(super) fn take(&mut self, key: Key) -> Entry {
        self.entries.remove(&key).unwrap_or_default()
    }

    pub(super) fn put(&mut self, key: Key, entry: Entry) {
        self.entries.insert(key, entry);
    }

    /// The factor of A, if the latest search has used it.
    pub(super) fn current(&self, key: Key) -> Option<Arc<Packed>> {
        self.entries.get(&key).filter(|entry| entry.idle == 0).map(|entry| entry.factor.clone())
    }
}

fn common_length<T: PartialEq>(old: &[T], new: &[T]) -> usize {
    old.iter().zip(new).take_while(|(old, new)| old == new).count()
}

/// The rows of K_SS, each computed at most once for all the hypotheses of one shape.
pub(super) struct Rows<'a> {
    covariance: &'a Covariance,
    read: &'a [usize],
    /// The last columns of K_SS.
    known: Mat<f64>,
}

impl<'a> Rows<'a> {
    pub fn new(covariance: &'a Covariance, read: &'a [usize]) -> Self {
        Self { covariance, read, known: Mat::new() }
    }

    /// The columns from `first` on.
    fn from(&mut self, first: usize) -> MatRef<'_, f64> {
        let wanted = self.read.len() - first;
        if self.known.ncols() < wanted {
            self.known = self.covariance.block(self.read, &self.read[first..]);
        }
        self.known.subcols(self.known.ncols() - wanted, wanted)
    }
}

impl Entry {
    /// The summary of [X y]; None if A cannot be factored.
    pub fn catch_up(
        &mut self,
        rows: &mut Rows,
        noise: Vec<f64>,
        columns: MatRef<f64>,
    ) -> Option<Summary> {
        let (count, width) = (columns.nrows(), columns.ncols() - 1);
        let features = columns.subcols(0, width);
        let mut kept = common_length(&self.noise, &noise);
        if count - kept > MOST_ADDED + count / 8 {
            kept = 0;
        }
        // Nothing is valid until all is.
        self.noise.clear();
        self.values.truncate(kept);
        let mut summed = kept;
        if kept == 0 || kept < self.factor.size() {
            self.summary = Summary::empty(width + 1);
            summed = 0;
        }
        if kept == 0 && count > MOST_ADDED {
            self.start_afresh(rows.from(0), &noise, features)?;
        } else {
            self.append(kept, rows.from(kept), &noise, features)?;
        }
        self.summary.log_determinant += self.factor.log_determinant(summed);
        self.noise = noise;
        self.idle = 0;
        self.whiten_values(columns.col(width).iter().copied().collect());
        vectorized(
            #[inline(always)]
            || self.sum_from(summed, width),
        );
        Some(self.summary.clone())
    }

    fn start_afresh(
        &mut self,
        covariance: MatRef<f64>,
        noise: &[f64],
        features: MatRef<f64>,
    ) -> Option<()> {
        let factor = Factor::new(covariance.to_owned(), noise).ok()?;
        let whitened = factor.whiten(features);
        self.factor = Arc::new(Packed::from_lower(factor.lower()));
        self.whitened = whitened.row_iter().flat_map(|row| row.iter().copied()).collect();
        Some(())
    }

    /// Adds the sites from `first` on, whose `columns` of K_SS are given.
    fn append(
        &mut self,
        first: usize,
        columns: MatRef<f64>,
        noise: &[f64],
        features: MatRef<f64>,
    ) -> Option<()> {
        let width = features.ncols();
        let factor = Arc::make_mut(&mut self.factor);
        factor.truncate(first);
        self.whitened.truncate(first * width);
        for (site, column) in (first..).zip(columns.col_iter()) {
            let mut row: Vec<f64> = column.iter().take(site + 1).copied().collect();
            row[site] += noise[site];
            factor.push(&mut row)?;
            self.whitened.extend(features.row(site).iter());
            let (earlier, own) = self.whitened.split_at_mut(site * width);
            for (entry, other) in row.iter().zip(earlier.chunks_exact(width)) {
                add_scaled(own, -entry, other);
            }
            for entry in own {
                *entry /= row[site];
            }
        }
        Some(())
    }

    fn whiten_values(&mut self, values: Vec<f64>) {
        let known = common_length(&self.values, &values);
        self.whitened_values.truncate(known);
        self.whitened_values.extend(&values[known..]);
        self.factor.forward(&mut self.whitened_values, known);
        self.values = values;
    }

    /// Adds the rows of X from `first` on to the summary, and all of y anew.
    #[inline(always)]
    fn sum_from(&mut self, first: usize, width: usize) {
        for row in self.whitened.chunks_exact(width).skip(first) {
            self.summary.add(row);
        }
        let last = self.summary.row_mut(width);
        last.fill(0.0);
        for (row, &value) in self.whitened.chunks_exact(width).zip(&self.whitened_values) {
            add_scaled(last, value, row);
        }
        last[width] = dot(&self.whitened_values, &self.whitened_values);
    }
}
