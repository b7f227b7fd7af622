//! Readings as the model sees them: one standardised row for each node read.

use super::features::Features;
use super::hypothesis::Hypothesis;
use crate::tally::Tallies;
use faer::Mat;
use gsp_core::Reading;

/// The mean reading at one node.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Site {
    pub node: usize,
    pub value: f64,
    pub count: f64,
    /// Variance added to weigh down a wild reading, in units of σ².
    doubt: f64,
    /// Whether the value is extreme and yet confirmed, and so is no noise.
    confirmed: bool,
    /// The variance of a level that the past records leave open, as a share of the total.
    unknown_level: f64,
}

impl Site {
    pub fn read_again(self) -> Self {
        Self { count: self.count + 1.0, doubt: 0.0, ..self }
    }

    /// The variance of u, which the readings of a node share.
    pub fn local_variance(&self, hypothesis: Hypothesis) -> f64 {
        let believed = if self.confirmed { 0.99 * hypothesis.noise() / self.count } else { 0.0 };
        local_variance(hypothesis, self.unknown_level) + believed
    }

    /// The variance of the mean reading about X b + σ g.
    pub fn variance(&self, hypothesis: Hypothesis) -> f64 {
        hypothesis.noise() / self.count
            + self.doubt
            + local_variance(hypothesis, self.unknown_level)
    }
}

pub(super) fn local_variance(hypothesis: Hypothesis, unknown_level: f64) -> f64 {
    let from_past =
        if unknown_level > 0.0 { unknown_level * hypothesis.total_variance() } else { 0.0 };
    hypothesis.nugget() - hypothesis.noise() + from_past
}

#[derive(Clone, Debug, Default)]
pub(super) struct Data {
    pub sites: Vec<Site>,
    pub nodes: Vec<usize>,
    /// A level taken from every reading, so that a large mean costs no digits.
    pub centre: f64,
    /// The sum of squares of repeated readings about their nodes' means.
    pub scatter: f64,
    /// The readings beyond one for each node.
    pub repeats: f64,
    places: foldhash::HashMap<usize, usize>,
}

impl Data {
    /// A `doubted` reading comes with its added variance, and counts only if its node has no other.
    pub fn new(
        features: &Features,
        trusted: impl IntoIterator<Item = Reading>,
        doubted: &[(Reading, f64)],
    ) -> Self {
        let tallies: Tallies = trusted.into_iter().collect();
        let centre =
            tallies.all().first().map_or(0.0, |first| first.mean - features.level(first.node));
        let mut data = Self { centre, ..Self::default() };
        for tally in tallies.all() {
            data.push(features, Reading { node: tally.node, value: tally.mean }, tally.count, 0.0);
            data.scatter += tally.squares / features.spread(tally.node).powi(2);
            data.repeats += tally.count - 1.0;
        }
        for &(reading, doubt) in doubted {
            if data.place_of(reading.node).is_none() {
                data.push(features, reading, 1.0, doubt);
            }
        }
        data
    }

    fn push(&mut self, features: &Features, reading: Reading, count: f64, doubt: f64) {
        let (node, value) = (reading.node, self.standardise(features, reading));
        self.places.insert(node, self.sites.len());
        self.sites.push(Site {
            node,
            value,
            count,
            doubt,
            confirmed: false,
            unknown_level: features.unknown_level(node),
        });
        self.nodes.push(node);
    }

    pub fn standardise(&self, features: &Features, Reading { node, value }: Reading) -> f64 {
        (value - features.level(node) - self.centre) / features.spread(node)
    }

    /// The inverse of [`Self::standardise`].
    pub fn restore(&self, features: &Features, node: usize, value: f64) -> f64 {
        value * features.spread(node) + self.centre + features.level(node)
    }

    /// The data after readings of unknown value at `pending`, good for variances only.
    pub fn with_pending(&self, features: &Features, pending: &[usize]) -> Self {
        let mut data = self.clone();
        for &node in pending {
            match data.place_of(node) {
                Some(place) => data.sites[place] = data.sites[place].read_again(),
                None => data.push(
                    features,
                    Reading { node, value: self.restore(features, node, 0.0) },
                    1.0,
                    0.0,
                ),
            }
        }
        data
    }

    /// Puts the misfit at a node that was read down to the node itself rather than to noise.
    pub fn confirm(&mut self, node: usize) {
        self.sites[self.places[&node]].confirmed = true;
    }

    pub fn place_of(&self, node: usize) -> Option<usize> {
        self.places.get(&node).copied()
    }

    /// Whether some readings differ from the others.
    pub fn varies(&self) -> bool {
        self.scatter > 0.0 || self.sites.iter().any(|site| site.value != 0.0)
    }

    /// D, the diagonal that readings add to K.
    pub fn variances(&self, hypothesis: Hypothesis) -> Vec<f64> {
        self.sites.iter().map(|site| site.variance(hypothesis)).collect()
    }

    /// [X y]
    pub fn columns(&self, features: &Features) -> Mat<f64> {
        let (x, slopes) = (&features.columns, features.columns.ncols());
        Mat::from_fn(self.sites.len(), slopes + 1, |i, j| {
            if j < slopes { x[(self.nodes[i], j)] } else { self.sites[i].value }
        })
    }
}
