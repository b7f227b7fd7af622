//! Our answers. No other file of the accuracy benchmark uses `gsp_bayes`.

use super::scores::Prediction;
use super::survey::{Survey, readings_of};
use anyhow::Result;
use gsp_bayes::{AutoOptions, Campaign, History, Options};

/// The estimate from the first `count` nodes.
pub fn from_first(survey: &Survey, count: usize) -> Result<Prediction> {
    let mut campaign = start(survey, None)?;
    for node in 0..count {
        campaign.tell(node, survey.readings[node])?;
    }
    predict(&mut campaign)
}

/// The estimate at each of the ascending `budgets`, from the nodes that the model picks.
pub fn from_picks(
    survey: &Survey,
    past: Option<&[Vec<f64>]>,
    budgets: &[usize],
) -> Result<Vec<Prediction>> {
    let mut campaign = start(survey, past)?;
    let mut predictions = Vec::new();
    for &budget in budgets {
        while campaign.len() < budget {
            let node = campaign.ask()?;
            campaign.tell(node, survey.readings[node])?;
        }
        predictions.push(predict(&mut campaign)?);
    }
    Ok(predictions)
}

fn start(survey: &Survey, past: Option<&[Vec<f64>]>) -> Result<Campaign> {
    let frames = past.map(|rows| rows.iter().map(|row| readings_of(row)).collect());
    let mut auto = AutoOptions::default();
    auto.history = frames.map(History::new);
    Ok(Campaign::on_points(&survey.points, Options::default().with_model(auto))?)
}

fn predict(campaign: &mut Campaign) -> Result<Prediction> {
    let estimate = campaign.estimate()?;
    Ok(Prediction {
        read: campaign.readings().iter().map(|reading| reading.node).collect(),
        mean: estimate.mean().to_vec(),
        intervals: (0..estimate.mean().len()).map(|node| estimate.interval(node)).collect(),
    })
}
