//! Matches between detected keypoints.
//!
//! A track across many photos needs one fixed list of points in each. The pipeline's matches lie wherever
//! two patches align, so here they only say where to look for a keypoint's partner.

use crate::candidates::PointTree;
use crate::features::Features;
use crate::flow;
use crate::geometry::{LocalPlanes, Model, Pair, Search};
use crate::pipeline::Outcome;
use crate::types::{Linear, Match};
use crate::verify::GuidedMatcher;

/// A known match predicts keypoints up to this many working pixels away.
const REACH: f64 = 60.0;
/// The largest distance from the model, in working pixels.
const RESIDUAL: f64 = 1.0;
/// The largest distance between two descriptors, as a share of their length.
const UNLIKE: f64 = 0.52;

/// One-to-one matches between the [places](crate::features::Keypoint::place) of A and of B, in A's order.
///
/// The features may be any of the outcome's photos, and `pixels` are the sides of their working pixels.
/// Where the outcome's model is a plane, matches that stand off it are kept too.
pub fn keypoint_matches([a, b]: [&Features; 2], pixels: [f64; 2], outcome: &Outcome) -> Vec<[u32; 2]> {
    if outcome.matches().is_empty() {
        return Vec::new();
    }
    let tentative = outcome.round_one.pairs(pixels);
    let in_depth =
        outcome.model().and_then(Model::plane).and_then(|plane| Search::new(&tentative, 0).fit_beyond(plane));
    let models: Vec<Model> =
        outcome.model().copied().into_iter().chain(in_depth.as_ref().map(|fit| fit.model)).collect();

    let is_right = |i: &usize| {
        !outcome.round_one.matches[*i].rejected
            || in_depth.as_ref().is_some_and(|fit| fit.inliers.binary_search(i).is_ok())
    };
    let guide = |&Match { a, b, b_from_a, .. }: &Match| Pair {
        a,
        b,
        b_from_a,
        covariance: Linear::IDENTITY,
        reach: 1.0,
    };
    // A keypoint's own frame is rough, so it guides only where the aligned matches do not reach.
    let is_off_model = |pair: &Pair| outcome.model().is_some_and(|model| !model.accepts(pair));
    let by_appearance = (0..tentative.len()).filter(is_right).map(|i| tentative[i]).filter(is_off_model);
    let guides = LocalPlanes::new(
        outcome.matches().iter().map(guide).chain(by_appearance).collect(),
        REACH * pixels[0],
    );

    let fits = |pair: &Pair| {
        models.is_empty()
            || models.iter().any(|model| {
                model.accepts(pair) && model.residual(pair.a, pair.b) < RESIDUAL * pixels[0].max(pixels[1])
            })
    };
    let tree = &PointTree::new(b.keypoints().iter().map(|keypoint| keypoint.position));
    let matcher = GuidedMatcher {
        features: [a, b],
        tree,
        pixels,
        unlike: UNLIKE,
        stride: 1,
        displacement: 0.0,
        solver: flow::solve,
    };
    let places = |[from, to]: [usize; 2]| [a.keypoints()[from].place, b.keypoints()[to].place];
    matcher.run(&guides, &fits).matches.into_iter().map(places).collect()
}
