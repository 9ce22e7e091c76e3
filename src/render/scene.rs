//! The one description of a picture, from which every format is written.
//!
//! Positions are in pixels of the picture, with its top-left *corner* at (0, 0), as in SVG.

use image::RgbImage;

use super::palette::Colour;
use crate::photo::Photo;
use crate::types::{Linear, Match, Point, Size};

/// Drawn in this order: panels, marks, matches, labels.
pub(super) struct Scene {
    pub size: Size,
    pub title: String,
    /// The width of a thin line. Every other length is a multiple of it.
    pub unit: f64,
    pub panels: Vec<Panel>,
    pub marks: Vec<Mark>,
    /// Their points lie on the first two panels.
    pub matches: Vec<DrawnMatch>,
    pub labels: Vec<Label>,
}

impl Scene {
    pub fn new(size: Size) -> Self {
        // Small pictures get relatively larger text and lines, so that they stay legible.
        let ratio = f64::from(size.long_side()) / 1500.0;
        let unit = ratio.max(ratio.sqrt());
        let (panels, marks, matches, labels) = Default::default();
        Self { size, title: String::new(), unit, panels, marks, matches, labels }
    }
}

/// A rectangle of whole pixels that shows an image.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Frame {
    pub left: u32,
    pub top: u32,
    pub size: Size,
    /// The size of the original that fills it.
    pub original: Size,
}

impl Frame {
    /// Maps a step in the original to a step in the picture.
    pub fn zoom(&self) -> Linear {
        let ratio = |shown: u32, original: u32| f64::from(shown) / f64::from(original);
        Linear::stretch(
            ratio(self.size.width, self.original.width),
            ratio(self.size.height, self.original.height),
        )
    }

    /// Where a point of the original is in the picture.
    pub fn place(&self, point: Point) -> Point {
        Point::new(self.left.into(), self.top.into()) + self.zoom() * (point + Point::new(0.5, 0.5))
    }
}

pub(super) struct Panel {
    pub frame: Frame,
    pub content: Content,
}

pub(super) enum Content {
    /// Resized to what each format can use.
    Photo(Photo),
    /// Already of the frame's size.
    Pixels(RgbImage),
}

#[derive(Clone)]
pub(super) enum Shape {
    /// Straight lines through the points.
    Path(Vec<Point>),
    Circle {
        centre: Point,
        radius: f64,
    },
}

#[derive(Clone, Copy)]
pub(super) enum Ink {
    Fill,
    Solid { width: f64 },
    Dashed { width: f64 },
}

impl Ink {
    /// The lengths of a dash and of the gap after it, in line widths.
    pub const DASHES: [f64; 2] = [5.0, 3.5];
}

#[derive(Clone)]
pub(super) struct Mark {
    pub shape: Shape,
    pub ink: Ink,
    pub colour: Colour,
    pub opacity: f32,
}

impl Mark {
    pub fn path(points: impl Into<Vec<Point>>, ink: Ink, colour: Colour) -> Self {
        Self { shape: Shape::Path(points.into()), ink, colour, opacity: 1.0 }
    }

    pub fn circle(centre: Point, radius: f64, ink: Ink, colour: Colour) -> Self {
        Self { shape: Shape::Circle { centre, radius }, ink, colour, opacity: 1.0 }
    }

    pub fn faded(self, opacity: f32) -> Self {
        Self { opacity, ..self }
    }
}

/// The marks of one match, which a page shows and hides together.
pub(super) struct DrawnMatch {
    pub source: Match,
    pub marks: Vec<Mark>,
}

/// One line of text, without control characters.
pub(super) struct Label {
    pub text: String,
    /// The left end of the baseline.
    pub start: Point,
    /// The size of the em.
    pub size: f64,
    pub colour: Colour,
}
