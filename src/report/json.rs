//! The JSON report.

use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::geometry::{Homography, Model};
use crate::pipeline::{ExpectedError, Found, MainPlane, Outcome, Reason, Rival, Step, Verdict, Warning};
use crate::types::{Linear, Measurement, Point, Size};

/// The version of the report's layout.
const FORMAT: u32 = 1;

/// The result for one pair, as it is written. docs/matching.md describes each key.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Report {
    /// The version of this layout.
    pub format: u32,
    /// Whether the photos match.
    pub matched: bool,
    /// Why they do not.
    pub reason: Option<Reason>,
    /// The models that fit, if the reason is that several do.
    #[serde(default)]
    pub rivals: Vec<Rival>,
    /// The two photos.
    pub images: Both<Image>,
    /// The relation between them.
    pub model: Option<Model>,
    /// The largest plane, if the model is not one.
    pub plane: Option<MainPlane>,
    /// Where a plane puts A in B.
    pub placement: Option<Placement>,
    /// −log₁₀ of the probability that chance would confirm the match so well.
    pub evidence: Option<f64>,
    /// The step that found the match.
    pub step: Option<Step>,
    /// Whether B is a mirror image of A.
    pub mirrored: bool,
    /// The median distance of the matches from the model, in pixels.
    pub residual: Option<f64>,
    /// How far off the model may be, in pixels.
    pub expected_error: Option<ExpectedError>,
    /// The share of each photo that has matches nearby.
    pub coverage: Option<Both<f64>>,
    /// The share of each photo that the other shows too.
    pub overlap: Option<Both<f64>>,
    /// What to beware of.
    #[serde(default)]
    pub warnings: Vec<ReportedWarning>,
    /// What each stage kept.
    pub counts: Counts,
    /// Milliseconds by stage, on request.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub timings: Option<Vec<(String, f64)>>,
    /// The matches, most confident first.
    pub matches: Vec<ReportedMatch>,
}

/// One value for each photo.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Both<T> {
    /// For A.
    pub a: T,
    /// For B.
    pub b: T,
}

/// A photo's name and upright size.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Image {
    /// The path as it was given, with U+FFFD for any bytes that are not UTF-8.
    pub path: String,
    /// In pixels.
    pub width: u32,
    /// In pixels.
    pub height: u32,
}

/// Where a plane puts A in B.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Placement {
    /// A's corners in B, clockwise from the top left; `None` for one beyond the plane's horizon.
    pub corners: [Option<Point>; 4],
    /// How many times larger B shows things, in the middle of the matches.
    pub scale: f64,
    /// How far B is turned clockwise there, in degrees, after A is flipped left to right if mirrored.
    pub rotation: f64,
}

/// What each stage kept.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Counts {
    /// The keypoints of each photo.
    pub keypoints: Both<usize>,
    /// Round 1's right matches, estimated from the increments of the flow's cost.
    pub by_increments: usize,
    /// The same, estimated from spatial order.
    pub by_order: usize,
    /// The matches that round 1 took.
    pub tentative: usize,
    /// Those of them that fit the model.
    pub verified: usize,
    /// The keypoints that confirm the winning plane, by guided matching.
    pub confirming: Option<usize>,
    /// The final matches.
    pub matches: usize,
}

/// A match, rounded to a ten-thousandth.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct ReportedMatch {
    /// The point in A.
    pub a: Point,
    /// The point in B.
    pub b: Point,
    /// The probability that it is right.
    pub confidence: f64,
    /// Its distance from the model, in pixels.
    pub residual: Option<f64>,
    /// How its position was measured.
    pub measured: Option<Measurement>,
}

/// A warning, with the words that the terminal shows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ReportedWarning {
    /// Its code and figures.
    #[serde(flatten)]
    pub warning: Warning,
    /// The same in words.
    pub message: String,
}

impl From<Warning> for ReportedWarning {
    fn from(warning: Warning) -> Self {
        Self { warning, message: warning.to_string() }
    }
}

fn rounded(value: f64) -> f64 {
    (value * 1e4).round() / 1e4
}

impl Placement {
    pub(super) fn of(map: &Homography, found: &Found, size_a: Size) -> Self {
        let sum = found.matches.iter().fold(Point::default(), |sum, one| sum + one.a);
        let local = map.local_map(sum * (found.matches.len() as f64).recip());
        let handedness = local.determinant().signum();
        let in_view = |corner: &Point| map.local_map(*corner).determinant() * handedness > 0.0;
        Self {
            corners: size_a
                .corners()
                .map(|corner| Some(corner).filter(in_view).map(|corner| map.apply(corner))),
            scale: local.scale(),
            rotation: (local * Linear::stretch(handedness, 1.0)).angle().to_degrees(),
        }
    }
}

impl Report {
    /// The report on an outcome, without timings.
    pub fn new(outcome: &Outcome, path_a: &Path, path_b: &Path) -> Self {
        let (found, reason) = match &outcome.verdict {
            Verdict::Match(found) => (Some(found), None),
            Verdict::NoMatch(reason) => (None, Some(*reason)),
        };
        let image = |path: &Path, Size { width, height }| Image {
            path: path.to_string_lossy().into_owned(),
            width,
            height,
        };
        let both = |[a, b]: [f64; 2]| Both { a: rounded(a), b: rounded(b) };
        let point = |point: Point| Point::new(rounded(point.x), rounded(point.y));
        let (model, round) = (outcome.model().copied(), &outcome.round_one);
        let matches = outcome.matches().iter().map(|one| ReportedMatch {
            a: point(one.a),
            b: point(one.b),
            confidence: rounded(one.confidence),
            residual: model.map(|model| rounded(model.residual(one.a, one.b))),
            measured: found.map(|found| found.measurement),
        });
        Self {
            format: FORMAT,
            matched: found.is_some(),
            reason,
            rivals: outcome
                .rivals
                .iter()
                .map(|&rival| Rival { evidence: rounded(rival.evidence), ..rival })
                .collect(),
            images: Both { a: image(path_a, outcome.size_a), b: image(path_b, outcome.size_b) },
            model,
            plane: found
                .and_then(|found| found.plane)
                .map(|plane| MainPlane { share: rounded(plane.share), ..plane }),
            placement: found
                .and_then(|found| Some(Placement::of(found.model?.plane()?, found, outcome.size_a))),
            evidence: found.map(|found| rounded(found.evidence)),
            step: found.map(|found| found.step),
            mirrored: found.is_some_and(|found| found.mirrored),
            residual: found.and_then(|found| found.residual).map(rounded),
            expected_error: found.and_then(|found| found.expected_error).map(|error| ExpectedError {
                at_matches: rounded(error.at_matches),
                at_edge: rounded(error.at_edge),
            }),
            coverage: found.map(|found| both(found.coverage)),
            overlap: found.map(|found| both(found.overlap)),
            warnings: outcome.warnings().iter().map(|&warning| warning.into()).collect(),
            counts: Counts {
                keypoints: Both { a: round.keypoints_a.len(), b: round.keypoints_b.len() },
                by_increments: round.count_by_increments,
                by_order: round.count_by_order,
                tentative: round.matches.len(),
                verified: round.matches.iter().filter(|one| !one.rejected).count(),
                confirming: found.map(|found| found.confirming),
                matches: outcome.matches().len(),
            },
            timings: None,
            matches: matches.collect(),
        }
    }

    /// The report with the outcome's timings, which differ from run to run.
    pub fn with_timings(self, outcome: &Outcome) -> Self {
        let laps = outcome
            .timings
            .iter()
            .map(|(stage, time)| (stage.to_string(), rounded(1e3 * time.as_secs_f64())));
        Self { timings: Some(laps.collect()), ..self }
    }

    /// One line of JSON.
    pub fn to_json(&self) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(1000 + 100 * self.matches.len());
        // Writing to memory fails only on maps with keys that are not text, and a report has none.
        let _ = serde_json::to_writer(&mut bytes, self);
        bytes.push(b'\n');
        bytes
    }
}
