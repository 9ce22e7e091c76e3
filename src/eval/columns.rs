//! The measures of a pair, as columns of the tables and of the CSV.

use super::measures::Figures;

/// One measure of a pair.
pub(super) struct Column {
    /// The heading in CSV.
    pub key: &'static str,
    pub group: &'static str,
    pub heading: &'static str,
    pub decimals: usize,
    pub value: fn(&Figures) -> Option<f64>,
}

const fn column(
    key: &'static str,
    group: &'static str,
    heading: &'static str,
    decimals: usize,
    value: fn(&Figures) -> Option<f64>,
) -> Column {
    Column { key, group, heading, decimals, value }
}

pub(super) const COLUMNS: [Column; 14] = [
    column("corner_error", "corner", "error", 2, |pair| Some(pair.corner_error)),
    column("matches", "final", "matches", 0, |pair| Some(pair.last.matches)),
    column("correct", "final", "correct", 0, |pair| Some(pair.last.correct)),
    column("precision", "final", "precision", 3, |pair| Some(pair.last.precision)),
    column("recall", "final", "recall", 3, |pair| pair.last.recall),
    column("round_one_matches", "round 1", "matches", 0, |pair| Some(pair.round_one?.matches)),
    column("round_one_correct", "round 1", "correct", 0, |pair| Some(pair.round_one?.correct)),
    column("round_one_precision", "round 1", "precision", 3, |pair| Some(pair.round_one?.precision)),
    column("round_one_recall", "round 1", "recall", 3, |pair| pair.round_one?.recall),
    column("repeatability", "repeat-", "ability", 3, |pair| pair.repeatability),
    column("inliers_by_increments", "inliers", "increments", 0, |pair| Some(pair.inliers?.by_increments)),
    column("inliers_by_order", "inliers", "order", 0, |pair| Some(pair.inliers?.by_order)),
    column("inliers_true", "inliers", "true", 0, |pair| Some(pair.inliers?.by_truth)),
    column("milliseconds", "time", "ms", 0, |pair| pair.milliseconds),
];
