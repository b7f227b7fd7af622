//! A run of equal readings, and whether it shows a stuck sensor.

/// The repeats that may be a stuck sensor, the log of their chance that shows it, and the
/// deviations by which the peers must have moved meanwhile.
const FEWEST: f64 = 5.0;
const LOG_CHANCE: f64 = -16.0;
const MOVED_DEVIATIONS: f64 = 3.0;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Repeats {
    pub length: f64,
    /// The least and the most that the peers predicted meanwhile.
    pub predicted: [f64; 2],
}

impl Repeats {
    #[inline(always)]
    pub fn follow(&mut self, is_repeat: bool, predicted: f64) {
        let [least, most] = self.predicted;
        *self = match is_repeat {
            true => Self {
                length: self.length + 1.0,
                predicted: [least.min(predicted), most.max(predicted)],
            },
            false => Self { length: 0.0, predicted: [predicted; 2] },
        };
    }

    pub fn is_long(&self) -> bool {
        self.length >= FEWEST
    }

    /// A sound sensor with this share of `ties` would not give so many, and the peers have moved
    /// by more than its usual `deviation` from them, or are `far` away.
    pub fn is_stuck(&self, ties: f64, deviation: f64, far: bool) -> bool {
        let has_moved = self.predicted[1] - self.predicted[0] > MOVED_DEVIATIONS * deviation;
        // Where ties are common they come in long runs, and each says the less.
        self.length * (1.0 - ties) * ties.ln() < LOG_CHANCE && (has_moved || far)
    }
}
