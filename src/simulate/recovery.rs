//! Unequal noise and outliers on one side, after Galstyan, Minasyan and Dalalyan (arXiv 2106.07044).

use std::ops::RangeInclusive;

use rand::RngExt;

use super::report::Figure;
use super::sets::Hidden;
use super::trials::{Outcome, Trials};
use crate::vectors::{Cost, Count, Solver};

const ROWS: usize = 100;
const COLUMNS: usize = 130;
const DIMENSION: usize = 100;
const RISK: f64 = 0.05;

/// The separation from which LSL recovers the map with probability 1 − `RISK`.
fn threshold() -> f64 {
    let (dimension, odds) = (DIMENSION as f64, (ROWS * COLUMNS) as f64 / RISK);
    let spread = (2.0 * dimension * (4.0 * odds).ln()).powf(0.25).max((3.0 * (8.0 * odds).ln()).sqrt());
    (2.0 * dimension).sqrt() + 4.0 * spread
}

pub(super) fn figures(trials: Trials) -> Outcome<Vec<Figure>> {
    Ok(vec![figure(trials, 0.5..=2.0, "outliers alike")?, figure(trials, 2.0..=2.0, "outliers at 2")?])
}

fn figure(trials: Trials, outliers: RangeInclusive<f64>, setting: &str) -> Outcome<Figure> {
    let separations = [4.0, 5.0, 6.0, 7.0, 8.0, 9.0, 10.0, 11.0, 12.0, 14.0, 16.0, 20.0, threshold()];
    let rows = trials.sweep(&separations, |separation, random| {
        let range = |vector| if vector < ROWS { 0.5..=2.0 } else { outliers.clone() };
        let levels = (0..COLUMNS).map(|vector| random.random_range(range(vector))).collect();
        let hidden = Hidden::new(levels, DIMENSION, random);
        let sets = hidden.observe([(0..ROWS).collect(), (0..COLUMNS).collect()], separation, random);
        let [a, b] =
            sets.sources.each_ref().map(|side| side.iter().map(|&source| hidden.levels[source]).collect());
        [
            (Cost::Squared, Solver::Greedy),
            (Cost::Squared, Solver::Flow),
            (Cost::Log, Solver::Flow),
            (Cost::NormalizedBy { a, b }, Solver::Flow),
            (Cost::Normalized, Solver::Flow),
        ]
        .into_iter()
        .map(|(cost, solver)| sets.recovers(cost, solver, Count::Exactly(ROWS)))
        .collect()
    })?;
    let title = format!("Noise 0.5 to 2, {setting}, n = {ROWS}, m = {COLUMNS}, d = {DIMENSION}");
    let columns = ["separation κ", "greedy", "LSS", "LSL", "LSNS", "LSNS, local noise"];
    Ok(Figure { threshold: Some(threshold()), ..Figure::new(&title, "share of exact maps", &columns, rows) })
}
