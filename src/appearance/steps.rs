//! The sets of features. Each goes through the same candidates, flow, proposers and verifier.

use std::f64::consts::PI;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::features::{Features, Gradients, Pyramid, tiles};
use crate::options::{Effort, Options};
use crate::refine::View;
use crate::types::Linear;

/// Small photos are enlarged toward this long side, and large ones reduced to it before they are tilted.
const SIDE: f64 = 1050.0;
/// Views are squeezed by the first factor in this many directions, and by the second in twice as many.
/// That leaves no viewpoint up to 80° far from a view.
const DIRECTIONS: usize = 8;
const TILTS: [f64; 2] = [2.9, 6.2];

/// The ways of looking for a match, cheapest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Step {
    /// The strongest keypoints.
    First,
    /// More and finer keypoints, each adapted to its shape.
    Finer,
    /// Patches as steep viewpoints would show them.
    Tilted,
    /// The larger photo at full resolution, tile by tile.
    Tiles,
    /// Upright patches, for other light and other sensors.
    Structure,
    /// B's mirror image.
    Mirror,
}

/// The features that one round compares.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FeatureSet {
    First,
    Mirrored,
    Finer(Effort),
    Tiles(Effort),
    Upright(Effort, Gradients),
    Tilted(Effort),
}

/// How one photo's features are made.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Recipe {
    First,
    Mirrored,
    Finer { count: usize, side: f64, passes: usize },
    Tiles { most_pixels: f64 },
    Upright { count: usize, gradients: Gradients },
    Tilted { count: usize, side: f64 },
}

impl FeatureSet {
    pub fn step(self) -> Step {
        match self {
            Self::First => Step::First,
            Self::Mirrored => Step::Mirror,
            Self::Finer(_) => Step::Finer,
            Self::Tiles(_) => Step::Tiles,
            Self::Upright(..) => Step::Structure,
            Self::Tilted(_) => Step::Tilted,
        }
    }

    /// The recipes for A and for B, unless the set has nothing to add for these photos.
    pub(super) fn recipes(self, views: [View<'_>; 2], options: &Options) -> Option<[Recipe; 2]> {
        let by = |effort: Effort, normal: f64, thorough: f64| {
            if effort == Effort::Thorough { thorough } else { normal }
        };
        let count =
            |effort, multiple: f64| (multiple * by(effort, 1.0, 2.5) * options.keypoints as f64) as usize;
        let side = |effort| f64::from(options.max_size).min(SIDE * by(effort, 1.0, 1.5));
        Some(match self {
            Self::First => [Recipe::First; 2],
            Self::Mirrored => [Recipe::First, Recipe::Mirrored],
            Self::Finer(effort) => {
                [Recipe::Finer { count: count(effort, 4.5), side: side(effort), passes: 5 }; 2]
            }
            Self::Upright(effort, gradients) => [Recipe::Upright { count: count(effort, 2.5), gradients }; 2],
            Self::Tilted(effort) => [Recipe::Tilted { count: count(effort, 6.5), side: side(effort) }; 2],
            Self::Tiles(effort) => {
                let areas = views.map(|view| view.photo.size().area());
                let larger = usize::from(areas[1] > areas[0]);
                let ratio = areas[larger] / areas[1 - larger];
                (views[larger].pyramid.pixel() > 1.2 && ratio >= by(effort, 3.0, 1.0)).then_some(())?;
                let mut recipes =
                    [Recipe::Finer { count: count(effort, 1.0), side: side(effort), passes: 0 }; 2];
                recipes[larger] = Recipe::Tiles { most_pixels: by(effort, 14e6, 130e6) };
                recipes
            }
        })
    }
}

impl Recipe {
    pub fn make(self, view: View<'_>, first: &Features) -> Features {
        match self {
            Self::First => first.clone(),
            Self::Mirrored => first.mirrored(),
            Self::Finer { count, side, passes } => finer(view, count, side, passes),
            Self::Tiles { most_pixels } => tiles::features(view.photo, most_pixels),
            Self::Upright { count, gradients } => Features::describe(
                view.pyramid,
                Features::upright_keypoints(view.photo, view.pyramid, count),
                gradients,
            ),
            Self::Tilted { count, side } => tilted(view, count, side),
        }
    }
}

/// More keypoints, adapted to their shapes in so many `passes`, from an enlarged copy if the photo is small.
fn finer(View { photo, pyramid, .. }: View<'_>, count: usize, side: f64, passes: usize) -> Features {
    let zoom = (side / f64::from(photo.size().long_side())).min(2.0);
    let enlarged = (zoom > 1.25).then(|| Pyramid::new(photo, zoom));
    Features::extract_adapted(photo, enlarged.as_ref().unwrap_or(pyramid), count, passes)
}

/// Keypoints of the photo as steep viewpoints would show it, at a long side of at most `side`.
fn tilted(View { photo, pyramid, .. }: View<'_>, count: usize, side: f64) -> Features {
    let pixel = pyramid.pixel().max(f64::from(photo.size().long_side()) / side);
    // Each view gets keypoints in proportion to its area.
    let area = 1.0 + (TILTS[0].recip() + 2.0 / TILTS[1]) * DIRECTIONS as f64;
    let extract = |view: &Pyramid, tilt: f64| {
        Features::extract_adapted(photo, view, (count as f64 / area / tilt) as usize, 1)
    };
    let view = |source: &Pyramid, tilt: f64, direction: f64| {
        let turn = Linear::rotation(direction * PI / DIRECTIONS as f64);
        source.viewed(turn * Linear::stretch(tilt * pixel, pixel), photo.size())
    };
    let of_direction = |direction: usize| {
        let slanted = view(pyramid, TILTS[0], direction as f64);
        // A steep view is far less work to make from a slanted one than from the photo.
        let steep = |offset: f64| extract(&view(&slanted, TILTS[1], direction as f64 + offset), TILTS[1]);
        [extract(&slanted, TILTS[0]), steep(-0.25), steep(0.25)]
    };
    let mut found: Vec<Features> = (0..DIRECTIONS).into_par_iter().flat_map_iter(of_direction).collect();
    found.push(extract(pyramid, 1.0));
    Features::pooled(&found)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::appearance::{Prepared, RoundOne};
    use crate::photo::{Photo, ReadOptions};
    use crate::types::Size;

    #[test]
    fn tilted_views_match_a_photo_with_its_squeezed_copy() {
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/assets/astronaut.jpg");
        let (photo, options) = (Photo::open(path, &ReadOptions::default()).unwrap(), Options::default());
        let squeezed = Prepared::new(photo.resized(Size::new(512, 85)), &options);
        let right = |features: &Features| {
            let pairs = RoundOne::new(features, squeezed.features(), &options).pairs([1.0, 1.0]);
            pairs
                .iter()
                .filter(|pair| (Linear::stretch(1.0, 85.0 / 512.0) * pair.a).distance(pair.b) < 2.0)
                .count()
        };
        let whole = Prepared::new(photo, &options);
        assert!(right(whole.features()) < 20 && right(&tilted(whole.view(), 10_000, SIDE)) > 60);
    }
}
