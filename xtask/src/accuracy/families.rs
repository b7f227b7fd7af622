//! Simulated signals in the unit square. Each family strains another assumption of a model.

use super::survey::Survey;
use anyhow::Result;
use gsp_core::Points;
use gsp_core::numeric::statistics::{quantile, root_mean_square};
use gsp_sim::{Purpose, Stream};
use std::f64::consts::TAU;

/// Enough for a stable score from one draw, and few enough for the peers' refits to be quick.
const NODES: usize = 300;
/// The waves in a random field. More make it more nearly Gaussian.
const WAVES: usize = 400;

const SMOOTH: Matern = Matern { twice_smoothness: 9, range: 0.25 };
const MODERATE: Matern = Matern { twice_smoothness: 3, range: 0.25 };
const ROUGH: Matern = Matern { twice_smoothness: 1, range: 0.3 };
const BROAD: Matern = Matern { twice_smoothness: 5, range: 0.6 };
const FINE: Matern = Matern { twice_smoothness: 3, range: 0.06 };

/// The fine field's deviation beside the broad one's.
const FINE_AMPLITUDE: f64 = 0.35;
/// The share of the nodes without rain.
const DRY_SHARE: f64 = 0.7;
/// Rain grows faster than the field that drives it.
const RAIN_POWER: f64 = 1.5;
const HOT_SPOTS: usize = 4;
/// A spot covers about five nodes, so that a survey finds some spots and misses others.
const SPOT_WIDTH: f64 = 0.04;
/// In units of the background.
const SPOT_HEIGHT: f64 = 8.0;
/// The deviation of the background's logarithm.
const BACKGROUND_VARIATION: f64 = 0.3;
const BUNCHES: usize = 8;
const BUNCH_WIDTH: f64 = 0.03;
/// The share of the nodes that lie in a bunch. The rest are uniform.
const BUNCHED_SHARE: f64 = 0.8;

/// Deviations of a reading's noise: beside a field's deviation of 1, or relative to the signal.
const SLIGHT_NOISE: f64 = 0.05;
const HEAVY_NOISE: f64 = 0.6;
const RELATIVE_NOISE: f64 = 0.1;

#[derive(Clone, Copy, PartialEq)]
pub enum Family {
    Smooth,
    Rough,
    TwoScale,
    /// Log-normal.
    Skewed,
    /// Like rain.
    MostlyZero,
    HotSpots,
    Noisy,
    /// The positions crowd together, as stations do in towns.
    Bunched,
}

impl Family {
    pub const ALL: [Self; 8] = [
        Self::Smooth,
        Self::Rough,
        Self::TwoScale,
        Self::Skewed,
        Self::MostlyZero,
        Self::HotSpots,
        Self::Noisy,
        Self::Bunched,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Smooth => "smooth",
            Self::Rough => "rough",
            Self::TwoScale => "two-scale",
            Self::Skewed => "skewed",
            Self::MostlyZero => "mostly zero",
            Self::HotSpots => "hot spots",
            Self::Noisy => "noisy",
            Self::Bunched => "bunched",
        }
    }

    /// Independent surveys, of which the first ones do not depend on `count`.
    pub fn surveys(self, count: usize, seed: u64) -> Result<Vec<Survey>> {
        (0..count).map(|trial| self.survey(trial, seed)).collect()
    }

    fn survey(self, trial: usize, seed: u64) -> Result<Survey> {
        let stream = |purpose| Stream::new(seed, trial << u8::BITS | self as usize, purpose);
        let positions = self.positions(&mut stream(Purpose::Graph));
        let truth = self.signal(&positions, &mut stream(Purpose::Signal));
        let mut noise = stream(Purpose::Noise);
        let readings = truth.iter().map(|&value| self.read(value, noise.normal())).collect();
        let fresh = truth.iter().map(|&value| self.read(value, noise.normal())).collect();
        Ok(Survey { points: Points::planar(&positions)?, readings, truth, fresh })
    }

    fn positions(self, stream: &mut Stream) -> Vec<[f64; 2]> {
        let mut positions = uniform_positions(NODES, stream);
        if self == Self::Bunched {
            let centres = uniform_positions(BUNCHES, stream);
            let bunched = (BUNCHED_SHARE * NODES as f64) as usize;
            for (position, centre) in positions[..bunched].iter_mut().zip(centres.iter().cycle()) {
                *position = centre.map(|middle| middle + BUNCH_WIDTH * stream.normal());
            }
        }
        positions
    }

    fn signal(self, positions: &[[f64; 2]], stream: &mut Stream) -> Vec<f64> {
        match self {
            Self::Smooth => SMOOTH.draw(positions, stream),
            Self::Rough => ROUGH.draw(positions, stream),
            Self::Noisy | Self::Bunched => MODERATE.draw(positions, stream),
            Self::TwoScale => {
                let broad = BROAD.draw(positions, stream);
                let fine = FINE.draw(positions, stream);
                broad.iter().zip(fine).map(|(broad, fine)| broad + FINE_AMPLITUDE * fine).collect()
            }
            Self::Skewed => MODERATE.draw(positions, stream).into_iter().map(f64::exp).collect(),
            Self::MostlyZero => rain(positions, stream),
            Self::HotSpots => hot_spots(positions, stream),
        }
    }

    /// A reading of `value`, from a standard normal draw.
    fn read(self, value: f64, normal: f64) -> f64 {
        match self {
            // Noise in proportion keeps an amount positive and a zero exact, and this is unbiased.
            Self::Skewed | Self::MostlyZero | Self::HotSpots => {
                value * (RELATIVE_NOISE * normal - 0.5 * RELATIVE_NOISE.powi(2)).exp()
            }
            Self::Noisy => value + HEAVY_NOISE * normal,
            Self::Smooth | Self::Rough | Self::TwoScale | Self::Bunched => {
                value + SLIGHT_NOISE * normal
            }
        }
    }
}

fn uniform_positions(count: usize, stream: &mut Stream) -> Vec<[f64; 2]> {
    (0..count).map(|_| [stream.uniform(), stream.uniform()]).collect()
}

fn rain(positions: &[[f64; 2]], stream: &mut Stream) -> Vec<f64> {
    let mut field = MODERATE.draw(positions, stream);
    // Set by this draw's own values, so that no draw is all wet or all dry.
    let threshold = quantile(&mut field.clone(), DRY_SHARE);
    for value in &mut field {
        *value = (*value - threshold).max(0.0).powf(RAIN_POWER);
    }
    field
}

fn hot_spots(positions: &[[f64; 2]], stream: &mut Stream) -> Vec<f64> {
    let mut field = MODERATE.draw(positions, stream);
    let spots = uniform_positions(HOT_SPOTS, stream);
    for (value, [x, y]) in field.iter_mut().zip(positions) {
        *value = (BACKGROUND_VARIATION * *value).exp();
        for [spot_x, spot_y] in &spots {
            let widths = (x - spot_x).hypot(y - spot_y) / SPOT_WIDTH;
            *value += SPOT_HEIGHT * (-0.5 * widths * widths).exp();
        }
    }
    field
}

/// A Matérn field of unit variance.
struct Matern {
    /// 2ν.
    twice_smoothness: usize,
    range: f64,
}

impl Matern {
    /// A sum of random waves, which shares no code with the model under test. Their frequencies
    /// follow the field's spectrum: Student's t with 2ν degrees of freedom.
    fn draw(&self, positions: &[[f64; 2]], stream: &mut Stream) -> Vec<f64> {
        let amplitude = (2.0 / WAVES as f64).sqrt();
        let mut field = vec![0.0; positions.len()];
        for _ in 0..WAVES {
            let normals = (0..self.twice_smoothness).map(|_| stream.normal());
            let length = self.range * root_mean_square(normals);
            let frequency = [stream.normal() / length, stream.normal() / length];
            let phase = TAU * stream.uniform();
            for (value, [x, y]) in field.iter_mut().zip(positions) {
                *value += amplitude * (frequency[0] * x + frequency[1] * y + phase).cos();
            }
        }
        field
    }
}
