//! What a user should know before trusting a match.

use std::fmt;

use serde::{Deserialize, Serialize};

/// Something to beware of. `Display` says it in words.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "code", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Warning {
    /// A plane was asked for, but the scene has depth.
    Parallax(Parallax),
    /// The matches leave the model uncertain far from them.
    Extrapolation {
        /// The expected error at the far edge of the shared area, in pixels.
        distance: f64,
    },
    /// A warped photo was asked for, but there is no match to warp it by.
    WarpNotWritten,
}

/// How much of a scene lies off the fitted plane. `Display` says it in words.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Parallax {
    /// The share of the scene's verified matches, from 0 to 1, that the plane misplaces.
    pub share: f64,
    /// The median distance by which it misplaces them, in pixels of B.
    pub distance: f64,
}

impl fmt::Display for Parallax {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { share, distance } = self;
        write!(f, "parallax leaves {:.0}% of the matches about {distance:.0} px off the plane", share * 100.0)
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Parallax(parallax) => write!(f, "a poor fit: {parallax}"),
            Self::Extrapolation { distance } => {
                write!(f, "far from the matches, the model may be about {distance:.0} px off")
            }
            Self::WarpNotWritten => f.write_str("the warped photo is not written, as there is no match"),
        }
    }
}
