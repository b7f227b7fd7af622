//! What a model has learned.

use crate::AutoReport;
use crate::paper::PaperReport;
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// What the model has learned.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "model", rename_all = "lowercase")]
#[non_exhaustive]
#[expect(clippy::large_enum_variant, reason = "there is one report at a time")]
pub enum Report {
    /// From [`Model::Auto`](crate::Model::Auto).
    Auto(AutoReport),
    /// From [`Model::Paper`](crate::Model::Paper).
    Paper(PaperReport),
}

impl Report {
    /// The report as JSON for a user, in which each wild reading has an `id` in place of its `node`.
    pub fn to_json(&self, name: impl Fn(usize) -> String) -> String {
        let mut json = serde_json::json!(self);
        if let Self::Auto(report) = self {
            for (index, wild) in report.wild_readings.iter().enumerate() {
                if let Value::Object(entry) = &mut json["wild_readings"][index] {
                    entry.remove("node");
                    entry.insert("id".into(), name(wild.node).into());
                }
            }
        }
        format!("{json:#}")
    }
}
