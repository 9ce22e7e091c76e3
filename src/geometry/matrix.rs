//! The two kinds of 3 × 3 matrix that relate photos.

use nalgebra::{Matrix3, Vector3};
use serde::{Deserialize, Serialize};

use crate::types::{Linear, Point};

/// A 3 × 3 matrix as a list of rows.
pub type Rows = [[f64; 3]; 3];

fn from_rows(rows: Rows) -> Matrix3<f64> {
    Matrix3::from(rows).transpose()
}

pub(super) fn lift(point: Point) -> Vector3<f64> {
    Vector3::new(point.x, point.y, 1.0)
}

/// A projective map from the pixels of one image to those of another.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "Rows", into = "Rows")]
pub struct Homography(pub(crate) Matrix3<f64>);

impl From<Rows> for Homography {
    fn from(rows: Rows) -> Self {
        Self(from_rows(rows))
    }
}

impl From<Homography> for Rows {
    fn from(map: Homography) -> Self {
        map.0.transpose().into()
    }
}

impl Homography {
    /// The map that applies `linear` and then moves by `shift`.
    pub(crate) fn affine(Linear { x_axis, y_axis }: Linear, shift: Point) -> Self {
        [[x_axis.x, y_axis.x, shift.x], [x_axis.y, y_axis.y, shift.y], [0.0, 0.0, 1.0]].into()
    }

    /// Where a point lands. The result is not finite for a point on the horizon.
    pub fn apply(&self, point: Point) -> Point {
        let image = self.0 * lift(point);
        Point::new(image.x / image.z, image.y / image.z)
    }

    /// How small steps around `point` are mapped. Its determinant changes sign across the horizon.
    pub fn local_map(&self, point: Point) -> Linear {
        let (m, image) = (&self.0, self.apply(point));
        let axis = |column| Point::new(m[(0, column)], m[(1, column)]) - image * m[(2, column)];
        Linear { x_axis: axis(0), y_axis: axis(1) } * (m * lift(point)).z.recip()
    }

    /// The map the other way, unless this one is singular.
    pub fn inverse(&self) -> Option<Self> {
        self.0.try_inverse().map(Self)
    }

    /// This map followed by `next`.
    pub fn then(&self, next: &Self) -> Self {
        Self(next.0 * self.0)
    }
}

/// The epipolar geometry of two views: bᵀ F a = 0 for every true match.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "Rows", into = "Rows")]
pub struct Fundamental(pub(crate) Matrix3<f64>);

impl From<Rows> for Fundamental {
    fn from(rows: Rows) -> Self {
        Self(from_rows(rows))
    }
}

impl From<Fundamental> for Rows {
    fn from(geometry: Fundamental) -> Self {
        geometry.0.transpose().into()
    }
}

impl Fundamental {
    /// The line `[p, q, r]`, with p x + q y + r = 0, on which the partner of `a` lies.
    pub fn line_in_b(&self, a: Point) -> [f64; 3] {
        (self.0 * lift(a)).into()
    }

    /// The line on which the partner of `b` lies.
    pub fn line_in_a(&self, b: Point) -> [f64; 3] {
        self.0.tr_mul(&lift(b)).into()
    }

    /// The point nearest to `b` on the line of `a`.
    pub(crate) fn onto_line(&self, a: Point, b: Point) -> Point {
        let [p, q, r] = self.line_in_b(a);
        b - Point::new(p, q) * ((p * b.x + q * b.y + r) / (p * p + q * q))
    }

    /// Sampson's distance: how far, to first order, the two points must move to fit.
    pub fn distance(&self, a: Point, b: Point) -> f64 {
        let ([p, q, r], [s, t, _]) = (self.line_in_b(a), self.line_in_a(b));
        (p * b.x + q * b.y + r).abs() / (p * p + q * q + s * s + t * t).sqrt()
    }
}
