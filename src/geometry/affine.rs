//! A map that keeps parallel lines parallel.

use super::estimator::Estimator;
use super::matrix::Homography;
use super::pair::Pair;
use super::plane::{self, Freedom, triangle, without_perspective};

pub(super) struct Affine;

impl Estimator for Affine {
    type Relation = Homography;
    const SAMPLE_SIZE: usize = 3;

    fn solve(sample: &[Pair]) -> impl IntoIterator<Item = Homography> {
        let (in_a, in_b) =
            (triangle([0, 1, 2].map(|i| sample[i].a)), triangle([0, 1, 2].map(|i| sample[i].b)));
        in_a.try_inverse().and_then(|back| without_perspective(in_b * back))
    }

    fn step(map: &Homography, pairs: &[(&Pair, f64)]) -> Option<Homography> {
        let free = Freedom::from_diagonal(&[1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 0.0, 0.0].into());
        without_perspective(plane::step(map, pairs, free)?)
    }
}
