//! The fundamental matrix of two views of a rigid scene.

use nalgebra::{Matrix3, SMatrix, SVector, Vector3};

use super::conditioning::Conditioning;
use super::estimator::{Estimator, Relation};
use super::matrix::{Fundamental, Homography, lift};
use super::pair::{ALIKE_COSINE, ALIKE_SCALE, Pair};
use crate::types::Point;

impl Relation for Fundamental {
    #[inline]
    fn misfit(&self, pair: &Pair) -> f64 {
        let line = self.0 * lift(pair.a);
        let normal = Point::new(line.x, line.y);
        line.dot(&lift(pair.b)).powi(2) / normal.dot(pair.covariance * normal)
    }

    /// A step across the epipolar line in A must be the matching step across the line in B.
    #[inline]
    fn agrees_with_frame(&self, pair: &Pair) -> bool {
        let ([p, q, _], [s, t, _]) = (self.line_in_b(pair.a), self.line_in_a(pair.b));
        let (expected, found) = (Point::new(p, q), pair.b_from_a.inverse().transposed() * Point::new(-s, -t));
        // Lengths and angles are measured in the keypoint's own frame, which its covariance follows.
        let product = |one: Point, other: Point| one.dot(pair.covariance * other);
        let (of_expected, of_found) = (product(expected, expected), product(found, found));
        product(expected, found) > ALIKE_COSINE * (of_expected * of_found).sqrt()
            && (ALIKE_SCALE.powi(-2)..ALIKE_SCALE.powi(2)).contains(&(of_expected / of_found))
    }
}

pub(super) struct Epipolar;

impl Estimator for Epipolar {
    type Relation = Fundamental;
    const SAMPLE_SIZE: usize = 7;

    /// The matrices, at most three, that seven pairs allow.
    fn solve(sample: &[Pair]) -> impl IntoIterator<Item = Fundamental> {
        let in_a = Conditioning::of(sample.iter().map(|pair| pair.a));
        let in_b = Conditioning::of(sample.iter().map(|pair| pair.b));
        // Two arbitrary further equations pick two independent solutions out of the pencil.
        let mut equations =
            SMatrix::<f64, 9, 9>::from_fn(|row, column| ((row * row * column + 3) % 11) as f64 - 5.0);
        for (mut row, pair) in equations.row_iter_mut().zip(sample) {
            row.copy_from_slice((lift(in_b.apply(pair.b)) * lift(in_a.apply(pair.a)).transpose()).as_slice());
        }
        let picks = SMatrix::<f64, 9, 2>::from_fn(|row, column| f64::from(row == 7 + column));
        let Some(pencil) = equations.lu().solve(&picks) else { return Vec::new() };
        let [first, second] = pencil.data.0.map(|entries| Matrix3::from_column_slice(&entries).normalize());
        let (constant, cubic) = (first.determinant(), second.determinant());
        let (plus, minus) = ((first + second).determinant(), (first - second).determinant());
        let (square, linear) = ((plus + minus) / 2.0 - constant, (plus - minus) / 2.0 - cubic);
        cubic_roots(square / cubic, linear / cubic, constant / cubic)
            .filter_map(|root| unit(in_b.matrix().transpose() * (first + second * root) * in_a.matrix()))
            .collect()
    }

    /// One step of Gauss–Newton on the weighted pairs, which keeps the rank at 2.
    fn step(geometry: &Fundamental, pairs: &[(&Pair, f64)]) -> Option<Fundamental> {
        let in_a = Conditioning::of(pairs.iter().map(|(pair, _)| pair.a));
        let in_b = Conditioning::of(pairs.iter().map(|(pair, _)| pair.b));
        let matrix = (in_b.inverse().transpose() * geometry.0 * in_a.inverse()).normalize();

        let (mut normal, mut slope) = (SMatrix::<f64, 9, 9>::zeros(), SVector::<f64, 9>::zeros());
        for &(pair, weight) in pairs {
            let (a, b) = (lift(in_a.apply(pair.a)), lift(in_b.apply(pair.b)));
            let line = matrix * a;
            let spread = pair.covariance * Point::new(line.x, line.y);
            let (miss, variance) = (line.dot(&b), spread.dot(Point::new(line.x, line.y)));
            let on_line = b - Vector3::new(spread.x, spread.y, 0.0) * (miss / variance);
            let gradient = flat(&(on_line * a.transpose()));
            let trusted = gradient * (weight / variance);
            for (sums, along) in normal.data.0.iter_mut().zip(&gradient) {
                sums.iter_mut().zip(&trusted).for_each(|(sum, trusted)| *sum += trusted * along);
            }
            slope -= trusted * miss;
        }

        // The step is at right angles to the matrix and to the gradient of its determinant.
        let (along, toward_full_rank) = (flat(&matrix), flat(&cofactors(&matrix)).normalize());
        let free =
            SMatrix::identity() - along * along.transpose() - toward_full_rank * toward_full_rank.transpose();
        let ridge = SMatrix::<f64, 9, 9>::identity() * (normal.trace() * 1e-12);
        let change = free * (free * normal * free + ridge).cholesky()?.solve(&(free * slope));
        let mut matrix = matrix + Matrix3::from_column_slice(change.as_slice());
        for _ in 0..4 {
            let cofactors = cofactors(&matrix);
            matrix -= cofactors * (matrix.determinant() / cofactors.norm_squared());
        }
        unit(in_b.matrix().transpose() * matrix * in_a.matrix())
    }
}

fn unit(matrix: Matrix3<f64>) -> Option<Fundamental> {
    matrix.norm().is_normal().then(|| Fundamental(matrix.normalize()))
}

/// The real roots of x³ + a x² + b x + c.
fn cubic_roots(a: f64, b: f64, c: f64) -> impl Iterator<Item = f64> {
    let (q, r) = ((a * a - 3.0 * b) / 9.0, (2.0 * a.powi(3) - 9.0 * a * b + 27.0 * c) / 54.0);
    let three = r * r < q.powi(3);
    (0..if three { 3 } else { 1 }).map(move |turn| {
        let depressed = if three {
            let angle = (r / q.powi(3).sqrt()).acos() + f64::from(turn) * std::f64::consts::TAU;
            -2.0 * q.sqrt() * (angle / 3.0).cos()
        } else {
            let root = -r.signum() * (r.abs() + (r * r - q.powi(3)).sqrt()).cbrt();
            root + q / root
        };
        depressed - a / 3.0
    })
}

/// The matrix that a plane and two pairs off it allow: their parallaxes point at the epipole.
pub(super) fn from_parallax(plane: &Homography, sample: &[Pair]) -> Option<Fundamental> {
    let parallax = |pair: &Pair| (plane.0 * lift(pair.a)).cross(&lift(pair.b));
    unit(parallax(&sample[0]).cross(&parallax(&sample[1])).cross_matrix() * plane.0)
}

fn flat(matrix: &Matrix3<f64>) -> SVector<f64, 9> {
    SVector::from_column_slice(matrix.as_slice())
}

fn cofactors(matrix: &Matrix3<f64>) -> Matrix3<f64> {
    Matrix3::from_columns(&[(1, 2), (2, 0), (0, 1)].map(|(i, j)| matrix.column(i).cross(&matrix.column(j))))
}
