//! One number for each point of a lattice.

/// Values row by row.
#[derive(Clone, Debug)]
pub(super) struct Field {
    pub width: usize,
    pub values: Vec<f32>,
}

impl Field {
    pub fn height(&self) -> usize {
        self.values.len() / self.width
    }

    pub fn sum(&self) -> f32 {
        self.values.chunks(self.width).map(|row| row.iter().sum::<f32>()).sum()
    }

    pub fn map(&self, value: impl Fn(f32) -> f32) -> Self {
        Self { width: self.width, values: self.values.iter().map(|&one| value(one)).collect() }
    }

    pub fn zip(&self, other: &Self, value: impl Fn(f32, f32) -> f32) -> Self {
        let values = self.values.iter().zip(&other.values).map(|(&one, &other)| value(one, other));
        Self { width: self.width, values: values.collect() }
    }

    /// 1 where the value is above `limit`, and 0 elsewhere.
    pub fn above(&self, limit: f32) -> Self {
        self.map(|value| f32::from(value > limit))
    }

    /// The mean over the square within `reach` of each point, with zeros beyond the edge.
    pub fn mean(&self, reach: usize) -> Self {
        let (width, height, share) = (self.width, self.height(), ((2 * reach + 1).pow(2) as f32).recip());
        let row = |y: usize| &self.values[y * width..][..width];
        let (mut columns, mut values) = (vec![0.0; width + 2 * reach], vec![0.0; self.values.len()]);
        for (y, out) in values.chunks_mut(width).enumerate() {
            columns.fill(0.0);
            for y in y.saturating_sub(reach)..(y + reach + 1).min(height) {
                columns[reach..].iter_mut().zip(row(y)).for_each(|(sum, value)| *sum += value * share);
            }
            for left in 0..=2 * reach {
                out.iter_mut().zip(&columns[left..]).for_each(|(sum, value)| *sum += value);
            }
        }
        Self { width, values }
    }

    /// 1 within `reach` of any value that is not 0.
    pub fn dilated(&self, reach: usize) -> Self {
        self.mean(reach).above(0.0)
    }

    /// 1 where all values within `reach` are 1.
    pub fn eroded(&self, reach: usize) -> Self {
        self.mean(reach).above(0.999)
    }

    /// The sum of the products with `other`, moved right and down.
    pub fn dot(&self, other: &Self, (right, down): (isize, isize)) -> f32 {
        let (own, other) = match usize::try_from(down * self.width as isize + right) {
            Ok(offset) => (self.values.get(offset..), Some(&other.values[..])),
            Err(_) => (
                Some(&self.values[..]),
                other.values.get((down * self.width as isize + right).unsigned_abs()..),
            ),
        };
        let mut sums = [0.0; 16];
        for (own, other) in
            own.unwrap_or_default().chunks_exact(16).zip(other.unwrap_or_default().chunks_exact(16))
        {
            (0..16).for_each(|lane| sums[lane] += own[lane] * other[lane]);
        }
        sums.iter().sum()
    }
}
