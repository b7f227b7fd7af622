//! Evaluating many hypotheses on data that grow by a reading at a time.
//!
//! The factor of A and the whitened columns gain one row with each new site, in O(m²), so they are
//! kept from one fit to the next for the hypotheses that the search keeps returning to.

use super::local::Sequence;
use super::precision::Precision;
use super::{MOST_EXACT, Summary, exact};
use crate::auto::data::{Data, Site};
use crate::auto::field::{Field, Kernel};
use crate::auto::hypothesis::{Hypothesis, PATTERNS};
use faer::{Mat, MatRef};
use foldhash::HashMap;
use gsp_core::numeric::dense;
use gsp_core::numeric::simd::{add_scaled, dot, vectorized};
use rayon::prelude::*;
use std::sync::Arc;

/// A factor is dropped after this many fits without use.
const PATIENCE: usize = 6;

#[derive(Clone, Default)]
pub(in crate::auto) struct Factors {
    sites: Vec<Site>,
    entries: HashMap<Hypothesis, Entry>,
    sequence: Option<Arc<Sequence>>,
}

#[derive(Clone, Default)]
struct Entry {
    /// L by rows, without the zeros.
    packed: Vec<f64>,
    /// L⁻¹ Z by rows.
    whitened: Vec<f64>,
    /// How many rows still belong to the data.
    valid: usize,
    summary: Option<Summary>,
    idle: usize,
}

impl Factors {
    /// Keeps what the new data leave valid.
    pub fn retarget(&mut self, data: &Data) {
        let shared = self.sites.iter().zip(&data.sites).take_while(|(old, new)| old == new).count();
        self.entries.retain(|_, entry| {
            (entry.valid, entry.idle) = (entry.valid.min(shared), entry.idle + 1);
            entry.idle <= PATIENCE && entry.valid > 0 && data.sites.len() <= MOST_EXACT
        });
        (self.sites, self.sequence) = (data.sites.clone(), None);
    }

    /// `judge` of each hypothesis's summary; None where A cannot be factored.
    pub fn evaluate<T>(
        &mut self,
        field: &mut Field,
        data: &Data,
        columns: MatRef<f64>,
        hypotheses: &[Hypothesis],
        judge: impl Fn(&Summary, Hypothesis) -> Option<T>,
    ) -> Vec<Option<T>> {
        let count = data.sites.len();
        let mut stale: Vec<(Hypothesis, Entry)> = Vec::new();
        for &hypothesis in hypotheses {
            let current = self.entries.get(&key(hypothesis)).is_some_and(|entry| entry.idle == 0);
            let queued = stale.iter().any(|(other, _)| key(*other) == key(hypothesis));
            if !current && !queued && super::prepare(field, hypothesis, data).is_ok() {
                stale.push((hypothesis, self.entries.remove(&key(hypothesis)).unwrap_or_default()));
            }
        }
        if let (Field::Matern(matern), None, true) = (&*field, &self.sequence, count > MOST_EXACT) {
            self.sequence = Some(Arc::new(Sequence::for_evidence(matern, &data.nodes)));
        }
        let (field, sequence) = (&*field, self.sequence.as_deref());
        let refresh = |(hypothesis, entry): &mut (Hypothesis, Entry)| {
            let (shape, noise) = (hypothesis.shape(), || data.variances(*hypothesis));
            entry.summary = match (field, sequence) {
                (_, Some(sequence)) => {
                    Some(sequence.summary(Kernel::new(shape), &noise(), columns))
                }
                (Field::Sparse(field), _) if count > MOST_EXACT => {
                    Precision::new(field, shape, &data.nodes, noise())
                        .ok()
                        .map(|p| p.summary(columns))
                }
                _ => entry.catch_up(field, *hypothesis, data, columns),
            };
            (entry.valid, entry.idle) = (if entry.summary.is_some() { count } else { 0 }, 0);
        };
        // A large graph's factors are few at a time, for memory; each then has its own threads.
        let least = if field.is_cheap() { 1 + 2000 / (count * count + 1) } else { stale.len() / 2 };
        stale.par_iter_mut().with_min_len(least.max(1)).for_each(refresh);
        for (hypothesis, entry) in stale {
            self.entries.insert(key(hypothesis), entry);
        }
        let judged = |&hypothesis: &Hypothesis| {
            judge(
                self.entries
                    .get(&key(hypothesis))
                    .filter(|entry| entry.idle == 0)?
                    .summary
                    .as_ref()?,
                hypothesis,
            )
        };
        hypotheses.iter().map(judged).collect()
    }

    /// The factor of A, if it is at hand.
    pub(super) fn lower(&self, hypothesis: Hypothesis, data: &Data) -> Option<Mat<f64>> {
        let size = data.sites.len();
        let entry = self
            .entries
            .get(&key(hypothesis))
            .filter(|entry| entry.valid == size && self.sites == data.sites)?;
        let mut upper = Mat::zeros(size, size);
        (0..size).for_each(|i| {
            upper.col_as_slice_mut(i)[..=i].copy_from_slice(&entry.packed[row_start(i)..][..=i])
        });
        Some(upper.transpose().to_owned())
    }
}

/// Hypotheses that differ only in the slopes' variances share A.
fn key(mut hypothesis: Hypothesis) -> Hypothesis {
    hypothesis.0[PATTERNS..].fill(0);
    hypothesis
}

fn row_start(row: usize) -> usize {
    row * (row + 1) / 2
}

impl Entry {
    fn catch_up(
        &mut self,
        field: &Field,
        hypothesis: Hypothesis,
        data: &Data,
        columns: MatRef<f64>,
    ) -> Option<Summary> {
        let (count, width) = columns.shape();
        // Row by row is slower than a blocked factorisation once many rows are missing.
        let kept = if count - self.valid > 8 + count / 8 { 0 } else { self.valid };
        let mut summary =
            self.summary.take().filter(|summary| summary.terms == kept).unwrap_or_default();
        self.packed.truncate(row_start(kept));
        self.whitened.truncate(kept * width);
        if kept == 0 && count > 8 {
            let lower =
                exact::factor(field, hypothesis.shape(), &data.nodes, &data.variances(hypothesis))?;
            let mut whitened = columns.to_owned();
            dense::forward(lower.as_ref(), whitened.as_mut());
            for i in 0..count {
                self.packed.extend(lower.row(i).subcols(0, i + 1).iter());
                self.whitened.extend(whitened.row(i).iter());
            }
        } else {
            (kept..count)
                .try_for_each(|site| self.append(field, hypothesis, data, site, columns))?;
        }
        summary.gram.resize(width * width, 0.0);
        for i in summary.terms..count {
            summary.add(self.packed[row_start(i) + i], &self.whitened[i * width..][..width]);
        }
        Some(summary)
    }

    fn append(
        &mut self,
        field: &Field,
        hypothesis: Hypothesis,
        data: &Data,
        site: usize,
        columns: MatRef<f64>,
    ) -> Option<()> {
        let (nodes, width) = (&data.nodes[..=site], columns.ncols());
        self.packed.extend(field.block(hypothesis.shape(), nodes, &nodes[site..]).col_as_slice(0));
        self.whitened.extend(columns.row(site).iter());
        let (earlier, row) = self.packed.split_at_mut(row_start(site));
        let (whitened, values) = self.whitened.split_at_mut(site * width);
        vectorized(
            #[inline(always)]
            || {
                for j in 0..site {
                    let above = &earlier[row_start(j)..][..=j];
                    row[j] = (row[j] - dot(&above[..j], &row[..j])) * above[j].recip();
                    add_scaled(values, -row[j], &whitened[j * width..][..width]);
                }
                let pivot = row[site] + data.sites[site].variance(hypothesis)
                    - dot(&row[..site], &row[..site]);
                row[site] = pivot.sqrt();
                values.iter_mut().for_each(|value| *value /= row[site]);
                (pivot > 0.0).then_some(())
            },
        )
    }
}

impl Summary {
    /// Takes in a site, given its deviation and its whitened row.
    pub(super) fn add(&mut self, deviation: f64, whitened: &[f64]) {
        for (i, row) in self.gram.chunks_exact_mut(whitened.len()).enumerate() {
            add_scaled(&mut row[..=i], whitened[i], whitened);
        }
        self.log_determinant += 2.0 * deviation.ln();
        self.terms += 1;
    }
}
