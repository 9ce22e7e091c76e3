//! The leading plane, grown. RANSAC may have settled on one part of an uneven surface.

use super::proposer::{Context, Hypothesis, Proposer};

/// The leader carried outward by edge correlation, unless that is how it was found or the scene has depth.
pub(crate) struct Growth;

impl Proposer for Growth {
    fn propose(&self, context: &Context<'_>) -> Vec<Hypothesis> {
        let leader = context.leader.filter(|leader| leader.nearby.is_empty() && context.scenes.is_empty());
        Vec::from_iter(leader.and_then(|leader| context.grown(leader.plane, &leader.support)))
    }
}
