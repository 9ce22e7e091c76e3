//! B warped onto A, blended with it or in alternate squares.

use super::lines::Overlay;
use crate::geometry::Homography;
use crate::render::caption::Key;
use crate::render::layout;
use crate::render::options::{Options, View};
use crate::render::resample::{self, Source, Warp};
use crate::render::scene::{Content, Panel, Scene};
use crate::types::Size;

/// The number of squares along the longer side.
const SQUARES: u32 = 12;

/// The map from the pixels of an image to those of a resized copy.
fn resizing(from: Size, to: Size) -> Homography {
    let (x, y) = (f64::from(to.width) / f64::from(from.width), f64::from(to.height) / f64::from(from.height));
    [[x, 0.0, (x - 1.0) / 2.0], [0.0, y, (y - 1.0) / 2.0], [0.0, 0.0, 1.0]].into()
}

pub(super) fn scene(overlay: &Overlay, b_from_a: &Homography, view: View, options: &Options) -> Scene {
    let [a, b] = overlay.subjects;
    let (mut scene, frame) = layout::single(a.size, options.width);
    let seen = resample::middle(overlay.matches);
    let size_b = b.size.scaled((frame.zoom().scale() / b_from_a.local_map(seen).scale()).min(1.0));
    let (mut pixels, pixels_b) =
        rayon::join(|| a.photo.resized(frame.size).to_rgb(), || b.photo.resized(size_b).to_rgb());

    let map = resizing(frame.size, a.size).then(b_from_a).then(&resizing(b.size, size_b));
    let warp = Warp::new(&map, resizing(a.size, frame.size).apply(seen));
    let warped = warp.apply(&Source { values: &pixels_b, size: size_b, channels: 3 }, frame.size);
    let square = frame.size.long_side().div_ceil(SQUARES);
    for ((x, y, pixel), over) in pixels.enumerate_pixels_mut().zip(warped.as_chunks::<4>().0) {
        for (under, &level) in pixel.0.iter_mut().zip(over) {
            *under = match view {
                _ if over[3] == 0 => *under / 2,
                View::Blend => under.midpoint(level),
                _ if (x / square + y / square) % 2 == 1 => level,
                _ => *under,
            };
        }
    }
    scene.panels.push(Panel { frame, content: Content::Pixels(pixels) });
    let how = if view == View::Blend { "B blended onto A" } else { "A and B in alternate squares" };
    scene.captioned(overlay.caption, overlay.subjects, vec![Key::Note(format!("{how}; darker where B ends"))])
}
