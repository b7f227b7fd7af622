//! Finding the hypotheses with the most posterior weight.
//!
//! The search evaluates what lies beside each of the best few, until they are all surrounded. But the
//! evidence has narrow ridges on which no single step gains, since the readings fix the noise and the
//! finest variation much better than the range or the smoothness. So scouts then leap from the best to
//! other kinds of field, and each climbs by adjusting the nugget. The path depends on the readings
//! alone, not on their order or on earlier fits.

use super::conditioning::{Evidence, Factors, Key, Summary, is_exact};
use super::data::Data;
use super::design::Prior;
use super::hypothesis::{Hypothesis, Nugget};
use super::lattice::Lattice;
use super::member::Member;
use super::mixture::Mixture;
use super::trend::{Subject, Trend};
use crate::Error;
use faer::Mat;
use foldhash::{HashMap, HashSet};
use std::cmp::Reverse;
use std::sync::Arc;

/// A hypothesis this far below the best in log posterior has no weight worth carrying.
const NEGLIGIBLE: f64 = 3.0;
/// Log posteriors closer than this are equal but for rounding.
const TIE: f64 = 1e-6;
/// The members of a mixture. Twice as many gain a thousandth in error.
const MEMBERS_WHILE_EXACT: usize = 8;
const MEMBERS_BEYOND: usize = 3;
/// With more sites than this, the best hypothesis leaves the others no weight.
const MOST_SITES_TO_MIX: usize = 2000;

/// How hard to search. Many readings leave little doubt about the hypothesis, and a large graph
/// makes each dear.
#[derive(Clone, Copy)]
struct Effort {
    members: usize,
    /// The gain in log posterior from steps along the axes that is worth more of them.
    step_gain: f64,
    /// The gain since the last scouts that is worth more of them.
    scout_gain: f64,
}

impl Effort {
    fn new(sites: usize, is_cheap: bool) -> Self {
        let thorough = |members| Self { members, step_gain: 0.0, scout_gain: TIE };
        match (is_cheap, is_exact(sites)) {
            (true, true) => thorough(MEMBERS_WHILE_EXACT),
            (true, false) if sites <= MOST_SITES_TO_MIX => thorough(MEMBERS_BEYOND),
            (true, false) => thorough(1),
            (false, true) => Self { members: 1, step_gain: 1.0, scout_gain: f64::INFINITY },
            (false, false) => Self { members: 1, step_gain: 1.0, scout_gain: 10.0 },
        }
    }
}

/// The best mixture for `data`. `near` is where to start instead of the lattice's centre: the best
/// for nearly the same data. `evidence` is that of the data's sites.
pub(super) fn search(
    prior: &Arc<Prior>,
    data: Data,
    evidence: &mut Evidence,
    near: Option<Hypothesis>,
) -> Result<Mixture, Error> {
    let lattice = Lattice::new(prior, &data);
    let varies = data.source.common_value().is_none();
    let is_informative = varies || prior.design.has_history() && data.sites.len() > 1;
    let mut search = Search::new(prior, &data, &lattice, evidence);
    let start = lattice.start(near);
    search.evaluate(vec![start]);
    if search.best.is_empty() {
        // A graph may be too dense for the order at which the search starts.
        search.evaluate(lattice.beside(start).collect());
    }
    if is_informative {
        search.run();
    }
    let members = search.into_members()?;
    Ok(Mixture { prior: prior.clone(), data, members })
}

/// The best mixture for `data`, with nothing kept from earlier searches.
pub(super) fn search_afresh(prior: &Arc<Prior>, data: Data) -> Result<Mixture, Error> {
    let nodes = data.nodes.clone();
    let mut factors = Factors::default();
    search(prior, data, &mut Evidence::new(&prior.family, &nodes, &mut factors), None)
}

/// The posterior for `data` under one hypothesis.
pub(super) fn assume(
    prior: &Arc<Prior>,
    data: Data,
    hypothesis: Hypothesis,
) -> Result<Mixture, Error> {
    let lattice = Lattice::new(prior, &data);
    let mut factors = Factors::default();
    let mut evidence = Evidence::new(&prior.family, &data.nodes, &mut factors);
    let mut search = Search::new(prior, &data, &lattice, &mut evidence);
    search.evaluate(vec![hypothesis]);
    let members = search.into_members()?;
    Ok(Mixture { prior: prior.clone(), data, members })
}

/// A log posterior in whole ties, so that rounding does not order equal hypotheses.
type Score = i64;

struct Candidate {
    hypothesis: Hypothesis,
    trend: Trend,
    log_posterior: f64,
}

struct Search<'a, 'b> {
    subject: Subject<'a>,
    columns: Mat<f64>,
    lattice: &'a Lattice,
    evidence: &'a mut Evidence<'b>,
    effort: Effort,
    summaries: HashMap<Key, Option<Summary>>,
    scores: HashMap<Hypothesis, Score>,
    /// Best first.
    best: Vec<Candidate>,
    /// The first log posterior. The others are measured from it, so that the readings' unit does not
    /// round them.
    origin: Option<f64>,
    surrounded: HashSet<Hypothesis>,
}

impl<'a, 'b> Search<'a, 'b> {
    fn new(
        prior: &'a Prior,
        data: &'a Data,
        lattice: &'a Lattice,
        evidence: &'a mut Evidence<'b>,
    ) -> Self {
        Self {
            subject: Subject::new(&prior.design, data, &evidence.terms(), 0),
            columns: data.columns(&prior.design),
            lattice,
            evidence,
            effort: Effort::new(data.sites.len(), prior.family.is_cheap()),
            summaries: HashMap::default(),
            scores: HashMap::default(),
            best: Vec::new(),
            origin: None,
            surrounded: HashSet::default(),
        }
    }

    fn run(&mut self) {
        let mut scouted_at = f64::MIN;
        self.surround_the_best();
        while let Some(leader) = self.best.first()
            && leader.log_posterior - scouted_at >= self.effort.scout_gain
        {
            scouted_at = leader.log_posterior;
            self.scout_from(leader.hypothesis);
            if self.best[0].log_posterior - scouted_at >= self.effort.step_gain {
                self.surround_the_best();
            }
        }
    }

    fn surround_the_best(&mut self) {
        while let Some(open) =
            self.best.iter().find(|best| !self.surrounded.contains(&best.hypothesis))
        {
            let from = open.hypothesis;
            let before = self.best[0].log_posterior;
            self.surrounded.insert(from);
            self.evaluate(self.lattice.beside(from).collect());
            if self.best[0].log_posterior - before < self.effort.step_gain - TIE {
                return;
            }
        }
    }

    /// The scouts climb side by side, so that each round of them is evaluated together.
    fn scout_from(&mut self, leader: Hypothesis) {
        let lattice = self.lattice;
        let mut scouts: Vec<Hypothesis> =
            [leader].into_iter().chain(lattice.leaps(leader)).collect();
        while !scouts.is_empty() {
            let around = scouts.iter().flat_map(|&scout| lattice.adjustments(scout));
            self.evaluate(scouts.iter().copied().chain(around).collect());
            let climb = |scout: Hypothesis| {
                let highest = lattice.adjustments(scout).max_by_key(|next| self.scores[next])?;
                (self.scores[&highest] > self.scores[&scout]).then_some(highest)
            };
            scouts = scouts.into_iter().filter_map(climb).collect();
        }
    }

    fn evaluate(&mut self, hypotheses: Vec<Hypothesis>) {
        let keys = hypotheses.iter().map(|hypothesis| hypothesis.key());
        let unknown = keys.filter(|key| !self.summaries.contains_key(key)).collect();
        let noise = |key| self.subject.data.variances(Nugget::of(key));
        self.summaries.extend(self.evidence.summaries(unknown, noise, self.columns.as_ref()));
        for hypothesis in hypotheses {
            if !self.scores.contains_key(&hypothesis) {
                let summary = self.summaries[&hypothesis.key()].as_ref();
                let trend =
                    summary.and_then(|summary| Trend::new(summary, hypothesis, self.subject));
                self.scores.insert(hypothesis, Score::MIN);
                if let Some(trend) = trend {
                    self.rank(hypothesis, trend);
                }
            }
        }
    }

    fn rank(&mut self, hypothesis: Hypothesis, trend: Trend) {
        let absolute = trend.log_evidence + self.lattice.log_prior(hypothesis);
        let log_posterior = absolute - *self.origin.get_or_insert(absolute);
        self.scores.insert(hypothesis, (log_posterior / TIE).round() as Score);
        let order = |hypothesis: Hypothesis| (Reverse(self.scores[&hypothesis]), hypothesis);
        let place = self.best.partition_point(|other| order(other.hypothesis) < order(hypothesis));
        self.best.insert(place, Candidate { hypothesis, trend, log_posterior });
        let floor = self.best[0].log_posterior - NEGLIGIBLE;
        let weighty = self.best.partition_point(|candidate| candidate.log_posterior > floor);
        self.best.truncate(weighty.min(self.effort.members));
    }

    fn into_members(self) -> Result<Vec<Member>, Error> {
        let leader = self.best.first().ok_or(gsp_core::Error::Numerical("fitting the model"))?;
        let top = leader.log_posterior;
        let total: f64 = self.best.iter().map(|other| (other.log_posterior - top).exp()).sum();
        let member = |Candidate { hypothesis, trend, log_posterior }| {
            let weight = (log_posterior - top).exp() / total;
            Member { hypothesis, weight, trend, factor: self.evidence.factor(hypothesis.key()) }
        };
        Ok(self.best.into_iter().map(member).collect())
    }
}
