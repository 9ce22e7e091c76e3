//! Copies of a plane, shifted by a repeat. On a façade the best plane may be one window off.

use super::proposer::{Context, Hypothesis, Proposer};
use crate::geometry::{Homography, Model, Pair};
use crate::types::{Linear, Point, median};

/// The most copies that are proposed.
const COPIES: usize = 3;
/// The most probable tentative matches that vote for a shift.
const VOTERS: usize = 400;

/// The strongest plane, moved along itself by the steps that the tentative matches ask for most.
pub(crate) struct Copies;

impl Proposer for Copies {
    fn propose(&self, context: &Context<'_>) -> Vec<Hypothesis> {
        let planes = || context.established.iter();
        let Some(leader) = planes().next() else { return Vec::new() };
        let near = median(leader.support.iter().map(|pair| pair.reach / pair.b_from_a.scale()));
        let (Some(back), Some(near)) = (leader.plane.inverse(), near) else { return Vec::new() };

        let asks = |(rank, pair): (usize, &Pair)| {
            let is_new = !planes().any(|one| one.model.residual(pair.a, pair.b) < 1.5 * pair.reach);
            // The few matches that are distinctive outweigh the many that chose among repeats at random.
            let weight = ((rank + 10) as f64).recip();
            (is_new && Model::Homography(leader.plane).agrees_with_frame(pair))
                .then(|| (back.apply(pair.b) - pair.a, weight, *pair))
        };
        let mut votes: Vec<(Point, f64, Pair)> =
            context.tentative.iter().take(VOTERS).enumerate().filter_map(asks).collect();
        let next = || {
            let alike = |step: Point| votes.iter().filter(move |vote| vote.0.distance(step) < near);
            let weights = votes.iter().map(|vote| (vote.0, alike(vote.0).map(|vote| vote.1).sum::<f64>()));
            let (step, _) = weights
                .filter(|&(step, _)| alike(step).count() > 1)
                .max_by(|one, other| one.1.total_cmp(&other.1))?;
            let voters: Vec<Pair> = alike(step).map(|vote| vote.2).collect();
            votes.retain(|vote| vote.0.distance(step) > 2.0 * near);
            Some((Homography::affine(Linear::IDENTITY, step).then(&leader.plane), voters))
        };
        let grow = |(map, mut support): (Homography, Vec<Pair>)| {
            support.extend(&leader.support);
            context.grown(map, &support)
        };
        std::iter::from_fn(next).take(COPIES).filter_map(grow).collect()
    }
}
