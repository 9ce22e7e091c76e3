//! What similarities, affine maps and homographies share: one 3 × 3 matrix, of which some entries are free.

use nalgebra::{Matrix3, SMatrix, SVector};

use super::conditioning::Conditioning;
use super::estimator::Relation;
use super::matrix::{Homography, lift};
use super::pair::{Pair, are_alike};
use crate::types::Point;

/// Columns that span the changes which keep a matrix of its kind, its entries counted row by row.
pub(super) type Freedom = SMatrix<f64, 8, 8>;

impl Relation for Homography {
    #[inline]
    fn misfit(&self, pair: &Pair) -> f64 {
        let (image, spread) = (self.0 * lift(pair.a), pair.covariance);
        let (x, y) = (image.x - pair.b.x * image.z, image.y - pair.b.y * image.z);
        (spread.y_axis.y * x * x - 2.0 * spread.x_axis.y * x * y + spread.x_axis.x * y * y)
            / (spread.determinant() * image.z * image.z)
    }

    #[inline]
    fn agrees_with_frame(&self, pair: &Pair) -> bool {
        are_alike(self.local_map(pair.a), pair.b_from_a)
    }
}

/// The map with 1 as its last entry, unless it is singular.
pub(super) fn normalised(matrix: Matrix3<f64>) -> Option<Homography> {
    let map = Homography(matrix / matrix[(2, 2)]);
    map.0.determinant().is_normal().then_some(map)
}

/// Clears what rounding leaves in the last row of an affine map.
pub(super) fn without_perspective(mut matrix: Matrix3<f64>) -> Option<Homography> {
    matrix[(2, 0)] = 0.0;
    matrix[(2, 1)] = 0.0;
    normalised(matrix)
}

/// Three points as the columns of a matrix.
pub(super) fn triangle(corners: [Point; 3]) -> Matrix3<f64> {
    Matrix3::from_columns(&corners.map(lift))
}

/// One step of Gauss–Newton on the weighted pairs, within what `free` allows.
pub(super) fn step(map: &Homography, pairs: &[(&Pair, f64)], free: Freedom) -> Option<Matrix3<f64>> {
    let in_a = Conditioning::of(pairs.iter().map(|(pair, _)| pair.a));
    let in_b = Conditioning::of(pairs.iter().map(|(pair, _)| pair.b));
    let mut matrix = in_b.matrix() * map.0 * in_a.inverse();
    matrix /= matrix[(2, 2)];

    let (mut normal, mut slope) = (SMatrix::<f64, 8, 8>::zeros(), SVector::<f64, 8>::zeros());
    for &(pair, weight) in pairs {
        let a = lift(in_a.apply(pair.a));
        let image = matrix * a;
        let (a, landed) = (a / image.z, Point::new(image.x, image.y) * image.z.recip());
        let across = SVector::from([a.x, a.y, a.z, 0.0, 0.0, 0.0, -a.x * landed.x, -a.y * landed.x]);
        let down = SVector::from([0.0, 0.0, 0.0, a.x, a.y, a.z, -a.x * landed.y, -a.y * landed.y]);
        let (miss, trust) = (in_b.apply(pair.b) - landed, pair.covariance.inverse() * weight);
        let trusted = [trust.x_axis, trust.y_axis].map(|axis| across * axis.x + down * axis.y);
        for (column, sums) in normal.data.0.iter_mut().enumerate() {
            for (row, sum) in sums.iter_mut().enumerate() {
                *sum += trusted[0][row] * across[column] + trusted[1][row] * down[column];
            }
        }
        slope += trusted[0] * miss.x + trusted[1] * miss.y;
    }

    // The small ridge leaves alone what the kind of model, or the pairs, do not determine.
    let ridge = SMatrix::<f64, 8, 8>::identity() * (normal.trace() * 1e-13);
    let change = free * (free.transpose() * normal * free + ridge).cholesky()?.solve(&free.tr_mul(&slope));
    matrix += Matrix3::from_row_iterator(change.iter().copied().chain([0.0]));
    Some(in_b.inverse() * matrix * in_a.matrix())
}
