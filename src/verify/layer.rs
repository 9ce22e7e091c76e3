//! Tells a layer in front of the scene, such as a watermark, dust or the rim of an eyepiece, from the scene.
//!
//! A layer is upright in both photos. Its marks agree almost perfectly, and once they are set aside the rest
//! agrees no better than when it is displaced.

use rayon::prelude::*;

use super::field::Field;
use crate::features::patch::{CORE, SIDE};
use crate::features::plane::GREY_LEVEL;
use crate::geometry::{Homography, Pair};
use crate::refine::{View, Views};
use crate::types::{Linear, Point, Side, bounds};

/// The shared area is compared at about this many samples, and again with samples this many times larger.
const SAMPLES: f64 = 160_000.0;
const COARSER: f64 = 2.5;
/// Gradients are compared within this many samples of each point, and lose their mean within so many.
const NEARBY: usize = 4;
const RAMP: usize = 6;
/// A mark is where the gradients correlate by more than this.
const MARK: f32 = 0.7;
/// The scene shows if the rest correlates by this much more than it does displaced.
const REST: f32 = 0.03;
const DISPLACEMENTS: [(isize, isize); 6] = [(6, 0), (-6, 0), (3, 5), (-3, 5), (3, -5), (-3, -5)];
/// Detail has this many times the slope of the noise, and at least so many grey levels per sample.
const OVER_NOISE: f64 = 1.9;
const FAINTEST: f64 = 0.15;
/// The same for detail that is plain to see.
const CLEAR: [f32; 2] = [1.5, 1.2];
/// Marks on more than this share of the area are not thin.
const THIN: f32 = 0.5;
/// Detail on this share of the area contradicts marks that keep their place, however many they are.
const UNEXPLAINED: f32 = 0.25;
/// Marks are solid if they fill this share of each ninth of a square, whose side is so much of the shared area's.
const FILLED: f32 = 0.5;
const SOLID: f64 = 0.24;
/// They are a scene if this share of them is solid.
const MOSTLY: f32 = 0.45;

/// The marks that two photos share.
#[derive(Clone, Debug)]
pub(crate) struct Layer {
    lattice: Lattice,
    marks: Field,
    a_from_b: Homography,
}

/// Square samples in A, in whole patches.
#[derive(Clone, Copy, Debug)]
struct Lattice {
    origin: Point,
    step: f64,
    width: usize,
    height: usize,
}

/// One photo's gradients on a lattice, less their local mean, in grey levels per sample.
struct Gradients {
    x: Field,
    y: Field,
    /// Their mean square nearby.
    energy: Field,
    /// The square of the least slope that is not noise.
    floor: f32,
}

impl Layer {
    /// The layer, if that is all that agrees under an upright map. `is_stationary` says that the map keeps things
    /// in their place in the frame, as a layer nearly always does, so that even faint detail speaks against it.
    pub fn find(views: Views<'_>, map: &Homography, is_stationary: bool) -> Option<Self> {
        let shared = || views.a.photo.size().grid().filter(|&a| views.b.photo.size().contains(map.apply(a)));
        let (low, high) = bounds(shared());
        let finest = views.finest_steps_in_a(map.local_map(low)).scale();
        let step = ((high.x - low.x) * (high.y - low.y) / SAMPLES).sqrt().max(finest);
        let margin = views.a.photo.size().corners()[2] * (1.0 / 96.0);
        let [fine, coarse] =
            [step, COARSER * step].map(|step| Lattice::over(low - margin, high + margin, step));
        let ((shown, [a, b]), (coarse_shown, coarse_gradients)) =
            rayon::join(|| fine.sample(views, map), || coarse.sample(views, map));

        let product =
            a.x.zip(&b.x, |one, other| one * other)
                .zip(&a.y.zip(&b.y, |one, other| one * other), |x, y| x + y);
        let power =
            a.energy.zip(&b.energy, |one, other| ((one + a.floor / 2.0) * (other + b.floor / 2.0)).sqrt());
        let core = product.mean(NEARBY).zip(&power, |product, power| product / power).above(MARK).eroded(2);
        let marks = core.dilated(5).zip(&shown, |mark, shown| mark * shown);
        let layer = Self { lattice: fine, marks, a_from_b: map.inverse()? };
        let coarse_marks = coarse.field(|a| f32::from(layer.covers(Side::A, a))).dilated(2);

        let compared = [(&layer.marks, &shown, &[a, b]), (&coarse_marks, &coarse_shown, &coarse_gradients)];
        let rests = compared.map(|(marks, shown, gradients)| Rest::of(marks, shown, gradients));
        let marked = layer.marks.sum() / shown.sum();
        let is_contradicted = match is_stationary {
            true => rests.iter().any(|rest| rest.detail / rest.shown > marked.min(UNEXPLAINED)),
            false => rests[0].clear_detail.sum() / rests[0].shown > 2.0 * marked,
        };
        let is_layer = (f32::MIN_POSITIVE..THIN).contains(&marked)
            && rests.iter().all(|rest| rest.agreement < REST)
            && is_contradicted
            && !is_solid(&core, &rests[0].clear_detail, shown.sum());
        is_layer.then_some(layer)
    }

    /// Whether most of the pairs lie on each other as the marks do. The holes that a layer leaves do that too.
    pub fn explains(&self, pairs: &[Pair]) -> bool {
        2 * pairs
            .iter()
            .filter(|pair| self.a_from_b.apply(pair.b).distance(pair.a) < 3.0 * self.lattice.step)
            .count()
            > pairs.len()
    }

    /// Whether a point of one photo lies on a mark.
    pub fn covers(&self, side: Side, point: Point) -> bool {
        let Lattice { origin, step, width, height } = self.lattice;
        let at = (if side == Side::A { point } else { self.a_from_b.apply(point) } - origin) * step.recip();
        let (x, y) = (((at.x + 0.5) as usize).min(width - 1), ((at.y + 0.5) as usize).min(height - 1));
        let is_near = |at: f64, side: usize| (-4.0..side as f64 + 3.0).contains(&at);
        is_near(at.x, width) && is_near(at.y, height) && self.marks.values[y * width + x] > 0.0
    }
}

impl Lattice {
    fn over(low: Point, high: Point, step: f64) -> Self {
        let side = |extent: f64| ((extent / step) as usize).min(4096).next_multiple_of(CORE).max(CORE);
        Self { origin: low, step, width: side(high.x - low.x), height: side(high.y - low.y) }
    }

    fn point(&self, x: f64, y: f64) -> Point {
        self.origin + Point::new(x, y) * self.step
    }

    fn field(&self, value: impl Fn(Point) -> f32) -> Field {
        let row = |y: usize| (0..self.width).map(move |x| self.point(x as f64, y as f64));
        Field { width: self.width, values: (0..self.height).flat_map(row).map(value).collect() }
    }

    /// Where both photos show something, and the gradients of each.
    fn sample(&self, views: Views<'_>, map: &Homography) -> (Field, [Gradients; 2]) {
        let is_shown = |a: Point| views.a.photo.is_visible(a) && views.b.photo.is_visible(map.apply(a));
        let shown = self.field(|a| f32::from(is_shown(a))).eroded(2);
        let same = Homography::affine(Linear::IDENTITY, Point::default());
        let (a, b) =
            rayon::join(|| self.gradients(views.a, &same, &shown), || self.gradients(views.b, map, &shown));
        (shown, [a, b])
    }

    fn gradients(&self, view: View<'_>, map: &Homography, shown: &Field) -> Gradients {
        let [mut x, mut y] = [(); 2].map(|()| shown.clone());
        let bands =
            x.values.par_chunks_mut(self.width * CORE).zip(y.values.par_chunks_mut(self.width * CORE));
        bands.enumerate().for_each(|(band, (x, y))| {
            for left in (0..self.width).step_by(CORE) {
                let middle = (CORE - 1) as f64 / 2.0;
                let centre = self.point(left as f64 + middle, (band * CORE) as f64 + middle);
                let patch = view.pyramid.patch(map.apply(centre), map.local_map(centre) * self.step);
                let (samples, scale) = (patch.samples(), 0.5 / GREY_LEVEL);
                for (row, column) in (0..CORE).flat_map(|row| (0..CORE).map(move |column| (row, column))) {
                    let (from, to) = ((row + 1) * SIDE + column + 1, row * self.width + left + column);
                    x[to] *= (samples[from + 1] - samples[from - 1]) * scale;
                    y[to] *= (samples[from + SIDE] - samples[from - SIDE]) * scale;
                }
            }
        });
        let [x, y] = [x, y]
            .map(|slope| slope.zip(&slope.mean(RAMP), |slope, ramp| slope - ramp).zip(shown, |a, b| a * b));
        let energy = x.zip(&y, |x, y| x * x + y * y).mean(NEARBY);
        // White noise has a slope of about a third of its size, and less as samples average more pixels.
        let pixels = (map.local_map(self.origin).scale() * self.step).max(1.0);
        let floor = (OVER_NOISE * 0.33 * view.photo.noise() / pixels).max(FAINTEST).powi(2) as f32;
        Gradients { x, y, energy, floor }
    }
}

/// What the photos show beside the marks.
struct Rest {
    /// How much better the directions of its edges agree than they do displaced.
    agreement: f32,
    /// The number of samples that both photos show, and of those in the rest where either has detail.
    shown: f32,
    detail: f32,
    clear_detail: Field,
}

impl Rest {
    fn of(marks: &Field, shown: &Field, [a, b]: &[Gradients; 2]) -> Self {
        let rest = shown.zip(marks, |shown, mark| shown * (1.0 - mark));
        let [of_a, of_b] = [a, b].map(|Gradients { x, y, energy, floor }| {
            let length =
                x.zip(y, |x, y| x * x + y * y).zip(energy, |square, energy| square + 0.3 * energy + floor);
            let weight = rest.zip(&length, |rest, length| rest / length);
            [x.zip(y, |x, y| x * x - y * y), x.zip(y, |x, y| 2.0 * x * y)]
                .map(|part| part.zip(&weight, |a, b| a * b))
        });
        let dot = |one: &[Field; 2], other: &[Field; 2], shift| {
            one[0].dot(&other[0], shift) + one[1].dot(&other[1], shift)
        };
        let correlation = |shift| {
            // Fewer samples of the rest meet once it is displaced.
            let meeting = rest.dot(&rest, shift).max(1.0) / rest.sum().max(1.0);
            dot(&of_a, &of_b, shift) / meeting
        };
        let by_chance = DISPLACEMENTS.into_iter().map(correlation).fold(f32::MIN, f32::max);
        let power = (dot(&of_a, &of_a, (0, 0)) * dot(&of_b, &of_b, (0, 0))).sqrt().max(1.0);
        let detail = |floor: &dyn Fn(f32) -> f32| {
            let (floor_a, floor_b) = (floor(a.floor), floor(b.floor));
            a.energy.zip(&b.energy, |a, b| f32::from(a > floor_a || b > floor_b)).zip(&rest, |a, b| a * b)
        };
        Self {
            agreement: (correlation((0, 0)) - by_chance) / power,
            shown: shown.sum().max(1.0),
            detail: detail(&|floor| floor).sum(),
            clear_detail: detail(&|floor| (floor * CLEAR[0].powi(2)).max(CLEAR[1].powi(2))),
        }
    }
}

/// Whether the marks mostly fill large squares that nothing contradicts, as the visible part of a hidden scene does.
fn is_solid(core: &Field, contradicted: &Field, shown: f32) -> bool {
    let ninth = ((SOLID * f64::from(shown).sqrt() / 3.0) as usize).max(4);
    let means = |field: &Field| {
        let (columns, rows) = (field.width / ninth, field.height() / ninth);
        let block = |index: usize| {
            let start = index / columns * ninth * field.width + index % columns * ninth;
            let sum: f32 =
                (0..ninth).flat_map(|row| &field.values[start + row * field.width..][..ninth]).sum();
            sum / (ninth * ninth) as f32
        };
        Field { width: columns.max(1), values: (0..columns * rows).map(block).collect() }
    };
    let marks = means(core);
    let is_clean = |filled: f32, against: f32| f32::from(filled > 0.0 && against < 0.1);
    let solid = marks.above(FILLED).eroded(1).zip(&means(contradicted).mean(1), is_clean).dilated(1);
    solid.zip(&marks, |solid, marks| solid * marks).sum() > MOSTLY * marks.sum()
}
