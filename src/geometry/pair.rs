//! A match with its uncertainty.

use crate::features::Keypoint;
use crate::types::{Linear, Point};

/// A pair fits a model up to this squared error, in units of its variance.
pub(crate) const TOLERANCE: f64 = 9.0;

/// Two points that may show the same thing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pair {
    /// The point in A.
    pub a: Point,
    /// The point in B.
    pub b: Point,
    /// Maps a small step around `a` to the same step around `b`.
    pub b_from_a: Linear,
    /// The uncertainty of `b`, given `a`, in square pixels.
    pub covariance: Linear,
    /// Pairs closer than this in B rest on the same pixels.
    pub reach: f64,
}

impl Pair {
    /// Joins two keypoints. `pixels` are the sides of the pixels of A and B in which they were found.
    pub fn of_keypoints(a: &Keypoint, b: &Keypoint, pixels: [f64; 2]) -> Self {
        let b_from_a = b.frame * a.frame.inverse();
        let scale = b.scale();
        // No keypoint is finer than its pixels, and a large blob's centre is vague.
        let (pixel_a, pixel_b) = (pixels[0].min(a.scale()), pixels[1].min(scale));
        let covariance = (b_from_a * b_from_a.transposed() * pixel_a.powi(2)
            + Linear::IDENTITY * pixel_b.powi(2))
            * PIXEL_VARIANCE
            + b.frame * b.frame.transposed() * BLOB_VARIANCE;
        Self { a: a.position, b: b.position, b_from_a, covariance, reach: 5.0 * scale }
    }

    /// Where a point nearby lands, if it is on the same surface.
    pub(crate) fn predicts(&self, a: Point) -> Point {
        self.b + self.b_from_a * (a - self.a)
    }

    /// The same pair with A and B exchanged.
    pub(crate) fn swapped(&self) -> Self {
        let back = self.b_from_a.inverse();
        let covariance = back * self.covariance * back.transposed();
        Self { a: self.b, b: self.a, b_from_a: back, covariance, reach: self.reach * back.scale() }
    }
}

/// The cosine of the largest angle between two frames that count as alike.
pub(super) const ALIKE_COSINE: f64 = 0.77;
/// The largest ratio between the scales of two such frames.
pub(super) const ALIKE_SCALE: f64 = 1.8;

/// The largest value of a change's trace over twice its scale, which a squeeze of 4 reaches.
pub(super) const ALIKE_SQUEEZE: f64 = 1.25;
/// The variance of a keypoint's position, per square pixel of its image and per σ² of its blob.
const PIXEL_VARIANCE: f64 = 0.25;
const BLOB_VARIANCE: f64 = 0.04;

/// Trace and determinant are the same in any basis, so this holds for steep views too.
#[inline]
pub(crate) fn are_alike(one: Linear, other: Linear) -> bool {
    let change = other.inverse() * one;
    let scale = change.determinant().sqrt();
    (ALIKE_SCALE.recip()..ALIKE_SCALE).contains(&scale)
        && (ALIKE_COSINE..ALIKE_SQUEEZE).contains(&((change.x_axis.x + change.y_axis.y) / (2.0 * scale)))
}
