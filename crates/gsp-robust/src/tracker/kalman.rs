//! One frame of the Kalman filter on one patch.
//!
//! With P the predicted covariance, S the nodes read, R their noise and A = P_SS + R,
//!
//! ```text
//! x ← x + P_·S A⁻¹ e      P ← P − P_·S A⁻¹ P_S·
//! ```
//!
//! At the nodes read, P_SS A⁻¹ = I − R A⁻¹. That halves the work and subtracts nothing large, so P
//! stays positive.

use super::dynamics::{Dynamics, Forecast, with_common};
use super::screen::{Change, Screen, Screened};
use super::triangle::Triangle;
use crate::tuning::robust_deviation;
use faer::Mat;
use gsp_core::Reading;
use gsp_core::numeric::dense::{self, Cholesky};
use gsp_core::numeric::selection::{Candidate, Pool};
use gsp_core::numeric::simd::dot;
use gsp_core::numeric::statistics::{NORMAL_MEDIAN_DEVIATION, median, quantile};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) enum Kalman {
    #[default]
    Unread,
    /// Every reading so far has had this value, so nothing tells the scale.
    Constant(f64),
    Running(Box<Running>),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Running {
    values: Vec<f64>,
    covariance: Triangle,
    /// The spread of the first frame, which set every scale.
    first_spread: f64,
    dynamics: Dynamics,
    screen: Screen,
}

impl Kalman {
    pub fn fits(&self, size: usize) -> bool {
        match self {
            Self::Unread => true,
            Self::Constant(value) => value.is_finite(),
            Self::Running(running) => {
                let Running { values, covariance, dynamics, screen, .. } = &**running;
                let finite = values.len() == size && values.iter().all(|value| value.is_finite());
                finite && covariance.fits(size) && dynamics.fits(size) && screen.fits(size)
            }
        }
    }

    /// `readings` ascend by node.
    pub fn update(&mut self, likeness: &Triangle, readings: &[Reading]) {
        if !matches!(self, Self::Running(running) if running.dynamics.frames > 10.0)
            && !readings.is_empty()
        {
            self.start(likeness, readings);
        }
        if let Self::Running(running) = self {
            running.update(likeness, readings);
        }
    }

    /// Starts from this frame if it is the first to show a scale, or shows that the first was wild.
    fn start(&mut self, likeness: &Triangle, readings: &[Reading]) {
        let level = median(&mut readings.iter().map(|reading| reading.value).collect::<Vec<_>>());
        let spread = robust_deviation(
            &mut readings.iter().map(|reading| (reading.value - level).abs()).collect::<Vec<_>>(),
        );
        // A few readings may lie close together by chance.
        let margin = if readings.len() < 4 { 300.0 } else { 6.0 };
        let spread = match *self {
            Self::Running(ref running)
                if spread == 0.0 || margin * spread > running.first_spread =>
            {
                return;
            }
            Self::Constant(before) if spread == 0.0 => (level - before).abs(),
            _ => spread,
        };
        *self = if spread > 1e-100 {
            Self::Running(Box::new(Running::new(likeness, level, spread)))
        } else {
            Self::Constant(level)
        };
    }

    /// The mean and the deviation at a node.
    pub fn estimate(&self, node: usize) -> (f64, f64) {
        match self {
            Self::Unread => (0.0, f64::INFINITY),
            Self::Constant(value) => (*value, f64::INFINITY),
            Self::Running(running) => {
                (running.values[node], running.covariance[(node, node)].sqrt())
            }
        }
    }

    pub fn doubts(&self, node: usize) -> bool {
        matches!(self, Self::Running(running) if running.screen.doubts(node))
    }

    /// The covariance of the next frame, with the `owned` nodes open to be read.
    pub fn outlook(&self, likeness: &Triangle, owned: &[bool]) -> Pool {
        // A patch that knows nothing yet comes before all that do.
        let mut next = if let Self::Running(running) = self {
            running.clone()
        } else {
            Box::new(Running::new(likeness, 0.0, 1e60))
        };
        let Running { values, covariance, dynamics, .. } = &mut *next;
        dynamics.widen(covariance, likeness, &dynamics.forecast(values), dynamics.volatility, 0.0);
        let candidate = |row: usize| Candidate {
            row,
            noise: dynamics.noise(row),
            revealed: 0.0,
            cost: if owned[row] { 1.0 } else { f64::INFINITY },
        };
        let size = owned.len();
        Pool::new(
            Mat::from_fn(size, size, |i, j| covariance[(i, j)]),
            &vec![1.0; size],
            (0..size).map(candidate).collect(),
        )
    }
}

impl Running {
    fn new(likeness: &Triangle, level: f64, spread: f64) -> Self {
        let size = likeness.size();
        let prior = |i, j| {
            0.5 * spread * spread * (with_common(likeness[(i, j)]) + f64::from(u8::from(i == j)))
        };
        Self {
            values: vec![level; size],
            covariance: Triangle::from_fn(size, prior),
            first_spread: spread,
            dynamics: Dynamics::new(likeness, size, level, spread),
            screen: Screen::new(size, spread),
        }
    }

    fn update(&mut self, likeness: &Triangle, readings: &[Reading]) {
        let forecast = self.dynamics.forecast(&self.values);
        if readings.is_empty() {
            return self.dynamics.widen(
                &mut self.covariance,
                likeness,
                &forecast,
                self.dynamics.volatility,
                0.0,
            );
        }
        self.values.iter_mut().zip(&forecast.moves).for_each(|(value, change)| *value += change);
        let (innovations, front) = self.predict(likeness, &forecast, readings);
        let noise: Vec<f64> = readings
            .iter()
            .map(|r| self.dynamics.noise(r.node).max(1e-10 * self.covariance[(r.node, r.node)]))
            .collect();
        let mut among_read = Mat::zeros(readings.len(), readings.len());
        for (i, reading) in readings.iter().enumerate() {
            let row = self.covariance.row(reading.node);
            readings[..=i]
                .iter()
                .enumerate()
                .for_each(|(j, other)| among_read[(i, j)] = row[other.node]);
            among_read[(i, i)] += noise[i];
        }
        let Some(factor) = Cholesky::new(among_read) else {
            // Only overflow or a made-up state comes here. Forgetting the correlations mends it.
            self.covariance = Triangle::from_fn(self.values.len(), |i, j| {
                if i == j { self.covariance[(i, i)].abs() } else { 0.0 }
            });
            return;
        };
        let screened = self.screen.screen(factor.inverse(), &innovations);
        let corrections = self.correct(readings, &innovations, &noise, &screened);
        if self.dynamics.frames > 0.0 {
            self.dynamics.learn(&forecast, readings, &screened, corrections, front);
        }
        for (Reading { node, value }, change) in
            self.screen.review(readings, &screened, self.dynamics.frames)
        {
            let jump = value - std::mem::replace(&mut self.values[node], value);
            (0..self.values.len())
                .filter(|&other| other != node)
                .for_each(|other| self.covariance[(node, other)] = 0.0);
            self.dynamics.jump(node, jump);
            if change == Change::Livelier {
                self.dynamics.expect(node, jump);
            }
        }
        self.dynamics.settle(&self.values);
    }

    /// Widens the covariance for this frame, and returns the innovations and their common part.
    ///
    /// What most readings do is no impulse: a median far from zero is a front, and a wide spread
    /// about it is a burst of volatility.
    fn predict(
        &mut self,
        likeness: &Triangle,
        forecast: &Forecast,
        readings: &[Reading],
    ) -> (Vec<f64>, f64) {
        let mut innovations: Vec<f64> =
            readings.iter().map(|r| r.value - self.values[r.node]).collect();
        let expected = |r: &Reading| {
            (self.covariance[(r.node, r.node)]
                + self.dynamics.volatility * forecast.variances[r.node])
                .sqrt()
        };
        let deviations: Vec<f64> = readings.iter().map(expected).collect();
        let mut scratch = innovations.clone();
        let many = readings.len() >= 5;
        let unanimous = readings.len() > 1
            && innovations.iter().all(|e| (0.5..=2.0).contains(&(e / innovations[0])));
        let common = if many || unanimous { median(&mut scratch) } else { 0.0 };
        (0..scratch.len())
            .for_each(|i| scratch[i] = (innovations[i] - common).abs() / deviations[i]);
        let burst = if many {
            (0.6 * quantile(&mut scratch, 0.5) / NORMAL_MEDIAN_DEVIATION).clamp(1.0, 1e6)
        } else {
            1.0
        };

        // The bulk of a great front moves every node outright; a variance of that size would cost digits.
        let reach = 10.0 * burst * deviations.iter().sum::<f64>() / deviations.len() as f64;
        let front = common.clamp(-reach, reach);
        for (node, value) in self.values.iter_mut().enumerate() {
            *value += common - front;
            self.dynamics.jump(node, common - front);
        }
        for (innovation, deviation) in innovations.iter_mut().zip(deviations) {
            let limit = reach + 1e4 * burst * deviation;
            *innovation = (*innovation - (common - front)).clamp(-limit, limit);
        }
        self.dynamics.widen(
            &mut self.covariance,
            likeness,
            forecast,
            self.dynamics.volatility * burst * burst,
            front * front,
        );
        self.dynamics.volatility *= burst;
        (innovations, front)
    }

    /// Conditions on the frame, and returns the change at each node.
    fn correct(
        &mut self,
        readings: &[Reading],
        innovations: &[f64],
        noise: &[f64],
        screened: &Screened,
    ) -> Vec<f64> {
        let Screened { inverse, pulls, weights, doubted, .. } = screened;
        let (size, covariance) = (self.values.len(), &mut self.covariance);
        let plain: Vec<(usize, usize)> = (0..readings.len())
            .filter(|&k| weights[k] == 1.0)
            .map(|k| (k, readings[k].node))
            .collect();
        let mut is_plain = vec![false; size];
        plain.iter().for_each(|&(_, node)| is_plain[node] = true);
        let others: Vec<usize> = (0..size).filter(|&node| !is_plain[node]).collect();
        let cross = Mat::from_fn(readings.len(), others.len(), |k, o| {
            covariance[(readings[k].node, others[o])]
        });
        let gains = dense::product(inverse.as_ref(), cross.as_ref());
        let explained = dense::product(cross.transpose(), gains.as_ref());

        let mut corrections = vec![0.0; size];
        for (o, &node) in others.iter().enumerate() {
            corrections[node] = dot(cross.col_as_slice(o), pulls);
            let (row, gains) = (covariance.row_mut(node), gains.col_as_slice(o));
            let least = 1e-12 * row[node];
            others[..=o]
                .iter()
                .zip(explained.col_as_slice(o))
                .for_each(|(&other, explained)| row[other] -= explained);
            row[node] = row[node].max(least);
            plain.iter().for_each(|&(k, read)| covariance[(node, read)] = gains[k] * noise[k]);
        }
        for (place, &(k, node)) in plain.iter().enumerate() {
            corrections[node] = innovations[k] - noise[k] * pulls[k];
            let (row, inverse) = (covariance.row_mut(node), inverse.col_as_slice(k));
            plain[..=place]
                .iter()
                .for_each(|&(l, other)| row[other] = -noise[k] * inverse[l] * noise[l]);
            row[node] = (row[node] + noise[k]).max(1e-12 * noise[k]);
        }
        // A reading half believed leaves doubt about which half is right.
        for &(k, residual) in doubted {
            covariance[(readings[k].node, readings[k].node)] +=
                weights[k] * (1.0 - weights[k]) * residual * residual;
        }
        self.values
            .iter_mut()
            .zip(&corrections)
            .for_each(|(value, correction)| *value += correction);
        corrections
    }
}
