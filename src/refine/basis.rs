//! The regression that each step of an alignment solves.
//!
//! B's patch is regressed on A's patch, its two slopes and its Laplacian. Their coefficients are the
//! gain, the shift that remains, and the difference in blur. Four more terms give a change of shape.
//!
//! Every term first loses its mean and its ramp. Under gain and offset alone, any clear sky would align with
//! any other.

use std::sync::LazyLock;

use fearless_simd::{f32x16, prelude::*};
use nalgebra::{SMatrix, SVector};

use crate::features::patch::{CORE, OFFSETS, Patch, window};
use crate::features::plane::GREY_LEVEL;

/// The number of terms when only the position is sought.
pub(super) const SHIFT: usize = 4;
/// The number of terms when the local map is sought too.
pub(super) const SHAPE: usize = 8;

/// The share of a patch's variance below which its middle is blank.
const BLANK: f32 = 0.01;

static WIDE: LazyLock<Window> = LazyLock::new(|| Window::new(4.5));
static NARROW: LazyLock<Window> = LazyLock::new(|| Window::new(1.8));

/// Weights across a patch, and the ramp that has unit variance under them.
struct Window {
    weights: [f32; CORE],
    ramp: [f32; CORE],
}

/// The mean of some samples, and their covariance with the ramps across and down.
type Trend = [f32; 3];

impl Window {
    fn new(sigma: f32) -> Self {
        let weights = window(sigma).map(|weight| weight / window(sigma).iter().sum::<f32>());
        let variance: f32 =
            weights.iter().zip(OFFSETS).map(|(weight, offset)| weight * offset * offset).sum();
        Self { weights, ramp: OFFSETS.map(|offset| offset / variance.sqrt()) }
    }

    /// `sum` adds up the weighted rows, and `tilted` the same times the ramp.
    #[inline(always)]
    fn trend<S: Simd>(&self, simd: S, sum: f32x16<S>, tilted: f32x16<S>) -> Trend {
        let (across, ramp) = (f32x16::from_slice(simd, &self.weights), f32x16::from_slice(simd, &self.ramp));
        [(sum * across).reduce_sum(), (sum * across * ramp).reduce_sum(), (tilted * across).reduce_sum()]
    }
}

/// The part of a mean product that two trends account for.
#[inline(always)]
fn shared(one: Trend, other: Trend) -> f32 {
    one[0] * other[0] + one[1] * other[1] + one[2] * other[2]
}

/// The terms of the regression, and what can be computed from them alone.
#[repr(align(64))]
pub(super) struct Basis<const TERMS: usize> {
    rows: [[[f32; CORE]; TERMS]; CORE],
    trends: [Trend; TERMS],
    pub inverse_gram: SMatrix<f32, TERMS, TERMS>,
}

/// A value near the patch's mean. Taking it off first keeps sums of squares exact enough.
fn base(patch: &Patch) -> f32 {
    patch.samples()[patch.samples().len() / 2 + CORE / 2]
}

impl<const TERMS: usize> Basis<TERMS> {
    #[inline(always)]
    pub fn new<S: Simd>(simd: S, template: &Patch) -> Option<Self> {
        let (window, zero, base) = (&*WIDE, f32x16::splat(simd, 0.0), base(template));
        let (across, x) = (f32x16::from_slice(simd, &window.weights), f32x16::from_slice(simd, &OFFSETS));
        let mut rows = [[[0.0; CORE]; TERMS]; CORE];
        for (y, stored) in rows.iter_mut().enumerate() {
            let row = template.row(simd, y);
            let (dx, dy) = (row.slope_x, row.slope_y);
            let terms =
                [row.value - base, dx, dy, row.laplacian, dx * x, dy * x, dx * OFFSETS[y], dy * OFFSETS[y]];
            for (stored, term) in stored.iter_mut().zip(terms) {
                term.store_slice(stored);
            }
        }
        let (mut trends, mut gram) = ([[0.0; 3]; TERMS], [[0f32; TERMS]; TERMS]);
        for first in 0..TERMS {
            let (mut sum, mut tilted, mut products) = (zero, zero, [zero; TERMS]);
            for (y, row) in rows.iter().enumerate() {
                let weighted = f32x16::from_slice(simd, &row[first]) * window.weights[y];
                (sum, tilted) = (sum + weighted, weighted.mul_add(window.ramp[y], tilted));
                for (product, other) in products.iter_mut().zip(row) {
                    *product = weighted.mul_add(f32x16::from_slice(simd, other), *product);
                }
            }
            trends[first] = window.trend(simd, sum, tilted);
            for second in 0..=first {
                gram[first][second] =
                    (products[second] * across).reduce_sum() - shared(trends[first], trends[second]);
                gram[second][first] = gram[first][second];
            }
        }
        // Blur and shape are held back where the patch says little about them.
        let slopes = gram[1][1] + gram[2][2];
        gram[3][3] += 0.004 * gram[0][0];
        for (term, row) in gram.iter_mut().enumerate().skip(SHIFT) {
            row[term] += slopes * 0.5;
        }
        (slopes > (0.1 * GREY_LEVEL).powi(2)).then_some(())?;
        Some(Self { rows, trends, inverse_gram: inverse(gram)? })
    }

    /// The covariance of the patch with each term, and its variance.
    #[inline(always)]
    pub fn project<S: Simd>(&self, simd: S, patch: &Patch) -> (SVector<f32, TERMS>, f32) {
        let (window, zero, base) = (&*WIDE, f32x16::splat(simd, 0.0), base(patch));
        let (mut sum, mut tilted, mut squares, mut products) = (zero, zero, zero, [zero; TERMS]);
        for (y, row) in self.rows.iter().enumerate() {
            let value = patch.row(simd, y).value - base;
            let weighted = value * window.weights[y];
            (sum, tilted) = (sum + weighted, weighted.mul_add(window.ramp[y], tilted));
            squares = weighted.mul_add(value, squares);
            for (product, term) in products.iter_mut().zip(row) {
                *product = weighted.mul_add(f32x16::from_slice(simd, term), *product);
            }
        }
        let (across, trend) = (f32x16::from_slice(simd, &window.weights), window.trend(simd, sum, tilted));
        let mut covariances = SVector::<f32, TERMS>::zeros();
        for ((covariance, product), of_term) in covariances.iter_mut().zip(products).zip(self.trends) {
            *covariance = (product * across).reduce_sum() - shared(trend, of_term);
        }
        (covariances, (squares * across).reduce_sum() - shared(trend, trend))
    }

    /// The share of the variance in the middle of the patch that the fitted terms leave. A middle that is blank
    /// beside the `whole` variance explains nothing, since it may belong to another surface than its surroundings.
    #[inline(always)]
    pub fn unexplained_middle<S: Simd>(
        &self,
        simd: S,
        patch: &Patch,
        terms: &SVector<f32, TERMS>,
        whole: f32,
    ) -> f64 {
        let (window, zero, base) = (&*NARROW, f32x16::splat(simd, 0.0), base(patch));
        let mut sums = [[zero; 3]; 2];
        for y in 3..CORE - 3 {
            let value = patch.row(simd, y).value - base;
            let mut miss = value;
            for (row, &term) in self.rows[y].iter().zip(terms) {
                miss = f32x16::from_slice(simd, row).mul_add(-term, miss);
            }
            for ([sum, tilted, squares], value) in sums.iter_mut().zip([value, miss]) {
                let weighted = value * window.weights[y];
                (*sum, *tilted) = (*sum + weighted, weighted.mul_add(window.ramp[y], *tilted));
                *squares = weighted.mul_add(value, *squares);
            }
        }
        let mut variances = [0.0; 2];
        for (variance, [sum, tilted, squares]) in variances.iter_mut().zip(sums) {
            let trend = window.trend(simd, sum, tilted);
            *variance =
                (squares * f32x16::from_slice(simd, &window.weights)).reduce_sum() - shared(trend, trend);
        }
        f64::from(variances[1].max(BLANK * whole) / variances[0].max(1.0)).clamp(1e-4, 1.0)
    }
}

/// Inverts a positive definite matrix by Gauss–Jordan, whose whole-row steps vectorise.
#[inline(always)]
fn inverse<const N: usize>(mut matrix: [[f32; N]; N]) -> Option<SMatrix<f32, N, N>> {
    let mut inverse = SMatrix::<f32, N, N>::identity();
    for pivot in 0..N {
        (matrix[pivot][pivot] > 0.0).then_some(())?;
        let scale = matrix[pivot][pivot].recip();
        let (left, right) =
            (matrix[pivot].map(|entry| entry * scale), inverse.data.0[pivot].map(|entry| entry * scale));
        for (row, inverse_row) in matrix.iter_mut().zip(&mut inverse.data.0) {
            let factor = row[pivot];
            for column in 0..N {
                row[column] -= factor * left[column];
                inverse_row[column] -= factor * right[column];
            }
        }
        (matrix[pivot], inverse.data.0[pivot]) = (left, right);
    }
    Some(inverse)
}
