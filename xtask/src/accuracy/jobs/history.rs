//! Estimates of a stream's later frames from a tenth of the nodes, given the earlier frames.

use super::Case;
use crate::accuracy::data::{DataSet, evenly_spaced};
use crate::accuracy::peers::Question;
use crate::accuracy::scores::{Scores, relative};
use crate::accuracy::survey::Survey;
use crate::accuracy::table::{Column, Figures};
use crate::accuracy::{Arguments, model};
use anyhow::Result;
use gsp_core::numeric::statistics::mean;
use rayon::prelude::*;

/// The share of the stream that is the past.
const PAST_SHARE: f64 = 0.7;
/// The frames in a short record, spread over the whole past.
const SHORT_RECORD: usize = 20;
/// One frame shows no pattern.
const LEAST_PAST: usize = 2;
const NODES_PER_READING: usize = 10;

/// All of one stream, since the peer is tuned on its frames together.
pub struct History {
    /// The short record and the whole one.
    pasts: [Vec<Vec<f64>>; 2],
    surveys: Vec<Survey>,
    budget: usize,
}

impl History {
    fn scores(&self, past: &[Vec<f64>]) -> Result<Vec<Scores>> {
        let score = |survey: &Survey| {
            let predictions = model::from_picks(survey, Some(past), &[self.budget])?;
            Ok(predictions[0].scores(survey))
        };
        self.surveys.par_iter().map(score).collect()
    }
}

impl Case for History {
    const TITLE: &str = "Campaigns with past records";
    const PEER: &str = "PySensors, with its rank and reconstruction tuned in hindsight";
    const COLUMNS: &[Column] = &[
        Column::Size("Error, 20 past frames"),
        Column::Share("Coverage"),
        Column::Size("Error, whole past"),
        Column::Share("Coverage"),
    ];

    /// The mean error with each past.
    type Answer = [f64; 2];

    fn draw(set: &DataSet, arguments: &Arguments) -> Result<Vec<Self>> {
        let Some(stream) = set.stream() else { return Ok(Vec::new()) };
        let cut = (PAST_SHARE * stream.rows.len() as f64) as usize;
        let later = stream.fullest_rows(cut, arguments.frames.get());
        let nodes = stream.complete_nodes(&later);
        let surveys = stream.part(&later, &nodes)?.surveys();
        if cut < LEAST_PAST || surveys.is_empty() {
            return Ok(Vec::new());
        }
        let short = stream.part(&evenly_spaced(cut, SHORT_RECORD), &nodes)?;
        let whole = stream.part(&Vec::from_iter(0..cut), &nodes)?;
        let budget = nodes.len() / NODES_PER_READING;
        Ok(vec![Self { pasts: [short.rows, whole.rows], surveys, budget }])
    }

    fn question(&self) -> Question<'_> {
        Question::TunedPysensors {
            pasts: &self.pasts,
            frames: self.surveys.iter().map(|survey| &survey.truth[..]).collect(),
            budget: self.budget,
        }
    }

    fn score(&self, peer: Option<&Self::Answer>) -> Result<Vec<Figures>> {
        let mut figures = Vec::new();
        for (index, past) in self.pasts.iter().enumerate() {
            let scores = self.scores(past)?;
            let errors: Vec<f64> = scores.iter().map(|scores| scores.error).collect();
            let coverages: Vec<f64> = scores.iter().map(|scores| scores.coverage).collect();
            figures.push(relative(mean(&errors), peer.map(|errors| errors[index])));
            figures.push(mean(&coverages));
        }
        Ok(vec![figures])
    }
}
