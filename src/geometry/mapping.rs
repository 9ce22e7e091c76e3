//! Maps from A to B: what a hypothesis predicts, whatever its model.

use super::matrix::Homography;
use super::neighbours;
use super::pair::Pair;
use crate::candidates::PointTree;
use crate::types::{Linear, Point};

/// Where a point of A is expected in B.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Prediction {
    pub b: Point,
    pub b_from_a: Linear,
    /// How far off the map itself may be there, in pixels of B.
    pub slack: f64,
}

/// A map from a part of A to B.
pub(crate) trait Mapping: Sync {
    /// `None` for a point about which the map says nothing.
    fn predict(&self, a: Point) -> Option<Prediction>;
}

/// A plane on the side of its horizon that the cameras see.
#[derive(Clone, Copy, Debug)]
pub(crate) struct VisiblePlane {
    pub map: Homography,
    handedness: f64,
}

impl VisiblePlane {
    /// `seen` is any point of A that lies on the plane.
    pub fn new(map: Homography, seen: Point) -> Self {
        Self { map, handedness: map.local_map(seen).determinant().signum() }
    }

    /// The same plane from B to A.
    pub fn inverse(&self) -> Option<Self> {
        Some(Self { map: self.map.inverse()?, ..*self })
    }
}

impl Mapping for VisiblePlane {
    fn predict(&self, a: Point) -> Option<Prediction> {
        let b_from_a = self.map.local_map(a);
        (b_from_a.determinant() * self.handedness > 0.0).then(|| Prediction {
            b: self.map.apply(a),
            b_from_a,
            slack: 0.0,
        })
    }
}

/// A surface of any shape, as the small planes around known matches.
pub(crate) struct LocalPlanes {
    guides: Vec<Pair>,
    tree: PointTree,
    reach: f64,
}

impl LocalPlanes {
    /// Each guide predicts the points of A within `reach` pixels to which it is the nearest.
    pub fn new(guides: Vec<Pair>, reach: f64) -> Self {
        Self { tree: PointTree::new(guides.iter().map(|guide| guide.a)), guides, reach }
    }
}

impl Mapping for LocalPlanes {
    fn predict(&self, a: Point) -> Option<Prediction> {
        let guide = &self.guides[self.tree.nearest(a, 1, self.reach).next()?];
        let b = guide.predicts(a);
        Some(Prediction { b, b_from_a: guide.b_from_a, slack: neighbours::ALIGNED * b.distance(guide.b) })
    }
}
