//! Why a dataset or one of its pairs cannot be scored.

use std::path::PathBuf;

use super::foreign::MatchesError;
use crate::io::{MatrixError, TextError};
use crate::photo::PhotoError;

/// Why a path leads to no pairs. The message names it.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages describe the variants")]
pub enum DatasetError {
    #[error(
        "{}: holds no pairs in the layout of Oxford (img1.ppm, H1to2p), HPatches (1.ppm, H_1_2) or \
         EVD (1/, 2/, h/); for another layout, give a list file",
        .0.display()
    )]
    UnknownLayout(PathBuf),
    #[error("{}: is no list of pairs, which has a line \"A B H\" for each", .0.display())]
    NoList(PathBuf),
    #[error("{}: is one photo; give A, B and their homography, or a dataset", .0.display())]
    Photo(PathBuf),
    #[error(
        "{}: line {line} has {cells} cells where a pair has A, B, H and perhaps a name; \
         put quotes around a path with a space or a comma",
        path.display()
    )]
    Row { path: PathBuf, line: usize, cells: usize },
    #[error("{}: cannot read: {cause}", path.display())]
    Folder { path: PathBuf, cause: std::io::Error },
    #[error(transparent)]
    Text(#[from] TextError),
}

/// Why a pair cannot be scored. The message names the file.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the causes describe the variants")]
pub enum PairError {
    #[error(transparent)]
    Photo(#[from] PhotoError),
    #[error(transparent)]
    Truth(#[from] MatrixError),
    #[error(transparent)]
    Matches(#[from] MatchesError),
}
