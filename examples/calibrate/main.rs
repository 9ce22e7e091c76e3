//! Fits the weights behind `confidence` on rendered pairs, and checks them on others.
//!
//!     cargo run --release --example calibrate
//!
//! It prints the constants of `src/refine/cost.rs` and `src/appearance/round_one.rs`, and the table of
//! docs/accuracy.md.

mod logistic;
mod pairs;
#[expect(dead_code, reason = "the tests render more kinds of scene")]
#[path = "../../tests/matching/scenes.rs"]
mod scenes;

use logistic::{Example, confidence, fit};
use pairs::{Kind, Pair};
use rayon::prelude::*;
use tiepoint::geometry;
use tiepoint::pipeline::{Options, Outcome, Prepared, match_prepared};
use tiepoint::refine::{Contest, Views};
use tiepoint::types::Linear;

/// This many pairs of each kind are fitted on, and as many others are checked.
const PAIRS: u64 = 60;
/// A match is right within this many pixels.
const BY_PATCHES: f64 = 0.7;
const BY_EDGES: f64 = 2.0;
const BY_KEYPOINTS: f64 = 3.0;
const BINS: [(f64, f64); 5] = [(0.0, 0.8), (0.8, 0.85), (0.85, 0.95), (0.95, 0.99), (0.99, 1.1)];

struct Matched {
    pair: Pair,
    photos: [Prepared; 2],
    outcome: Outcome,
}

fn main() {
    let [planes, scenes, other_light] = [Kind::Plane, Kind::Scene, Kind::OtherLight].map(|kind| {
        let (options, seeds) = (Options::default(), (0..2 * PAIRS).into_par_iter());
        let matched = seeds.map(|seed| {
            let pair = Pair::new(kind, seed);
            let photos = [&pair.a, &pair.b].map(|image| Prepared::new(scenes::photo(image), &options));
            Matched { outcome: match_prepared(&photos[0], &photos[1], &options), pair, photos }
        });
        matched.collect::<Vec<_>>()
    });
    println!(
        "| Weights | Values | Under 0.8 | To 0.85 | To 0.95 | To 0.99 | Above |\n|---|---|--:|--:|--:|--:|--:|"
    );
    calibrate("ON_A_PLANE", &[&planes], |one| one.round_two(Contest::new, true, BY_PATCHES));
    calibrate("IN_A_SCENE", &[&scenes], |one| one.round_two(Contest::new, false, BY_PATCHES));
    calibrate("BY_EDGES", &[&other_light], |one| one.round_two(Contest::by_edges, true, BY_EDGES));
    let all = [&planes[..], &scenes, &other_light];
    calibrate("ALONE", &all, |one| {
        one.round_one(one.outcome.round_one.matches.iter().map(|one| one.signs()))
    });
    calibrate("AMONG_NEIGHBOURS", &all, |one| one.round_one(one.outcome.round_one.signs().into_iter()));
}

/// Prints the weights from all pairs. Then, with weights from half of them, it gives for each range of confidence
/// in the other half its mean, the share that is right, and their number.
fn calibrate<const N: usize>(
    name: &str,
    sets: &[&[Matched]],
    examples: impl Fn(&Matched) -> Vec<Example<N>> + Sync,
) {
    let [fitting, checking] = [0, PAIRS as usize].map(|first| {
        let pairs = sets.par_iter().flat_map(|set| &set[first..][..PAIRS as usize]);
        pairs.flat_map_iter(&examples).collect::<Vec<_>>()
    });
    let weights = fit(&fitting);
    let bin = |(low, high): (f64, f64)| {
        let rated =
            checking.iter().map(|(signs, is_right)| (confidence(&weights, signs), f64::from(*is_right)));
        let (sum, right, count) = rated
            .filter(|one| (low..high).contains(&one.0))
            .fold((0.0, 0.0, 0.0), |(sum, right, count), one| (sum + one.0, right + one.1, count + 1.0));
        if count > 0.0 {
            format!("{:.3} / {:.3} ({count})", sum / count, right / count)
        } else {
            String::new()
        }
    };
    let weights = fit(&[&fitting[..], &checking].concat());
    println!("| {name} | {weights:.2?} | {} |", BINS.map(bin).join(" | "));
}

impl Matched {
    fn round_one<const N: usize>(&self, signs: impl Iterator<Item = [f64; N]>) -> Vec<Example<N>> {
        let pairs = self.outcome.round_one.pairs([1.0; 2]);
        signs.zip(pairs).map(|(signs, one)| (signs, self.pair.miss(one.a, one.b) < BY_KEYPOINTS)).collect()
    }

    /// Every candidate of round 2, if the pair got a model of the kind that is being fitted.
    fn round_two(
        &self,
        contest: fn(Views<'_>, geometry::Model, &[geometry::Pair]) -> Option<Contest>,
        is_plane: bool,
        within: f64,
    ) -> Vec<Example<9>> {
        let Some(model) = self.outcome.model().filter(|model| model.plane().is_some() == is_plane) else {
            return Vec::new();
        };
        let matches = self.outcome.matches();
        let support = matches.iter().step_by(matches.len() / 300 + 1).map(|one| geometry::Pair {
            a: one.a,
            b: one.b,
            b_from_a: one.b_from_a,
            covariance: Linear::IDENTITY,
            reach: 10.0,
        });
        let views = Views { a: self.photos[0].view(), b: self.photos[1].view() };
        let contest = contest(views, *model, &support.collect::<Vec<_>>());
        let candidates = contest.iter().flat_map(Contest::signs);
        candidates.map(|([a, b], signs)| (signs, self.pair.miss(a, b) < within)).collect()
    }
}
