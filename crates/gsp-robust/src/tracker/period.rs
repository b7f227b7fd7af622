//! The length of a stream's cycle: the shortest lag at which the autocorrelation of the network's
//! moves, having turned negative, comes back to near its highest. O(longest period) a step.

use gsp_core::numeric::simd::{add_scaled, vectorized};

/// A day of minutes, and a little more.
const LONGEST: usize = 1500;
/// The steps between two searches.
const SEARCH_EVERY: f64 = 8.0;
/// The standard errors by which a peak must stand above zero. Each lag is a chance to err.
const STANDARD_ERRORS: f64 = 4.0;
/// A peak this near to the highest is the period, and the highest one of its multiples.
const NEAR_HIGHEST: f64 = 0.7;
/// Old steps fade by this factor at each search: a memory of some five of the longest periods.
const KEPT: f64 = 0.999;

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Period {
    /// The latest moves, newest first.
    pub moves: Vec<f64>,
    /// The sum of their products at each lag.
    pub products: Vec<f64>,
    pub steps: f64,
}

impl Period {
    /// Takes in the network's move in one step, and now and then tells the period.
    pub fn record(&mut self, moved: f64) -> Option<usize> {
        self.moves.truncate(LONGEST);
        self.moves.insert(0, moved);
        self.products.resize(self.moves.len(), 0.0);
        vectorized(
            #[inline(always)]
            || add_scaled(&mut self.products, moved, &self.moves),
        );
        self.steps += 1.0;
        if self.steps % SEARCH_EVERY != 0.0 {
            return None;
        }
        for product in &mut self.products {
            *product *= KEPT;
        }
        self.search()
    }

    fn search(&self) -> Option<usize> {
        let products = &self.products[..self.products.len().min(self.steps as usize / 2 + 2)];
        let turn = products.iter().position(|&product| product < 0.0)?;
        let highest = products[turn..].iter().copied().fold(0.0, f64::max);
        let remembered = self.steps.min(SEARCH_EVERY / (1.0 - KEPT));
        if highest <= STANDARD_ERRORS * products[0] / remembered.sqrt() {
            return None;
        }
        let start = turn + products[turn..].iter().position(|&it| it >= NEAR_HIGHEST * highest)?;
        // The peak is the highest point before the correlation turns negative again.
        let length = products[start..].iter().position(|&product| product < 0.0)?;
        (start..start + length).max_by(|&a, &b| products[a].total_cmp(&products[b]))
    }
}
