//! A photo's colours, kept at low resolution beside its luma. The eye takes detail from luma alone.

use std::array::from_fn;

use fearless_simd::dispatch;
use image::RgbImage;

use super::grey::{Chroma, Photo, Pixels, VISIBLE};
use super::plane::Plane;
use super::sample::{Sample, WEIGHTS};
use crate::types::Size;

/// The longest side at which colours are kept.
const CHROMA_SIDE: u32 = 1024;
/// Blue minus luma in units of Cb, and red minus luma in units of Cr, as JPEG defines them.
const SPANS: [f32; 2] = [1.772, 1.402];

/// Averages rows of interleaved samples over squares, as the rows arrive.
pub(super) struct Shrinker {
    step: usize,
    channels: usize,
    rows_left: u32,
    rows_summed: usize,
    sums: Vec<f32>,
    size: Size,
    /// Blue minus luma, and red minus luma. Of a single channel, the first holds the channel itself.
    means: [Vec<f32>; 2],
}

impl Shrinker {
    pub fn new(full: Size, channels: usize) -> Self {
        let step = full.long_side().div_ceil(CHROMA_SIDE);
        let size = Size::new(full.width.div_ceil(step), full.height.div_ceil(step));
        let sums = vec![0.0; full.width as usize * channels];
        let means = [(); 2].map(|()| Vec::with_capacity(size.area() as usize));
        Self { step: step as usize, channels, rows_left: full.height, rows_summed: 0, sums, size, means }
    }

    pub fn push<T: Sample>(&mut self, row: &[T]) {
        dispatch!(crate::simd::level(), _ => add(&mut self.sums, row));
        self.rows_summed += 1;
        self.rows_left -= 1;
        if self.rows_summed == self.step || self.rows_left == 0 {
            dispatch!(crate::simd::level(), _ => match self.channels {
                1 => self.close_row::<1>(),
                3 => self.close_row::<3>(),
                _ => self.close_row::<4>(),
            });
            self.sums.fill(0.0);
            self.rows_summed = 0;
        }
    }

    #[inline(always)]
    fn close_row<const CHANNELS: usize>(&mut self) {
        let pixels = self.sums.as_chunks_mut::<CHANNELS>().0;
        let share = (self.rows_summed as f32).recip();
        for square in (0..self.size.width as usize).take_while(|_| self.step > 1) {
            let members = &pixels[square * self.step..pixels.len().min((square + 1) * self.step)];
            let sum = members.iter().fold([0.0; CHANNELS], |sum, pixel| from_fn(|at| sum[at] + pixel[at]));
            pixels[square] = sum.map(|sum| sum / members.len() as f32);
        }
        let ([first, second], pixels) = (&mut self.means, &pixels[..self.size.width as usize]);
        if CHANNELS == 1 {
            return first.extend(pixels.iter().map(|pixel| pixel[0] * share));
        }
        for (means, channel) in [(first, 2), (second, 0)] {
            let rgb = pixels.iter().map(|pixel| pixel.as_slice());
            means.extend(rgb.map(|rgb| (rgb[channel] - f32::luma(rgb[0], rgb[1], rgb[2])) * share));
        }
    }

    /// The plane of a single channel.
    pub fn plane(&self) -> Plane<u8> {
        self.levels(0, 1.0, 0.0)
    }

    /// The chroma of RGB, whose differences `gain` takes to 8-bit levels.
    pub fn chroma(&self, gain: f32) -> Chroma {
        [0, 1].map(|index| self.levels(index, gain / SPANS[index], 128.0))
    }

    fn levels(&self, index: usize, gain: f32, offset: f32) -> Plane<u8> {
        // Adding 2²³ leaves the rounded value in the low bits, which vectorises where a cast does not.
        let level = |&mean: &f32| ((mean * gain + offset).clamp(0.0, 255.0) + 8_388_608.0).to_bits() as u8;
        Plane::new(self.size, self.means[index].iter().map(level).collect())
    }
}

#[inline(always)]
fn add<T: Sample>(sums: &mut [f32], row: &[T]) {
    for (sum, &sample) in sums.iter_mut().zip(row) {
        *sum += sample.into();
    }
}

impl Photo {
    /// The photo for showing: grey unless its colours were kept, and dark grey where it is masked.
    pub fn to_rgb(&self) -> RgbImage {
        let size = self.size();
        let narrowed: Vec<u8>;
        let luma = match self.pixels() {
            Pixels::Eight(luma) => luma,
            Pixels::Sixteen(luma) => {
                narrowed = luma.iter().map(|value| (value >> 8) as u8).collect();
                &narrowed
            }
        };
        let mut image = RgbImage::new(size.width, size.height);
        let pixels = image.as_chunks_mut().0;
        match self.chroma.as_ref().map(|chroma| chroma.each_ref().map(|plane| plane.resized(size))) {
            Some([cb, cr]) => {
                dispatch!(crate::simd::level(), _ => to_rgb(luma, cb.values(), cr.values(), pixels))
            }
            None => pixels.iter_mut().zip(luma).for_each(|(pixel, &luma)| *pixel = [luma; 3]),
        }
        if let Some(mask) = &self.mask {
            let hidden = pixels.iter_mut().zip(luma).zip(mask.values()).filter(|(_, mask)| **mask < VISIBLE);
            hidden.for_each(|((pixel, luma), _)| *pixel = [luma / 3; 3]);
        }
        image
    }
}

#[inline(always)]
fn to_rgb(luma: &[u8], cb: &[u8], cr: &[u8], pixels: &mut [[u8; 3]]) {
    for (((pixel, &luma), &cb), &cr) in pixels.iter_mut().zip(luma).zip(cb).zip(cr) {
        *pixel = rgb_of_ycbcr([luma, cb, cr]);
    }
}

#[inline(always)]
pub(super) fn rgb_of_ycbcr([luma, cb, cr]: [u8; 3]) -> [u8; 3] {
    let fixed = |factor: f32| (factor * 65536.0) as i32;
    let (blue, red) = (fixed(SPANS[0]), fixed(SPANS[1]));
    let green = [fixed(SPANS[0] * WEIGHTS[2] / WEIGHTS[1]), fixed(SPANS[1] * WEIGHTS[0] / WEIGHTS[1])];
    let (cb, cr) = (i32::from(cb) - 128, i32::from(cr) - 128);
    let level = |offset: i32| (i32::from(luma) + ((offset + 32768) >> 16)).clamp(0, 255) as u8;
    [level(red * cr), level(-green[0] * cb - green[1] * cr), level(blue * cb)]
}
