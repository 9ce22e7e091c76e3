//! The order in which hypotheses are sought: the cheapest source first.

use crate::appearance::FeatureSet;
use crate::features::Gradients;
use crate::options::Effort;
use crate::propose::{
    Copies, Depth, Edges, Growth, Identity, Leftovers, Propagation, Proposer, Sampling, Seeds, Stationary,
};
use crate::verify::Certainty;

/// Proposers that are asked together, on one set of features.
#[derive(Clone, Copy)]
pub(super) struct Attempt {
    pub features: FeatureSet,
    pub proposers: &'static [&'static dyn Proposer],
    /// The attempt is not made once there is a winner as certain as this.
    pub unless: Option<Certainty>,
}

pub(super) fn schedule(effort: Effort) -> Vec<Attempt> {
    let first = |proposers, unless| Attempt { features: FeatureSet::First, proposers, unless };
    let mut attempts = vec![
        first(&[&Sampling, &Stationary, &Depth], None),
        Attempt {
            features: FeatureSet::Mirrored,
            proposers: &[&Sampling, &Depth],
            unless: Some(Certainty::Complete),
        },
        first(&[&Identity], Some(Certainty::Partial)),
        first(&[&Growth, &Leftovers, &Copies, &Depth], Some(Certainty::Complete)),
        first(&[&Propagation, &Copies, &Depth], Some(Certainty::Clear)),
    ];
    if effort == Effort::Fast {
        attempts.retain(|attempt| attempt.features == FeatureSet::First);
    }
    // More keypoints do not find everything that fewer do, so thorough goes through the normal steps too.
    for effort in [Effort::Normal, Effort::Thorough].into_iter().filter(|&one| one <= effort) {
        let sets = [
            FeatureSet::Finer(effort),
            FeatureSet::Tiles(effort),
            FeatureSet::Upright(effort, Gradients::Signed),
            FeatureSet::Upright(effort, Gradients::Unsigned),
            FeatureSet::Tilted(effort),
        ];
        let proposers: &[&dyn Proposer] = &[&Sampling, &Edges, &Propagation, &Seeds, &Copies, &Depth];
        let unless = |features| {
            if features == FeatureSet::Finer(Effort::Normal) { Certainty::Clear } else { Certainty::Partial }
        };
        attempts.extend(sets.map(|features| Attempt { features, proposers, unless: Some(unless(features)) }));
    }
    attempts
}
