//! The output folder, which holds the files of the last run and none of those before it.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::{Component, Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use super::draft::{Draft, make_folder_for};
use super::error::{BatchError, at};
use super::source::Source;
use crate::io::Output;

pub(super) const SUMMARY: &str = "summary.csv";
pub(super) const GROUPS: &str = "groups.csv";
pub(super) const REPORTS: &str = "reports";
pub(super) const OVERLAYS: &str = "overlays";
pub(super) const COLMAP_FEATURES: &str = "colmap/features";
pub(super) const COLMAP_MATCHES: &str = "colmap/matches.txt";
/// Lists the files that runs wrote, each as a line of JSON. No other file is ever removed.
const MANIFEST: &str = ".tiepoint-files";

/// Whether the path is a folder of overlays from an earlier run, which are not photos to match.
pub(super) fn holds_overlays(path: &Path) -> bool {
    path.ends_with(OVERLAYS) && path.with_file_name(MANIFEST).exists()
}

/// `folder/A/B.extension`, for the names of one or two photos.
pub(super) fn file_name(folder: &str, photos: &[&Source], extension: &str) -> PathBuf {
    let mut name = PathBuf::from(folder);
    name.extend(photos.iter().map(|photo| &photo.name));
    name.with_added_extension(extension)
}

pub(super) struct OutFolder {
    folder: PathBuf,
    written: Mutex<BTreeSet<String>>,
}

impl OutFolder {
    /// Makes the folder, and checks that the tables can be written and are not the list of pairs.
    pub fn check(folder: &Path, colmap: bool, list: Option<&Path>) -> Result<Self, BatchError> {
        for name in [SUMMARY, GROUPS].into_iter().chain(colmap.then_some(COLMAP_MATCHES)) {
            let path = folder.join(name);
            make_folder_for(&path)?;
            Output::check(&path, list.as_slice())?;
        }
        Ok(Self { folder: folder.to_owned(), written: Mutex::default() })
    }

    /// Enters a file in the manifest before it exists, so that not even a killed run leaves it behind.
    fn enter(&self, name: &Path) -> Result<PathBuf, BatchError> {
        let (manifest, line) =
            (self.folder.join(MANIFEST), serde_json::json!(name.to_string_lossy()).to_string());
        let mut written = self.written.lock().unwrap_or_else(PoisonError::into_inner);
        let file = File::options().create(true).append(true).open(&manifest);
        file.and_then(|mut file| file.write_all(format!("{line}\n").as_bytes())).map_err(at(&manifest))?;
        written.insert(line);
        Ok(self.folder.join(name))
    }

    pub fn write(&self, name: &Path, bytes: &[u8]) -> Result<(), BatchError> {
        let path = self.enter(name)?;
        make_folder_for(&path)?;
        Ok(Output::check(&path, &[])?.write(bytes)?)
    }

    /// Starts a file that may be too large to hold in memory.
    pub fn draft(&self, name: &str) -> Result<Draft, BatchError> {
        Draft::new(self.enter(name.as_ref())?)
    }

    /// Removes the files that earlier runs wrote and this one did not.
    pub fn sweep(self) -> Result<(), BatchError> {
        let manifest = self.folder.join(MANIFEST);
        let written = self.written.into_inner().unwrap_or_else(PoisonError::into_inner);
        let entered = fs::read(&manifest).map_err(at(&manifest))?;
        let entered = String::from_utf8_lossy(&entered);
        let stale = entered.lines().filter(|&line| !written.contains(line));
        for name in
            stale.filter_map(|line| serde_json::from_str::<PathBuf>(line).ok()).filter(|name| is_ours(name))
        {
            let path = self.folder.join(&name);
            match fs::remove_file(&path) {
                Err(cause) if cause.kind() != ErrorKind::NotFound => return Err(at(&path)(cause)),
                _ => {}
            }
            // The folders that this leaves empty go too.
            let _ = name.ancestors().skip(1).try_for_each(|folder| fs::remove_dir(self.folder.join(folder)));
        }
        let lines: String = written.into_iter().map(|line| line + "\n").collect();
        Ok(Output::check(&manifest, &[])?.write(lines.as_bytes())?)
    }
}

/// Whether a run could have written this file, whatever the manifest says.
fn is_ours(name: &Path) -> bool {
    name.components().all(|part| matches!(part, Component::Normal(_)))
        && [REPORTS, OVERLAYS, COLMAP_FEATURES, COLMAP_MATCHES].iter().any(|start| name.starts_with(start))
}
