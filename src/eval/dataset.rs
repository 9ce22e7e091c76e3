//! Finds the pairs of a dataset, in the layouts that datasets are downloaded in.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::case::{Case, name_of, stem};
use super::error::DatasetError;
use super::list;

/// Of several files that differ only in their ending, the earliest here is the photo.
const PHOTO_ENDINGS: [&str; 13] =
    ["ppm", "pgm", "pnm", "png", "tif", "tiff", "bmp", "jpg", "jpeg", "webp", "heic", "avif", "gif"];
/// The same for a homography.
const MATRIX_ENDINGS: [&str; 8] = ["", "txt", "xml", "yml", "yaml", "json", "csv", "npy"];

impl Case {
    /// The pairs of a list file, of a sequence, or of all sequences below a folder. There is at least one,
    /// and no two share a name.
    pub fn find(path: &Path) -> Result<Vec<Self>, DatasetError> {
        let mut cases = match rank(path, &PHOTO_ENDINGS) {
            _ if path.is_dir() => below(path)?,
            Some(_) => return Err(DatasetError::Photo(path.to_owned())),
            None => list::read(path)?,
        };
        let mut taken = HashSet::new();
        for case in &mut cases {
            let wanted = case.name.clone();
            let mut repeat = 1;
            while !taken.insert(case.name.clone()) {
                repeat += 1;
                case.name = format!("{wanted}-{repeat}");
            }
        }
        Ok(cases)
    }
}

/// The place of a file's ending among some, in either case.
fn rank(path: &Path, endings: &[&str]) -> Option<usize> {
    endings.iter().position(|ending| path.extension().unwrap_or_default().eq_ignore_ascii_case(ending))
}

fn below(root: &Path) -> Result<Vec<Case>, DatasetError> {
    let is_content = |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy();
        entry.depth() == 0 || entry.file_type().is_dir() && !name.starts_with('.') && name != "__MACOSX"
    };
    let mut cases = Vec::new();
    // A broken link is no folder of pairs, and a folder that cannot be read fails when it is listed.
    for entry in WalkDir::new(root)
        .follow_links(true)
        .sort_by_file_name()
        .into_iter()
        .filter_entry(is_content)
        .flatten()
    {
        let folder = entry.path();
        let within = folder.strip_prefix(root).unwrap_or(folder);
        if ["1", "2", "h"].iter().all(|part| folder.join(part).is_dir()) {
            cases.extend(side_by_side(folder, within)?);
        } else if entry.depth() > 0 {
            cases.extend(sequence(folder, within)?);
        } else {
            let whole = folder.canonicalize().unwrap_or_default();
            cases.extend(sequence(folder, Path::new(whole.file_name().unwrap_or_default()))?);
        }
    }
    if cases.is_empty() { Err(DatasetError::UnknownLayout(root.to_owned())) } else { Ok(cases) }
}

/// The files of a folder that have one of some endings, by their stems.
struct Files<'a> {
    folder: &'a Path,
    by_stem: BTreeMap<String, PathBuf>,
}

impl<'a> Files<'a> {
    fn new(folder: &'a Path, endings: &[&str]) -> Result<Self, DatasetError> {
        let paths = std::fs::read_dir(folder)
            .and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>, _>>())
            .map_err(|cause| DatasetError::Folder { path: folder.to_owned(), cause })?;
        let mut ranked: Vec<_> =
            paths.into_iter().filter_map(|path| Some((rank(&path, endings)?, path))).collect();
        ranked.sort();
        let named = ranked.into_iter().rev().map(|(_, path)| (stem(&path), path));
        Ok(Self { folder, by_stem: named.filter(|(stem, _)| !stem.starts_with('.')).collect() })
    }

    /// A missing file gets a path too, so that its pair fails and is not passed over.
    fn path(&self, stem: &str) -> PathBuf {
        self.by_stem.get(stem).cloned().unwrap_or_else(|| self.folder.join(stem))
    }

    /// The numbers that stand between `before` and `after` in a stem.
    fn numbers(&self, before: &'a str, after: &'a str) -> impl Iterator<Item = u32> {
        self.by_stem.keys().filter_map(move |stem| {
            let digits = stem.strip_prefix(before)?.strip_suffix(after)?;
            digits.parse().ok().filter(|number: &u32| number.to_string() == digits)
        })
    }
}

/// Oxford and HPatches: the first photo against each of the others.
fn sequence(folder: &Path, name: &Path) -> Result<Vec<Case>, DatasetError> {
    let (photos, truths) = (Files::new(folder, &PHOTO_ENDINGS)?, Files::new(folder, &MATRIX_ENDINGS)?);
    let layouts = [("H1to", "p"), ("H_1_", "")];
    let Some((before, after)) =
        layouts.into_iter().find(|(before, after)| truths.numbers(before, after).count() > 0)
    else {
        return Ok(Vec::new());
    };
    let prefix = if photos.numbers("img", "").count() > 0 { "img" } else { "" };
    let numbers: BTreeSet<u32> = truths.numbers(before, after).chain(photos.numbers(prefix, "")).collect();
    let case = |number: &u32| Case {
        name: name_of(&name.join(number.to_string())),
        a: photos.path(&format!("{prefix}1")),
        b: photos.path(&format!("{prefix}{number}")),
        truth: truths.path(&format!("{before}{number}{after}")),
    };
    Ok(numbers.range(2..).map(case).collect())
}

/// EVD: files of one name in three folders.
fn side_by_side(folder: &Path, name: &Path) -> Result<Vec<Case>, DatasetError> {
    let [a, b, truths] = ["1", "2", "h"].map(|part| folder.join(part));
    let (a, b) = (Files::new(&a, &PHOTO_ENDINGS)?, Files::new(&b, &PHOTO_ENDINGS)?);
    let truths = Files::new(&truths, &MATRIX_ENDINGS)?;
    let stems: BTreeSet<&String> = a.by_stem.keys().chain(b.by_stem.keys()).collect();
    let case = |stem: &String| Case {
        name: name_of(&name.join(stem)),
        a: a.path(stem),
        b: b.path(stem),
        truth: truths.path(stem),
    };
    Ok(stems.into_iter().map(case).collect())
}
