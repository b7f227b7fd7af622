//! The lattice of everything that is not integrated out, and the prior on it.

/// The most groups of features whose slopes have a variance of their own.
pub(super) const GROUPS: usize = 23;

pub(super) const SMOOTHNESS: usize = 0;
pub(super) const RANGE: usize = 1;
/// Three axes: east against north, one diagonal against the other, and height.
pub(super) const STRETCH: usize = 2;
pub(super) const NOISE: usize = 5;
pub(super) const LOCAL: usize = 6;
/// The axis of the first group of features, which is that of the past's patterns.
pub(super) const PATTERNS: usize = 7;
pub(super) const AXES: usize = PATTERNS + GROUPS;

/// The step on a group's axis at which the group is left out.
const OFF: i8 = -3;

/// The steps that decide the field's covariance. Each kind of field gives them their meaning.
pub(super) type Shape = [i8; NOISE];

/// A step on each axis.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Hypothesis(pub [i8; AXES]);

impl Hypothesis {
    pub fn shape(self) -> Shape {
        std::array::from_fn(|axis| self.0[axis])
    }

    /// The variance of u + ε, in units of σ².
    pub fn nugget(self) -> f64 {
        4f64.powi(self.0[NOISE].into())
    }

    /// The variance of ε. Only repeated readings can tell it from u.
    pub fn noise(self) -> f64 {
        4f64.powi((self.0[NOISE] - self.0[LOCAL]).into())
    }

    /// The prior variance of the slopes of a group, in units of σ².
    pub fn slope_variance(self, axis: usize) -> f64 {
        if self.0[axis] == OFF { 0.0 } else { 4f64.powi(self.0[axis].into()) }
    }

    pub fn without_groups_from(mut self, axis: usize) -> Self {
        self.0[axis..].fill(OFF);
        self
    }

    /// The variance of a typical reading about the trend, in units of σ².
    pub fn total_variance(self) -> f64 {
        1.0 + self.nugget()
    }
}

/// The steps of one axis, and a prior that is Gaussian near its centre and exponential far from it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Axis {
    pub least: i8,
    pub most: i8,
    pub centre: f64,
    pub width: f64,
}

impl Axis {
    pub const FIXED: Self = Self::new(0, 0, 0.0, 1.0);
    pub const ABSENT_GROUP: Self = Self::new(OFF, OFF, 0.0, 1.0);

    pub const fn new(least: i8, most: i8, centre: f64, width: f64) -> Self {
        Self { least, most, centre, width }
    }

    pub const fn group(centre: f64, width: f64) -> Self {
        Self::new(OFF, 8, centre, width)
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Lattice(pub [Axis; AXES]);

impl Lattice {
    pub fn centre(&self) -> Hypothesis {
        Hypothesis(self.0.map(|axis| (axis.centre.round() as i8).clamp(axis.least, axis.most)))
    }

    pub fn log_prior(&self, hypothesis: Hypothesis) -> f64 {
        let penalty = |(axis, &step): (&Axis, &i8)| {
            let distance = (f64::from(step) - axis.centre).abs() / axis.width;
            if distance < 2.0 { 0.5 * distance * distance } else { 2.0 * distance - 2.0 }
        };
        -self
            .0
            .iter()
            .zip(&hypothesis.0)
            .filter(|(axis, _)| axis.least < axis.most)
            .map(penalty)
            .sum::<f64>()
    }

    /// The hypothesis reached by `(axis, change)` moves, if it is on the lattice.
    fn moved(&self, mut hypothesis: Hypothesis, moves: &[(usize, i8)]) -> Option<Hypothesis> {
        for &(axis, change) in moves {
            hypothesis.0[axis] += change;
            (self.0[axis].least..=self.0[axis].most).contains(&hypothesis.0[axis]).then_some(())?;
        }
        Some(hypothesis)
    }

    /// One step along each axis.
    pub fn beside(&self, from: Hypothesis) -> impl Iterator<Item = Hypothesis> {
        let free = (0..AXES).filter(|&axis| self.0[axis].least < self.0[axis].most);
        free.flat_map(|axis| [(axis, -1), (axis, 1)])
            .filter_map(move |step| self.moved(from, &[step]))
    }

    /// Steps along the ridges of the evidence, on which no single axis gains: a smoother field goes
    /// with a shorter range and more noise, a longer range with less noise, and more variance at
    /// single nodes with the same noise in each reading.
    pub fn along_ridges(&self, from: Hypothesis) -> impl Iterator<Item = Hypothesis> {
        const RIDGES: [[i8; 4]; 8] = [
            [0, 1, -1, 0],
            [0, 1, -2, 0],
            [1, -1, 0, 0],
            [1, 0, 1, 0],
            [1, -1, 1, 0],
            [1, -2, 1, 0],
            [1, -2, 2, 0],
            [0, 0, 1, 1],
        ];
        let both_ways = RIDGES.into_iter().flat_map(|ridge| [ridge, ridge.map(|change| -change)]);
        both_ways.filter_map(move |[a, b, c, d]| {
            self.moved(from, &[(SMOOTHNESS, a), (RANGE, b), (NOISE, c), (LOCAL, d)])
        })
    }
}
