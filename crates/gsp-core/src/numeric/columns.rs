//! Products with chosen columns of a matrix, which a dense kernel would first have to gather.
//!
//! The columns and the vector must be a whole number of [`LANES`](super::simd::LANES) long. Four
//! columns go together, so that they share each load of the vector.

use faer::Mat;
use pulp::{Arch, Simd, WithSimd};

const GROUP: usize = 4;

/// Sets `products[k]` to the product of column `chosen(k)` with `vector`.
#[inline]
pub fn products(
    matrix: &Mat<f64>,
    chosen: impl Fn(usize) -> usize,
    vector: &[f64],
    products: &mut [f64],
) {
    struct Kernel<'a, F>(&'a Mat<f64>, F, &'a [f64], &'a mut [f64]);

    impl<F: Fn(usize) -> usize> WithSimd for Kernel<'_, F> {
        type Output = ();

        #[inline(always)]
        fn with_simd<S: Simd>(self, simd: S) {
            let Self(matrix, chosen, vector, products) = self;
            let (vector, count) = (S::as_simd_f64s(vector).0, products.len());
            for first in (0..count).step_by(GROUP) {
                let columns = group::<S>(matrix, &chosen, first, count, vector.len());
                let mut sums = [simd.splat_f64s(0.0); GROUP];
                for (j, &entry) in vector.iter().enumerate() {
                    for k in 0..GROUP {
                        sums[k] = simd.mul_add_e_f64s(columns[k][j], entry, sums[k]);
                    }
                }
                for (k, sum) in sums.into_iter().enumerate() {
                    products[(first + k).min(count - 1)] = simd.reduce_sum_f64s(sum);
                }
            }
        }
    }
    Arch::new().dispatch(Kernel(matrix, chosen, vector, products));
}

/// Adds `factors[k]` times column `chosen(k)` to `vector`.
#[inline]
pub fn add_scaled(
    matrix: &Mat<f64>,
    chosen: impl Fn(usize) -> usize,
    factors: &[f64],
    vector: &mut [f64],
) {
    struct Kernel<'a, F>(&'a Mat<f64>, F, &'a [f64], &'a mut [f64]);

    impl<F: Fn(usize) -> usize> WithSimd for Kernel<'_, F> {
        type Output = ();

        #[inline(always)]
        fn with_simd<S: Simd>(self, simd: S) {
            let Self(matrix, chosen, factors, vector) = self;
            let vector = S::as_mut_simd_f64s(vector).0;
            for first in (0..factors.len()).step_by(GROUP) {
                let [a, b, c, d] = group::<S>(matrix, &chosen, first, factors.len(), vector.len());
                let mut scales = [simd.splat_f64s(0.0); GROUP];
                for (k, scale) in scales.iter_mut().enumerate() {
                    *scale = simd.splat_f64s(factors.get(first + k).copied().unwrap_or(0.0));
                }
                for (j, entry) in vector.iter_mut().enumerate() {
                    let left = simd.mul_add_e_f64s(a[j], scales[0], simd.mul_f64s(b[j], scales[1]));
                    let right =
                        simd.mul_add_e_f64s(c[j], scales[2], simd.mul_f64s(d[j], scales[3]));
                    *entry = simd.add_f64s(*entry, simd.add_f64s(left, right));
                }
            }
        }
    }
    Arch::new().dispatch(Kernel(matrix, chosen, factors, vector));
}

/// The chosen columns from `first` on, with the last of all `count` repeated to fill the group.
#[inline(always)]
fn group<'a, S: Simd>(
    matrix: &'a Mat<f64>,
    chosen: &impl Fn(usize) -> usize,
    first: usize,
    count: usize,
    length: usize,
) -> [&'a [S::f64s]; GROUP] {
    let mut columns = [&[][..]; GROUP];
    for (k, column) in columns.iter_mut().enumerate() {
        *column =
            &S::as_simd_f64s(matrix.col_as_slice(chosen((first + k).min(count - 1)))).0[..length];
    }
    columns
}
