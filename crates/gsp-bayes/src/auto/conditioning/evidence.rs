//! Summaries of one set of sites under many covariances.

use super::exact::Exact;
use super::factors::{Entry, Factors, Key, Rows};
use super::precision::Precision;
use super::summary::Summary;
use super::vecchia::Vecchia;
use super::way::is_exact;
use crate::Error;
use crate::auto::covariance::{Covariance, Family, Shape};
use crate::auto::packed::Packed;
use faer::MatRef;
use rayon::prelude::*;
use std::sync::Arc;

/// A thread is worth waking for about this many entries of A.
const LEAST_WORK: usize = 2000;

pub(in crate::auto) struct Evidence<'a> {
    family: &'a Family,
    read: &'a [usize],
    factors: &'a mut Factors,
    vecchia: Option<Vecchia>,
}

/// One matrix A to summarise.
struct Job {
    key: Key,
    entry: Entry,
    summary: Option<Summary>,
}

impl<'a> Evidence<'a> {
    pub fn new(family: &'a Family, read: &'a [usize], factors: &'a mut Factors) -> Self {
        factors.move_to(if is_exact(read.len()) { read } else { &[] });
        let vecchia = match family {
            Family::Matern(positions) if !is_exact(read.len()) => {
                Some(Vecchia::new(positions, read))
            }
            _ => None,
        };
        Self { family, read, factors, vecchia }
    }

    /// The sites whose densities a summary multiplies: all, or a sample of very many.
    pub fn terms(&self) -> Vec<usize> {
        match &self.vecchia {
            Some(vecchia) => vecchia.sites.clone(),
            None => (0..self.read.len()).collect(),
        }
    }

    /// The summary of [X y] under each of `keys`; None where A cannot be factored.
    pub fn summaries(
        &mut self,
        mut keys: Vec<Key>,
        noise: impl Fn(Key) -> Vec<f64> + Sync,
        columns: MatRef<f64>,
    ) -> Vec<(Key, Option<Summary>)> {
        keys.sort_unstable();
        keys.dedup();
        let job = |key| Job { key, entry: self.factors.take(key), summary: None };
        let mut jobs: Vec<Job> = keys.into_iter().map(job).collect();
        let of_shape = |jobs: &mut &mut [Job]| {
            let Ok(covariance) = self.family.covariance(jobs[0].key.0) else { return };
            let mut rows = Rows::new(&covariance, self.read);
            for Job { key, entry, summary } in jobs.iter_mut() {
                *summary = if is_exact(self.read.len()) {
                    entry.catch_up(&mut rows, noise(*key), columns)
                } else {
                    self.summary(key.0, noise(*key), None, columns).ok()
                };
            }
        };
        let mut shapes: Vec<&mut [Job]> = jobs.chunk_by_mut(|a, b| a.key.0 == b.key.0).collect();
        // A large graph's factors are two at a time, for memory; each then has its own threads.
        let together = match self.family.is_cheap() {
            true => 1 + LEAST_WORK / (self.read.len().pow(2) + 1),
            false => shapes.len().div_ceil(2).max(1),
        };
        shapes.par_chunks_mut(together).for_each(|shapes| shapes.iter_mut().for_each(of_shape));

        let keep = |Job { key, entry, summary }| {
            if is_exact(self.read.len()) && summary.is_some() {
                self.factors.put(key, entry);
            }
            (key, summary)
        };
        jobs.into_iter().map(keep).collect()
    }

    /// The summary of any columns under one shape. `factor` is that of A if it is at hand.
    pub fn summary(
        &self,
        shape: Shape,
        noise: Vec<f64>,
        factor: Option<&Packed>,
        columns: MatRef<f64>,
    ) -> Result<Summary, Error> {
        match (self.family.covariance(shape)?, &self.vecchia) {
            (Covariance::Matern(matern), Some(vecchia)) => {
                vecchia.summary(matern.kernel, &noise, columns)
            }
            (Covariance::Operator(operator), _) if !is_exact(self.read.len()) => {
                Ok(Precision::new(operator, self.read, noise)?.summary(columns))
            }
            (covariance, _) => {
                Ok(Exact::new(covariance, self.read, &noise, factor)?.summary(columns))
            }
        }
    }

    /// The factor of A, if a summary has left one.
    pub fn factor(&self, key: Key) -> Option<Arc<Packed>> {
        self.factors.current(key)
    }
}
