//! The two sets: exact distances one at a time, and close estimates of all of them.
//!
//! For the estimates each vector is centred, scaled to one length and rounded to 16 bits. Their products are whole
//! numbers, the same on every processor, and come twice as fast as those of `f32`.

use std::sync::OnceLock;

use fearless_simd::dispatch;
use rayon::prelude::*;

use super::options::{MAX_VALUE, VectorsError};
use super::products::{self, LANES, Lanes, TILE_COLUMNS, TILE_ROWS, Tile};
use crate::simd::level;
use crate::types::Side;
use crate::types::median;

/// The length of a rounded vector. Its values fit 16 bits, and its products 32.
const LENGTH: f64 = 32_000.0;
const MAX_DIMENSION: usize = 1 << 28;
/// The centre is the median of at most this many vectors of each set.
const CENTRE_SAMPLE: usize = 32;
/// Products are kept between scans when they are dear, from this dimension up, and when they are few.
const KEPT_FROM_DIMENSION: usize = 128;
const MAX_KEPT_BYTES: usize = 256 << 20;

pub(super) struct Space<'a> {
    pub dimension: usize,
    /// The squared length of each centred vector of A and of B.
    pub norms: [Vec<f64>; 2],
    /// What one unit of each rounded vector stands for.
    pub steps: [Vec<f64>; 2],
    /// An estimate is wrong by at most this share of the sum of its two norms.
    pub error: f64,
    exact: Box<dyn Fn(usize, usize) -> f64 + Sync + 'a>,
    /// A by tiles of rows, and B by tiles of columns.
    rounded_rows: Vec<Vec<[i16; 2]>>,
    rounded_columns: Vec<Vec<Lanes>>,
    kept: Vec<OnceLock<Box<Tile>>>,
}

impl<'a> Space<'a> {
    pub fn new<T: Copy + Into<f64> + Sync>(
        a: &'a [T],
        b: &'a [T],
        dimension: usize,
    ) -> Result<Self, VectorsError> {
        if !(1..=MAX_DIMENSION).contains(&dimension) || a.len().max(b.len()) / dimension >= u32::MAX as usize
        {
            return Err(VectorsError::Shape);
        }
        let centre = centre([a, b], dimension);
        let (rounded_rows, norms_a) = round(a, &centre, TILE_ROWS, Side::A, |rounded| rounded)?;
        let (rounded_columns, norms_b) =
            round(b, &centre, TILE_COLUMNS, Side::B, |rounded| products::interleave(&rounded))?;
        let norms = [norms_a, norms_b];
        let steps = norms.each_ref().map(|norms| norms.iter().map(|norm| norm.sqrt() / LENGTH).collect());
        // Rounding moves a vector by this share of its length at most. The last term is for `f32` in the scan.
        let moved = (dimension as f64).sqrt() / 2.0 / LENGTH;
        let error = moved * (2.0 + moved) + 2e-6;
        let tiles = rounded_rows.len().saturating_mul(rounded_columns.len());
        let keep = dimension >= KEPT_FROM_DIMENSION && tiles <= MAX_KEPT_BYTES / size_of::<Tile>();
        let kept = (0..if keep { tiles } else { 0 }).map(|_| OnceLock::new()).collect();
        let exact = Box::new(move |row: usize, column: usize| {
            let (a, b) = (&a[row * dimension..][..dimension], &b[column * dimension..][..dimension]);
            dispatch!(level(), _simd => sum_of_squared_differences(a, b))
        });
        Ok(Self { dimension, norms, steps, error, exact, rounded_rows, rounded_columns, kept })
    }

    pub fn rows(&self) -> usize {
        self.norms[0].len()
    }

    pub fn columns(&self) -> usize {
        self.norms[1].len()
    }

    pub fn squared_distance(&self, row: u32, column: u32) -> f64 {
        (self.exact)(row as usize, column as usize)
    }

    /// The products of one tile of rows with one of columns, in `scratch` unless they are kept.
    pub fn products<'s>(&'s self, row_tile: usize, column_tile: usize, scratch: &'s mut Tile) -> &'s Tile {
        let multiply = |tile: &mut Tile| {
            products::multiply(&self.rounded_rows[row_tile], &self.rounded_columns[column_tile], tile);
        };
        match self.kept.get(row_tile * self.rounded_columns.len() + column_tile) {
            Some(kept) => kept.get_or_init(|| {
                multiply(scratch);
                Box::new(*scratch)
            }),
            None => {
                multiply(scratch);
                scratch
            }
        }
    }
}

/// A point amid the vectors. Any would give the same distances, but a near one gives closer estimates.
fn centre<T: Copy + Into<f64> + Sync>(sets: [&[T]; 2], dimension: usize) -> Vec<f64> {
    let spread =
        |set| <[T]>::chunks(set, dimension).step_by((<[T]>::len(set) / dimension).div_ceil(CENTRE_SAMPLE));
    let sample: Vec<&[T]> = sets.into_iter().flat_map(spread).collect();
    let middle = |axis: usize| {
        let values = sample.iter().map(|vector| vector[axis].into());
        median(values.filter(|value: &f64| value.abs() <= MAX_VALUE)).unwrap_or(0.0)
    };
    (0..dimension).into_par_iter().with_min_len(256).map(middle).collect()
}

/// Rounds a set tile by tile, padded with zeros, and gives the tiles as `lay_out` leaves them and the norms.
fn round<T: Copy + Into<f64> + Sync, Laid: Send>(
    set: &[T],
    centre: &[f64],
    tile_size: usize,
    side: Side,
    lay_out: impl Fn(Vec<[i16; 2]>) -> Laid + Sync,
) -> Result<(Vec<Laid>, Vec<f64>), VectorsError> {
    let (dimension, pairs) = (centre.len(), centre.len().div_ceil(2));
    let mut norms = vec![0.0; set.len() / dimension];
    let round_tile = |(vectors, norms): (&[T], &mut [f64])| {
        let mut rounded = vec![[0; 2]; tile_size * pairs];
        for ((vector, norm), rounded) in vectors.chunks(dimension).zip(norms).zip(rounded.chunks_mut(pairs)) {
            *norm = dispatch!(level(), _simd => round_vector(vector, centre, rounded.as_flattened_mut()));
        }
        lay_out(rounded)
    };
    let tiles =
        set.par_chunks(tile_size * dimension).zip(norms.par_chunks_mut(tile_size)).map(round_tile).collect();
    let is_bad = |row: &usize| {
        !(0.0..MAX_VALUE).contains(&norms[*row])
            && set[row * dimension..][..dimension]
                .iter()
                .any(|&value| !(0.0..=MAX_VALUE).contains(&value.into().abs()))
    };
    match (0..norms.len()).find(is_bad) {
        Some(row) => Err(VectorsError::Value { side, row }),
        None => Ok((tiles, norms)),
    }
}

/// Returns the squared length of the centred vector.
#[inline(always)]
fn round_vector<T: Copy + Into<f64>>(vector: &[T], centre: &[f64], rounded: &mut [i16]) -> f64 {
    // Adding this leaves the nearest whole number in the low bits, which vectorises where a cast does not.
    const SHIFT: f64 = (3u64 << 51) as f64;
    let norm = sum_of_squared_differences(vector, centre);
    let scale = if norm > 0.0 { LENGTH / norm.sqrt() } else { 0.0 };
    for ((rounded, &value), centre) in rounded.iter_mut().zip(vector).zip(centre) {
        *rounded = ((value.into() - centre) * scale + SHIFT).to_bits() as i16;
    }
    norm
}

/// The order of the additions is fixed, so every width of vector instructions gives the same bits.
#[inline(always)]
fn sum_of_squared_differences<A: Copy + Into<f64>, B: Copy + Into<f64>>(a: &[A], b: &[B]) -> f64 {
    let square = |a: A, b: B| (a.into() - b.into()) * (a.into() - b.into());
    let ((a, rest_a), (b, rest_b)) = (a.as_chunks::<LANES>(), b.as_chunks::<LANES>());
    let mut sums = [0.0; LANES];
    for (a, b) in a.iter().zip(b) {
        for lane in 0..LANES {
            sums[lane] += square(a[lane], b[lane]);
        }
    }
    let whole = if a.is_empty() { 0.0 } else { sums.iter().sum() };
    rest_a.iter().zip(rest_b).fold(whole, |sum, (&a, &b)| sum + square(a, b))
}
