//! The one loop: propose, verify, select.

use super::extent::overlap_of_plane;
use super::schedule::{Attempt, schedule};
use super::tentative::pooled;
use crate::appearance::{FeatureSet, Prepared, Round, Step};
use crate::options::{ModelChoice, Options};
use crate::propose::{Context, Hypothesis, Proposer};
use crate::refine::Views;
use crate::stopwatch::{Stage, Stopwatch};
use crate::types::Side;
use crate::verify::{Assessment, Layer, NOTEWORTHY, Selection, Verifier, is_distinctive, select};

/// Under `auto`, this share of a scene must lie off its main plane for it to count as 3-D.
const LEAST_DEPTH: f64 = 0.06;
/// A match that covers less than this share of a photo may be a crop that was found at the wrong window, for
/// lack of keypoints at its own.
const SMALL_CROP: f64 = 0.02;

/// This many layers are taken out of the photos, one after another.
const MOST_LAYERS: usize = 2;

/// All that has been tried on two photos.
pub(super) struct Search<'a> {
    photos: [&'a Prepared; 2],
    options: &'a Options,
    /// The hypotheses of layers that have been taken out of the photos.
    removed: &'a [Assessment],
    rounds: Vec<(FeatureSet, Round)>,
    pub pool: Vec<Assessment>,
    /// For each of the pool, the round that it came from.
    origins: Vec<usize>,
    pub selection: Selection,
}

impl<'a> Search<'a> {
    /// Searches until there is a clear winner, a layer turns up, or nothing is left to try.
    pub fn run(
        photos: [&'a Prepared; 2],
        removed: &'a [Assessment],
        options: &'a Options,
        watch: &mut Stopwatch,
    ) -> Self {
        let (rounds, pool, origins) = Default::default();
        let mut search =
            Self { photos, options, removed, rounds, pool, origins, selection: Selection::Chance };
        for attempt in schedule(options.effort) {
            let Some(round) =
                search.is_needed(&attempt).then(|| search.round(attempt.features, watch)).flatten()
            else {
                continue;
            };
            for proposer in attempt.proposers {
                let proposed = search.propose(*proposer, round);
                watch.lap(Stage::Geometry);
                search.verify(proposed, round);
                search.selection = select(&search.pool, search.least_depth());
                watch.lap(Stage::Verdict);
                if search.layer().is_some() {
                    return search;
                }
            }
        }
        search
    }

    pub fn views(&self) -> Views<'a> {
        Views { a: self.photos[0].view(), b: self.photos[1].view() }
    }

    /// A hypothesis that has turned out to be a layer in front of the scene, and is to be taken out.
    pub fn layer(&self) -> Option<(&Assessment, &Layer)> {
        self.pool
            .iter()
            .find_map(|one| Some((one, one.layer.as_ref()?)))
            .filter(|_| self.removed.len() < MOST_LAYERS)
    }

    /// The round that the winner came from, or else the strongest hypothesis, or else the first.
    pub fn closest_round(&self) -> &Round {
        let best = match &self.selection {
            Selection::Winner(winner) => Some(winner.plane),
            Selection::Ambiguous(rivals) => rivals.first().copied(),
            Selection::Chance => None,
        };
        &self.rounds[best.map_or(0, |index| self.origins[index])].1
    }

    /// Who asks for a fundamental matrix gets one from any real parallax.
    fn least_depth(&self) -> f64 {
        if self.options.model == ModelChoice::Fundamental { 0.0 } else { LEAST_DEPTH }
    }

    fn is_needed(&self, attempt: &Attempt) -> bool {
        let Selection::Winner(winner) = self.selection else { return true };
        let is_small_crop = || {
            let plane = self.pool[winner.plane].hypothesis.visible_plane();
            overlap_of_plane(&plane, self.views().sizes()).iter().any(|&share| share < SMALL_CROP)
        };
        attempt.unless.is_none_or(|unless| winner.certainty < unless)
            || match attempt.features.step() {
                Step::Tiles => is_small_crop(),
                Step::Mirror => self.rounds[0].1.may_be_mirrored(self.options),
                _ => false,
            }
    }

    /// The index of the round on these features, which is run if need be.
    fn round(&mut self, features: FeatureSet, watch: &mut Stopwatch) -> Option<usize> {
        if let Some(known) = self.rounds.iter().position(|one| one.0 == features) {
            return Some(known);
        }
        let round = Round::new(features, self.photos, self.options, watch)?;
        self.rounds.push((features, round));
        Some(self.rounds.len() - 1)
    }

    fn propose(&self, proposer: &dyn Proposer, round: usize) -> Vec<Hypothesis> {
        let (views, round) = (self.views(), &self.rounds[round].1);
        let is_mirrored = round.step == Step::Mirror;
        let alike =
            self.rounds.iter().map(|one| &one.1).filter(|one| (one.step == Step::Mirror) == is_mirrored);
        let mut established: Vec<&Assessment> = (self.pool.iter())
            .filter(|one| {
                one.is_plane() && one.evidence > NOTEWORTHY && one.hypothesis.is_mirrored() == is_mirrored
            })
            .collect();
        established.sort_by(|one, other| other.evidence.total_cmp(&one.evidence));
        // The holes that a layer leaves match each other much as its marks did.
        let mut tentative = pooled(alike.collect(), views.a.photo.size());
        for layer in self.removed.iter().filter_map(|one| one.layer.as_ref()) {
            tentative.retain(|pair| !(layer.covers(Side::A, pair.a) && layer.covers(Side::B, pair.b)));
        }
        let leader = match self.selection {
            Selection::Winner(winner) => Some(&self.pool[winner.plane].hypothesis),
            _ => {
                established.iter().find(|one| !is_mirrored && is_distinctive(one)).map(|one| &one.hypothesis)
            }
        };
        proposer.propose(&Context {
            views,
            round,
            tentative: &tentative,
            established: &established.iter().map(|one| &one.hypothesis).collect::<Vec<_>>(),
            scenes: &self
                .pool
                .iter()
                .filter(|one| !one.is_plane())
                .map(|one| &one.hypothesis)
                .collect::<Vec<_>>(),
            leader: leader.filter(|leader| leader.is_mirrored() == is_mirrored),
            least_depth: self.least_depth(),
        })
    }

    fn verify(&mut self, proposed: Vec<Hypothesis>, round: usize) {
        let verifier =
            Verifier { views: self.views(), round: &self.rounds[round].1, first: &self.rounds[0].1 };
        for hypothesis in proposed {
            let is_known = self
                .removed
                .iter()
                .filter_map(|one| one.layer.as_ref())
                .any(|layer| layer.explains(&hypothesis.support))
                || self.pool.iter().any(|one| hypothesis.repeats(&one.hypothesis));
            if !is_known {
                self.pool.push(verifier.verify(hypothesis));
            }
        }
        self.origins.resize(self.pool.len(), round);
    }
}
