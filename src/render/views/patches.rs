//! Matched patches next to each other, with B's turned and scaled into A's frame.

use image::{Rgb, RgbImage, imageops};
use imageproc::geometric_transformations::{Border, Interpolation, warp_into_with};

use super::lines::Overlay;
use crate::render::caption::{Key, SMALL};
use crate::render::error::RenderError;
use crate::render::options::Options;
use crate::render::palette::{BACKGROUND, DIM};
use crate::render::scene::{Content, Frame, Ink, Label, Mark, Panel, Scene};
use crate::render::spread::spread;
use crate::render::subject::Subject;
use crate::types::{Linear, Point, Size};

const PAIRS: usize = 32;
/// More would be too small to judge.
const MAX_PAIRS: usize = 512;
const WIDTH: u32 = 1500;
/// A patch's side, in pixels of the coarser photo.
const SPAN: f64 = 40.0;
/// A larger photo counts as this long, so that its patches show more than grain.
const LONG_SIDE: f64 = 2000.0;

/// A photo at about the resolution at which its patches are shown.
struct Source {
    pixels: RgbImage,
    frame: Frame,
}

impl Source {
    fn new(subject: Subject, zoom: f64) -> Self {
        let size = subject.size.scaled(zoom.min(1.0));
        let frame = Frame { left: 0, top: 0, size, original: subject.size };
        Self { pixels: subject.photo.resized(size).to_rgb(), frame }
    }

    /// The square around `centre` in which a step of one pixel is `step` in the original.
    fn patch(&self, centre: Point, step: Linear, side: u32) -> RgbImage {
        let middle = f64::from(side - 1) / 2.0;
        let place = |x: f32, y: f32| {
            let place =
                self.frame.place(centre + step * Point::new(f64::from(x) - middle, f64::from(y) - middle));
            ((place.x - 0.5).clamp(-9.0, 1e9) as f32, (place.y - 0.5).clamp(-9.0, 1e9) as f32)
        };
        let mut patch = RgbImage::new(side, side);
        warp_into_with(
            &self.pixels,
            place,
            Interpolation::Bicubic,
            Border::Constant(Rgb(BACKGROUND)),
            &mut patch,
        );
        patch
    }
}

pub(super) fn scene(overlay: &Overlay, options: &Options) -> Result<Scene, RenderError> {
    let (matches, palette) = (overlay.matches, overlay.palette(options, false)?);
    let mut chosen = spread(matches, 0..matches.len(), options.lines.unwrap_or(PAIRS).min(MAX_PAIRS));
    chosen.sort_unstable();

    let width = options.width.unwrap_or(WIDTH);
    let columns = ((chosen.len() as f64 * 1.1).sqrt().ceil() as u32).max(4);
    let columns =
        (columns..columns + 3).find(|&count| chosen.len().is_multiple_of(count as usize)).unwrap_or(columns);
    let gap = (width / columns / 12).max(1);
    let pitch = (width - gap) / columns;
    let (side, seam) = ((pitch - gap - gap / 6) / 2, gap / 6);
    let mut scene = Scene::new(Size::new(width, 1));
    let size = (SMALL * scene.unit).min(f64::from(side) / 6.0);
    let row_pitch = side + gap + (1.6 * size) as u32;
    scene.size.height = gap + row_pitch * (chosen.len() as u32).div_ceil(columns);

    let [coarse_a, coarse_b] =
        overlay.subjects.map(|one| (f64::from(one.size.long_side()) / LONG_SIDE).max(1.0));
    let mut scales: Vec<f64> = matches.iter().map(|found| found.b_from_a.scale()).collect();
    let scale = *scales.select_nth_unstable_by(matches.len() / 2, f64::total_cmp).1;
    let step = SPAN * coarse_a.max(coarse_b / scale) / f64::from(side);
    let [a, b] = overlay.subjects;
    let (a, b) = rayon::join(|| Source::new(a, step.recip()), || Source::new(b, (step * scale).recip()));

    let mut sheet = RgbImage::from_pixel(width, scene.size.height, Rgb(BACKGROUND));
    for (cell, found) in (0..).zip(chosen.iter().map(|&index| &matches[index])) {
        let (left, top) = (gap + cell % columns * pitch, gap + cell / columns * row_pitch);
        let patches =
            [a.patch(found.a, Linear::IDENTITY * step, side), b.patch(found.b, found.b_from_a * step, side)];
        let ink = Ink::Solid { width: 1.3 * scene.unit };
        for (left, patch) in [left, left + side + seam].into_iter().zip(patches) {
            imageops::replace(&mut sheet, &patch, left.into(), top.into());
            let centre = Point::new(left.into(), top.into()) + Point::new(0.5, 0.5) * f64::from(side);
            scene.marks.push(Mark::circle(centre, f64::from(side) / 14.0, ink, palette.colour(found)));
        }
        let text = format!("{:.0}, {:.0} · {:.2}", found.a.x, found.a.y, found.confidence);
        let start = Point::new(left.into(), f64::from(top + side) + 1.3 * size);
        scene.labels.push(Label { text, start, size, colour: DIM });
    }
    let frame = Frame { left: 0, top: 0, size: scene.size, original: scene.size };
    scene.panels.push(Panel { frame, content: Content::Pixels(sheet) });
    let mut legend =
        vec![Key::Note("A's patch beside B's, over its place in A and its confidence".to_owned())];
    legend.extend(palette.meaning().map(Key::Quality));
    Ok(scene.captioned(overlay.caption, overlay.subjects, legend))
}
