//! The hypotheses that may be tried, and the prior on them.
//!
//! `cargo xtask accuracy` judges the centres and widths for positions. Its figures are flat around
//! them: one step either way moves them by about a hundredth.

use super::covariance::{Family, Response, Shape};
use super::data::Data;
use super::design::{Group, Prior};
use super::hypothesis::{Axis, Hypothesis};

/// Measured fields are mostly rough, long in range, and show a stretch by chance in few readings.
const SMOOTHNESS: Steps = Steps::new(0, 3, 0.4, 1.5);
const RANGE: Steps = Steps::new(-14, 3, 1.4, 1.2);
const LONG_SCALE: Steps = Steps::new(Shape::NO_LONG_SCALE, 6, -4.0, 2.0);
const ANISOTROPY: Steps = Steps::new(-6, 6, 0.0, 0.5);
/// Wide, since a height may be the main direction of change or have no bearing at all.
const HEIGHT: Steps = Steps::new(-11, 9, -1.5, 4.0);
const NUGGET: Steps = Steps::new(-10, 3, -2.4, 1.2);
const OWN: Steps = Steps::new(0, 8, 0.0, 2.0);
/// Where every error is stated, no noise is left to learn.
const ALL_OWN: Steps = Steps { least: OWN.most, ..OWN };
const KNOWN: Steps = Steps::new(-6, 6, 0.0, 2.0);

/// A graph's range is centred where, on a mesh, about this many nodes share it.
const NODES_IN_RANGE: f64 = 20.0;
const GRAPH_RANGE: Steps = Steps::new(-2, 11, 0.0, 2.0);
const GRAPH_RANGE_CENTRES: (f64, f64) = (0.5, 7.0);
const UNEVEN: Steps = Steps::new(0, 1, 0.0, 0.8);
/// A sparse factor is affordable up to the second order.
const SPARSE_SMOOTHNESS: Steps = Steps { most: 1, ..SMOOTHNESS };

/// What the patterns of the past leave over is more local, and noisier, than the signal itself.
const RANGE_SHIFT_WITH_HISTORY: f64 = -2.4;
const NUGGET_SHIFT_WITH_HISTORY: f64 = 2.4;

const GRADIENT: Steps = Steps::group(0.0, 1.0);
/// The patterns of the past hold most of any gradient already.
const GRADIENT_WITH_HISTORY: Steps = Steps::group(-1.0, 1.0);
const COVARIATE: Steps = Steps::group(-1.0, 2.0);
const PATTERNS: Steps = Steps::group(0.0, 0.8);
const REGIONS: Steps = Steps::group(-1.4, 1.0);
const CONTRAST: Steps = Steps::group(0.0, 1.5);

/// Beyond this many widths the prior falls exponentially, so that evidence can always overrule it.
const GAUSSIAN_WIDTHS: f64 = 2.0;

/// A change of step on each of some axes, which may be made in either direction.
type Move = &'static [(Axis, i8)];

/// Leaps to other kinds of field. A smoother one, or one with more of a long scale, goes with a
/// shorter range.
const LEAPS: [Move; 5] = [
    &[(Axis::Range, 1)],
    &[(Axis::Smoothness, 1)],
    &[(Axis::Smoothness, 1), (Axis::Range, -1)],
    &[(Axis::Smoothness, 1), (Axis::Range, -2)],
    &[(Axis::LongScale, 3), (Axis::Range, -1)],
];
/// What has to follow a leap before it can be judged. The pairs leave the noise as it is.
const ADJUSTMENTS: [Move; 5] = [
    &[(Axis::Nugget, 1)],
    &[(Axis::Height, 1)],
    &[(Axis::Known, 1)],
    &[(Axis::Nugget, 1), (Axis::Own, 1)],
    &[(Axis::Nugget, 1), (Axis::Known, 2)],
];

/// The steps of one axis, and a prior that is Gaussian near its centre.
#[derive(Clone, Copy, Debug)]
struct Steps {
    least: i8,
    most: i8,
    centre: f64,
    width: f64,
}

impl Steps {
    const fn new(least: i8, most: i8, centre: f64, width: f64) -> Self {
        Self { least, most, centre, width }
    }

    const fn group(centre: f64, width: f64) -> Self {
        Self::new(Hypothesis::NO_GROUP, 14, centre, width)
    }

    fn shifted(self, shift: f64) -> Self {
        Self { centre: self.centre + shift, ..self }
    }

    fn log_prior(self, step: i8) -> f64 {
        let distance = (f64::from(step) - self.centre).abs() / self.width;
        let gaussian = distance.min(GAUSSIAN_WIDTHS);
        -gaussian * (distance - 0.5 * gaussian)
    }
}

/// The axes that are free. On any other, every hypothesis has step zero.
pub(super) struct Lattice(Vec<(Axis, Steps)>);

impl Lattice {
    pub fn new(prior: &Prior, data: &Data) -> Self {
        let mut axes = field_axes(&prior.family, prior.space.node_count());
        axes.push((Axis::Nugget, NUGGET));
        if data.stated_errors().0 == 1.0 {
            axes.push((Axis::Own, ALL_OWN));
        } else if data.source.tell_noise_apart() {
            axes.push((Axis::Own, OWN));
        }
        if data.is_corrected() {
            axes.push((Axis::Known, KNOWN));
        }
        for (axis, steps) in axes.iter_mut().filter(|_| prior.design.has_history()) {
            match axis {
                Axis::Range => *steps = steps.shifted(RANGE_SHIFT_WITH_HISTORY),
                Axis::Nugget => *steps = steps.shifted(NUGGET_SHIFT_WITH_HISTORY),
                _ => {}
            }
        }
        for (index, group) in prior.design.groups.iter().enumerate() {
            let steps = match group {
                Group::Gradient if prior.design.has_history() => GRADIENT_WITH_HISTORY,
                Group::Gradient => GRADIENT,
                Group::Covariate => COVARIATE,
                Group::Patterns => PATTERNS,
                Group::Regions => REGIONS,
                Group::Contrast => CONTRAST,
            };
            axes.push((Axis::Group(index), steps));
        }
        Self(axes)
    }

    /// The hypothesis nearest to one of another lattice, or else the likeliest before any reading.
    pub fn start(&self, near: Option<Hypothesis>) -> Hypothesis {
        let mut hypothesis = Hypothesis::default();
        for &(axis, steps) in &self.0 {
            let step = near.map_or(steps.centre.round() as i8, |near| near.step(axis));
            *hypothesis.step_mut(axis) = step.clamp(steps.least, steps.most);
        }
        hypothesis
    }

    pub fn log_prior(&self, hypothesis: Hypothesis) -> f64 {
        self.0.iter().map(|&(axis, steps)| steps.log_prior(hypothesis.step(axis))).sum()
    }

    /// One step along each axis.
    pub fn beside(&self, from: Hypothesis) -> impl Iterator<Item = Hypothesis> {
        let moves = self.0.iter().flat_map(|&(axis, _)| [(axis, -1), (axis, 1)]);
        moves.filter_map(move |step| self.moved(from, &[step], 1))
    }

    pub fn leaps(&self, from: Hypothesis) -> impl Iterator<Item = Hypothesis> {
        self.both_ways(from, &LEAPS)
    }

    pub fn adjustments(&self, from: Hypothesis) -> impl Iterator<Item = Hypothesis> {
        self.both_ways(from, &ADJUSTMENTS)
    }

    fn both_ways(&self, from: Hypothesis, moves: &[Move]) -> impl Iterator<Item = Hypothesis> {
        let directed = moves.iter().flat_map(|&changes| [(changes, 1), (changes, -1)]);
        directed.filter_map(move |(changes, direction)| self.moved(from, changes, direction))
    }

    /// None if the move leaves the lattice.
    fn moved(&self, from: Hypothesis, changes: &[(Axis, i8)], direction: i8) -> Option<Hypothesis> {
        let mut hypothesis = from;
        for &(axis, change) in changes {
            let (_, steps) = self.0.iter().find(|(free, _)| *free == axis)?;
            let step = hypothesis.step_mut(axis);
            *step += direction * change;
            if !(steps.least..=steps.most).contains(step) {
                return None;
            }
        }
        Some(hypothesis)
    }
}

fn field_axes(family: &Family, nodes: usize) -> Vec<(Axis, Steps)> {
    let (least, most) = GRAPH_RANGE_CENTRES;
    let centre = (nodes as f64 / NODES_IN_RANGE).log(Response::CUTOFF_STEP).clamp(least, most);
    let graph_range = (Axis::Range, GRAPH_RANGE.shifted(centre));
    match family {
        Family::Matern(positions) => {
            let mut axes = vec![
                (Axis::Smoothness, SMOOTHNESS),
                (Axis::Range, RANGE),
                (Axis::LongScale, LONG_SCALE),
                (Axis::Anisotropy(0), ANISOTROPY),
                (Axis::Anisotropy(1), ANISOTROPY),
            ];
            if positions.frame.has_height() {
                axes.push((Axis::Height, HEIGHT));
            }
            axes
        }
        Family::Spectral(_) => {
            vec![(Axis::Smoothness, SMOOTHNESS), graph_range, (Axis::Uneven, UNEVEN)]
        }
        Family::Sparse(_) => vec![(Axis::Smoothness, SPARSE_SMOOTHNESS), graph_range],
    }
}
