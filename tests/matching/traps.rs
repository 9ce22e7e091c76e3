//! Pairs that mislead matchers. Each kind must get its right model, or its right reason.

use image::codecs::jpeg::JpegEncoder;
use image::{GrayImage, Luma, imageops};
use imageproc::drawing::draw_filled_ellipse_mut;
use imageproc::filter::gaussian_blur_f32;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use tiepoint::Outcome;
use tiepoint::geometry::Homography;
use tiepoint::pipeline::{Reason, Step};
use tiepoint::types::{Linear, Point, Size};

use crate::runs::*;
use crate::scenes::*;

const FRAME: Size = Size::new(440, 290);

/// Asserts the model, and that next to no match is wrong.
#[track_caller]
fn assert_right(outcome: &Outcome, truth: &Homography, within: f64) {
    let wrong = outcome.matches().iter().filter(|one| truth.apply(one.a).distance(one.b) > 2.0).count();
    assert!(error(outcome, truth) < within, "{} px", error(outcome, truth));
    assert!(50 * wrong <= outcome.matches().len(), "{wrong} of {}", outcome.matches().len());
}

fn framed(name: &str, left: u32, top: u32) -> GrayImage {
    cropped(&asset(name), left, top, FRAME.width, FRAME.height)
}

fn shaded(image: &GrayImage, shade: impl Fn(Point, f64) -> f64) -> GrayImage {
    GrayImage::from_fn(image.width(), image.height(), |x, y| {
        Luma([shade(Point::new(x.into(), y.into()), image.get_pixel(x, y)[0].into()).round() as u8])
    })
}

fn scattered(count: usize, size: Size, seed: u64) -> Vec<Point> {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    let mut along = |side: u32| f64::from(random.random_range(2..side - 2));
    (0..count).map(|_| Point::new(along(size.width), along(size.height))).collect()
}

/// A pale specimen behind specks of dust, which are the same in every frame.
fn dusty(image: &GrayImage, seed: u64) -> GrayImage {
    let specks = scattered(45, FRAME, 7);
    let shadow =
        |at: Point| specks.iter().map(|speck| (-(speck.distance(at) / 3.5).powi(2)).exp()).sum::<f64>();
    noisy(
        shaded(&gaussian_blur_f32(image, 2.0), |at, grey| (150.0 + 0.2 * grey) * (-0.4 * shadow(at)).exp()),
        1,
        seed,
    )
}

/// A faint scene in the round field of an eyepiece, which has a notch.
fn in_eyepiece(image: &GrayImage, seed: u64) -> GrayImage {
    let is_inside = |at: Point| {
        at.distance(Point::new(220.0, 145.0)) < 138.0 || at.distance(Point::new(330.0, 60.0)) < 12.0
    };
    noisy(
        gaussian_blur_f32(
            &shaded(image, |at, grey| if is_inside(at) { 110.0 + 0.15 * grey } else { 0.0 }),
            1.2,
        ),
        1,
        seed,
    )
}

/// One word in pale letters, all over the photo.
fn watermarked(image: &GrayImage) -> GrayImage {
    let word = cropped(&page(9), 18, 16, 90, 22);
    let ink =
        |at: Point| shade_of(&word, Point::new((at.x + 60.0 * (at.y / 75.0).floor()) % 150.0, at.y % 75.0));
    shaded(image, |at, grey| if ink(at) < 100.0 { 140.0 + 0.45 * grey } else { grey })
}

/// A photo under a clear sky that darkens toward the corners, as JPEG leaves it.
fn under_sky(image: &GrayImage, glow: f64) -> GrayImage {
    let sky = render(Size::new(440, 560), |at| {
        200.0 + glow * at.y - 3e-4 * at.distance(Point::new(220.0, 280.0)).powi(2)
    });
    let (mut sky, mut bytes) = (noisy(sky, 1, image.get_pixel(9, 9)[0].into()), Vec::new());
    imageops::replace(&mut sky, image, 0, 300);
    JpegEncoder::new_with_quality(&mut bytes, 80).encode_image(&sky).unwrap();
    image::load_from_memory(&bytes).unwrap().into_luma8()
}

fn wallpaper(size: Size) -> GrayImage {
    let tile = cropped(&asset("astronaut"), 180, 80, 60, 60);
    GrayImage::from_fn(size.width, size.height, |x, y| *tile.get_pixel(x % 60, y % 60))
}

#[test]
fn a_clear_sky_matches_nothing() {
    assert_eq!(
        reason(&run(&under_sky(&framed("coffee", 0, 0), 0.08), &under_sky(&framed("cat", 0, 0), 0.05))),
        Reason::Chance
    );
    let outcome = run(&under_sky(&framed("coffee", 0, 0), 0.08), &under_sky(&framed("coffee", 9, 0), 0.05));
    assert_right(&outcome, &shift(-9.0, 0.0), 0.1);
    assert_eq!(outcome.matches().iter().filter(|one| one.a.y < 285.0).count(), 0);
}

#[test]
fn dust_is_no_match_and_hides_none() {
    let a = dusty(&framed("astronaut", 0, 0), 1);
    assert_eq!(reason(&run(&a, &dusty(&framed("coffee", 0, 0), 2))), Reason::OverlayOnly);
    assert_right(&run(&a, &dusty(&framed("astronaut", 21, 12), 2)), &shift(-21.0, -12.0), 0.7);
}

#[test]
fn the_rim_of_an_eyepiece_is_no_match_and_hides_none() {
    let a = in_eyepiece(&framed("astronaut", 0, 0), 1);
    let strangers = reason(&run(&a, &in_eyepiece(&framed("coffee", 0, 0), 2)));
    assert!(matches!(strangers, Reason::OverlayOnly | Reason::Chance), "{strangers}");
    assert_right(&run(&a, &in_eyepiece(&framed("astronaut", 40, 25), 2)), &shift(-40.0, -25.0), 0.5);
}

#[test]
fn a_tiled_watermark_is_no_match_and_hides_none() {
    let a = watermarked(&framed("motorcycle-left", 100, 100));
    assert_eq!(reason(&run(&a, &watermarked(&framed("cat", 0, 0)))), Reason::OverlayOnly);
    assert_right(&run(&a, &watermarked(&framed("motorcycle-left", 133, 120))), &shift(-33.0, -20.0), 0.2);
}

#[test]
fn a_timestamp_on_black_bars_is_no_match() {
    let letterboxed = |name| {
        let mut frame = GrayImage::from_pixel(440, 400, Luma([16]));
        imageops::replace(&mut frame, &framed(name, 0, 0), 0, 55);
        imageops::replace(
            &mut frame,
            &relit(&cropped(&page(9), 16, 14, 300, 24), |grey| 256.0 - grey),
            20,
            12,
        );
        frame
    };
    assert_eq!(reason(&run(&letterboxed("coffee"), &letterboxed("cat"))), Reason::OverlayOnly);
}

#[test]
fn two_barcodes_do_not_match_but_one_matches_itself() {
    let barcode = |seed| {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
        let modules: Vec<bool> = (0..100).map(|_| random.random()).collect();
        let is_ink = |at: Point| {
            (40.0..200.0).contains(&at.y)
                && (20.0..420.0).contains(&at.x)
                && modules[(at.x as usize - 20) / 4]
        };
        let mut image = render(FRAME, |at| if is_ink(at) { 30.0 } else { 240.0 });
        imageops::replace(&mut image, &cropped(&page(seed), 16, 14, 300, 24), 70, 220);
        image
    };
    assert!(run(&barcode(1), &barcode(2)).matches().is_empty());
    let truth = about_middle(&barcode(1), Linear::rotation(0.2) * 0.9);
    assert_right(&run(&barcode(1), &warped(&barcode(1), &truth, FRAME)), &truth, 0.2);
}

#[test]
fn a_few_stains_place_a_wallpaper() {
    let mut wall = wallpaper(Size::new(700, 520));
    for (at, grey) in [((230, 170), 5), ((380, 330), 250), ((420, 160), 250), ((200, 320), 5)] {
        draw_filled_ellipse_mut(&mut wall, at, 24, 14, Luma([grey]));
    }
    let view = |left, top, seed| noisy(cropped(&wall, left, top, 560, 420), 2, seed);
    assert_right(&run(&view(0, 0, 1), &view(84, 72, 2)), &shift(-84.0, -72.0), 0.1);
}

#[test]
fn a_bare_pattern_is_ambiguous_and_lists_its_rivals() {
    let wall = wallpaper(Size::new(600, 450));
    let outcome =
        run(&noisy(cropped(&wall, 0, 0, 480, 360), 3, 1), &noisy(cropped(&wall, 97, 53, 480, 360), 3, 2));
    assert_eq!(reason(&outcome), Reason::Ambiguous);
    assert!(outcome.rivals.len() >= 2);
    // The strongest are each the true shift, give or take whole tiles.
    for rival in &outcome.rivals[..2] {
        let middle = Point::new(240.0, 180.0);
        let off = rival.model.plane().unwrap().apply(middle) - middle + Point::new(97.0, 53.0);
        assert!([off.x, off.y].iter().all(|off| (off - 60.0 * (off / 60.0).round()).abs() < 1.0), "{off:?}");
    }
}

/// A wall whose grain is everywhere different, with three rows of one window, but for a gap in the middle.
fn facade() -> GrayImage {
    let mut wall = relit(&leaves(900, 330, 4), |grey| 110.0 + 0.3 * grey);
    let window = cropped(&asset("motorcycle-left"), 380, 200, 48, 64);
    for (column, row) in (0..10).flat_map(|column| (0..3).map(move |row| (column, row))) {
        let left = if column < 5 { 10 + 72 * column } else { 190 + 72 * column };
        imageops::replace(&mut wall, &window, left, 25 + 100 * row);
    }
    wall
}

#[test]
fn panorama_frames_match_where_they_overlap_and_not_window_with_window() {
    let [a, b] = [(0, 1), (390, 2)].map(|(left, seed)| noisy(cropped(&facade(), left, 0, 510, 330), 2, seed));
    assert_right(&run(&a, &b), &shift(-390.0, 0.0), 0.1);
}

#[test]
fn the_two_ends_of_a_facade_are_ambiguous() {
    let [a, b] = [(0, 1), (480, 2)].map(|(left, seed)| noisy(cropped(&facade(), left, 0, 420, 330), 2, seed));
    assert_eq!(reason(&run(&a, &b)), Reason::Ambiguous);
}

#[test]
fn a_mirror_image_is_found_and_said_so_even_of_a_nearly_symmetric_thing() {
    let mut symmetric = framed("motorcycle-left", 100, 100);
    let half = imageops::flip_horizontal(&cropped(&symmetric, 0, 0, 220, 230));
    imageops::replace(&mut symmetric, &half, 220, 0);
    for a in [framed("coffee", 0, 0), symmetric] {
        let outcome = run(&noisy(a.clone(), 2, 1), &noisy(imageops::flip_horizontal(&a), 2, 2));
        assert_right(&outcome, &affine(Linear::stretch(-1.0, 1.0), 439.0, 0.0), 0.05);
        assert_eq!((found(&outcome).mirrored, found(&outcome).step), (true, Step::Mirror));
    }
}

#[test]
fn a_fixed_camera_matches_when_most_of_its_view_is_hidden() {
    let a = asset("motorcycle-left");
    let mut b = a.clone();
    imageops::replace(&mut b, &gaussian_blur_f32(&leaves(520, 500, 1), 3.0), 0, 0);
    let outcome = run(&noisy(a, 2, 1), &noisy(b, 2, 2));
    assert_right(&outcome, &shift(0.0, 0.0), 0.05);
    let hidden: Vec<Point> = outcome.matches().iter().map(|one| one.b).filter(|b| b.x < 518.0).collect();
    assert_eq!(hidden, []);
}

#[test]
fn aligned_images_from_two_sensors_match() {
    let a = framed("astronaut", 0, 0);
    let b = noisy(relit(&gaussian_blur_f32(&a, 1.0), |grey| 128.0 + 110.0 * (0.04 * grey).cos()), 6, 1);
    assert_right(&run(&a, &b), &shift(0.0, 0.0), 0.7);
}

#[test]
fn hot_pixels_do_not_match_each_other() {
    let hot = |mut image: GrayImage| {
        scattered(400, FRAME, 3).iter().for_each(|at| image.put_pixel(at.x as u32, at.y as u32, Luma([255])));
        image
    };
    let dim = |name, left, seed| {
        hot(noisy(relit(&gaussian_blur_f32(&framed(name, left, 0), 2.0), |grey| 10.0 + 0.1 * grey), 1, seed))
    };
    assert_eq!(reason(&run(&dim("astronaut", 0, 1), &dim("coffee", 0, 2))), Reason::Chance);
    assert_right(&run(&dim("astronaut", 0, 1), &dim("astronaut", 17, 2)), &shift(-17.0, 0.0), 0.5);
}

#[test]
fn scan_gaps_do_not_pull_the_answer() {
    let scanned = |left, top, phase: f64| {
        let is_gap = |at: Point| (at.y - 0.15 * at.x + phase).rem_euclid(32.0) < 2.0 + at.x / 70.0;
        shaded(
            &framed("motorcycle-left", left, top),
            |at, grey| if is_gap(at) { 0.0 } else { 70.0 + 0.4 * grey },
        )
    };
    assert_right(&run(&scanned(100, 100, 0.0), &scanned(106, 104, 5.0)), &shift(-6.0, -4.0), 0.3);
}

#[test]
fn speckle_gets_a_plane_and_no_fundamental_matrix() {
    let speckled = |left, seed| {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
        let mut image = cropped(&asset("motorcycle-left"), left, 0, 700, 500);
        for value in image.iter_mut() {
            *value =
                (0.5 * (30.0 + f64::from(*value)) * (-random.random_range(1e-9..1.0f64).ln()).sqrt()) as u8;
        }
        image
    };
    assert!(error(&run(&speckled(0, 1), &speckled(23, 2)), &shift(-23.0, 0.0)) < 1.0);
}
