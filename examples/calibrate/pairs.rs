//! Pairs with exact truth, rendered from the demo photos under the faults that real photos have.

use image::codecs::jpeg::JpegEncoder;
use image::{GrayImage, imageops};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use tiepoint::geometry::Homography;
use tiepoint::types::{Linear, Point, Size};

use crate::scenes::{affine, asset, noisy, relit, render, shade_of, shift, size};

const PHOTOS: [&str; 5] = ["motorcycle-left", "astronaut", "coffee", "cat", "rocket"];
const SIZE: Size = Size::new(440, 300);

/// What a pair shows.
#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Plane,
    /// Cut-outs at several depths, from a camera that moves sideways.
    Scene,
    /// A plane whose tones are scrambled, with detail that only one photo has.
    OtherLight,
}

/// A part of a photo that moves as one.
struct Layer {
    texture: GrayImage,
    /// The middle and the map to a unit circle of the ellipse that it covers in A; `None` for the background.
    outline: Option<(Point, Linear)>,
    b_from_a: Homography,
    a_from_b: Homography,
    /// Only B shows it.
    is_occluder: bool,
}

pub struct Pair {
    pub a: GrayImage,
    pub b: GrayImage,
    /// The nearest first.
    layers: Vec<Layer>,
    /// No real surface is flat, and no lens is free of distortion. This is by how many pixels.
    waviness: f64,
}

impl Layer {
    fn covers(&self, a: Point) -> bool {
        self.outline.is_none_or(|(middle, shape)| (shape * (a - middle)).length() < 1.0)
    }

    fn shade(&self, a: Point) -> f64 {
        // The photo repeats in mirror images beyond its edges.
        let fold = |at: f64, side: u32| (f64::from(side - 1) - at.abs()).abs();
        let Size { width, height } = size(&self.texture);
        shade_of(
            &self.texture,
            Point::new(f64::from(width - 1) - fold(a.x, width), f64::from(height - 1) - fold(a.y, height)),
        )
    }
}

impl Pair {
    pub fn new(kind: Kind, seed: u64) -> Self {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
        let mut between = |low: f64, high: f64| random.random_range(low..high);
        let (turn, tilt) = if kind == Kind::Plane { (3.1, 1.8) } else { (0.1, 1.15) };
        let linear =
            Linear::rotation(between(-turn, turn)) * Linear::stretch(between(1.0, tilt).recip(), 1.0);
        let perspective =
            Homography::from([[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [between(-5e-4, 5e-4), 0.0, 1.0]]);
        let view =
            shift(-220.0, -150.0).then(&perspective).then(&affine(linear * between(0.9, 1.3), 220.0, 150.0));

        let count = if kind == Kind::Scene { 7 } else { 2 };
        let layer = |index: usize| {
            let (is_background, nearness) = (index == count - 1, (count - 1 - index) as f64);
            let parallax = if kind == Kind::Scene { nearness * between(2.0, 5.0) } else { 0.0 };
            let b_from_a = affine(Linear::stretch(1.0 - parallax * between(-1e-3, 1e-3), 1.0), parallax, 0.0)
                .then(&view);
            let shape = Linear::rotation(between(0.0, 3.1))
                * Linear::stretch(between(50.0, 130.0), between(15.0, 70.0));
            let shape = if kind == Kind::Plane { shape * between(1.0, 2.5) } else { shape };
            let middle = Point::new(between(40.0, 400.0), between(40.0, 260.0));
            let texture = asset(PHOTOS[(seed as usize + index) % PHOTOS.len()]);
            Layer {
                texture: if index < PHOTOS.len() { texture } else { imageops::rotate180(&texture) },
                outline: (!is_background).then_some((middle, shape.inverse())),
                b_from_a,
                a_from_b: b_from_a.inverse().expect("a view is not singular"),
                is_occluder: kind != Kind::Scene && !is_background,
            }
        };
        let layers = (0..count).map(layer).collect();
        let waviness = if kind == Kind::Scene { 0.0 } else { between(0.0, 1.0).powi(2) };
        let mut pair = Self { a: GrayImage::default(), b: GrayImage::default(), layers, waviness };
        let a = render(SIZE, |a| pair.seen_in_a(a).shade(a));
        let mut b = render(SIZE, |b| {
            let (layer, a) = pair.seen_in_b(b);
            layer.shade(a)
        });
        if kind == Kind::OtherLight {
            let (waves, phase, share) = (between(0.02, 0.05), between(0.0, 6.3), between(0.3, 0.7));
            let other = asset(PHOTOS[(seed as usize + 3) % PHOTOS.len()]);
            b = relit(&b, |grey| 128.0 + 110.0 * (waves * grey + phase).sin());
            b = render(SIZE, |at| (1.0 - share) * shade_of(&b, at) + share * shade_of(&other, at));
        }
        let harshness = if kind == Kind::Scene { 0.4 } else { 1.0 };
        [pair.a, pair.b] = [a, b].map(|image| photographed(&image, harshness, &mut random));
        pair
    }

    /// How far `b` is from where B shows the point `a`: infinitely if it is hidden.
    pub fn miss(&self, a: Point, b: Point) -> f64 {
        let (layer, seen) = self.seen_in_b(b);
        let is_same = std::ptr::eq(layer, self.seen_in_a(a));
        if is_same { layer.b_from_a.apply(seen).distance(layer.b_from_a.apply(a)) } else { f64::INFINITY }
    }

    fn seen_in_a(&self, a: Point) -> &Layer {
        self.layers.iter().find(|layer| !layer.is_occluder && layer.covers(a)).expect("the background")
    }

    fn seen_in_b(&self, b: Point) -> (&Layer, Point) {
        let b = b + Point::new((b.y / 37.0).sin(), (b.x / 45.0).sin()) * self.waviness;
        let mut seen = self.layers.iter().map(|layer| (layer, layer.a_from_b.apply(b)));
        seen.find(|(layer, a)| layer.covers(*a)).expect("the background")
    }
}

/// Blurred, exposed, noisy and compressed.
fn photographed(image: &GrayImage, harshness: f64, random: &mut Xoshiro256PlusPlus) -> GrayImage {
    let mut amount = || harshness * random.random_range(0.0..1.0f64).powi(2);
    let blurred = imageproc::filter::gaussian_blur_f32(image, (0.3 + 1.7 * amount()) as f32);
    let (gamma, gain) = (1.0 + 0.6 * amount(), 1.0 - 0.6 * amount());
    let exposed = noisy(
        relit(&blurred, |grey| 255.0 * gain * (grey / 255.0).powf(gamma)),
        (2.0 + 8.0 * amount()) as i16,
        1 + (1e9 * amount()) as u64,
    );
    let mut bytes = Vec::new();
    JpegEncoder::new_with_quality(&mut bytes, (97.0 - 70.0 * amount()) as u8)
        .encode_image(&exposed)
        .expect("memory");
    image::load_from_memory(&bytes).expect("its own JPEG").into_luma8()
}
