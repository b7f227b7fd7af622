//! Plain loops, compiled for the widest vector instructions that the processor has.

/// How many independent problems share one vector register.
pub const LANES: usize = 8;
/// One number from each of [`LANES`] problems.
pub type Lanes = [f64; LANES];

/// Runs `work` with the processor's vector instructions. The closure, and all that it calls, must
/// be `#[inline(always)]` to be compiled for them.
#[inline(always)]
pub fn vectorized<T>(work: impl FnOnce() -> T) -> T {
    pulp::Arch::new().dispatch(work)
}

/// e^x for x ≤ 0, to a relative 1e-14, without the call or branch that would stop vectorisation.
#[inline(always)]
pub fn exp_negative(x: f64) -> f64 {
    // Adding 1.5 · 2⁵² leaves the nearest integer in the low bits.
    const ROUNDER: f64 = 6_755_399_441_055_744.0;
    const LN_2_HIGH: f64 = 0.693_147_180_369_123_8;
    const LN_2_LOW: f64 = 1.908_214_929_270_587_7e-10;
    let shifted = x * std::f64::consts::LOG2_E + ROUNDER;
    let exponent = shifted - ROUNDER;
    let r = x - exponent * LN_2_HIGH - exponent * LN_2_LOW;
    // Taylor's series in Estrin's order, which keeps the chains of dependent operations short.
    let (r2, r4) = (r * r, (r * r) * (r * r));
    let low = (1.0 + r) + r2 * (1.0 / 2.0 + r * (1.0 / 6.0));
    let middle = (1.0 / 24.0 + r * (1.0 / 120.0)) + r2 * (1.0 / 720.0 + r * (1.0 / 5040.0));
    let high = (1.0 / 40_320.0 + r * (1.0 / 362_880.0))
        + r2 * (1.0 / 3_628_800.0 + r * (1.0 / 39_916_800.0));
    let power = f64::from_bits(shifted.to_bits().wrapping_add(1023) << 52);
    if x < -700.0 { 0.0 } else { (low + r4 * (middle + r4 * high)) * power }
}

#[inline(always)]
pub fn dot(left: &[f64], right: &[f64]) -> f64 {
    let length = left.len().min(right.len());
    let (left, left_rest) = left[..length].as_chunks::<LANES>();
    let (right, right_rest) = right[..length].as_chunks::<LANES>();
    let mut sums = [0.0; LANES];
    for (a, b) in left.iter().zip(right) {
        for lane in 0..LANES {
            sums[lane] += a[lane] * b[lane];
        }
    }
    let mut total = total(sums);
    for (a, b) in left_rest.iter().zip(right_rest) {
        total += a * b;
    }
    total
}

/// The sum of the lanes. Kept out of line: inlined, it makes the compiler split the loop that
/// feeds it into pairs.
#[inline(never)]
fn total(s: Lanes) -> f64 {
    ((s[0] + s[4]) + (s[2] + s[6])) + ((s[1] + s[5]) + (s[3] + s[7]))
}

/// `target += factor · source`
#[inline(always)]
pub fn add_scaled(target: &mut [f64], factor: f64, source: &[f64]) {
    for (entry, term) in target.iter_mut().zip(source) {
        *entry += factor * term;
    }
}

/// `target -= left · right`, lane by lane.
#[inline(always)]
pub fn subtract_product<const W: usize>(target: &mut [f64; W], left: [f64; W], right: [f64; W]) {
    for lane in 0..W {
        target[lane] -= left[lane] * right[lane];
    }
}
