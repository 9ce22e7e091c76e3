//! Round 2 as a whole: from a model with some support to all the matches that it leads to.

use super::contest::{Contest, Refined};
use super::polish::polish;
use super::views::{View, Views};
use crate::features::Pyramid;
use crate::features::pyramid::Region;
use crate::flow;
use crate::geometry::{Homography, Model, Pair};
use crate::types::{Grid, Linear, Match, Point, median};

/// A model with less support than this, or with fewer matches than that, may hold in one part of the photos only.
const WEAK: usize = 60;
const WEAK_MATCHES: usize = 500;
/// It then goes through round 2 at most this often, while its matches grow.
const MOST_PASSES: usize = 6;
/// Geometry looks at this many of round 2's matches.
const SAMPLE: usize = 500;
/// Aligned patches serve if they are found near this share of the places where edges agree.
const FOUND_NEARBY: f64 = 0.6;
/// With matches near a smaller share, or fewer than so many, the model has not been measured.
const LEAST_FOUND: f64 = 0.1;
const FEWEST: usize = 8;

/// The matches under `model`. `confirmed` are places where edges bear it out, `apart` from each other in A.
pub(crate) fn densify(
    views: Views<'_>,
    model: Model,
    support: &[Pair],
    confirmed: &[[Point; 2]],
    apart: f64,
) -> Option<Refined> {
    let closer = model.plane().map_or([None, None], |map| closer_pyramids(views, map, support));
    let [a, b] = [(views.a, &closer[0]), (views.b, &closer[1])]
        .map(|(view, closer)| View { pyramid: closer.as_ref().unwrap_or(view.pyramid), ..view });
    let views = Views { a, b };

    let reached = |refined: &Refined| {
        let mut near = Grid::over(views.a.photo.size(), apart);
        refined.matches.iter().for_each(|one| *near.at_mut(one.a) = true);
        confirmed.iter().filter(|&&[a, _]| *near.at(a)).count() as f64
    };
    let with_share = |refined: Refined| (reached(&refined) / confirmed.len().max(1) as f64, refined);
    let mut best = by_patches(views, model, support).map(|refined| with_share(polish(views, refined)));
    if best.as_ref().is_none_or(|best| best.0 < FOUND_NEARBY) {
        let by_edges = Contest::by_edges(views, model, support).as_ref().map(decide).map(with_share);
        best = by_edges.into_iter().chain(best).max_by(|one, other| one.0.total_cmp(&other.0));
    }
    best.filter(|(share, refined)| *share >= LEAST_FOUND && refined.matches.len() >= FEWEST)
        .map(|best| best.1)
}

fn decide(contest: &Contest) -> Refined {
    contest.decide(&flow::solve(contest.graph()))
}

/// The matches by Lucas–Kanade alignment.
pub(crate) fn by_patches(views: Views<'_>, model: Model, support: &[Pair]) -> Option<Refined> {
    let mut refined = decide(&Contest::new(views, model, support)?);
    for _ in 1..MOST_PASSES {
        let before = refined.matches.len();
        if before > refined.missed || before < FEWEST || before > WEAK_MATCHES && support.len() > WEAK {
            break;
        }
        let mut wider = sample(views, &refined.matches);
        wider.extend(support.iter().filter(|pair| refined.model.accepts(pair)));
        let next = Contest::new(views, refined.model, &wider).as_ref().map(decide);
        let Some(next) = next.filter(|next| next.matches.len() > before) else { break };
        refined = next;
        if 20 * refined.matches.len() < 21 * before {
            break;
        }
    }
    Some(refined)
}

/// Some of round 2's matches, as uncertain as fine keypoints.
pub(crate) fn sample(views: Views<'_>, matches: &[Match]) -> Vec<Pair> {
    let pair = |&Match { a, b, b_from_a, .. }: &Match| {
        let (of_a, of_b) = (b_from_a * views.a.pyramid.pixel(), Linear::IDENTITY * views.b.pyramid.pixel());
        let covariance = (of_a * of_a.transposed() + of_b * of_b) * 0.125;
        Pair { a, b, b_from_a, covariance, reach: 12.0 * covariance.scale().sqrt() }
    };
    matches.iter().step_by(matches.len() / SAMPLE + 1).map(pair).collect()
}

/// For a photo whose working image is much coarser than the other's, as next to a small crop of it,
/// a finer pyramid of the part that they share.
fn closer_pyramids(views: Views<'_>, map: &Homography, inliers: &[Pair]) -> [Option<Pyramid>; 2] {
    let scale = median(inliers.iter().map(|pair| map.local_map(pair.a).scale())).unwrap_or(1.0);
    let closer = |view: View<'_>, other: View<'_>, from_other: Option<Homography>, scale: f64| {
        let pixel = (other.pyramid.pixel() * scale).max(1.0);
        (pixel < 0.6 * view.pyramid.pixel()).then_some(())?;
        let from_other = from_other?;
        let corners: [Point; 4] = other.photo.size().corners().map(|corner| from_other.apply(corner));
        let region = Region::around(corners, 24.0 * pixel, view.photo.size())?;
        let working_area = view.photo.size().area() / view.pyramid.pixel().powi(2);
        (region.size.area() < pixel * pixel * working_area)
            .then(|| Pyramid::of_region(view.photo, region, pixel.recip()))
    };
    [closer(views.a, views.b, map.inverse(), scale.recip()), closer(views.b, views.a, Some(*map), scale)]
}
