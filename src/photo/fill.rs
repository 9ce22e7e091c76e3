//! Fills holes smoothly from their surroundings, so that their outlines are no detail.

use rayon::prelude::*;

use super::plane::{Level, Plane};

/// The fill is worked out on at most about this many blocks.
const BLOCKS: f64 = 1e6;

/// The mean of the known pixels in each block, and whether it has any.
struct Means {
    width: usize,
    values: Vec<Option<f32>>,
}

impl Means {
    fn of(width: usize, height: usize, block: usize, known: impl Fn(usize) -> Option<f32> + Sync) -> Self {
        let columns = width.div_ceil(block);
        let mean = |index: usize| {
            let span = |at: usize, end: usize| at * block..((at + 1) * block).min(end);
            let pixels = span(index / columns, height)
                .flat_map(|y| span(index % columns, width).map(move |x| y * width + x));
            let (sum, count) =
                pixels.filter_map(&known).fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
            (count > 0.0).then(|| sum / count)
        };
        let blocks = (0..columns * height.div_ceil(block)).into_par_iter().with_min_len(4096);
        Self { width: columns, values: blocks.map(mean).collect() }
    }

    fn height(&self) -> usize {
        self.values.len() / self.width
    }

    /// Gives each empty block the value that coarser blocks have there.
    fn completed(mut self) -> Self {
        if self.values.len() > 1 && self.values.contains(&None) {
            let coarser = Self::of(self.width, self.height(), 2, |index| self.values[index]).completed();
            for (index, value) in self.values.iter_mut().enumerate().filter(|one| one.1.is_none()) {
                *value = Some(coarser.at(index % self.width, index / self.width, 2));
            }
        }
        self
    }

    /// Interpolates at a pixel of the image whose blocks these are.
    fn at(&self, x: usize, y: usize, block: usize) -> f32 {
        let between = |pixel: usize, count: usize| {
            let at = ((pixel as f32 + 0.5) / block as f32 - 0.5).clamp(0.0, (count - 1) as f32);
            (at as usize, (at as usize + 1).min(count - 1), at.fract())
        };
        let ((left, right, across), (top, bottom, down)) =
            (between(x, self.width), between(y, self.height()));
        let value = |x: usize, y: usize| self.values[y * self.width + x].unwrap_or(0.0);
        let row = |y: usize| value(left, y) + (value(right, y) - value(left, y)) * across;
        row(top) + (row(bottom) - row(top)) * down
    }
}

/// The plane with new values wherever `kept` is 0.
pub(super) fn filled<T: Level>(plane: &Plane<T>, kept: &[u8]) -> Plane<T> {
    let (size, values) = (plane.size(), plane.values());
    let (width, block) = (size.width as usize, ((size.area() / BLOCKS).sqrt().ceil() as usize).max(2));
    let known = |index: usize| (kept[index] > 0).then(|| f32::from(values[index].into()));
    let means = Means::of(width, size.height as usize, block, known).completed();
    let mut values = values.to_vec();
    values.par_chunks_mut(width).zip(kept.par_chunks(width)).enumerate().for_each(|(y, (row, kept))| {
        for (x, value) in row.iter_mut().enumerate().filter(|&(x, _)| kept[x] == 0) {
            *value = T::nearest(means.at(x, y, block));
        }
    });
    Plane::new(size, values)
}
