//! RANSAC on the tentative matches.

use super::proposer::{Context, Hypothesis, Proposer};
use crate::geometry::{ModelKind, Pair};

/// A plane with less evidence than this may hold in one spot only, and is grown first.
const WEAK: f64 = 30.0;
/// A model with less evidence than this is not proposed as it stands.
const HOPELESS: f64 = 2.0;

/// The plane that most of them fit.
pub(crate) struct Sampling;

/// The same among the matches that no established plane explains. The best plane may be one of many repeats.
pub(crate) struct Leftovers;

impl Proposer for Sampling {
    fn propose(&self, context: &Context<'_>) -> Vec<Hypothesis> {
        sample(context, context.tentative)
    }
}

impl Proposer for Leftovers {
    fn propose(&self, context: &Context<'_>) -> Vec<Hypothesis> {
        let left: Vec<Pair> =
            context.tentative.iter().filter(|pair| !context.is_explained(pair)).copied().collect();
        if left.len() == context.tentative.len() { Vec::new() } else { sample(context, &left) }
    }
}

fn sample(context: &Context<'_>, pairs: &[Pair]) -> Vec<Hypothesis> {
    let search = context.search(pairs);
    let Some(fit) = search.fit(ModelKind::Homography).filter(|fit| fit.inliers.len() > 4) else {
        return Vec::new();
    };
    let Some(&map) = fit.model.plane() else { return Vec::new() };
    let plane = Hypothesis::of(&fit, pairs, map).simplified();
    let grown = (fit.evidence < WEAK).then(|| context.grown(plane.plane, &plane.support)).flatten();
    grown.into_iter().chain((fit.evidence > HOPELESS).then_some(plane)).collect()
}
