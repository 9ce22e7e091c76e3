//! Single matches under other light, where no two tentative matches may be right together.

use rayon::prelude::*;

use super::proposer::{Context, Hypothesis, Proposer};
use crate::geometry::{Homography, Model, Pair};
use crate::refine::{Site, Views, WINDOW};
use crate::types::Point;

/// The most probable tentative matches that are tried.
const TRIED: usize = 1000;
/// The best of them are tried with their neighbours, and the best of those are grown.
const SURROUNDED: usize = 100;
const GROWN: usize = 6;
/// A window's samples are this share of its keypoint's reach apart.
const STEP: f64 = 0.2;

/// The maps of the matches around which edges agree furthest.
pub(crate) struct Seeds;

impl Proposer for Seeds {
    fn propose(&self, context: &Context<'_>) -> Vec<Hypothesis> {
        let views = context.views;
        let at_keypoint = |pair: &Pair| {
            let finest = views.finest_steps_in_a(pair.b_from_a);
            let in_a = finest * (STEP * pair.reach / (pair.b_from_a * finest).scale()).clamp(1.0, 3.0);
            let site = Site { a: pair.a, b: pair.b, b_from_a: pair.b_from_a, in_a };
            let peak = views.correlate(&site).filter(|peak| peak.shift.length() < 3.0)?;
            Some((peak.correlation * (1.0 - peak.runner_up), Site { b: peak.pair(&site, 0.0).b, ..site }))
        };
        let mut seeds: Vec<(f64, Site)> =
            context.round.pairs.par_iter().take(TRIED).with_min_len(16).filter_map(at_keypoint).collect();
        seeds.sort_by(|one, other| other.0.total_cmp(&one.0));
        let mut spread: Vec<(f64, Vec<Pair>)> =
            seeds.par_iter().take(SURROUNDED).map(|seed| surround(views, &seed.1)).collect();
        spread.sort_by(|one, other| other.0.total_cmp(&one.0));

        let mut proposed: Vec<Hypothesis> = Vec::new();
        for (_, pairs) in spread.iter().filter(|one| one.1.len() >= 4).take(GROWN) {
            if !context.established.iter().copied().chain(&proposed).any(|one| one.explains(pairs)) {
                let Pair { a, b, b_from_a, .. } = pairs[0];
                let rough = Model::Affine(Homography::affine(b_from_a, b - b_from_a * a)).refined(pairs, 3);
                proposed.extend(rough.plane().and_then(|map| context.grown(*map, pairs)));
            }
        }
        proposed
    }
}

/// The windows at a site and around it that are found nearby, with a measure of how clearly.
fn surround(views: Views<'_>, seed: &Site) -> (f64, Vec<Pair>) {
    let steps = [(0, 0), (1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (-1, -1), (1, -1), (-1, 1)];
    let find = |(x, y): (i32, i32)| {
        let step = seed.in_a * Point::new(x.into(), y.into()) * (0.6 * WINDOW as f64);
        let site = Site { a: seed.a + step, b: seed.b + seed.b_from_a * step, ..*seed };
        let peak = views.correlate(&site).filter(|peak| peak.shift.length() < 4.0)?;
        Some((peak.correlation * (1.0 - peak.runner_up), peak.pair(&site, 1.5)))
    };
    let (merits, pairs): (Vec<f64>, Vec<Pair>) = steps.into_iter().filter_map(find).unzip();
    (merits.iter().sum(), pairs)
}
