//! Estimates from random readings of a third of the nodes.

use super::Case;
use crate::accuracy::data::{DataSet, Records};
use crate::accuracy::peers::{Positions, Question};
use crate::accuracy::scores::{Prediction, relative};
use crate::accuracy::survey::{Survey, random_nodes};
use crate::accuracy::table::{Column, Figures};
use crate::accuracy::{Arguments, model};
use anyhow::Result;
use gsp_sim::{Purpose, Stream};

/// More nodes would only score the same fit more finely.
const MOST_NODES: usize = 800;
const NODES_PER_READING: usize = 3;
/// The size of a large survey by hand.
const MOST_READINGS: usize = 150;
/// How many frames of a stream stand in where there is no table of signals.
const SNAPSHOTS: usize = 6;

/// A survey in random order, of which the first nodes are read.
pub struct Map {
    survey: Survey,
    readings: usize,
}

impl Case for Map {
    const TITLE: &str = "Maps from random readings";
    const PEER: &str = "scikit-learn's Matérn 3/2 kriging";
    const COLUMNS: &[Column] = &[
        Column::Size("Error"),
        Column::Size("Interval score"),
        Column::Share("Coverage"),
        Column::Share("Lower bounds below zero"),
    ];

    type Answer = Prediction;

    fn draw(set: &DataSet, arguments: &Arguments) -> Result<Vec<Self>> {
        let trials = arguments.trials.get();
        let surveys = match set {
            DataSet::Simulated(family) => family.surveys(trials, arguments.seed)?,
            DataSet::Recorded(Records { signals: Some(signals), .. }) => signals.surveys(),
            DataSet::Recorded(Records { stream: Some(stream), .. }) => {
                stream.snapshots(SNAPSHOTS)?
            }
            DataSet::Recorded(_) => Vec::new(),
        };
        let mut cases = Vec::new();
        for (trial, survey) in (0..trials).zip(surveys.iter().cycle()) {
            let mut stream = Stream::new(arguments.seed, trial, Purpose::Selection);
            let nodes = random_nodes(survey.node_count(), MOST_NODES, &mut stream);
            let readings = (nodes.len() / NODES_PER_READING).min(MOST_READINGS);
            cases.push(Self { survey: survey.at(&nodes)?, readings });
        }
        Ok(cases)
    }

    fn question(&self) -> Question<'_> {
        Question::Kriging {
            points: Positions(&self.survey.points),
            values: &self.survey.readings[..self.readings],
        }
    }

    fn score(&self, peer: Option<&Prediction>) -> Result<Vec<Figures>> {
        let ours = model::from_first(&self.survey, self.readings)?.scores(&self.survey);
        let peer = peer.map(|peer| peer.scores(&self.survey));
        Ok(vec![vec![
            relative(ours.error, peer.map(|peer| peer.error)),
            relative(ours.interval_score, peer.map(|peer| peer.interval_score)),
            ours.coverage,
            if self.survey.is_never_negative() { ours.below_zero } else { f64::NAN },
        ]])
    }
}
