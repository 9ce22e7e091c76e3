//! The tentative matches of several rounds together.

use crate::appearance::Round;
use crate::geometry::Pair;
use crate::types::{Grid, Size};

/// Matches whose ends are closer than this many pixels are one.
const SAME: f64 = 2.0;

/// The matches of the rounds, most probable first. Rounds find many matches again, and finding one twice is no
/// more evidence.
pub(super) fn pooled<'a>(rounds: Vec<&'a Round>, size_a: Size) -> Vec<Pair> {
    if let [only] = rounds[..] {
        return only.pairs.clone();
    }
    let mut all: Vec<(f64, &Pair)> = rounds
        .iter()
        .flat_map(|round| round.matching.matches.iter().map(|one| one.probability).zip(&round.pairs))
        .collect();
    all.sort_by(|one, other| other.0.total_cmp(&one.0));
    let mut seen: Grid<Vec<&Pair>> = Grid::over(size_a, f64::from(size_a.long_side()) / 48.0 + SAME);
    let is_new = |&pair: &&'a Pair| {
        let is_same = |other: &&Pair| other.a.distance(pair.a).max(other.b.distance(pair.b)) < SAME;
        let is_new = !seen.near(pair.a).flatten().any(is_same);
        seen.at_mut(pair.a).extend(is_new.then_some(pair));
        is_new
    };
    all.into_iter().map(|(_, pair)| pair).filter(is_new).copied().collect()
}
