//! Renders the pairs.

use image::{GrayImage, Luma, imageops};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use tiepoint::Photo;
use tiepoint::geometry::Homography;
use tiepoint::types::{Linear, Point, Size};

pub fn asset(name: &str) -> GrayImage {
    image::open(format!("{}/assets/{name}.jpg", env!("CARGO_MANIFEST_DIR"))).unwrap().into_luma8()
}

pub fn size(image: &GrayImage) -> Size {
    Size::new(image.width(), image.height())
}

pub fn photo(image: &GrayImage) -> Photo {
    Photo::from_luma(size(image), image.to_vec()).unwrap()
}

pub fn affine(linear: Linear, x: f64, y: f64) -> Homography {
    let (across, down) = (linear.x_axis, linear.y_axis);
    [[across.x, down.x, x], [across.y, down.y, y], [0.0, 0.0, 1.0]].into()
}

pub fn shift(x: f64, y: f64) -> Homography {
    affine(Linear::IDENTITY, x, y)
}

/// `linear` about the middle of the image.
pub fn about_middle(image: &GrayImage, linear: Linear) -> Homography {
    let (x, y) = (f64::from(image.width() - 1) / 2.0, f64::from(image.height() - 1) / 2.0);
    shift(-x, -y).then(&affine(linear, x, y))
}

/// Each pixel is the mean of `shade` over 4 × 4 points in it.
pub fn render(size: Size, shade: impl Fn(Point) -> f64) -> GrayImage {
    GrayImage::from_fn(size.width, size.height, |x, y| {
        let at = |pixel: u32, part: u32| f64::from(pixel) + f64::from(part) / 4.0 - 0.375;
        let sum: f64 = (0..16).map(|i| shade(Point::new(at(x, i % 4), at(y, i / 4)))).sum();
        Luma([(sum / 16.0).round() as u8])
    })
}

pub fn shade_of(image: &GrayImage, point: Point) -> f64 {
    let (left, top) = (point.x.floor(), point.y.floor());
    let pixel = |x: f64, y: f64| {
        let inside = image.get_pixel_checked(x as u32, y as u32).filter(|_| x >= 0.0 && y >= 0.0);
        inside.map_or(128.0, |pixel| f64::from(pixel[0]))
    };
    let row = |y: f64| pixel(left, y) + (pixel(left + 1.0, y) - pixel(left, y)) * (point.x - left);
    row(top) + (row(top + 1.0) - row(top)) * (point.y - top)
}

pub fn warped(image: &GrayImage, map: &Homography, size: Size) -> GrayImage {
    let back = map.inverse().unwrap();
    render(size, |point| shade_of(image, back.apply(point)))
}

pub fn cropped(image: &GrayImage, left: u32, top: u32, width: u32, height: u32) -> GrayImage {
    imageops::crop_imm(image, left, top, width, height).to_image()
}

pub fn relit(image: &GrayImage, light: impl Fn(f64) -> f64) -> GrayImage {
    GrayImage::from_fn(image.width(), image.height(), |x, y| {
        Luma([light(image.get_pixel(x, y)[0].into()).round() as u8])
    })
}

pub fn noisy(mut image: GrayImage, amplitude: i16, seed: u64) -> GrayImage {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    for value in image.iter_mut() {
        *value = (i16::from(*value) + random.random_range(-amplitude..=amplitude)).clamp(0, 255) as u8;
    }
    image
}

/// Overlapping discs of all sizes, which have the statistics of a photo at any resolution.
pub fn leaves(width: u32, height: u32, seed: u64) -> GrayImage {
    let (mut image, mut random) = (GrayImage::new(width, height), Xoshiro256PlusPlus::seed_from_u64(seed));
    for _ in 0..width * height / 60 {
        let radius = (2.5 / random.random_range(0.001..1.0f64).sqrt()) as i32;
        let centre = (random.random_range(0..width) as i32, random.random_range(0..height) as i32);
        imageproc::drawing::draw_filled_circle_mut(&mut image, centre, radius, Luma([random.random()]));
    }
    image
}

/// Lines of words drawn from a small vocabulary, in made-up letters that every page shares.
pub fn page(seed: u64) -> GrayImage {
    let mut font = Xoshiro256PlusPlus::seed_from_u64(0);
    let letters: Vec<u32> = (0..20).map(|_| font.random()).collect();
    let mut word =
        || (0..font.random_range(2..8)).map(|_| letters[font.random_range(0..20)]).collect::<Vec<_>>();
    let words: Vec<Vec<u32>> = (0..60).map(|_| word()).collect();
    let (mut image, mut random) =
        (GrayImage::from_pixel(600, 500, Luma([240])), Xoshiro256PlusPlus::seed_from_u64(seed));
    for top in (20..470).step_by(22) {
        let mut left = 20;
        while left < 500 {
            for letter in words[random.random_range(0..60)].iter().chain([&0]) {
                for (x, y) in (0..8 * 14)
                    .map(|i| (i % 8, i / 8))
                    .filter(|(x, y)| letter >> (y / 2 * 4 + x / 2) & 1 == 1)
                {
                    image.put_pixel(left + x, top + y, Luma([30]));
                }
                left += 10;
            }
        }
    }
    image
}
