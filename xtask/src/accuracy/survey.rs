//! One signal on its positions, and the choice of some of its nodes.

use anyhow::Result;
use gsp_core::{Geometry, Points, Reading};
use gsp_sim::Stream;

/// A signal to be estimated. In recorded data the three lists are the same.
pub struct Survey {
    pub points: Points,
    /// What a reading of each node gives.
    pub readings: Vec<f64>,
    /// The signal without noise, which judges the estimates.
    pub truth: Vec<f64>,
    /// A second reading of each node, which judges the intervals.
    pub fresh: Vec<f64>,
}

impl Survey {
    pub fn recorded(points: &Points, values: &[f64]) -> Self {
        Self {
            points: points.clone(),
            readings: values.to_vec(),
            truth: values.to_vec(),
            fresh: values.to_vec(),
        }
    }

    pub fn node_count(&self) -> usize {
        self.truth.len()
    }

    /// Whether there is anything to estimate: an hour without rain has nothing.
    pub fn varies(&self) -> bool {
        self.truth.iter().any(|&value| value != self.truth[0])
    }

    pub fn is_never_negative(&self) -> bool {
        self.truth.iter().chain(&self.fresh).all(|&value| value >= 0.0)
    }

    /// These nodes alone, numbered in this order.
    pub fn at(&self, nodes: &[usize]) -> Result<Self> {
        Ok(Self {
            points: points_at(&self.points, nodes)?,
            readings: values_at(&self.readings, nodes),
            truth: values_at(&self.truth, nodes),
            fresh: values_at(&self.fresh, nodes),
        })
    }
}

pub fn values_at(values: &[f64], nodes: &[usize]) -> Vec<f64> {
    nodes.iter().map(|&node| values[node]).collect()
}

pub fn points_at(points: &Points, nodes: &[usize]) -> Result<Points> {
    let chosen = nodes.iter().map(|&node| points.coordinates()[node]);
    Ok(match points.geometry() {
        Geometry::Cartesian => Points::spatial(&chosen.collect::<Vec<_>>())?,
        Geometry::Geographic => {
            Points::geographic(&chosen.map(|[lon, lat, _]| [lat, lon]).collect::<Vec<_>>())?
        }
    })
}

/// The readings of a frame that has NaN for its gaps.
pub fn readings_of(frame: &[f64]) -> Vec<Reading> {
    let cells = frame.iter().enumerate().map(|(node, &value)| Reading { node, value });
    cells.filter(|reading| !reading.value.is_nan()).collect()
}

/// Up to `most` different nodes out of `count`, in random order.
pub fn random_nodes(count: usize, most: usize, stream: &mut Stream) -> Vec<usize> {
    let mut nodes: Vec<usize> = (0..count).collect();
    for place in 0..most.min(count) {
        let offset = (stream.uniform() * (count - place) as f64) as usize;
        nodes.swap(place, place + offset);
    }
    nodes.truncate(most);
    nodes
}
