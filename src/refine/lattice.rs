//! Lays windows out evenly over the part of A where a plane is to be measured.

use super::correlation::Site;
use super::views::Views;
use crate::geometry::{Mapping, Pair, VisiblePlane};
use crate::types::{Linear, Point, bounds};

/// The margin around the support is at least this many of the finest samples.
const LEAST_MARGIN: f64 = 24.0;

/// How windows are laid out.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Layout {
    /// The most windows.
    pub count: f64,
    /// The distance between them, in their own samples. Samples grow to keep it.
    pub spacing: f64,
    /// The same where there is no room for so many windows of the finest samples.
    pub closest: f64,
    /// The windows reach beyond the support by this share of its extent.
    pub margin: f64,
}

/// Windows on a lattice.
pub(crate) struct Lattice {
    pub sites: Vec<Site>,
    /// The distance between them, in their own samples.
    pub spacing: f64,
}

impl Views<'_> {
    /// The windows around `support` that the plane puts on both photos.
    pub(crate) fn lattice(&self, plane: &VisiblePlane, support: &[Pair], layout: Layout) -> Lattice {
        // The lattice is square in the finest samples that both photos can give.
        let middle =
            support.iter().fold(Point::default(), |sum, pair| sum + pair.a) * (support.len() as f64).recip();
        let finest = self.finest_steps_in_a(plane.map.local_map(middle));
        let per_pixel = finest.inverse();
        let (low, high) = bounds(support.iter().map(|pair| per_pixel * pair.a));
        let (first, last) = bounds(self.a.photo.size().corners().map(|corner| per_pixel * corner));
        let margin = (high - low) * layout.margin + Point::new(LEAST_MARGIN, LEAST_MARGIN);
        let (low, high) = (bounds([low - margin, first]).1, bounds([high + margin, last]).0);
        let sites = |spacing: f64, in_a: Linear| -> Vec<Site> {
            let along = |low: f64, high: f64| {
                let count = (((high - low) / spacing) as usize).min(layout.count as usize);
                (0..count).map(move |i| (low + high) / 2.0 + (i as f64 - (count - 1) as f64 / 2.0) * spacing)
            };
            let site = |a: Point| {
                let predicted = plane.predict(a).filter(|_| self.a.photo.is_visible(a))?;
                let site = Site { a, b: predicted.b, b_from_a: predicted.b_from_a, in_a };
                self.b.photo.is_visible(site.b).then_some(site)
            };
            let points = along(low.y, high.y)
                .flat_map(|y| along(low.x, high.x).map(move |x| finest * Point::new(x, y)));
            points.filter_map(site).collect()
        };
        // A first layout shows how much of the box the photos share.
        let rough = ((high.x - low.x) * (high.y - low.y) / layout.count).sqrt().max(layout.closest);
        let shared = (sites(rough, finest).len() as f64 / layout.count).max(0.1);
        let spacing = (rough * shared.sqrt()).max(layout.closest);
        let step = (spacing / layout.spacing).max(1.0);
        Lattice { sites: sites(spacing, finest * step), spacing: spacing / step }
    }
}
