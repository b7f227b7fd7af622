//! What can go wrong in this crate.

/// A refused input or a failed computation.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An argument was refused, or the linear algebra failed.
    #[error(transparent)]
    Core(#[from] gsp_core::Error),
    /// More nodes were asked for than may be read.
    #[error("too many picks: {wanted} asked for, but only {eligible} nodes may be read")]
    TooFewNodes {
        /// The number asked for.
        wanted: usize,
        /// The number that are not excluded and, unless repeats are allowed, not yet read.
        eligible: usize,
    },
    /// The call needs a scale, and the readings give none.
    #[error("nothing tells the scale yet: that takes two readings that differ")]
    NoScale,
    /// There is nothing to estimate from.
    #[error("there are no readings to estimate from")]
    NoReadings,
    /// A covariate cannot be used.
    #[error("the covariate {name} {problem}")]
    Covariate {
        /// Its name.
        name: String,
        /// What is wrong with it.
        problem: String,
    },
    /// New places were asked about, and the model knows its nodes only by their edges.
    #[error("a model on a graph can only be asked about its nodes")]
    NoPositions,
    /// New places have another kind of coordinates than the nodes.
    #[error("the places and the nodes must both have latitudes and longitudes, or both x and y")]
    OtherGeometry,
    /// The paper's model was told a limit.
    #[error("a reading that is only a limit, such as <0.5, needs the auto model")]
    LimitNeedsAuto,
    /// Past records give no variation to learn from.
    #[error(
        "the past records need a node with two readings that differ; add frames, or do without them"
    )]
    EmptyHistory,
    /// The call belongs to the other model.
    #[error("this is only offered by the {0} model")]
    WrongModel(&'static str),
}
