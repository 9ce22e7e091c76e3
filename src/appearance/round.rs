//! Round 1 on one set of features, with all that proposers and the verifier read from it.

use std::sync::{Arc, OnceLock};

use super::prepared::Prepared;
use super::round_one::RoundOne;
use super::steps::{FeatureSet, Step};
use crate::candidates::{Candidate, PointTree, nearest, without_twins};
use crate::features::Features;
use crate::geometry::Pair;
use crate::options::Options;
use crate::stopwatch::{Stage, Stopwatch};
use crate::types::{Point, Side};

/// The keypoints near a point whose look-alikes are looked up.
const NEARBY: usize = 10;
/// This many keypoints of each photo tell whether a mirror image is worth a round.
const STRONGEST: usize = 400;
/// Chance gives them a count of up to about this.
const BY_CHANCE: usize = 8;

pub(crate) struct Round {
    pub step: Step,
    pub features: [Arc<Features>; 2],
    pub matching: RoundOne,
    /// The tentative matches, most probable first.
    pub pairs: Vec<Pair>,
    pixels: [f64; 2],
    candidates: Vec<Candidate>,
    indices: [OnceLock<Index>; 2],
}

/// One photo's keypoints by position, and the candidates by their keypoint in that photo.
struct Index {
    tree: PointTree,
    /// The last candidate of each keypoint, and for each candidate the one before it.
    last: Vec<Option<u32>>,
    previous: Vec<Option<u32>>,
}

impl Round {
    /// `None` if the set has nothing to add for these photos.
    pub fn new(
        set: FeatureSet,
        photos: [&Prepared; 2],
        options: &Options,
        watch: &mut Stopwatch,
    ) -> Option<Self> {
        let [for_a, for_b] = set.recipes(photos.map(Prepared::view), options)?;
        let (a, b) = rayon::join(|| photos[0].features_by(for_a), || photos[1].features_by(for_b));
        watch.lap(Stage::Features);
        let mut candidates = nearest(&a, &b, options.candidates);
        if !matches!(set.step(), Step::First | Step::Mirror) {
            candidates = without_twins(&a, &b, candidates);
        }
        watch.lap(Stage::Candidates);
        let matching = RoundOne::from_candidates(&a, &b, &candidates, options);
        watch.lap(Stage::Flow);
        let pixels = photos.map(|photo| photo.view().pyramid.pixel());
        let (pairs, indices) = (matching.pairs(pixels), Default::default());
        Some(Self { step: set.step(), features: [a, b], matching, pairs, pixels, candidates, indices })
    }

    /// Whether the strongest keypoints match a third as well in a mirror as they do in this round. If not, the
    /// mirror image can neither beat what this round found nor be a rival to it.
    pub fn may_be_mirrored(&self, options: &Options) -> bool {
        let [a, b] = self.features.each_ref().map(|features| features.strongest(STRONGEST));
        let estimated = self.matching.matches.iter().take(self.matching.count_by_increments);
        let upright = estimated.filter(|one| one.a.max(one.b) < STRONGEST).count();
        RoundOne::new(&a, &b.mirrored(), options).count_by_increments >= (upright / 3).max(BY_CHANCE)
    }

    fn index(&self, side: Side) -> &Index {
        self.indices[side as usize].get_or_init(|| {
            let keypoints = self.features[side as usize].keypoints();
            let mut last = vec![None; keypoints.len()];
            let link =
                |(one, index): (&Candidate, u32)| last[[one.a, one.b][side as usize] as usize].replace(index);
            let previous = self.candidates.iter().zip(0..).map(link).collect();
            Index { tree: PointTree::new(keypoints.iter().map(|keypoint| keypoint.position)), last, previous }
        })
    }

    /// The k-d tree over the positions of one photo's keypoints.
    pub fn tree(&self, side: Side) -> &PointTree {
        &self.index(side).tree
    }

    /// The candidates of the keypoints within `radius` of `place`, a point of that side's photo, the most
    /// alike first. Each pair leads from that photo to the other.
    pub fn look_alikes(&self, side: Side, place: Point, radius: f64) -> Vec<Pair> {
        let Index { tree, last, previous } = self.index(side);
        let of_keypoint =
            |keypoint: usize| std::iter::successors(last[keypoint], |&at| previous[at as usize]);
        let mut found: Vec<&Candidate> = tree
            .nearest(place, NEARBY, radius)
            .flat_map(of_keypoint)
            .map(|at| &self.candidates[at as usize])
            .collect();
        found.sort_by_key(|one| one.squared_distance);
        let [in_a, in_b] = self.features.each_ref().map(|features| features.keypoints());
        let pair = |one: &Candidate| {
            let pair = Pair::of_keypoints(&in_a[one.a as usize], &in_b[one.b as usize], self.pixels);
            if side == Side::A { pair } else { pair.swapped() }
        };
        found.into_iter().map(pair).collect()
    }
}
