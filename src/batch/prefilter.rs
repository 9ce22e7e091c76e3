//! The pre-filter that tells hopeless pairs from those worth matching.

use serde::{Deserialize, Serialize};

use super::description::Description;
use crate::geometry::{ModelKind, Search};
use crate::pipeline::{Options, RoundOne};

/// The pre-filter compares this many of each photo's strongest keypoints.
const KEYPOINTS: usize = 1000;
/// Unrelated photos reach each of these counts in about one pair out of a hundred.
const IN_ORDER: usize = 35;
const IN_PLACE: usize = 6;

/// What the strongest keypoints of two photos say.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Prefilter {
    /// The number of right matches, estimated from spatial order.
    pub by_order: usize,
    pub is_promising: bool,
}

impl Prefilter {
    pub fn of(a: &Description, b: &Description) -> Self {
        let strongest = [a, b].map(|photo| photo.features.strongest(KEYPOINTS));
        let round = RoundOne::new(&strongest[0], &strongest[1], &Options::default());
        // A small overlap hardly shows in the order of all matches, but its matches fit one map.
        let has_overlap = || {
            let pairs = round.pairs([a.pixel, b.pixel]);
            Search::new(&pairs, 0).fit(ModelKind::Affine).is_some_and(|fit| fit.inliers.len() >= IN_PLACE)
        };
        Self {
            by_order: round.count_by_order,
            is_promising: round.count_by_order >= IN_ORDER || has_overlap(),
        }
    }
}
