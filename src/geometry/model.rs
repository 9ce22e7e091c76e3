//! The fitted relation between two photos.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::affine::Affine;
use super::estimator::{Estimator, Frames, Relation};
use super::fundamental::Epipolar;
use super::homography::Projective;
use super::matrix::{Fundamental, Homography};
use super::pair::{Pair, TOLERANCE};
use super::similarity::Similarity;
use crate::types::Point;

/// The kinds of model that can be fitted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ModelKind {
    /// A shift, a turn and a zoom.
    Similarity,
    /// A map that keeps parallel lines parallel.
    Affine,
    /// A plane from two viewpoints, or any scene from one.
    Homography,
    /// Any rigid scene from two viewpoints.
    Fundamental,
}

impl ModelKind {
    /// The fewest pairs that fix a model of this kind.
    pub fn sample_size(self) -> usize {
        match self {
            Self::Similarity => Similarity::SAMPLE_SIZE,
            Self::Affine => Affine::SAMPLE_SIZE,
            Self::Homography => Projective::SAMPLE_SIZE,
            Self::Fundamental => Epipolar::SAMPLE_SIZE,
        }
    }
}

impl fmt::Display for ModelKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Similarity => "similarity",
            Self::Affine => "affine",
            Self::Homography => "homography",
            Self::Fundamental => "fundamental",
        })
    }
}

/// A model with its matrix. The three kinds of plane map A to B.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", content = "matrix", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Model {
    /// A shift, a turn and a zoom.
    Similarity(Homography),
    /// A map that keeps parallel lines parallel.
    Affine(Homography),
    /// A plane from two viewpoints, or any scene from one.
    Homography(Homography),
    /// Any rigid scene from two viewpoints.
    Fundamental(Fundamental),
}

impl Model {
    /// The model's kind.
    pub fn kind(&self) -> ModelKind {
        match self {
            Self::Similarity(_) => ModelKind::Similarity,
            Self::Affine(_) => ModelKind::Affine,
            Self::Homography(_) => ModelKind::Homography,
            Self::Fundamental(_) => ModelKind::Fundamental,
        }
    }

    /// The map from A to B, if the model is a plane.
    pub fn plane(&self) -> Option<&Homography> {
        match self {
            Self::Similarity(map) | Self::Affine(map) | Self::Homography(map) => Some(map),
            Self::Fundamental(_) => None,
        }
    }

    /// How far a match is from the model, in pixels: in B for a plane, else Sampson's distance.
    pub fn residual(&self, a: Point, b: Point) -> f64 {
        match self {
            Self::Similarity(map) | Self::Affine(map) | Self::Homography(map) => map.apply(a).distance(b),
            Self::Fundamental(geometry) => geometry.distance(a, b),
        }
    }

    /// The pair's squared distance from the model, over its variance.
    #[inline]
    pub fn misfit(&self, pair: &Pair) -> f64 {
        match self {
            Self::Similarity(map) | Self::Affine(map) | Self::Homography(map) => map.misfit(pair),
            Self::Fundamental(geometry) => geometry.misfit(pair),
        }
    }

    /// Whether the pair's turn and zoom are what the model expects there.
    #[inline]
    pub(crate) fn agrees_with_frame(&self, pair: &Pair) -> bool {
        match self {
            Self::Similarity(map) | Self::Affine(map) | Self::Homography(map) => map.agrees_with_frame(pair),
            Self::Fundamental(geometry) => geometry.agrees_with_frame(pair),
        }
    }

    /// Whether the pair fits in position, turn and zoom.
    pub fn accepts(&self, pair: &Pair) -> bool {
        self.misfit(pair) < TOLERANCE && self.agrees_with_frame(pair)
    }

    /// The nearby model of the same kind that fits best, after `steps` steps of Gauss–Newton.
    /// Pairs count for less as they fit worse, and wrong ones not at all.
    pub fn refined(&self, pairs: &[Pair], steps: usize) -> Self {
        let frames = Frames::Known;
        match *self {
            Self::Similarity(map) => Self::Similarity(Similarity::refined(map, pairs, frames, steps)),
            Self::Affine(map) => Self::Affine(Affine::refined(map, pairs, frames, steps)),
            Self::Homography(map) => Self::Homography(Projective::refined(map, pairs, frames, steps)),
            Self::Fundamental(matrix) => Self::Fundamental(Epipolar::refined(matrix, pairs, frames, steps)),
        }
    }

    /// The same relation from B to A.
    pub(crate) fn swapped(&self) -> Self {
        let back = |map: &Homography| {
            map.inverse().map_or(*map, |Homography(matrix)| Homography(matrix / matrix[(2, 2)]))
        };
        match self {
            Self::Similarity(map) => Self::Similarity(back(map)),
            Self::Affine(map) => Self::Affine(back(map)),
            Self::Homography(map) => Self::Homography(back(map)),
            Self::Fundamental(geometry) => Self::Fundamental(Fundamental(geometry.0.transpose())),
        }
    }
}
