//! Fits models to tentative pairs.

use super::affine::Affine;
use super::estimator::{Frames, Relation};
use super::fundamental::{Epipolar, from_parallax};
use super::homography::Projective;
use super::matrix::{Fundamental, Homography};
use super::model::{Model, ModelKind};
use super::pair::{Pair, TOLERANCE};
use super::ransac::{Ransac, draws_for};
use super::similarity::Similarity;
use super::{chance, neighbours};
use crate::types::Linear;

/// Samples come from this many of the best pairs at most.
const POOL: usize = 300;
/// Where more samples than this would be needed, the right pairs are too few to pass for a match.
const MOST_DRAWS: usize = 1500;
/// One model is expected to hold at least this share of the right pairs.
const ON_ONE_MODEL: f64 = 0.5;
/// A pair is off a plane beyond this many times the tolerance.
const OFF_PLANE: f64 = 2.0;
/// An ordinary lens bends a plane by about this share of its width.
const DISTORTION: f64 = 0.001;

/// A model with its support.
#[derive(Clone, Debug, PartialEq)]
pub struct Fit {
    /// The model.
    pub model: Model,
    /// The indices of the pairs that fit it, ascending.
    pub inliers: Vec<usize>,
    /// −log₁₀ of the number of times that chance would give this much support; 0 if at least once.
    pub evidence: f64,
    /// The probability that a wrong pair fits.
    pub chance: f64,
}

/// Tentative pairs, ready for fitting.
#[derive(Clone, Debug)]
pub struct Search<'a> {
    pairs: &'a [Pair],
    votes: Vec<u32>,
    /// The pairs that a neighbour agrees with, the most promising first.
    supported: Vec<Pair>,
    /// The variance that a lens adds to the matches on a plane.
    distortion: Linear,
    /// The share of the pairs that is thought to be right; 0 if nothing is known.
    right: f64,
    seed: u64,
}

impl<'a> Search<'a> {
    /// Takes pairs with the most probable first. The same seed gives the same fits.
    pub fn new(pairs: &'a [Pair], seed: u64) -> Self {
        let votes = neighbours::votes(pairs);
        let mut order: Vec<usize> = (0..pairs.len()).filter(|&i| votes[i] > 0).collect();
        order.sort_by_key(|&i| (i + 20) * 64 / votes[i].min(8).pow(2) as usize);
        // The best stay whole; the rest are thinned, since a few hundred tell models apart as well as thousands.
        let (best, rest) = order.split_at(order.len().min(POOL / 2));
        let supported =
            best.iter().chain(rest.iter().step_by(rest.len() / POOL + 1)).map(|&i| pairs[i]).collect();
        let distortion = Linear::IDENTITY * (DISTORTION * chance::side(pairs)).powi(2);
        Self { pairs, votes, supported, distortion, right: 0.0, seed }
    }

    /// Sets the number of samples from an estimate of how many of the pairs are right.
    pub fn expecting(self, count: usize) -> Self {
        Self { right: (count as f64 / self.pairs.len().max(1) as f64).min(1.0), ..self }
    }

    /// The most samples that are drawn for a model of this kind.
    pub fn budget(&self, kind: ModelKind) -> usize {
        draws_for(ON_ONE_MODEL * self.right, kind.sample_size()).min(MOST_DRAWS)
    }

    /// The best model of a kind, if the pairs allow any.
    pub fn fit(&self, kind: ModelKind) -> Option<Fit> {
        self.sample(kind).map(|model| self.judge(model.refined(self.pairs, 2)))
    }

    fn ransac(&self, kind: ModelKind) -> Ransac<'_> {
        let pool = &self.supported[..self.supported.len().min(POOL)];
        Ransac {
            pool,
            pairs: &self.supported,
            frames: Frames::Known,
            budget: self.budget(kind),
            seed: self.seed,
        }
    }

    fn sample(&self, kind: ModelKind) -> Option<Model> {
        let ransac = self.ransac(kind);
        match kind {
            ModelKind::Similarity => ransac.best::<Similarity>().map(Model::Similarity),
            ModelKind::Affine => ransac.best::<Affine>().map(Model::Affine),
            ModelKind::Homography => ransac.best::<Projective>().map(Model::Homography),
            ModelKind::Fundamental => ransac.best::<Epipolar>().map(Model::Fundamental),
        }
    }

    /// The best fundamental matrix of a scene with this plane in it. Random samples alone would often
    /// lie on the plane, and then fix nothing.
    pub fn fit_beyond(&self, plane: &Homography) -> Option<Fit> {
        let pool: Vec<Pair> =
            self.supported.iter().filter(|pair| self.is_off(plane, pair)).take(POOL).copied().collect();
        let ransac = self.ransac(ModelKind::Fundamental);
        let (by_parallax, by_samples) = rayon::join(
            || {
                Ransac { pool: &pool, ..ransac }
                    .best_of::<Epipolar, _>(2, |sample| from_parallax(plane, sample))
            },
            || ransac.best::<Epipolar>(),
        );
        let merit = |geometry: &Fundamental| ransac.score(geometry, &self.supported);
        let best = by_parallax
            .into_iter()
            .chain(by_samples)
            .max_by(|one, other| merit(one).total_cmp(&merit(other)));
        best.map(|geometry| self.judge(Model::Fundamental(geometry).refined(self.pairs, 2)))
    }

    /// The support of any model.
    pub fn judge(&self, model: Model) -> Fit {
        // A line is a weak test, so without a plane a pair needs a neighbour too.
        let counts =
            |&i: &usize| model.accepts(&self.pairs[i]) && (model.plane().is_some() || self.votes[i] > 0);
        let inliers: Vec<usize> = (0..self.pairs.len()).filter(counts).collect();
        let (distinct, chance) =
            (chance::distinct(self.pairs, &inliers), chance::of_fitting(&model, self.pairs));
        let evidence = chance::evidence(&distinct, self.pairs.len(), model.kind().sample_size(), chance);
        Fit { model, inliers, evidence, chance }
    }

    /// The pairs that a neighbour agrees with and that lie clearly off the plane.
    pub(crate) fn off_plane(&self, plane: &Homography) -> impl Iterator<Item = usize> {
        (0..self.pairs.len()).filter(move |&i| self.votes[i] > 0 && self.is_off(plane, &self.pairs[i]))
    }

    fn is_off(&self, plane: &Homography, pair: &Pair) -> bool {
        plane.misfit(&Pair { covariance: pair.covariance + self.distortion, ..*pair }) > OFF_PLANE * TOLERANCE
    }
}
