//! Numbers that stand for "no reading". This is the one place that finds them.
//!
//! | Module | Job |
//! | --- | --- |
//! | `spelling` | which numbers loggers write: the suspects |
//! | `reach` | whether a suspect stands apart from the other values |
//! | `codes` | those found, with their counts |

mod codes;
mod reach;
mod spelling;

pub use codes::Codes;
use reach::Reach;
use serde::{Deserialize, Serialize};

/// Which numbers mean "no reading". The default recognises the codes that loggers write.
///
/// A number such as −999, 9999.9 or 65535 is a code, whatever its share, if no other value reaches
/// it. A value reaches a factor of two either way, or up to four where the values are few or have
/// a long tail on that side. Towards zero it also reaches three interquartile ranges. It never
/// reaches across zero.
///
/// With no other values all such numbers are codes, but for the likes of 99, 999.9 and 9999, which
/// are everyday readings too.
///
/// ```
/// use gsp_core::Missing;
///
/// let pressures = [1008.0, 999.9, -999.0, 1013.0, -999.0, 9999.9];
/// let codes = Missing::default().among(pressures);
/// assert!(codes.contains(-999.0) && !codes.contains(999.9));
/// assert_eq!(codes.to_string(), "-999 (twice) and 9999.9 (once)");
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
#[doc(alias = "sentinel", alias = "nodata")]
pub struct Missing {
    recognises_codes: bool,
    declared: Vec<f64>,
}

impl Default for Missing {
    fn default() -> Self {
        Self { recognises_codes: true, declared: Vec::new() }
    }
}

/// A value that is spelled like a code.
struct Suspect {
    value: f64,
    /// The code, without the rounding that the value may have been through.
    code: f64,
}

impl Missing {
    /// Recognises nothing: every number is a reading.
    pub fn none() -> Self {
        Self { recognises_codes: false, declared: Vec::new() }
    }

    /// Declares a further number that means "no reading" wherever it lies.
    #[must_use]
    pub fn with_value(mut self, value: f64) -> Self {
        self.declared.push(value);
        self
    }

    /// Whether `value` is a declared number, or what single precision makes of one.
    pub fn declares(&self, value: f64) -> bool {
        let is_value = |&declared: &f64| value == declared || value == f64::from(declared as f32);
        self.declared.iter().any(is_value)
    }

    /// Whether `value` may turn out to be a code. One that is not suspected never is.
    pub fn suspects(&self, value: f64) -> bool {
        self.declares(value) || self.code_spelled(value).is_some()
    }

    /// The codes among some values of one quantity, in O(n).
    pub fn among(&self, values: impl IntoIterator<Item = f64>) -> Codes {
        self.among_expected(values, &[])
    }

    /// As [`among`](Self::among), where the `expected` values of the quantity are known to be sound.
    /// A stream's last estimate is such, and lets a frame of one reading be judged.
    pub fn among_expected(&self, values: impl IntoIterator<Item = f64>, expected: &[f64]) -> Codes {
        let values = values.into_iter();
        let mut others = Vec::with_capacity(values.size_hint().0);
        let mut suspects = Vec::new();
        let mut found = Vec::new();
        for value in values {
            if self.declares(value) {
                found.push(value);
            } else if let Some(code) = self.code_spelled(value) {
                suspects.push(Suspect { value, code });
            } else {
                others.push(value);
            }
        }
        if !suspects.is_empty() {
            others.extend(expected);
            found.extend(standing_apart(suspects, others));
        }
        Codes::tally(found)
    }

    fn code_spelled(&self, value: f64) -> Option<f64> {
        if self.recognises_codes { spelling::code_of(value) } else { None }
    }
}

/// The values of the suspects that none of the `others` reaches.
fn standing_apart(mut suspects: Vec<Suspect>, others: Vec<f64>) -> Vec<f64> {
    let reach = Reach::of(others);
    let mut apart = Vec::new();
    // There are only so many codes, and each takes one pass over the others.
    suspects.sort_unstable_by(|a, b| a.code.total_cmp(&b.code));
    for alike in suspects.chunk_by(|a, b| a.code == b.code) {
        let code = alike[0].code;
        let is_reading = match &reach {
            Some(reach) => reach.covers(code),
            None => spelling::is_everyday(code),
        };
        if !is_reading {
            apart.extend(alike.iter().map(|suspect| suspect.value));
        }
    }
    apart
}
