//! The keypoints of both photos, each a circle for its scale with a radius for its orientation.

use super::lines::Overlay;
use crate::pipeline::Outcome;
use crate::render::caption::Key;
use crate::render::options::Options;
use crate::render::palette::{BLUE, ORANGE};
use crate::render::scene::{Ink, Mark, Scene};
use crate::render::text::grouped;

/// The default number of keypoints drawn on each photo.
const KEYPOINTS: usize = 400;
/// A circle's radius, in detection scales.
const RADIUS: f64 = 2.0;

pub(super) fn scene(overlay: &Overlay, outcome: &Outcome, options: &Options) -> Scene {
    let (pair, round) = (overlay.pair(options), &outcome.round_one);
    let mut scene = pair.scene(overlay.subjects);
    let ink = Ink::Solid { width: 1.4 * scene.unit };
    let kept = || round.matches.iter().filter(|tentative| !tentative.rejected && !overlay.matches.is_empty());
    let mut counts = Vec::new();
    for (side, (frame, keypoints)) in
        pair.frames.iter().zip([&round.keypoints_a, &round.keypoints_b]).enumerate()
    {
        let mut all: Vec<_> = keypoints.iter().map(|keypoint| (keypoint, BLUE)).collect();
        for tentative in kept() {
            all.get_mut([tentative.a, tentative.b][side])
                .into_iter()
                .for_each(|(_, colour)| *colour = ORANGE);
        }
        all.sort_by(|(one, _), (other, _)| other.strength.total_cmp(&one.strength));
        all.truncate(options.lines.unwrap_or(KEYPOINTS));
        counts.push(format!("{} of {}", grouped(all.len()), grouped(keypoints.len())));
        for (keypoint, colour) in all.into_iter().rev() {
            let (centre, shape) = (frame.place(keypoint.position), frame.zoom() * keypoint.frame);
            let radius = (RADIUS * shape.scale()).max(2.5 * scene.unit);
            let tip = centre + shape.x_axis * (radius / shape.x_axis.length());
            scene
                .marks
                .extend([Mark::circle(centre, radius, ink, colour), Mark::path([centre, tip], ink, colour)]);
        }
    }
    let legend = vec![
        Key::Note(format!("keypoints drawn: {}", counts.join(", "))),
        Key::Solid(ORANGE, "matched by appearance".to_owned()),
        Key::Solid(BLUE, "others".to_owned()),
    ];
    scene.captioned(overlay.caption, overlay.subjects, legend)
}
