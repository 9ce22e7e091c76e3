//! The points of A that round 2 looks for in B: at most one in each cell of a grid.

use super::views::View;
use crate::features::corners::Corners;
use crate::types::{Grid, Point};

/// Flatter patches, in grey levels per pixel, hold only noise.
const FLATTEST: f32 = 0.12;
/// A blob that is more samples wide than this is flat within a patch.
const WIDEST_BLOB: f64 = 2.6;

pub(super) struct Anchors {
    pub points: Vec<Point>,
    grid: Grid<Option<u32>>,
}

impl Anchors {
    /// A keypoint in each cell of side `side` that has one, and elsewhere the best corner.
    /// `step` is the distance between the samples of a patch.
    pub fn new(view: View<'_>, side: f64, step: f64, is_wanted: impl Fn(Point) -> bool) -> Self {
        let base = &view.pyramid.levels()[0];
        let mut best: Grid<(Point, f32)> =
            Grid::around(base.plane.size().corners().map(|corner| base.to_original.apply(corner)), side);
        let mut offer = |point: Point, merit: f32| {
            let best = best.at_mut(point);
            if merit > best.1 {
                *best = (point, merit);
            }
        };
        for keypoint in view.keypoints {
            if keypoint.scale() < WIDEST_BLOB * step
                && base.plane.holds(base.from_original.apply(keypoint.position), 0.0)
            {
                offer(keypoint.position, f32::INFINITY);
            }
        }
        let corners = Corners::of(&view.pyramid.levels()[view.pyramid.index_for(step)]);
        corners.above(FLATTEST).for_each(|(point, strength)| offer(point, strength));

        let mut points = Vec::new();
        let grid = best.map(|(point, merit)| {
            (merit > 0.0 && view.photo.is_visible(point) && is_wanted(point)).then(|| {
                points.push(point);
                points.len() as u32 - 1
            })
        });
        Self { points, grid }
    }

    /// The anchors in the eight cells around one.
    pub fn around(&self, anchor: usize) -> impl Iterator<Item = usize> {
        let near = self.grid.near(self.points[anchor]).flatten();
        near.map(|&other| other as usize).filter(move |&other| other != anchor)
    }
}
