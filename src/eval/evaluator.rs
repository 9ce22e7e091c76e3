//! Gets the matches of one pair, and only then holds them against the truth.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::case::Case;
use super::error::PairError;
use super::foreign;
use super::protocol::{Protocol, Source};
use super::scaled::{Scaled, rescaled};
use super::trial::{Answer, Trial, points};
use crate::geometry::{Model, fit_homography};
use crate::io::read_homography;
use crate::photo::{PhotoError, ReadOptions};
use crate::pipeline::{Count, Options, Prepared, RoundOne, Verdict, match_prepared};
use crate::types::{Point, Side};

/// Scores pairs one after the other. A photo A that comes again at once is read and described only once.
pub struct Evaluator<'a> {
    protocol: &'a Protocol,
    reading: ReadOptions,
    last_a: Option<Described>,
}

/// A photo ready for the matcher, and the time that it took.
struct Described {
    path: PathBuf,
    scaled: Scaled,
    prepared: Prepared,
    time: Duration,
}

impl<'a> Evaluator<'a> {
    /// Read the photos with their colours if trials will be drawn.
    pub fn new(protocol: &'a Protocol, reading: ReadOptions) -> Self {
        Self { protocol, reading, last_a: None }
    }

    /// The files that scoring a pair may read.
    pub fn inputs(&self, case: &Case) -> Vec<PathBuf> {
        let mut inputs = vec![case.a.clone(), case.b.clone(), case.truth.clone()];
        inputs.extend(self.protocol.masks.iter().flatten().cloned());
        if let Source::Files { path, .. } = &self.protocol.source {
            inputs.extend(foreign::places(path, &case.name));
        }
        inputs
    }

    /// Matches a pair, or reads its matches, and scores them. Finding no match is no error.
    pub fn evaluate(&mut self, case: &Case) -> Result<Trial, PairError> {
        let truth = read_homography(&case.truth)?.into();
        let answer = match &self.protocol.source {
            Source::Matcher(options) => self.matched(&case.a, &case.b, options)?,
            Source::Files { path, seed } => self.given(case, path, *seed)?,
        };
        Ok(answer.judged(case, &truth, self.protocol.threshold))
    }

    fn open(&self, path: &Path, side: Side) -> Result<Scaled, PhotoError> {
        Scaled::open(
            path,
            self.protocol.masks[side as usize].as_deref(),
            &self.reading,
            self.protocol.short_side,
        )
    }

    fn describe(&self, path: &Path, side: Side, options: &Options) -> Result<Described, PhotoError> {
        let start = Instant::now();
        let scaled = self.open(path, side)?;
        let prepared = Prepared::new(scaled.photo.clone(), options);
        Ok(Described { path: path.to_owned(), scaled, prepared, time: start.elapsed() })
    }

    fn matched(&mut self, a: &Path, b: &Path, options: &Options) -> Result<Answer, PhotoError> {
        let a = self
            .last_a
            .take()
            .filter(|last| last.path == a)
            .map_or_else(|| self.describe(a, Side::A, options), Ok)?;
        let b = self.describe(b, Side::B, options);
        let (a, b) = (&*self.last_a.insert(a), b?);
        let start = Instant::now();
        let outcome = match_prepared(&a.prepared, &b.prepared, options);
        let matches: Vec<[Point; 2]> = outcome.matches().iter().map(|one| [one.a, one.b]).collect();
        let b_from_a = outcome.model().and_then(Model::plane).copied();
        let b_from_a = b_from_a.or_else(|| fit_homography(&matches, options.seed));
        let milliseconds = Some(1e3 * (a.time + b.time + start.elapsed()).as_secs_f64());

        // Geometry takes only so many matches, but the estimates are of all that are right.
        let (round, features) = (outcome.round_one, [a.prepared.features(), b.prepared.features()]);
        let is_first_step =
            round.keypoints_a == features[0].keypoints() && round.keypoints_b == features[1].keypoints();
        let largest = if is_first_step && round.matches.len() < round.increments.len() {
            let count = Count::Exactly(round.increments.len());
            points(&RoundOne::new(features[0], features[1], &Options { count, ..*options }))
        } else {
            points(&round)
        };
        let failure = match outcome.verdict {
            Verdict::NoMatch(reason) => Some(format!("no match: {reason}")),
            Verdict::Match(_) => None,
        };
        let photos = [a.scaled.clone(), b.scaled];
        Ok(Answer { photos, matches, b_from_a, round_one: Some((round, largest)), milliseconds, failure })
    }

    fn given(&self, case: &Case, source: &Path, seed: u64) -> Result<Answer, PairError> {
        let (a, b) = rayon::join(|| self.open(&case.a, Side::A), || self.open(&case.b, Side::B));
        let photos = [a?, b?];
        let given = foreign::read(source, &case.name, photos.each_ref().map(|photo| photo.original))?;
        let [zoom_a, zoom_b] = photos.each_ref().map(Scaled::zoom);
        let matches: Vec<_> =
            given.matches.iter().map(|&[a, b]| [zoom_a.apply(a), zoom_b.apply(b)]).collect();
        let failure = matches.is_empty().then(|| "the file holds no matches".to_owned());
        let b_from_a =
            given.b_from_a.map(|map| rescaled(&map, &photos)).or_else(|| fit_homography(&matches, seed));
        Ok(Answer { photos, matches, b_from_a, round_one: None, milliseconds: given.milliseconds, failure })
    }
}
