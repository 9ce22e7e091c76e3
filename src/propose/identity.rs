//! The guess that both photos frame the same view, as aligned images from two sensors do.

use super::proposer::{Context, Hypothesis, Proposer};
use crate::geometry::{Homography, Pair};
use crate::types::{Linear, Point};

/// A laid over B, middle on middle and as large, and then corrected by edge correlation.
pub(crate) struct Identity;

impl Proposer for Identity {
    fn propose(&self, context: &Context<'_>) -> Vec<Hypothesis> {
        let [size_a, size_b] = context.views.sizes();
        let b_from_a = Linear::IDENTITY * (size_b.area() / size_a.area()).sqrt();
        let [middle_a, middle_b] = [size_a, size_b].map(|size| size.corners()[2] * 0.5);
        let map = Homography::affine(b_from_a, middle_b - b_from_a * middle_a);
        let corner =
            |a: Point| Pair { a, b: map.apply(a), b_from_a, covariance: Linear::IDENTITY, reach: 8.0 };
        let corners = size_a.corners().map(corner);
        let is_known = context.established.iter().any(|one| one.explains(&corners));
        Vec::from_iter((!is_known).then(|| context.grown(map, &corners)).flatten())
    }
}
