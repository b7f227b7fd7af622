//! The rows of U_F at the nodes that report, laid out for the filter's inner loop.
//!
//! Sixteen sensors lie side by side, so a residual and its part of the update are plain vector
//! operations with no sum across a register. The layout is kept for as long as the same nodes
//! report.

use crate::Loss;
use gsp_core::numeric::check::LARGEST;
use gsp_core::numeric::simd::{LANES, Lanes, vectorized};
use gsp_core::{Band, Reading};
use pulp::{Arch, Simd, WithSimd};
use rayon::prelude::*;

const SIDE_BY_SIDE: usize = 2 * LANES;
/// Entries of U_F that are worth a thread's while.
const SHARE: usize = 1 << 18;
const TOGETHER: usize = 4;
const MOST_SHARES: usize = 16;

/// One frequency at sixteen sensors, on cache lines of its own.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(64))]
struct Slab([Lanes; 2]);

#[derive(Clone, Copy, Debug, Default)]
#[repr(align(64))]
struct Line(Lanes);

#[derive(Clone, Debug)]
pub(crate) struct Sensors {
    nodes: Vec<usize>,
    /// A slab for each frequency, for each sixteen sensors.
    slabs: Vec<Slab>,
    /// For each share of a frame and each frequency, the sum so far in each lane.
    sums: Vec<Line>,
    backwards: bool,
}

impl Sensors {
    /// Reserves room for every node, so that no frame allocates. Pages not used cost nothing.
    pub fn new(band: &Band) -> Self {
        let (nodes, width) = (band.node_count(), band.bandwidth());
        let slabs = Vec::with_capacity(nodes.div_ceil(SIDE_BY_SIDE) * width);
        Self {
            nodes: Vec::with_capacity(nodes),
            slabs,
            sums: vec![Line::default(); MOST_SHARES * width],
            backwards: false,
        }
    }

    /// Whether the frame reads the same nodes as the last, and has no value to refuse.
    pub fn fit(&self, readings: &[Reading]) -> bool {
        let sound = |sound, (reading, &node): (&Reading, &usize)| {
            sound & (reading.node == node) & (reading.value.abs() <= LARGEST)
        };
        readings.len() == self.nodes.len()
            && vectorized(
                #[inline(always)]
                || readings.iter().zip(&self.nodes).fold(true, sound),
            )
    }

    pub fn gather(&mut self, band: &Band, readings: &[Reading]) {
        self.nodes.clear();
        self.nodes.extend(readings.iter().map(|reading| reading.node));
        self.slabs
            .resize(readings.len().div_ceil(SIDE_BY_SIDE) * band.bandwidth(), Slab::default());
        let groups =
            self.slabs.par_chunks_mut(band.bandwidth()).zip(self.nodes.par_chunks(SIDE_BY_SIDE));
        groups.with_min_len(SHARE / (SIDE_BY_SIDE * band.bandwidth()) + 1).for_each(
            |(slabs, nodes)| {
                if nodes.len() < SIDE_BY_SIDE {
                    slabs.fill(Slab::default());
                }
                for (place, &node) in nodes.iter().enumerate() {
                    slabs
                        .iter_mut()
                        .zip(band.row(node))
                        .for_each(|(slab, &entry)| slab.0.as_flattened_mut()[place] = entry);
                }
            },
        );
    }

    /// Sets `gradient` to U_Fᵀ D φ(y − U_F s). The shares of the work do not depend on the threads.
    pub fn gradient(
        &mut self,
        readings: &[Reading],
        coefficients: &[f64],
        loss: Loss,
        unit: f64,
        gradient: &mut [f64],
    ) {
        // Each sweep starts where the last one ended, on the slabs that are still in the cache.
        self.backwards ^= true;
        let (width, backwards) = (coefficients.len(), self.backwards);
        let of_share = |(sums, (slabs, readings)): (&mut [Line], (&[Slab], &[Reading]))| {
            Arch::new().dispatch(Sweep {
                slabs,
                readings,
                coefficients,
                loss,
                unit,
                backwards,
                sums,
            });
        };
        let mut shares =
            (width * readings.len()).div_ceil(SHARE).next_power_of_two().min(MOST_SHARES);
        if shares == 1 {
            of_share((&mut self.sums[..width], (&self.slabs, readings)));
        } else {
            let groups = readings.len().div_ceil(SIDE_BY_SIDE * shares);
            let parts = self
                .slabs
                .par_chunks(groups * width)
                .zip(readings.par_chunks(groups * SIDE_BY_SIDE));
            shares = parts.len();
            self.sums.par_chunks_mut(width).zip(parts).for_each(of_share);
        }
        gradient.fill(0.0);
        for share in 0..shares {
            for (entry, Line(s)) in gradient.iter_mut().zip(&self.sums[share * width..]) {
                *entry += ((s[0] + s[4]) + (s[2] + s[6])) + ((s[1] + s[5]) + (s[3] + s[7]));
            }
        }
    }
}

/// One share of a frame.
struct Sweep<'a> {
    slabs: &'a [Slab],
    readings: &'a [Reading],
    coefficients: &'a [f64],
    loss: Loss,
    unit: f64,
    backwards: bool,
    sums: &'a mut [Line],
}

impl WithSimd for Sweep<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { slabs, readings, coefficients, loss, unit, backwards, sums } = self;
        let width = coefficients.len();
        // A narrow band takes several groups at a time, so that their exponentials overlap.
        let together = if width <= 64 { TOGETHER } else { 1 };
        let (turns, mut scores) =
            (readings.len().div_ceil(together * SIDE_BY_SIDE), [Slab::default().0; TOGETHER]);
        sums.fill(Line::default());
        for turn in 0..turns {
            let first = together * if backwards { turns - 1 - turn } else { turn };
            let readings = &readings[first * SIDE_BY_SIDE..];
            let scores = &mut scores[..together.min(readings.len().div_ceil(SIDE_BY_SIDE))];
            for (group, scores) in (first..).zip(&mut *scores) {
                let mut fitted = Slab::default().0;
                for (Slab([left, right]), &coefficient) in
                    slabs[group * width..].iter().zip(coefficients)
                {
                    add_product(simd, &mut fitted[0], left, &[coefficient; LANES]);
                    add_product(simd, &mut fitted[1], right, &[coefficient; LANES]);
                }
                *scores = fitted;
            }
            // A lane past the last reading has a row of zeros, so its score goes nowhere.
            let flat = scores.as_flattened_mut().as_flattened_mut();
            flat.iter_mut()
                .zip(readings)
                .for_each(|(score, reading)| *score = reading.value - *score);
            loss.score_all(flat, unit);
            for (group, &scores) in (first..).zip(&*scores) {
                for (Slab([left, right]), Line(sums)) in
                    slabs[group * width..].iter().zip(&mut *sums)
                {
                    add_product(simd, sums, left, &scores[0]);
                    add_product(simd, sums, right, &scores[1]);
                }
            }
        }
    }
}

#[inline(always)]
fn add_product<S: Simd>(simd: S, target: &mut Lanes, left: &Lanes, right: &Lanes) {
    let (left, right) = (S::as_simd_f64s(left).0, S::as_simd_f64s(right).0);
    for (k, target) in S::as_mut_simd_f64s(target).0.iter_mut().enumerate() {
        *target = simd.mul_add_e_f64s(left[k], right[k], *target);
    }
}
