//! What a kind of model must provide to be fitted.

use super::pair::{Pair, TOLERANCE};

/// Whether the turn and zoom of pairs are known. Other tools give bare points.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Frames {
    Known,
    Unknown,
}

/// Something that pairs can be held against.
pub(super) trait Relation: Copy {
    /// The pair's squared distance from the relation, over its variance.
    fn misfit(&self, pair: &Pair) -> f64;

    /// Whether the pair's turn and zoom are what the relation expects there.
    fn agrees_with_frame(&self, pair: &Pair) -> bool;

    #[inline]
    fn allows(&self, pair: &Pair, frames: Frames) -> bool {
        frames == Frames::Unknown || self.agrees_with_frame(pair)
    }
}

/// Solves and refines one kind of model.
pub(super) trait Estimator {
    type Relation: Relation;
    /// The fewest pairs that fix a model.
    const SAMPLE_SIZE: usize;

    /// The models through so many pairs.
    fn solve(sample: &[Pair]) -> impl IntoIterator<Item = Self::Relation>;

    /// One step of Gauss–Newton on weighted pairs.
    fn step(relation: &Self::Relation, pairs: &[(&Pair, f64)]) -> Option<Self::Relation>;

    /// Several steps, in which pairs count for less as they fit worse, and wrong ones not at all.
    fn refined(mut relation: Self::Relation, pairs: &[Pair], frames: Frames, steps: usize) -> Self::Relation {
        let mut weighted = Vec::with_capacity(pairs.len());
        for _ in 0..steps {
            weighted.clear();
            weighted.extend(pairs.iter().filter_map(|pair| {
                let misfit = relation.misfit(pair);
                (misfit < 4.0 * TOLERANCE && relation.allows(pair, frames))
                    .then(|| (pair, (1.0 + misfit / TOLERANCE).powi(-2)))
            }));
            let stepped = (weighted.len() >= Self::SAMPLE_SIZE).then(|| Self::step(&relation, &weighted));
            let Some(Some(stepped)) = stepped else { break };
            relation = stepped;
        }
        relation
    }
}
