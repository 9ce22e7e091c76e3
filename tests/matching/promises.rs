//! What holds for every verdict, and what comes with it.

use image::{GrayImage, imageops};
use tiepoint::geometry::{ModelKind, Rows};
use tiepoint::pipeline::{ModelChoice, Warning};
use tiepoint::report::Report;
use tiepoint::types::{Linear, Measurement, Size};
use tiepoint::{Options, Outcome, match_photos};

use crate::runs::*;
use crate::scenes::*;

fn with(options: Options, a: &GrayImage, b: &GrayImage) -> Outcome {
    match_photos(&photo(a), &photo(b), &options)
}

fn negative() -> (GrayImage, GrayImage, tiepoint::geometry::Homography) {
    let a = cropped(&asset("coffee"), 100, 50, 400, 300);
    let truth = about_middle(&a, Linear::rotation(0.05) * 1.1);
    (a.clone(), noisy(relit(&warped(&a, &truth, size(&a)), |grey| 255.0 - grey), 12, 1), truth)
}

#[test]
fn neither_the_order_nor_the_seed_nor_a_forced_plane_changes_the_verdict() {
    let (a, b, _) = negative();
    let verdict = |outcome: Outcome| (found(&outcome).evidence, found(&outcome).step);
    let expected = verdict(run(&a, &b));
    assert_eq!(verdict(run(&b, &a)), expected);
    assert_eq!(verdict(with(Options { seed: 7, ..Options::default() }, &a, &b)), expected);
    for model in [ModelChoice::Homography, ModelChoice::Similarity] {
        assert_eq!(verdict(with(Options { model, ..Options::default() }, &a, &b)), expected);
    }
}

#[test]
fn matches_say_how_they_were_measured_and_keep_their_confidence() {
    let (a, b, truth) = negative();
    let by_edges = run(&a, &b);
    let by_patches = run(&a, &noisy(warped(&a, &truth, size(&a)), 12, 1));
    for (outcome, measurement, within) in
        [(by_edges, Measurement::Edges, 2.0), (by_patches, Measurement::Patches, 0.7)]
    {
        let matches = outcome.matches();
        assert_eq!(found(&outcome).measurement, measurement);
        assert!(matches.iter().all(|one| one.confidence >= 0.8));
        let right = matches.iter().filter(|one| truth.apply(one.a).distance(one.b) < within).count() as f64;
        let expected: f64 = matches.iter().map(|one| one.confidence).sum();
        assert!((0.98..1.06).contains(&(right / expected)), "{right} of {}, for {expected}", matches.len());
    }
}

#[test]
fn matches_in_one_small_area_get_a_model_that_holds_far_from_it() {
    let spot = cropped(&asset("astronaut"), 170, 60, 110, 110);
    let frame = |left, top, seed| {
        let mut frame = relit(&GrayImage::new(900, 700), |_| 128.0);
        imageops::replace(&mut frame, &spot, left, top);
        noisy(frame, 4, seed)
    };
    let outcome = run(&frame(100, 100, 1), &frame(131, 88, 2));
    let model = outcome.model().unwrap();
    assert_eq!(
        (model.kind(), Rows::from(*model.plane().unwrap())[2]),
        (ModelKind::Homography, [0.0, 0.0, 1.0])
    );
    let far = Size::new(800, 700).corners()[2];
    let (miss, expected) =
        (model.residual(far, shift(31.0, -12.0).apply(far)), found(&outcome).expected_error.unwrap());
    assert!(miss < 0.5 && miss < 3.0 * expected.at_edge, "{miss} for {expected:?}");
    assert!(expected.at_edge > 5.0 * expected.at_matches && expected.at_edge < 1.0, "{expected:?}");
}

#[test]
fn a_scene_comes_with_its_largest_plane_and_a_forced_plane_with_a_warning() {
    let (wall, card) = (asset("motorcycle-left"), cropped(&asset("astronaut"), 120, 40, 300, 300));
    let (mut a, mut b) = (wall.clone(), warped(&wall, &shift(-10.3, 0.0), size(&wall)));
    imageops::replace(&mut a, &card, 300, 100);
    imageops::replace(&mut b, &card, 270, 100);

    let scene = run(&a, &b);
    let plane = found(&scene).plane.unwrap();
    assert_eq!((scene.model().unwrap().kind(), scene.warnings()), (ModelKind::Fundamental, &[][..]));
    assert!(
        size(&a).corners().iter().all(|&a| plane.matrix.apply(a).distance(shift(-10.3, 0.0).apply(a)) < 0.2)
    );
    assert!((0.6..0.85).contains(&plane.share), "{}", plane.share);

    let forced = with(Options { model: ModelChoice::Homography, ..Options::default() }, &a, &b);
    let [Warning::Parallax(parallax)] = forced.warnings() else { panic!("{:?}", forced.warnings()) };
    assert!((parallax.distance - 19.7).abs() < 0.3 && (0.15..0.45).contains(&parallax.share), "{parallax:?}");
    assert_eq!(tiepoint::render::parallax(&forced), Some(*parallax));
}

#[test]
fn repeats_are_not_taken_for_parallax() {
    let mut scene = leaves(700, 300, 2);
    let thing = cropped(&asset("astronaut"), 150, 40, 150, 200);
    imageops::replace(&mut scene, &thing, 30, 50);
    imageops::replace(&mut scene, &thing, 520, 50);
    let options = Options { model: ModelChoice::Homography, ..Options::default() };
    let outcome = with(options, &cropped(&scene, 0, 0, 480, 300), &cropped(&scene, 220, 0, 480, 300));
    assert!(error(&outcome, &shift(-220.0, 0.0)) < 0.05);
    assert_eq!(outcome.warnings(), []);
}

#[test]
fn an_outcome_and_its_report_come_back_from_json() {
    let options = Options { model: ModelChoice::Homography, ..Options::default() };
    let outcome = with(options, &asset("motorcycle-left"), &asset("motorcycle-right"));
    assert!(serde_json::from_str::<Outcome>(&serde_json::to_string(&outcome).unwrap()).unwrap() == outcome);
    let report = Report::new(&outcome, "a".as_ref(), "b".as_ref());
    assert!(report.warnings[0].message.contains("parallax"));
    assert!(serde_json::from_slice::<Report>(&report.to_json()).unwrap() == report);
}

#[test]
fn a_report_of_the_first_release_opens_whole() {
    fn assert_holds(new: &serde_json::Value, old: &serde_json::Value) {
        match old {
            serde_json::Value::Object(keys) => {
                keys.iter().for_each(|(key, old)| assert_holds(&new[key], old))
            }
            serde_json::Value::Array(items) => {
                items.iter().enumerate().for_each(|(i, old)| assert_holds(&new[i], old))
            }
            _ => assert_eq!(new, old),
        }
    }
    for line in include_str!("reports-0.1.0.jsonl").lines() {
        let report: Report = serde_json::from_str(line).unwrap();
        assert_holds(&serde_json::to_value(report).unwrap(), &serde_json::from_str(line).unwrap());
    }
}
