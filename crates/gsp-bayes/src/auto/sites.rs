//! Readings sorted by the place at which they were taken, in their own unit.

use super::design::Prior;
use foldhash::HashMap;
use gsp_core::numeric::statistics::{bulk, extremes, mean, median};
use gsp_core::{Observation, Relation};

/// The share of the readings that make their bulk, and the deviations of Gaussian noise that the
/// bulk's half-width is taken to allow: 1.04 would be exact, and few readings need some room.
const BULK_SHARE: f64 = 0.7;
const NOISE_IN_BULK: f64 = 1.5;
/// A stated error counts as at least this share of the typical one, so that weights stay finite.
const LEAST_ERROR_SHARE: f64 = 1e-6;

/// The places that were read, in the order of their first readings. Twins are one site.
#[derive(Debug, Default)]
pub(super) struct Sites {
    pub nodes: Vec<usize>,
    pub places: HashMap<usize, usize>,
    /// Site by site. Either all of a site's entries are values, or it has one, which is a limit.
    entries: Vec<Entry>,
    /// Where each site's entries end.
    ends: Vec<usize>,
    /// The most noise that a reading can have: noise cannot exceed the spread of most readings.
    pub most_noise: f64,
}

/// One reading of a site.
#[derive(Clone, Copy, Debug)]
pub(super) struct Entry {
    pub value: f64,
    pub sd: Option<f64>,
    pub relation: Relation,
    /// Its weight in the site's mean.
    pub share: f64,
}

impl Sites {
    pub fn new(prior: &Prior, readings: &[Observation]) -> Self {
        let mut sites = Self::default();
        let mut sorted = Vec::with_capacity(readings.len());
        for reading in readings {
            let node = prior.twin(reading.node);
            let place = *sites.places.entry(node).or_insert(sites.nodes.len());
            if place == sites.nodes.len() {
                sites.nodes.push(node);
            }
            let Observation { value, sd, relation, .. } = *reading;
            sorted.push((place, Entry { value, sd, relation, share: 1.0 }));
        }
        sorted.sort_by_key(|(place, _)| *place);

        let mut stated: Vec<f64> = readings.iter().filter_map(|reading| reading.sd).collect();
        stated.retain(|&sd| sd > 0.0);
        let typical_sd = if stated.is_empty() { 1.0 } else { median(&mut stated) };
        for of_site in sorted.chunk_by(|a, b| a.0 == b.0) {
            let mut entries: Vec<Entry> = of_site.iter().map(|(_, entry)| *entry).collect();
            settle_limits(&mut entries);
            weigh(&mut entries, typical_sd);
            sites.entries.extend(entries);
            sites.ends.push(sites.entries.len());
        }
        let values: Vec<f64> = sites.entries.iter().map(|entry| entry.value).collect();
        sites.most_noise = NOISE_IN_BULK * bulk(&values, BULK_SHARE).1;
        sites
    }

    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    pub fn entries(&self, site: usize) -> &[Entry] {
        let start = site.checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.entries[start..self.ends[site]]
    }

    /// Values that span what the readings may be. Where none is negative, what lies below a limit
    /// may be as low as zero.
    pub fn span(&self) -> Vec<f64> {
        let has_negative = self.entries.iter().any(|entry| entry.value < 0.0);
        let reaches_zero = |entry: &Entry| entry.relation == Relation::Below && !has_negative;
        self.entries
            .iter()
            .map(|entry| if reaches_zero(entry) { 0.0 } else { entry.value })
            .collect()
    }

    /// The number of sites that have only a limit.
    pub fn limits(&self) -> usize {
        self.entries.iter().filter(|entry| entry.relation != Relation::Equal).count()
    }

    /// The value of every reading, if none differ; zero if there are none.
    pub fn common_value(&self) -> Option<f64> {
        let first = self.entries.first().map_or(0.0, |entry| entry.value);
        self.entries.iter().all(|entry| entry.value == first).then_some(first)
    }

    /// Whether the readings can tell their own noise from what belongs to their node.
    pub fn tell_noise_apart(&self) -> bool {
        self.entries.len() > self.len() || self.entries.iter().any(|entry| entry.sd.is_some())
    }

    /// Whether some reading is only a limit.
    pub fn has_limits(&self) -> bool {
        self.limits() > 0
    }
}

/// Leaves values alone, or the one limit that says most.
fn settle_limits(entries: &mut Vec<Entry>) {
    if entries.len() == 1 {
        return;
    }
    let those = |relation| entries.iter().filter(move |entry| entry.relation == relation);
    let values: Vec<f64> = those(Relation::Equal).map(|entry| entry.value).collect();
    let ceiling = extremes(those(Relation::Below).map(|entry| entry.value)).0;
    let floor = extremes(those(Relation::Above).map(|entry| entry.value)).1;
    let centre = match (values.is_empty(), floor.is_finite(), ceiling.is_finite()) {
        (false, ..) => mean(&values),
        (true, true, true) => 0.5 * (floor + ceiling),
        (true, has_floor, _) => {
            entries.truncate(1);
            entries[0].value = if has_floor { floor } else { ceiling };
            return;
        }
    };
    // Beside other readings, a limit counts as the nearest value to them that it allows.
    for entry in entries {
        entry.value = match entry.relation {
            Relation::Equal => entry.value,
            Relation::Below => entry.value.min(centre),
            Relation::Above => entry.value.max(centre),
        };
        entry.relation = Relation::Equal;
    }
}

/// By precision. Beside stated errors, a reading without one counts as typical of them.
fn weigh(entries: &mut [Entry], typical_sd: f64) {
    let precision = |entry: &Entry| {
        entry.sd.map_or(1.0, |sd| (sd / typical_sd).max(LEAST_ERROR_SHARE).powi(-2))
    };
    let total: f64 = entries.iter().map(precision).sum();
    for entry in entries {
        entry.share = precision(entry) / total;
    }
}
