//! The list of experiments.

use serde::Serialize;

/// What to simulate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "snake_case")]
pub enum Experiment {
    /// Greedy, LSS, LSL and LSNS against separation, with unequal noise and outliers on one side
    Recovery,
    /// Estimated against known counts, with outliers on both sides
    Counting,
    /// The same on clusters of cells, of which each side lacks one
    Cells,
    /// The error of counting by spatial order, with no, fast and full overlap search
    Order,
    /// That error when right matches are inverted too
    Inversions,
    /// How well each match's probability predicts that it is right
    Calibration,
}
