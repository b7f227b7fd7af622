//! Everything that is not integrated out, as a step on each of a few axes.

use super::conditioning::Key;
use super::covariance::Shape;

/// The gradient, three groups from the past, and ten covariates.
pub(super) const MOST_GROUPS: usize = 14;
/// The factor between neighbouring variances.
const VARIANCE_STEP: f64 = 4.0;
/// Finer for variances of known size, since the readings tell a mismatch in those.
const KNOWN_STEP: f64 = 2.0;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Hypothesis {
    pub shape: Shape,
    /// The variance of u + ε.
    nugget: i8,
    /// How little of the nugget is ε. Only repeats and stated errors can tell ε from u.
    own: i8,
    /// By how much σ² has fallen since variances of known size were put in its units.
    known: i8,
    /// The prior variance of each group's slopes.
    groups: [i8; MOST_GROUPS],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Axis {
    Smoothness,
    Range,
    LongScale,
    Anisotropy(usize),
    Height,
    Uneven,
    Nugget,
    Own,
    Known,
    Group(usize),
}

impl Hypothesis {
    /// The step at which a group is left out.
    pub const NO_GROUP: i8 = -3;

    pub fn step_mut(&mut self, axis: Axis) -> &mut i8 {
        match axis {
            Axis::Smoothness => &mut self.shape.smoothness,
            Axis::Range => &mut self.shape.range,
            Axis::LongScale => &mut self.shape.long_scale,
            Axis::Anisotropy(index) => &mut self.shape.anisotropy[index],
            Axis::Height => &mut self.shape.height,
            Axis::Uneven => &mut self.shape.uneven,
            Axis::Nugget => &mut self.nugget,
            Axis::Own => &mut self.own,
            Axis::Known => &mut self.known,
            Axis::Group(index) => &mut self.groups[index],
        }
    }

    pub fn step(mut self, axis: Axis) -> i8 {
        *self.step_mut(axis)
    }

    /// Hypotheses that differ only in the slopes' variances share A.
    pub fn key(self) -> Key {
        (self.shape, [self.nugget, self.own, self.known])
    }

    pub fn nugget(self) -> Nugget {
        Nugget::of(self.key())
    }

    /// The prior variance of the slopes of a group, in units of σ².
    pub fn slope_variance(self, group: usize) -> f64 {
        match self.groups[group] {
            Self::NO_GROUP => 0.0,
            step => VARIANCE_STEP.powi(step.into()),
        }
    }

    /// The variance of a typical reading about the trend, in units of σ².
    pub fn total_variance(self) -> f64 {
        1.0 + VARIANCE_STEP.powi(self.nugget.into())
    }
}

/// The variance that neighbours do not share, in units of σ².
#[derive(Clone, Copy, Debug)]
pub(super) struct Nugget {
    /// Of u, which the readings of a node share.
    pub own: f64,
    /// Of ε.
    pub noise: f64,
    /// The factor on variances of known size.
    pub known: f64,
}

impl Nugget {
    pub fn of((_, [nugget, own, known]): Key) -> Self {
        let noise = VARIANCE_STEP.powi((nugget - own).into());
        let own = VARIANCE_STEP.powi(nugget.into()) - noise;
        Self { own, noise, known: KNOWN_STEP.powi(known.into()) }
    }
}
