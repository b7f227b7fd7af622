//! What the default model has learned, in numbers and in words.

use super::covariance::{Response, Shape};
use super::design::Group;
use super::fitted::Fitted;
use super::member::Member;
use super::space::{Frame, Space};
use crate::{Error, WildReading};
use gsp_core::numeric::brief;
use gsp_core::numeric::statistics::{deviation, mean, root_mean_square};
use gsp_core::{Bounds, Geometry, Relation, Tail};
use serde::{Deserialize, Serialize};

/// What the default model has learned, in the readings' unit. Numbers are absent while nothing
/// tells the scale. Lengths are in the coordinates' unit, or in kilometres on the globe.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct AutoReport {
    /// The other fields in plain sentences.
    pub summary: Vec<String>,
    /// The signal's mean over the nodes.
    pub mean: Option<f64>,
    /// The signal's standard deviation over the nodes.
    pub amplitude: Option<f64>,
    /// The root mean square noise of the readings.
    pub noise_sd: Option<f64>,
    /// The root mean square error in predicting each site from the others, wild readings aside.
    pub leave_one_out_error: Option<f64>,
    /// Matérn's ν on positions; the order p on a graph.
    pub smoothness: Option<f64>,
    /// On positions, the range of the short scale.
    pub range: Option<f64>,
    /// The range of the long scale, if there is one.
    pub long_range: Option<f64>,
    /// The long scale's share of the field's variation.
    pub long_share: Option<f64>,
    /// The short scale's range in height, if the positions have heights.
    pub vertical_range: Option<f64>,
    /// On positions, the range in the direction in which it is longest, over that across it.
    pub anisotropy: Option<f64>,
    /// That direction, in degrees anticlockwise from east.
    pub anisotropy_angle: Option<f64>,
    /// On a graph, the cut-off λc.
    pub cutoff: Option<f64>,
    /// What the readings were taken through.
    pub transform: TransformReport,
    /// The range that estimates keep to, if there is one.
    pub bounds: Option<Bounds>,
    /// The share of the variation put down to the patterns of the past records.
    pub history_share: Option<f64>,
    /// The mean change in the signal for one unit of each covariate, or for each `covariate=class`.
    pub slopes: Vec<(String, f64)>,
    /// The readings that the others contradict.
    pub wild_readings: Vec<WildReading>,
}

/// What the readings were taken through to make them Gaussian.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[non_exhaustive]
pub enum TransformReport {
    /// Nothing.
    #[default]
    Identity,
    /// ln(value − `origin`)
    Log {
        /// Where the logarithm would have its pole.
        origin: f64,
    },
    /// −ln(`origin` − value)
    MirroredLog {
        /// Where the logarithm would have its pole.
        origin: f64,
    },
}

impl Fitted {
    pub fn report(&self) -> Result<AutoReport, Error> {
        let mut report = AutoReport {
            bounds: Some(self.warp.bounds).filter(|&bounds| bounds != Bounds::NONE),
            wild_readings: self.wild_readings().to_vec(),
            ..AutoReport::default()
        };
        if self.common_value().is_some() {
            report
                .summary
                .push("Nothing is learned yet: that takes two readings that differ.".into());
            return Ok(report);
        }
        let shape = self.mixture.best().hypothesis.shape;
        match &self.mixture.prior.space {
            Space::Positions(positions) => report.describe_matern(shape, &positions.frame),
            Space::Graph(graph) => report.describe_graph(shape, Response::typical_degree(graph)),
        }
        self.describe_sizes(&mut report)?;
        self.describe_transform(&mut report);
        self.describe_trend(&mut report);
        report.leave_one_out_error = self.leave_one_out_error()?;
        if let Some(error) = report.leave_one_out_error.map(brief) {
            let aside = if report.wild_readings.is_empty() { "" } else { ", wild readings aside" };
            report.summary.push(format!(
                "A node that is left out is predicted to within about {error}{aside}."
            ));
        }
        Ok(report)
    }

    /// The change in the readings' unit for one standardised unit, at each site or else each node.
    fn units(&self) -> Vec<f64> {
        let (design, data) = (&self.mixture.prior.design, &self.mixture.data);
        if data.nodes.is_empty() {
            let unit = |node: usize| {
                let usual = data.transform.invert(design.level(node));
                design.spread(node) / data.transform.slope(usual)
            };
            return self.mixture.prior.all_nodes().into_iter().map(unit).collect();
        }
        let unit = |(site, &node): (usize, &usize)| {
            design.spread(node) / data.transform.slope(data.source.entries(site)[0].value)
        };
        data.nodes.iter().enumerate().map(unit).collect()
    }

    fn describe_sizes(&self, report: &mut AutoReport) -> Result<(), Error> {
        let marginals = self.marginals(&self.mixture.prior.all_nodes())?;
        let (means, sds): (Vec<f64>, Vec<f64>) = marginals
            .iter()
            .map(|marginal| (marginal.mean(self.warp), marginal.sd(self.warp)))
            .unzip();
        let level = mean(&means);
        let amplitude = deviation(&means).hypot(root_mean_square(sds));
        let noise = self.mixture.noise_variance(|member| member.trend.amplitude).sqrt();
        let noise = noise * root_mean_square(self.units());
        report.mean = Some(level);
        report.amplitude = Some(amplitude);
        report.noise_sd = Some(noise);
        let [level, amplitude, noise] = [level, amplitude, noise].map(brief);
        report.summary.push(format!(
            "Over the nodes it has a mean of {level} and a deviation of {amplitude}, and a reading has noise of about {noise}."
        ));
        Ok(())
    }

    fn describe_transform(&self, report: &mut AutoReport) {
        let Some((tail, origin)) = self.warp.transform.pole() else { return };
        let (side, transform) = match tail {
            Tail::Upper => ("high", TransformReport::Log { origin }),
            Tail::Lower => ("low", TransformReport::MirroredLog { origin }),
        };
        report.transform = transform;
        report.summary.push(format!(
            "It has a long tail of {side} values, so the field is the logarithm of its distance from {}.",
            brief(origin)
        ));
    }

    fn describe_trend(&self, report: &mut AutoReport) {
        let design = &self.mixture.prior.design;
        if design.has_history() {
            let share = self.mixture.average(|member| self.history_share(member));
            report.history_share = Some(share);
            report.summary.push(format!(
                "Patterns in the past records account for {:.0}% of the variation.",
                100.0 * share
            ));
        }
        let unit = mean(&self.units());
        for effect in &design.effects {
            let slope = self.mixture.average(|member| member.trend.slopes()[effect.column]);
            let slope = slope * effect.unit * unit;
            report.summary.push(match effect.name.split_once('=') {
                Some((name, class)) => {
                    format!("It is offset by {} where {name} is {class}.", brief(slope))
                }
                None => format!("It changes by {} for each unit of {}.", brief(slope), effect.name),
            });
            report.slopes.push((effect.name.clone(), slope));
        }
    }

    fn history_share(&self, member: &Member) -> f64 {
        let design = &self.mixture.prior.design;
        let of_column = |(column, &group): (usize, &usize)| match design.groups[group] {
            Group::Patterns | Group::Regions => {
                let size = root_mean_square(design.columns.col(column + 1).iter().copied());
                member.hypothesis.slope_variance(group) * size * size
            }
            _ => 0.0,
        };
        let of_past: f64 = design.group_of.iter().enumerate().map(of_column).sum();
        of_past / (of_past + member.hypothesis.total_variance())
    }

    fn leave_one_out_error(&self) -> Result<Option<f64>, Error> {
        /// With fewer sites, the one left out has no fit to be predicted by.
        const FEWEST_SITES: usize = 3;
        let sites = &self.mixture.data.source;
        if sites.len() < FEWEST_SITES {
            return Ok(None);
        }
        let error = |(site, marginal): (usize, crate::marginal::Marginal)| {
            let entries = sites.entries(site);
            let value: f64 = entries.iter().map(|entry| entry.share * entry.value).sum();
            let error = marginal.mean(self.warp) - value;
            match entries[0].relation {
                Relation::Equal => error,
                Relation::Below => error.max(0.0),
                Relation::Above => error.min(0.0),
            }
        };
        Ok(Some(root_mean_square(self.left_out(&sites.nodes)?.into_iter().enumerate().map(error))))
    }
}

impl AutoReport {
    fn describe_matern(&mut self, shape: Shape, frame: &Frame) {
        let smoothness = shape.matern_smoothness();
        let unit = if frame.geometry == Geometry::Geographic { " km" } else { "" };
        let range = frame.length(shape.matern_range());
        let (ratio, angle) = shape.anisotropy_ellipse();
        self.smoothness = Some(smoothness.order);
        self.range = Some(range);
        self.anisotropy = Some(ratio);
        let mut words = format!(
            "The signal is a {} field on the positions (Matérn {}), with a range of about {}{unit}",
            smoothness.description,
            smoothness.order,
            brief(range)
        );
        if frame.has_height() {
            let vertical = frame.height(shape.matern_range() / shape.height_factor());
            self.vertical_range = Some(vertical);
            words += &format!(", and {} in height", brief(vertical));
        }
        if shape.long_share() > 0.0 {
            let long_range = frame.length(Shape::LONG_RANGE);
            self.long_range = Some(long_range);
            self.long_share = Some(shape.long_share());
            let share = 100.0 * shape.long_share();
            words += &format!(
                "; {share:.0}% of it is a second, rough scale of {}{unit}",
                brief(long_range)
            );
        }
        if ratio > 1.0 {
            let angle = angle.to_degrees();
            self.anisotropy_angle = Some(angle);
            words += &format!(
                "; it reaches {ratio:.1} times as far along a line {angle:.0}° anticlockwise from east as across it"
            );
        }
        self.summary.push(words + ".");
    }

    fn describe_graph(&mut self, shape: Shape, typical_degree: f64) {
        const DESCRIPTIONS: [&str; 4] = ["rough", "smooth", "very smooth", "nearly bandlimited"];
        let Response { order, cutoff } = Response::new(shape, typical_degree);
        self.smoothness = Some(order as f64);
        self.cutoff = Some(cutoff);
        self.summary.push(format!(
            "The signal is a {} field on the graph, with spectrum (1 + λ/{})^-{order}; a typical node's degree is {}.",
            DESCRIPTIONS[shape.smoothness as usize],
            brief(cutoff),
            brief(typical_degree)
        ));
    }
}
