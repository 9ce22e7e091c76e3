//! Round 1: match by appearance, and estimate how many matches are right.

use serde::{Deserialize, Serialize};

use crate::candidates::{Candidate, nearest};
use crate::count::{Search, by_limit, by_order};
use crate::features::{Features, Keypoint};
use crate::flow::{self, Cost, Edge, Graph};
use crate::geometry::{Pair, neighbours};
use crate::options::{Count, ModelChoice, Options};
use crate::types::{Linear, Point};

/// Added to each squared distance, so that near-perfect twins tie, as they would but for noise.
const NOISE: f64 = 500.0;
/// The cost of staying unmatched, for the count by increments: a distance ratio of 0.8.
const UNMATCHED: f64 = 0.64;
/// Spatial order looks at all matches up to this cost.
const GENEROUS: f64 = 0.92;
/// Right matches are mixed with wrong ones, so geometry takes this multiple of the estimate.
const MULTIPLE: f64 = 1.5;
/// Spatial order misses a few dozen right matches among many wrong ones: its error grows as the root of their
/// number. So geometry takes this many more for each root of a keypoint.
const DOUBT: f64 = 10.0;
/// The weights of the signs in the log-odds that a match is wrong, as `examples/calibrate` fits them.
const ALONE: [f64; 3] = [-2.93, 5.30, -0.51];
const AMONG_NEIGHBOURS: [f64; 5] = [2.01, 4.49, -0.12, 0.55, -2.85];

/// The matching by appearance, before any geometry.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct RoundOne {
    /// The keypoints of A.
    pub keypoints_a: Vec<Keypoint>,
    /// The keypoints of B.
    pub keypoints_b: Vec<Keypoint>,
    /// What each further match adds to the flow's cost: entry k is Φ(k + 1) − Φ(k).
    pub increments: Vec<f64>,
    /// The number of right matches, estimated from the increments.
    pub count_by_increments: usize,
    /// The number of right matches, estimated from spatial order.
    pub count_by_order: usize,
    /// The best matching of the size that was taken, most probable first.
    pub matches: Vec<Tentative>,
}

/// A match between two keypoints, by appearance alone.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tentative {
    /// An index into A's keypoints.
    pub a: usize,
    /// An index into B's keypoints.
    pub b: usize,
    /// The cost of its edge in the flow graph.
    pub cost: f64,
    /// The probability that it is right, from its spatial order alone.
    pub in_order: f64,
    /// The probability that it is right, from its cost and its spatial order.
    pub probability: f64,
    /// Whether the final model rejects it.
    pub rejected: bool,
}

impl Tentative {
    /// What its probability weighs: a constant, its cost, and the log-odds by spatial order.
    pub fn signs(&self) -> [f64; 3] {
        let in_order = self.in_order.clamp(0.05, 0.95);
        [1.0, self.cost, (in_order / (1.0 - in_order)).ln()]
    }
}

impl RoundOne {
    /// Matches two sets of features. Of the options, `candidates`, `count` and `model` apply.
    pub fn new(a: &Features, b: &Features, options: &Options) -> Self {
        Self::from_candidates(a, b, &nearest(a, b, options.candidates), options)
    }

    pub(super) fn from_candidates(
        a: &Features,
        b: &Features,
        candidates: &[Candidate],
        options: &Options,
    ) -> Self {
        let (keypoints_a, keypoints_b) = (a.keypoints(), b.keypoints());
        let edge = |candidate: &Candidate| Edge {
            row: keypoints_a[candidate.a as usize].place,
            column: keypoints_b[candidate.b as usize].place,
            cost: f64::from(candidate.squared_distance) + NOISE,
        };
        let mut edges: Vec<Edge> = candidates.iter().map(edge).collect();
        Cost::Normalized.apply(a.places(), b.places(), &mut edges);
        // No estimate reaches a dearer edge, so only a count that is given needs them.
        let dearest = if matches!(options.count, Count::Exactly(_)) { f64::INFINITY } else { 1.0 };
        let (edges, candidates): (Vec<Edge>, Vec<&Candidate>) =
            edges.into_iter().zip(candidates).filter(|(edge, _)| edge.cost < dearest).unzip();
        let mut round =
            Self { keypoints_a: keypoints_a.to_vec(), keypoints_b: keypoints_b.to_vec(), ..Self::default() };
        let Ok(graph) = Graph::new(a.places(), b.places(), edges) else { return round };
        let curve = flow::solve(&graph);
        let matching = |size: usize| -> Vec<Tentative> {
            let tentative = |edge: usize| Tentative {
                a: candidates[edge].a as usize,
                b: candidates[edge].b as usize,
                cost: graph.edges()[edge].cost,
                in_order: 0.0,
                probability: 0.0,
                rejected: false,
            };
            curve.matching(size).into_iter().map(tentative).collect()
        };

        round.increments = curve.increments().to_vec();
        round.count_by_increments = by_limit(curve.increments(), UNMATCHED);
        let generous = matching(by_limit(curve.increments(), GENEROUS));
        let order = by_order(&round.upright_positions(&generous), Search::Fast);
        round.count_by_order = order.count;

        let estimate = match (options.count, options.model) {
            (Count::Exactly(count), _) => count,
            (Count::Order, _) => round.count_by_order,
            (Count::Increments, _) | (Count::Auto, ModelChoice::None) => round.count_by_increments,
            (Count::Auto, _) => round.count(),
        };
        let doubt = DOUBT * (a.places().min(b.places()) as f64).sqrt();
        let is_final = options.model == ModelChoice::None || matches!(options.count, Count::Exactly(_));
        round.matches =
            matching(if is_final { estimate } else { (MULTIPLE * estimate as f64 + doubt) as usize });

        let mut in_order = vec![None; keypoints_a.len()];
        generous
            .iter()
            .zip(order.probabilities)
            .for_each(|(one, probability)| in_order[one.a] = Some(probability));
        for one in &mut round.matches {
            one.in_order = in_order[one.a].unwrap_or(0.0);
            one.probability = probability(ALONE, one.signs());
        }
        round.matches.sort_by(|one, other| other.probability.total_cmp(&one.probability));
        round
    }

    /// The larger of the two estimates of the number of right matches.
    pub fn count(&self) -> usize {
        self.count_by_order.max(self.count_by_increments)
    }

    /// What the confidence of each match weighs: its own [signs](Tentative::signs), whether any neighbour agrees
    /// with it, and the logarithm of how many do, up to eight.
    pub fn signs(&self) -> Vec<[f64; 5]> {
        let with_votes = |(one, votes): (&Tentative, u32)| {
            let [constant, cost, order] = one.signs();
            [constant, cost, order, f64::from(votes > 0), f64::from(votes.min(8) + 1).ln()]
        };
        self.matches.iter().zip(neighbours::votes(&self.pairs([1.0; 2]))).map(with_votes).collect()
    }

    /// The probability that each match is right, for when no model follows.
    pub(crate) fn confidences(&self) -> Vec<f64> {
        self.signs().into_iter().map(|signs| probability(AMONG_NEIGHBOURS, signs)).collect()
    }

    /// The same round with A and B exchanged.
    pub(crate) fn swapped(mut self) -> Self {
        std::mem::swap(&mut self.keypoints_a, &mut self.keypoints_b);
        self.matches.iter_mut().for_each(|one| std::mem::swap(&mut one.a, &mut one.b));
        self
    }

    /// The keypoints of a match.
    pub fn ends(&self, tentative: &Tentative) -> (&Keypoint, &Keypoint) {
        (&self.keypoints_a[tentative.a], &self.keypoints_b[tentative.b])
    }

    /// The matches for geometry. `pixels` are the sides of the working pixels of A and of B.
    pub fn pairs(&self, pixels: [f64; 2]) -> Vec<Pair> {
        self.matches.iter().map(|one| self.ends(one)).map(|(a, b)| Pair::of_keypoints(a, b, pixels)).collect()
    }

    /// Each match's x in A and in B, once B is turned back by the turn that the best matches share.
    fn upright_positions(&self, matches: &[Tentative]) -> Vec<(f64, f64)> {
        let direction = |one: &Tentative| {
            let (a, b) = self.ends(one);
            // A mirror image reverses the order, so A's y axis is followed, and not its x axis.
            let map = b.frame * a.frame.inverse();
            let across = Point::new(map.y_axis.y, -map.y_axis.x) * map.determinant().signum();
            across * ((1.0 - one.cost).max(0.0).powi(2) / across.length())
        };
        let directions: Vec<Point> = matches.iter().map(direction).collect();
        let mut across = Linear::IDENTITY.x_axis * 1e-9;
        for narrowest in [-1.0, 0.5, 0.8] {
            let near = |one: &&Point| one.dot(across) >= narrowest * one.length() * across.length();
            across = directions.iter().filter(near).fold(across * 1e-9, |sum, &one| sum + one);
        }
        matches
            .iter()
            .map(|one| self.ends(one))
            .map(|(a, b)| (a.position.x, b.position.dot(across)))
            .collect()
    }
}

fn probability<const N: usize>(weights: [f64; N], signs: [f64; N]) -> f64 {
    (1.0 + weights.iter().zip(signs).map(|(weight, sign)| weight * sign).sum::<f64>().exp()).recip()
}
