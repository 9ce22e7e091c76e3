//! Match propagation, for photos in which too few keypoints match for RANSAC.

use rayon::prelude::*;

use super::proposer::{Context, Hypothesis, Proposer};
use crate::geometry::{ModelKind, Pair};

/// The most probable tentative matches from which patches spread.
const SEEDS: usize = 800;
/// The patches of this many of them suggest models.
const KEPT: usize = 16;
/// Patches that spread far by chance can outvote several true seeds, so the rest get a second try.
const MODELS: usize = 2;

/// The models of the patches that align around single matches.
pub(crate) struct Propagation;

impl Proposer for Propagation {
    fn propose(&self, context: &Context<'_>) -> Vec<Hypothesis> {
        let seeds = context.round.pairs.par_iter().take(SEEDS).with_min_len(8);
        let mut spread: Vec<_> = seeds.filter_map(|pair| context.views.propagate(pair)).collect();
        spread.sort_by(|one, other| other.worth.total_cmp(&one.worth));
        let mut patches: Vec<Pair> = spread.into_iter().take(KEPT).flat_map(|one| one.patches).collect();

        let all = patches.clone();
        let mut proposed = Vec::new();
        for _ in 0..MODELS {
            let Some(fit) = context.search(&patches).fit(ModelKind::Homography) else { break };
            let Some(&map) = fit.model.plane().filter(|_| !fit.inliers.is_empty()) else { break };
            proposed.extend(context.grown(map, &Hypothesis::of(&fit, &patches, map).support));
            patches.retain(|pair| !fit.model.accepts(pair));
        }
        // Patches that spread from other seeds may show the depth of the scene.
        proposed.iter_mut().for_each(|one: &mut Hypothesis| one.nearby.extend(&all));
        proposed
    }
}
