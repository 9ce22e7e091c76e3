//! The stages in order.

mod answer;
mod extent;
mod found;
mod outcome;
mod schedule;
mod search;
mod tentative;
mod warning;

use std::path::Path;

pub use outcome::{ExpectedError, Found, MainPlane, Outcome, Reason, Rival, Verdict};
pub use warning::{Parallax, Warning};

pub use crate::appearance::{Prepared, RoundOne, Step, Tentative};
pub use crate::options::{Count, Effort, InvalidCount, ModelChoice, Options};
use crate::photo::{Photo, PhotoError, ReadOptions};
use crate::refine::Views;
pub use crate::stopwatch::Stage;
use crate::stopwatch::Stopwatch;
use crate::types::Side;
use crate::verify::{Assessment, ENOUGH, Selection};
use answer::Answer;
use search::Search;

/// With fewer keypoints, a photo is said to have too little detail.
const FEWEST_KEYPOINTS: usize = 12;

/// Matches two image files.
pub fn match_files(
    a: impl AsRef<Path>,
    b: impl AsRef<Path>,
    options: &Options,
) -> Result<Outcome, PhotoError> {
    let open = |path: &Path| Photo::open(path, &ReadOptions::default());
    let (a, b) = (a.as_ref(), b.as_ref());
    Ok(match_with(|| open(a), || open(b), options)?.0)
}

/// Matches two photos in memory.
pub fn match_photos(a: &Photo, b: &Photo, options: &Options) -> Outcome {
    let Ok((outcome, _)) =
        match_with::<std::convert::Infallible>(|| Ok(a.clone()), || Ok(b.clone()), options);
    outcome
}

/// Matches the photos that two functions load, and returns them too. Both are loaded at once, and work
/// on one starts while the other is still loading.
pub fn match_with<E: Send>(
    a: impl FnOnce() -> Result<Photo, E> + Send,
    b: impl FnOnce() -> Result<Photo, E> + Send,
    options: &Options,
) -> Result<(Outcome, [Prepared; 2]), E> {
    let mut watch = Stopwatch::start();
    let prepare = |photo: Result<Photo, E>, watch: &mut Stopwatch| {
        watch.lap(Stage::Decode);
        photo.map(|photo| Prepared::timed(photo, options, watch))
    };
    let (a, b) = watch.both(|watch| prepare(a(), watch), |watch| prepare(b(), watch));
    let (a, b) = (a?, b?);
    Ok((run(&a, &b, options, watch), [a, b]))
}

/// Matches two photos whose features are known.
pub fn match_prepared(a: &Prepared, b: &Prepared, options: &Options) -> Outcome {
    run(a, b, options, Stopwatch::start())
}

fn run(a: &Prepared, b: &Prepared, options: &Options, mut watch: Stopwatch) -> Outcome {
    // The photos are searched in an order of their own, so that swapping them cannot change the verdict.
    let is_swapped = b.precedes(a);
    let mut decision =
        decide(if is_swapped { [b, a] } else { [a, b] }, is_swapped, Vec::new(), options, &mut watch);
    if is_swapped {
        decision = decision.swapped();
    }
    let Decision { answer, rivals, round_one, step } = decision;
    let sizes = [a, b].map(|one| one.photo().size());
    let too_plain = [(Side::A, a), (Side::B, b)]
        .map(|(side, photo)| (side, photo.features().keypoints().len()))
        .into_iter()
        .find(|&(_, keypoints)| keypoints < FEWEST_KEYPOINTS)
        .map(|(side, keypoints)| Reason::TooFewKeypoints { side, keypoints });
    let verdict = match answer {
        Ok(answer) => Verdict::Match(found::describe(answer, sizes, step)),
        Err(reason) => Verdict::NoMatch(too_plain.unwrap_or(reason)),
    };
    watch.lap(Stage::Alignment);
    Outcome { size_a: sizes[0], size_b: sizes[1], verdict, rivals, round_one, timings: watch.laps }
}

/// What a search comes to.
struct Decision {
    answer: Result<Answer, Reason>,
    rivals: Vec<Rival>,
    round_one: RoundOne,
    step: Step,
}

impl Decision {
    fn swapped(mut self) -> Self {
        self.rivals.iter_mut().for_each(|rival| rival.model = rival.model.swapped());
        Self { answer: self.answer.map(Answer::swapped), round_one: self.round_one.swapped(), ..self }
    }
}

/// `removed` are the layers that have been taken out of the photos.
fn decide(
    photos: [&Prepared; 2],
    is_swapped: bool,
    mut removed: Vec<Assessment>,
    options: &Options,
    watch: &mut Stopwatch,
) -> Decision {
    let search = Search::run(photos, &removed, options, watch);
    if let Some((assessment, layer)) = search.layer() {
        let without = |side: Side, watch: &mut Stopwatch| {
            photos[side as usize].without(|point| layer.covers(side, point), options, watch)
        };
        let (a, b) = watch.both(|watch| without(Side::A, watch), |watch| without(Side::B, watch));
        let assessment = assessment.clone();
        removed.push(assessment);
        return decide([&a, &b], is_swapped, removed, options, watch);
    }

    let (pool, mut rivals) = (&search.pool, Vec::new());
    let round = search.closest_round();
    let answer = match &search.selection {
        Selection::Winner(winner) => {
            let views = Views { a: photos[0].measured_view(), b: photos[1].measured_view() };
            Answer::new(views, pool, *winner, round, is_swapped, options)
        }
        _ if removed.iter().any(|layer| layer.is_stationary || layer.evidence > ENOUGH) => {
            Err(Reason::OverlayOnly)
        }
        Selection::Ambiguous(indices) => {
            let rival = |&index: &usize| Rival {
                model: pool[index].hypothesis.model,
                evidence: pool[index].evidence,
            };
            rivals.extend(indices.iter().map(rival));
            Err(Reason::Ambiguous)
        }
        Selection::Chance => Err(Reason::Chance),
    };
    let mut round_one = round.matching.clone();
    for (one, pair) in round_one.matches.iter_mut().zip(&round.pairs) {
        one.rejected =
            !answer.as_ref().is_ok_and(|answer| answer.model.is_none_or(|model| model.accepts(pair)));
    }
    Decision { answer, rivals, round_one, step: round.step }
}
