//! Edge correlation: finds a window of one photo in the other by the directions of its edges, whatever
//! their sign and strength. This works between day and night, and between sensors.

use fearless_simd::{dispatch, i16x32, prelude::*, u8x32};

use super::edge_field::{EdgeField, LARGEST};
use super::views::{View, Views};
use crate::features::patch::CORE;
use crate::geometry::Pair;
use crate::simd::{level, pair_products};
use crate::types::{Linear, Point};

/// The side of a window, in samples.
pub(crate) const WINDOW: usize = 2 * CORE;
/// The side of the area that is searched for it.
const AREA: usize = 3 * CORE;
const SHIFTS: usize = AREA - WINDOW + 1;
/// The least correlation of a peak.
const WEAKEST: f64 = 0.2;
/// A shift elsewhere must stay below this share of the peak's correlation.
const RUNNER_UP: f64 = 0.9;

/// Where a window of A is expected in B.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Site {
    pub a: Point,
    pub b: Point,
    pub b_from_a: Linear,
    /// The steps between the window's samples, in pixels of A.
    pub in_a: Linear,
}

impl Site {
    pub fn in_b(&self) -> Linear {
        self.b_from_a * self.in_a
    }
}

/// The edges around one point.
pub(crate) struct Window(EdgeField<WINDOW>);

/// The best shift of a window.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Peak {
    /// From where the window was expected, in samples.
    pub shift: Point,
    pub correlation: f64,
    /// The best correlation elsewhere, as a share of the peak's.
    pub runner_up: f64,
    /// The uncertainty of the shift, in square samples.
    pub covariance: Linear,
}

impl Peak {
    /// Whether this one place stands out, as none does along a straight edge or among fine repeats.
    pub fn is_distinct(&self) -> bool {
        self.correlation > WEAKEST && self.runner_up < RUNNER_UP
    }

    /// As a pair that may stray from a model by `slack` samples beyond its own uncertainty.
    pub fn pair(&self, site: &Site, slack: f64) -> Pair {
        let in_b = site.in_b();
        Pair {
            a: site.a,
            b: site.b + in_b * self.shift,
            b_from_a: site.b_from_a,
            covariance: in_b * (self.covariance + Linear::IDENTITY * slack.powi(2)) * in_b.transposed(),
            reach: 8.0 * in_b.scale(),
        }
    }
}

impl Window {
    /// `None` if much of the window is off the photo or masked.
    pub fn at(view: View<'_>, centre: Point, steps: Linear) -> Option<Self> {
        view.shows(centre, steps * 2.5).then(|| Self(EdgeField::around(view.pyramid, centre, steps)))
    }

    /// The mean slope, in grey levels per sample.
    pub fn contrast(&self) -> f64 {
        self.0.contrast.into()
    }

    /// The correlation with another window, as they lie.
    pub fn likeness(&self, other: &Self) -> f64 {
        let product = dispatch!(level(), _simd => {
            let values = self.0.values().iter().zip(other.0.values());
            values.map(|(&one, &other)| i32::from(one as i8) * i32::from(other as i8)).sum::<i32>()
        });
        f64::from(product) / (self.0.power * other.0.power).sqrt() / (WINDOW * WINDOW) as f64
    }

    /// Looks within 7 samples of `centre`. There is no peak if the best shift lies at that limit.
    pub fn search(&self, view: View<'_>, centre: Point, steps: Linear) -> Option<Peak> {
        view.shows(centre, steps * 2.5).then_some(())?;
        let area = EdgeField::around(view.pyramid, centre, steps);
        let products = dispatch!(level(), simd => products(simd, &self.0, &area));
        let scale = ((self.0.power * area.power).sqrt() * (WINDOW * WINDOW) as f64).recip();
        let at = |x: usize, y: usize| f64::from(products[y][x]) * scale;

        let (index, _) = products.as_flattened().iter().enumerate().max_by_key(|&(_, product)| product)?;
        let (x, y) = (index % SHIFTS, index / SHIFTS);
        ((1..SHIFTS - 1).contains(&x) && (1..SHIFTS - 1).contains(&y) && at(x, y) > 0.0).then_some(())?;
        let elsewhere = products.iter().enumerate().flat_map(|(row, products)| {
            let is_apart = move |&(column, _): &(usize, &i32)| column.abs_diff(x).max(row.abs_diff(y)) > 3;
            products.iter().enumerate().filter(is_apart).map(|(_, &product)| product)
        });
        let runner_up = f64::from(elsewhere.max()?) * scale / at(x, y);

        let (across, down) = ([x - 1, x, x + 1].map(|x| at(x, y)), [y - 1, y, y + 1].map(|y| at(x, y)));
        let [across_bend, down_bend] =
            [across, down].map(|[before, at, after]| (2.0 * at - before - after).max(1e-3));
        let twist = (at(x + 1, y - 1) + at(x - 1, y + 1) - at(x - 1, y - 1) - at(x + 1, y + 1)) / 4.0;
        let limit = 0.9 * (across_bend * down_bend).sqrt();
        let twist = twist.clamp(-limit, limit);
        let spread =
            Linear { x_axis: Point::new(across_bend, twist), y_axis: Point::new(twist, down_bend) }.inverse();
        let between = spread * Point::new(across[2] - across[0], down[2] - down[0]) * 0.5;
        let from_middle =
            |whole: usize, part: f64| whole as f64 - (SHIFTS / 2) as f64 + part.clamp(-1.0, 1.0);
        let correlation = at(x, y).min(0.99);
        Some(Peak {
            shift: Point::new(from_middle(x, between.x), from_middle(y, between.y)),
            correlation,
            runner_up,
            // A peak is the vaguer the flatter it is, and the more of the window is noise.
            covariance: spread * (0.02 * (1.0 - correlation) / correlation) + Linear::IDENTITY * 0.01,
        })
    }
}

impl Views<'_> {
    /// Looks for the site's window in B, and returns its peak if that is distinct.
    pub(crate) fn correlate(&self, site: &Site) -> Option<Peak> {
        Window::at(self.a, site.a, site.in_a)?.search(self.b, site.b, site.in_b()).filter(Peak::is_distinct)
    }
}

/// The window's dot product with the area at every shift.
#[inline(always)]
fn products<S: Simd>(simd: S, window: &EdgeField<WINDOW>, area: &EdgeField<AREA>) -> [[i32; SHIFTS]; SHIFTS] {
    // The instruction wants one side unsigned, and lifting the area adds the same to every product.
    let mut lifted = area.rows;
    lifted
        .as_flattened_mut()
        .as_flattened_mut()
        .iter_mut()
        .for_each(|value| *value = value.wrapping_add(LARGEST));
    let excess =
        i32::from(LARGEST) * window.values().iter().map(|&value| i32::from(value as i8)).sum::<i32>();

    let mut products = [[0; SHIFTS]; SHIFTS];
    for (down, out) in products.iter_mut().enumerate() {
        for (across, out) in out.iter_mut().enumerate() {
            let mut sum = i16x32::splat(simd, 0);
            for (row, other) in window.rows.iter().zip(&lifted[down..]) {
                let own = u8x32::from_slice(simd, &row[0]).combine(u8x32::from_slice(simd, &row[1]));
                let other = u8x32::from_slice(simd, &other[0][across..across + WINDOW])
                    .combine(u8x32::from_slice(simd, &other[1][across..across + WINDOW]));
                sum += pair_products(simd, other, own).bitcast::<i16x32<S>>();
            }
            *out = sum.to_array().iter().map(|&part| i32::from(part)).sum::<i32>() - excess;
        }
    }
    products
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::features::Pyramid;
    use crate::photo::{Photo, ReadOptions};
    use crate::simd::at_each_level;

    #[test]
    fn a_window_is_found_between_the_samples_at_every_level() {
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/assets/astronaut.jpg");
        let photo = Photo::open(path, &ReadOptions::default()).unwrap();
        let pyramid = Pyramid::new(&photo, 1.0);
        let view = View { photo: &photo, pyramid: &pyramid, keypoints: &[] };
        let (centre, shift) = (Point::new(220.0, 110.0), Point::new(3.4, -5.7));
        let search =
            || Window::at(view, centre, Linear::IDENTITY)?.search(view, centre - shift, Linear::IDENTITY);
        for peak in at_each_level(search).into_iter().map(Option::unwrap) {
            assert!(
                peak.is_distinct() && peak.correlation > 0.8 && peak.shift.distance(shift) < 0.15,
                "{peak:?}"
            );
        }
    }
}
