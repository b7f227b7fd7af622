//! Readings reduced to a count, a mean and a centred sum of squares for each node.

use gsp_core::Reading;

/// All that Gaussian noise lets the readings of one node say.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Tally {
    pub node: usize,
    pub count: f64,
    pub mean: f64,
    pub squares: f64,
}

/// The tallies of the nodes read, in the order of their first readings.
#[derive(Clone, Debug, Default)]
pub(crate) struct Tallies {
    tallies: Vec<Tally>,
    places: foldhash::HashMap<usize, usize>,
}

impl Tallies {
    pub fn add(&mut self, Reading { node, value }: Reading) {
        let place = *self.places.entry(node).or_insert(self.tallies.len());
        if place == self.tallies.len() {
            self.tallies.push(Tally { node, count: 0.0, mean: value, squares: 0.0 });
        }
        let tally = &mut self.tallies[place];
        let surprise = value - tally.mean;
        tally.count += 1.0;
        tally.mean += surprise / tally.count;
        tally.squares += surprise * (value - tally.mean);
    }

    pub fn all(&self) -> &[Tally] {
        &self.tallies
    }

    /// The number of readings.
    pub fn total(&self) -> f64 {
        self.tallies.iter().map(|tally| tally.count).sum()
    }

    /// The sum of squares of the readings about their own nodes' means.
    pub fn squares(&self) -> f64 {
        self.tallies.iter().map(|tally| tally.squares).sum()
    }

    /// The value of every reading, if none differ; zero if there are none.
    pub fn common_value(&self) -> Option<f64> {
        let first = self.tallies.first().map_or(0.0, |tally| tally.mean);
        self.tallies
            .iter()
            .all(|tally| tally.mean == first && tally.squares == 0.0)
            .then_some(first)
    }
}

impl FromIterator<Reading> for Tallies {
    fn from_iter<I: IntoIterator<Item = Reading>>(readings: I) -> Self {
        let mut tallies = Self::default();
        readings.into_iter().for_each(|reading| tallies.add(reading));
        tallies
    }
}
