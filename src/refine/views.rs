//! Two photos as round 2 reads them.

use super::align::{Aligned, align};
use super::basis::{SHAPE, SHIFT};
use crate::candidates::PointTree;
use crate::features::pyramid::Level;
use crate::features::{Keypoint, Pyramid};
use crate::geometry::{Homography, Pair};
use crate::photo::Photo;
use crate::types::{Linear, Point, Size};

/// A patch's centre stays this many samples from the edge of its photo.
const MARGIN: f64 = 4.0;
/// The number of shapes from which a doubtful pair of keypoints is aligned.
pub(super) const SHAPES: usize = 5;
/// The patches of a pair of keypoints must leave less than this unexplained.
const SEED: f64 = 0.35;
/// From this squeeze on, B is sampled along the squeeze's own axes.
const STEEP: f64 = 2.2;

/// One photo with what round 1 made of it.
#[derive(Clone, Copy, Debug)]
pub struct View<'a> {
    /// The photo.
    pub photo: &'a Photo,
    /// Its pyramid.
    pub pyramid: &'a Pyramid,
    /// Its keypoints.
    pub keypoints: &'a [Keypoint],
}

impl View<'_> {
    pub(super) fn keypoint_tree(&self) -> PointTree {
        PointTree::new(self.keypoints.iter().map(|keypoint| keypoint.position))
    }

    /// Whether the middle of a patch is on the pyramid, and not masked.
    pub(crate) fn shows(&self, centre: Point, steps: Linear) -> bool {
        let (base, across, down) = (&self.pyramid.levels()[0], steps.x_axis * MARGIN, steps.y_axis * MARGIN);
        [centre + across, centre - across, centre + down, centre - down].into_iter().all(|point| {
            base.plane.holds(base.from_original.apply(point), 0.0) && self.photo.is_visible(point)
        }) && self.photo.is_visible(centre)
    }
}

/// Both photos.
#[derive(Clone, Copy, Debug)]
pub struct Views<'a> {
    /// The first.
    pub a: View<'a>,
    /// The second.
    pub b: View<'a>,
}

impl Views<'_> {
    /// The sizes of A and B.
    pub(crate) fn sizes(&self) -> [Size; 2] {
        [self.a.photo.size(), self.b.photo.size()]
    }

    /// The sides of the working pixels of A and B, in original pixels.
    pub fn pixels(&self) -> [f64; 2] {
        [self.a.pyramid.pixel(), self.b.pyramid.pixel()]
    }

    /// The level of B to sample, and the steps between samples in B's pixels. They are about as long as
    /// the pixels of whichever photo is coarser in their direction, doubled `coarseness` times.
    fn sampling(&self, b_from_a: Linear, coarseness: usize) -> (&Level, Linear) {
        let (pyramid, pixel_of_a) = (self.b.pyramid, b_from_a * (0.9 * self.a.pyramid.pixel()));
        let (long, short) = pixel_of_a.stretches();
        let squeeze = long / short.max(pyramid.pixel());
        let is_steep = squeeze > STEEP;
        let finest = pyramid.index_for(if is_steep { short } else { pixel_of_a.scale() });
        let level = &pyramid.levels()[(finest + coarseness).min(pyramid.levels().len() - 1)];
        if !is_steep {
            return (level, level.to_original.linear);
        }
        let along = pixel_of_a.long_axis();
        let turn = Linear { x_axis: along, y_axis: Point::new(-along.y, along.x) };
        (level, turn * Linear::stretch(long / pyramid.levels()[finest].pixel(), 1.0) * level.pixel())
    }

    /// The distance between a patch's samples, in pixels of B.
    pub(super) fn step(&self, b_from_a: Linear, coarseness: usize) -> f64 {
        self.sampling(b_from_a, coarseness).1.scale()
    }

    /// The steps in A between the samples of the finest patch that both photos can give.
    pub(crate) fn finest_steps_in_a(&self, b_from_a: Linear) -> Linear {
        b_from_a.inverse() * self.sampling(b_from_a, 0).1
    }

    /// Aligns the patch around `a`, starting from `start` in B.
    pub(super) fn align<const TERMS: usize>(
        &self,
        a: Point,
        start: Point,
        b_from_a: Linear,
        coarseness: usize,
    ) -> Option<Aligned> {
        let (target, in_b) = self.sampling(b_from_a, coarseness);
        let in_a = b_from_a.inverse() * in_b;
        (self.a.shows(a, in_a) && self.b.shows(start, in_b)).then_some(())?;
        align::<TERMS>(&self.a.pyramid.patch(a, in_a), target, [a, start], in_b, b_from_a)
            .filter(|aligned| self.b.photo.is_visible(aligned.b))
    }

    /// Aligns a pair of keypoints, shape and all, at the coarseness that suits their size, and returns that too.
    /// If their own frames lead nowhere, `tries` − 1 squeezes of them are tried.
    pub(super) fn at_own_scale(&self, pair: &Pair, tries: usize) -> Option<(Aligned, usize)> {
        let (_, steps) = self.sampling(pair.b_from_a, 0);
        let coarseness = ((pair.reach / steps.scale() / 6.0).log2() as usize).min(3);
        let squeezed = |turn: usize| {
            let axes = steps * Linear::rotation(turn as f64 * std::f64::consts::PI / (tries - 1) as f64);
            axes * Linear::stretch(1.35, 1.35f64.recip()) * axes.inverse() * pair.b_from_a
        };
        let from_shape = |shape| {
            self.align::<SHAPE>(pair.a, pair.b, shape, coarseness).filter(|found| found.unexplained < SEED)
        };
        Some((
            std::iter::once(pair.b_from_a).chain((0..tries - 1).map(squeezed)).find_map(from_shape)?,
            coarseness,
        ))
    }

    /// As [`Self::at_own_scale`], and then as finely as the patches allow.
    pub(super) fn seed(&self, pair: &Pair, tries: usize) -> Option<Aligned> {
        let (mut best, coarsest) = self.at_own_scale(pair, tries)?;
        for coarseness in (0..coarsest).rev() {
            match self.align::<SHAPE>(pair.a, best.b, best.b_from_a, coarseness) {
                Some(finer) if finer.unexplained < SEED => best = finer,
                _ => return (coarseness == 0).then_some(best),
            }
        }
        Some(best)
    }

    /// The pair with its position and local map as the patches align, if they do.
    pub(crate) fn aligned(&self, pair: &Pair) -> Option<Pair> {
        self.seed(pair, 3).map(|found| Pair { b: found.b, b_from_a: found.b_from_a, ..*pair })
    }

    /// Whether either end of a pair has a good partner on the plane, as a repeated window has.
    pub(crate) fn plane_explains(&self, plane: &Homography, pair: &Pair) -> bool {
        let is_on_plane = |a: Point| {
            let (b, b_from_a) = (plane.apply(a), plane.local_map(a));
            let coarseness = (pair.reach / self.step(b_from_a, 0) / 12.0).log2().round() as usize;
            let aligned = self.align::<SHIFT>(a, b, b_from_a, coarseness.min(2));
            aligned.is_some_and(|aligned| {
                aligned.unexplained < 0.2
                    && aligned.b.distance(b) < 0.3 * pair.b.distance(plane.apply(pair.a))
            })
        };
        is_on_plane(pair.a) || plane.inverse().is_some_and(|back| is_on_plane(back.apply(pair.b)))
    }
}
