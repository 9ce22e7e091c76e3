//! Square cells over a rectangle, each with a value.

use super::{Point, Size, bounds};

/// However small the cells are asked to be, a side has no more than this many.
const MOST_CELLS: f64 = 1024.0;

/// A point outside the rectangle counts as in the nearest cell.
#[derive(Clone, Debug)]
pub(crate) struct Grid<T> {
    origin: Point,
    per_pixel: f64,
    columns: usize,
    rows: usize,
    cells: Vec<T>,
}

impl<T: Clone + Default> Grid<T> {
    /// Cells of `side` pixels over the box around the points.
    pub fn around(points: impl IntoIterator<Item = Point>, side: f64) -> Self {
        let (low, high) = bounds(points);
        let extent = high - low;
        let per_pixel = side.max(extent.x.max(extent.y) / MOST_CELLS).recip();
        let [columns, rows] =
            [extent.x, extent.y].map(|length| ((length * per_pixel) as usize).min(MOST_CELLS as usize) + 1);
        Self { origin: low, per_pixel, columns, rows, cells: vec![T::default(); columns * rows] }
    }

    /// Cells of `side` pixels over an image.
    pub fn over(size: Size, side: f64) -> Self {
        Self::around(size.corners(), side)
    }
}

impl<T> Grid<T> {
    fn column_and_row(&self, point: Point) -> (usize, usize) {
        let at = (point - self.origin) * self.per_pixel;
        ((at.x as usize).min(self.columns - 1), (at.y as usize).min(self.rows - 1))
    }

    pub fn at(&self, point: Point) -> &T {
        let (column, row) = self.column_and_row(point);
        &self.cells[row * self.columns + column]
    }

    pub fn at_mut(&mut self, point: Point) -> &mut T {
        let (column, row) = self.column_and_row(point);
        &mut self.cells[row * self.columns + column]
    }

    /// The point's cell and the eight around it.
    pub fn near(&self, point: Point) -> impl Iterator<Item = &T> {
        let (column, row) = self.column_and_row(point);
        let (left, right) = (column.saturating_sub(1), (column + 2).min(self.columns));
        (row.saturating_sub(1)..(row + 2).min(self.rows))
            .flat_map(move |row| &self.cells[row * self.columns..][left..right])
    }

    /// The same cells with other values.
    pub fn map<U>(self, value: impl FnMut(T) -> U) -> Grid<U> {
        let Self { origin, per_pixel, columns, rows, cells } = self;
        Grid { origin, per_pixel, columns, rows, cells: cells.into_iter().map(value).collect() }
    }
}

impl Grid<bool> {
    /// Marks the point's cell, and says whether it was empty.
    pub fn occupy(&mut self, point: Point) -> bool {
        !std::mem::replace(self.at_mut(point), true)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn points_share_a_cell_or_not_and_strays_go_to_the_nearest() {
        let mut grid = Grid::over(Size::new(100, 50), 10.0);
        assert!(grid.occupy(Point::new(11.0, 11.0)) && !grid.occupy(Point::new(19.0, 19.0)));
        assert!(grid.occupy(Point::new(99.0, 0.0)) && !grid.occupy(Point::new(1e9, f64::NAN)));
        assert_eq!(grid.near(Point::new(0.0, 0.0)).filter(|&&cell| cell).count(), 1);
        assert!(Grid::around([], 0.0).occupy(Point::default()));
    }
}
