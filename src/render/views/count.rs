//! The flow's cost against the size of the matching, with both estimates of the count.

use super::lines::Overlay;
use crate::pipeline::RoundOne;
use crate::render::caption::{Key, SMALL};
use crate::render::options::Options;
use crate::render::palette::{BLUE, Colour, DIM, GRID, ORANGE, WHITE};
use crate::render::scene::{Ink, Label, Mark, Scene};
use crate::render::text::{self, grouped};
use crate::types::{Point, Size};

const WIDTH: u32 = 1500;
/// A curve is drawn through about this many of its points.
const POINTS: usize = 1000;

pub(super) fn scene(overlay: &Overlay, round: &RoundOne, options: &Options) -> Scene {
    let width = options.width.unwrap_or(WIDTH);
    let mut scene = Scene::new(Size::new(width, width * 2 / 5));
    let totals = round.increments.iter().scan(0.0, |total, increment| {
        *total += increment;
        Some(*total)
    });
    plot(&mut scene, 0.0, "Cost of the best matching", &totals.collect::<Vec<f64>>(), round);
    plot(&mut scene, f64::from(width) / 2.0, "Cost of one more match", &round.increments, round);
    let legend = vec![
        Key::Solid(BLUE, format!("by spatial order: {}", grouped(round.count_by_order))),
        Key::Dashed(ORANGE, format!("by increments: {}", grouped(round.count_by_increments))),
    ];
    scene.captioned(overlay.caption, overlay.subjects, legend)
}

/// Round values at equal steps, from at most `low` to at least `high`.
struct Axis {
    first: f64,
    step: f64,
    steps: u32,
}

impl Axis {
    fn spanning(low: f64, high: f64) -> Self {
        let rough = if high > low { (high - low) / 6.0 } else { 0.2 };
        let power = 10f64.powf(rough.log10().floor());
        let step = [1.0, 2.0, 5.0].into_iter().find(|digit| digit * power >= rough).unwrap_or(10.0) * power;
        let first = (low / step).floor() * step;
        Self { first, step, steps: (((high - first) / step).ceil() as u32).clamp(1, 8) }
    }

    fn share(&self, value: f64) -> f64 {
        (value - self.first) / (self.step * f64::from(self.steps))
    }

    /// Each tick's share of the axis, and its text.
    fn ticks(&self) -> impl Iterator<Item = (f64, String)> {
        let decimals = (-self.step.log10().floor()) as usize;
        let values = (0..=self.steps).map(|tick| self.first + f64::from(tick) * self.step);
        values.map(move |value| (self.share(value), format!("{value:.decimals$}")))
    }
}

/// Plots `values`, of which the first is for one match, in the half of the scene that starts at `left`.
fn plot(scene: &mut Scene, left: f64, title: &str, values: &[f64], round: &RoundOne) {
    let (width, height) = (f64::from(scene.size.width) / 2.0, f64::from(scene.size.height));
    let size = (SMALL * scene.unit).min(width / 30.0);
    let finite = || values.iter().copied().filter(|value| value.is_finite());
    let most = values.len().max(round.count_by_order).max(round.count_by_increments).max(6);
    let across = Axis::spanning(0.0, most as f64);
    let up = Axis::spanning(finite().fold(0.0, f64::min), finite().fold(0.0, f64::max));
    let margin = up.ticks().map(|(_, text)| text::width(&text, size)).fold(0.0, f64::max) + 2.0 * size;
    let (origin, extent) =
        (Point::new(left + margin, height - 4.0 * size), (width - margin - 2.0 * size, height - 7.5 * size));
    let at = |x: f64, y: f64| origin + Point::new(x * extent.0, -y * extent.1);

    let (unit, marks, labels) = (scene.unit, &mut scene.marks, &mut scene.labels);
    // `align` is the share of the text that lies left of the anchor, and `drop` is in ems.
    let mut label = |text: String, anchor: Point, align: f64, drop: f64, colour: Colour| {
        let start = anchor + Point::new(-align * text::width(&text, size), drop * size);
        labels.push(Label { text, start, size, colour });
    };
    label(title.to_owned(), at(0.0, 1.0), 0.0, -1.2, WHITE);
    label("matches by appearance".to_owned(), at(0.5, 0.0), 0.5, 3.0, DIM);
    for (x, text) in across.ticks() {
        marks.push(Mark::path([at(x, 0.0), at(x, 1.0)], Ink::Solid { width: unit }, GRID));
        label(text, at(x, 0.0), 0.5, 1.5, DIM);
    }
    for (y, text) in up.ticks() {
        marks.push(Mark::path([at(0.0, y), at(1.0, y)], Ink::Solid { width: unit }, GRID));
        label(text, at(0.0, y) - Point::new(size / 2.0, 0.0), 1.0, 0.35, DIM);
    }

    let (width, stride) = (2.4 * unit, values.len().div_ceil(POINTS));
    let drawn = (1..)
        .zip(values)
        .filter(|&(count, value)| value.is_finite() && (values.len() - count).is_multiple_of(stride));
    let curve: Vec<Point> =
        drawn.map(|(count, &value)| at(across.share(count as f64), up.share(value))).collect();
    marks.push(Mark::path(curve, Ink::Solid { width }, WHITE));
    for (count, ink, colour) in [
        (round.count_by_order, Ink::Solid { width }, BLUE),
        (round.count_by_increments, Ink::Dashed { width }, ORANGE),
    ] {
        let x = across.share(count as f64);
        marks.push(Mark::path([at(x, 0.0), at(x, 1.0)], ink, colour));
    }
}
