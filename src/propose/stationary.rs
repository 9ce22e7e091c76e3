//! The matches that stay where they are: a fixed camera, or a layer in front of the scene.

use super::proposer::{Context, Hypothesis, Proposer};
use crate::geometry::{ModelKind, Pair};
use crate::refine::Views;

/// A match stays if it moves by less than this many working pixels.
const STILL: f64 = 0.8;

/// The plane of those matches. It is proposed even beside a strong hypothesis, because a stamp that goes
/// unnoticed would pass for a part of the scene.
pub(crate) struct Stationary;

impl Proposer for Stationary {
    fn propose(&self, context: &Context<'_>) -> Vec<Hypothesis> {
        let is_new = |pair: &&Pair| is_stationary(context.views, pair) && !context.is_explained(pair);
        let pairs: Vec<Pair> = context.tentative.iter().filter(is_new).copied().collect();
        let fit = (pairs.len() > 4).then(|| context.search(&pairs).fit(ModelKind::Similarity)).flatten();
        let fit = fit.filter(|fit| fit.inliers.len() > 4);
        Vec::from_iter(fit.and_then(|fit| Some(Hypothesis::of(&fit, &pairs, *fit.model.plane()?))))
    }
}

/// Whether a pair has the same place in both photos, measured from an edge, from the middle, or in proportion.
pub(crate) fn is_stationary(views: Views<'_>, pair: &Pair) -> bool {
    let [size_a, size_b] = views.sizes();
    let along = |a: f64, b: f64, side_a: u32, side_b: u32| {
        let (side_a, side_b) = (f64::from(side_a), f64::from(side_b));
        let places = [a, a + side_b - side_a, a + (side_b - side_a) / 2.0, (a + 0.5) * side_b / side_a - 0.5];
        places.iter().any(|place| (place - b).abs() < STILL * views.b.pyramid.pixel())
    };
    along(pair.a.x, pair.b.x, size_a.width, size_b.width)
        && along(pair.a.y, pair.b.y, size_a.height, size_b.height)
        && pair.b_from_a.is_upright(0.5)
}
