//! Seeded random streams.

use rand::{RngExt, SeedableRng};

pub type Stream = rand_chacha::ChaCha8Rng;

/// One of the independent streams of `seed`.
pub fn stream(seed: u64, index: u64) -> Stream {
    let mut stream = Stream::seed_from_u64(seed);
    stream.set_stream(index);
    stream
}

/// One standard normal draw.
#[inline]
pub fn normal(stream: &mut Stream) -> f64 {
    stream.sample(rand_distr::StandardNormal)
}

/// `count` standard normal draws.
pub fn normals(stream: &mut Stream, count: usize) -> Vec<f64> {
    (0..count).map(|_| normal(stream)).collect()
}

/// The numbers below `count` in a fixed order that looks random.
pub fn scrambled(count: usize) -> Vec<usize> {
    let mut order: Vec<usize> = (0..count).collect();
    rand::seq::SliceRandom::shuffle(&mut order[..], &mut stream(0, 0));
    order
}

/// One draw of χ² on a positive number of degrees of freedom.
pub fn chi_square(stream: &mut Stream, freedom: f64) -> f64 {
    rand_distr::ChiSquared::new(freedom)
        .map_or(f64::NAN, |distribution| stream.sample(distribution))
}
