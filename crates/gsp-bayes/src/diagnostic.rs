//! What a user should know about a fit.

use crate::wild::{Standing, WildReading};
use gsp_core::numeric::brief;
use gsp_core::{Codes, Unread};

/// Something that a user should know about a fit. A front end shows [`describe`](Self::describe).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Diagnostic {
    /// Some numbers stood for "no reading", and were dropped.
    Codes(Source, Codes),
    /// There are no readings, so the error bars are infinite.
    NoReadings,
    /// No two readings differ, so the error bars are infinite.
    NoScale,
    /// The quantity looks like an amount, so nothing is put below zero.
    Floor,
    /// So many readings lay outside the declared bounds, and count as reaching them.
    OutsideBounds(usize),
    /// Some components of the graph have no reading.
    Unread(Unread),
    /// The others contradict this reading.
    Wild(WildReading),
    /// So many more are wild than are named.
    MoreWild(usize),
    /// The paper's model has one noise for all readings, and ignores their stated errors.
    ErrorsIgnored,
    /// EM finds no noise.
    NoNoise,
    /// EM finds only noise.
    NoSignal,
    /// EM finds neighbours unrelated.
    NoSmoothness,
    /// EM stopped after so many iterations without converging.
    NotConverged(usize),
}

/// Which input held codes.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Source {
    /// The readings.
    Readings,
    /// The past records.
    History,
    /// The covariate of this name.
    Covariate(String),
}

impl Diagnostic {
    pub(crate) fn of_codes(source: Source, codes: Codes) -> Option<Self> {
        (!codes.is_empty()).then_some(Self::Codes(source, codes))
    }

    /// One line for the user, with each node called by its `name`.
    pub fn describe(&self, name: impl Fn(usize) -> String) -> String {
        const INFINITE: &str = "so nothing tells the scale and the error bars are infinite";
        match self {
            Self::Codes(Source::Readings, codes) => codes.describe("the readings"),
            Self::Codes(Source::History, codes) => codes.describe("the past records"),
            Self::Codes(Source::Covariate(name), codes) => codes.describe(name),
            Self::NoReadings => format!("there are no readings, {INFINITE}"),
            Self::NoScale => format!("no two sound readings differ, {INFINITE}"),
            Self::Floor => {
                "no reading is negative and they pile up towards zero, so nothing is put below zero"
                    .into()
            }
            Self::OutsideBounds(count) => {
                format!(
                    "{count} of the readings lay outside the bounds, and count as reaching them"
                )
            }
            Self::Unread(unread) => unread.describe(name),
            Self::Wild(wild) => describe_wild(wild, &name(wild.node)),
            Self::MoreWild(count) => {
                format!("{count} more readings look wild; the report lists them")
            }
            Self::ErrorsIgnored => {
                "the paper's model learns one noise for all readings, and ignores their own errors"
                    .into()
            }
            Self::NoNoise => {
                "EM finds no noise, so the intervals at the nodes read are very narrow".into()
            }
            Self::NoSignal => {
                "EM finds only noise about zero; more readings or the auto model may help".into()
            }
            Self::NoSmoothness => "EM finds no likeness between neighbours (gamma is 0)".into(),
            Self::NotConverged(count) => {
                format!("EM stopped after {count} iterations without converging")
            }
        }
    }
}

fn describe_wild(wild: &WildReading, id: &str) -> String {
    let what = match wild.standing {
        Standing::Unconfirmed => {
            "it is kept at its own node only, until a reading there or nearby confirms it"
        }
        Standing::Confirmed => "another reading confirms it, so it is mapped as a local extreme",
        Standing::Outvoted => "the other readings of that place give the estimate",
    };
    let (value, expected) = (brief(wild.value), brief(wild.expected));
    format!("the reading {value} at {id} looks wild (about {expected} was expected); {what}")
}
