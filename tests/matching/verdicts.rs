//! What matches, and what must not.

use image::codecs::jpeg::JpegEncoder;
use image::{GrayImage, Luma, imageops};
use tiepoint::geometry::Homography;
use tiepoint::pipeline::{Effort, ModelChoice, Reason};
use tiepoint::types::{Linear, Point, Size};
use tiepoint::{Options, match_photos};

use crate::runs::*;
use crate::scenes::*;

/// Stamps a line of lettering on the bottom right, and a frame around the edge.
fn stamped(mut image: GrayImage, frame: bool) -> GrayImage {
    let (width, height) = image.dimensions();
    imageops::replace(
        &mut image,
        &cropped(&page(9), 16, 14, 220, 48),
        i64::from(width) - 250,
        i64::from(height) - 75,
    );
    let pattern = leaves(width, height, 5);
    for (x, y, pixel) in image.enumerate_pixels_mut() {
        if frame && x.min(y).min(width - 1 - x).min(height - 1 - y) < 24 {
            *pixel = *pattern.get_pixel(x, y);
        }
    }
    image
}

#[test]
fn photos_without_detail_say_so() {
    let dot =
        render(
            Size::new(200, 200),
            |point| if point.distance(Point::new(90.0, 80.0)) < 6.0 { 255.0 } else { 0.0 },
        );
    let line = noisy(GrayImage::new(1, 5000), 200, 1);
    for plain in [GrayImage::from_pixel(300, 200, Luma([90])), GrayImage::new(1, 1), line, dot] {
        assert!(matches!(reason(&run(&plain, &plain)), Reason::TooFewKeypoints { .. }));
    }
}

#[test]
fn unrelated_photos_and_noise_do_not_match() {
    let noise = |seed| noisy(GrayImage::from_pixel(300, 300, Luma([128])), 120, seed);
    assert_eq!(reason(&run(&noise(1), &noise(2))), Reason::Chance);
    assert_eq!(reason(&run_at(Effort::Thorough, &asset("cat"), &asset("rocket"))), Reason::Chance);
    let options = Options { model: ModelChoice::None, ..Options::default() };
    assert_eq!(
        reason(&match_photos(&photo(&asset("coffee")), &photo(&asset("astronaut")), &options)),
        Reason::Chance
    );
}

#[test]
fn a_recompressed_copy_matches() {
    let (a, mut bytes) = (asset("coffee"), Vec::new());
    JpegEncoder::new_with_quality(&mut bytes, 10).encode_image(&a).unwrap();
    assert!(error(&run(&a, &image::load_from_memory(&bytes).unwrap().into_luma8()), &shift(0.0, 0.0)) < 0.3);
}

#[test]
fn brackets_three_stops_apart_match() {
    let a = asset("motorcycle-left");
    let truth = about_middle(&a, Linear::rotation(0.01));
    for stops in [-3.0f64, 3.0] {
        let b = noisy(relit(&warped(&a, &truth, size(&a)), |grey| grey * (stops / 2.2).exp2()), 2, 1);
        assert!(error(&run(&a, &b), &truth) < 0.2);
    }
}

#[test]
fn a_shared_stamp_or_frame_is_no_match() {
    let sized = |name| cropped(&asset(name), 0, 0, 500, 400);
    assert_eq!(
        reason(&run(&stamped(sized("coffee"), true), &stamped(sized("astronaut"), true))),
        Reason::OverlayOnly
    );
    assert_eq!(
        reason(&run(&stamped(asset("rocket"), false), &stamped(asset("cat"), false))),
        Reason::OverlayOnly
    );
}

#[test]
fn a_stamp_does_not_hide_a_true_match() {
    let a = asset("cat");
    let truth = about_middle(&a, Linear::rotation(0.5) * 1.4);
    let b = warped(&a, &truth, size(&a));
    assert!(error(&run(&stamped(a, true), &stamped(b, true)), &truth) < 0.3);
}

#[test]
fn two_shots_from_a_fixed_camera_match_whatever_moves() {
    let shot = |left: i64, seed: u64| {
        let mut image = asset("motorcycle-left");
        imageops::replace(&mut image, &cropped(&asset("astronaut"), 100, 30, 240, 300), left, 120);
        noisy(stamped(image, false), 4, seed)
    };
    assert!(error(&run(&shot(80, 1), &shot(390, 2)), &shift(0.0, 0.0)) < 0.05);
}

#[test]
fn a_bare_chessboard_is_ambiguous() {
    let chessboard =
        |point: Point| 40.0 + 180.0 * ((point.x / 40.0).floor() + (point.y / 40.0).floor()).rem_euclid(2.0);
    let view = |map: &Homography, seed| {
        noisy(render(Size::new(480, 360), |point| chessboard(map.apply(point))), 3, seed)
    };
    for truth in [shift(-97.0, 53.0), affine(Linear::rotation(0.3) * 1.2, 130.0, -95.0)] {
        assert_eq!(reason(&run(&view(&truth, 1), &view(&shift(0.0, 0.0), 2))), Reason::Ambiguous);
    }
}

#[test]
fn a_page_of_text_matches_itself_and_no_other_page() {
    let truth = about_middle(&page(1), Linear::rotation(0.1) * 0.9);
    let photographed = |page: &GrayImage| noisy(warped(page, &truth, size(page)), 3, 1);
    assert!(error(&run(&page(1), &photographed(&page(1))), &truth) < 0.1);
    assert!(run(&page(1), &photographed(&page(2))).matches().is_empty());
    assert!(run(&page(3), &page(4)).matches().is_empty());
}

#[test]
fn masked_areas_get_no_matches() {
    let (a, b) = (asset("astronaut"), asset("astronaut-warped"));
    let mask = |image: &GrayImage| {
        photo(&GrayImage::from_fn(image.width(), image.height(), |x, _| Luma([u8::from(x >= 200)])))
    };
    let masked = |image: &GrayImage| photo(image).with_mask(&mask(image)).unwrap();
    let outcome = match_photos(&masked(&a), &masked(&b), &Options::default());
    assert!(found(&outcome).matches.iter().all(|one| one.a.x > 199.5 && one.b.x > 199.5));
}
