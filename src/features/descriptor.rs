//! Turns a normalised patch into a RootSIFT-class descriptor.

use std::f32::consts::SQRT_2;
use std::sync::LazyLock;

use fearless_simd::{dispatch, f32x16, prelude::*};

use super::patch::{CORE, Patch, window};
use super::plane::to_sample;
use crate::simd::level;

/// The bytes in a descriptor: 4 rows of cells × 8 directions × 4 columns of cells, in that order.
pub const DESCRIPTOR_BYTES: usize = 128;
/// The length of a descriptor. Even after rounding, a dot product of two then fits in 16 bits.
pub const DESCRIPTOR_NORM: f32 = 249.0;
/// No byte is larger, so that the scan may read one as signed.
pub(super) const LARGEST_BYTE: u8 = 127;

static WINDOW: LazyLock<[f32; CORE]> = LazyLock::new(|| window(7.0));

/// How a descriptor reads gradients.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gradients {
    /// Eight directions, so dark on light differs from light on dark.
    Signed,
    /// Eight orientations without sign, with faint edges counting nearly as much as strong ones.
    /// This survives a change of light or of sensor.
    Unsigned,
}

pub(super) fn describe(patch: &Patch, gradients: Gradients) -> [u8; DESCRIPTOR_BYTES] {
    dispatch!(level(), simd => normalise(simd, pool(simd, patch, gradients)))
}

/// Splits each gradient between the two nearest of eight directions, by the parallelogram rule.
#[inline(always)]
fn directions<S: Simd>(x: f32x16<S>, y: f32x16<S>) -> [f32x16<S>; 8] {
    [
        (x - y.abs()).max(0.0),
        x.min(y).max(0.0) * SQRT_2,
        (y - x.abs()).max(0.0),
        (-x).min(y).max(0.0) * SQRT_2,
        (-x - y.abs()).max(0.0),
        (-x).min(-y).max(0.0) * SQRT_2,
        (-y - x.abs()).max(0.0),
        x.min(-y).max(0.0) * SQRT_2,
    ]
}

/// Sums the gradients of each direction over 4 × 4 cells, each sample shared between the nearest.
#[inline(always)]
fn pool<S: Simd>(simd: S, patch: &Patch, gradients: Gradients) -> [f32x16<S>; 8] {
    let (window, zero) = (&*WINDOW, f32x16::splat(simd, 0.0));
    // One spare row of cells above and below takes the shares that fall outside.
    let mut rows_of_cells = [[zero; 8]; 6];
    for y in 0..CORE {
        let row = patch.row(simd, y);
        let (mut dx, mut dy) = (row.slope_x, row.slope_y);
        let mut weight = f32x16::from_slice(simd, window) * window[y];
        if gradients == Gradients::Unsigned {
            // Squaring the gradient as a complex number doubles its angle, which drops its sign.
            let length = dx.mul_add(dx, dy * dy).sqrt() + 1.0;
            (dx, dy) = (dx.mul_sub(dx, dy * dy), dx * dy * 2.0);
            weight /= length * length.sqrt();
        }
        let (upper, lower_share) = ((y + 2) / 4, (((y + 2) % 4) as f32 + 0.5) / 4.0);
        for (direction, length) in directions(dx * weight, dy * weight).into_iter().enumerate() {
            rows_of_cells[upper][direction] =
                length.mul_add(1.0 - lower_share, rows_of_cells[upper][direction]);
            rows_of_cells[upper + 1][direction] =
                length.mul_add(lower_share, rows_of_cells[upper + 1][direction]);
        }
    }

    let has_left = f32x16::from_slice(simd, [[0.0, 1.0, 1.0, 1.0]; 4].as_flattened());
    let mut cells = [zero; 8];
    for (cells, sums) in cells.iter_mut().zip(rows_of_cells[1..5].as_flattened().chunks_exact(4)) {
        // Gathers the first, second, third and fourth column of every cell into a vector each.
        let ((even_01, odd_01), (even_23, odd_23)) =
            (sums[0].deinterleave(sums[1]), sums[2].deinterleave(sums[3]));
        let ((first, third), (second, fourth)) = (even_01.deinterleave(even_23), odd_01.deinterleave(odd_23));
        let own = (first + fourth).mul_add(0.625, (second + third) * 0.875);
        let from_left = fourth.mul_add(0.375, third * 0.125).rotate_elements_right::<1>() * has_left;
        let from_right = (first.mul_add(0.375, second * 0.125) * has_left).rotate_elements_left::<1>();
        *cells = own + from_left + from_right;
    }
    cells
}

#[inline(always)]
fn normalise<S: Simd>(simd: S, mut cells: [f32x16<S>; 8]) -> [u8; DESCRIPTOR_BYTES] {
    let (mut squares, mut sum) = (f32x16::splat(simd, 0.0), f32x16::splat(simd, 0.0));
    for cell in cells {
        squares = cell.mul_add(cell, squares);
    }
    // Clipping keeps one strong edge, such as a highlight's, from ruling the descriptor.
    let clip = 0.2 * squares.reduce_sum().sqrt();
    for cell in &mut cells {
        *cell = cell.min(clip);
        sum += *cell;
    }
    let gain = DESCRIPTOR_NORM * DESCRIPTOR_NORM / sum.reduce_sum().max(1e-6);
    let mut bytes = [0; DESCRIPTOR_BYTES];
    for (bytes, cell) in bytes.chunks_exact_mut(16).zip(cells) {
        let roots = (cell * gain).sqrt().min(f32::from(LARGEST_BYTE));
        for (byte, &root) in bytes.iter_mut().zip(roots.as_slice()) {
            *byte = to_sample(root) as u8;
        }
    }
    bytes
}

/// The descriptor of the same patch turned upside down in a mirror: its rows of cells, and its directions, run
/// the other way.
pub(super) fn mirrored(descriptor: &[u8; DESCRIPTOR_BYTES]) -> [u8; DESCRIPTOR_BYTES] {
    std::array::from_fn(|at| descriptor[(3 - at / 32) * 32 + (8 - at / 4 % 8) % 8 * 4 + at % 4])
}
