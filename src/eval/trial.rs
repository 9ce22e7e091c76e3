//! Holds one pair's matches against the truth, and draws the result.

use super::case::Case;
use super::keypoints::Repeated;
use super::measures::{Accuracy, Figures, Inliers, corner_error, match_errors, within};
use super::results::Score;
use super::scaled::{Scaled, rescaled};
use crate::geometry::Homography;
use crate::photo::Photo;
use crate::pipeline::RoundOne;
use crate::render::{self, Overlay, RenderError, Subject};
use crate::types::{Linear, Match, Point, Size};

/// Another reading of the truth fits far better with this many times the correct matches.
const FAR_BETTER: usize = 5;

/// A scored pair, with what it takes to draw it.
#[derive(Clone, Debug)]
pub struct Trial {
    /// The measures.
    pub score: Score,
    photos: [Photo; 2],
    matches: Vec<[Point; 2]>,
    right: Vec<bool>,
}

/// What a matcher says about a pair, in the pixels of the scaled photos.
pub(super) struct Answer {
    pub photos: [Scaled; 2],
    pub matches: Vec<[Point; 2]>,
    pub b_from_a: Option<Homography>,
    /// Round 1, and the largest matching of its graph.
    pub round_one: Option<(RoundOne, Vec<[Point; 2]>)>,
    pub milliseconds: Option<f64>,
    pub failure: Option<String>,
}

pub(super) fn points(round: &RoundOne) -> Vec<[Point; 2]> {
    round.matches.iter().map(|one| round.ends(one)).map(|(a, b)| [a.position, b.position]).collect()
}

impl Answer {
    pub fn judged(self, case: &Case, original_truth: &Homography, threshold: f64) -> Trial {
        let (truth, sizes) = (rescaled(original_truth, &self.photos), self.sizes());
        let repeated = (self.round_one.as_ref()).map(|(round, _)| {
            Repeated::new([&round.keypoints_a, &round.keypoints_b], sizes, &truth, threshold)
        });
        let accuracy = |matches: &[[Point; 2]], radius: f64| {
            let errors = match_errors(&truth, matches);
            let correct = matches.iter().zip(&errors).filter(|(_, error)| **error <= threshold);
            let correct: Vec<Point> = correct.map(|([a, _], _)| *a).collect();
            let recall = repeated.as_ref().map(|repeated| repeated.recall(&correct, radius));
            Accuracy { recall, ..Accuracy::new(&errors, threshold) }
        };
        let figures = Figures {
            corner_error: corner_error(self.b_from_a.as_ref(), &truth, sizes[0]),
            // Round 2 picks its own points, so a keypoint counts as found if a match starts near it.
            last: accuracy(&self.matches, threshold),
            round_one: self.round_one.as_ref().map(|(round, _)| accuracy(&points(round), 0.0)),
            repeatability: repeated.as_ref().map(|repeated| repeated.repeatability),
            inliers: self.round_one.as_ref().map(|(round, largest)| Inliers {
                by_increments: round.count_by_increments as f64,
                by_order: round.count_by_order as f64,
                by_truth: within(&match_errors(&truth, largest), threshold) as f64,
            }),
            milliseconds: self.milliseconds,
        };
        let warning = self.misread_truth(case, original_truth, threshold).or_else(|| self.strays(case));
        let no_fit = || "no homography fits the matches".to_owned();
        let (failure, b_from_a) =
            (figures.corner_error.is_infinite().then(|| self.failure.unwrap_or_else(no_fit)), self.b_from_a);
        Trial {
            score: Score { case: case.clone(), figures, b_from_a, failure, warning },
            right: match_errors(&truth, &self.matches).iter().map(|&error| error <= threshold).collect(),
            photos: self.photos.map(|scaled| scaled.photo),
            matches: self.matches,
        }
    }

    fn sizes(&self) -> [Size; 2] {
        self.photos.each_ref().map(|scaled| scaled.photo.size())
    }

    /// Says so if the truth fits far better when it is read another way.
    fn misread_truth(&self, case: &Case, truth: &Homography, threshold: f64) -> Option<String> {
        let correct =
            |map: &Homography| within(&match_errors(&rescaled(map, &self.photos), &self.matches), threshold);
        let readings = [
            (truth.inverse(), "inverted", "it should map A to B"),
            (Some(Homography(truth.0.transpose())), "transposed", "it should multiply the column (x, y, 1)"),
        ];
        let as_given = correct(truth);
        readings.into_iter().find_map(|(map, how, rule)| {
            let count = Some(correct(&map?)).filter(|&count| count >= FAR_BETTER * as_given.max(1))?;
            Some(format!(
                "{}: fits far better {how}, with {count} correct matches against {as_given}; {rule}, and was scored as it is",
                case.truth.display()
            ))
        })
    }

    /// Says so if many matches are off the photos, as those are that come in other pixels or another order.
    fn strays(&self, case: &Case) -> Option<String> {
        let ([size_a, size_b], all) = (self.sizes(), self.matches.len());
        let strays =
            self.matches.iter().filter(|&&[a, b]| !size_a.contains(a) || !size_b.contains(b)).count();
        (20 * strays > all).then(|| {
            format!(
                "{}: {strays} of {all} matches lie off the photos; give x1 y1 x2 y2 in original pixels",
                case.name
            )
        })
    }
}

impl Trial {
    /// The pair with its right matches in solid blue and its wrong ones in dashed orange, as a file's bytes.
    pub fn overlay(&self, options: &render::Options) -> Result<Vec<u8>, RenderError> {
        let Score { case, figures, failure, .. } = &self.score;
        let names = [&case.a, &case.b].map(|path| path.file_name().unwrap_or_default().to_string_lossy());
        let subjects = [0, 1].map(|side| Subject::new(&self.photos[side], &names[side]));
        let result =
            failure.clone().unwrap_or_else(|| format!("corner error {:.2} px", figures.corner_error));
        let caption = format!("{} · {result}", case.name);
        let local = |a| self.score.b_from_a.map_or(Linear::IDENTITY, |map| map.local_map(a));
        let drawn = |&[a, b]: &[Point; 2]| Match { a, b, confidence: 1.0, b_from_a: local(a) };
        let matches: Vec<Match> = self.matches.iter().map(drawn).collect();
        Overlay { right: Some(&self.right), ..Overlay::new(subjects, &matches, &caption) }.render(options)
    }
}
