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
    let (lattice, columns) = (lattice(field, features, &data), data.columns(features));
    let start =
        near.filter(|near| data.repeats > 0.0 || near.0[LOCAL] == 0).unwrap_or(lattice.centre());
    let informative = data.varies() || features.has_history() && data.sites.len() > 1;
    let mut search = Search::new(&lattice, start, data.sites.len(), field.is_cheap());
    factors.retarget(&data);
    let mut fresh = vec![start];
    while !fresh.is_empty() {
        let judge = |summary: &_, hypothesis| Trend::new(summary, hypothesis, features, &data);
        let trends = factors.evaluate(field, &data, columns.as_ref(), &fresh, judge);
        search.rank(
            fresh
                .into_iter()
                .zip(trends)
                .filter_map(|(hypothesis, trend)| Some((hypothesis, trend?))),
        );
        fresh = if informative || search.best.is_empty() { search.advance() } else { Vec::new() };
    }
    let mut members = search.best;
    let top = members.first().ok_or(gsp_core::Error::Numerical("fitting the model"))?.weight;
    let total: f64 = members.iter().map(|member| (member.weight - top).exp()).sum();
    members.iter_mut().for_each(|member| member.weight = (member.weight - top).exp() / total);
    Ok(Fit { data, members })
}

struct Search<'a> {
    lattice: &'a Lattice,
    start: Hypothesis,
    /// The best so far. Their weights are logarithms, measured from the first hypothesis's.
    best: Vec<Member>,
    most_members: usize,
    origin: Option<f64>,
    seen: HashSet<Hypothesis>,
    surrounded: HashSet<Hypothesis>,
    /// For steps along the axes and along the ridges: the gain since the last such step that is
    /// worth another, and the best weight at that step.
    efforts: [(f64, f64); 2],
}

impl<'a> Search<'a> {
    fn new(lattice: &'a Lattice, start: Hypothesis, sites: usize, is_cheap: bool) -> Self {
        // Many readings leave little doubt about the hypothesis, and a large graph makes each dear.
        let (most_members, least_gains) = match (sites, is_cheap) {
            (0..=MOST_EXACT, true) => (8, [f64::NEG_INFINITY; 2]),
            (0..=2000, true) => (3, [f64::NEG_INFINITY; 2]),
            (_, true) => (1, [0.0; 2]),
            (0..=MOST_EXACT, false) => (1, [1.0, f64::INFINITY]),
            (_, false) => (1, [1.0, 10.0]),
        };
        let (seen, efforts) =
            (HashSet::from_iter([start]), least_gains.map(|gain| (gain, f64::MIN)));
        Self {
            lattice,
            start,
            best: Vec::new(),
            most_members,
            origin: None,
            seen,
            surrounded: HashSet::default(),
            efforts,
        }
    }

    fn rank(&mut self, judged: impl Iterator<Item = (Hypothesis, Trend)>) {
        for (hypothesis, trend) in judged {
            let weight = trend.log_evidence + self.lattice.log_prior(hypothesis);
            self.best.push(Member {
                hypothesis,
                weight: weight - *self.origin.get_or_insert(weight),
                trend,
            });
        }
        // To a millionth, so that rounding does not order equal hypotheses.
        self.best.sort_by_key(|member| ((-1e6 * member.weight).round() as i64, member.hypothesis));
        let floor = self.best.first().map_or(0.0, |leader| leader.weight - NEGLIGIBLE);
        self.best.truncate(
            self.most_members.min(self.best.partition_point(|member| member.weight > floor)),
        );
    }

    /// What to judge next; nothing once the search is over.
    fn advance(&mut self) -> Vec<Hypothesis> {
        let (leader, weight) = self
            .best
            .first()
            .map_or((self.start, 0.0), |leader| (leader.hypothesis, leader.weight));
        let mut is_worth = |effort: usize| {
            weight - std::mem::replace(&mut self.efforts[effort].1, weight)
                >= self.efforts[effort].0
        };
        let mut fresh = Vec::new();
        if is_worth(0) {
            let mut open =
                [leader].into_iter().chain(self.best.iter().map(|member| member.hypothesis));
            while fresh.is_empty()
                && let Some(from) = open.find(|&member| self.surrounded.insert(member))
            {
                fresh.extend(self.lattice.beside(from).filter(|&next| self.seen.insert(next)));
            }
        }
        if fresh.is_empty() && is_worth(1) {
            fresh.extend(self.lattice.along_ridges(leader).filter(|&next| self.seen.insert(next)));
        }
        fresh
    }
}
