//! Times as whole steps.
//!
//! A step is the usual interval between frames that have readings. Nothing else in the tracker sees
//! a time, so its unit does not matter, and months or a logger's jitter are even steps.

use gsp_core::numeric::statistics::quantile;

/// The intervals that vote on the step: enough to outvote a few gaps, and to follow a new rate soon.
const VOTERS: usize = 15;
/// Intervals within this share of the median are one step, and their mean is its length.
const JITTER: f64 = 0.25;
/// A time so many steps ahead may be mistyped, until so many more have followed on it.
const LEAP: f64 = 1000.0;
const PROBATION: f64 = 3.0;

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Clock {
    /// The time of the last frame that had one.
    pub last: Option<f64>,
    /// The same, unless it is among the first frames after a leap, and the frames still to wait for.
    pub trusted: Option<f64>,
    pub probation: f64,
    /// The time of the last frame with readings, and the steps taken since.
    pub last_read: Option<f64>,
    pub taken: f64,
    /// The latest intervals between such frames, oldest first.
    pub intervals: Vec<f64>,
    /// When the present round began, and its readings so far. A round is a reading for each sensor.
    pub round: [f64; 2],
    /// The time that the last two rounds took for each reading.
    pub paces: [f64; 2],
}

impl Clock {
    /// The steps up to a frame with so many `readings`. One with readings is at least a step after
    /// the last such, and one whose time is unknown or does not advance is exactly a step on.
    pub fn advance(&mut self, time: Option<f64>, readings: usize, sensors: usize) -> f64 {
        let advances = time.zip(self.last).is_some_and(|(time, last)| time > last);
        let elapsed = time.zip(self.last_read).map(|(time, since)| time - since);
        let elapsed = elapsed.filter(|&elapsed| advances && elapsed > 0.0);
        let due = match elapsed {
            Some(elapsed) => self.step().map_or(0.0, |step| (elapsed / step).round()),
            None => self.taken + 1.0,
        };
        let least = if readings > 0 { 1.0 } else { 0.0 };
        let steps = (due.max(least) - self.taken).max(0.0);
        self.taken += steps;
        let has_just_leapt = self.probation == PROBATION;
        let previous = self.last;
        self.last = time.or(self.last);
        self.probation = match steps {
            LEAP.. => PROBATION,
            _ if advances => (self.probation - 1.0).max(0.0),
            // It has gone back from the leap, or stands where it leapt to.
            _ if time.is_some() && time < previous => 0.0,
            _ => self.probation,
        };
        if self.probation == 0.0 {
            self.trusted = self.last;
        }
        if readings > 0 {
            self.taken = 0.0;
            self.last_read = time;
            if let Some(time) = time {
                // One leap is no vote on the step, but a second in a row is a new rate.
                let is_lone_leap = steps >= LEAP && !has_just_leapt;
                self.learn(time, elapsed.filter(|_| !is_lone_leap), readings, sensors);
            }
        }
        steps
    }

    /// Sensors that report in turn, each with a time stamp of its own, make bursts of short
    /// intervals. So a step is no shorter than the time that passes for each reading.
    fn step(&self) -> Option<f64> {
        let median = quantile(&mut self.intervals.clone(), 0.5);
        let is_one_step = |interval: &&f64| (**interval - median).abs() <= JITTER * median;
        let steps = self.intervals.iter().filter(is_one_step);
        let count = steps.clone().count();
        let pace = self.paces[0].min(self.paces[1]);
        (count > 0).then(|| (steps.sum::<f64>() / count as f64).max(pace))
    }

    fn learn(&mut self, time: f64, elapsed: Option<f64>, readings: usize, sensors: usize) {
        let Some(elapsed) = elapsed else {
            self.round = [time, 0.0];
            return;
        };
        if self.intervals.len() >= VOTERS {
            self.intervals.remove(0);
        }
        self.intervals.push(elapsed);
        let [began, so_far] = self.round;
        let count = so_far + readings as f64;
        self.round = [began, count];
        if count >= sensors as f64 {
            self.paces = [self.paces[1], (time - began) / count];
            self.round = [time, 0.0];
        }
    }
}
