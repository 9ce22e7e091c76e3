//! Hartley's normalisation of points.

use nalgebra::Matrix3;

use crate::types::Point;

/// Moves points to around the origin, at about unit distance, where equations are well conditioned.
pub(super) struct Conditioning {
    centre: Point,
    scale: f64,
}

impl Conditioning {
    pub fn of(points: impl ExactSizeIterator<Item = Point>) -> Self {
        let share = (points.len() as f64).recip();
        let (sum, squares) = points
            .fold((Point::default(), 0.0), |(sum, squares), point| (sum + point, squares + point.dot(point)));
        let centre = sum * share;
        Self { centre, scale: (squares * share - centre.dot(centre)).max(1e-6).sqrt().recip() }
    }

    pub fn apply(&self, point: Point) -> Point {
        (point - self.centre) * self.scale
    }

    pub fn matrix(&self) -> Matrix3<f64> {
        let shift = self.centre * -self.scale;
        Matrix3::new(self.scale, 0.0, shift.x, 0.0, self.scale, shift.y, 0.0, 0.0, 1.0)
    }

    pub fn inverse(&self) -> Matrix3<f64> {
        let scale = self.scale.recip();
        Matrix3::new(scale, 0.0, self.centre.x, 0.0, scale, self.centre.y, 0.0, 0.0, 1.0)
    }
}
