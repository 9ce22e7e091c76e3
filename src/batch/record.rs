//! The result for one pair, as the cache keeps it.

use std::collections::HashSet;
use std::path::Path;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use super::cache::{Cache, Key};
use super::description::Purpose;
use super::error::{BatchError, at};
use super::photo_store::PhotoStore;
use super::plan::{Pair, Plan};
use super::prefilter::Prefilter;
use super::progress::{Observer, Progress, Stage};
use super::settings::Settings;
use super::source::Source;
use super::workers;
use crate::export::keypoint_matches;
use crate::pipeline::{Outcome, Prepared, match_prepared};
use crate::render::{self, Format, Subject, View};
use crate::report::Report;

#[derive(Serialize, Deserialize)]
pub(super) struct Record {
    pub prefilter: Prefilter,
    /// `None` for a pair that is skipped.
    pub tried: Option<Tried>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Tried {
    /// The number of matches; 0 if the photos do not match.
    pub matches: usize,
    /// The matches between the photos' keypoints for export, if a run asked for them.
    pub keypoint_matches: Option<Vec<[u32; 2]>>,
    /// As JSON, without paths: the same two files may have other names in the next run.
    report: ByteBuf,
}

impl Record {
    pub fn matches(&self) -> usize {
        self.tried.as_ref().map_or(0, |tried| tried.matches)
    }
}

/// Finds or makes the records of a run's pairs.
pub(super) struct Records<'a> {
    pub plan: &'a Plan,
    pub settings: &'a Settings,
    pub cache: &'a Cache,
    pub store: &'a PhotoStore<'a>,
    /// Whether pairs that the pre-filter rejects are skipped.
    pub skip: bool,
    /// The pairs that are matched whatever the pre-filter says.
    pub second_chances: HashSet<Pair>,
}

impl Records<'_> {
    fn key(&self, kind: &'static str, pair: Pair, more: impl Serialize) -> Key {
        self.cache
            .key(kind, (pair.both().map(|photo| self.store.content(photo)), self.settings.matching, more))
    }

    fn record_key(&self, pair: Pair) -> Key {
        self.key("pairs", pair, ())
    }

    /// An overlay shows the photos' names.
    fn overlay_key(&self, pair: Pair) -> Key {
        self.key("overlays", pair, self.plan.sources(pair).map(Source::label))
    }

    fn skips(&self, pair: Pair, prefilter: Prefilter) -> bool {
        self.skip && !prefilter.is_promising && !self.second_chances.contains(&pair)
    }

    /// The record, if the cache has all that this run needs of the pair.
    fn cached(&self, pair: Pair) -> Option<Record> {
        let record: Record = self.cache.get(self.record_key(pair))?.value()?;
        if self.skips(pair, record.prefilter) {
            // What an earlier run found by not skipping must not change this run's files.
            return Some(Record { tried: None, ..record });
        }
        let tried = record.tried.as_ref()?;
        let lacks_export = self.settings.colmap && tried.keypoint_matches.is_none();
        let lacks_overlay = || self.settings.overlays && self.overlay(pair).is_err();
        (tried.matches == 0 || !lacks_export && !lacks_overlay()).then_some(record)
    }

    /// Makes the records that the cache lacks, and returns their pairs.
    pub fn complete(
        &self,
        pairs: &[Pair],
        stage: Stage,
        progress: Observer<'_>,
    ) -> Result<Vec<Pair>, BatchError> {
        let pending: Vec<Pair> =
            pairs.par_iter().copied().filter(|&pair| self.cached(pair).is_none()).collect();
        progress(Progress::Start(stage, pending.len()));
        workers::for_each(&pending, |&pair| self.make(pair).map(|()| progress(Progress::Step)))?;
        self.store.release();
        Ok(pending)
    }

    /// Pre-filters a pair, matches it unless it is skipped, and stores the record.
    fn make(&self, pair: Pair) -> Result<(), BatchError> {
        let [a, b] = self.store.descriptions(pair, Purpose::Matching)?;
        let prefilter = Prefilter::of(&a, &b);
        let tried = (!self.skips(pair, prefilter)).then(|| self.try_pair(pair)).transpose()?;
        self.cache.put(self.record_key(pair), &Record { prefilter, tried })
    }

    fn try_pair(&self, pair: Pair) -> Result<Tried, BatchError> {
        let (a, b) = (self.store.prepared(pair.a)?, self.store.prepared(pair.b)?);
        let outcome = match_prepared(&a, &b, &self.settings.matching);
        let is_match = !outcome.matches().is_empty();
        if is_match && self.settings.overlays {
            self.draw(pair, [&a, &b], &outcome)?;
        }
        Ok(Tried {
            matches: outcome.matches().len(),
            keypoint_matches: (is_match && self.settings.colmap)
                .then(|| self.export(pair, &outcome))
                .transpose()?,
            report: Report::new(&outcome, Path::new(""), Path::new("")).to_json().into(),
        })
    }

    fn export(&self, pair: Pair, outcome: &Outcome) -> Result<Vec<[u32; 2]>, BatchError> {
        let [a, b] = self.store.descriptions(pair, Purpose::Export)?;
        Ok(keypoint_matches([&a.features, &b.features], [a.pixel, b.pixel], outcome))
    }

    fn draw(&self, pair: Pair, [a, b]: [&Prepared; 2], outcome: &Outcome) -> Result<(), BatchError> {
        let [name_a, name_b] = self.plan.sources(pair).map(Source::label);
        let subjects = [Subject::new(a.photo(), &name_a), Subject::new(b.photo(), &name_b)];
        let options = render::Options { format: Format::Jpeg, ..Default::default() };
        let picture = render::draw(subjects, outcome, View::Lines, &options)?;
        self.cache.put(self.overlay_key(pair), &ByteBuf::from(picture))
    }

    /// The record of a pair that is done, or `None` if a photo cannot be read.
    pub fn get(&self, pair: Pair) -> Result<Option<Record>, BatchError> {
        self.store.has_both(pair).then(|| self.cached(pair).ok_or_else(|| self.lost())).transpose()
    }

    /// The report in a pair's record, with this run's paths.
    pub fn report(&self, pair: Pair, tried: &Tried) -> Result<Report, BatchError> {
        let mut report: Report = serde_json::from_slice(&tried.report).map_err(at(&self.settings.cache))?;
        [report.images.a.path, report.images.b.path] =
            self.plan.sources(pair).map(|source| source.path.to_string_lossy().into_owned());
        Ok(report)
    }

    /// The overlay of a pair that matched, as JPEG.
    pub fn overlay(&self, pair: Pair) -> Result<ByteBuf, BatchError> {
        self.cache.get(self.overlay_key(pair)).and_then(|entry| entry.value()).ok_or_else(|| self.lost())
    }

    fn lost(&self) -> BatchError {
        BatchError::CacheChanged(self.settings.cache.clone())
    }
}
