//! Loose models, for photos under other light, where keypoints match only roughly.

use super::proposer::{Context, Hypothesis, Proposer};
use crate::geometry::{ModelKind, Pair};

/// Under other light a keypoint's centre moves, so its variance is taken as this many times larger.
const LOOSENESS: f64 = 6.0;
/// The models that are tried, each on the pairs that the ones before it leave.
const MODELS: usize = 4;
/// They are fitted to this many of the best tentative matches, and must hold so many.
const TENTATIVE: usize = 1200;
const FEWEST: usize = 6;

/// Affine maps that many matches roughly fit, each grown by edge correlation.
pub(crate) struct Edges;

impl Proposer for Edges {
    fn propose(&self, context: &Context<'_>) -> Vec<Hypothesis> {
        let loose = |pair: &Pair| Pair { covariance: pair.covariance * LOOSENESS, ..*pair };
        let mut pairs: Vec<Pair> = context.round.pairs.iter().take(TENTATIVE).map(loose).collect();
        let mut proposed = Vec::new();
        for _ in 0..MODELS {
            let fit = context.search(&pairs).expecting(0).fit(ModelKind::Affine);
            let Some(fit) = fit.filter(|fit| fit.inliers.len() >= FEWEST) else { break };
            let Some(&map) = fit.model.plane() else { break };
            proposed.extend(context.grown(map, &Hypothesis::of(&fit, &pairs, map).support));
            pairs.retain(|pair| !fit.model.accepts(pair));
        }
        proposed
    }
}
