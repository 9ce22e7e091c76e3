//! What a sensor adds to a photo: hot pixels and scan gaps, which would match each other, and noise.

use std::collections::HashSet;

use fearless_simd::dispatch;
use rayon::prelude::*;

use super::plane::{Level, Plane};
use crate::simd::level;
use crate::types::median;

/// A hot pixel is brighter than all its neighbours by this many of 256 grey levels.
const HOT: u16 = 20;
/// It is also brighter by this multiple of the difference among them.
const STANDS_OUT: u16 = 2;
/// Fewer hot pixels than this cannot pass for a match. One row in so many is searched first.
const FEWEST_HOT: usize = 24;
const PROBED: usize = 8;
/// Black counts as missing data if it is this many times as common as the next 16 grey levels together.
const BLACK_APART: usize = 20;
/// The rest must have this many grey levels, as drawings and print do not.
const TONES: usize = 32;
/// The grey levels are counted on about this many pixels.
const SAMPLE: usize = 20_000;

/// The plane with each hot pixel as bright as its brightest neighbour, if it has enough of them to matter.
pub(super) fn without_hot_pixels<T: Level>(plane: &Plane<T>) -> Option<Plane<T>> {
    let (width, values) = (plane.size().width as usize, plane.values());
    (width >= 3).then_some(())?;
    let least = T::nearest(f32::from(HOT * T::GREY_LEVEL));
    let of_row = |y: usize| {
        let [above, row, below] = [y - 1, y, y + 1].map(|y| &values[y * width..][..width]);
        let mut suspects = vec![0u8; width - 2];
        dispatch!(level(), _simd => {
            let around = row.iter().zip(&row[2..]).zip(above[1..].iter().zip(&below[1..]));
            for ((suspect, &value), ((&left, &right), (&up, &down))) in suspects.iter_mut().zip(&row[1..]).zip(around) {
                *suspect = u8::from(value.excess(left.max(right).max(up.max(down))) >= least);
            }
        });
        let is_hot = |x: usize| {
            let ring =
                above[x - 1..=x + 1].iter().chain(&below[x - 1..=x + 1]).chain([&row[x - 1], &row[x + 1]]);
            let (darkest, brightest) = (*ring.clone().min()?, *ring.max()?);
            let excess = row[x].excess(brightest);
            (excess >= least && excess.into() / STANDS_OUT > brightest.excess(darkest).into())
                .then_some((y * width + x, brightest))
        };
        let blocks = suspects
            .chunks(32)
            .enumerate()
            .filter(|(_, block)| block.iter().fold(0, |any, one| any | one) > 0);
        blocks
            .flat_map(|(index, block)| {
                (0..block.len()).filter(|&x| block[x] > 0).map(move |x| 32 * index + x + 1)
            })
            .filter_map(is_hot)
            .collect::<Vec<_>>()
    };
    // Most photos have none, which a few rows show.
    let rows = 1..(plane.size().height as usize).saturating_sub(1);
    (rows.clone().step_by(PROBED).map(|y| of_row(y).len()).sum::<usize>() >= FEWEST_HOT / PROBED)
        .then_some(())?;
    let hot: Vec<(usize, T)> = rows.into_par_iter().with_min_len(256).flat_map_iter(of_row).collect();
    (hot.len() >= FEWEST_HOT).then(|| {
        let mut values = values.to_vec();
        hot.into_iter().for_each(|(index, value)| values[index] = value);
        Plane::new(plane.size(), values)
    })
}

/// 0 for each pixel of the scan gaps and collars, and 255 elsewhere. They are pure black, reach the edge, and
/// have none of the dark greys that a lens leaves around a shadow.
pub(super) fn outside_gaps<T: Level>(plane: &Plane<T>) -> Option<Vec<u8>> {
    let (width, values) = (plane.size().width as usize, plane.values());
    let sample = || values.iter().step_by((values.len() / SAMPLE) | 1).map(|&value| value.into());
    let black = sample().filter(|&value| value == 0).count();
    let dark = sample().filter(|value| (1..=16 * T::GREY_LEVEL).contains(value)).count();
    (black > BLACK_APART * (dark + 5)).then_some(())?;
    (sample().map(|value| value / T::GREY_LEVEL).collect::<HashSet<u16>>().len() >= TONES).then_some(())?;

    let mut kept = vec![u8::MAX; values.len()];
    let sides = (0..values.len()).step_by(width).flat_map(|start| [start, start + width - 1]);
    let mut open: Vec<usize> = (0..width).chain(values.len() - width..values.len()).chain(sides).collect();
    while let Some(index) = open.pop() {
        let is_open = |index: usize, kept: &[u8]| kept[index] > 0 && values[index].into() == 0;
        if !is_open(index, &kept) {
            continue;
        }
        let row = index - index % width..index - index % width + width;
        let start = (row.start..index).rev().take_while(|&at| is_open(at, &kept)).last().unwrap_or(index);
        let end = (index..row.end).find(|&at| !is_open(at, &kept)).unwrap_or(row.end);
        kept[start..end].fill(0);
        for first in [start.checked_sub(width), Some(start + width).filter(|&at| at < values.len())]
            .into_iter()
            .flatten()
        {
            let starts_a_run = |&at: &usize| is_open(at, &kept) && (at == first || !is_open(at - 1, &kept));
            open.extend((first..first + end - start).filter(starts_a_run));
        }
    }
    kept.contains(&0).then_some(kept)
}

/// The standard deviation of the noise in grey levels, by Immerkær's filter, which is blind to ramps and to
/// straight edges along the axes.
pub(super) fn noise<T: Level>(plane: &Plane<T>) -> f64 {
    let (width, values) = (plane.size().width as usize, plane.values());
    let bend = |at: usize| {
        [1.0, -2.0, 1.0]
            .into_iter()
            .zip(&values[at..])
            .map(|(weight, &value)| weight * f64::from(value.into()))
            .sum::<f64>()
    };
    let starts = (0..values.len().saturating_sub(2 * width + 2)).step_by((5 * values.len() / SAMPLE) | 1);
    let responses = starts.map(|at| (bend(at) - 2.0 * bend(at + width) + bend(at + 2 * width)).abs());
    // Where a photo is clipped, it has no noise to show.
    median(responses.filter(|&response| response > 0.0)).unwrap_or(0.0)
        / (6.0 * 0.6745 * f64::from(T::GREY_LEVEL))
}
