//! A hypothesis with all that the photos say of it.

use super::layer::Layer;
use crate::propose::Hypothesis;
use crate::types::{Linear, Point, median};

/// A rival that correlates less than this is no look-alike, but noise.
const LOOK_ALIKE: f64 = 0.35;
/// Correlations that differ by less than this are alike.
const ALIKE: f64 = 0.15;
/// A cell is beaten by a rival that correlates this much better, and then cancels so many unique cells.
const BEATEN: f64 = 0.08;
const CANCELS: f64 = 3.0;
/// A cell of a scene shows depth if it correlates this much better than under the main plane.
const DEPTH: f64 = 0.2;

#[derive(Clone, Debug)]
pub(crate) struct Assessment {
    pub hypothesis: Hypothesis,
    /// −log₁₀ of the probability that chance would confirm it so well, by keypoints or by cells.
    pub evidence: f64,
    /// The number of keypoints that confirm it.
    pub confirming: usize,
    /// The number of right matches that round 1 estimated from the flow's increments, and how many of those
    /// matches the model explains.
    pub estimated: usize,
    pub explained: usize,
    /// The estimate as a share of the keypoints.
    pub estimated_share: f64,
    pub cells: Vec<Cell>,
    /// The share of its cells that were measured. A few say enough of a plane that explains the count.
    pub sampled: f64,
    /// The distance between its cells, in pixels of A.
    pub apart: f64,
    /// Whether it keeps things in their place in the frame.
    pub is_stationary: bool,
    /// The marks that alone agree, if it is a layer in front of the scene.
    pub layer: Option<Layer>,
}

/// One window of A, held against B.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Cell {
    /// It is blank, or holds only a straight edge.
    Silent,
    /// Both photos have detail there, and it differs.
    Contradicted,
    Confirmed(Confirmed),
}

/// A window that was found where a hypothesis puts it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Confirmed {
    pub a: Point,
    pub b: Point,
    pub b_from_a: Linear,
    /// The distance between its samples, in pixels of B.
    pub step: f64,
    /// The correlation of the two windows.
    pub likeness: f64,
    /// The best correlation of either with another place, if any was worth trying.
    pub rival: Option<f64>,
    /// For a cell of a 3-D scene that lies off its main plane, what that plane makes of it.
    pub off_plane: Option<OffPlane>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct OffPlane {
    /// The best correlation under the plane.
    pub likeness: f64,
    /// By how much the plane misses, in units of what shows, in the photo where that is less.
    pub parallax: f64,
}

impl Confirmed {
    /// Whether no other place looks as much like it.
    pub fn is_unique(&self) -> bool {
        self.rival.is_some_and(|rival| rival < LOOK_ALIKE || self.likeness > rival + ALIKE)
    }

    /// Whether another place looks clearly more like it.
    pub fn is_beaten(&self) -> bool {
        self.rival.is_some_and(|rival| rival > LOOK_ALIKE && rival > self.likeness + BEATEN)
    }

    /// Whether it is a unique match that the main plane does not explain, and misses by `parallax` or more.
    pub fn shows_depth(&self, parallax: f64) -> bool {
        self.is_unique()
            && self
                .off_plane
                .is_some_and(|off| self.likeness > off.likeness + DEPTH && off.parallax >= parallax)
    }
}

impl Assessment {
    pub fn confirmed(&self) -> impl Iterator<Item = &Confirmed> + Clone {
        self.cells.iter().filter_map(|cell| match cell {
            Cell::Confirmed(confirmed) => Some(confirmed),
            _ => None,
        })
    }

    /// The number of confirmed cells that pass a test.
    pub fn count(&self, test: impl Fn(&Confirmed) -> bool) -> usize {
        self.confirmed().filter(|cell| test(cell)).count()
    }

    /// The number of unique cells that pass a test, less what the beaten ones cancel.
    pub fn unique_by(&self, test: impl Fn(&Confirmed) -> bool) -> f64 {
        self.count(|cell| cell.is_unique() && test(cell)) as f64
            - CANCELS * self.count(Confirmed::is_beaten) as f64
    }

    pub fn contradicted(&self) -> usize {
        self.cells.iter().filter(|&&cell| cell == Cell::Contradicted).count()
    }

    /// The median correlation of its confirmed cells.
    pub fn likeness(&self) -> f64 {
        median(self.confirmed().map(|cell| cell.likeness)).unwrap_or(0.0)
    }

    pub fn is_plane(&self) -> bool {
        self.hypothesis.model.plane().is_some()
    }

    /// Whether the other's cells mostly fit this model too, so that the two tell one story.
    pub fn holds(&self, other: &Self) -> bool {
        let fitting = other.count(|cell| self.hypothesis.model.residual(cell.a, cell.b) < 5.0 * cell.step);
        self.hypothesis.is_mirrored() == other.hypothesis.is_mirrored()
            && 5 * fitting >= 2 * other.count(|_| true)
    }

    /// Whether the other's cells mostly lie on this one's in A or in B, so that at most one can be right.
    pub fn competes_with(&self, other: &Self) -> bool {
        let is_near = |cell: &Confirmed| {
            let zoom = self.hypothesis.plane.local_map(cell.a).scale();
            self.confirmed()
                .any(|own| own.a.distance(cell.a) < self.apart || own.b.distance(cell.b) < self.apart * zoom)
        };
        2 * other.count(is_near) > other.count(|_| true)
    }
}
