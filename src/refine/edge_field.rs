//! The directions of the edges in a square of samples.

use fearless_simd::{dispatch, f32x16, prelude::*};

use crate::features::Pyramid;
use crate::features::patch::{CORE, Patch};
use crate::features::plane::GREY_LEVEL;
use crate::simd::level;
use crate::types::{Linear, Point};

/// What a vector of length 1 is stored as, and the largest value. A window's products then fit in 16 bits.
const UNIT: f32 = 12.0;
pub(super) const LARGEST: u8 = 15;
/// Slopes below this many grey levels per sample are noise, whatever the window's contrast.
const FAINT: f32 = 0.3;
/// A field with a smaller mean square is nearly blank, and is not scaled up to correlate like a full one.
const LEAST_POWER: f32 = 0.03;

/// Each sample's edge as a vector at twice its angle, of about unit length unless the edge is faint, less the
/// mean of all. So neither the sign of an edge nor a ramp of brightness shows.
pub(super) struct EdgeField<const SIDE: usize> {
    /// For each row, the first and then the second components, as signed bytes.
    pub rows: [[[u8; SIDE]; 2]; SIDE],
    /// The mean square of the stored vectors.
    pub power: f64,
    /// The mean slope, in grey levels per sample.
    pub contrast: f32,
}

type Squared<const SIDE: usize> = [[[f32; SIDE]; 2]; SIDE];

impl<const SIDE: usize> EdgeField<SIDE> {
    pub fn around(pyramid: &Pyramid, centre: Point, steps: Linear) -> Self {
        let (mut squared, mut slopes) = ([[[0.0; SIDE]; 2]; SIDE], 0.0);
        let offset = |start: usize| start as f64 - (SIDE - CORE) as f64 / 2.0;
        for top in (0..SIDE).step_by(CORE) {
            for left in (0..SIDE).step_by(CORE) {
                let patch = pyramid.patch(centre + steps * Point::new(offset(left), offset(top)), steps);
                slopes += dispatch!(level(), simd => square(simd, &patch, &mut squared, left, top));
            }
        }
        dispatch!(level(), simd => Self::evened(simd, &mut squared, slopes / (SIDE * SIDE) as f32))
    }

    pub fn values(&self) -> &[u8] {
        self.rows.as_flattened().as_flattened()
    }

    #[inline(always)]
    fn evened<S: Simd>(simd: S, squared: &mut Squared<SIDE>, slope: f32) -> Self {
        let (zero, share) = (f32x16::splat(simd, 0.0), ((SIDE * SIDE) as f32).recip());
        let faint = 0.5 * slope * slope + (FAINT * GREY_LEVEL).powi(2);
        let mut sums = [zero; 2];
        for [first, second] in squared.iter_mut() {
            for (first, second) in first.chunks_exact_mut(CORE).zip(second.chunks_exact_mut(CORE)) {
                let (x, y) = (f32x16::from_slice(simd, first), f32x16::from_slice(simd, second));
                let scale = f32x16::splat(simd, UNIT) / (x.mul_add(x, y * y).sqrt() + faint);
                (x * scale).store_slice(first);
                (y * scale).store_slice(second);
                sums = [x.mul_add(scale, sums[0]), y.mul_add(scale, sums[1])];
            }
        }
        let means = [sums[0].reduce_sum() * share, sums[1].reduce_sum() * share];
        let (mut rows, largest) = ([[[0; SIDE]; 2]; SIDE], f32::from(LARGEST));
        for (out, row) in rows.iter_mut().zip(squared.iter()) {
            for ((out, values), mean) in out.iter_mut().zip(row).zip(means) {
                for (out, value) in out.iter_mut().zip(values) {
                    // Adding 1.5 × 2²³ leaves the rounded integer in the low bits, in two's complement.
                    *out = ((value - mean).max(-largest).min(largest) + 12_582_912.0).to_bits() as u8;
                }
            }
        }
        let values = rows.as_flattened().as_flattened().iter();
        let squares: i32 = values.map(|&value| i32::from(value as i8).pow(2)).sum();
        let power = (squares as f32 * share).max(LEAST_POWER * UNIT * UNIT).into();
        Self { rows, power, contrast: slope / GREY_LEVEL }
    }
}

/// Stores each gradient squared as a complex number, and returns the sum of their lengths.
#[inline(always)]
fn square<S: Simd, const SIDE: usize>(
    simd: S,
    patch: &Patch,
    squared: &mut Squared<SIDE>,
    left: usize,
    top: usize,
) -> f32 {
    let mut lengths = f32x16::splat(simd, 0.0);
    for (y, [first, second]) in squared[top..top + CORE].iter_mut().enumerate() {
        let row = patch.row(simd, y);
        let (xx, yy) = (row.slope_x * row.slope_x, row.slope_y * row.slope_y);
        (xx - yy).store_slice(&mut first[left..left + CORE]);
        (row.slope_x * row.slope_y * 2.0).store_slice(&mut second[left..left + CORE]);
        lengths += (xx + yy).sqrt();
    }
    lengths.reduce_sum()
}
