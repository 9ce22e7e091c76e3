//! What the pixels say of a hypothesis, cell by cell: do the directions of edges agree where it says so, and
//! would they agree as well somewhere else?

use std::f64::consts::TAU;

use rayon::prelude::*;

use super::assessment::{Cell, Confirmed, OffPlane};
use crate::appearance::Round;
use crate::geometry::{Mapping, Pair, VisiblePlane, are_alike, surprise};
use crate::refine::{Peak, Site, View, Views, WINDOW, Window};
use crate::types::{Linear, Point, Side, Size};

/// A cell is confirmed by a distinct peak within this many samples of where it is expected.
const NEAR: f64 = 1.5;
/// Chance is measured with the hypothesis displaced by this many samples, in so many directions.
const DISPLACEMENT: f64 = 4.5;
const DIRECTIONS: usize = 6;
/// A window whose slopes are fainter than this many grey levels per sample has nothing to say.
const FAINT: f64 = 1.0;
/// Windows with detail that correlate less than this contradict the hypothesis.
const UNRELATED: f64 = 0.1;
/// The most other places that are tried for a window, in each photo.
const RIVALS: usize = 2;
/// Places closer than this many samples are one.
const SAME_PLACE: f64 = 8.0;
/// A plane can be made to fit this many cells of any two photos.
const FITTED: usize = 6;
/// However few cells are confirmed with the hypothesis displaced, chance is taken to confirm this share.
const LEAST_CHANCE: f64 = 0.01;
/// Windows agree closely from this correlation on.
const CLOSE: f64 = 0.7;

/// Measures cells between two photos.
#[derive(Clone, Copy)]
pub(super) struct Cells<'a> {
    pub views: Views<'a>,
    /// Their candidates tell where to look for rivals.
    pub rounds: [&'a Round; 2],
    /// The main plane, if the hypothesis is a 3-D scene.
    pub main_plane: Option<VisiblePlane>,
}

/// Cells whose rivals have not been sought yet.
pub(super) struct Measured {
    pub readings: Vec<Reading>,
    /// The share of the lattice that they are.
    pub sampled: f64,
    /// −log₁₀ of the probability that chance confirms so many.
    pub evidence: f64,
    /// Their distance, in pixels of A.
    pub apart: f64,
}

pub(super) struct Reading {
    site: Site,
    /// The shift of the distinct peak, if there is one.
    shift: Option<Point>,
    /// The windows of A and of B, the latter at the peak if that is near.
    windows: [Window; 2],
}

impl Reading {
    fn is_near(&self, shift: Point) -> bool {
        self.shift.is_some_and(|own| own.distance(shift) < NEAR)
    }
}

impl Measured {
    /// For photos that share only a small area, as a crop or a thumbnail does, and so have few cells. If nearly
    /// all of them agree closely, then each block of half a window in them counts as confirmed.
    pub fn of_small_area(self, spacing: f64) -> Self {
        let is_close = |one: &&Reading| {
            one.is_near(Point::default()) && one.windows[0].likeness(&one.windows[1]) > CLOSE
        };
        let close = self.readings.iter().filter(is_close).count();
        let side = (close as f64).sqrt() * spacing + (WINDOW as f64 - spacing);
        let blocks = (2.0 * side / WINDOW as f64).powi(2) as usize;
        let is_all = close >= FITTED && 4 * close >= 3 * self.readings.len();
        let evidence = if is_all { surprise(blocks.saturating_sub(4), blocks, LEAST_CHANCE) } else { 0.0 };
        Self { evidence: self.evidence.max(evidence), ..self }
    }

    pub fn confirmed(&self) -> usize {
        self.readings.iter().filter(|one| one.is_near(Point::default())).count()
    }
}

impl Cells<'_> {
    /// The sites lie `spacing` samples apart.
    pub fn measure(&self, sites: &[Site], spacing: f64) -> Measured {
        let readings: Vec<Reading> =
            sites.par_iter().with_min_len(4).filter_map(|site| self.read(*site)).collect();
        let near = |shift: Point| readings.iter().filter(|one| one.is_near(shift)).count() as f64;
        let displaced =
            |turn: usize| near(Linear::rotation(turn as f64 * TAU / DIRECTIONS as f64).x_axis * DISPLACEMENT);
        let chance = (0..DIRECTIONS).map(displaced).sum::<f64>() / (DIRECTIONS * readings.len()) as f64;
        let independent = independence(spacing);
        let hits = ((near(Point::default()) * independent) as usize).saturating_sub(FITTED);
        let evidence =
            surprise(hits, (readings.len() as f64 * independent) as usize, chance.max(LEAST_CHANCE));
        Measured {
            readings,
            sampled: 1.0,
            evidence,
            apart: sites.first().map_or(1.0, |site| spacing * site.in_a.scale()),
        }
    }

    fn read(&self, site: Site) -> Option<Reading> {
        let (Views { a, b }, in_b) = (self.views, site.in_b());
        let window = Window::at(a, site.a, site.in_a)?;
        let shift = window.search(b, site.b, in_b).filter(Peak::is_distinct).map(|peak| peak.shift);
        let found = site.b + in_b * shift.filter(|shift| shift.length() < NEAR).unwrap_or_default();
        Some(Reading {
            site: Site { b: found, ..site },
            shift,
            windows: [window, Window::at(b, found, in_b)?],
        })
    }

    /// Says of each cell what it shows, and how well the confirmed ones would fit elsewhere.
    pub fn with_rivals(&self, measured: &Measured) -> Vec<Cell> {
        let cell = |reading: &Reading| {
            let Reading { site, windows: [window, partner], .. } = reading;
            let likeness = window.likeness(partner);
            if reading.is_near(Point::default()) {
                // A window that hangs over the edge of its photo cannot fit as well as one that does not.
                let is_whole = self.views.a.shows(site.a, site.in_a * 4.2)
                    && self.views.b.shows(site.b, site.in_b() * 4.2);
                let rival = self
                    .best_rival(site, [window, partner])
                    .map(|rival| if is_whole { rival } else { rival.min(likeness) });
                let off_plane =
                    self.main_plane.and_then(|plane| self.under_plane(&plane, site, [window, partner]));
                Cell::Confirmed(Confirmed {
                    a: site.a,
                    b: site.b,
                    b_from_a: site.b_from_a,
                    step: site.in_b().scale(),
                    likeness,
                    rival,
                    off_plane,
                })
            } else if likeness < UNRELATED && window.contrast().min(partner.contrast()) > FAINT {
                Cell::Contradicted
            } else {
                Cell::Silent
            }
        };
        measured.readings.par_iter().with_min_len(2).map(cell).collect()
    }

    /// Tries each window at the places in the other photo where look-alikes of its keypoints lie.
    fn best_rival(&self, site: &Site, [window, partner]: [&Window; 2]) -> Option<f64> {
        let back = Site { a: site.b, b: site.a, b_from_a: site.b_from_a.inverse(), in_a: site.in_b() };
        let of_side = |side: Side, site: &Site, window: &Window, other: View<'_>| {
            let (steps, radius) = (site.in_b(), 0.7 * WINDOW as f64 * site.in_a.scale());
            let [own, first] = self.rounds;
            let mut look_alikes = own.look_alikes(side, site.a, radius);
            if !std::ptr::eq(own, first) {
                look_alikes.extend(first.look_alikes(side, site.a, radius));
            }
            let places = rival_places(site, &look_alikes);
            let likeness = |place: Point| {
                let peak = window.search(other, place, steps);
                let place = place + steps * peak.map_or(Point::default(), |peak| peak.shift);
                let is_elsewhere = (steps.inverse() * (place - site.b)).length() > 2.0 * NEAR;
                Some(window.likeness(&Window::at(other, place, steps).filter(|_| is_elsewhere)?))
            };
            places.into_iter().filter_map(likeness).take(RIVALS).reduce(f64::max)
        };
        let in_b = of_side(Side::A, site, window, self.views.b);
        in_b.into_iter().chain(of_side(Side::B, &back, partner, self.views.a)).reduce(f64::max)
    }

    /// `None` for a cell on the plane, and for one of which the plane says nothing.
    fn under_plane(
        &self,
        plane: &VisiblePlane,
        site: &Site,
        [window, partner]: [&Window; 2],
    ) -> Option<OffPlane> {
        let miss = plane.map.apply(site.a) - site.b;
        ((site.in_b().inverse() * miss).length() > NEAR).then_some(())?;
        // What stays in its place while the plane moves is on the camera, as the rim of an eyepiece is.
        ((site.in_b().inverse() * (site.b - site.a)).length() > 2.0 * NEAR).then_some(())?;
        let [in_a, in_b] = self.views.sizes().map(Size::visible_miss);
        let parallax = ((site.b_from_a.inverse() * miss).length() / in_a).min(miss.length() / in_b);
        let likeness =
            |plane: &VisiblePlane, from: Point, steps: Linear, window: &Window, other: View<'_>| {
                let to = plane.predict(from)?;
                Some(window.likeness(&Window::at(other, to.b, to.b_from_a * steps)?))
            };
        let forth = likeness(plane, site.a, site.in_a, window, self.views.b);
        let back =
            plane.inverse().and_then(|back| likeness(&back, site.b, site.in_b(), partner, self.views.a));
        Some(OffPlane { likeness: forth.into_iter().chain(back).reduce(f64::max)?, parallax })
    }
}

/// What a window is worth among others `spacing` samples apart. Those that overlap much repeat each other.
pub(super) fn independence(spacing: f64) -> f64 {
    (spacing / (0.75 * WINDOW as f64)).powi(2).min(1.0)
}

/// Where the look-alikes put the site, other than where it is. Those that most agree on come first.
fn rival_places(site: &Site, look_alikes: &[Pair]) -> Vec<Point> {
    let per_pixel = site.in_b().inverse();
    let is_same = |one: Point, other: Point| (per_pixel * (one - other)).length() < SAME_PLACE;
    let mut places: Vec<(Point, usize)> = Vec::new();
    for pair in look_alikes.iter().filter(|pair| are_alike(site.b_from_a, pair.b_from_a)) {
        let place = pair.b + site.b_from_a * (site.a - pair.a);
        match places.iter_mut().find(|known| is_same(known.0, place)) {
            Some(known) => known.1 += 1,
            None if is_same(place, site.b) => {}
            None => places.push((place, 1)),
        }
    }
    places.sort_by_key(|&(_, votes)| std::cmp::Reverse(votes));
    places.into_iter().map(|(place, _)| place).collect()
}
