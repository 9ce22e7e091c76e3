//! The pairs that need a later step.

use image::imageops;
use tiepoint::pipeline::{Effort, Step};
use tiepoint::types::{Linear, Size};

use crate::runs::*;
use crate::scenes::*;

#[test]
fn a_steep_view_is_found_unless_the_effort_is_fast() {
    let source = asset("motorcycle-left");
    let squeezed = |x, y| about_middle(&source, Linear::rotation(0.3) * Linear::stretch(x, y));
    let (to_a, to_b) = (squeezed(0.18, 1.0), squeezed(1.0, 0.18));
    let (a, b) = (warped(&source, &to_a, size(&source)), warped(&source, &to_b, size(&source)));
    assert!(run_at(Effort::Fast, &a, &b).matches().is_empty());
    let outcome = run(&a, &b);
    assert!(error(&outcome, &to_a.inverse().unwrap().then(&to_b)) < 1.0);
}

#[test]
fn a_small_crop_and_a_thumbnail_are_found_in_twelve_megapixels() {
    let whole = leaves(4000, 3000, 1);
    let crop = cropped(&whole, 2711, 804, 200, 150);
    assert!(error(&run(&crop, &whole), &shift(2711.0, 804.0)) < 0.1);
    assert!(error(&run(&whole, &crop), &shift(-2711.0, -804.0)) < 0.1);
    let thumbnail = imageops::thumbnail(&whole, 160, 120);
    assert!(error(&run(&whole, &thumbnail), &affine(Linear::stretch(0.04, 0.04), -0.48, -0.48)) < 0.1);
}

#[test]
fn an_eightfold_zoom_is_found() {
    let source = leaves(2400, 1800, 2);
    let (wide, close) =
        (imageops::thumbnail(&source, 600, 450), affine(Linear::rotation(1.0) * 2.0, 500.0, -2700.0));
    let truth = affine(Linear::stretch(4.0, 4.0), 1.5, 1.5).then(&close).inverse().unwrap();
    assert!(error(&run(&warped(&source, &close, Size::new(600, 450)), &wide), &truth) < 0.3);
}

#[test]
fn a_negative_is_found_by_its_structure() {
    let a = asset("coffee");
    let truth = about_middle(&a, Linear::rotation(0.05) * 1.2).then(&shift(90.0, -40.0));
    let outcome = run(&a, &relit(&warped(&a, &truth, size(&a)), |grey| 255.0 - grey));
    assert_eq!(found(&outcome).step, Step::Structure);
    assert!(error(&outcome, &truth) < 1.0);
}
