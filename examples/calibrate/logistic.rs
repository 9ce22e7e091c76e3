//! Logistic regression by Newton's method.

use nalgebra::{SMatrix, SVector};

/// Some signs, and whether their match is right.
pub type Example<const N: usize> = ([f64; N], bool);

/// The probability that a match is right, from weights for the log-odds that it is wrong.
pub fn confidence<const N: usize>(weights: &[f64; N], signs: &[f64; N]) -> f64 {
    (1.0 + SVector::from(*weights).dot(&SVector::from(*signs)).exp()).recip()
}

/// The most likely weights, under a slight pull toward zero.
pub fn fit<const N: usize>(examples: &[Example<N>]) -> [f64; N] {
    let mut weights = SVector::<f64, N>::zeros();
    for _ in 0..30 {
        let (mut curvature, mut slope) = (SMatrix::<f64, N, N>::identity(), weights);
        for (signs, is_right) in examples {
            let (right, signs) = (confidence(&weights.into(), signs), SVector::from(*signs));
            slope += signs * (f64::from(*is_right) - right);
            curvature += signs * signs.transpose() * (right * (1.0 - right));
        }
        weights -= curvature.cholesky().expect("the pull keeps it positive").solve(&slope);
    }
    weights.into()
}
