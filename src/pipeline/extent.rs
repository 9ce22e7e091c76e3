//! How much of each photo the matches cover, and how much the photos share.

use crate::geometry::{Mapping, Model, VisiblePlane};
use crate::types::{Grid, Match, Point, Size};

/// Coverage is counted in about this many cells.
const CELLS: f64 = 400.0;

/// The share of each photo's cells that hold a match.
pub(super) fn coverage(matches: &[Match], sizes: [Size; 2]) -> [f64; 2] {
    per_side(matches, sizes, |points, size| {
        let mut covered = Grid::over(size, (size.area() / CELLS).sqrt());
        points.iter().for_each(|&point| *covered.at_mut(point) = true);
        size.share(|point| *covered.at(point))
    })
}

/// The share of each photo that the plane maps into the other, or without a plane, that the matches span.
pub(super) fn overlap(model: Option<&Model>, matches: &[Match], sizes: [Size; 2]) -> [f64; 2] {
    match model.and_then(Model::plane).zip(matches.first()) {
        Some((map, first)) => overlap_of_plane(&VisiblePlane::new(*map, first.a), sizes),
        None => per_side(matches, sizes, |points, size| size.spanned_by(points.iter().copied())),
    }
}

pub(super) fn overlap_of_plane(plane: &VisiblePlane, sizes: [Size; 2]) -> [f64; 2] {
    [(Some(*plane), sizes[0], sizes[1]), (plane.inverse(), sizes[1], sizes[0])].map(|(plane, from, to)| {
        from.share(|point| plane.and_then(|plane| plane.predict(point)).is_some_and(|at| to.contains(at.b)))
    })
}

fn per_side(matches: &[Match], sizes: [Size; 2], measure: impl Fn(&[Point], Size) -> f64) -> [f64; 2] {
    let (in_a, in_b): (Vec<Point>, Vec<Point>) = matches.iter().map(|one| (one.a, one.b)).unzip();
    [measure(&in_a, sizes[0]), measure(&in_b, sizes[1])]
}
