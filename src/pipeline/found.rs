//! Describes an answer: how well its model is known, what it covers, and what to beware of.

use super::answer::Answer;
use super::extent;
use super::outcome::{ExpectedError, Found, MainPlane};
use super::warning::{Parallax, Warning};
use crate::appearance::Step;
use crate::geometry::{Homography, Jackknife, Mapping, Model, VisiblePlane};
use crate::types::{Size, median};

/// A plane is a poor fit if it visibly misses more than this share of the scene.
const TOLERATED: f64 = 0.15;

/// `answer` leads from A to B, whose sizes are given.
pub(super) fn describe(answer: Answer, sizes: [Size; 2], step: Step) -> Found {
    let visible = sizes[1].visible_miss();
    let (expected_error, (coverage, overlap)) = rayon::join(
        || expected_error(&answer, sizes),
        || {
            (
                extent::coverage(&answer.matches, sizes),
                extent::overlap(answer.model.as_ref(), &answer.matches, sizes),
            )
        },
    );
    let Answer { model, matches, measurement, evidence, confirming, .. } = answer;
    let main_plane = |matrix: Homography| {
        let on_it = matches.iter().filter(|one| matrix.apply(one.a).distance(one.b) <= visible).count();
        MainPlane { matrix, share: on_it as f64 / matches.len() as f64 }
    };
    let parallax = model.as_ref().and_then(Model::plane).and_then(|map| {
        let misses =
            answer.scene.iter().map(|&[a, b]| map.apply(a).distance(b)).filter(|&miss| miss > visible);
        let share = misses.clone().count() as f64 / answer.scene.len() as f64;
        (share > TOLERATED).then_some(Warning::Parallax(Parallax { share, distance: median(misses)? }))
    });
    let extrapolation = expected_error.filter(|error| error.at_edge > visible);
    Found {
        model,
        plane: answer.plane.map(main_plane),
        measurement,
        residual: model.and_then(|model| median(matches.iter().map(|one| model.residual(one.a, one.b)))),
        expected_error,
        coverage,
        overlap,
        mirrored: median(matches.iter().map(|one| one.b_from_a.determinant())).is_some_and(|area| area < 0.0),
        warnings: parallax
            .into_iter()
            .chain(extrapolation.map(|error| Warning::Extrapolation { distance: error.at_edge }))
            .collect(),
        matches,
        evidence,
        confirming,
        step,
    }
}

fn expected_error(answer: &Answer, sizes: [Size; 2]) -> Option<ExpectedError> {
    let (model, pairs) = (answer.freest?, &answer.pairs);
    let jackknife = Jackknife::new(model, pairs);
    let at_pairs =
        || pairs.iter().step_by(pairs.len() / 50 + 1).map(|pair| jackknife.error_at(pair.a, pair.b));
    let at_edge = model.plane().zip(pairs.first()).map_or(0.0, |(map, seen)| {
        let plane = VisiblePlane::new(*map, seen.a);
        let points = sizes[0].grid().step_by(7).chain(sizes[0].corners());
        let shared =
            points.filter_map(|a| Some((a, plane.predict(a)?.b))).filter(|&(_, b)| sizes[1].contains(b));
        shared.map(|(a, b)| jackknife.error_at(a, b)).fold(0.0, f64::max)
    });
    let error =
        ExpectedError { at_matches: median(at_pairs())?, at_edge: at_pairs().fold(at_edge, f64::max) };
    (error.at_matches + error.at_edge).is_finite().then_some(error)
}
