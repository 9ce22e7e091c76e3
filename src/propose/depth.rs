//! The 3-D scene around a plane.

use rayon::prelude::*;

use super::proposer::{Context, Hypothesis, Proposer};
use crate::geometry::{Homography, Model, Pair};
use crate::refine::{by_patches, sample};

/// This many of the best pairs off the plane are examined.
const EXAMINED: usize = 120;
/// Any two pairs off a plane fit some fundamental matrix, so it takes more to suggest one.
const FEWEST: f64 = 4.0;
/// This many keypoints tell the shape of a scene.
const RICH: usize = 100;
/// A scene with this much support is not sought again.
const SETTLED: usize = 200;

/// The fundamental matrices that hold the leading plane: one from the tentative matches, and one from what
/// was found around that plane.
pub(crate) struct Depth;

impl Proposer for Depth {
    fn propose(&self, context: &Context<'_>) -> Vec<Hypothesis> {
        let Some(leader) = context.leader else { return Vec::new() };
        if context
            .scenes
            .iter()
            .any(|known| known.support.len() >= SETTLED && known.explains(&leader.support))
        {
            return Vec::new();
        }
        let by_keypoints = scene_around(context, context.tentative, &leader.plane);
        if leader.support.len() >= RICH && leader.nearby.is_empty()
            || by_keypoints.as_ref().is_some_and(|one| one.support.len() >= RICH)
        {
            return Vec::from_iter(by_keypoints);
        }
        // With few keypoints on the scene, its depth shows better in what can be measured on the pixels.
        let by_pixels = scene_around(context, &leader.nearby, &leader.plane);
        let is_new = |scene: &Hypothesis| {
            !context
                .scenes
                .iter()
                .any(|known| known.explains(&scene.support) && known.support.len() > scene.support.len())
        };
        let scenes = by_keypoints.into_iter().chain(by_pixels).filter(is_new);
        scenes.map(|scene| spread(context, scene)).collect()
    }
}

/// The scene with the matches that propagate from its support.
fn spread(context: &Context<'_>, scene: Hypothesis) -> Hypothesis {
    match by_patches(context.views, scene.model, &scene.support)
        .filter(|refined| refined.matches.len() > scene.support.len() / 2)
    {
        Some(refined) => {
            let mut support = sample(context.views, &refined.matches);
            support.extend(scene.support.iter().filter(|pair| refined.model.accepts(pair)));
            Hypothesis { model: refined.model, support, ..scene }
        }
        None => scene,
    }
}

fn scene_around(context: &Context<'_>, pairs: &[Pair], plane: &Homography) -> Option<Hypothesis> {
    // Most planes end here, so the neighbours are first counted among the few pairs that they leave.
    let left: Vec<Pair> =
        pairs.iter().filter(|pair| !Model::Homography(*plane).accepts(pair)).copied().collect();
    let off_plane: Vec<usize> = context.search(&left).off_plane(plane).collect();
    let examined = &off_plane[..off_plane.len().min(EXAMINED)];
    let share_examined = examined.len() as f64 / off_plane.len().max(1) as f64;
    let fewest =
        (context.least_depth * (pairs.len() - left.len()) as f64 * share_examined).max(FEWEST) as usize;
    (examined.len() >= fewest).then_some(())?;
    // Windows matched one along lie on common lines, as points in depth do. But the plane explains them too.
    let unexplained = |pair: &&Pair| !context.views.plane_explains(plane, pair);
    let in_depth: Vec<&Pair> =
        examined.par_iter().map(|&i| &left[i]).with_min_len(16).filter(unexplained).collect();
    let scene = (in_depth.len() >= fewest).then(|| context.search(pairs).fit_beyond(plane))??;
    (in_depth.iter().filter(|pair| scene.model.accepts(pair)).count() >= fewest && !scene.inliers.is_empty())
        .then(|| Hypothesis::of(&scene, pairs, *plane))
}
