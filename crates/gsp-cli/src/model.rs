//! The flags of `next`, `estimate` and `backtest`, and the campaign that they describe.

use crate::console::{self, note};
use crate::network::Loaded;
use anyhow::{Context, Result, anyhow, ensure};
use gsp_bayes::paper::{Boundary, Hyperparameters, PaperOptions};
use gsp_bayes::{AutoOptions, Campaign, Covariate, History, Model, Options, Report, Selector};
use gsp_core::numeric::brief;
use gsp_io::{Output, Stream};
use std::path::{Path, PathBuf};

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum ModelName {
    /// Learns everything from the readings
    Auto,
    /// The published method: zero mean, EM and uncertainty sampling; up to 10,000 nodes
    Paper,
}

#[derive(clap::Args)]
#[command(next_help_heading = "The model")]
pub struct ModelFlags {
    /// What is assumed about the signal
    #[arg(long, value_enum, default_value = "auto")]
    model: ModelName,
    /// With auto: past records, as a time column and a column for each node
    #[arg(long, value_name = "STREAM")]
    pub history: Option<PathBuf>,
    /// With auto: a column of the nodes that may explain the signal; can be repeated
    #[arg(long, value_name = "COLUMN", requires = "nodes")]
    covariate: Vec<String>,
    /// With paper: the order n of the prior [default: 0.5]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    order: Option<f64>,
    /// With paper: fixed hyperparameters, which turn EM off
    #[arg(long, value_name = "A", requires_all = ["gamma", "beta"], allow_negative_numbers = true)]
    alpha: Option<f64>,
    /// See --alpha
    #[arg(long, value_name = "G", requires = "alpha", allow_negative_numbers = true)]
    gamma: Option<f64>,
    /// See --alpha
    #[arg(long, value_name = "B", requires = "alpha", allow_negative_numbers = true)]
    beta: Option<f64>,
    /// Write what was learned, as JSON
    #[arg(long, value_name = "FILE")]
    pub report: Option<PathBuf>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum SelectorName {
    /// The node that removes the most variance from all nodes (auto's rule)
    Variance,
    /// The node with the most variance (paper's rule)
    Uncertainty,
    /// Any node
    Random,
}

#[derive(clap::Args, Default)]
#[command(next_help_heading = "Picking")]
pub struct PickFlags {
    /// Nodes never to pick: a table with an id column, or one id on each line
    #[arg(long, value_name = "FILE")]
    pub exclude: Option<PathBuf>,
    /// A column of the nodes with the price of reading each
    #[arg(long, value_name = "COLUMN", requires = "nodes")]
    cost: Option<String>,
    /// Let a node be read again
    #[arg(long)]
    allow_repeats: bool,
    /// How to choose [default: the model's rule]
    #[arg(long, value_enum)]
    selector: Option<SelectorName>,
}

impl ModelFlags {
    /// The columns of the nodes that [`Self::campaign`] needs.
    pub fn columns<'a>(&'a self, picking: &'a PickFlags) -> Vec<&'a str> {
        self.covariate.iter().chain(&picking.cost).map(String::as_str).collect()
    }

    pub fn campaign(&self, loaded: &Loaded, picking: &PickFlags, seed: u64) -> Result<Campaign> {
        let costs = picking.cost.as_ref().and(loaded.network.columns().last());
        if let Some((node, cost)) =
            costs.into_iter().flatten().enumerate().find(|(_, cost)| **cost <= 0.0)
        {
            return Err(anyhow!(
                "the cost of {} is {cost}; costs must be positive",
                loaded.names().name(node)
            ));
        }
        let options = Options {
            model: self.model(loaded)?,
            selector: picking.selector.map(|name| match name {
                SelectorName::Variance => Selector::TotalVariance,
                SelectorName::Uncertainty => Selector::Uncertainty,
                SelectorName::Random => Selector::Random,
            }),
            allow_repeats: picking.allow_repeats,
            excluded: loaded.listed_in(&picking.exclude)?,
            costs: costs.cloned(),
            seed,
        };
        let _line = console::progress("building the prior", None);
        let campaign = match loaded.bare_points() {
            Some(points) => Campaign::on_points(points, options),
            None => Campaign::new(loaded.graph()?, options),
        };
        campaign.map_err(|error| match error {
            gsp_bayes::Error::EmptyHistory => anyhow!("--history: {error}"),
            gsp_bayes::Error::Core(gsp_core::Error::TooLarge { .. })
                if self.model == ModelName::Paper =>
            {
                anyhow!("{error}; --model auto takes graphs of any size")
            }
            error => error.into(),
        })
    }

    fn model(&self, loaded: &Loaded) -> Result<Model> {
        if self.model == ModelName::Paper {
            ensure!(
                self.history.is_none() && self.covariate.is_empty(),
                "--history and --covariate do not apply to --model paper; leave it out to use them"
            );
            let fixed = self
                .alpha
                .zip(self.gamma)
                .zip(self.beta)
                .map(|((alpha, gamma), beta)| Hyperparameters::new(alpha, gamma, beta));
            return Ok(Model::Paper(PaperOptions {
                fixed: fixed.transpose()?,
                ..PaperOptions::new(self.order.unwrap_or(0.5))
            }));
        }
        ensure!(
            self.order.is_none() && self.alpha.is_none(),
            "--order, --alpha, --gamma and --beta apply only with --model paper; auto learns them"
        );
        let frames = |path: &Path| {
            Stream::open(path, loaded.names())?
                .map(|frame| Ok(frame?.readings))
                .collect::<Result<_>>()
        };
        let covariate = |(name, values): (&String, &Vec<f64>)| Covariate {
            name: name.clone(),
            values: values.clone(),
        };
        Ok(Model::Auto(AutoOptions {
            history: self
                .history
                .as_deref()
                .map(frames)
                .transpose()?
                .map(|frames| History { frames }),
            covariates: self
                .covariate
                .iter()
                .zip(loaded.network.columns())
                .map(covariate)
                .collect(),
        }))
    }

    /// Tells the user what they should know about the fit, and writes the report if asked.
    pub fn account_for(&self, campaign: &mut Campaign, loaded: &Loaded) -> Result<()> {
        let names = loaded.names();
        if !campaign.has_scale()? {
            let why = if campaign.is_empty() {
                "there are no readings"
            } else {
                "no two sound readings differ"
            };
            note(format!("{why}, so nothing tells the scale and the error bars are infinite"));
        }
        if loaded.bare_points().is_none() && !campaign.is_empty() {
            loaded.note_unread_components(&nodes_read(campaign))?;
        }
        for wild in campaign.wild_readings()? {
            let (id, value, expected, weight) =
                (names.name(wild.node), wild.value, brief(wild.expected), wild.weight);
            note(format!(
                "the reading {value} at {id} looks wild (about {expected} was expected) and has weight {weight:.2}; read it again to confirm it"
            ));
        }
        if self.report.is_none() && self.model == ModelName::Auto {
            return Ok(());
        }
        let report = campaign.report()?;
        if let Report::Paper(paper) = &report {
            match paper.boundary {
                Some(Boundary::NoNoise) => {
                    note("EM finds no noise, so the intervals at the nodes read are very narrow")
                }
                Some(Boundary::NoSignal) => {
                    note("EM finds only noise about zero; more readings or --model auto may help")
                }
                Some(Boundary::NoSmoothness) => {
                    note("EM finds no likeness between neighbours (gamma is 0)")
                }
                None if !paper.converged => note(format!(
                    "EM stopped after {} iterations without converging",
                    paper.iterations
                )),
                _ => {}
            }
        }
        let Some(path) = &self.report else { return Ok(()) };
        let mut json = serde_json::to_value(&report)?;
        for wild in json
            .get_mut("wild_readings")
            .and_then(|list| list.as_array_mut())
            .into_iter()
            .flatten()
            .filter_map(|wild| wild.as_object_mut())
        {
            let node = wild
                .remove("node")
                .and_then(|node| node.as_u64())
                .context("a wild reading has no node")?;
            wild.insert("id".into(), names.name(node as usize).into());
        }
        Ok(Output::replacing(path)?.finish(format!("{json:#}\n").as_bytes())?)
    }
}

/// Tells the campaign the readings in a file.
pub fn tell(campaign: &mut Campaign, loaded: &Loaded, path: &Path) -> Result<()> {
    let (readings, missing) = gsp_io::read_readings(path, loaded.names())?;
    if missing > 0 {
        note(format!("{}: {missing} missing values are skipped", path.display()));
    }
    Ok(readings.iter().try_for_each(|reading| campaign.tell(reading.node, reading.value))?)
}

pub fn nodes_read(campaign: &Campaign) -> Vec<usize> {
    campaign.readings().iter().map(|reading| reading.node).collect()
}

/// Says how to lift the limit on picks.
pub fn with_advice(error: gsp_bayes::Error) -> anyhow::Error {
    match error {
        gsp_bayes::Error::TooFewNodes { .. } => {
            anyhow!("{error}; ask for fewer, exclude fewer, or add --allow-repeats")
        }
        error => error.into(),
    }
}
