//! What matching two photos returns.

use std::fmt;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::warning::Warning;
use crate::appearance::{RoundOne, Step};
use crate::geometry::{Homography, Model};
use crate::stopwatch::Stage;
use crate::types::{Match, Measurement, Side, Size};

/// The result for one pair. All coordinates are pixels of the upright originals.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Outcome {
    /// The size of A.
    pub size_a: Size,
    /// The size of B.
    pub size_b: Size,
    /// The answer.
    pub verdict: Verdict,
    /// If the answer is [`Reason::Ambiguous`], the models that fit, the strongest first.
    pub rivals: Vec<Rival>,
    /// The matching by appearance alone, from the step that came closest to a match.
    pub round_one: RoundOne,
    /// Where the time went, by stage, in the order that the stages first ran.
    pub timings: Vec<(Stage, Duration)>,
}

impl Outcome {
    /// The matches, or none if the photos do not match.
    pub fn matches(&self) -> &[Match] {
        self.found().map_or(&[], |found| &found.matches)
    }

    /// The model, if the photos match and one was asked for.
    pub fn model(&self) -> Option<&Model> {
        self.found()?.model.as_ref()
    }

    /// The matches with all that is known of them, if the photos match.
    pub fn found(&self) -> Option<&Found> {
        match &self.verdict {
            Verdict::Match(found) => Some(found),
            Verdict::NoMatch(_) => None,
        }
    }

    /// What to beware of in the match.
    pub fn warnings(&self) -> &[Warning] {
        self.found().map_or(&[], |found| &found.warnings)
    }
}

/// Whether two photos show the same thing.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[expect(clippy::large_enum_variant, reason = "there is one for each pair")]
pub enum Verdict {
    /// They do.
    Match(Found),
    /// They do not, or it cannot be told how.
    NoMatch(Reason),
}

/// The matches of two photos that show the same thing.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Found {
    /// The relation between the photos; `None` if no model was asked for.
    pub model: Option<Model>,
    /// The largest plane of the scene, if the model is not a plane itself.
    pub plane: Option<MainPlane>,
    /// One-to-one matches, most confident first. Never empty.
    pub matches: Vec<Match>,
    /// How their positions were measured.
    pub measurement: Measurement,
    /// How far off the model may be.
    pub expected_error: Option<ExpectedError>,
    /// The median of [`Model::residual`] over the matches, in pixels.
    pub residual: Option<f64>,
    /// The share of A and of B, from 0 to 1, that has matches nearby.
    pub coverage: [f64; 2],
    /// The share of A and of B that the other photo shows too.
    pub overlap: [f64; 2],
    /// −log₁₀ of the probability that chance would confirm the match so well.
    pub evidence: f64,
    /// The number of keypoints that confirm its plane, by guided matching.
    pub confirming: usize,
    /// The step that found the match.
    pub step: Step,
    /// Whether B is a mirror image of A.
    pub mirrored: bool,
    /// What to beware of.
    pub warnings: Vec<Warning>,
}

/// The largest plane of a 3-D scene.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct MainPlane {
    /// Its map from A to B.
    pub matrix: Homography,
    /// The share of the matches, from 0 to 1, that lie on it.
    pub share: f64,
}

/// The standard error of a model, in the pixels of [`Model::residual`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct ExpectedError {
    /// The median over the matches.
    pub at_matches: f64,
    /// The largest over the area that both photos show.
    pub at_edge: f64,
}

/// One of several ways in which two photos fit.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rival {
    /// The relation between the photos.
    pub model: Model,
    /// −log₁₀ of the probability that chance would confirm it so well.
    pub evidence: f64,
}

/// Why there is no match. `Display` says it in words.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "code", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Reason {
    /// A photo is too small, or too plain, to give enough keypoints.
    TooFewKeypoints {
        /// The photo.
        side: Side,
        /// The keypoints that it gave.
        keypoints: usize,
    },
    /// No more matches agree than chance would give.
    Chance,
    /// Only a layer in front of the scene agrees, such as a watermark, a timestamp, dust or a frame.
    OverlayOnly,
    /// A repeating pattern fits in more than one way.
    Ambiguous,
    /// A fundamental matrix was asked for, but one plane explains every match.
    NoParallax,
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::TooFewKeypoints { side, keypoints } => {
                write!(f, "photo {side:?} has too little detail (keypoints: {keypoints})")
            }
            Self::Chance => f.write_str("no more matches agree than chance would give"),
            Self::OverlayOnly => f.write_str("the photos share only a watermark, a timestamp, dust or a frame"),
            Self::Ambiguous => f.write_str("a repeating pattern fits in more than one way"),
            Self::NoParallax => f.write_str(
                "one plane explains every match, so there is no fundamental matrix to find; ask for a homography",
            ),
        }
    }
}
