//! Match propagation: aligns the patches around a single match, outward, for as long as they fit.

use std::collections::VecDeque;

use super::align::Aligned;
use super::basis::SHAPE;
use super::views::{SHAPES, Views};
use crate::geometry::Pair;
use crate::types::Point;

/// The distance between the patches, in samples.
const SPACING: f64 = 8.0;
/// Propagation reaches this many patches from its middle.
const RADIUS: i32 = 3;
const SIDE: usize = 2 * RADIUS as usize + 1;
/// A patch joins if it leaves less than this unexplained.
const JOINS: f64 = 0.3;
/// Propagation ends once this many patches have failed, beyond what its successes make up for.
const PATIENCE: f64 = 6.0;
/// Patches stray from a model by about this many samples.
const SLACK: f64 = 0.3;
/// Edges run on in any photo, so they count for this share of a corner.
const EDGE: f64 = 0.2;

/// Aligned patches that spread from one match. They can suggest a model where too few keypoints match,
/// but are no evidence for it.
#[derive(Clone, Debug)]
pub(crate) struct Propagated {
    /// The patches, from the match outward. Never empty.
    pub patches: Vec<Pair>,
    /// The number of corners among them, and a little for each edge.
    pub worth: f64,
}

impl Views<'_> {
    /// The patches around a pair of keypoints, unless even their own patches do not align.
    pub(crate) fn propagate(&self, pair: &Pair) -> Option<Propagated> {
        let (seed, coarseness) = self.at_own_scale(pair, SHAPES)?;
        let lattice = seed.b_from_a.inverse() * seed.steps * SPACING;
        let mut visited = [[false; SIDE]; SIDE];
        visited[SIDE / 2][SIDE / 2] = true;
        let (mut queue, mut patches) = (VecDeque::from([((0, 0), seed)]), Vec::new());
        let (mut worth, mut failures) = (0.0, 0);
        while let Some(((column, row), guide)) = queue.pop_front() {
            worth += if guide.is_corner() { 1.0 } else { EDGE };
            patches.push(Pair { reach: 5.0 * guide.step, ..guide.pair(SLACK) });
            for (column, row) in [(1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (-1, -1), (1, -1), (-1, 1)]
                .map(|(x, y)| (column + x, row + y))
            {
                let is_inside = i32::abs(column).max(i32::abs(row)) <= RADIUS;
                let is_growing = f64::from(failures) < PATIENCE + 2.0 * worth + queue.len() as f64;
                let mut visit = || {
                    !std::mem::replace(
                        &mut visited[(row + RADIUS) as usize][(column + RADIUS) as usize],
                        true,
                    )
                };
                if !(is_inside && is_growing && visit()) {
                    continue;
                }
                let a = pair.a + lattice * Point::new(column.into(), row.into());
                let predicted = guide.predicts(a);
                let holds = |found: &Aligned| {
                    let (long, short) =
                        (found.steps.inverse() * found.b_from_a * seed.b_from_a.inverse() * found.steps)
                            .stretches();
                    found.unexplained < JOINS
                        && (found.steps.inverse() * (found.b - predicted)).length() < 1.5
                        && long < 1.5
                        && short > 0.67
                };
                match self.align::<SHAPE>(a, predicted, guide.b_from_a, coarseness).filter(holds) {
                    Some(found) => queue.push_back(((column, row), found)),
                    None => failures += 1,
                }
            }
        }
        Some(Propagated { patches, worth })
    }
}
