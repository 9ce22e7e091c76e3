//! Costs that are defined for every pair, in the graph or not.

use super::Cost;
use super::space::Space;
use crate::flow::{Edge, LocalNoise};
use crate::types::median;

/// Squared distances below this share of the median one among neighbours count as duplicates.
const FLOOR: f64 = 1e-12;
/// The least floor, which keeps ratios finite.
const LEAST_FLOOR: f64 = 1e-150;

/// Turns squared distances into costs.
pub(super) struct Metric {
    kind: Kind,
    /// What a squared distance is raised to before a logarithm or a division.
    pub floor: f64,
}

enum Kind {
    Squared,
    Log,
    Local(LocalNoise),
    /// The variance of each row and each column.
    Known([Vec<f64>; 2]),
}

impl Metric {
    pub const SQUARED: Self = Self { kind: Kind::Squared, floor: 0.0 };

    /// `neighbours` joins each vector to its nearest, at their squared distances.
    pub fn new(cost: &Cost, space: &Space, neighbours: &[Edge]) -> Self {
        let positive = neighbours.iter().map(|edge| edge.cost).filter(|&cost| cost > 0.0);
        let floor = (FLOOR * median(positive).unwrap_or(1.0)).max(LEAST_FLOOR);
        let kind = match cost {
            Cost::Squared => Kind::Squared,
            Cost::Log => Kind::Log,
            Cost::Normalized => Kind::Local(LocalNoise::new(space.rows(), space.columns(), neighbours)),
            Cost::NormalizedBy { a, b } => {
                Kind::Known([a, b].map(|levels| levels.iter().map(|level| level * level).collect()))
            }
        };
        Self { kind, floor }
    }

    /// The cost of an edge that holds its squared distance.
    pub fn cost(&self, edge: &Edge) -> f64 {
        match &self.kind {
            Kind::Squared => edge.cost,
            Kind::Log => edge.cost.max(self.floor).ln(),
            Kind::Local(noise) => noise.cost(edge, self.floor),
            Kind::Known([a, b]) => {
                edge.cost / (a[edge.row as usize] + b[edge.column as usize]).max(self.floor)
            }
        }
    }

    pub fn is_log(&self) -> bool {
        matches!(self.kind, Kind::Log)
    }

    /// For a normalised cost, a share for each row and column. A pair that is not among the neighbours is divided
    /// by no more than the sum of its two.
    pub fn shares(&self) -> Option<[Vec<f64>; 2]> {
        let shares = match &self.kind {
            Kind::Squared | Kind::Log => return None,
            Kind::Local(noise) => noise.shares(),
            Kind::Known(variances) => variances.clone(),
        };
        Some(shares.map(|side| side.into_iter().map(|share| share.max(self.floor)).collect()))
    }
}
