//! The test of neighbours: does a match lie where the turn and zoom of one nearby put it?

use std::ops::{Add, Mul};

use fearless_simd::{dispatch, f32x16, prelude::*};
use rayon::prelude::*;

use super::chance;
use super::pair::{ALIKE_COSINE, ALIKE_SCALE, ALIKE_SQUEEZE, Pair};
use crate::simd::level;
use crate::types::Point;

/// Neighbours lie within this many times a pair's reach.
const RADIUS: f32 = 12.0;
/// A neighbour may miss its place by this share of its distance from a pair of keypoints, whose frames
/// know nothing of a slanted surface.
const DETECTED: f32 = 0.45;
/// The same for a match whose patches were aligned.
pub(super) const ALIGNED: f64 = 0.1;

/// The square of what a neighbour may miss by, from the squares of its distance and of its own uncertainty.
#[inline(always)]
fn allowance<T: Mul<f32, Output = T> + Add<f32, Output = T>>(distance: T, slack: f32, own: f32) -> T {
    distance * (slack * slack) + own
}

/// Whether a neighbour agrees with an aligned match. It is `found` away in B, give or take `uncertainty`
/// pixels, where the match has `expected` it.
pub(crate) fn agrees(expected: Point, found: Point, uncertainty: f64) -> bool {
    let squared = |step: Point| step.dot(step) as f32;
    squared(found - expected) < allowance(squared(expected), 2.0 * ALIGNED as f32, uncertainty.powi(2) as f32)
}

/// Position in A, position in B, the local map's four entries, and reach.
type Fields = [f32; 9];

fn fields(pair: &Pair) -> Fields {
    let (x, y) = (pair.b_from_a.x_axis, pair.b_from_a.y_axis);
    [pair.a.x, pair.a.y, pair.b.x, pair.b.y, x.x, x.y, y.x, y.y, pair.reach].map(|value| value as f32)
}

/// The number of neighbours that agree with each pair.
pub(crate) fn votes(pairs: &[Pair]) -> Vec<u32> {
    let mut blocks = vec![[[f32::NAN; 16]; 9]; pairs.len().div_ceil(16)];
    for (i, pair) in pairs.iter().enumerate() {
        for (lanes, value) in blocks[i / 16].iter_mut().zip(fields(pair)) {
            lanes[i % 16] = value;
        }
    }
    // Within this distance, chance gives a pair fewer than one vote in two.
    let farthest = (chance::side(pairs) * (pairs.len() as f64).powf(-0.25)) as f32;
    let count = |pair| dispatch!(level(), simd => count(simd, pair, farthest, &blocks));
    pairs.par_iter().with_min_len(256).map(count).collect()
}

#[inline(always)]
fn count<S: Simd>(simd: S, pair: &Pair, farthest: f32, blocks: &[[[f32; 16]; 9]]) -> u32 {
    let [ax, ay, bx, by, xx, xy, yx, yy, reach] = fields(pair);
    let [_, _, _, _, ixx, ixy, iyx, iyy, _] = fields(&Pair { b_from_a: pair.b_from_a.inverse(), ..*pair });
    // Distances are measured in the keypoint's own frame, which its covariance follows.
    let metric = pair.covariance.inverse() * pair.covariance.scale();
    let [mxx, mxy, myy] = [metric.x_axis.x, 2.0 * metric.x_axis.y, metric.y_axis.y].map(|entry| entry as f32);
    let radius = (RADIUS * reach).min(farthest.max(2.5 * reach));
    let mut votes = 0;
    for block in blocks {
        let load = |field: usize| f32x16::from_slice(simd, &block[field]);
        let (from_x, from_y, to_x, to_y) = (load(0) - ax, load(1) - ay, load(2) - bx, load(3) - by);
        let (miss_x, miss_y) = (to_x - from_x * xx - from_y * yx, to_y - from_x * xy - from_y * yy);
        let (distance, miss) = (
            to_x * (to_x * mxx + to_y * mxy) + to_y * to_y * myy,
            miss_x * (miss_x * mxx + miss_y * mxy) + miss_y * miss_y * myy,
        );
        let placed = miss.simd_lt(allowance(distance, DETECTED, 0.0))
            & distance.simd_lt(radius * radius)
            & distance.simd_gt(reach * reach);
        if placed.to_bitmask() == 0 {
            continue;
        }
        let trace = load(4) * ixx + load(5) * iyx + load(6) * ixy + load(7) * iyy;
        let scale = ((load(4) * load(7) - load(5) * load(6)) * (ixx * iyy - ixy * iyx)).sqrt();
        let alike = trace.simd_gt(scale * (2.0 * ALIKE_COSINE) as f32)
            & trace.simd_lt(scale * (2.0 * ALIKE_SQUEEZE) as f32)
            & scale.simd_gt(ALIKE_SCALE.recip() as f32)
            & scale.simd_lt(ALIKE_SCALE as f32);
        votes += (placed & alike).to_bitmask().count_ones();
    }
    votes
}
