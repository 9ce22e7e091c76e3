//! Chooses the blobs to keep: strong ones, but from all over the photo.

use super::detector::Blob;
use crate::types::{Grid, Point, bounds};

const CELLS: f64 = 64.0;

/// At most `count` of the blobs, best first.
pub(super) fn strongest_spread(blobs: Vec<Blob>, count: usize) -> Vec<Blob> {
    let (low, high) = bounds(blobs.iter().map(|blob| blob.position));
    let extent = high - low + Point::new(1.0, 1.0);
    let mut taken: Grid<f32> = Grid::around([low, high], (extent.x * extent.y / CELLS).sqrt());
    // Larger blobs survive more blur and zoom, so they get a head start.
    let merit = |blob: &Blob| blob.strength * (blob.frame.scale() as f32).sqrt().sqrt();
    let mut ranked: Vec<(f32, usize)> = blobs.iter().map(merit).zip(0..).collect();
    let best_first = |ranked: &mut [(f32, usize)]| {
        ranked.sort_unstable_by_key(|&(merit, index)| u64::from(!merit.to_bits()) << 32 | index as u64);
    };
    best_first(&mut ranked);
    let fair_share = count as f32 / CELLS as f32;
    for (merit, index) in &mut ranked {
        let taken = taken.at_mut(blobs[*index].position);
        *merit /= 1.0 + *taken / fair_share;
        *taken += 1.0;
    }
    best_first(&mut ranked);
    ranked.iter().take(count).map(|&(_, index)| blobs[index]).collect()
}
