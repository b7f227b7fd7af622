//! Graph frequencies: the spectrum, bands of it, and filters.

mod band;
mod eigenpairs;
mod filter;
mod lanczos;
mod spectrum;

pub use band::Band;
pub use filter::{Chebyshev, butterworth};
pub use spectrum::Spectrum;
