//! Plants a model among wrong pairs, and checks that exactly it comes back.

use nalgebra::{Matrix3, Rotation3, Vector3};
use proptest::prelude::*;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use super::{Homography, Model, ModelKind, Pair, Search, fit_homography, simplest_plane};
use crate::types::{Linear, Point, Size};

/// Every third pair follows the map that `map_at` gives for its point; the others are random.
fn planted(seed: u64, map_at: impl Fn(Point) -> Homography) -> Vec<Pair> {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    let mut point = move || Point::new(random.random_range(0.0..1000.0), random.random_range(0.0..800.0));
    let pair = |i: usize| {
        let (a, wrong, turn) = (point(), point(), point().x);
        let map = map_at(a);
        let (b, b_from_a) = if i.is_multiple_of(3) {
            (map.apply(a), map.local_map(a))
        } else {
            (wrong, Linear::rotation(turn))
        };
        Pair { a, b, b_from_a, covariance: Linear::stretch(0.3, 0.2), reach: 10.0 }
    };
    (0..600).map(pair).collect()
}

/// A wrong pair now and then lies on its epipolar line, and then pulls a little.
fn assert_exact(model: Model, pairs: &[Pair]) {
    let worst = pairs.iter().step_by(3).map(|pair| model.residual(pair.a, pair.b)).fold(0.0, f64::max);
    assert!(worst < if model.plane().is_some() { 1e-6 } else { 0.1 }, "{worst} under {model:?}");
}

#[test]
fn each_kind_of_plane_is_recovered_mirrored_or_not() {
    for (kind, rows) in [
        (ModelKind::Similarity, [[0.6, -0.8, 300.0], [0.8, 0.6, -50.0], [0.0, 0.0, 1.0]]),
        (ModelKind::Similarity, [[-0.6, 0.8, 300.0], [0.8, 0.6, -50.0], [0.0, 0.0, 1.0]]),
        (ModelKind::Affine, [[1.3, 0.2, 10.0], [-0.1, 0.7, 90.0], [0.0, 0.0, 1.0]]),
        (ModelKind::Homography, [[1.3, 0.2, 10.0], [-0.1, 0.7, 90.0], [4e-4, -2e-4, 1.0]]),
    ] {
        for seed in 0..5 {
            let pairs = planted(seed, |_| rows.into());
            let fit = Search::new(&pairs, seed).fit(kind).unwrap();
            assert_exact(fit.model, &pairs);
            assert!(fit.model.kind() == kind && fit.evidence > 100.0);
        }
    }
}

#[test]
fn a_scene_of_several_depths_gives_its_fundamental_matrix_of_rank_two() {
    let lens = Matrix3::new(900.0, 0.0, 500.0, 0.0, 900.0, 400.0, 0.0, 0.0, 1.0);
    let at_depth = |depth: f64| {
        let motion = Rotation3::from_euler_angles(0.02, -0.1, 0.2).into_inner()
            + Vector3::new(1.0, 0.2, 0.3) * Vector3::z().transpose() / depth;
        Homography(lens * motion * lens.try_inverse().unwrap())
    };
    for seed in 0..5 {
        let pairs = planted(seed, |a| at_depth(5.0 + (a.x / 300.0).floor() + 2.0 * (a.y / 400.0).floor()));
        let search = Search::new(&pairs, seed);
        for fit in [search.fit(ModelKind::Fundamental), search.fit_beyond(&at_depth(5.0))] {
            let model = fit.unwrap().model;
            assert_exact(model, &pairs);
            assert!(matches!(model, Model::Fundamental(matrix) if matrix.0.determinant().abs() < 1e-18));
        }
    }
}

#[test]
fn the_simplest_plane_has_only_the_terms_that_the_pairs_show() {
    for (kind, rows) in [
        (ModelKind::Similarity, [[-0.6, 0.8, 300.0], [0.8, 0.6, -50.0], [0.0, 0.0, 1.0]]),
        (ModelKind::Affine, [[1.01, 0.0, 10.0], [0.0, 1.0, 90.0], [0.0, 0.0, 1.0]]),
        (ModelKind::Homography, [[1.0, 0.0, 10.0], [0.0, 1.0, 90.0], [1e-5, 0.0, 1.0]]),
    ] {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
        let mut noise = || Point::new(random.random_range(-0.5..0.5), random.random_range(-0.5..0.5));
        let pairs: Vec<Pair> = planted(1, |_| rows.into())
            .iter()
            .step_by(3)
            .map(|pair| Pair { b: pair.b + noise(), ..*pair })
            .collect();
        assert_eq!(simplest_plane(rows.into(), &pairs).kind(), kind);
    }
}

#[test]
fn a_higher_count_needs_fewer_samples() {
    let pairs = planted(1, |_| Homography(Matrix3::identity()));
    let budgets =
        [0, 400, 600].map(|count| Search::new(&pairs, 0).expecting(count).budget(ModelKind::Homography));
    assert_eq!(budgets, [1500, 616, 167]);
}

#[test]
fn random_pairs_give_no_evidence() {
    for seed in 0..20 {
        let all = planted(seed, |_| Homography(Matrix3::identity()));
        let wrong: Vec<Pair> = all.chunks(3).flat_map(|three| [three[1], three[2]]).collect();
        let search = Search::new(&wrong, seed);
        for kind in [ModelKind::Similarity, ModelKind::Homography, ModelKind::Fundamental] {
            assert!(search.fit(kind).is_none_or(|fit| fit.evidence < 2.0));
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 32, rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn a_planted_map_is_found_among_three_times_as_many_outliers(
        angle in -3.1..3.1f64, stretch in 0.3..3.0f64, mirrored: bool, tilt in -5e-4..5e-4, seed: u64,
    ) {
        let ((sin, cos), stretch) = (angle.sin_cos(), if mirrored { -stretch } else { stretch });
        let truth = Homography::from([[stretch * cos, -sin, 40.0], [stretch * sin, cos, -9.0], [tilt, 1e-4, 1.0]]);
        let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
        let mut point = || Point::new(random.random_range(0.0..640.0), random.random_range(0.0..480.0));
        let matches: Vec<[Point; 2]> = (0..200)
            .map(|index| (index, point(), point()))
            .map(|(index, a, other)| [a, truth.apply(if index % 4 == 0 { a } else { other })])
            .collect();
        let found = fit_homography(&matches, 0).unwrap();
    let misses = Size::new(640, 480).corners().map(|a| found.apply(a).distance(truth.apply(a)));
    prop_assert!(misses.iter().sum::<f64>() < 2.0);
    }
}

#[test]
fn four_matches_are_enough_and_a_line_is_not() {
    let square = Size::new(9, 9).corners().map(|a| [a, a * 2.0]);
    assert!(
        fit_homography(&square, 0).unwrap().apply(Point::new(3.0, 4.0)).distance(Point::new(6.0, 8.0)) < 1e-6
    );
    assert_eq!(fit_homography(&square[..3], 0), None);
    assert_eq!(fit_homography(&[0.0, 1.0, 2.0, 3.0, 4.0].map(|x| [Point::new(x, x); 2]), 0), None);
}
