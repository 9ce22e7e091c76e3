//! A shift, a turn and a zoom, mirrored or not.

use super::estimator::Estimator;
use super::matrix::Homography;
use super::pair::Pair;
use super::plane::{self, Freedom, triangle, without_perspective};
use crate::types::Point;

pub(super) struct Similarity;

impl Estimator for Similarity {
    type Relation = Homography;
    const SAMPLE_SIZE: usize = 2;

    fn solve(sample: &[Pair]) -> impl IntoIterator<Item = Homography> {
        // Two points and the third corner of their square.
        let square = |first: Point, second: Point, handedness: f64| {
            triangle([first, second, first + Point::new(first.y - second.y, second.x - first.x) * handedness])
        };
        let in_b = square(sample[0].b, sample[1].b, sample[0].b_from_a.determinant().signum());
        square(sample[0].a, sample[1].a, 1.0).try_inverse().and_then(|back| without_perspective(in_b * back))
    }

    fn step(map: &Homography, pairs: &[(&Pair, f64)]) -> Option<Homography> {
        let handedness = map.0.determinant().signum();
        let mut free = Freedom::from_diagonal(&[1.0, 1.0, 1.0, 0.0, 0.0, 1.0, 0.0, 0.0].into());
        free[(4, 0)] = handedness;
        free[(3, 1)] = -handedness;
        without_perspective(plane::step(map, pairs, free)?)
    }
}
