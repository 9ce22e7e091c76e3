//! Points, sizes and the small linear maps that every stage shares.
//!
//! x runs right and y down, and the centre of the top-left pixel is (0, 0). A positive angle turns
//! x toward y, which is clockwise on screen.

mod grid;

use std::ops::{Add, Mul, Sub};

pub(crate) use grid::Grid;
use serde::{Deserialize, Serialize};

/// A position in pixels, or the step between two. It is `[x, y]` in JSON.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "[f64; 2]", into = "[f64; 2]")]
pub struct Point {
    /// Pixels to the right.
    pub x: f64,
    /// Pixels down.
    pub y: f64,
}

impl Point {
    /// The point (x, y).
    pub const fn new(x: f64, y: f64) -> Self {
        Self { x, y }
    }

    /// The dot product of two steps.
    pub fn dot(self, other: Self) -> f64 {
        self.x * other.x + self.y * other.y
    }

    /// The length of a step.
    pub fn length(self) -> f64 {
        self.dot(self).sqrt()
    }

    /// The distance to another point.
    pub fn distance(self, other: Self) -> f64 {
        (self - other).length()
    }
}

impl From<[f64; 2]> for Point {
    fn from([x, y]: [f64; 2]) -> Self {
        Self { x, y }
    }
}

impl From<Point> for [f64; 2] {
    fn from(point: Point) -> Self {
        [point.x, point.y]
    }
}

impl Add for Point {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self::new(self.x + other.x, self.y + other.y)
    }
}

impl Sub for Point {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        Self::new(self.x - other.x, self.y - other.y)
    }
}

impl Mul<f64> for Point {
    type Output = Self;
    fn mul(self, factor: f64) -> Self {
        Self::new(self.x * factor, self.y * factor)
    }
}

/// The size of an image in pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Size {
    /// Columns.
    pub width: u32,
    /// Rows.
    pub height: u32,
}

impl Size {
    /// A size of `width` × `height`.
    pub const fn new(width: u32, height: u32) -> Self {
        Self { width, height }
    }

    /// The number of pixels.
    pub fn area(self) -> f64 {
        f64::from(self.width) * f64::from(self.height)
    }

    /// The longer of the two sides.
    pub fn long_side(self) -> u32 {
        self.width.max(self.height)
    }

    /// The distance in pixels from which a miss shows in a photo of this size.
    pub(crate) fn visible_miss(self) -> f64 {
        (f64::from(self.long_side()) / 400.0).max(3.0)
    }

    /// This size times `factor`, rounded, and at least 1 × 1.
    pub fn scaled(self, factor: f64) -> Self {
        let side = |pixels: u32| ((f64::from(pixels) * factor).round() as u32).max(1);
        Self::new(side(self.width), side(self.height))
    }

    /// Whether the point lies on one of the pixels.
    pub fn contains(self, point: Point) -> bool {
        (-0.5..=f64::from(self.width) - 0.5).contains(&point.x)
            && (-0.5..=f64::from(self.height) - 0.5).contains(&point.y)
    }

    /// Points spread evenly over the image.
    pub(crate) fn grid(self) -> impl ExactSizeIterator<Item = Point> {
        const STEPS: u32 = 48;
        let at = |step: u32, side: u32| (f64::from(step) + 0.5) / f64::from(STEPS) * f64::from(side) - 0.5;
        (0..STEPS * STEPS).map(move |i| Point::new(at(i % STEPS, self.width), at(i / STEPS, self.height)))
    }

    /// The share of the image whose points pass a test.
    pub(crate) fn share(self, test: impl Fn(Point) -> bool) -> f64 {
        self.grid().filter(|&point| test(point)).count() as f64 / self.grid().len() as f64
    }

    /// The share of the image inside the smallest octagon around the points.
    pub(crate) fn spanned_by(self, points: impl Iterator<Item = Point> + Clone) -> f64 {
        let slabs = [(1.0, 0.0), (0.0, 1.0), (1.0, 1.0), (1.0, -1.0)].map(|(x, y)| {
            let along = points.clone().map(|point| point.dot(Point::new(x, y)));
            (
                Point::new(x, y),
                along.clone().fold(f64::INFINITY, f64::min)..=along.fold(f64::NEG_INFINITY, f64::max),
            )
        });
        self.share(|point| slabs.iter().all(|(direction, span)| span.contains(&point.dot(*direction))))
    }

    /// The centres of the corner pixels, clockwise from the top left.
    pub fn corners(self) -> [Point; 4] {
        let (right, bottom) = (f64::from(self.width) - 1.0, f64::from(self.height) - 1.0);
        [(0.0, 0.0), (right, 0.0), (right, bottom), (0.0, bottom)].map(|(x, y)| Point::new(x, y))
    }
}

/// A 2 × 2 linear map, given by where it sends a step right and a step down.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Linear {
    /// The image of (1, 0).
    pub x_axis: Point,
    /// The image of (0, 1).
    pub y_axis: Point,
}

impl Linear {
    /// The map that changes nothing.
    pub const IDENTITY: Self = Self::stretch(1.0, 1.0);

    /// Scales x and y separately.
    pub const fn stretch(x: f64, y: f64) -> Self {
        Self { x_axis: Point::new(x, 0.0), y_axis: Point::new(0.0, y) }
    }

    /// Turns by `angle` radians.
    pub fn rotation(angle: f64) -> Self {
        let (sin, cos) = angle.sin_cos();
        Self { x_axis: Point::new(cos, sin), y_axis: Point::new(-sin, cos) }
    }

    /// The factor by which areas grow; negative for a mirror image.
    pub fn determinant(self) -> f64 {
        self.x_axis.x * self.y_axis.y - self.x_axis.y * self.y_axis.x
    }

    /// The factor by which lengths grow, averaged over directions.
    pub fn scale(self) -> f64 {
        self.determinant().abs().sqrt()
    }

    /// The angle of the nearest rotation, in radians.
    pub fn angle(self) -> f64 {
        (self.x_axis.y - self.y_axis.x).atan2(self.x_axis.x + self.y_axis.y)
    }

    /// Whether each axis keeps its direction, to within the tangent `tolerance`.
    pub(crate) fn is_upright(self, tolerance: f64) -> bool {
        self.x_axis.y.abs() < tolerance * self.x_axis.x && self.y_axis.x.abs() < tolerance * self.y_axis.y
    }

    /// The largest and the smallest factor by which a length grows.
    pub fn stretches(self) -> (f64, f64) {
        let (x, y) = (self.x_axis, self.y_axis);
        let turning = Point::new(x.x + y.y, x.y - y.x).length() / 2.0;
        let shearing = Point::new(x.x - y.y, x.y + y.x).length() / 2.0;
        (turning + shearing, (turning - shearing).abs())
    }

    /// The unit vector along which the image of a circle is longest.
    pub fn long_axis(self) -> Point {
        let spread = self * self.transposed();
        let doubled = (2.0 * spread.x_axis.y).atan2(spread.x_axis.x - spread.y_axis.y);
        Self::rotation(doubled / 2.0).x_axis
    }

    /// The map with rows and columns exchanged.
    pub fn transposed(self) -> Self {
        Self {
            x_axis: Point::new(self.x_axis.x, self.y_axis.x),
            y_axis: Point::new(self.x_axis.y, self.y_axis.y),
        }
    }

    /// The map that undoes this one. It is not finite if this one is singular.
    pub fn inverse(self) -> Self {
        Self {
            x_axis: Point::new(self.y_axis.y, -self.x_axis.y),
            y_axis: Point::new(-self.y_axis.x, self.x_axis.x),
        } * self.determinant().recip()
    }
}

impl Add for Linear {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self { x_axis: self.x_axis + other.x_axis, y_axis: self.y_axis + other.y_axis }
    }
}

impl Mul<Point> for Linear {
    type Output = Point;
    fn mul(self, step: Point) -> Point {
        self.x_axis * step.x + self.y_axis * step.y
    }
}

impl Mul for Linear {
    type Output = Self;
    fn mul(self, first: Self) -> Self {
        Self { x_axis: self * first.x_axis, y_axis: self * first.y_axis }
    }
}

impl Mul<f64> for Linear {
    type Output = Self;
    fn mul(self, factor: f64) -> Self {
        Self { x_axis: self.x_axis * factor, y_axis: self.y_axis * factor }
    }
}

/// A linear map followed by a shift.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Affine {
    pub linear: Linear,
    pub shift: Point,
}

impl Affine {
    pub fn apply(self, point: Point) -> Point {
        self.linear * point + self.shift
    }

    pub fn inverse(self) -> Self {
        let linear = self.linear.inverse();
        Self { linear, shift: linear * self.shift * -1.0 }
    }

    /// This map followed by `next`.
    pub fn then(self, next: Self) -> Self {
        Self { linear: next.linear * self.linear, shift: next.apply(self.shift) }
    }
}

/// One of the two photos.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Side {
    /// The first.
    A,
    /// The second.
    B,
}

/// How the positions of matches were measured.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Measurement {
    /// Lucas–Kanade alignment of the grey values around each point.
    Patches,
    /// Correlation of the directions of the edges around each point.
    Edges,
    /// The centres of two keypoints, as they were detected.
    Keypoints,
}

/// Two points that show the same thing.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Match {
    /// The point in A.
    pub a: Point,
    /// The point in B.
    pub b: Point,
    /// The probability that the match is right.
    pub confidence: f64,
    /// Maps a small step around `a` to the same step around `b`.
    pub b_from_a: Linear,
}

impl Match {
    /// The same match with A and B exchanged.
    pub(crate) fn swapped(self) -> Self {
        Self { a: self.b, b: self.a, b_from_a: self.b_from_a.inverse(), ..self }
    }
}

/// The middle value, or the upper of the two middle ones.
pub(crate) fn median(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    let mut values: Vec<f64> = values.into_iter().collect();
    let middle = values.len() / 2;
    (!values.is_empty()).then(|| *values.select_nth_unstable_by(middle, f64::total_cmp).1)
}

/// The top left and bottom right corners of the box around the points.
pub(crate) fn bounds(points: impl IntoIterator<Item = Point>) -> (Point, Point) {
    let far = Point::new(f64::INFINITY, f64::INFINITY);
    points.into_iter().fold((far, far * -1.0), |(low, high), point| {
        (
            Point::new(low.x.min(point.x), low.y.min(point.y)),
            Point::new(high.x.max(point.x), high.y.max(point.y)),
        )
    })
}
