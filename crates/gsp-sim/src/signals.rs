//! Random signals. Each is a filter applied to white noise on the nodes, so it does not depend on
//! which eigenvectors stand for a repeated eigenvalue.

use crate::{Error, Stream};
use gsp_core::numeric::{check, random::normals};
use gsp_core::{Band, Spectrum, butterworth};

/// The prior (2) of the sampling paper: frequency λ has variance g² / (1 + (λ / λc)^2n).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Butterworth {
    /// n: how sharply the variance falls past the cut-off.
    pub order: f64,
    /// λc: the frequency with half the variance.
    pub cutoff: f64,
    /// g: the deviation at frequency zero.
    pub gain: f64,
}

impl Butterworth {
    /// One approximately bandlimited signal.
    pub fn draw(&self, spectrum: &Spectrum, stream: &mut Stream) -> Result<Vec<f64>, Error> {
        self.check()?;
        let white = normals(&mut stream.0, spectrum.node_count());
        Ok(spectrum.filter(|frequency| self.variance(frequency).sqrt(), &white)?)
    }

    /// The expected mean square of a signal, which is the power in the SNR of equation (28).
    pub fn power(&self, spectrum: &Spectrum) -> Result<f64, Error> {
        self.check()?;
        let total: f64 = spectrum.frequencies().iter().map(|&at| self.variance(at)).sum();
        Ok(total / spectrum.node_count() as f64)
    }

    fn variance(&self, frequency: f64) -> f64 {
        self.gain * self.gain * butterworth(frequency, self.cutoff, self.order)
    }

    fn check(&self) -> Result<(), gsp_core::Error> {
        check::positive("the order", self.order)?;
        check::positive("the cut-off", self.cutoff)?;
        check::positive("the gain", self.gain)
    }
}

/// A signal whose coordinates in `band` are standard normal, and zero outside it.
pub fn bandlimited(band: &Band, stream: &mut Stream) -> Result<Vec<f64>, Error> {
    let white = normals(&mut stream.0, band.node_count());
    Ok(band.inverse_transform(&band.transform(&white)?)?)
}

/// The mean square of one signal, which is the power in the SNR of Section 5.2.
pub fn power(signal: &[f64]) -> f64 {
    gsp_core::numeric::statistics::root_mean_square(signal.iter().copied()).powi(2)
}
