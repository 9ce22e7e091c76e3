//! Models that relate two photos, how they are fitted, and whether chance explains them.
//!
//! A [`Search`] takes tentative [`Pair`]s, best first, and returns a [`Fit`] of any [`ModelKind`] by RANSAC.

mod affine;
mod chance;
mod conditioning;
mod estimator;
mod fundamental;
mod homography;
mod jackknife;
mod mapping;
mod matrix;
mod model;
pub(crate) mod neighbours;
mod pair;
mod plane;
mod ransac;
mod search;
mod similarity;
mod simplest;
#[cfg(test)]
mod tests;

pub(crate) use chance::{distinct, surprise};
pub(crate) use jackknife::Jackknife;
pub(crate) use mapping::{LocalPlanes, Mapping, Prediction, VisiblePlane};
pub use matrix::{Fundamental, Homography, Rows};
pub use model::{Model, ModelKind};
pub use pair::Pair;
pub(crate) use pair::{TOLERANCE, are_alike};
pub use ransac::fit_homography;
pub use search::{Fit, Search};
pub(crate) use simplest::simplest_plane;
