//! Readings as the Gaussian model sees them: one transformed, standardised value for each site.

use super::design::Design;
use super::hypothesis::Nugget;
use super::sites::{Entry, Sites};
use faer::Mat;
use foldhash::HashMap;
use gsp_core::numeric::statistics::{mean, median};
use gsp_core::{Relation, Transform};
use std::sync::Arc;

/// The least entry of D, in units of σ², which keeps A positive definite in double precision.
const LEAST_VARIANCE: f64 = 1e-9;

#[derive(Clone, Debug)]
pub(super) struct Data {
    pub source: Arc<Sites>,
    pub transform: Transform,
    pub nodes: Vec<usize>,
    pub sites: Vec<Site>,
    /// The sites beyond those of `source`, which are picks not yet read.
    pending: HashMap<usize, usize>,
    /// A level taken from every reading, so that a large mean costs no digits.
    centre: f64,
    /// The sum of squares of repeated readings about their sites' means.
    pub scatter: f64,
    /// The degrees of freedom in `scatter`.
    pub repeats: f64,
    /// The sum of ln g′ over the readings beyond each site's first.
    repeats_log_slope: f64,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Site {
    /// The mean reading, or the limit.
    pub value: f64,
    /// The variance of ε in that mean over the variance in one reading.
    pub noise_share: f64,
    /// The variance that stated errors give the mean.
    pub stated: f64,
    /// The most variance that ε can have here.
    most_noise: f64,
    /// The mean of ln g′ over the values.
    log_slope: f64,
    pub correction: Correction,
}

/// What makes a site Gaussian with a variance in units of σ², though it is a limit or has errors of
/// a known size.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Correction {
    /// Added to the value.
    pub shift: f64,
    /// Added to the variance of the reading.
    pub doubt: f64,
    /// Added to the variance of u.
    pub open: f64,
    /// How many degrees of freedom the site counts for.
    pub freedom: f64,
}

impl Correction {
    pub const NONE: Self = Self { shift: 0.0, doubt: 0.0, open: 0.0, freedom: 1.0 };
}

impl Site {
    /// The value that is conditioned on.
    pub fn target(&self) -> f64 {
        self.value + self.correction.shift
    }

    /// The variance of the target about X b + σ f.
    pub fn variance(&self, nugget: Nugget) -> f64 {
        let Correction { doubt, open, .. } = self.correction;
        (nugget.noise * self.noise_share + nugget.own + nugget.known * (doubt + open))
            .max(LEAST_VARIANCE)
    }

    /// The nugget here. What cannot be noise in a lone reading is the node's own, so a reading far
    /// out in a tail is not smoothed away.
    pub fn nugget(&self, nugget: Nugget, amplitude: f64) -> Nugget {
        let own = nugget.own + nugget.known * self.correction.open;
        if self.noise_share < 1.0 {
            return Nugget { own, ..nugget };
        }
        let noise =
            nugget.noise.min(self.most_noise / amplitude).max(LEAST_VARIANCE.min(nugget.noise));
        Nugget { own: own + (nugget.noise - noise), noise, ..nugget }
    }

    pub fn read_again(self, nugget: Nugget) -> Self {
        let error = nugget.noise * self.noise_share + nugget.known * self.correction.doubt;
        let correction = Correction { doubt: 0.0, ..self.correction };
        Self { noise_share: error / (error + nugget.noise), correction, ..self }
    }
}

impl Data {
    pub fn new(source: &Arc<Sites>, design: &Design, transform: Transform) -> Self {
        let first = source.nodes.first().map(|&node| (node, source.entries(0)[0].value));
        let mut data = Self {
            source: source.clone(),
            transform,
            nodes: source.nodes.clone(),
            sites: Vec::with_capacity(source.len()),
            pending: HashMap::default(),
            centre: first.map_or(0.0, |(node, value)| transform.apply(value) - design.level(node)),
            scatter: 0.0,
            repeats: 0.0,
            repeats_log_slope: 0.0,
        };
        for (place, &node) in source.nodes.iter().enumerate() {
            data.add(design, node, source.entries(place));
        }
        data
    }

    fn add(&mut self, design: &Design, node: usize, entries: &[Entry]) {
        let mut site = Site { value: 0.0, noise_share: 0.0, ..Site::UNREAD };
        let mut plain = Vec::new();
        for entry in entries {
            let value = self.standardise(design, node, entry.value);
            let slope = self.transform.slope(entry.value);
            site.value += entry.share * value;
            if entry.relation == Relation::Equal && slope != 1.0 {
                site.log_slope += entry.share * slope.ln();
            }
            match entry.sd {
                Some(sd) => site.stated += (entry.share * sd * slope / design.spread(node)).powi(2),
                None => site.noise_share += entry.share.powi(2),
            }
            if entry.sd.is_none() && entries.len() > 1 {
                plain.push(value);
            }
        }
        let slope = self.transform.slope(entries[0].value);
        site.most_noise = (self.source.most_noise * slope / design.spread(node)).powi(2);
        self.sites.push(site);

        let centre = mean(&plain);
        let repeats = plain.len().saturating_sub(1) as f64;
        self.scatter += plain.iter().map(|value| (value - centre).powi(2)).sum::<f64>();
        self.repeats += repeats;
        self.repeats_log_slope += repeats * site.log_slope;
    }

    /// The same readings and corrections under another transform, which rescales stated errors.
    pub fn under(&self, design: &Design, transform: Transform) -> Self {
        let mut data = Self::new(&self.source, design, transform);
        for (site, known) in data.sites.iter_mut().zip(&self.sites) {
            site.correction = known.correction;
            if known.stated > 0.0 && site.correction.shift == 0.0 {
                site.correction.doubt *= site.stated / known.stated;
            }
        }
        data
    }

    /// The data once `node` is read too, with a standardised `value`.
    pub fn add_pending(&mut self, node: usize, value: f64, nugget: Nugget, open: f64) {
        if let Some(place) = self.place_of(node) {
            self.sites[place] = self.sites[place].read_again(nugget);
            return;
        }
        self.pending.insert(node, self.sites.len());
        self.nodes.push(node);
        self.sites.push(Site {
            value,
            correction: Correction { open: open / nugget.known, ..Correction::NONE },
            ..Site::UNREAD
        });
    }

    /// The site of a node that stands for its twins.
    pub fn place_of(&self, node: usize) -> Option<usize> {
        self.source.places.get(&node).or_else(|| self.pending.get(&node)).copied()
    }

    pub fn standardise(&self, design: &Design, node: usize, value: f64) -> f64 {
        (self.transform.apply(value) - design.level(node) - self.centre) / design.spread(node)
    }

    /// The inverse of [`Self::standardise`], but for the transform.
    pub fn unstandardise(&self, design: &Design, node: usize, value: f64) -> f64 {
        value * design.spread(node) + self.centre + design.level(node)
    }

    /// D, the diagonal that readings add to K.
    pub fn variances(&self, nugget: Nugget) -> Vec<f64> {
        self.sites.iter().map(|site| site.variance(nugget)).collect()
    }

    /// [X y]
    pub fn columns(&self, design: &Design) -> Mat<f64> {
        Self::side_by_side(std::slice::from_ref(self), design)
    }

    /// X, and then the y of each of several versions of the same readings.
    pub fn side_by_side(versions: &[Self], design: &Design) -> Mat<f64> {
        let nodes = &versions[0].nodes;
        let slopes = design.columns.ncols();
        Mat::from_fn(nodes.len(), slopes + versions.len(), |i, j| match j.checked_sub(slopes) {
            None => design.columns[(nodes[i], j)],
            Some(version) => versions[version].sites[i].target(),
        })
    }

    /// By how many degrees of freedom the sites among `terms` count for less than their number.
    pub fn lost_freedom(&self, terms: &[usize]) -> f64 {
        terms.iter().map(|&i| 1.0 - self.sites[i].correction.freedom).sum()
    }

    pub fn is_corrected(&self) -> bool {
        self.sites.iter().any(|site| site.correction != Correction::NONE)
    }

    /// The logarithm of the transform's Jacobian, for the repeats and the sites among `terms`.
    pub fn log_jacobian(&self, terms: &[usize]) -> f64 {
        self.repeats_log_slope + terms.iter().map(|&i| self.sites[i].log_slope).sum::<f64>()
    }

    /// The share of the sites with stated errors, and the median variance of those.
    pub fn stated_errors(&self) -> (f64, f64) {
        let with_errors = self.sites.iter().filter(|site| site.noise_share == 0.0);
        let mut variances: Vec<f64> = with_errors.map(|site| site.stated).collect();
        (variances.len() as f64 / self.sites.len().max(1) as f64, median(&mut variances))
    }
}

impl Site {
    /// One plain reading, of value zero.
    const UNREAD: Self = Self {
        value: 0.0,
        noise_share: 1.0,
        stated: 0.0,
        most_noise: f64::INFINITY,
        log_slope: 0.0,
        correction: Correction::NONE,
    };
}
