//! One channel of pixels, and the ways to turn, cut and resize it.

use std::fmt;
use std::ops::Sub;
use std::sync::Arc;

use bytemuck::Pod;
use fast_image_resize::images::{TypedImage, TypedImageRef};
use fast_image_resize::{FilterType, PixelTrait, ResizeAlg, ResizeOptions, Resizer, pixels};
use rayon::prelude::*;

use super::error::Fault;
use super::orientation::Orientation;
use crate::types::{Point, Size};

/// The side of the squares in which a plane is transposed.
const BLOCK: usize = 16;
/// The columns that are transposed together: a cache line's worth.
const BAND: usize = 4 * BLOCK;

/// A buffer of zeros whose pages cost nothing until they are written.
pub(super) fn zeroed<T: Pod>(size: Size, channels: usize) -> Result<Vec<T>, Fault> {
    let count = (size.width as usize).saturating_mul(size.height as usize).saturating_mul(channels);
    bytemuck::try_zeroed_vec(count).map_err(|()| Fault::OutOfMemory)
}

/// A value that a plane can hold.
pub(super) trait Level: Pod + Ord + Into<u16> + Sub<Output = Self> + Send + Sync {
    /// The same value as the resizer knows it.
    type Resizable: PixelTrait;
    /// What one of 256 grey levels is worth.
    const GREY_LEVEL: u16;

    fn nearest(value: f32) -> Self;

    /// By how much this is brighter than `other`, if at all.
    #[inline(always)]
    fn excess(self, other: Self) -> Self {
        self.max(other) - other
    }
}

impl Level for u8 {
    type Resizable = pixels::U8;
    const GREY_LEVEL: u16 = 1;

    fn nearest(value: f32) -> Self {
        (value + 0.5) as Self
    }
}

impl Level for u16 {
    type Resizable = pixels::U16;
    const GREY_LEVEL: u16 = 256;

    fn nearest(value: f32) -> Self {
        (value + 0.5) as Self
    }
}

/// Values row by row, never empty. Clones share them.
#[derive(Clone)]
pub(super) struct Plane<T> {
    size: Size,
    values: Arc<Vec<T>>,
}

impl<T> fmt::Debug for Plane<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Plane({} × {})", self.size.width, self.size.height)
    }
}

impl<T: Level> Plane<T> {
    pub fn new(size: Size, values: Vec<T>) -> Self {
        debug_assert_eq!(values.len() as f64, size.area());
        Self { size, values: Arc::new(values) }
    }

    pub fn size(&self) -> Size {
        self.size
    }

    pub fn values(&self) -> &[T] {
        &self.values
    }

    /// The value of the pixel nearest to the point.
    #[inline]
    pub fn nearest(&self, point: Point) -> T {
        let x = ((point.x + 0.5) as u32).min(self.size.width - 1);
        let y = ((point.y + 0.5) as u32).min(self.size.height - 1);
        self.values[y as usize * self.size.width as usize + x as usize]
    }

    pub fn cropped(&self, left: u32, top: u32, size: Size) -> Self {
        let (left, top) = (left.min(self.size.width - 1), top.min(self.size.height - 1));
        let size = Size::new(
            size.width.clamp(1, self.size.width - left),
            size.height.clamp(1, self.size.height - top),
        );
        let mut values = Vec::with_capacity(size.area() as usize);
        for row in
            self.values.chunks_exact(self.size.width as usize).skip(top as usize).take(size.height as usize)
        {
            values.extend_from_slice(&row[left as usize..][..size.width as usize]);
        }
        Self::new(size, values)
    }

    pub fn resized(&self, size: Size) -> Self {
        let size = size.scaled(1.0);
        if size == self.size {
            return self.clone();
        }
        // A triangle has half the taps of a cubic, and blurs too much only near the original size.
        let shrinks_much = size.long_side() <= self.size.long_side() / 2;
        let filter = if shrinks_much { FilterType::Bilinear } else { FilterType::CatmullRom };
        let options = ResizeOptions::new().resize_alg(ResizeAlg::Convolution(filter));
        let mut values = vec![T::zeroed(); size.area() as usize];
        let (from, to) = (bytemuck::cast_slice(&self.values), bytemuck::cast_slice_mut(&mut values));
        let from = TypedImageRef::<T::Resizable>::from_buffer(self.size.width, self.size.height, from)
            .expect("a plane has its size");
        let mut to = TypedImage::from_buffer(size.width, size.height, to).expect("a plane has its size");
        Resizer::new().resize_typed(&from, &mut to, &options).expect("neither plane is empty");
        Self::new(size, values)
    }

    /// The upright plane of a raster that is stored in the given orientation.
    pub fn upright(self, orientation: Orientation) -> Self {
        let (size, steps) = (orientation.stored_size(self.size), orientation.stored_from_upright());
        let (right, down) = (steps.x_axis, steps.y_axis);
        let (mirrored, flipped) = (right.x + right.y < 0.0, down.x + down.y < 0.0);
        let mut values = match right.x == 0.0 {
            true => transposed(&self.values, size.height as usize),
            false => Arc::unwrap_or_clone(self.values),
        };
        if flipped {
            values.reverse();
        }
        if mirrored != flipped {
            values.chunks_exact_mut(size.width as usize).for_each(<[T]>::reverse);
        }
        Self::new(size, values)
    }
}

/// The columns of `values`, whose rows have the given width, as rows.
fn transposed<T: Level>(values: &[T], width: usize) -> Vec<T> {
    let (height, mut columns) = (values.len() / width, vec![T::zeroed(); values.len()]);
    columns.par_chunks_mut(height * BAND).enumerate().for_each(|(band, columns)| {
        for top in (0..height).step_by(BLOCK) {
            for (block, columns) in columns.chunks_mut(height * BLOCK).enumerate() {
                let from = &values[top * width + band * BAND + block * BLOCK..];
                if top + BLOCK <= height && columns.len() == height * BLOCK {
                    transpose_block(from, width, &mut columns[top..], height);
                    continue;
                }
                for (x, column) in columns.chunks_mut(height).enumerate() {
                    let from = from[x..].iter().step_by(width).take(BLOCK);
                    column[top..].iter_mut().zip(from).for_each(|(to, &from)| *to = from);
                }
            }
        }
    });
    columns
}

/// Interleaving the block's two halves four times transposes it, and compiles to vector shuffles.
fn transpose_block<T: Level>(from: &[T], from_stride: usize, to: &mut [T], to_stride: usize) {
    let mut block = [[T::zeroed(); BLOCK]; BLOCK];
    (0..BLOCK).for_each(|y| block[y].copy_from_slice(&from[y * from_stride..][..BLOCK]));
    for _ in 0..BLOCK.ilog2() {
        let before = block;
        let (upper, lower) = before.as_flattened().split_at(BLOCK * BLOCK / 2);
        let pairs = block.as_flattened_mut().as_chunks_mut().0.iter_mut();
        pairs.zip(upper.iter().zip(lower)).for_each(|(pair, (&upper, &lower))| *pair = [upper, lower]);
    }
    (0..BLOCK).for_each(|x| to[x * to_stride..][..BLOCK].copy_from_slice(&block[x]));
}
