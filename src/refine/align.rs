//! Aligns a patch of A with B, to a fraction of a pixel.

use fearless_simd::dispatch;

use super::basis::{Basis, SHAPE};
use crate::features::patch::Patch;
use crate::features::plane::GREY_LEVEL;
use crate::features::pyramid::Level;
use crate::geometry::Pair;
use crate::simd::level;
use crate::types::{Linear, Point};

/// JPEG leaves the same faint patterns in the sky of every photo, up to this many grey levels.
const ARTEFACTS: f64 = 1.5;
/// Alignment ends if more than this is unexplained, at the start and after a step.
const HOPELESS: [f64; 2] = [0.7, 0.5];
const MOST_STEPS: usize = 6;
/// A patch that moves further than this many samples has lost its way.
const LONGEST_WALK: f64 = 4.5;
/// Neighbouring samples share their noise, so a patch is worth about this many independent ones.
const INDEPENDENT_SAMPLES: f64 = 36.0;
/// A corner is located at most this many times worse, in variance, one way than another.
const CORNER: f64 = 5.0;
/// After a step shorter than this many samples, the next would be lost in the noise.
const AT_REST: f64 = 0.3;

/// Where a patch of A came to rest in B.
#[derive(Clone, Copy, Debug)]
pub(super) struct Aligned {
    pub a: Point,
    pub b: Point,
    pub b_from_a: Linear,
    /// The uncertainty of `b`, in square pixels.
    pub covariance: Linear,
    /// The steps between the samples of a patch, in pixels of B.
    pub steps: Linear,
    /// Their mean length.
    pub step: f64,
    /// The standard deviation of the fainter of the two patches, in grey levels.
    pub contrast: f64,
    /// The share of the variance of B's patch that A's does not explain.
    pub unexplained: f64,
    /// The same for the middle of the patch, which a depth edge or an occluder may set apart.
    pub unexplained_middle: f64,
}

impl Aligned {
    /// Where a point nearby lands, if it is on the same surface.
    pub fn predicts(&self, a: Point) -> Point {
        self.b + self.b_from_a * (a - self.a)
    }

    /// As a pair that may stray from a model by `slack` samples beyond its own uncertainty.
    pub fn pair(&self, slack: f64) -> Pair {
        let Self { a, b, b_from_a, steps, step, .. } = *self;
        Pair {
            a,
            b,
            b_from_a,
            covariance: self.covariance + steps * steps.transposed() * slack.powi(2),
            reach: 10.0 * step,
        }
    }

    /// Whether the patch fixes its position in every direction, as an edge does not, and is no artefact.
    pub fn is_corner(&self) -> bool {
        let per_sample = self.steps.inverse();
        let (most, least) = (per_sample * self.covariance * per_sample.transposed()).stretches();
        most < CORNER * least && self.contrast > ARTEFACTS
    }
}

/// Aligns `template`, which is A sampled as `b_from_a` maps it onto `first_steps` in B.
pub(super) fn align<const TERMS: usize>(
    template: &Patch,
    target: &Level,
    [a, start]: [Point; 2],
    first_steps: Linear,
    b_from_a: Linear,
) -> Option<Aligned> {
    let basis = dispatch!(level(), simd => Basis::<TERMS>::new(simd, template))?;
    let (mut b, mut steps) = (start, first_steps);
    let per_sample = first_steps.inverse();
    for round in 0..MOST_STEPS {
        let patch = target.patch(b, steps);
        let (products, variance) = dispatch!(level(), simd => basis.project(simd, &patch));
        let terms = basis.inverse_gram * products;
        let (gain, unexplained) =
            (f64::from(terms[0]), f64::from(1.0 - terms.dot(&products) / variance).max(1e-4));
        if !(gain > 0.05 && unexplained < HOPELESS[round.min(1)]) {
            return None;
        }
        let pair = |first: usize| Point::new(terms[first].into(), terms[first + 1].into()) * gain.recip();
        let shift = pair(1);
        let mut movement = shift.length();
        if TERMS == SHAPE {
            let change = Linear { x_axis: pair(4), y_axis: pair(6) };
            let size = change.stretches().0;
            movement = movement.max(3.0 * size);
            steps = steps * (Linear::IDENTITY + change * (0.25 / size).min(1.0)).inverse();
        }
        b = b - steps * shift * (1.5 / shift.length()).min(1.0);
        if (per_sample * (b - start)).length() > LONGEST_WALK {
            return None;
        }
        if movement < AT_REST {
            let entry = |row: usize, column: usize| f64::from(basis.inverse_gram[(row, column)]);
            let spread = Linear {
                x_axis: Point::new(entry(1, 1), entry(2, 1)),
                y_axis: Point::new(entry(1, 2), entry(2, 2)),
            };
            let noise = unexplained * f64::from(variance) / (gain * gain * INDEPENDENT_SAMPLES);
            return Some(Aligned {
                a,
                b,
                b_from_a: steps * per_sample * b_from_a,
                covariance: steps * spread * steps.transposed() * noise,
                steps: first_steps,
                step: first_steps.scale(),
                contrast: f64::from(variance.sqrt() / GREY_LEVEL) / gain.max(1.0),
                unexplained,
                unexplained_middle: dispatch!(level(), simd => basis.unexplained_middle(simd, &patch, &terms, variance)),
            });
        }
    }
    None
}
