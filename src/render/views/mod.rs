//! The views, each of which turns an outcome into a scene.

mod aligned;
mod count;
mod epipolar;
mod keypoints;
mod lines;
mod patches;

pub use lines::Overlay;

use super::caption;
use super::error::RenderError;
use super::options::{Options, View};
use super::scene::Scene;
use super::subject::Subject;
use crate::geometry::Model;
use crate::pipeline::Outcome;
use crate::types::Match;

pub(super) fn scene(
    subjects: [Subject; 2],
    outcome: &Outcome,
    view: View,
    options: &Options,
) -> Result<Scene, RenderError> {
    let (headline, model) = (caption::headline(outcome), outcome.model());
    let plane = outcome.found().and_then(|found| found.plane.as_ref()).map(|plane| &plane.matrix);
    let overlay = Overlay { model, plane, ..Overlay::new(subjects, outcome.matches(), &headline) };
    let refusal = RenderError::ViewNeedsModel { view, model: model.map(Model::kind) };
    match view {
        View::Keypoints => Ok(keypoints::scene(&overlay, outcome, options)),
        View::Count => Ok(count::scene(&overlay, &outcome.round_one, options)),
        View::Patches if !overlay.matches.is_empty() => patches::scene(&overlay, options),
        View::Blend | View::Checker if !overlay.matches.is_empty() => {
            Ok(aligned::scene(&overlay, model.and_then(Model::plane).ok_or(refusal)?, view, options))
        }
        View::Epipolar if !overlay.matches.is_empty() => match model {
            Some(Model::Fundamental(geometry)) => epipolar::scene(&overlay, geometry, options),
            _ => Err(refusal),
        },
        _ => overlay.scene(options.rejected.then(|| rejected(outcome)).as_deref(), options),
    }
}

/// The tentative matches that the model rejects: all of them, if there is no match.
fn rejected(outcome: &Outcome) -> Vec<Match> {
    let round = &outcome.round_one;
    let rejected =
        round.matches.iter().filter(|tentative| tentative.rejected || outcome.matches().is_empty());
    rejected
        .filter_map(|tentative| {
            let (a, b) = (round.keypoints_a.get(tentative.a)?, round.keypoints_b.get(tentative.b)?);
            let b_from_a = b.frame * a.frame.inverse();
            Some(Match { a: a.position, b: b.position, confidence: tentative.probability, b_from_a })
        })
        .collect()
}
