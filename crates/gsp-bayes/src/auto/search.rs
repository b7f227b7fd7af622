//! Finding the hypotheses with the most posterior weight.
//!
//! Best-first search from the lattice's centre: evaluate what lies beside each of the best few,
//! until they are all surrounded, and then what lies along the ridges through the very best. The
//! path depends on the readings alone. That a campaign finds most factors already computed makes it
//! faster and changes nothing else.

use super::conditioning::{Factors, MOST_EXACT};
use super::data::Data;
use super::features::Features;
use super::field::Field;
use super::hypothesis::{Axis, Hypothesis, LOCAL, Lattice, NOISE, PATTERNS, RANGE};
use super::trend::Trend;
use crate::Error;
use foldhash::HashSet;

/// A hypothesis this far below the best in log posterior has no weight worth carrying.
const NEGLIGIBLE: f64 = 3.0;

/// One hypothesis of the mixture.
#[derive(Clone)]
pub(super) struct Member {
    pub hypothesis: Hypothesis,
    pub weight: f64,
    pub trend: Trend,
}

/// The mixture for some data, best member first.
#[derive(Clone)]
pub(super) struct Fit {
    pub data: Data,
    pub members: Vec<Member>,
}

impl Fit {
    pub fn best(&self) -> &Member {
        &self.members[0]
    }
}

fn lattice(field: &Field, features: &Features, data: &Data) -> Lattice {
    let mut axes = [Axis::ABSENT_GROUP; _];
    axes[..NOISE].copy_from_slice(&field.axes());
    axes[NOISE] = Axis::new(-10, 3, -2.4, 1.5);
    if features.has_history() {
        // What the patterns of the past leave over is more local than the signal itself.
        axes[RANGE].centre -= 2.4;
        axes[NOISE].centre += 1.4;
    }
    axes[LOCAL] = if data.repeats > 0.0 { Axis::new(0, 8, 0.0, 2.0) } else { Axis::FIXED };
    axes[PATTERNS..][..features.groups.len()].copy_from_slice(&features.groups);
    Lattice(axes)
}

/// `near` is where to start instead of the centre: the best for nearly the same data.
pub(super) fn fit(
    field: &mut Field,
    features: &Features,
    factors: &mut Factors,
    data: Data,
    near: Option<Hypothesis>,
) -> Result<Fit, Error> {
    let lattice = lattice(field, features, &data);
    // Many readings leave little doubt about the hypothesis, and make each one dear.
    let size = match data.sites.len() {
        0..=MOST_EXACT if field.is_cheap() => 8,
        0..=2000 => 3,
        _ => 1,
    };
    let informative = data.varies() || features.has_history() && data.sites.len() > 1;
    let columns = data.columns(features);
    factors.retarget(&data);

    let start =
        near.filter(|near| data.repeats > 0.0 || near.0[LOCAL] == 0).unwrap_or(lattice.centre());
    let (mut seen, mut surrounded) = (HashSet::from_iter([start]), HashSet::default());
    let (mut best, mut fresh, mut origin) = (Vec::<(i64, Member)>::new(), vec![start], None);
    while !fresh.is_empty() {
        let trends =
            factors.evaluate(field, &data, columns.as_ref(), &fresh, |summary, hypothesis| {
                Trend::new(summary, hypothesis, features, &data)
            });
        for (hypothesis, trend) in fresh.drain(..).zip(trends) {
            let Some(trend) = trend else { continue };
            let log_weight = trend.log_evidence + lattice.log_prior(hypothesis);
            let log_weight = log_weight - *origin.get_or_insert(log_weight);
            // Ranked to a millionth, so that rounding does not order equal hypotheses.
            best.push((
                (-1e6 * log_weight).round() as i64,
                Member { hypothesis, weight: log_weight, trend },
            ));
        }
        best.sort_by_key(|(rank, member)| (*rank, member.hypothesis));
        let floor = best.first().map_or(0.0, |(_, member)| member.weight - NEGLIGIBLE);
        best.truncate(size.min(best.partition_point(|(_, member)| member.weight > floor)));
        let leader = best.first().map_or(start, |(_, member)| member.hypothesis);
        if informative || best.is_empty() {
            let mut open =
                std::iter::once(leader).chain(best.iter().map(|(_, member)| member.hypothesis));
            while let (true, Some(from)) =
                (fresh.is_empty(), open.find(|&member| surrounded.insert(member)))
            {
                fresh.extend(lattice.beside(from).filter(|&next| seen.insert(next)));
            }
            if fresh.is_empty() {
                fresh.extend(lattice.along_ridges(leader).filter(|&next| seen.insert(next)));
            }
        }
    }
    let mut members: Vec<Member> = best.into_iter().map(|(_, member)| member).collect();
    let top = members.first().ok_or(gsp_core::Error::Numerical("fitting the model"))?.weight;
    let total: f64 = members.iter().map(|member| (member.weight - top).exp()).sum();
    members.iter_mut().for_each(|member| member.weight = (member.weight - top).exp() / total);
    Ok(Fit { data, members })
}
