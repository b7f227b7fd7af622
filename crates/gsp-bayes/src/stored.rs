//! The form in which a campaign is serialised.
//!
//! | Version | Release | Content |
//! | --- | --- | --- |
//! | 1 | 0.1.0 | `domain`, `options`, `readings`, `warm_start` |
//! | 2 | later ones | all of that in `domain.Version2`, with bounds, codes, limits, errors and classes |
//!
//! Version 1 has no number, and positional formats such as postcard have no field names to go by.
//! So every version has the layout of the first, and tells itself by the variant of the first field.

use crate::paper::{Hyperparameters, PaperOptions};
use crate::{AutoOptions, Covariate, History, Model, Options, Selector};
use gsp_core::{Domain, Graph, Observation, Points, Reading};
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// EM's starting point for the first so many readings, the only memory that either model has.
pub(crate) type WarmStart = (usize, Option<Hyperparameters>);

/// All that a campaign needs in order to go on.
#[derive(Serialize, Deserialize)]
pub(crate) struct Saved {
    pub domain: Domain,
    pub options: Arc<Options>,
    pub readings: Vec<Observation>,
    pub warm_start: WarmStart,
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Saved")]
pub(crate) struct Stored {
    domain: Head,
    options: FirstOptions,
    readings: Vec<Reading>,
    warm_start: WarmStart,
}

#[derive(Serialize, Deserialize)]
enum Head {
    Graph(Graph),
    Points(Points),
    Version2(Box<Saved>),
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct FirstOptions {
    model: FirstModel,
    selector: Option<Selector>,
    allow_repeats: bool,
    excluded: Vec<usize>,
    costs: Option<Vec<f64>>,
    seed: u64,
}

#[derive(Serialize, Deserialize)]
enum FirstModel {
    Auto(FirstAutoOptions),
    Paper(PaperOptions),
}

impl Default for FirstModel {
    fn default() -> Self {
        Self::Auto(FirstAutoOptions::default())
    }
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct FirstAutoOptions {
    history: Option<History>,
    covariates: Vec<FirstCovariate>,
}

#[derive(Serialize, Deserialize)]
struct FirstCovariate {
    name: String,
    values: Vec<f64>,
}

impl From<Saved> for Stored {
    fn from(saved: Saved) -> Self {
        let domain = Head::Version2(Box::new(saved));
        Self {
            domain,
            options: FirstOptions::default(),
            readings: Vec::new(),
            warm_start: (0, None),
        }
    }
}

impl From<Stored> for Saved {
    fn from(Stored { domain, options, readings, warm_start }: Stored) -> Self {
        let domain = match domain {
            Head::Graph(graph) => Domain::Graph(graph),
            Head::Points(points) => Domain::Points(points),
            Head::Version2(saved) => return *saved,
        };
        let readings = readings.into_iter().map(Observation::from).collect();
        Self { domain, options: Arc::new(options.into()), readings, warm_start }
    }
}

impl From<FirstOptions> for Options {
    fn from(first: FirstOptions) -> Self {
        let FirstOptions { model, selector, allow_repeats, excluded, costs, seed } = first;
        let covariate = |FirstCovariate { name, values }| Covariate::new(name, values);
        let model = match model {
            FirstModel::Paper(options) => Model::Paper(options),
            FirstModel::Auto(FirstAutoOptions { history, covariates }) => {
                let covariates = covariates.into_iter().map(covariate).collect();
                Model::Auto(AutoOptions { history, covariates, bounds: None })
            }
        };
        Self { model, selector, allow_repeats, excluded, costs, seed, ..Self::default() }
    }
}
