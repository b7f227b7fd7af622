//! The flags that choose what `gsp track` runs, and one face for all the choices.

use anyhow::{Result, bail};
use gsp_core::{Codes, Graph, Laplacian, Missing, Reading, Spectrum};
use gsp_robust::{
    AdaptiveOptions, AdaptiveSampling, Filter, FilterOptions, Loss, Rule, Stamp, Start,
    Thresholding, Tracker,
};

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum FilterName {
    /// The self-tuning tracker
    Auto,
    /// WL-G, the paper's robust filter
    Welsch,
    /// Least mean squares
    Lms,
    /// Least mean p-th power
    Lmp,
    /// Normalised least mean squares
    Nlms,
    /// Recursive least squares
    Rls,
    /// WL-G with adaptive graph sampling, which finds the band itself
    Ags,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum StartName {
    /// A robust fit to the first frame with readings
    Fit,
    /// Zero, as in the paper
    Zero,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum ThresholdingName {
    Hard,
    Soft,
    Garrote,
}

#[derive(clap::Args)]
#[command(next_help_heading = "The filter (what is not given comes from the data)")]
pub struct FilterFlags {
    /// What follows the stream
    #[arg(long, value_enum, default_value = "auto")]
    filter: FilterName,
    /// How many of the lowest graph frequencies to follow
    #[arg(long, value_name = "F")]
    bandwidth: Option<usize>,
    /// The step size, above 0 and below 2
    #[arg(long, value_name = "MU", allow_negative_numbers = true)]
    step: Option<f64>,
    /// Welsch's scale, in the readings' unit; it gives nlms and rls that loss
    #[arg(long, value_name = "C", conflicts_with = "power", allow_negative_numbers = true)]
    scale: Option<f64>,
    /// The power of lmp, from 1 to 2; it gives nlms, rls and ags that loss [default: 1.2]
    #[arg(long, value_name = "P", allow_negative_numbers = true)]
    power: Option<f64>,
    /// The forgetting factor of rls, above 0 and at most 1
    #[arg(long, value_name = "B", allow_negative_numbers = true)]
    forgetting: Option<f64>,
    /// The size below which ags drops a frequency
    #[arg(long, value_name = "G", allow_negative_numbers = true)]
    threshold: Option<f64>,
    /// What ags does to the frequencies that it keeps [default: hard]
    #[arg(long, value_enum)]
    thresholding: Option<ThresholdingName>,
    /// Where a named filter starts [default: fit]
    #[arg(long, value_enum)]
    start: Option<StartName>,
}

pub enum Follower {
    Tracker(Box<Tracker>),
    Band(Box<Filter>),
    Adaptive(Box<AdaptiveSampling>),
}

impl FilterFlags {
    /// Refuses any flag, of these or the `others`, that is given and does not apply to the filter.
    pub fn check(&self, others: &[(&str, bool, &[FilterName])]) -> Result<()> {
        use FilterName::*;
        let own: [(&str, bool, &[FilterName]); 8] = [
            ("bandwidth", self.bandwidth.is_some(), &[Welsch, Lms, Lmp, Nlms, Rls]),
            ("step", self.step.is_some(), &[Welsch, Lms, Lmp, Nlms, Ags]),
            ("scale", self.scale.is_some(), &[Welsch, Nlms, Rls, Ags]),
            ("power", self.power.is_some(), &[Lmp, Nlms, Rls, Ags]),
            ("forgetting", self.forgetting.is_some(), &[Rls]),
            ("threshold", self.threshold.is_some(), &[Ags]),
            ("thresholding", self.thresholding.is_some(), &[Ags]),
            ("start", self.start.is_some(), &[Welsch, Lms, Lmp, Nlms, Rls, Ags]),
        ];
        let name = |filter: &FilterName| {
            clap::ValueEnum::to_possible_value(filter)
                .map_or(String::new(), |value| value.get_name().into())
        };
        match own
            .iter()
            .chain(others)
            .find(|(_, given, takers)| *given && !takers.contains(&self.filter))
        {
            Some((flag, _, takers)) => bail!(
                "--{flag} does not apply to --filter {}; it goes with {}",
                name(&self.filter),
                takers.iter().map(name).collect::<Vec<_>>().join(", ")
            ),
            None => Ok(()),
        }
    }

    /// The named filter; none if the tracker is to run.
    pub fn follower(&self, graph: &Graph, sensors: usize) -> Result<Option<Follower>> {
        let loss = match (self.scale, self.power, self.filter) {
            (Some(scale), ..) => Loss::welsch(scale)?,
            (_, Some(power), _) => Loss::power(power)?,
            (.., FilterName::Lmp) => Loss::power(Loss::DEFAULT_POWER)?,
            (.., FilterName::Welsch | FilterName::Ags) => Loss::default(),
            _ => Loss::SQUARED,
        };
        let (step, start) = (
            self.step,
            if let Some(StartName::Zero) = self.start { Start::Zero } else { Start::FirstFrame },
        );
        let rule = match self.filter {
            FilterName::Auto => return Ok(None),
            FilterName::Ags => {
                let thresholding = match self.thresholding {
                    Some(ThresholdingName::Soft) => Thresholding::Soft,
                    Some(ThresholdingName::Garrote) => Thresholding::Garrote,
                    Some(ThresholdingName::Hard) | None => Thresholding::Hard,
                };
                let options =
                    AdaptiveOptions { loss, step, threshold: self.threshold, thresholding, start };
                let spectrum = Spectrum::new(graph, Laplacian::Combinatorial)?;
                let filter = AdaptiveSampling::new(&spectrum, options)?;
                return Ok(Some(Follower::Adaptive(Box::new(filter))));
            }
            FilterName::Nlms => Rule::Normalised,
            FilterName::Rls => Rule::Recursive { forgetting: self.forgetting, variances: None },
            FilterName::Welsch | FilterName::Lms | FilterName::Lmp => Rule::Gradient,
        };
        let band = super::lowest_band(
            graph,
            self.bandwidth.unwrap_or_else(|| Filter::default_bandwidth(graph, sensors)),
        )?;
        if sensors < band.bandwidth() {
            crate::console::note(format!(
                "{sensors} sensors cannot see all {} frequencies, so some never move; lower --bandwidth",
                band.bandwidth()
            ));
        }
        let filter = Filter::with_options(band, FilterOptions { loss, rule, step, start })?;
        Ok(Some(Follower::Band(Box::new(filter))))
    }
}

impl Follower {
    /// Takes in a frame, brings the `estimate` at every node up to date, and returns the frame's
    /// codes for "no reading". There is no estimate before the first sound reading.
    pub fn update(
        &mut self,
        stamp: Stamp,
        mut readings: Vec<Reading>,
        missing: &Missing,
        estimate: &mut Option<Vec<f64>>,
    ) -> Result<Codes> {
        // The named filters keep to their formulas and take any number, so codes are kept from them.
        let drop_codes = |readings: &mut Vec<Reading>| {
            let values = readings.iter().map(|reading| reading.value);
            let codes = missing.among_expected(values, estimate.as_deref().unwrap_or_default());
            readings.retain(|reading| !codes.contains(reading.value));
            codes
        };
        let (codes, latest) = match self {
            Self::Tracker(tracker) => {
                tracker.update_at(stamp, &readings)?;
                *estimate = tracker.estimate().map(|tracked| tracked.mean.clone());
                return Ok(tracker.codes().clone());
            }
            Self::Band(filter) => {
                let codes = drop_codes(&mut readings);
                filter.update(&readings)?;
                (codes, filter.estimate())
            }
            Self::Adaptive(filter) => {
                let codes = drop_codes(&mut readings);
                filter.update(&readings)?;
                (codes, filter.estimate())
            }
        };
        if estimate.is_some() || !readings.is_empty() {
            *estimate = Some(latest);
        }
        Ok(codes)
    }

    pub fn tracker(&self) -> Option<&Tracker> {
        if let Self::Tracker(tracker) = self { Some(tracker) } else { None }
    }

    /// The nodes to read next; the tracker names `count` of them.
    pub fn wanted(&mut self, count: usize) -> Result<Vec<usize>> {
        Ok(match self {
            Self::Tracker(tracker) => tracker.wanted(count)?,
            Self::Adaptive(filter) => filter.wanted()?.to_vec(),
            Self::Band(_) => Vec::new(),
        })
    }
}
