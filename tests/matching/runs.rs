//! Runs the matcher, and reads what it says.

use image::GrayImage;
use tiepoint::geometry::Homography;
use tiepoint::pipeline::{Effort, Found, Reason};
use tiepoint::{Options, Outcome, Verdict, match_photos};

use crate::scenes::photo;

pub fn run(a: &GrayImage, b: &GrayImage) -> Outcome {
    match_photos(&photo(a), &photo(b), &Options::default())
}

pub fn run_at(effort: Effort, a: &GrayImage, b: &GrayImage) -> Outcome {
    match_photos(&photo(a), &photo(b), &Options { effort, ..Options::default() })
}

#[track_caller]
pub fn found(outcome: &Outcome) -> &Found {
    match &outcome.verdict {
        Verdict::Match(found) => found,
        Verdict::NoMatch(reason) => panic!("no match: {reason}"),
    }
}

#[track_caller]
pub fn reason(outcome: &Outcome) -> Reason {
    match &outcome.verdict {
        Verdict::Match(found) => {
            panic!("{} matches, step {:?}, {:?}", found.matches.len(), found.step, found.model)
        }
        Verdict::NoMatch(reason) => *reason,
    }
}

/// The largest distance between the outcome's plane and the truth, where the matches are.
#[track_caller]
pub fn error(outcome: &Outcome, truth: &Homography) -> f64 {
    let map = found(outcome).model.as_ref().and_then(|model| model.plane()).expect("a plane");
    outcome.matches().iter().map(|one| map.apply(one.a).distance(truth.apply(one.a))).fold(0.0, f64::max)
}
