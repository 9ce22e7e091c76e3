//! Builds a photo from decoded rows, one at a time, so that no colour image is ever held whole.

use fearless_simd::dispatch;
use image::DynamicImage;

use super::colour::Shrinker;
use super::error::{Fault, PhotoError};
use super::grey::Photo;
use super::options::ReadOptions;
use super::plane::{Plane, zeroed};
use super::sample::Sample;
use crate::types::Size;

/// Takes rows of grey, grey and alpha, RGB or RGBA: one to four channels.
pub(super) struct Collector<T> {
    size: Size,
    channels: usize,
    /// The number of pixels taken so far.
    taken: usize,
    luma: Vec<T>,
    /// Transparency, from 0 to 255. Empty while every pixel is opaque.
    clear: Vec<u8>,
    colours: Option<Shrinker>,
}

impl<T: Sample> Collector<T> {
    pub fn new(size: Size, channels: usize, options: &ReadOptions) -> Result<Self, Fault> {
        let luma = zeroed(options.admit(size)?, 1)?;
        let colours = (options.colour && channels >= 3).then(|| Shrinker::new(size, channels));
        Ok(Self { size, channels, taken: 0, luma, clear: Vec::new(), colours })
    }

    /// Takes the next rows. Any past the last are ignored.
    pub fn push(&mut self, rows: &[T]) -> Result<(), Fault> {
        let width = self.size.width as usize;
        for row in rows.chunks_exact(width * self.channels).take((self.luma.len() - self.taken) / width) {
            let luma = &mut self.luma[self.taken..][..width];
            let opaque = dispatch!(crate::simd::level(), _ => match self.channels {
                1 => to_luma::<T, 1>(row, luma),
                2 => to_luma::<T, 2>(row, luma),
                3 => to_luma::<T, 3>(row, luma),
                _ => to_luma::<T, 4>(row, luma),
            });
            if !opaque {
                self.note_transparency(row)?;
            }
            if let Some(colours) = &mut self.colours {
                colours.push(row);
            }
            self.taken += width;
        }
        Ok(())
    }

    fn note_transparency(&mut self, row: &[T]) -> Result<(), Fault> {
        if self.clear.is_empty() {
            self.clear = zeroed(self.size, 1)?;
        }
        let (has_alpha, to_byte) = (self.channels.is_multiple_of(2), 255.0 / T::OPAQUE.into());
        let pixels = row.chunks_exact(self.channels).zip(&self.luma[self.taken..]);
        for (clear, (pixel, luma)) in self.clear[self.taken..].iter_mut().zip(pixels) {
            let alpha = if has_alpha { pixel[self.channels - 1] } else { T::OPAQUE };
            *clear = if luma.is_data() { !((alpha.into() * to_byte + 0.5) as u8) } else { u8::MAX };
        }
        Ok(())
    }

    pub fn finish(self) -> Result<Photo, Fault> {
        if self.taken < self.luma.len() {
            return Err(Fault::Truncated);
        }
        let (luma, gain) = T::finish(self.size, self.luma, &self.clear);
        Ok(Photo {
            mask: mask_from(self.clear).map(|mask| Plane::new(self.size, mask)),
            chroma: self.colours.map(|colours| colours.chroma(gain)),
            ..Photo::grey(luma)
        })
    }
}

/// Converts a row, and says whether all of it is opaque.
#[inline(always)]
fn to_luma<T: Sample, const CHANNELS: usize>(row: &[T], luma: &mut [T]) -> bool {
    let mut opaque = true;
    for (luma, pixel) in luma.iter_mut().zip(row.as_chunks::<CHANNELS>().0) {
        let pixel = pixel.as_slice();
        *luma = if CHANNELS < 3 { pixel[0] } else { T::luma(pixel[0], pixel[1], pixel[2]) };
        opaque &= luma.is_data() & (CHANNELS % 2 == 1 || pixel[CHANNELS - 1] >= T::OPAQUE);
    }
    opaque
}

/// Hides what is at most half as opaque as the most opaque pixel, so an evenly faint photo still counts.
fn mask_from(mut clear: Vec<u8>) -> Option<Vec<u8>> {
    let faint = !clear.iter().copied().min()? / 2;
    clear.iter_mut().for_each(|value| *value = if !*value > faint { u8::MAX } else { 0 });
    clear.contains(&0).then_some(clear)
}

/// A photo from all its samples at once.
pub(super) fn from_samples<T: Sample>(
    size: Size,
    channels: usize,
    samples: &[T],
    options: &ReadOptions,
) -> Result<Photo, Fault> {
    let mut collector = Collector::new(size, channels, options)?;
    collector.push(samples)?;
    collector.finish()
}

impl Photo {
    /// Takes an upright image from memory, with its colours. Transparent areas are masked.
    pub fn from_image(image: &DynamicImage) -> Result<Self, PhotoError> {
        let options = ReadOptions { max_pixels: u64::MAX, colour: true };
        Ok(from_image(image, &options)?)
    }
}

fn from_image(image: &DynamicImage, options: &ReadOptions) -> Result<Photo, Fault> {
    let size = options.admit(Size::new(image.width(), image.height()))?;
    let (channels, bytes) = (image.color().channel_count(), image.as_bytes());
    match image.color().bytes_per_pixel() / channels {
        1 => from_samples(size, channels.into(), bytes, options),
        2 => from_samples::<u16>(size, channels.into(), bytemuck::cast_slice(bytes), options),
        _ => from_samples::<f32>(size, channels.into(), bytemuck::cast_slice(bytes), options),
    }
}

/// A photo from a stream of rows of 8-bit or big-endian 16-bit samples, which `read` fills one by one.
pub(super) fn from_rows(
    size: Size,
    channels: usize,
    deep: bool,
    options: &ReadOptions,
    read: impl FnMut(&mut [u8]) -> Result<(), Fault>,
) -> Result<Photo, Fault> {
    fn run<T: Sample>(
        mut collector: Collector<T>,
        mut read: impl FnMut(&mut [u8]) -> Result<(), Fault>,
        to_native: impl Fn(T) -> T,
    ) -> Result<Photo, Fault> {
        let mut row = zeroed::<T>(Size::new(collector.size.width, 1), collector.channels)?;
        for _ in 0..collector.size.height {
            read(bytemuck::cast_slice_mut(&mut row))?;
            row.iter_mut().for_each(|sample| *sample = to_native(*sample));
            collector.push(&row)?;
        }
        collector.finish()
    }
    if deep {
        run(Collector::new(size, channels, options)?, read, u16::from_be)
    } else {
        run(Collector::new(size, channels, options)?, read, u8::from_be)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_simd_level_gives_rec_601_luma() {
        let row: Vec<u8> =
            (0..3 * 1001_u32).map(|index| (index.wrapping_mul(2_654_435_761) >> 24) as u8).collect();
        for (name, level) in crate::simd::levels() {
            let mut luma = vec![0; 1001];
            assert!(dispatch!(level, _ => to_luma::<u8, 3>(&row, &mut luma)));
            for (&luma, rgb) in luma.iter().zip(row.chunks(3)) {
                assert_eq!(luma, u8::luma(rgb[0], rgb[1], rgb[2]), "{name}");
                assert!(
                    (f32::from(luma) - f32::luma(rgb[0].into(), rgb[1].into(), rgb[2].into())).abs() < 1.0
                );
            }
        }
    }
}
