//! Measurement noise as both papers make it.

use crate::{Error, Stream};
use gsp_core::numeric::check;
use gsp_core::{Noise, Reading};

/// The variance of noise `decibels` below a signal of the given power.
///
/// The sampling paper has two SNRs: take the power from [`Butterworth::power`] for the first and
/// from [`power`] for the second.
///
/// [`Butterworth::power`]: crate::signals::Butterworth::power
/// [`power`]: crate::signals::power
pub fn variance_at_snr(power: f64, decibels: f64) -> f64 {
    power / 10f64.powf(decibels / 10.0)
}

/// Gaussian noise whose variance at each node is drawn uniformly between zero and `largest`, as in
/// equation (29) of the Welsch-loss paper.
pub fn uneven(nodes: usize, largest: f64, stream: &mut Stream) -> Result<Noise, Error> {
    Ok(Noise::gaussian((0..nodes).map(|_| largest * stream.uniform()).collect())?)
}

/// A noisy reading of `signal` at `node`.
pub fn read(
    signal: &[f64],
    node: usize,
    noise: &Noise,
    stream: &mut Stream,
) -> Result<Reading, Error> {
    check::node(node, signal.len().min(noise.node_count()))?;
    let [(_, calm), (probability, wild)] = noise.mixture(node);
    let variance = if stream.uniform() < probability { wild } else { calm };
    Ok(Reading { node, value: signal[node] + variance.sqrt() * stream.normal() })
}
