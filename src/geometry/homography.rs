//! A plane from two viewpoints, or any scene from one.

use nalgebra::Matrix3;

use super::estimator::Estimator;
use super::matrix::{Homography, lift};
use super::pair::Pair;
use super::plane::{self, Freedom, normalised, triangle};

pub(super) struct Projective;

impl Estimator for Projective {
    type Relation = Homography;
    const SAMPLE_SIZE: usize = 4;

    fn solve(sample: &[Pair]) -> impl IntoIterator<Item = Homography> {
        through(sample)
    }

    fn step(map: &Homography, pairs: &[(&Pair, f64)]) -> Option<Homography> {
        normalised(plane::step(map, pairs, Freedom::identity())?)
    }
}

/// The map through four pairs, unless it would fold the plane between them.
fn through(sample: &[Pair]) -> Option<Homography> {
    let from_a = triangle([0, 1, 2].map(|i| sample[i].a)).try_inverse()?;
    let in_b = triangle([0, 1, 2].map(|i| sample[i].b));
    // The fourth point, as a mix of the first three on each side.
    let ratios = (in_b.try_inverse()? * lift(sample[3].b)).component_div(&(from_a * lift(sample[3].a)));
    ratios.iter().all(|ratio| ratio.is_normal() && *ratio > 0.0).then_some(())?;
    normalised(in_b * Matrix3::from_diagonal(&ratios) * from_a)
}
