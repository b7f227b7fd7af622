//! Where to put sensors so that they see a band: the greedy strategies of Section 6.
//!
//! All judge a set S by H = Σ w_i u_i u_iᵀ over S, where u_i is node i's row of U_F. While there
//! are fewer sensors than frequencies, only the eigenvalues of H that are not zero count. Near-ties
//! go to the lower node.

mod determinant;
mod spectral;

use crate::theory::{Moments, curvature};
use crate::{Error, Loss};
use determinant::Determinant;
use gsp_core::numeric::statistics::first_best;
use gsp_core::numeric::{check, random};
use gsp_core::{Band, Noise};
use rand::seq::IndexedRandom;

/// A squared length below this share of the largest is rounding error.
const NEGLIGIBLE: f64 = 1e-11;

/// What each new sensor maximises.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Strategy {
    /// The determinant of H (Table 3). O(N |F|) a sensor.
    #[default]
    MaxDeterminant,
    /// The same among a fresh random share of the nodes for each sensor (Table 4).
    Partial {
        /// p, above 0 and at most 1.
        share: f64,
    },
    /// The smallest eigenvalue of H, which sets the slowest rate of convergence. O(N |F|²) a sensor.
    MaxEigenvalue,
    /// Minus tr H⁻¹: the MSD of the normalised and recursive filters, and that of (9) at a given
    /// speed of convergence. At a given step the MSD of (9) hardly depends on the sensors.
    /// O(N |F|²) a sensor.
    MinMsd,
    /// Nothing: any eligible node.
    Random,
}

/// How to choose sensors.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Placement {
    /// What each new sensor maximises.
    pub strategy: Strategy,
    /// The noise and the filter's loss. They weigh each node by 𝒟, or for [`Strategy::MinMsd`] by
    /// the information d² / g. Without them all nodes count alike.
    pub noise: Option<(Noise, Loss)>,
    /// Nodes that may not be chosen.
    pub excluded: Vec<usize>,
    /// Sensors already in place. They count in H and are not returned.
    pub kept: Vec<usize>,
    /// Feeds the partial and the random strategy.
    pub seed: u64,
}

impl Placement {
    /// The nodes that may be chosen, or an error if they are fewer than `count`. It needs no band,
    /// so it can refuse a request before one is computed.
    pub fn eligible(&self, nodes: usize, count: usize) -> Result<Vec<usize>, Error> {
        let (kept, excluded) =
            (check::mask(&self.kept, nodes)?, check::mask(&self.excluded, nodes)?);
        let open: Vec<usize> = (0..nodes).filter(|&node| !kept[node] && !excluded[node]).collect();
        if count > open.len() {
            return Err(Error::TooFewNodes { wanted: count, eligible: open.len() });
        }
        check::count("the number of sensors", count, 1, open.len())?;
        Ok(open)
    }
}

/// `count` sensors by the greedy determinant, in the order chosen.
pub fn max_determinant(band: &Band, count: usize) -> Result<Vec<usize>, Error> {
    place(band, count, &Placement::default())
}

/// `count` new sensors, in the order chosen.
pub fn place(band: &Band, count: usize, placement: &Placement) -> Result<Vec<usize>, Error> {
    let Placement { strategy, kept, seed, .. } = placement;
    let (nodes, weights) = (band.node_count(), weights(band, placement)?);
    let (mut open, in_place) = (placement.eligible(nodes, count)?, check::mask(kept, nodes)?);
    let mut stream = random::stream(*seed, 0);
    let share = match *strategy {
        Strategy::Random => return Ok(open.sample(&mut stream, count).copied().collect()),
        Strategy::Partial { share } => share,
        _ => 1.0,
    };
    check::that(share > 0.0 && share <= 1.0, "the share", share, "above 0 and at most 1")?;

    let (mut set, mut chosen) = (Determinant::new(band, &weights), Vec::new());
    (0..nodes).filter(|&node| in_place[node]).for_each(|node| set.add(node));
    while chosen.len() < count {
        let mut drawn = Vec::new();
        if share < 1.0 {
            drawn.extend(open.sample(&mut stream, (share * open.len() as f64).ceil() as usize));
            drawn.sort_unstable();
        }
        let candidates = if share < 1.0 { &drawn } else { &open };
        let scores = match strategy {
            Strategy::MaxEigenvalue | Strategy::MinMsd => {
                spectral::scores(&set, candidates, *strategy)?
            }
            _ => set.scores(candidates)?,
        };
        let node = candidates[first_best(&scores).unwrap_or(0)];
        open.remove(open.partition_point(|&other| other < node));
        chosen.push(node);
        if chosen.len() < count {
            set.add(node);
        }
    }
    Ok(chosen)
}

fn weights(band: &Band, placement: &Placement) -> Result<Vec<f64>, Error> {
    let Some((noise, loss)) = &placement.noise else { return Ok(vec![1.0; band.node_count()]) };
    check::length("the noise", noise.node_count(), band.node_count())?;
    let curvature = curvature(*loss)?;
    let weight = |node: usize| {
        let Moments { slope, square, .. } = Moments::new(noise.mixture(node), curvature, 0.0, 0.0);
        if placement.strategy != Strategy::MinMsd {
            return Ok(slope);
        }
        check::positive("a node's noise", square)?;
        Ok(slope * slope / square)
    };
    (0..band.node_count()).map(weight).collect()
}
