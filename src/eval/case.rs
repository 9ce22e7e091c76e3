//! One pair of a dataset, and its name.

use std::path::{Component, Path, PathBuf};

/// The HPatches sequences that D2-Net left out for their size, as most papers have since.
const LARGE_HPATCHES: [&str; 8] = [
    "i_contruction",
    "i_crownnight",
    "i_dc",
    "i_pencils",
    "i_whitebuilding",
    "v_artisans",
    "v_astronautis",
    "v_talent",
];

/// Two photos and the file of their true homography. The files need not exist.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Case {
    /// A relative path with `/` between its parts, such as `graf/2`.
    pub name: String,
    /// The first photo.
    pub a: PathBuf,
    /// The second photo.
    pub b: PathBuf,
    /// The homography from A to B.
    pub truth: PathBuf,
}

impl Case {
    /// One pair, named after its photos.
    pub fn new(a: impl Into<PathBuf>, b: impl Into<PathBuf>, truth: impl Into<PathBuf>) -> Self {
        let (a, b) = (a.into(), b.into());
        Self { name: format!("{}-{}", stem(&a), stem(&b)), a, b, truth: truth.into() }
    }

    /// The name of the folder that holds B.
    pub fn sequence(&self) -> &str {
        let folder = || self.b.parent()?.file_name()?.to_str();
        self.name.rsplit('/').nth(1).or_else(folder).unwrap_or_default()
    }

    /// Whether the pair is in one of the eight HPatches sequences that papers leave out.
    pub fn is_large_hpatches(&self) -> bool {
        LARGE_HPATCHES.contains(&self.sequence())
    }
}

pub(super) fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

/// A name that stays inside any folder that it is joined to.
pub(super) fn name_of(path: &Path) -> String {
    let parts = path.components().filter(|part| matches!(part, Component::Normal(_)));
    parts.map(|part| part.as_os_str().to_string_lossy()).collect::<Vec<_>>().join("/")
}
