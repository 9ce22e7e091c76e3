//! The photos of a run: decoded and described once, kept in the cache, and only a few in memory.

use std::io;
use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use lru::LruCache;

use super::cache::{Cache, Key, fingerprint};
use super::description::{Description, PackedDescription, Purpose};
use super::error::BatchError;
use super::plan::{BLOCK, Pair, Plan};
use super::progress::{Observer, Progress, Stage};
use super::settings::Settings;
use super::totals::Totals;
use super::workers;
use crate::photo::{Fault, PackedPhoto, Photo, PhotoError, ReadOptions};
use crate::pipeline::Prepared;

/// A value that the first thread to need it loads, while the others wait.
struct Slot<T>(Mutex<Option<Arc<T>>>);

impl<T> Default for Slot<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T> Slot<T> {
    fn get_or(&self, load: impl FnOnce() -> Result<T, BatchError>) -> Result<Arc<T>, BatchError> {
        let mut slot = locked(&self.0);
        let value = slot.take().map_or_else(|| load().map(Arc::new), Ok)?;
        Ok(slot.insert(value).clone())
    }
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A photo in memory. The pre-filter needs only its description.
#[derive(Default)]
struct Held {
    /// One for each [`Purpose`].
    descriptions: [Slot<Description>; 2],
    prepared: Slot<Prepared>,
}

pub(super) struct PhotoStore<'a> {
    plan: &'a Plan,
    settings: &'a Settings,
    cache: &'a Cache,
    /// The hash of each file that takes part, or why it cannot be read.
    contents: Vec<OnceLock<Result<u128, PhotoError>>>,
    held: Mutex<LruCache<usize, Arc<Held>>>,
    decoded: AtomicUsize,
}

impl<'a> PhotoStore<'a> {
    /// Makes sure that the photos of these pairs are in the cache, and reports those that cannot be read.
    pub fn describe(
        plan: &'a Plan,
        pairs: &[Pair],
        settings: &'a Settings,
        cache: &'a Cache,
        progress: Observer<'_>,
    ) -> Result<Self, BatchError> {
        let capacity = NonZeroUsize::MIN.saturating_add(BLOCK + rayon::current_num_threads());
        let (contents, held) =
            (plan.photos.iter().map(|_| OnceLock::new()).collect(), LruCache::new(capacity));
        let store = Self { plan, settings, cache, contents, held: held.into(), decoded: 0.into() };

        let mut takes_part = vec![false; plan.photos.len()];
        pairs.iter().flat_map(|pair| pair.both()).for_each(|photo| takes_part[photo] = true);
        let mut photos: Vec<usize> = (0..takes_part.len()).filter(|&photo| takes_part[photo]).collect();
        if let Some(shard) = settings.shard {
            // Shards that start together begin at different photos, and do not wait for each other.
            let start =
                shard.part_of(&photos).first().map_or(0, |first| photos.partition_point(|one| one < first));
            photos.rotate_left(start);
        }
        // Without its query a run is pointless, so that comes first.
        photos.sort_by_key(|&photo| plan.query != Some(photo));
        progress(Progress::Start(Stage::Describing, photos.len()));
        workers::for_each(&photos, |&photo| {
            let content = match store.admit(photo) {
                Err(BatchError::Photo(error)) if plan.query != Some(photo) => Err(error),
                admitted => Ok(admitted?),
            };
            store.contents[photo].get_or_init(|| content);
            progress(Progress::Step);
            Ok(())
        })?;
        store.unreadable().for_each(|error| progress(Progress::Unreadable(error)));
        Ok(store)
    }

    /// Puts a photo into the cache unless it is there, and returns the hash of its file.
    fn admit(&self, photo: usize) -> Result<u128, BatchError> {
        let content = self.fingerprint(photo)?;
        let purposes =
            || [Purpose::Matching].into_iter().chain(self.settings.colmap.then_some(Purpose::Export));
        let is_cached = || {
            self.cache.has(self.pixels_key(content))
                && purposes().all(|purpose| self.cache.has(self.description_key(content, purpose)))
        };
        if !is_cached() {
            let _claim = self.cache.claim(self.pixels_key(content))?;
            if !is_cached() {
                let prepared = self.prepare_anew(photo, content)?;
                purposes().try_for_each(|purpose| self.put(&prepared, content, purpose).map(drop))?;
            }
        }
        Ok(content)
    }

    fn fingerprint(&self, photo: usize) -> Result<u128, PhotoError> {
        fingerprint(&self.plan.photos[photo].path).map_err(|cause| self.failure(photo, cause))
    }

    fn failure(&self, photo: usize, cause: io::Error) -> PhotoError {
        PhotoError { path: Some(self.plan.photos[photo].path.clone()), fault: Fault::Io(cause) }
    }

    fn reading(&self) -> ReadOptions {
        ReadOptions { max_pixels: self.settings.max_pixels, colour: self.settings.overlays }
    }

    fn pixels_key(&self, content: u128) -> Key {
        let ReadOptions { max_pixels, colour } = self.reading();
        self.cache.key("pixels", (content, max_pixels, colour))
    }

    fn description_key(&self, content: u128, purpose: Purpose) -> Key {
        let options = &self.settings.matching;
        self.cache.key("features", (content, purpose, options.keypoints, options.max_size))
    }

    fn pixels(&self, photo: usize, content: u128) -> Result<Photo, BatchError> {
        let key = self.pixels_key(content);
        if let Some(pixels) = self.cache.get(key).and_then(|entry| entry.value::<PackedPhoto>()?.unpack()) {
            return Ok(pixels);
        }
        let pixels = Photo::open(&self.plan.photos[photo].path, &self.reading())?;
        if self.fingerprint(photo)? != content {
            return Err(self.failure(photo, io::Error::other("the file changed during the run")).into());
        }
        self.decoded.fetch_add(1, Ordering::Relaxed);
        self.cache.put(key, &PackedPhoto::of(&pixels))?;
        Ok(pixels)
    }

    fn prepare_anew(&self, photo: usize, content: u128) -> Result<Prepared, BatchError> {
        Ok(Prepared::new(self.pixels(photo, content)?, &self.settings.matching))
    }

    fn put(&self, prepared: &Prepared, content: u128, purpose: Purpose) -> Result<Description, BatchError> {
        let description = Description::of(prepared, purpose);
        self.cache.put(self.description_key(content, purpose), &description.pack())?;
        Ok(description)
    }

    /// The hash of a photo's file, if it takes part and can be read.
    pub fn content(&self, photo: usize) -> Option<u128> {
        self.contents[photo].get()?.as_ref().ok().copied()
    }

    pub fn has_both(&self, pair: Pair) -> bool {
        pair.both().into_iter().all(|photo| self.content(photo).is_some())
    }

    fn unreadable(&self) -> impl Iterator<Item = &PhotoError> {
        self.contents.iter().filter_map(|content| content.get()?.as_ref().err())
    }

    /// The totals that concern photos.
    pub fn totals(&self) -> Totals {
        Totals {
            photos: self.contents.iter().filter_map(OnceLock::get).count(),
            unreadable: self.unreadable().count(),
            decoded: self.decoded.load(Ordering::Relaxed),
            ..Totals::default()
        }
    }

    fn hold(&self, photo: usize) -> Result<(Arc<Held>, u128), BatchError> {
        let content = self.content(photo).map_or_else(|| self.fingerprint(photo), Ok)?;
        Ok((locked(&self.held).get_or_insert(photo, Arc::default).clone(), content))
    }

    pub fn description(&self, photo: usize, purpose: Purpose) -> Result<Arc<Description>, BatchError> {
        let (held, content) = self.hold(photo)?;
        held.descriptions[purpose as usize].get_or(|| {
            let entry = self.cache.get(self.description_key(content, purpose));
            let cached = entry.and_then(|entry| entry.value::<PackedDescription>()?.unpack());
            cached.map_or_else(|| self.put(&self.prepare_anew(photo, content)?, content, purpose), Ok)
        })
    }

    pub fn descriptions(&self, pair: Pair, purpose: Purpose) -> Result<[Arc<Description>; 2], BatchError> {
        Ok([self.description(pair.a, purpose)?, self.description(pair.b, purpose)?])
    }

    pub fn prepared(&self, photo: usize) -> Result<Arc<Prepared>, BatchError> {
        let (held, content) = self.hold(photo)?;
        held.prepared.get_or(|| {
            let features = self.description(photo, Purpose::Matching)?.features.clone();
            Ok(Prepared::with_features(self.pixels(photo, content)?, features, &self.settings.matching))
        })
    }

    /// Frees the photos in memory.
    pub fn release(&self) {
        locked(&self.held).clear();
    }
}
