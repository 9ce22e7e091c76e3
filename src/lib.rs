//! Matches two photos, with nothing to tune.
//!
//! ```
//! use tiepoint::{Options, Verdict, match_files};
//!
//! let outcome = match_files("assets/astronaut.jpg", "assets/astronaut-warped.jpg", &Options::default())?;
//! match outcome.verdict {
//!     Verdict::Match(found) => println!("{} matches under {:?}", found.matches.len(), found.model),
//!     Verdict::NoMatch(reason) => println!("no match: {reason}"),
//! }
//! # Ok::<(), tiepoint::photo::PhotoError>(())
//! ```
//!
//! [`match_photos`] takes pixels in memory, and [`pipeline::Prepared`] keeps a photo's features for many
//! matches. Work runs in the caller's rayon pool. Each stage is a module that can be used alone:
//!
//! | Module | Stage |
//! |---|---|
//! | [`photo`] | Decoding, orientation, limits and masks |
//! | [`features`] | Keypoints, patches and descriptors |
//! | [`candidates`] | Near descriptors and near points |
//! | [`flow`], [`count`] | The best matching of every size, and how many matches are right |
//! | [`geometry`] | Models and RANSAC |
//! | [`refine`] | Lucas–Kanade alignment, edge correlation, and round 2 |
//! | [`verify`] | The scoring of hypotheses, and the choice among them |
//! | [`pipeline`], [`vectors`] | The stages in order, for photos and for any vectors |
//! | [`report`], [`render`], [`eval`], [`batch`], [`export`], [`simulate`] | What is done with a result |

mod appearance;
pub mod batch;
pub mod candidates;
pub mod count;
pub mod eval;
pub mod export;
pub mod features;
pub mod flow;
pub mod geometry;
pub mod io;
mod options;
pub mod photo;
pub mod pipeline;
pub mod plot;
mod propose;
pub mod refine;
pub mod render;
pub mod report;
mod simd;
pub mod simulate;
mod stopwatch;
pub mod types;
pub mod vectors;
pub mod verify;

pub use photo::Photo;
pub use pipeline::{Options, Outcome, Verdict, match_files, match_photos};
