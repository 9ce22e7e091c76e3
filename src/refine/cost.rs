//! What a candidate costs: the negative log-odds that it is right.

use super::align::Aligned;
use super::fit::Candidates;
use crate::geometry::neighbours;
use crate::types::Measurement;

/// A weight for each sign for or against a candidate, in the order of [`signs`].
pub type Signs = [f64; 9];

/// As `examples/calibrate` fits them, by logistic regression on rendered pairs.
const ON_A_PLANE: Signs = [-4.91, 0.53, -0.06, 0.19, 2.07, -1.09, 2.04, 1.91, -0.02];
/// In a scene, a patch that matches better as a whole than in its middle lies across a depth edge.
const IN_A_SCENE: Signs = [-3.22, 0.47, -0.25, 0.15, 1.76, -2.57, 3.10, -0.50, 0.07];

const BY_EDGES: Signs = [-5.81, 0.72, 3.28, 0.48, 1.95, -2.29, 2.43, -0.15, -1.24];

/// Neighbours testify if their patches explain this much of each other.
const WITNESS: f64 = 0.3;

/// A constant; the squared residual over its variance; the logarithms of what is unexplained in the patch,
/// of the same in its middle, and of its vagueness; and the shares of neighbours that agree and disagree.
/// Two more give away a patch of an occluder that aligns by chance: the number of its neighbours if not one was found
/// to agree, and how much worse its middle is explained than is usual in this pair.
pub(super) fn signs(candidates: &Candidates, anchor: usize, aligned: &Aligned) -> Signs {
    let Candidates { anchors, found, fitted, measurement, usual } = candidates;
    let (mut neighbours, mut agreeing, mut disagreeing) = (0.0, 0.0, 0.0);
    let mut is_alone = true;
    for other in anchors.around(anchor) {
        let step = aligned.b_from_a * (anchors.points[other] - aligned.a);
        let is_witness = |other: &&Aligned| *measurement == Measurement::Edges || other.unexplained < WITNESS;
        let witnesses = || found[other].iter().filter(is_witness);
        let agrees = |other: &Aligned| neighbours::agrees(step, other.b - aligned.b, aligned.step);
        neighbours += 1.0;
        is_alone &= !found[other].iter().any(agrees);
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
        if is_alone { neighbours / 8.0 } else { 0.0 },
        (aligned.unexplained_middle / usual.max(0.01)).max(1.0).ln().powi(2),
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
