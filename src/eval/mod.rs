//! Scores matches against known homographies, in the measures that the field publishes.
//!
//! [`Case::find`] lists the pairs of a dataset, an [`Evaluator`] matches and scores each, and [`Results`]
//! sums them up. docs/evaluation.md defines every measure.
//!
//! ```
//! use tiepoint::eval::{Case, Evaluator, Protocol};
//!
//! let case = Case::new("assets/astronaut.jpg", "assets/astronaut-warped.jpg", "assets/astronaut-homography.txt");
//! let protocol = Protocol::default();
//! let trial = Evaluator::new(&protocol, Default::default()).evaluate(&case)?;
//! assert!(trial.score.figures.corner_error < 1.0);
//! # Ok::<(), tiepoint::eval::PairError>(())
//! ```

mod case;
mod columns;
mod dataset;
mod error;
mod evaluator;
mod foreign;
mod html;
mod keypoints;
mod list;
mod measures;
mod protocol;
mod results;
mod scaled;
mod tables;
mod text;
mod trial;

pub use crate::geometry::fit_homography;
pub use case::Case;
pub use error::{DatasetError, PairError};
pub use evaluator::Evaluator;
pub use foreign::MatchesError;
pub use measures::{AUC_THRESHOLDS, Accuracy, Figures, Inliers, auc, corner_error, match_errors};
pub use protocol::{Protocol, Source};
pub use results::{Results, Score, Summary};
pub use trial::Trial;
