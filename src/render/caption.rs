//! The band under a picture: a headline, the photos' names, and a legend.

use super::palette::{self, Colour, DIM, QUALITY, WHITE};
use super::scene::{Ink, Label, Mark, Scene};
use super::subject::Subject;
use super::text;
use crate::geometry::ModelKind;
use crate::pipeline::{Outcome, Verdict};
use crate::types::Point;

/// Sizes of text, in units.
const HEADLINE: f64 = 22.0;
pub(super) const SMALL: f64 = 16.0;
/// The distance between baselines, in ems.
const LEADING: f64 = 1.55;
/// The length of a legend's sample, in ems.
const SAMPLE: f64 = 2.6;

/// An entry of the legend.
pub(super) enum Key {
    Note(String),
    Solid(Colour, String),
    Dashed(Colour, String),
    /// The ramp from bad to good.
    Quality(String),
}

/// The counts, the model and its residual, or why there is no match.
pub(super) fn headline(outcome: &Outcome) -> String {
    let found = match &outcome.verdict {
        Verdict::Match(found) => found,
        Verdict::NoMatch(reason) => return format!("No match: {reason}"),
    };
    let count = found.matches.len();
    let mut parts = vec![format!("{} match{}", text::grouped(count), if count == 1 { "" } else { "es" })];
    parts.push(match found.model.map(|model| model.kind()) {
        Some(ModelKind::Fundamental) => "fundamental matrix".to_owned(),
        Some(kind) => kind.to_string(),
        None => "no model".to_owned(),
    });
    parts.extend(found.residual.map(|pixels| format!("median residual {pixels:.2} px")));
    parts.extend(found.mirrored.then(|| "mirrored".to_owned()));
    parts.join(" · ")
}

impl Scene {
    /// Extends the scene downward by its caption.
    pub fn captioned(mut self, headline: &str, subjects: [Subject; 2], legend: Vec<Key>) -> Self {
        let (large, small) = (HEADLINE * self.unit, SMALL * self.unit);
        let (margin, gap) = (small, 1.8 * small);
        let room = f64::from(self.size.width) - 2.0 * margin;
        let mut baseline = f64::from(self.size.height) + 0.1 * large;

        self.title = text::printable(headline);
        for text in text::wrapped(&self.title, large, room) {
            baseline += LEADING * large;
            self.labels.push(Label { text, start: Point::new(margin, baseline), size: large, colour: WHITE });
        }

        let names = ["A", "B"].into_iter().zip(subjects).map(|(side, Subject { name, size, .. })| {
            let frame = |name: &str| format!("{side}: {name} ({} × {})", size.width, size.height);
            let room = room - text::width(&frame(""), small);
            Key::Note(frame(&text::shortened(&text::printable(name), small, room)))
        });
        let mut left = f64::INFINITY;
        baseline += 0.1 * large;
        for key in names.chain(legend) {
            let (Key::Note(words) | Key::Solid(_, words) | Key::Dashed(_, words) | Key::Quality(words)) =
                &key;
            let indent = if matches!(key, Key::Note(_)) { 0.0 } else { (SAMPLE + 0.5) * small };
            let text = text::shortened(words, small, room - indent);
            let width = indent + text::width(&text, small);
            if left + width > margin + room {
                (left, baseline) = (margin, baseline + LEADING * small);
            }
            self.sample(&key, Point::new(left, baseline - 0.35 * small), SAMPLE * small);
            self.labels.push(Label {
                text,
                start: Point::new(left + indent, baseline),
                size: small,
                colour: DIM,
            });
            left += width + gap;
        }
        self.size.height = (baseline + 1.1 * margin).ceil() as u32;
        self
    }

    fn sample(&mut self, key: &Key, start: Point, length: f64) {
        let (width, at) = (2.0 * self.unit, |share: f64| start + Point::new(share * length, 0.0));
        let line = |ink, colour| Mark::path([at(0.0), at(1.0)], ink, colour);
        match *key {
            Key::Note(_) => {}
            Key::Solid(colour, _) => self.marks.push(line(Ink::Solid { width }, colour)),
            Key::Dashed(colour, _) => self.marks.push(line(Ink::Dashed { width }, colour)),
            // Each step runs to the end, under the next, so that no seams show.
            Key::Quality(_) => self.marks.extend((0..12).map(|step| {
                let colour = palette::along(&QUALITY, f64::from(step) / 11.0);
                Mark::path([at(f64::from(step) / 12.0), at(1.0)], Ink::Solid { width: 5.0 * width }, colour)
            })),
        }
    }
}
