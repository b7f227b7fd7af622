//! The steps that decide a covariance.

/// Which covariance of a family is meant. Each family gives the steps their size, and leaves at
/// zero those that it has no use for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(in crate::auto) struct Shape {
    pub smoothness: i8,
    pub range: i8,
    /// Positions: how much of the variance is in the long scale.
    pub long_scale: i8,
    /// Positions: how much further the field reaches east than north, and along one diagonal than
    /// along the other.
    pub anisotropy: [i8; 2],
    /// Positions: how much a difference in height counts.
    pub height: i8,
    /// Graphs: 0 gives every node the same variance, and 1 only every component.
    pub uneven: i8,
}
