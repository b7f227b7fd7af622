//! The flags of `next`, `estimate` and `backtest`, and the campaign that they describe.

use crate::console::{self, note};
use crate::missing::{CODES_ADVICE, MissingFlags};
use crate::network::{Common, Files, Loaded};
use anyhow::{Context, Result, anyhow, bail, ensure};
use gsp_bayes::paper::{Hyperparameters, PaperOptions};
use gsp_bayes::{
    AutoOptions, Bounds, Campaign, Covariate, Diagnostic, Fit, History, Model, Options, Selector,
};
use gsp_io::{Columns, Output};
use std::path::PathBuf;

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
    history: Option<PathBuf>,
    /// With auto: a column of the nodes, of numbers or of text, that may explain the signal; can be repeated
    #[arg(long, value_name = "COLUMN")]
    covariate: Vec<String>,
    /// With auto: the range of the quantity; either end may be empty. none lifts the floor at zero that skewed readings get
    #[arg(long, value_name = "LOW,HIGH", allow_hyphen_values = true, value_parser = bounds)]
    bounds: Option<Bounds>,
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
    report: Option<PathBuf>,
    /// The column of values, where there are several and none is named value
    #[arg(long, value_name = "NAME", help_heading = "Options")]
    column: Option<String>,
    /// Take values only from the rows with this text in that column, as in date=2024-07-15; can be repeated
    #[arg(long = "where", value_name = "COLUMN=TEXT", value_parser = condition, help_heading = "Options")]
    conditions: Vec<(String, String)>,
    #[command(flatten)]
    missing: MissingFlags,
}

fn condition(text: &str) -> Result<(String, String)> {
    let (column, text) = text.split_once('=').context("give a column's name, = and the text")?;
    Ok((column.into(), text.into()))
}

pub fn bounds(text: &str) -> Result<Bounds> {
    if text.eq_ignore_ascii_case("none") {
        return Ok(Bounds::NONE);
    }
    let end =
        |end: &str| Some(end.trim()).filter(|end| !end.is_empty()).map(str::parse).transpose();
    match text.split_once(',').map(|(low, high)| (end(low), end(high))) {
        Some((Ok(low), Ok(high))) => Ok(Bounds::new(low, high)?),
        _ => bail!("give two numbers and a comma, such as 0,100; either may be empty"),
    }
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
    exclude: Option<PathBuf>,
    /// A column of the nodes with the price of reading each
    #[arg(long, value_name = "COLUMN")]
    cost: Option<String>,
    /// Let a node be read again
    #[arg(long)]
    allow_repeats: bool,
    /// How to choose [default: the model's rule]
    #[arg(long, value_enum)]
    selector: Option<SelectorName>,
}

impl ModelFlags {
    /// The network, with the columns that these flags name, and the command's table of `readings`.
    pub fn load<'a>(
        &self,
        common: &'a Common,
        picking: &PickFlags,
        readings: &Option<PathBuf>,
    ) -> Result<Loaded<'a>> {
        let columns = Columns {
            numbers: &Vec::from_iter(picking.cost.as_deref()),
            attributes: &Vec::from_iter(self.covariate.iter().map(String::as_str)),
        };
        ensure!(
            readings.is_some() || self.column.is_none() && self.conditions.is_empty(),
            "--column and --where apply only with --readings"
        );
        let mut reader = self.missing.reader();
        if let Some(name) = &self.column {
            reader = reader.with_column(name);
        }
        for (column, text) in &self.conditions {
            reader = reader.with_condition(column, text);
        }
        common.load(Files {
            reader,
            columns,
            readings: readings.as_deref(),
            inputs: &[&self.history, &picking.exclude],
            outputs: &[&self.report],
        })
    }

    pub fn campaign(&self, loaded: &Loaded, picking: &PickFlags, seed: u64) -> Result<Campaign> {
        let mut options = Options::default()
            .with_model(self.model(loaded)?)
            .with_missing(self.missing.missing())
            .with_repeats(picking.allow_repeats)
            .with_excluded(loaded.listed_in(&picking.exclude)?)
            .with_seed(seed);
        options.selector = picking.selector.map(|name| match name {
            SelectorName::Variance => Selector::TotalVariance,
            SelectorName::Uncertainty => Selector::Uncertainty,
            SelectorName::Random => Selector::Random,
        });
        options.costs = loaded.network.columns().first().cloned();
        for (node, cost) in options.costs.iter().flatten().enumerate() {
            ensure!(
                *cost > 0.0,
                "the cost of {} is {cost}; costs must be positive",
                loaded.id(node)
            );
        }
        let _line = console::progress("building the prior", None);
        Campaign::on(loaded.domain.clone(), options).map_err(|error| match error {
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
        Ok(match self.model {
            ModelName::Auto => self.auto_options(loaded)?.into(),
            ModelName::Paper => self.paper_options()?.into(),
        })
    }

    fn paper_options(&self) -> Result<PaperOptions> {
        ensure!(
            self.history.is_none() && self.covariate.is_empty() && self.bounds.is_none(),
            "--history, --covariate and --bounds do not apply to --model paper; leave it out to use them"
        );
        let options = self.order.map(PaperOptions::new).unwrap_or_default();
        Ok(match (self.alpha, self.gamma, self.beta) {
            (Some(alpha), Some(gamma), Some(beta)) => {
                options.with_fixed(Hyperparameters::new(alpha, gamma, beta)?)
            }
            _ => options,
        })
    }

    fn auto_options(&self, loaded: &Loaded) -> Result<AutoOptions> {
        ensure!(
            self.order.is_none() && self.alpha.is_none(),
            "--order, --alpha, --gamma and --beta apply only with --model paper; auto learns them"
        );
        let mut options = AutoOptions::default();
        options.bounds = self.bounds;
        if let Some(path) = &self.history {
            let stream = loaded.reader.stream(path, loaded.names())?.in_any_order().on_note(note);
            let frames = stream.map(|frame| Ok(frame?.readings)).collect::<Result<_>>()?;
            options = options.with_history(History::new(frames));
        }
        for (name, values) in self.covariate.iter().zip(loaded.network.attributes()) {
            options = options.with_covariate(Covariate::new(name, values.clone()));
        }
        Ok(options)
    }

    /// Writes the report, if one was asked for.
    pub fn write_report(&self, fit: &Fit, loaded: &Loaded) -> Result<()> {
        let Some(path) = &self.report else { return Ok(()) };
        let json = fit.report()?.to_json(|node| loaded.id(node)) + "\n";
        Ok(Output::replacing(path)?.finish(json.as_bytes())?)
    }
}

/// Tells the campaign the readings, if there are any.
pub fn tell(campaign: &mut Campaign, loaded: &Loaded) -> Result<()> {
    let Some(readings) = &loaded.readings else { return Ok(()) };
    readings.notes_on_values().iter().for_each(note);
    Ok(readings.observations.iter().try_for_each(|&reading| campaign.observe(reading))?)
}

/// Fits the model, and tells the user what they should know about the fit.
pub fn fit(campaign: &mut Campaign, loaded: &Loaded) -> Result<Fit> {
    let fit = console::during("fitting", || campaign.fit())?;
    for diagnostic in fit.diagnostics() {
        let advice = match diagnostic {
            Diagnostic::Codes(..) => CODES_ADVICE,
            Diagnostic::Floor => "; --bounds none lifts that floor",
            _ => "",
        };
        note(diagnostic.describe(|node| loaded.id(node)) + advice);
    }
    Ok(fit)
}

/// A map of `values`, marked with the nodes read, any `picks`, and the readings in doubt.
pub fn map(
    loaded: &Loaded,
    fit: &Fit,
    [title, label]: [&str; 2],
    values: &[f64],
    picks: &[usize],
) -> Result<gsp_plot::Panel> {
    let read: Vec<usize> = fit.readings().iter().map(|reading| reading.node).collect();
    let in_doubt = fit.wild_readings().iter().filter(|wild| wild.standing.doubt().is_some());
    let map = loaded.map(title)?.with_values(label, values)?.with_marks("read", &read)?;
    let map = map.with_marks("proposed", picks)?;
    Ok(map.with_marks("in doubt", &Vec::from_iter(in_doubt.map(|wild| wild.node)))?.into())
}

/// Says which flag would help.
pub fn with_advice(error: gsp_bayes::Error) -> anyhow::Error {
    match error {
        gsp_bayes::Error::TooFewNodes { .. } => {
            anyhow!("{error}; ask for fewer, exclude fewer, or add --allow-repeats")
        }
        gsp_bayes::Error::NoReadings => {
            anyhow!(
                "{error}; `gsp next` says where to take the first, and --history gives past ones"
            )
        }
        error => error.into(),
    }
}
