//! Candidates in a 3-D scene, where each match predicts its neighbours and so the matches spread.

use rayon::prelude::*;

use super::align::Aligned;
use super::anchors::Anchors;
use super::basis::SHAPE;
use super::fit::{Candidates, Fitted};
use super::views::{SHAPES, Views};
use crate::candidates::PointTree;
use crate::geometry::{Fit, Model, ModelKind, Pair, Search, neighbours};
use crate::types::{Linear, Measurement, Point, median};

/// The shared area is cut into about this many cells, with an anchor in each.
const CELLS: f64 = 3600.0;
/// The least and the greatest side of a cell, in samples. A patch predicts no further than its width.
const CELL: [f64; 2] = [7.0, 14.0];
const MOST_SEEDS: usize = 300;
const MOST_WAVES: usize = 24;
const MOST_TRIES: usize = 4;
/// Only patches that explain this much of each other predict others.
const TRUSTED: f64 = 0.3;
/// Starts that are closer than this many samples end in the same place.
const SAME_START: f64 = 1.5;
/// Seeds guide the anchors within this many samples.
const SEED_REACH: f64 = 30.0;
/// The slack, in samples, within which a patch may guide others, and within which seeds should agree.
const GUIDING: f64 = 0.25;
const AGREEING: f64 = 0.1;

/// What has been tried for one anchor, and found.
#[derive(Clone, Default)]
struct Attempts {
    starts: Vec<Point>,
    found: Vec<Aligned>,
}

impl Attempts {
    /// Whether a guide's prediction is not worth a try.
    fn is_settled(&self, predicted: Point, guide: &Aligned) -> bool {
        let agrees =
            |found: &Aligned| neighbours::agrees(predicted - guide.b, found.b - guide.b, 2.5 * guide.step);
        self.starts.len() >= MOST_TRIES
            || self.found.iter().any(|found| found.unexplained < TRUSTED && agrees(found))
    }
}

struct Growth<'a> {
    views: Views<'a>,
    fitted: Fitted,
    keypoints: PointTree,
}

pub(super) fn candidates(views: Views<'_>, model: Model, inliers: &[Pair]) -> Option<Candidates> {
    let step = median(inliers.iter().map(|pair| views.step(pair.b_from_a, 0) / pair.b_from_a.scale()))?;
    let size = views.a.photo.size();
    let shared = size.area() * size.spanned_by(inliers.iter().map(|pair| pair.a)).clamp(0.25, 1.0);
    let side = (shared / CELLS).sqrt().clamp(CELL[0] * step, CELL[1] * step);
    let ((anchors, keypoints), (mut seeds, fitted)) = rayon::join(
        || (Anchors::new(views.a, side, step, |_| true), views.b.keypoint_tree()),
        || seeds(views, model, inliers),
    );
    let mut growth = Growth { views, fitted, keypoints };
    seeds.retain(|seed| growth.trusts(seed));

    let tree = PointTree::new(seeds.iter().map(|seed| seed.a));
    let mut attempts = vec![Attempts::default(); anchors.points.len()];
    let from_seeds = |(anchor, attempts): (usize, &mut Attempts)| {
        let a = anchors.points[anchor];
        Some((anchor, growth.extend(a, attempts, tree.nearest(a, 2, SEED_REACH * step).map(|i| &seeds[i]))?))
    };
    let mut fresh: Vec<(usize, usize)> =
        attempts.par_iter_mut().enumerate().with_max_len(64).filter_map(from_seeds).collect();
    for wave in 0..MOST_WAVES {
        if fresh.len() <= anchors.points.len() / 400 {
            break;
        }
        // Seeds from one part of the scene leave the model loose elsewhere.
        if wave % 4 == 0 && seeds.len() < MOST_SEEDS / 3 {
            let found = attempts.iter().filter_map(|attempts| attempts.found.first());
            growth.fitted =
                growth.fitted.refit(found.clone().step_by(found.count() / MOST_SEEDS + 1), inliers, 2);
        }
        fresh = growth.wave(&anchors, &mut attempts, &fresh);
    }
    let found = attempts.into_iter().map(|attempts| attempts.found).collect();
    Some(Candidates::new(anchors, found, growth.fitted, Measurement::Patches))
}

/// The inliers that align, and the model that they give.
fn seeds(views: Views<'_>, rough: Model, inliers: &[Pair]) -> (Vec<Aligned>, Fitted) {
    let tries = if inliers.len() < MOST_SEEDS { SHAPES } else { 1 };
    let chosen = inliers.par_iter().step_by(inliers.len().div_ceil(MOST_SEEDS)).with_min_len(16);
    let seeds: Vec<Aligned> = chosen.filter_map(|pair| views.seed(pair, tries)).collect();
    let mut fitted = Fitted::rough(rough).refit(seeds.iter(), inliers, 3);
    // Aligned seeds are precise enough to show up wrong ones that bent the model, such as repeated windows.
    let pairs: Vec<Pair> = seeds.iter().map(|seed| seed.pair(AGREEING)).collect();
    let fitting = |model: &Model| pairs.iter().filter(|pair| model.accepts(pair)).count();
    if 10 * fitting(&fitted.model) < 9 * pairs.len()
        && let Some(Fit { model, .. }) = Search::new(&pairs, 0).fit(ModelKind::Fundamental)
        && fitting(&model) > fitting(&fitted.model)
    {
        fitted = Fitted { model, slack: AGREEING }.refit(seeds.iter(), &[], 2);
    }
    (seeds, fitted)
}

impl Growth<'_> {
    fn trusts(&self, aligned: &Aligned) -> bool {
        aligned.unexplained < TRUSTED
            && self.fitted.model.accepts(&aligned.pair(self.fitted.slack.max(GUIDING)))
    }

    /// Lets each fresh find, given by its anchor and its number there, guide the anchors around it.
    fn wave(
        &self,
        anchors: &Anchors,
        attempts: &mut [Attempts],
        fresh: &[(usize, usize)],
    ) -> Vec<(usize, usize)> {
        let mut offers: Vec<(usize, usize, usize)> = Vec::new();
        for &(from, find) in fresh {
            let guide = &attempts[from].found[find];
            let open = anchors.around(from).filter(|&anchor| {
                !attempts[anchor].is_settled(guide.predicts(anchors.points[anchor]), guide)
            });
            offers.extend(open.map(|anchor| (anchor, from, find)));
        }
        offers.sort_unstable();
        let take_up = |offers: &[(usize, usize, usize)]| {
            let (anchor, guides) =
                (offers[0].0, offers.iter().map(|&(_, from, find)| &attempts[from].found[find]));
            let mut extended = attempts[anchor].clone();
            (anchor, self.extend(anchors.points[anchor], &mut extended, guides), extended)
        };
        let groups: Vec<_> = offers.chunk_by(|one, next| one.0 == next.0).collect();
        let results: Vec<_> = groups.into_par_iter().with_min_len(8).with_max_len(32).map(take_up).collect();
        let keep = |(anchor, find, extended): (usize, Option<usize>, Attempts)| {
            attempts[anchor] = extended;
            Some((anchor, find?))
        };
        results.into_iter().filter_map(keep).collect()
    }

    /// Tries each new place that the guides predict for `a`. Returns the number of a find that can guide others.
    fn extend<'g>(
        &self,
        a: Point,
        attempts: &mut Attempts,
        guides: impl Iterator<Item = &'g Aligned>,
    ) -> Option<usize> {
        let mut fresh = None;
        for guide in guides {
            if attempts.is_settled(guide.predicts(a), guide) {
                continue;
            }
            let (start, b_from_a) = self.onto_line(a, guide.predicts(a), guide.b_from_a);
            let is_first = attempts.starts.is_empty();
            let aligned = self.attempt(a, start, b_from_a, guide.step, attempts).or_else(|| {
                // Where the depth changes, a keypoint on the epipolar line is a better guess.
                let near = is_first.then(|| self.keypoints.nearest(start, 3, 10.0 * guide.step))?;
                let mut near = near.map(|i| self.views.b.keypoints[i].position);
                let start = near.find(|&b| self.fitted.model.residual(a, b) < guide.step)?;
                self.attempt(a, start, b_from_a, guide.step, attempts)
            });
            fresh =
                fresh.or(aligned.filter(|aligned| self.trusts(aligned)).map(|_| attempts.found.len() - 1));
        }
        fresh
    }

    fn attempt(
        &self,
        a: Point,
        start: Point,
        b_from_a: Linear,
        step: f64,
        attempts: &mut Attempts,
    ) -> Option<Aligned> {
        let is_near = |one: Point, other: Point| one.distance(other) < SAME_START * step;
        (!attempts.starts.iter().any(|&tried| is_near(tried, start))).then_some(())?;
        attempts.starts.push(start);
        let aligned = self.views.align::<SHAPE>(a, start, b_from_a, 0)?;
        (!attempts.found.iter().any(|found| is_near(found.b, aligned.b))).then_some(())?;
        attempts.found.reserve_exact(1);
        attempts.found.push(aligned);
        Some(aligned)
    }

    /// The nearest position and local map that the epipolar geometry allows.
    fn onto_line(&self, a: Point, b: Point, b_from_a: Linear) -> (Point, Linear) {
        let Model::Fundamental(geometry) = &self.fitted.model else { return (b, b_from_a) };
        let ([p, q, _], [s, t, _]) = (geometry.line_in_b(a), geometry.line_in_a(b));
        let normal = Point::new(p, q);
        let back = normal * -normal.dot(normal).recip();
        let excess = b_from_a.transposed() * normal + Point::new(s, t);
        (geometry.onto_line(a, b), b_from_a + Linear { x_axis: back * excess.x, y_axis: back * excess.y })
    }
}
