//! What a caller may choose. The defaults need no tuning.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::candidates::Candidates;

/// How two photos are matched.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Options {
    /// The relation to look for.
    pub model: ModelChoice,
    /// How hard to try when the first step finds nothing.
    pub effort: Effort,
    /// How many matches round 1 takes.
    pub count: Count,
    /// How near descriptors are found.
    pub candidates: Candidates,
    /// The most keypoints in each photo, in the first step. Later steps take a multiple.
    pub keypoints: usize,
    /// The longest side of the working image, in pixels. Results are in original pixels regardless.
    pub max_size: u32,
    /// Seeds the choice of a plane among the final matches. The search does not use it.
    pub seed: u64,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            model: ModelChoice::Auto,
            effort: Effort::Normal,
            count: Count::Auto,
            candidates: Candidates::Auto,
            keypoints: 2000,
            max_size: 1600,
            seed: 0,
        }
    }
}

/// The relation to look for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[non_exhaustive]
pub enum ModelChoice {
    /// The simplest plane that explains the scene, as a homography; else a fundamental matrix.
    #[default]
    Auto,
    /// A plane from two viewpoints, or any scene from one.
    Homography,
    /// A map that keeps parallel lines parallel.
    Affine,
    /// A shift, a turn and a zoom.
    Similarity,
    /// Any rigid scene from two viewpoints.
    Fundamental,
    /// No model: the matches by appearance are the answer.
    None,
}

/// How hard to try when the first step finds nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum Effort {
    /// The first step only.
    Fast,
    /// Also mirror images, zoom, steep views, small crops and other light.
    #[default]
    Normal,
    /// All of these again with more keypoints.
    Thorough,
}

/// How many matches round 1 takes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Count {
    /// The larger estimate if geometry follows, else the estimate from the increments.
    #[default]
    Auto,
    /// The estimate from spatial order.
    Order,
    /// The estimate from the increments of the flow's cost.
    Increments,
    /// This many, if there are as many.
    Exactly(usize),
}

/// Text that names no [`Count`].
#[derive(Clone, Copy, Debug, thiserror::Error)]
#[error("expected auto, order, increments or a positive whole number")]
pub struct InvalidCount;

impl FromStr for Count {
    type Err = InvalidCount;

    fn from_str(text: &str) -> Result<Self, InvalidCount> {
        match text {
            "auto" => Ok(Self::Auto),
            "order" => Ok(Self::Order),
            "increments" => Ok(Self::Increments),
            _ => text.parse().ok().filter(|&count| count > 0).map(Self::Exactly).ok_or(InvalidCount),
        }
    }
}

impl fmt::Display for Count {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Auto => f.write_str("auto"),
            Self::Order => f.write_str("order"),
            Self::Increments => f.write_str("increments"),
            Self::Exactly(count) => count.fmt(f),
        }
    }
}
