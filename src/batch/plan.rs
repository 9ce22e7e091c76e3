//! Which photos are matched with which.

use std::collections::{HashMap, HashSet};
use std::path::{Component, Path, PathBuf};

use super::error::{BatchError, at};
use super::source::Source;
use super::{folder, list};
use crate::io::read_text;

/// This many photos stay in memory as A while the others pass by as B.
pub(super) const BLOCK: usize = 8;

/// Photos, and the pairs of them to match.
#[derive(Clone, Debug)]
pub struct Plan {
    pub(super) photos: Vec<Source>,
    pub(super) pairs: Vec<Pair>,
    /// The photo that is A in every pair of a query.
    pub(super) query: Option<usize>,
    /// The file that listed the pairs.
    pub(super) list: Option<PathBuf>,
}

/// Two indices into a plan's photos.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Pair {
    pub a: usize,
    pub b: usize,
}

impl Pair {
    /// In this order, each photo is loaded once for a whole block of partners.
    pub fn working_order(&self) -> (usize, usize, usize) {
        (self.a / BLOCK, self.b, self.a)
    }

    pub fn both(self) -> [usize; 2] {
        [self.a, self.b]
    }
}

impl Plan {
    /// Every pair of the photos in and below a folder.
    pub fn all_pairs(folder: &Path) -> Result<Self, BatchError> {
        Self::sequence(folder, usize::MAX)
    }

    /// Each photo with the `next` that follow it by name.
    pub fn sequence(folder: &Path, next: usize) -> Result<Self, BatchError> {
        let photos = sources(folder)?;
        let partners = |a: usize| (a + 1..photos.len()).take(next).map(move |b| Pair { a, b });
        let pairs = (0..photos.len()).flat_map(partners).collect();
        Self { photos, pairs, query: None, list: None }.with_a_pair(folder)
    }

    /// One photo, as A, with every other photo in and below a folder.
    pub fn query(photo: &Path, folder: &Path) -> Result<Self, BatchError> {
        let mut photos = sources(folder)?;
        let real = photo.canonicalize().map_err(at(photo))?;
        let inside = photos.iter().position(|one| one.path.canonicalize().is_ok_and(|path| path == real));
        let a = inside.unwrap_or_else(|| {
            let name = photo.file_name().unwrap_or_default().into();
            photos.push(Source { path: PathBuf::new(), name, is_inside: false });
            photos.len() - 1
        });
        photos[a].path = photo.to_owned();
        let pairs = (0..photos.len()).filter(|&b| b != a).map(|b| Pair { a, b }).collect();
        Self { photos, pairs, query: Some(a), list: None }.with_a_pair(folder)
    }

    /// The pairs in a text file, one on each line. Their paths start from `folder`, or else from the list's.
    pub fn list(list: &Path, folder: Option<&Path>) -> Result<Self, BatchError> {
        let folder = folder.or(list.parent()).unwrap_or(Path::new(""));
        let exists = |name: &Path| folder.join(name).is_file();
        let lines = list::parse(&read_text(list)?, exists)
            .map_err(|line| BatchError::NotAPair { list: list.to_owned(), line })?;
        if lines.is_empty() {
            return Err(BatchError::NoPairs(list.to_owned()));
        }
        let start = std::path::absolute(folder.join(".")).map(|start| direct(&start)).map_err(at(folder))?;
        if !lines.as_flattened().iter().any(|name| exists(name)) {
            return Err(BatchError::WrongFolder { list: list.to_owned(), folder: start });
        }

        let (mut photos, mut known, mut root) = (Vec::new(), HashMap::new(), start.clone());
        let mut index = |listed: &PathBuf| {
            *known.entry(direct(&start.join(listed))).or_insert_with_key(|whole: &PathBuf| {
                while !whole.starts_with(&root) && root.pop() {}
                photos.push(Source { path: folder.join(listed), name: whole.clone(), is_inside: true });
                photos.len() - 1
            })
        };
        let mut seen = HashSet::new();
        let pairs = lines.iter().map(|[a, b]| Pair { a: index(a), b: index(b) });
        let pairs = pairs.filter(|&pair| seen.insert(pair)).collect();
        // Where a photo lies outside the folder, names start from the nearest folder that holds them all.
        for photo in &mut photos {
            let below = photo.name.strip_prefix(&root).unwrap_or(&photo.name);
            photo.name = below.components().filter(|part| matches!(part, Component::Normal(_))).collect();
        }
        Ok(Self { photos, pairs, query: None, list: Some(list.to_owned()) })
    }

    fn with_a_pair(self, folder: &Path) -> Result<Self, BatchError> {
        if self.pairs.is_empty() {
            let found = self.photos.iter().filter(|photo| photo.is_inside).count();
            return Err(BatchError::TooFewPhotos { folder: folder.to_owned(), found });
        }
        Ok(self)
    }

    /// Pairs that were asked for by name are never skipped.
    pub(super) fn may_skip(&self) -> bool {
        self.query.is_none() && self.list.is_none()
    }

    pub(super) fn check_query_is_inside(&self) -> Result<(), BatchError> {
        let outside = self.photos.iter().find(|photo| !photo.is_inside);
        outside.map_or(Ok(()), |query| Err(BatchError::QueryOutside(query.path.clone())))
    }

    pub(super) fn sources(&self, pair: Pair) -> [&Source; 2] {
        pair.both().map(|photo| &self.photos[photo])
    }
}

fn sources(folder: &Path) -> Result<Vec<Source>, BatchError> {
    let source = |name: PathBuf| Source { path: folder.join(&name), name, is_inside: true };
    Ok(folder::photo_names(folder)?.into_iter().map(source).collect())
}

/// An absolute path without `.` and `..`.
fn direct(path: &Path) -> PathBuf {
    let mut direct = PathBuf::new();
    for part in path.components() {
        match part {
            Component::ParentDir => drop(direct.pop()),
            _ => direct.push(part),
        }
    }
    direct
}
