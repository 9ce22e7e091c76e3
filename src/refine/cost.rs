//! What a candidate costs: the negative log-odds that it is right.

use super::align::Aligned;
use super::fit::Candidates;
use crate::geometry::neighbours;
use crate::types::Measurement;

/// A weight for each sign for or against a candidate, in the order of [`signs`].
pub type Signs = [f64; 7];

/// As `examples/calibrate` fits them, by logistic regression on rendered pairs.
const ON_A_PLANE: Signs = [-5.06, 0.57, 0.01, 0.19, 2.12, -0.92, 2.91];
/// In a scene, a patch that matches better as a whole than in its middle lies across a depth edge.
const IN_A_SCENE: Signs = [-2.84, 0.47, -0.27, 0.28, 1.76, -2.53, 3.01];

const BY_EDGES: Signs = [-6.37, 0.71, 2.94, 0.24, 2.05, -2.15, 2.25];

/// Neighbours testify if their patches explain this much of each other.
const WITNESS: f64 = 0.3;

/// A constant; the squared residual over its variance; the logarithms of what is unexplained in the patch,
/// of the same in its middle, and of its vagueness; and the shares of neighbours that agree and disagree.
pub(super) fn signs(candidates: &Candidates, anchor: usize, aligned: &Aligned) -> Signs {
    let Candidates { anchors, found, fitted, measurement } = candidates;
    let (mut neighbours, mut agreeing, mut disagreeing) = (0.0, 0.0, 0.0);
    for other in anchors.around(anchor) {
        let step = aligned.b_from_a * (anchors.points[other] - aligned.a);
        let is_witness = |other: &&Aligned| *measurement == Measurement::Edges || other.unexplained < WITNESS;
        let witnesses = || found[other].iter().filter(is_witness);
        let agrees = |other: &Aligned| neighbours::agrees(step, other.b - aligned.b, aligned.step);
        neighbours += 1.0;
        agreeing += f64::from(witnesses().any(agrees));
        disagreeing += f64::from(!witnesses().all(agrees));
    }
    let per_sample = aligned.steps.inverse();
    let vagueness = (per_sample * aligned.covariance * per_sample.transposed()).stretches().0.max(0.003);
    [
        1.0,
        fitted.model.misfit(&aligned.pair(fitted.slack.max(0.15))),
        aligned.unexplained.max(0.01).ln(),
        aligned.unexplained_middle.max(0.01).ln(),
        0.5 * vagueness.ln() + 2.55,
        agreeing / (neighbours + 1.0),
        disagreeing / (neighbours + 1.0),
    ]
}

pub(super) fn cost(candidates: &Candidates, anchor: usize, aligned: &Aligned) -> f64 {
    let weights = match (candidates.measurement, candidates.fitted.model.plane()) {
        (Measurement::Edges, _) => BY_EDGES,
        (_, Some(_)) => ON_A_PLANE,
        (_, None) => IN_A_SCENE,
    };
    weights.iter().zip(signs(candidates, anchor, aligned)).map(|(weight, sign)| weight * sign).sum()
}
