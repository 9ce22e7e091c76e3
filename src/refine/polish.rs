//! The last refinement of a large photo's matches, from its original pixels.

use rayon::prelude::*;

use super::align::{Aligned, align};
use super::basis::SHIFT;
use super::contest::Refined;
use super::fit::Fitted;
use super::views::{View, Views};
use crate::features::patch::SIDE;
use crate::features::pyramid::{Level, Region};
use crate::types::{Linear, Match, Point};

/// Working pixels smaller than this place a match as well as the originals do.
const COARSE: f64 = 2.5;
/// Where the originals leave more unexplained, they hold more noise than detail.
const UNEXPLAINED: f64 = 0.15;

/// Aligns each match again on the original pixels, if the working images are much smaller.
pub(super) fn polish(views: Views<'_>, mut refined: Refined) -> Refined {
    let [pixel_a, pixel_b] = views.pixels();
    if pixel_a.min(pixel_b) < COARSE {
        return refined;
    }
    let polish = |one: &mut Match| {
        let aligned = on_originals(views, one)?;
        (aligned.unexplained < UNEXPLAINED && aligned.b.distance(one.b) < pixel_b).then_some(())?;
        one.b = aligned.b;
        Some(aligned)
    };
    let polished: Vec<Aligned> = refined.matches.par_iter_mut().with_min_len(64).filter_map(polish).collect();
    if 2 * polished.len() > refined.matches.len() {
        let fitted = Fitted::rough(refined.model).refit(polished.iter(), &[], 3);
        (refined.model, refined.pairs) = (fitted.model, fitted.sample(polished.iter()));
    }
    refined
}

fn on_originals(views: Views<'_>, one: &Match) -> Option<Aligned> {
    let surroundings = |view: View<'_>, centre: Point, steps: Linear| {
        let reach = (steps.x_axis.length() + steps.y_axis.length()) / 2.0 * 0.7 * SIDE as f64 + 3.0;
        let region = Region::around([centre], reach, view.photo.size())?;
        Some(Level::of_photo(
            &view.photo.cropped(region.left, region.top, region.size),
            region.origin(),
            region.size,
        ))
    };
    let in_b = Linear::IDENTITY * one.b_from_a.scale().round().max(1.0);
    let in_a = one.b_from_a.inverse() * in_b;
    (in_a.stretches().0.max(in_b.scale()) < 2.5).then_some(())?;
    let template = surroundings(views.a, one.a, in_a)?.patch(one.a, in_a);
    align::<SHIFT>(&template, &surroundings(views.b, one.b, in_b)?, [one.a, one.b], in_b, one.b_from_a)
        .filter(|aligned| views.b.photo.is_visible(aligned.b))
}
