//! Where the matches lie, and which model they get.

use image::{GrayImage, imageops};
use tiepoint::geometry::{Homography, ModelKind};
use tiepoint::pipeline::{Count, ModelChoice, Reason};
use tiepoint::types::{Linear, Match, Point, Size};
use tiepoint::{Options, Outcome, match_photos};

use crate::runs::*;
use crate::scenes::*;

fn with_model(model: ModelChoice, a: &GrayImage, b: &GrayImage) -> Outcome {
    match_photos(&photo(a), &photo(b), &Options { model, ..Options::default() })
}

fn bias(outcome: &Outcome, truth: &Homography) -> f64 {
    let matches = &found(outcome).matches;
    matches.iter().fold(Point::default(), |sum, one| sum + one.b - truth.apply(one.a)).length()
        / matches.len() as f64
}

fn slanted(image: &GrayImage) -> Homography {
    let perspective = Homography::from([[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [3e-4, -1e-4, 1.0]]);
    perspective.then(&about_middle(image, Linear::rotation(0.6) * Linear::stretch(1.3, 1.0)))
}

#[test]
fn a_photo_with_itself_gives_the_identity() {
    let a = asset("coffee");
    assert!(error(&run(&a, &a), &shift(0.0, 0.0)) < 0.005);
}

#[test]
fn quarter_and_half_turns_have_no_half_pixel_bias() {
    let a = cropped(&asset("astronaut"), 0, 0, 501, 400);
    let turn = std::f64::consts::FRAC_PI_2;
    for (b, truth) in [
        (imageops::rotate90(&a), affine(Linear::rotation(turn), 399.0, 0.0)),
        (imageops::rotate180(&a), affine(Linear::rotation(2.0 * turn), 500.0, 399.0)),
    ] {
        let outcome = run(&a, &b);
        assert!(error(&outcome, &truth) < 0.02 && bias(&outcome, &truth) < 0.005);
    }
}

#[test]
fn a_double_zoom_has_no_half_pixel_bias_either_way() {
    let a = asset("astronaut");
    let truth = affine(Linear::stretch(0.5, 0.5), -0.25, -0.25);
    let b = warped(&a, &truth, Size::new(256, 256));
    assert!(bias(&run(&a, &b), &truth) < 0.01);
    assert!(bias(&run(&b, &a), &truth.inverse().unwrap()) < 0.02);
}

#[test]
fn a_reduced_working_image_gives_original_pixels() {
    let a = asset("motorcycle-left");
    let (truth, options) = (slanted(&a), Options { max_size: 250, ..Options::default() });
    let outcome = match_photos(&photo(&a), &photo(&warped(&a, &truth, size(&a))), &options);
    assert!(error(&outcome, &truth) < 0.15 && bias(&outcome, &truth) < 0.03);
}

#[test]
fn an_occluder_gets_no_matches_and_the_rest_are_right() {
    let a = asset("motorcycle-left");
    let truth = slanted(&a);
    let mut b = noisy(relit(&warped(&a, &truth, size(&a)), |grey| 0.7 * grey + 20.0), 3, 1);
    imageops::replace(&mut b, &cropped(&asset("astronaut"), 100, 100, 200, 160), 250, 150);
    let outcome = run(&a, &b);
    let matches = &found(&outcome).matches;
    let on_occluder =
        matches.iter().filter(|one| (251.0..448.0).contains(&one.b.x) && (151.0..308.0).contains(&one.b.y));
    assert_eq!(on_occluder.count(), 0);
    let right = matches.iter().filter(|one| truth.apply(one.a).distance(one.b) < 1.0).count();
    assert!(right > 1500 && right as f64 > 0.99 * matches.len() as f64, "{right} of {}", matches.len());
    assert!(error(&outcome, &truth) < 0.1);
}

#[test]
fn swapping_the_photos_gives_the_inverse() {
    let (a, b) = (asset("astronaut"), asset("astronaut-warped"));
    let back = run(&b, &a).model().unwrap().plane().unwrap().inverse().unwrap();
    assert!(error(&run(&a, &b), &back) < 0.1);
}

#[test]
fn each_kind_of_plane_keeps_its_form() {
    let a = asset("astronaut");
    let truth = about_middle(&a, Linear::rotation(-2.0) * 0.8);
    let b = warped(&a, &truth, size(&a));
    for (choice, kind) in
        [(ModelChoice::Similarity, ModelKind::Similarity), (ModelChoice::Affine, ModelKind::Affine)]
    {
        let outcome = with_model(choice, &a, &b);
        let model = outcome.model().unwrap();
        let rows: [[f64; 3]; 3] = (*model.plane().unwrap()).into();
        assert_eq!((model.kind(), rows[2]), (kind, [0.0, 0.0, 1.0]));
        assert!(
            kind == ModelKind::Affine
                || (rows[0][0] - rows[1][1]).abs() + (rows[0][1] + rows[1][0]).abs() < 1e-9
        );
        assert!(error(&outcome, &truth) < 0.05);
    }
}

#[test]
fn a_plane_yields_no_fundamental_matrix() {
    let (a, b) = (asset("astronaut"), asset("astronaut-warped"));
    assert_eq!(run(&a, &b).model().unwrap().kind(), ModelKind::Homography);
    assert_eq!(reason(&with_model(ModelChoice::Fundamental, &a, &b)), Reason::NoParallax);
}

#[test]
fn a_scene_with_depth_keeps_the_matches_off_its_main_plane() {
    let (a, b) = (asset("motorcycle-left"), asset("motorcycle-right"));
    let (scene, plane) = (run(&a, &b), with_model(ModelChoice::Homography, &a, &b));
    assert_eq!(scene.model().unwrap().kind(), ModelKind::Fundamental);
    // The pair is rectified, so right matches stay in their row.
    let in_row = scene.matches().iter().filter(|one| (one.a.y - one.b.y).abs() < 1.0).count();
    assert!(in_row > 2000 && in_row as f64 > 0.99 * scene.matches().len() as f64);
    assert!(in_row > 2 * found(&plane).matches.len());
}

#[test]
fn a_forced_homography_matches_its_plane_only() {
    let (wall, card) = (asset("motorcycle-left"), cropped(&asset("astronaut"), 120, 40, 200, 200));
    let (mut a, mut b) = (wall.clone(), warped(&wall, &shift(-10.3, 0.0), size(&wall)));
    imageops::replace(&mut a, &card, 300, 150);
    imageops::replace(&mut b, &card, 270, 150);
    let outcome = with_model(ModelChoice::Homography, &a, &b);
    assert!(error(&outcome, &shift(-10.3, 0.0)) < 0.05);
    let on_card = |one: &&Match| (303.0..497.0).contains(&one.a.x) && (153.0..347.0).contains(&one.a.y);
    assert_eq!(
        outcome
            .matches()
            .iter()
            .filter(on_card)
            .map(|one| (one.a, one.b, one.confidence))
            .collect::<Vec<_>>(),
        []
    );
}

#[test]
fn without_a_model_the_count_sets_the_number_of_matches() {
    let a = asset("astronaut");
    let truth = slanted(&a);
    let (a, b) = (photo(&a), photo(&warped(&a, &truth, size(&a))));
    let with_count =
        |count| match_photos(&a, &b, &Options { model: ModelChoice::None, count, ..Options::default() });
    let right = |outcome: &Outcome| {
        outcome.matches().iter().filter(|one| truth.apply(one.a).distance(one.b) < 3.0).count()
    };
    let (by_cost, by_order) = (with_count(Count::Increments), with_count(Count::Order));
    assert_eq!((by_cost.model(), by_cost.matches().len()), (None, by_cost.round_one.count_by_increments));
    assert_eq!(by_order.matches().len(), by_order.round_one.count_by_order);
    assert_eq!(with_count(Count::Exactly(123)).matches().len(), 123);
    assert!(right(&by_cost) as f64 > 0.9 * by_cost.matches().len() as f64);
    let all_right = right(&with_count(Count::Exactly(5000))) as f64;
    assert!(
        (0.75..1.25).contains(&(by_order.matches().len() as f64 / all_right)),
        "{} {all_right}",
        by_order.matches().len()
    );
}
