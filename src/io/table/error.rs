//! Why a table cannot be read.

use std::path::PathBuf;

use crate::io::text::TextError;

/// Why a file is no table of numbers. The message names the file.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum TableError {
    /// The file cannot be read, or is neither NPY nor text.
    #[error(transparent)]
    Text(#[from] TextError),
    /// The content is wrong.
    #[error("{}: {fault}", path.display())]
    Content {
        /// The file.
        path: PathBuf,
        /// What is wrong.
        fault: TableFault,
    },
}

/// What is wrong with a table. Lines and columns are numbered from 1, as editors do.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages describe the variants")]
pub enum TableFault {
    #[error("holds no numbers")]
    Empty,
    #[error("is an archive (NPZ, XLSX, ZIP or gzip); unpack it, or save one table as NPY or CSV")]
    Archive,
    #[error("is not a whole NPY file: {0}")]
    Damaged(String),
    #[error("holds values of type {0}; save floats or integers")]
    Type(String),
    #[error("has shape {0:?}; save two axes, with one vector in each row")]
    Shape(Vec<usize>),
    #[error("the row on line {line} has {found} cells where the others have {expected}")]
    Ragged { line: usize, found: usize, expected: usize },
    #[error("the row on line {line} has {cell:?} in column {column}, which is not a finite number")]
    NotANumber { line: usize, column: usize, cell: String },
    #[error("the row on line {line} has {cell:?}, but earlier numbers have the other decimal mark")]
    MixedMarks { line: usize, cell: String },
    #[error(
        "{cell:?} on line {line} may be thousands or a fraction; \
         save without thousands separators, with decimal points and commas between cells"
    )]
    Ambiguous { line: usize, cell: String },
    #[error(transparent)]
    Csv(#[from] csv::Error),
}
