//! Candidates by edge correlation, for photos whose grey values do not align.

use rayon::prelude::*;

use super::align::Aligned;
use super::anchors::Anchors;
use super::correlation::Site;
use super::fit::{Candidates, Fitted};
use super::views::Views;
use crate::geometry::{Mapping, Model, Pair};
use crate::types::{Measurement, Point, median};

/// The shared area is cut into about this many cells, with an anchor in each.
const CELLS: f64 = 1200.0;
/// The side of the smallest cell, in samples. Closer windows would repeat each other.
const SMALLEST_CELL: f64 = 8.0;
/// Samples of these multiples of the finest size are tried, on so many anchors.
const STEPS: [f64; 4] = [1.0, 1.5, 2.2, 3.2];
const PROBES: usize = 120;
/// The finest samples are taken that find this share of what the best do.
const NEARLY: f64 = 0.7;

pub(super) fn candidates(
    views: Views<'_>,
    model: Model,
    mapping: &dyn Mapping,
    support: &[Pair],
) -> Option<Candidates> {
    let finest = median(support.iter().map(|pair| views.finest_steps_in_a(pair.b_from_a).scale()))?;
    let is_shared = |a: Point| mapping.predict(a).is_some_and(|to| views.b.photo.is_visible(to.b));
    let size = views.a.photo.size();
    let side = (size.area() * size.share(is_shared) / CELLS).sqrt().max(SMALLEST_CELL * finest);
    let anchors = Anchors::new(views.a, side, finest, is_shared);

    let find = |a: Point, multiple: f64| {
        let to = mapping.predict(a)?;
        let in_a = views.finest_steps_in_a(to.b_from_a) * multiple;
        let site = Site { a, b: to.b, b_from_a: to.b_from_a, in_a };
        let (peak, steps) = (views.correlate(&site)?, site.in_b());
        let Pair { b, covariance, .. } = peak.pair(&site, 0.0);
        views.b.photo.is_visible(b).then_some(Aligned {
            a,
            b,
            b_from_a: to.b_from_a,
            covariance,
            steps,
            step: steps.scale(),
            contrast: f64::INFINITY,
            unexplained: 1.0 - peak.correlation,
            unexplained_middle: peak.runner_up,
        })
    };
    let fitting = STEPS.map(|multiple| {
        let probes = anchors.points.par_iter().step_by(anchors.points.len() / PROBES + 1);
        probes.filter_map(|&a| find(a, multiple)).filter(|one| model.accepts(&one.pair(0.3))).count() as f64
    });
    let most = fitting.into_iter().fold(0.0, f64::max);
    let multiple = STEPS[fitting.iter().position(|&count| count >= NEARLY * most)?];
    let found = anchors.points.par_iter().map(|&a| Vec::from_iter(find(a, multiple))).collect();
    Some(Candidates::new(anchors, found, Fitted::rough(model), Measurement::Edges))
}
