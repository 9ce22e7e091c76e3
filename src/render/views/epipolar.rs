//! Matches with the lines on which a fundamental matrix expects them.

use super::lines::{Overlay, Pen};
use crate::geometry::Fundamental;
use crate::render::caption::Key;
use crate::render::clip;
use crate::render::error::RenderError;
use crate::render::options::Options;
use crate::render::scene::{DrawnMatch, Ink, Mark, Scene};
use crate::render::spread::spread;
use crate::types::Point;

const LINES: usize = 24;

pub(super) fn scene(
    overlay: &Overlay,
    geometry: &Fundamental,
    options: &Options,
) -> Result<Scene, RenderError> {
    let pair = overlay.pair(options);
    let (mut scene, palette) = (pair.scene(overlay.subjects), overlay.palette(options, false)?);
    let (pen, ink) = (Pen { pair: &pair, unit: scene.unit }, Ink::Solid { width: 1.6 * scene.unit });
    for index in spread(overlay.matches, 0..overlay.matches.len(), options.lines.unwrap_or(LINES)) {
        let source = overlay.matches[index];
        let (colour, lines) =
            (palette.colour(&source), [geometry.line_in_a(source.b), geometry.line_in_b(source.a)]);
        let lines = pair.frames.iter().zip(lines).map(|(frame, line)| {
            let ends = clip::line_across(frame.original, line).into_iter().map(|end| frame.place(end));
            Mark::path(ends.collect::<Vec<Point>>(), ink, colour)
        });
        let knobs = pen.ends(&source).into_iter().flat_map(|end| pen.knob(end, colour));
        scene.matches.push(DrawnMatch { source, marks: lines.chain(knobs).collect() });
    }
    let mut legend = vec![Key::Note(format!("{} matches with their epipolar lines", scene.matches.len()))];
    legend.extend(palette.meaning().map(Key::Quality));
    Ok(scene.captioned(overlay.caption, overlay.subjects, legend))
}
