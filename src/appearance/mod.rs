//! Round 1: matching by appearance, before any geometry.

mod prepared;
mod round;
mod round_one;
mod steps;

pub use prepared::Prepared;
pub(crate) use round::Round;
pub use round_one::{RoundOne, Tentative};
pub(crate) use steps::FeatureSet;
pub use steps::Step;
