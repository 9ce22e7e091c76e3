//! Scores each hypothesis in one way, whatever its source, and selects among them.

mod assessment;
mod cells;
mod field;
mod guided;
mod keypoints;
mod layer;
mod select;
mod verifier;

pub(crate) use assessment::{Assessment, Confirmed};
pub(crate) use guided::GuidedMatcher;
pub use keypoints::guided_matches;
pub(crate) use layer::Layer;
pub(crate) use select::{Certainty, ENOUGH, NOTEWORTHY, Selection, Winner, is_distinctive, select};
pub(crate) use verifier::Verifier;
