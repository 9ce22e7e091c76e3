//! Each proposer, alone, must suggest the true model of a pair of its kind.

use super::*;
use crate::appearance::{FeatureSet, Prepared, Round};
use crate::features::Gradients;
use crate::geometry::{Homography, Model};
use crate::io::read_homography;
use crate::options::{Effort, Options};
use crate::photo::{Photo, Pixels, ReadOptions};
use crate::refine::Views;
use crate::stopwatch::Stopwatch;
use crate::types::{Linear, Point, Size};

const ASSETS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/assets");
const UNSIGNED: FeatureSet = FeatureSet::Upright(Effort::Normal, Gradients::Unsigned);

fn asset(name: &str) -> Photo {
    Photo::open(format!("{ASSETS}/{name}.jpg"), &ReadOptions::default()).unwrap()
}

/// A photo whose pixel (x, y) is `shade` of the source's pixel at `from(x, y)`.
fn remade(source: &Photo, from: impl Fn(u32, u32) -> (u32, u32), shade: impl Fn(u8) -> u8) -> Photo {
    let Pixels::Eight(pixels) = source.pixels() else { panic!("8 bits") };
    let pixel = |index: u32| from(index % 400, index / 400);
    let values =
        (0..400 * 300).map(pixel).map(|(x, y)| shade(pixels[(y * source.size().width + x) as usize]));
    Photo::from_luma(Size::new(400, 300), values.collect()).unwrap()
}

fn shift(x: f64, y: f64) -> Homography {
    Homography::affine(Linear::IDENTITY, Point::new(x, y))
}

/// What the proposer suggests, after `known` has become the leader.
fn propose(
    proposer: &dyn Proposer,
    photos: &[Photo; 2],
    set: FeatureSet,
    known: Option<&Hypothesis>,
) -> Vec<Hypothesis> {
    let options = Options::default();
    let [a, b] = photos.clone().map(|photo| Prepared::new(photo, &options));
    let round = Round::new(set, [&a, &b], &options, &mut Stopwatch::start()).unwrap();
    proposer.propose(&Context {
        views: Views { a: a.view(), b: b.view() },
        round: &round,
        tentative: &round.pairs,
        established: known.as_slice(),
        scenes: &[],
        leader: known,
        least_depth: 0.06,
    })
}

#[track_caller]
fn assert_among(proposed: &[Hypothesis], truth: &Homography) {
    let probes = [(150.0, 100.0), (300.0, 100.0), (220.0, 220.0)].map(|(x, y)| Point::new(x, y));
    let is_true = |one: &Hypothesis| probes.iter().all(|&a| one.model.residual(a, truth.apply(a)) < 1.0);
    assert!(proposed.iter().any(is_true), "{:?}", proposed.iter().map(|one| one.model).collect::<Vec<_>>());
}

#[test]
fn sampling_propagation_and_growth_find_a_slanted_plane() {
    let photos = [asset("astronaut"), asset("astronaut-warped")];
    let truth = read_homography(format!("{ASSETS}/astronaut-homography.txt").as_ref()).unwrap().into();
    let sampled = propose(&Sampling, &photos, FeatureSet::First, None);
    assert_among(&sampled, &truth);
    assert_among(&propose(&Propagation, &photos, FeatureSet::First, None), &truth);
    let off = sampled[0].plane.then(&shift(5.0, -4.0));
    let leader = Hypothesis { model: Model::Homography(off), plane: off, ..sampled[0].clone() };
    assert_among(&propose(&Growth, &photos, FeatureSet::First, Some(&leader)), &truth);
}

#[test]
fn edges_seeds_and_identity_find_a_negative() {
    let coffee = asset("coffee");
    let negative = |left: u32| {
        [remade(&coffee, |x, y| (x, y), |grey| grey), remade(&coffee, |x, y| (x + left, y + 9), |grey| !grey)]
    };
    assert_among(&propose(&Edges, &negative(90), UNSIGNED, None), &shift(-90.0, -9.0));
    assert_among(&propose(&Seeds, &negative(90), UNSIGNED, None), &shift(-90.0, -9.0));
    assert_among(&propose(&Identity, &negative(6), FeatureSet::First, None), &shift(-6.0, -9.0));
}

#[test]
fn leftovers_and_stationary_find_the_plane_behind_the_largest() {
    let source = asset("motorcycle-left");
    let moved = |x: u32, y: u32| if y < 90 { (x + 200, y + 100) } else { (x + 230, y + 100) };
    let photos =
        [remade(&source, |x, y| (x + 200, y + 100), |grey| grey), remade(&source, moved, |grey| grey)];
    let largest = propose(&Sampling, &photos, FeatureSet::First, None);
    assert_among(&largest, &shift(-30.0, 0.0));
    for proposer in [&Leftovers as &dyn Proposer, &Stationary] {
        assert_among(&propose(proposer, &photos, FeatureSet::First, largest.first()), &shift(0.0, 0.0));
    }
}

#[test]
fn copies_find_the_plane_one_repeat_along() {
    let source = asset("astronaut");
    let photos = [0, 13].map(|left| remade(&source, |x, y| (150 + (x + left) % 140, y), |grey| grey));
    let first = propose(&Sampling, &photos, FeatureSet::First, None).remove(0);
    let moved = (first.plane.apply(Point::default()).x + 13.0) / 140.0;
    let copies = propose(&Copies, &photos, FeatureSet::First, Some(&first));
    let along = if moved.round() > 0.0 { -1.0 } else { 1.0 };
    assert_among(&copies, &shift(140.0 * (moved.round() + along) - 13.0, 0.0));
}

#[test]
fn depth_finds_the_epipolar_lines_around_a_plane() {
    let photos = [asset("motorcycle-left"), asset("motorcycle-right")];
    let plane = propose(&Sampling, &photos, FeatureSet::First, None).remove(0);
    let scenes = propose(&Depth, &photos, FeatureSet::First, Some(&plane));
    // The pair is rectified, so any shift along the rows fits.
    assert!(scenes.iter().all(|scene| scene.model.plane().is_none()));
    [-10.0, -60.0].iter().for_each(|&disparity| assert_among(&scenes, &shift(disparity, 0.0)));
}
