//! One photo of a plan: where it is and what it is called.

use std::path::PathBuf;

#[derive(Clone, Debug)]
pub(super) struct Source {
    /// Where the file is, as `tiepoint match` would be told.
    pub path: PathBuf,
    /// Its path below the folder, which never leads out of it.
    pub name: PathBuf,
    /// False for a query from elsewhere, whose name is its file's.
    pub is_inside: bool,
}

impl Source {
    /// The name as it is written in tables and captions, with `/` on every system.
    pub fn label(&self) -> String {
        self.name.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/")
    }
}
