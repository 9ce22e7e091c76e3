//! The test that tells a jump in the increments from noise.

use statrs::distribution::{ContinuousCDF, FisherSnedecor};

/// The chance that the χ² rule takes the noise of some true pair for a jump.
const CHI_SQUARED_RISK: f64 = 0.01;
/// The α of the published constants.
const PUBLISHED_RISK: f64 = 0.05;

/// Says when an increment is too large to be noise, after Minasyan, Galstyan, Hunanyan and Dalalyan (2023).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct JumpRule(Bound);

#[derive(Clone, Copy, Debug, PartialEq)]
enum Bound {
    Quantile { dimension: f64, tail: f64 },
    Ratio(f64),
}

/// The published constants do not apply.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[error(
    "the published constants need γ ≤ ½, which takes {needed} dimensions for sets of this size; \
     with {dimension}, γ is {gamma:.2}"
)]
pub struct TooFewDimensions {
    dimension: usize,
    needed: usize,
    gamma: f64,
}

impl JumpRule {
    /// The rule with χ² quantiles, for `rows` × `columns` vectors. It works in any dimension.
    pub fn chi_squared(rows: usize, columns: usize, dimension: usize) -> Self {
        let tail = CHI_SQUARED_RISK / rows.min(columns).max(1) as f64;
        Self(Bound::Quantile { dimension: dimension as f64, tail })
    }

    /// The rule with the constants of its theorem, at α = 0.05.
    pub fn published(rows: usize, columns: usize, dimension: usize) -> Result<Self, TooFewDimensions> {
        let gamma =
            (Self::guaranteed_separation(rows, columns, dimension) / 1.25).powi(2) / 4.0 / dimension as f64;
        if gamma > 0.5 {
            let needed = (64.0 * log_risk(rows, columns)).ceil() as usize;
            return Err(TooFewDimensions { dimension, needed, gamma });
        }
        Ok(Self(Bound::Ratio((1.0 + gamma) / (1.0 - gamma))))
    }

    /// The separation κ above which the published rule recovers the map with probability 0.95.
    pub fn guaranteed_separation(rows: usize, columns: usize, dimension: usize) -> f64 {
        let log = log_risk(rows, columns);
        5.0 * (dimension as f64 * log).powf(0.25).max((8.0 * log).sqrt())
    }

    /// Whether `increment` is a jump after `pairs` increments that add up to `sum`.
    pub(super) fn is_jump(self, pairs: usize, sum: f64, increment: f64) -> bool {
        if pairs == 0 {
            return false;
        }
        let ratio = increment / (sum / pairs as f64);
        match self.0 {
            Bound::Ratio(limit) => ratio > limit,
            // The ratio of one χ² to the mean of others follows F, which allows for a noise level that is known
            // from few pairs. The first test only saves time.
            Bound::Quantile { dimension, tail } => {
                ratio > 1.0 + (8.0 / dimension).sqrt()
                    && FisherSnedecor::new(dimension, dimension * pairs as f64)
                        .is_ok_and(|law| law.sf(ratio) < tail)
            }
        }
    }
}

fn log_risk(rows: usize, columns: usize) -> f64 {
    (4.0 * rows.max(1) as f64 * columns.max(1) as f64 / PUBLISHED_RISK).ln()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_published_constants_start_at_870_dimensions() {
        assert!(JumpRule::published(100, 100, 870).is_ok());
        assert_eq!(JumpRule::published(100, 100, 869).unwrap_err().needed, 870);
        assert!(JumpRule::published(100, 100, 128).unwrap_err().to_string().ends_with("γ is 3.40"));
        assert_eq!(JumpRule::guaranteed_separation(100, 100, 100).round(), 52.0);
    }

    #[test]
    fn the_bound_tends_to_the_chi_squared_quantile() {
        // χ²(100) exceeds 161.32 once in 10,000.
        let rule = JumpRule::chi_squared(100, 100, 100);
        assert!(!rule.is_jump(100_000, 1e7, 161.2) && rule.is_jump(100_000, 1e7, 161.4));
        assert!(!rule.is_jump(1, 100.0, 200.0));
    }
}
