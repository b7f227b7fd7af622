//! The choice of a way to condition.

use super::answers::Conditioned;
use super::exact::Exact;
use super::precision::{Precision, WithFewSites};
use super::tiles::Tiles;
use crate::Error;
use crate::auto::covariance::Covariance;
use crate::auto::packed::Packed;

/// The most sites for which A is factored: 1 MB and a millisecond for each hypothesis.
const MOST_EXACT: usize = 512;

pub(in crate::auto) fn is_exact(sites: usize) -> bool {
    sites <= MOST_EXACT
}

/// `noise` is D, and `factor` that of A if it is at hand.
pub(in crate::auto) fn condition<'a>(
    covariance: Covariance,
    read: &'a [usize],
    noise: Vec<f64>,
    factor: Option<&Packed>,
) -> Result<Box<dyn Conditioned + 'a>, Error> {
    let exact = |noise: &[f64]| Exact::new(covariance.clone(), read, noise, factor);
    Ok(match (&covariance, is_exact(read.len())) {
        (Covariance::Matern(matern), false) => Box::new(Tiles::new(matern.clone(), read, noise)),
        (Covariance::Operator(operator), false) => {
            Box::new(Precision::new(operator.clone(), read, noise)?)
        }
        (Covariance::Operator(operator), true) => {
            let exact = exact(&noise)?;
            Box::new(WithFewSites { operator: operator.clone(), exact, read, noise })
        }
        _ => Box::new(exact(&noise)?),
    })
}
