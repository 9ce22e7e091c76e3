//! The a-contrario test: how often would chance give a model this much support?

use std::f64::consts::{LN_10, PI};

use statrs::function::factorial::ln_binomial;

use super::model::Model;
use super::pair::{Pair, TOLERANCE};
use crate::types::{Grid, Point, median};

/// Wrong matches between upright photos often agree in turn and zoom, so little is claimed for that.
const FRAME_CHANCE: f64 = 0.5;
/// Chance hits are counted at this many times the tolerance, to have enough of them.
const WIDENING: f64 = 16.0;
const SHUFFLES: usize = 8;

/// The side of a square that points spread evenly over would cover, if they lay as the pairs do in B.
pub(super) fn side(pairs: &[Pair]) -> f64 {
    let centre = pairs.iter().fold(Point::default(), |sum, pair| sum + pair.b) * (pairs.len() as f64).recip();
    median(pairs.iter().map(|pair| pair.b.distance(centre))).unwrap_or(1.0) / 0.4
}

/// The probability that a wrong pair fits the model.
pub(super) fn of_fitting(model: &Model, pairs: &[Pair]) -> f64 {
    let (count, side) = (pairs.len(), side(pairs));
    let radius =
        pairs.iter().map(|pair| (TOLERANCE * pair.covariance.scale()).sqrt()).sum::<f64>() / count as f64;
    let (if_even, widened) = match model {
        Model::Fundamental(_) => (2.0 * radius / side, WIDENING.sqrt()),
        _ => (PI * (radius / side).powi(2), WIDENING),
    };
    // Keypoints cluster, so the rate is also measured, by giving each point another's partner.
    let hits = (1..=SHUFFLES).flat_map(|shuffle| {
        let (before, after) = pairs.split_at((1 + shuffle * count / (SHUFFLES + 2)).min(count));
        let others = after.iter().chain(before);
        pairs
            .iter()
            .zip(others)
            .filter(|(pair, other)| model.misfit(&Pair { a: other.a, ..**pair }) < WIDENING * TOLERANCE)
    });
    let measured = hits.count() as f64 / (SHUFFLES * count) as f64 / widened;
    (FRAME_CHANCE * if_even.max(measured)).min(1.0)
}

/// The members of `support` that rest on other pixels, in both photos, than all those before them.
pub(crate) fn distinct(pairs: &[Pair], support: &[usize]) -> Vec<usize> {
    let typical = |reach: fn(&Pair) -> f64| median(support.iter().map(|&i| reach(&pairs[i]))).unwrap_or(1.0);
    let (side_a, side_b) = (typical(|pair| pair.reach / pair.b_from_a.scale()), typical(|pair| pair.reach));
    let mut in_a = Grid::around(support.iter().map(|&i| pairs[i].a), 2.0 * side_a);
    let mut in_b = Grid::around(support.iter().map(|&i| pairs[i].b), 2.0 * side_b);
    let is_new = |&i: &usize| in_a.occupy(pairs[i].a) & in_b.occupy(pairs[i].b);
    support.iter().copied().filter(is_new).collect()
}

/// −log₁₀ of the number of times that chance puts supporters at these ranks among `total` pairs, when
/// each pair fits with probability `chance` and any `free` of them can be made to.
pub(super) fn evidence(ranks: &[usize], total: usize, free: usize, chance: f64) -> f64 {
    // Right matches crowd the top ranks, so the best 16, 32, 64… are each tested, and each test is paid for.
    let heads: Vec<usize> =
        (4..).map(|power| 1 << power).take_while(|&head| head < total).chain([total]).collect();
    let of_head = |&head: &usize| {
        let beyond = ranks.partition_point(|&rank| rank < head).checked_sub(free)?;
        let tests = ln_binomial(head as u64, free as u64) + (heads.len() as f64).ln();
        Some(surprise(beyond, head - free, chance) - tests / LN_10)
    };
    heads.iter().filter_map(of_head).fold(0.0, f64::max)
}

/// −log₁₀ of a bound on the probability that `hits` or more of `tries` succeed by chance.
pub(crate) fn surprise(hits: usize, tries: usize, chance: f64) -> f64 {
    let (hits, tries) = (hits as f64, tries as f64);
    if hits <= chance * tries {
        return 0.0;
    }
    // Chernoff's bound.
    let term = |count: f64, expected: f64| if count > 0.0 { count * (count / expected).log10() } else { 0.0 };
    term(hits, chance * tries) + term(tries - hits, (1.0 - chance) * tries)
}
