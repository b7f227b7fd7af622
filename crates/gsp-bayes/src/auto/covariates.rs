//! The columns of X that a covariate gives.
//!
//! A number gives two: itself, whose effect goes on beyond the readings, and the bend by which its
//! ranks depart from a straight line. Their slopes share one variance, so the stronger the effect,
//! the more doubt there is where it is extrapolated. A class gives a column for each label. A gap is
//! estimated from the other nodes, and comes with a variance.

use super::design::{Column, Prior};
use super::interpolation;
use crate::Error;
use gsp_core::numeric::check;
use gsp_core::numeric::simd::dot;
use gsp_core::numeric::statistics::{deviation, mean};
use gsp_core::{Attribute, Codes};
use std::sync::Arc;

/// The prior deviation of the bend's slope over the line's. At one, a covariate's ranks are as
/// likely to matter as its values.
const BEND: f64 = 0.4;
/// Each label costs a column, and one with few readings tells nothing.
const MOST_CLASSES: usize = 64;
/// A missing label is taken from this many of the nearest nodes, and one vote of the whole network.
const VOTERS: usize = 4;

/// The attribute with its codes as gaps.
pub(super) fn without(attribute: &Attribute, codes: &Codes) -> Attribute {
    let sound = |value: &Option<f64>| value.filter(|&value| !codes.contains(value));
    match attribute {
        Attribute::Numbers(values) => Attribute::Numbers(values.iter().map(sound).collect()),
        Attribute::Classes(_) => attribute.clone(),
    }
}

/// The numbers that an attribute holds.
pub(super) fn numbers(attribute: &Attribute) -> Vec<f64> {
    match attribute {
        Attribute::Numbers(values) => values.iter().flatten().copied().collect(),
        Attribute::Classes(_) => Vec::new(),
    }
}

/// `own` describes the network's nodes, and alone decides what the columns mean. `more` describes
/// any that follow them in `plain`, the prior without covariates.
pub(super) fn columns(
    name: &str,
    own: &Attribute,
    more: Option<&Attribute>,
    plain: &Arc<Prior>,
) -> Result<Vec<Column>, Error> {
    use Attribute::{Classes, Numbers};
    let columns = match (own, more) {
        (Numbers(own), None) => of_numbers(name, own, &[], plain),
        (Numbers(own), Some(Numbers(more))) => of_numbers(name, own, more, plain),
        (Classes(own), None) => of_classes(name, own, &[], plain),
        (Classes(own), Some(Classes(more))) => of_classes(name, own, more, plain),
        _ => Err("is numbers in one table and text in the other".into()),
    };
    columns.map_err(|problem| Error::Covariate { name: name.into(), problem })
}

const EMPTY: &str = "has no value at any node";

fn of_numbers(
    name: &str,
    own: &[Option<f64>],
    more: &[Option<f64>],
    plain: &Arc<Prior>,
) -> Result<Vec<Column>, String> {
    for &value in own.iter().chain(more).flatten() {
        check::value("a value", value).map_err(|error| format!("is refused: {error}"))?;
    }
    let known: Vec<f64> = own.iter().flatten().copied().collect();
    let first = *known.first().ok_or(EMPTY)?;
    if known.iter().all(|&value| value == first) {
        return Ok(Vec::new());
    }
    let (values, variances) = filled(own, more, plain).map_err(|error| error.to_string())?;

    let line = Scale::of(&known);
    let mut sorted = known.clone();
    sorted.sort_unstable_by(f64::total_cmp);
    let rank = |&value: &f64| {
        (sorted.partition_point(|&v| v < value) + sorted.partition_point(|&v| v <= value)) as f64
    };
    let known_ranks: Vec<f64> = known.iter().map(rank).collect();
    let curve = Scale::of(&known_ranks);
    let overlap = dot(&line.apply(&known), &curve.apply(&known_ranks)) / known.len() as f64;

    let linear = line.apply(&values);
    let ranks = curve.apply(&values.iter().map(rank).collect::<Vec<_>>());
    let bend = ranks.iter().zip(&linear).map(|(rank, linear)| BEND * (rank - overlap * linear));
    let bend = Column::from(bend.collect::<Vec<_>>());
    let relative = |variances: Vec<f64>| variances.iter().map(|v| v / line.unit.powi(2)).collect();
    let effect = Some((name.into(), line.unit.recip()));
    Ok(vec![Column { values: linear, variances: variances.map(relative), effect }, bend])
}

/// The values with each gap estimated, and their variances if there were gaps.
fn filled(
    own: &[Option<f64>],
    more: &[Option<f64>],
    plain: &Arc<Prior>,
) -> Result<(Vec<f64>, Option<Vec<f64>>), Error> {
    let all = [own, more].concat();
    let mut values: Vec<f64> = all.iter().map(|value| value.unwrap_or(0.0)).collect();
    let gaps: Vec<usize> = (0..all.len()).filter(|&node| all[node].is_none()).collect();
    if gaps.is_empty() {
        return Ok((values, None));
    }
    let known: Vec<usize> = (0..own.len()).filter(|&node| own[node].is_some()).collect();
    let fit = interpolation::fit(plain, &known, &Vec::from_iter(own.iter().flatten().copied()))?;
    let mut variances = vec![0.0; all.len()];
    for (&node, (mean, variance)) in gaps.iter().zip(interpolation::predict(&fit, &gaps)?) {
        values[node] = mean;
        variances[node] = variance;
    }
    Ok((values, Some(variances)))
}

fn of_classes(
    name: &str,
    own: &[Option<String>],
    more: &[Option<String>],
    plain: &Prior,
) -> Result<Vec<Column>, String> {
    let mut labels: Vec<&String> = own.iter().flatten().collect();
    labels.sort_unstable();
    labels.dedup();
    match labels.len() {
        0 => return Err(EMPTY.into()),
        count @ ..=MOST_CLASSES => {
            let held = 4.0 * count as f64 * (own.len() + more.len()) as f64;
            check::memory(held, || "is refused: it".into()).map_err(|error| error.to_string())?;
        }
        count => {
            return Err(format!(
                "has {count} different texts; at most {MOST_CLASSES} classes can be learned"
            ));
        }
    }
    // A label that the network does not have is as good as none.
    let class = |label: &Option<String>| labels.binary_search(&label.as_ref()?).ok();
    let classes: Vec<Option<usize>> = own.iter().chain(more).map(class).collect();
    let known: Vec<usize> = (0..own.len()).filter(|&node| classes[node].is_some()).collect();
    let gaps: Vec<usize> = (0..classes.len()).filter(|&node| classes[node].is_none()).collect();
    let voters = plain.space.neighbours(&known, &gaps, VOTERS);

    let column = |(index, label): (usize, &&String)| {
        let mut values: Vec<f64> =
            classes.iter().map(|&class| f64::from(class == Some(index))).collect();
        let overall = known.iter().map(|&node| values[node]).sum::<f64>() / known.len() as f64;
        for (&node, voters) in gaps.iter().zip(&voters) {
            let votes: f64 = voters.iter().map(|near| values[known[near.source]]).sum();
            values[node] = (votes + overall) / (voters.len() + 1) as f64;
        }
        // The labels exclude each other, which at most doubles the variance of their sum.
        let variance = |chance: &f64| 2.0 * chance * (1.0 - chance);
        let variances = (!gaps.is_empty()).then(|| values.iter().map(variance).collect());
        Column { values, variances, effect: Some((format!("{name}={label}"), 1.0)) }
    };
    Ok(labels.iter().enumerate().map(column).collect())
}

/// The map that gives some values mean zero and deviation one.
pub(super) struct Scale {
    centre: f64,
    unit: f64,
}

impl Scale {
    pub fn of(values: &[f64]) -> Self {
        let differ = values.iter().any(|&value| value != values[0]);
        Self { centre: mean(values), unit: if differ { deviation(values) } else { f64::INFINITY } }
    }

    pub fn apply(&self, values: &[f64]) -> Vec<f64> {
        values.iter().map(|value| (value - self.centre) / self.unit).collect()
    }
}
