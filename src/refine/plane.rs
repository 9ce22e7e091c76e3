//! Candidates on a plane, where the model predicts every point.

use rayon::prelude::*;

use super::align::Aligned;
use super::anchors::Anchors;
use super::basis::SHIFT;
use super::fit::{Candidates, Fitted};
use super::views::Views;
use crate::geometry::{Homography, Model, Pair};
use crate::types::{Measurement, Point, median};

/// The shared area is cut into about this many cells, with an anchor in each.
const CELLS: f64 = 4650.0;
/// The side of the smallest cell, in samples. Closer patches would repeat each other.
const SMALLEST_CELL: f64 = 5.0;
/// The number of anchors that sharpen the model before all are tried.
const PROBES: usize = 200;
/// Only patches that explain this much of each other steer the model.
const TRUSTED: f64 = 0.3;
/// A patch is no candidate if it leaves more unexplained than this, and this many times what is usual.
/// Its middle, which has fewer samples, may leave twice as much.
const POOR: f64 = 0.2;
const UNUSUAL: f64 = 8.0;

pub(super) fn candidates(
    views: Views<'_>,
    model: Model,
    map: &Homography,
    inliers: &[Pair],
) -> Option<Candidates> {
    let handedness = inliers.first()?.b_from_a.determinant();
    let is_shared = |map: &Homography, a: Point| {
        views.b.photo.size().contains(map.apply(a)) && map.local_map(a).determinant() * handedness > 0.0
    };
    let steps =
        inliers.iter().map(|pair| map.local_map(pair.a)).map(|local| views.step(local, 0) / local.scale());
    let step = median(steps)?;
    let base = &views.a.pyramid.levels()[0];
    let share = base.plane.size().share(|point| is_shared(map, base.to_original.apply(point)));
    let side = ((share * base.plane.size().area() / CELLS).sqrt() * base.pixel()).max(SMALLEST_CELL * step);
    let anchors = Anchors::new(views.a, side, step, |a| is_shared(map, a));

    let probes: Vec<Point> =
        anchors.points.iter().copied().step_by(anchors.points.len() / PROBES + 1).collect();
    let probe = |fitted: &Fitted, coarseness: usize| -> Vec<Aligned> {
        let trusted = |&a: &Point| {
            at_prediction(views, fitted, a, coarseness).filter(|found| found.unexplained < TRUSTED)
        };
        probes.par_iter().with_min_len(32).filter_map(trusted).collect()
    };
    // Coarse patches reach further, so a model from one corner of the photo can grow across it.
    let (mut fitted, mut coarse) = (Fitted::rough(model), 0);
    for _ in 0..5 {
        let (found, before) = (probe(&fitted, 1), coarse);
        (fitted, coarse) = (Fitted::rough(fitted.model).refit(found.iter(), inliers, 2), found.len());
        if 10 * coarse <= 11 * before || 3 * coarse > 2 * probes.len() {
            break;
        }
    }
    let fine = probe(&fitted, 0);
    // Blur or noise may leave nothing to align at the finest level.
    let coarseness = usize::from((fine.len() as f64) < 0.6 * coarse as f64);
    if coarseness == 0 {
        fitted = fitted.refit(fine.iter(), inliers, 2);
    }

    // On a loosely fitting plane, a keypoint nearby may be a better start than the prediction.
    let keypoints = (fitted.slack > 0.3).then(|| views.b.keypoint_tree());
    let search = |&a: &Point| {
        at_prediction(views, &fitted, a, coarseness).or_else(|| {
            let map = fitted.model.plane()?;
            let (predicted, b_from_a) = (map.apply(a), map.local_map(a));
            let step = views.step(b_from_a, coarseness);
            let start =
                views.b.keypoints[keypoints.as_ref()?.nearest(predicted, 1, 3.0 * step).next()?].position;
            views.align::<SHIFT>(a, start, b_from_a, coarseness)
        })
    };
    let mut found: Vec<Vec<Aligned>> = anchors
        .points
        .par_iter()
        .with_max_len(128)
        .map(|a| search(a).map_or_else(Vec::new, |found| vec![found]))
        .collect();
    // An occluder, or blank sky, aligns here and there by chance, but far worse than the plane itself does.
    let worst = |of: fn(&Aligned) -> f64| Some((UNUSUAL * median(found.iter().flatten().map(of))?).max(POOR));
    let (whole, middle) = (worst(|one| one.unexplained)?, 2.0 * worst(|one| one.unexplained_middle)?);
    found
        .iter_mut()
        .for_each(|found| found.retain(|one| one.unexplained < whole && one.unexplained_middle < middle));
    Some(Candidates::new(anchors, found, fitted, Measurement::Patches))
}

fn at_prediction(views: Views<'_>, fitted: &Fitted, a: Point, coarseness: usize) -> Option<Aligned> {
    let map = fitted.model.plane()?;
    views.align::<SHIFT>(a, map.apply(a), map.local_map(a), coarseness)
}
