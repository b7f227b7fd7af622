//! Independent ChaCha streams of one seed.

use gsp_core::numeric::random;
use rand::RngExt;

/// What a stream is drawn for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// Positions and edges.
    Graph,
    /// True signals.
    Signal,
    /// Measurement noise.
    Noise,
    /// The choice of nodes to read.
    Selection,
}

/// A source of random numbers.
#[derive(Clone, Debug)]
pub struct Stream(pub(crate) random::Stream);

impl Stream {
    /// The stream of `seed` for one trial and purpose.
    pub fn new(seed: u64, trial: usize, purpose: Purpose) -> Self {
        Self(random::stream(seed, (trial as u64) << 8 | purpose as u64))
    }

    /// A standard normal draw.
    pub fn normal(&mut self) -> f64 {
        random::normal(&mut self.0)
    }

    /// A uniform draw from 0 up to 1.
    pub fn uniform(&mut self) -> f64 {
        self.0.random()
    }

    /// A seed for something that makes its own random choices.
    pub fn seed(&mut self) -> u64 {
        self.0.random()
    }
}
