//! The heavy tail: which readings are spikes rather than draws from the field.
//!
//! A reading is ordinary, or with a small probability it is off by an amount of any size. Such a
//! spike says nothing of the field, so the field is learned without it; what it says of its own
//! place is left to `peaks`. Spikes hide each other and make their neighbours look odd, so all that
//! are suspect are first set aside, and then judged by a fit that none of them has swayed. Readings
//! without a suspect cost one leave-one-out pass.

use super::conditioning::{Factors, is_exact};
use super::design::{Group, Prior};
use super::learning::learn;
use super::member::Gaussian;
use super::mixture::Mixture;
use crate::{Error, student};
use foldhash::HashSet;
use gsp_core::numeric::statistics::{bulk, median};
use gsp_core::{Observation, Relation};
use std::sync::Arc;

/// The normal deviates, which few readings widen to Student's, beyond which a reading is suspect,
/// and beyond which a spike is the likelier cause. Real residuals pass 4 far more often than
/// Gaussian ones.
const SUSPECT: f64 = 4.0;
const SPIKE: f64 = 6.5;
/// Before any fit, a reading is suspect if it is `FAR` times further from the median than `BULK`
/// of the readings are.
const BULK: f64 = 0.7;
const FAR: f64 = 12.0;
/// With fewer degrees of freedom, nothing says what is too far.
const LEAST_FREEDOM: f64 = 2.0;
/// The share of q below which what one reading leaves of it is rounding.
const LEAST_MISFIT: f64 = 1e-9;

/// Spikes are rare: at most this share of the sites has them, or this many. More are a second
/// population, such as a step in the field, which the field itself has to describe.
const MOST_SHARE: f64 = 0.1;
const ALWAYS_RARE: usize = 2;
/// Suspects are ordinary if the others are predicted within this factor as well with them as without,
/// as when a covariate explains them.
const HARMLESS: f64 = 1.5;

/// The mixture that the ordinary readings give, and whether each reading is a spike.
pub(super) fn separate(
    prior: &Arc<Prior>,
    readings: &[Observation],
    factors: &mut Factors,
) -> Result<(Mixture, Vec<bool>), Error> {
    let (mixture, aside) = set_aside(prior, readings, factors)?;
    let spikes = readings.iter().zip(&aside).filter(|(_, aside)| **aside);
    let spiked: HashSet<usize> = spikes.map(|(reading, _)| prior.twin(reading.node)).collect();
    // A lone spike has no other that could explain it.
    if spiked.len() < 2 {
        return Ok((mixture, aside));
    }
    let sites = (mixture.data.sites.len() + spiked.len()) as f64;
    let is_rare = spiked.len() <= ALWAYS_RARE.max((MOST_SHARE * sites) as usize);
    let has_explanations = prior.design.groups.iter().any(|&group| group != Group::Gradient);
    if is_rare && !has_explanations {
        return Ok((mixture, aside));
    }
    let whole = learn(prior, readings, factors, None)?;
    let rest = ordinary(readings, &aside);
    if is_rare && typical_miss(&whole, &rest)? > HARMLESS * typical_miss(&mixture, &rest)? {
        return Ok((mixture, aside));
    }
    // What even the fit to all cannot explain is a spike after all.
    let limit = student::equivalent(SPIKE, whole.freedom() - 1.0);
    let surprises = surprises(&whole, readings, &vec![false; readings.len()])?;
    let still: Vec<bool> =
        surprises.iter().zip(&aside).map(|(&surprise, &aside)| aside && surprise > limit).collect();
    Ok(match (still == aside, still.contains(&true)) {
        (true, _) => (mixture, aside),
        (false, true) => (learn(prior, &ordinary(readings, &still), factors, None)?, still),
        (false, false) => (whole, still),
    })
}

/// The median error in predicting some readings from the other sites.
fn typical_miss(mixture: &Mixture, readings: &[Observation]) -> Result<f64, Error> {
    let nodes: Vec<usize> = readings.iter().map(|reading| reading.node).collect();
    let latents = mixture.latents_given_others(&nodes)?;
    let predicted = latents.iter().map(|latent| mixture.data.transform.invert(latent.centre));
    let misses =
        predicted.zip(readings).map(|(predicted, reading)| (predicted - reading.value).abs());
    Ok(median(&mut misses.collect::<Vec<_>>()))
}

/// The same, with each suspect judged by a fit that holds none of them.
fn set_aside(
    prior: &Arc<Prior>,
    readings: &[Observation],
    factors: &mut Factors,
) -> Result<(Mixture, Vec<bool>), Error> {
    let mut aside = far_from_the_bulk(prior, readings);
    let mut mixture = learn(prior, &ordinary(readings, &aside), factors, None)?;
    let mut surprises = surprises(&mixture, readings, &aside)?;
    let mut earlier: Option<(Mixture, Vec<bool>)> = None;
    for (deviates, is_last) in [(SUSPECT, false), (SPIKE, true)] {
        let limit = student::equivalent(deviates, mixture.freedom() - 1.0);
        let judged: Vec<bool> = surprises.iter().map(|&surprise| surprise > limit).collect();
        if let Some(first) = earlier.take().filter(|(_, first_aside)| *first_aside == judged) {
            return Ok(first);
        }
        let rest = ordinary(readings, &judged);
        // Where the others are all equal, as with a rare label, nothing says what is too far.
        if judged == aside || rest.iter().all(|reading| reading.value == rest[0].value) {
            continue;
        }
        // A search from the centre is free of the suspects' sway, and cheap while sites are few.
        let near = Some(&mixture).filter(|near| !is_exact(near.data.sites.len()));
        let refitted = learn(prior, &rest, factors, near)?;
        earlier = Some((mixture, aside));
        mixture = refitted;
        aside = judged;
        if !is_last {
            surprises = self::surprises(&mixture, readings, &aside)?;
        }
    }
    Ok((mixture, aside))
}

fn ordinary(readings: &[Observation], aside: &[bool]) -> Vec<Observation> {
    readings.iter().zip(aside).filter(|(_, aside)| !**aside).map(|(reading, _)| *reading).collect()
}

/// By how much a reading misses a value that its own number exceeds by `excess`. A limit does not
/// miss what lies beyond it.
fn miss(reading: &Observation, excess: f64) -> f64 {
    match reading.relation {
        Relation::Equal => excess,
        Relation::Below => excess.min(0.0),
        Relation::Above => excess.max(0.0),
    }
}

/// Several gross errors would hide each other from a fit, but not from quantiles.
fn far_from_the_bulk(prior: &Prior, readings: &[Observation]) -> Vec<bool> {
    let anomaly = |reading: &Observation| match &prior.design.baseline {
        Some(baseline) => baseline.transform.apply(reading.value) - baseline.levels[reading.node],
        None => reading.value,
    };
    let anomalies: Vec<f64> = readings.iter().map(anomaly).collect();
    let (centre, reach) = bulk(&anomalies, BULK);
    let can_judge = reach > 0.0 && readings.len() as f64 > LEAST_FREEDOM + 1.0;
    let is_far = |(reading, anomaly): (&Observation, &f64)| {
        can_judge && miss(reading, anomaly - centre).abs() > FAR * reach
    };
    readings.iter().zip(&anomalies).map(is_far).collect()
}

/// A reading in standardised units, with the variance of its error in units of σ².
#[derive(Clone, Copy)]
struct Measured {
    value: f64,
    noise: f64,
}

/// The precision of some readings, and the sum of their precisions times their values.
#[derive(Clone, Copy, Default)]
struct Pooled {
    precision: f64,
    pull: f64,
}

impl Pooled {
    fn with(self, reading: Measured, sign: f64) -> Self {
        let precision = self.precision + sign / reading.noise;
        Self { precision, pull: self.pull + sign * reading.value / reading.noise }
    }

    fn update(self, prior: Gaussian) -> Gaussian {
        let variance = prior.variance / (1.0 + prior.variance * self.precision.max(0.0));
        Gaussian {
            mean: prior.mean + variance * (self.pull - self.precision * prior.mean),
            variance,
        }
    }
}

/// Each reading's distance in deviations from what the other sites predict, or from what all other
/// ordinary readings predict if that is greater.
fn surprises(
    mixture: &Mixture,
    readings: &[Observation],
    aside: &[bool],
) -> Result<Vec<f64>, Error> {
    let Mixture { prior, data, .. } = mixture;
    let trend = &mixture.best().trend;
    let has_scale = data.source.common_value().is_none() || prior.design.has_history();
    if trend.freedom < LEAST_FREEDOM || !has_scale || data.sites.len() < 2 {
        return Ok(vec![0.0; readings.len()]);
    }
    let posterior = mixture.posterior(mixture.best())?;
    let nodes: Vec<usize> = readings.iter().map(|reading| reading.node).collect();
    let predictions = posterior.given_others(&nodes)?;

    let noise = mixture.best().hypothesis.nugget().noise;
    let measure = |&Observation { node, value, sd, .. }: &Observation| {
        let unit = data.transform.slope(value) / prior.design.spread(node);
        let stated = sd.map(|sd| ((sd * unit).powi(2) / trend.amplitude).max(LEAST_MISFIT));
        Measured {
            value: data.standardise(&prior.design, node, value),
            noise: stated.unwrap_or(noise),
        }
    };
    let is_pooled = |k: usize| !aside[k] && readings[k].relation == Relation::Equal;
    let mut at_sites = vec![Pooled::default(); data.sites.len()];
    for (k, reading) in readings.iter().enumerate() {
        if let Some(place) = posterior.place(reading.node).filter(|_| is_pooled(k)) {
            at_sites[place] = at_sites[place].with(measure(reading), 1.0);
        }
    }

    let surprise = |(k, reading): (usize, &Observation)| {
        let own = measure(reading);
        let here = posterior.place(reading.node).map_or(Pooled::default(), |place| at_sites[place]);
        let mates = if is_pooled(k) { here.with(own, -1.0) } else { here };
        let square = |expected: Gaussian| {
            miss(reading, own.value - expected.mean).powi(2) / (expected.variance + own.noise)
        };
        let given_all = square(mates.update(predictions[k]));
        // σ² is estimated without the reading.
        let misfit = trend.amplitude * trend.freedom;
        let amplitude = match aside[k] {
            true => trend.amplitude,
            false => (misfit - given_all).max(LEAST_MISFIT * misfit) / (trend.freedom - 1.0),
        };
        (given_all.max(square(predictions[k])) / amplitude).sqrt()
    };
    Ok(readings.iter().enumerate().map(surprise).collect())
}
