//! Tables of numbers, from NPY files and from delimited text.

mod cell;
mod delimited;
mod error;
mod layout;
mod npy;
mod options;
#[cfg(test)]
mod tests;
mod values;

use std::fs::File;
use std::io::Read;
use std::path::Path;

pub use error::{TableError, TableFault};
pub use options::TableOptions;
pub use values::{Table, Values};

use super::text::{self, TextError};

/// Reads an NPY file, or text with commas, semicolons, tabs or spaces between its cells. The content decides which.
pub fn read_table(path: &Path, options: TableOptions) -> Result<Table, TableError> {
    let unreadable = |cause| TextError::Io { path: path.to_owned(), cause };
    let (mut file, mut bytes) = (File::open(path).map_err(unreadable)?, Vec::new());
    file.by_ref().take(npy::MAGIC.len() as u64).read_to_end(&mut bytes).map_err(unreadable)?;
    let table = match bytes.as_slice() {
        npy::MAGIC => npy::read(npy::MAGIC.chain(file)),
        [b'P', b'K', 3, 4, ..] | [0x1f, 0x8b, ..] => Err(TableFault::Archive),
        _ => {
            file.read_to_end(&mut bytes).map_err(unreadable)?;
            delimited::read(&text::decode(&bytes, path)?, options)
        }
    };
    table.map_err(|fault| TableError::Content { path: path.to_owned(), fault })
}

/// Reads delimited text that is in memory.
pub(super) fn parse(text: &str) -> Result<Table, TableFault> {
    delimited::read(text, TableOptions::default())
}
