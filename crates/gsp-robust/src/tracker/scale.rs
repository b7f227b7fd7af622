//! How the size of a move depends on the level, and where the quantity ends.
//!
//! Concentrations move in proportion to their level, and traffic moves most when it is slow. With g
//! the [`Transform`] under which a sample of recent moves is likeliest, every deviation at the level
//! x is counted in the unit 1 / g′(x). The values themselves stay in the readings' unit, so means
//! and totals need no way back. The sample is of a fixed size, and is fitted ever more seldom.

use gsp_core::numeric::statistics::{deviation, first_best, quantile, skewness};
use gsp_core::{Tail, Transform};

/// The moves in the sample, and the fewest and most that a frame adds.
const SAMPLE: usize = 1024;
const MOVES_A_FRAME: [usize; 2] = [2, 32];
/// The logarithms' offsets, from hardly curved to strong.
const OFFSETS: [f64; 4] = [4.0, 1.6, 0.64, 0.25];
/// The log likelihood by which a logarithm must beat the identity, in all and for each move. Calm
/// warm sites among lively cold ones look like a slight skew.
const HANDICAP: f64 = 8.0;
const HANDICAP_A_MOVE: f64 = 0.15;
/// Levels that lean less than this have no long tail.
const LEAST_SKEWNESS: f64 = 0.5;
/// The share of the sample at either end that may be impulses.
const TRIMMED: f64 = 0.005;
/// The share of the sample that must stay on one of its ends for readings to rest there.
const RESTING_SHARE: f64 = 0.01;
/// How far a value must be beyond the sample, and below a floor, in shares of the sample's range.
const BEYOND: f64 = 0.25;
const BELOW_FLOOR: f64 = 0.025;

/// Two successive readings of one sensor.
pub(super) type Move = [f64; 2];

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Scale {
    /// Oldest first.
    pub sample: Vec<Move>,
    /// The moves since the sample was fitted.
    pub fresh: Vec<Move>,
    /// Whether a negative reading has been believed.
    pub has_negative: bool,
    transform: Transform,
    range: [f64; 2],
    rests: [bool; 2],
}

impl Scale {
    pub fn new() -> Self {
        Self {
            sample: Vec::new(),
            fresh: Vec::new(),
            has_negative: false,
            transform: Transform::IDENTITY,
            range: [0.0; 2],
            rests: [false; 2],
        }
    }

    /// Derives all else from the sample.
    pub fn fit(&mut self) {
        let end = |sign: f64| {
            let mut values = Vec::from_iter(self.sample.iter().map(|[_, now]| sign * now));
            sign * quantile(&mut values, TRIMMED)
        };
        self.range = [end(1.0), end(-1.0)];
        self.rests = self.range.map(|end| {
            let count = self.sample.iter().filter(|&&moved| moved == [end; 2]).count();
            count as f64 > RESTING_SHARE * self.sample.len() as f64
        });
        self.transform = likeliest(&self.sample, self.range);
    }

    /// 1 / g′
    #[inline(always)]
    pub fn unit(&self, level: f64) -> f64 {
        if self.is_even() { 1.0 } else { self.transform.slope(level).recip() }
    }

    /// The unit of a move between two levels. For a logarithm it is near the secant's.
    #[inline]
    pub fn unit_between(&self, from: f64, to: f64) -> f64 {
        if self.is_even() { 1.0 } else { (self.unit(from) * self.unit(to)).sqrt() }
    }

    /// Whether the unit is one at every level.
    #[inline(always)]
    pub fn is_even(&self) -> bool {
        self.transform.pole().is_none()
    }

    /// Whether a value is well outside all that the stream has shown.
    pub fn is_beyond(&self, value: f64) -> bool {
        let [low, high] = self.range;
        let range = high - low;
        let least = (low - BEYOND * range).max(self.floor() - BELOW_FLOOR * range);
        range > 0.0 && (value < least || value > high + BEYOND * range)
    }

    /// Whether sound sensors dwell on this value, as dry gauges do on zero.
    pub fn is_resting(&self, value: f64) -> bool {
        (0..2).any(|end| self.rests[end] && value == self.range[end])
    }

    /// Whether a change goes the way that the stream's events do.
    pub fn is_towards_tail(&self, change: f64) -> bool {
        let tail = if change > 0.0 { Tail::Upper } else { Tail::Lower };
        self.transform.pole().is_some_and(|(own, _)| own == tail)
    }

    /// Zero until a negative reading is believed. Values that pile up against their lower end keep
    /// a floor all the same, as concentrations do at an analyser's −2.
    pub fn floor(&self) -> f64 {
        let piles_up = self.rests[0] || self.is_towards_tail(1.0);
        match self.has_negative {
            false => 0.0,
            true if piles_up => self.range[0].min(0.0),
            true => f64::NEG_INFINITY,
        }
    }

    /// Takes in the believed `moves` of the frame with this number.
    pub fn learn(&mut self, moves: &[Move], frame: usize) {
        let [fewest, most] = MOVES_A_FRAME;
        // So the sample spans about the later half of the frames, up to a limit.
        let wanted = (SAMPLE / (frame + 1)).clamp(fewest, most);
        let stride = moves.len().div_ceil(wanted).max(1);
        self.fresh.extend(moves.iter().skip(frame % stride).step_by(stride));
        if self.fresh.len() >= most.max(self.sample.len() / 2) {
            self.sample.append(&mut self.fresh);
            self.sample.drain(..self.sample.len().saturating_sub(SAMPLE));
            self.fit();
        }
    }
}

/// The transform under which the levels are most like a Gaussian's and the moves like Student's t
/// with three degrees of freedom, which one impulse cannot sway.
fn likeliest(sample: &[Move], [low, high]: [f64; 2]) -> Transform {
    let levels = Vec::from_iter(sample.iter().map(|[_, now]| now.max(low).min(high)));
    let moves = Vec::from_iter(sample.iter().filter(|[before, now]| before != now));
    let count = moves.len() as f64;
    let log_likelihood = |transform: &Transform| {
        let slope =
            |&&[before, now]: &&Move| (transform.slope(before) * transform.slope(now)).sqrt();
        let slopes = Vec::from_iter(moves.iter().map(slope));
        let size = |(&&[before, now], slope): (&&Move, &f64)| slope * (now - before).abs();
        let sizes = Vec::from_iter(moves.iter().zip(&slopes).map(size));
        let width = 2.0 * quantile(&mut sizes.clone(), 0.5);
        let density =
            |(size, slope): (&f64, &f64)| slope / width / (1.0 + (size / width).powi(2)).powi(2);
        let of_moves: f64 = sizes.iter().zip(&slopes).map(density).map(f64::ln).sum();
        let transformed = Vec::from_iter(levels.iter().map(|&level| transform.apply(level)));
        let of_levels = -count * deviation(&transformed).ln();
        let handicap = transform.pole().map_or(0.0, |_| HANDICAP + HANDICAP_A_MOVE * count);
        of_moves + of_levels - handicap
    };
    let tail = match skewness(&levels) {
        lean if lean > LEAST_SKEWNESS => Tail::Upper,
        lean if lean < -LEAST_SKEWNESS => Tail::Lower,
        _ => return Transform::IDENTITY,
    };
    let all = [vec![Transform::IDENTITY], Transform::logarithms(&levels, tail, &OFFSETS)].concat();
    all[first_best(&Vec::from_iter(all.iter().map(log_likelihood))).unwrap_or(0)]
}
