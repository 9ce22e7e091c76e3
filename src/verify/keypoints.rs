//! What keypoints say of a hypothesis: the count that confirms it, against the count when it is displaced.

use super::guided::{Guided, GuidedMatcher};
use crate::appearance::Round;
use crate::candidates::PointTree;
use crate::features::Features;
use crate::flow::{self, Curve, Graph};
use crate::geometry::{Homography, Mapping, Pair, Prediction, VisiblePlane, distinct, surprise};
use crate::refine::Views;
use crate::types::{Point, Side};

/// Descriptors this far apart, as a share of their length, confirm nothing.
const UNLIKE: f64 = 0.55;
/// To measure chance, each prediction is moved by this many times its keypoint's gate and size.
const DISPLACEMENT: f64 = 3.0;
/// A plane can be made to fit this many keypoints of any two photos.
const FITTED: usize = 6;
/// Beyond about this many confirming keypoints, a sample of them says as much.
const PLENTY: usize = 200;

/// The keypoints' verdict.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Confirmation {
    /// The number of keypoints that confirm the hypothesis.
    pub count: usize,
    /// −log₁₀ of the probability that chance would give so many.
    pub evidence: f64,
}

/// Only the part of a map that lands on B.
struct Shared<'a>(&'a dyn Mapping, Views<'a>);

impl Mapping for Shared<'_> {
    fn predict(&self, a: Point) -> Option<Prediction> {
        self.0.predict(a).filter(|predicted| self.1.b.photo.is_visible(predicted.b))
    }
}

/// Counts the keypoints of `round` that confirm a plane, of which about `expected` are known to.
pub(super) fn confirm(views: Views<'_>, round: &Round, plane: &dyn Mapping, expected: usize) -> Confirmation {
    let matcher = GuidedMatcher {
        features: [&round.features[0], &round.features[1]],
        tree: round.tree(Side::B),
        pixels: views.pixels(),
        unlike: UNLIKE,
        stride: 1 + expected / PLENTY,
        displacement: 0.0,
        solver: flow::solve,
    };
    let run = |displacement| GuidedMatcher { displacement, ..matcher }.run(&Shared(plane, views), &|_| true);
    let (found, by_chance) = rayon::join(|| run(0.0), || run(DISPLACEMENT));

    let apart = |guided: &Guided| {
        let pairs: Vec<Pair> = guided.matches.iter().map(|&ends| matcher.pair(ends)).collect();
        distinct(&pairs, &Vec::from_iter(0..pairs.len())).len()
    };
    let chance = (apart(&by_chance) + 1) as f64 / (found.tried + 1) as f64;
    Confirmation {
        count: found.matches.len() * matcher.stride,
        evidence: surprise(apart(&found).saturating_sub(FITTED), found.tried, chance),
    }
}

/// The keypoints that confirm a plane, as the verifier counts them. `pixels` are the sides of the working pixels
/// of A and B, and `solver` is [`flow::solve`] or [`flow::greedy`].
pub fn guided_matches(
    features: [&Features; 2],
    pixels: [f64; 2],
    map: &Homography,
    solver: fn(&Graph) -> Curve,
) -> Vec<[Point; 2]> {
    let tree = &PointTree::new(features[1].keypoints().iter().map(|keypoint| keypoint.position));
    let matcher =
        GuidedMatcher { features, tree, pixels, unlike: UNLIKE, stride: 1, displacement: 0.0, solver };
    let seen = features[0].keypoints().first().map(|keypoint| keypoint.position).unwrap_or_default();
    let matches = matcher.run(&VisiblePlane::new(*map, seen), &|_| true).matches;
    matches.into_iter().map(|ends| matcher.pair(ends)).map(|pair| [pair.a, pair.b]).collect()
}
