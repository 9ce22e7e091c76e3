//! What `tiepoint match` says about a pair: as JSON, and in a few lines of text.

mod json;
mod summary;

pub use json::{Both, Counts, Image, Placement, Report, ReportedMatch, ReportedWarning};
pub use summary::Summary;
