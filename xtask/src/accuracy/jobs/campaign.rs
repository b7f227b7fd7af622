//! Estimates after each method has picked a tenth of the nodes, and then a fifth.

use super::Case;
use crate::accuracy::data::{DataSet, Records};
use crate::accuracy::peers::{Positions, Question};
use crate::accuracy::scores::{Prediction, relative};
use crate::accuracy::survey::Survey;
use crate::accuracy::table::{Column, Figures};
use crate::accuracy::{Arguments, model};
use anyhow::Result;

const NODES_PER_READING: [usize; 2] = [10, 5];
/// A larger network gets the budgets of this many nodes, since the peer refits after each reading.
const MOST_BUDGETED_NODES: usize = 500;
/// The peer spreads this many readings out before its first fit.
const LEAST_BUDGET: usize = 4;

pub struct Campaign {
    survey: Survey,
    budgets: [usize; 2],
}

impl Campaign {
    fn new(survey: Survey) -> Self {
        let nodes = survey.node_count().min(MOST_BUDGETED_NODES);
        let budgets = NODES_PER_READING.map(|each| (nodes / each).max(LEAST_BUDGET));
        Self { survey, budgets }
    }
}

impl Case for Campaign {
    const TITLE: &str = "Campaigns of picked readings";
    const PEER: &str =
        "kriging that is refitted after each reading and reads where it is least sure";
    const COLUMNS: &[Column] =
        &[Column::Size("Error"), Column::Size("Interval score"), Column::Share("Coverage")];

    /// One for each budget.
    type Answer = Vec<Prediction>;

    fn draw(set: &DataSet, arguments: &Arguments) -> Result<Vec<Self>> {
        let frames = arguments.frames.get();
        let surveys = match set {
            DataSet::Simulated(family) => family.surveys(frames, arguments.seed)?,
            DataSet::Recorded(Records { stream: Some(stream), .. }) => stream.snapshots(frames)?,
            DataSet::Recorded(Records { signals: Some(signals), .. }) => signals.surveys(),
            DataSet::Recorded(_) => Vec::new(),
        };
        Ok(surveys.into_iter().map(Self::new).collect())
    }

    fn question(&self) -> Question<'_> {
        Question::KrigingCampaign {
            points: Positions(&self.survey.points),
            values: &self.survey.readings,
            budgets: &self.budgets,
        }
    }

    fn score(&self, peer: Option<&Self::Answer>) -> Result<Vec<Figures>> {
        let predictions = model::from_picks(&self.survey, None, &self.budgets)?;
        let mut figures = Vec::new();
        for (stage, prediction) in predictions.iter().enumerate() {
            let ours = prediction.scores(&self.survey);
            let peer = peer.map(|peer| peer[stage].scores(&self.survey));
            figures.push(vec![
                relative(ours.error, peer.map(|peer| peer.error)),
                relative(ours.interval_score, peer.map(|peer| peer.interval_score)),
                ours.coverage,
            ]);
        }
        Ok(figures)
    }
}
