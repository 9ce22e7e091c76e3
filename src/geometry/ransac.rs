//! RANSAC: draw a few pairs, the best first, and polish each model that beats the rest.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{SeedableRng, seq::index};

use super::estimator::{Estimator, Frames, Relation};
use super::homography::Projective;
use super::matrix::Homography;
use super::pair::{Pair, TOLERANCE};
use crate::types::{Linear, Point};

/// Even among right pairs, the first few samples may lie too close together.
const FEWEST_DRAWS: usize = 60;
/// The search ends when the chance that it has missed a clean sample is below this.
const RISK: f64 = 1e-3;

/// One run of RANSAC.
#[derive(Clone, Copy)]
pub(super) struct Ransac<'a> {
    /// Samples come from these, the most promising first.
    pub pool: &'a [Pair],
    /// Polished models are scored on these.
    pub pairs: &'a [Pair],
    pub frames: Frames,
    /// The most samples that are drawn.
    pub budget: usize,
    pub seed: u64,
}

/// The number of samples of `size` pairs among which one is clean, if this share of the pairs is right.
pub(super) fn draws_for(share: f64, size: usize) -> usize {
    ((RISK.ln() / (-share.min(1.0).powi(size as i32)).ln_1p()).abs() as usize).saturating_add(FEWEST_DRAWS)
}

impl Ransac<'_> {
    /// The model that fits best.
    pub fn best<E: Estimator>(&self) -> Option<E::Relation> {
        self.best_of::<E, _>(E::SAMPLE_SIZE, |sample| E::solve(sample).into_iter().collect::<Vec<_>>())
    }

    /// The model that fits best, among those that `solve` makes of `size` pairs.
    pub fn best_of<E: Estimator, Models: IntoIterator<Item = E::Relation>>(
        &self,
        size: usize,
        solve: impl Fn(&[Pair]) -> Models,
    ) -> Option<E::Relation> {
        let Self { pool, frames, .. } = *self;
        (pool.len() >= size).then_some(())?;
        let mut random = Xoshiro256PlusPlus::seed_from_u64(self.seed);
        let (mut best, mut best_score, mut best_rough_score) = (None, 0.0, 0.0);
        let (mut draw, mut draws, mut sample) = (0, self.budget.min(pool.len().pow(2)), Vec::new());
        while draw < draws {
            // The best few may all lie in one spot, so every other draw ranges wider.
            let reach = (size + 4 + if draw % 2 == 0 { draw / 8 } else { 16 * draw }).min(pool.len());
            draw += 1;
            sample.clear();
            sample.extend(index::sample(&mut random, reach, size).into_iter().map(|i| pool[i]));
            for model in solve(&sample) {
                if !sample.iter().all(|pair| model.allows(pair, frames)) {
                    continue;
                }
                let rough_score = self.score(&model, pool);
                if rough_score <= best_rough_score {
                    continue;
                }
                best_rough_score = rough_score;
                let (model, score) = self.polished::<E>(model);
                if score > best_score {
                    (best, best_score) = (Some(model), score);
                    let fits = |pair: &&Pair| model.misfit(pair) < TOLERANCE && model.allows(pair, frames);
                    let share = pool.iter().filter(fits).count() as f64 / pool.len() as f64;
                    draws = draws.min(draws_for(share, size));
                }
            }
        }
        best
    }

    /// Counts each pair that fits, by how well it does.
    pub fn score(&self, model: &impl Relation, pairs: &[Pair]) -> f64 {
        let credit = |pair: &Pair| {
            let misfit = model.misfit(pair);
            if misfit < TOLERANCE && model.allows(pair, self.frames) { 1.0 - misfit / TOLERANCE } else { 0.0 }
        };
        pairs.iter().map(credit).sum()
    }

    /// Refines a model for as long as that clearly gains support.
    fn polished<E: Estimator>(&self, mut model: E::Relation) -> (E::Relation, f64) {
        let mut best_score = self.score(&model, self.pairs);
        for _ in 0..8 {
            let refined = E::refined(model, self.pairs, self.frames, 1);
            let (score, before) = (self.score(&refined, self.pairs), best_score);
            if score > best_score {
                (model, best_score) = (refined, score);
            }
            if score < 1.01 * before {
                break;
            }
        }
        (model, best_score)
    }
}

/// The homography that most matches fit within 3 pixels, as in most published protocols. It needs bare
/// points only. There is none with fewer than four matches, or if all lie on a line.
pub fn fit_homography(matches: &[[Point; 2]], seed: u64) -> Option<Homography> {
    let pair = |&[a, b]: &[Point; 2]| Pair {
        a,
        b,
        b_from_a: Linear::IDENTITY,
        covariance: Linear::IDENTITY * (3.0 * 3.0 / TOLERANCE),
        reach: 3.0,
    };
    let pairs: Vec<Pair> = matches.iter().map(pair).collect();
    let ransac = Ransac { pool: &pairs, pairs: &pairs, frames: Frames::Unknown, budget: 50_000, seed };
    Some(Projective::refined(ransac.best::<Projective>()?, &pairs, Frames::Unknown, 4))
}
