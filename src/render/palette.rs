//! The colours of a picture.

use super::error::RenderError;
use super::options::Colouring;
use crate::geometry::Model;
use crate::types::{Match, Point, Size};

pub(super) type Colour = [u8; 3];

pub(super) const BACKGROUND: Colour = [20, 22, 26];
pub(super) const GRID: Colour = [52, 56, 64];
pub(super) const DIM: Colour = [160, 166, 178];
pub(super) const WHITE: Colour = [244, 245, 247];
/// Okabe and Ito's sky blue and orange, which differ in every kind of colour blindness.
pub(super) const BLUE: Colour = [86, 180, 233];
pub(super) const ORANGE: Colour = [230, 159, 0];

/// Bright hues in the rainbow's order.
const HUES: [Colour; 7] = [
    [255, 82, 82],
    [255, 160, 40],
    [250, 232, 50],
    [96, 235, 96],
    [40, 226, 230],
    [84, 148, 255],
    [222, 110, 255],
];
/// From bad to good. Lightness rises throughout, so the order needs no colour vision.
pub(super) const QUALITY: [Colour; 4] = [[140, 40, 220], [226, 70, 140], [252, 150, 60], [248, 248, 90]];

/// The colour at `share`, from 0 to 1, of the way along the stops.
pub(super) fn along(stops: &[Colour], share: f64) -> Colour {
    let position = share.clamp(0.0, 1.0) * (stops.len() - 1) as f64;
    let index = (position as usize).min(stops.len() - 2);
    let (from, to, part) = (stops[index], stops[index + 1], position - index as f64);
    [0, 1, 2].map(|c| (f64::from(from[c]) * (1.0 - part) + f64::from(to[c]) * part).round() as u8)
}

/// Gives each match its colour.
pub(super) enum Palette {
    /// The hue runs from `low` to `high` in the direction `axis` of A.
    Position {
        axis: Point,
        low: f64,
        high: f64,
    },
    Confidence {
        lowest: f64,
    },
    Residual {
        model: Model,
        highest: f64,
    },
}

impl Palette {
    /// `stacked` says that lines run down the picture, so that hues must change across it.
    pub fn new(
        colouring: Colouring,
        matches: &[Match],
        model: Option<&Model>,
        size_a: Size,
        stacked: bool,
    ) -> Result<Self, RenderError> {
        Ok(match (colouring, model) {
            (Colouring::Confidence, _) if !matches.is_empty() => {
                let lowest = matches.iter().map(|found| found.confidence).fold(0.9, f64::min);
                Self::Confidence { lowest: (lowest * 10.0).floor() / 10.0 }
            }
            (Colouring::Residual, Some(&model)) if !matches.is_empty() => {
                let mut residuals: Vec<f64> = matches.iter().map(|m| model.residual(m.a, m.b)).collect();
                let high = residuals.select_nth_unstable_by(matches.len() * 95 / 100, f64::total_cmp).1;
                Self::Residual { model, highest: high.max(0.01) }
            }
            (Colouring::Residual, None) if !matches.is_empty() => return Err(RenderError::NoResiduals),
            _ => {
                let (x, y) = if stacked { (1.0, 0.4) } else { (0.4, 1.0) };
                let axis = Point::new(x / f64::from(size_a.width), y / f64::from(size_a.height));
                let places = matches.iter().map(|found| found.a.dot(axis));
                let (low, high) = (places.clone().fold(f64::MAX, f64::min), places.fold(f64::MIN, f64::max));
                Self::Position { axis, low, high }
            }
        })
    }

    pub fn colour(&self, found: &Match) -> Colour {
        match self {
            Self::Position { axis, low, high } => {
                along(&HUES, (found.a.dot(*axis) - low) / (high - low).max(1e-9))
            }
            Self::Confidence { lowest } => along(&QUALITY, (found.confidence - lowest) / (1.0 - lowest)),
            Self::Residual { model, highest } => {
                along(&QUALITY, 1.0 - model.residual(found.a, found.b) / highest)
            }
        }
    }

    /// What the two ends of [`QUALITY`] stand for, if it is in use.
    pub fn meaning(&self) -> Option<String> {
        match self {
            Self::Position { .. } => None,
            Self::Confidence { lowest } => Some(format!("confidence from {lowest:.1} to 1")),
            Self::Residual { highest, .. } => Some(format!("residual from {highest:.2} px to 0")),
        }
    }
}
