//! How many candidates a shortlist has, and which.

use super::outline::{Outline, draw_by_merit};
use super::outlook::Outlook;
use crate::Error;
use crate::auto::conditioning::is_exact;
use crate::auto::fitted::Fitted;
use crate::planning::{Planner, Shortlist};

const FEWEST_CANDIDATES: usize = 256;
/// With few readings: the most candidates, how many there are for two sites, and how many picks a
/// shortlist is good for beyond the number of sites.
const MOST_STANDING_IN: usize = 2048;
const CANDIDATES_FOR_TWO_SITES: usize = 5;
const FIRST_PICKS: usize = 100;
/// With many readings: the most candidates, how many there are for each pick, and the most entries
/// of their covariances with every node, which yield to the fewest candidates that are any use.
const MOST_DRAWN: usize = 1024;
const CANDIDATES_FOR_A_PICK: usize = 4;
const MOST_ENTRIES: usize = 32_000_000;
const FEWEST_DRAWN: usize = 16;
/// The nodes around peaks that are candidates in any case.
const DOUBTED_CANDIDATES: usize = 16;

impl Planner for Fitted {
    fn variances(&self, pending: &[usize]) -> Result<Vec<f64>, Error> {
        Outlook::new(self, pending)?.variances()
    }

    fn shortlist(
        &self,
        pending: &[usize],
        costs: &[f64],
        wanted: usize,
        only: Option<usize>,
    ) -> Result<Shortlist, Error> {
        let outlook = Outlook::new(self, pending)?;
        let (mut outline, mut picks) = match (is_exact(outlook.sites()), only) {
            (true, _) => {
                let picks = wanted.min(FIRST_PICKS + outlook.sites());
                let size =
                    (CANDIDATES_FOR_TWO_SITES * (outlook.sites() + picks) / 2).next_power_of_two();
                let size = size.clamp(FEWEST_CANDIDATES, MOST_STANDING_IN);
                (Outline::of(&self.mixture.prior.family, size, costs), picks)
            }
            (false, Some(_)) => (Outline::everywhere(Vec::new(), costs.len()), 1),
            (false, None) => drawn(&outlook, costs, wanted)?,
        };
        match only {
            Some(node) => {
                outline.narrow_to(node);
                picks = 1;
            }
            None => outline.add_candidates(outlook.most_doubted(costs, DOUBTED_CANDIDATES)),
        }
        outlook.shortlist(&outline, costs, picks)
    }
}

/// Candidates from where the variance is high, and how many picks they are good for.
fn drawn(outlook: &Outlook, costs: &[f64], wanted: usize) -> Result<(Outline, usize), Error> {
    let size = (CANDIDATES_FOR_A_PICK * wanted).clamp(FEWEST_CANDIDATES, MOST_DRAWN);
    let size = size.min(MOST_ENTRIES / costs.len()).max(FEWEST_DRAWN);
    let merit = |(variance, cost): (&f64, &f64)| variance.max(f64::MIN_POSITIVE) / cost;
    let merits: Vec<f64> = outlook.variances()?.iter().zip(costs).map(merit).collect();
    Ok((
        Outline::everywhere(draw_by_merit(&merits, size), costs.len()),
        size / CANDIDATES_FOR_A_PICK,
    ))
}
