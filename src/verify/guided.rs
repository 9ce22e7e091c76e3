//! The guided matcher: a k-d tree gives the keypoints near where a map puts each keypoint of A, and the flow
//! chooses among them.

use rayon::prelude::*;

use crate::candidates::PointTree;
use crate::count::by_limit;
use crate::features::{DESCRIPTOR_NORM, Features, Keypoint};
use crate::flow::{Curve, Edge, Graph};
use crate::geometry::{Mapping, Pair, Prediction, TOLERANCE, are_alike};
use crate::types::Linear;

/// The most keypoints of B that compete for one of A.
const COMPETING: usize = 4;
/// A match at the edge of its gate costs this much, and one whose descriptors are `unlike` costs 1, which is
/// the cost of staying unmatched.
const AT_THE_GATE: f64 = 0.3;

/// Two sets of keypoints, ready to be matched under any map.
#[derive(Clone, Copy)]
pub(crate) struct GuidedMatcher<'a> {
    pub features: [&'a Features; 2],
    /// The positions of B's keypoints.
    pub tree: &'a PointTree,
    /// The sides of the working pixels of A and B.
    pub pixels: [f64; 2],
    /// The largest distance between two descriptors, as a share of their length.
    pub unlike: f64,
    /// One keypoint of A in this many is looked for.
    pub stride: usize,
    /// Each prediction is moved aside by this many times the size of its keypoint, to measure chance.
    pub displacement: f64,
    pub solver: fn(&Graph) -> Curve,
}

/// The result of guided matching.
#[derive(Default)]
pub(crate) struct Guided {
    /// The keypoints of A about which the map says something.
    pub tried: usize,
    /// One-to-one matches, as indices of keypoints.
    pub matches: Vec<[usize; 2]>,
}

impl GuidedMatcher<'_> {
    /// The cheapest matching among the pairs that lie within the map's gates and that `fits` allows.
    pub fn run(&self, mapping: &dyn Mapping, fits: &(dyn Fn(&Pair) -> bool + Sync)) -> Guided {
        let [a, b] = self.features;
        let of_keypoint = |from: usize| {
            let predicted = mapping.predict(a.keypoints()[from].position)?;
            Some(self.candidates(from, predicted, fits))
        };
        let keypoints = (0..a.keypoints().len()).into_par_iter().step_by(self.stride).with_min_len(128);
        let candidates: Vec<Vec<([usize; 2], f64)>> = keypoints.filter_map(of_keypoint).collect();
        let (tried, candidates) = (candidates.len(), candidates.concat());
        let edge = |&([from, to], cost): &([usize; 2], f64)| Edge {
            row: a.keypoints()[from].place,
            column: b.keypoints()[to].place,
            cost,
        };
        let Ok(graph) = Graph::new(a.places(), b.places(), candidates.iter().map(edge).collect()) else {
            return Guided::default();
        };
        let curve = (self.solver)(&graph);
        let chosen = curve.matching(by_limit(curve.increments(), 1.0));
        Guided { tried, matches: chosen.into_iter().map(|edge| candidates[edge].0).collect() }
    }

    pub fn pair(&self, [from, to]: [usize; 2]) -> Pair {
        Pair::of_keypoints(
            &self.features[0].keypoints()[from],
            &self.features[1].keypoints()[to],
            self.pixels,
        )
    }

    fn candidates(
        &self,
        from: usize,
        predicted: Prediction,
        fits: &(dyn Fn(&Pair) -> bool + Sync),
    ) -> Vec<([usize; 2], f64)> {
        let [a, b] = self.features;
        let keypoint = a.keypoints()[from];
        let image = Keypoint { frame: predicted.b_from_a * keypoint.frame, ..keypoint };
        let spread = Pair::of_keypoints(&keypoint, &image, self.pixels).covariance;
        let gate = (TOLERANCE * spread.stretches().0).sqrt() + predicted.slack;
        let aside = Linear::rotation(from as f64).x_axis * (self.displacement * (gate + image.scale()));
        let predicted = Prediction { b: predicted.b + aside, ..predicted };
        let candidate = |to: usize| {
            let pair = self.pair([from, to]);
            (are_alike(predicted.b_from_a, pair.b_from_a) && fits(&pair)).then_some(())?;
            let differences = a.rows()[from].iter().zip(&b.rows()[to]);
            let distance: u32 = differences.map(|(&one, &other)| u32::from(one.abs_diff(other)).pow(2)).sum();
            let cost = f64::from(distance) / (self.unlike * f64::from(DESCRIPTOR_NORM)).powi(2)
                + AT_THE_GATE * (pair.b.distance(predicted.b) / gate).powi(2);
            (cost <= 1.0).then_some(([from, to], cost))
        };
        self.tree.nearest(predicted.b, COMPETING, gate).filter_map(candidate).collect()
    }
}
