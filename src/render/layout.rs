//! Where the photos go, and how large the picture is.

use super::scene::{Content, Frame, Panel, Scene};
use super::subject::Subject;
use crate::types::Size;

/// The arrangement that shows the photos larger on a screen of this shape is chosen.
const SCREEN: f64 = 16.0 / 9.0;
/// The default width stays in this range: small photos are enlarged, so that lines and text fit.
const WIDTHS: [f64; 2] = [1200.0, 2000.0];
/// The default number of pixels stays under this, which bounds the time and the file's size.
const MAX_AREA: f64 = 1.8e6;
/// The gap between the photos, as a share of the width.
const GAP: f64 = 0.006;

fn aspect(size: Size) -> f64 {
    f64::from(size.width) / f64::from(size.height)
}

/// The width for content of this aspect, which shows every pixel at a width of `natural`.
pub(super) fn width(wanted: Option<u32>, natural: f64, aspect: f64) -> u32 {
    wanted.unwrap_or(natural.clamp(WIDTHS[0], WIDTHS[1]).min((MAX_AREA * aspect).sqrt()).round() as u32)
}

/// The largest frame for `original` in the middle of a cell.
fn centred(original: Size, left: u32, top: u32, cell: Size) -> Frame {
    let ratio = |cell: u32, original: u32| f64::from(cell) / f64::from(original);
    let fitted = original.scaled(ratio(cell.width, original.width).min(ratio(cell.height, original.height)));
    // A sliver of background that only rounding left would look like a fault.
    let snapped = |fitted: u32, cell: u32| if fitted + 1 >= cell { cell } else { fitted };
    let size = Size::new(snapped(fitted.width, cell.width), snapped(fitted.height, cell.height));
    Frame {
        left: left + (cell.width - size.width) / 2,
        top: top + (cell.height - size.height) / 2,
        size,
        original,
    }
}

/// An empty scene, and the frame in it for one photo.
pub(super) fn single(original: Size, wanted: Option<u32>) -> (Scene, Frame) {
    let shape = aspect(original).clamp(0.5, 12.0);
    let width = width(wanted, original.width.into(), shape);
    let size = Size::new(width, (f64::from(width) / shape).round() as u32);
    (Scene::new(size), centred(original, 0, 0, size))
}

/// Two photos at a common height side by side, or at a common width one above the other.
pub(super) struct Pair {
    pub frames: [Frame; 2],
    pub stacked: bool,
    size: Size,
}

impl Pair {
    pub fn new(sizes: [Size; 2], wanted: Option<u32>) -> Self {
        let shown = |stacked| {
            let pair = Self::arranged(sizes, Some(4000), stacked);
            let extent = f64::from(pair.size.width).max(f64::from(pair.size.height) * SCREEN);
            (pair.frames[0].size.area() * pair.frames[1].size.area()).sqrt() / (extent * extent)
        };
        // Side by side is easier to read, so it wins when the two are close.
        Self::arranged(sizes, wanted, shown(true) > 1.1 * shown(false))
    }

    fn arranged(sizes: [Size; 2], wanted: Option<u32>, stacked: bool) -> Self {
        // Each cell's length along the pair, for a common side of 1. The limits keep a strip from
        // squeezing the other photo, or the caption, out of the picture.
        let lengths = sizes.map(|size| {
            if stacked { aspect(size).recip().clamp(0.06, 1.0) } else { aspect(size).clamp(0.35, 4.0) }
        });
        let total = lengths[0] + lengths[1];
        let width = if stacked {
            width(wanted, sizes[0].width.max(sizes[1].width).into(), total.recip())
        } else {
            width(wanted, f64::from(sizes[0].height.max(sizes[1].height)) * total * (1.0 + GAP), total)
        };
        let gap = (f64::from(width) * GAP).ceil() as u32;
        let common = if stacked { f64::from(width) } else { f64::from(width - gap) / total };
        let [first, second] = lengths.map(|length| (length * common).round() as u32);
        let (frames, height) = if stacked {
            let frame = |side: usize, top, height| centred(sizes[side], 0, top, Size::new(width, height));
            ([frame(0, 0, first), frame(1, first + gap, second)], first + gap + second)
        } else {
            let height = common.round() as u32;
            let frame = |side: usize, left, width| centred(sizes[side], left, 0, Size::new(width, height));
            ([frame(0, 0, first), frame(1, first + gap, width - gap - first)], height)
        };
        Self { frames, stacked, size: Size::new(width, height) }
    }

    /// A scene with the two photos and nothing else.
    pub fn scene(&self, subjects: [Subject; 2]) -> Scene {
        let panel = |(frame, subject): (Frame, Subject)| Panel {
            frame,
            content: Content::Photo(subject.photo.clone()),
        };
        Scene { panels: self.frames.into_iter().zip(subjects).map(panel).collect(), ..Scene::new(self.size) }
    }
}
