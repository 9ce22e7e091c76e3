//! Two single-cell experiments, each of which lacks one type of cell.

use super::report::Figure;
use super::sets::{Hidden, Sets, gaussian};
use super::trials::{Outcome, Random, Trials};
use crate::vectors::{Cost, Count, Solver};

const GENES: usize = 2808;
/// The cells of each type. A lacks the last type, and B the first.
const TYPES: [usize; 8] = [300, 700, 500, 350, 250, 150, 50, 300];
/// The standard deviation of a gene among the types, where that of the noise is 1.
const TYPE_SPREAD: f32 = 1.2;

pub(super) fn figures(trials: Trials) -> Outcome<Vec<Figure>> {
    let types: Vec<usize> = TYPES.iter().enumerate().flat_map(|(kind, &cells)| vec![kind; cells]).collect();
    let shared = TYPES[1..TYPES.len() - 1].iter().sum();
    let methods = [
        ("auto", Solver::Flow, Count::Auto),
        ("jump", Solver::Flow, Count::Jump),
        ("published", Solver::Flow, Count::Published),
        ("flow, k known", Solver::Flow, Count::Exactly(shared)),
        ("greedy, k known", Solver::Greedy, Count::Exactly(shared)),
        ("flow, all cells", Solver::Flow, Count::Exactly(types.len() - TYPES[0])),
    ];
    let rows = trials.sweep(&[0.0, 0.2, 0.3, 0.4, 0.6], |individuality, random| {
        let sets = cells(&types, individuality as f32, random);
        let mut scores = Vec::new();
        for (_, solver, count) in methods {
            let pairs = sets.solve(Cost::Squared, solver, count)?.pairs;
            let sources = || pairs.iter().map(|pair| (sets.sources[0][pair.a], sets.sources[1][pair.b]));
            let same_type = sources().filter(|&(a, b)| types[a] == types[b]).count();
            let same_cell = sources().filter(|(a, b)| a == b).count();
            // Pairs that are missed count against a method, as do pairs too many.
            let share = |right: usize| right as f64 / pairs.len().max(shared) as f64;
            scores.extend([pairs.len() as f64, share(same_type), share(same_cell)]);
        }
        Ok(scores)
    })?;

    let columns: Vec<_> =
        ["spread within a type"].into_iter().chain(methods.map(|method| method.0)).collect();
    let title = format!("{} cells a side, {shared} of shared types, {GENES} genes", types.len() - TYPES[0]);
    let measures = ["pairs found", "share with the right type", "share with the right cell"];
    let figure = |(place, measure): (usize, &&str)| {
        let pick = |row: &Vec<f64>| {
            [&row[0]].into_iter().chain(row[1 + place..].iter().step_by(measures.len())).copied().collect()
        };
        Figure::new(&title, measure, &columns, rows.iter().map(pick).collect())
    };
    Ok(measures.iter().enumerate().map(figure).collect())
}

/// With an `individuality` of 0 the cells of a type differ by noise alone, so that no cell has a partner of its own.
fn cells(types: &[usize], individuality: f32, random: &mut Random) -> Sets {
    let centres = gaussian(TYPES.len(), GENES, random) * TYPE_SPREAD;
    let mut vectors = gaussian(types.len(), GENES, random) * individuality;
    for (mut cell, &kind) in vectors.rows_mut().into_iter().zip(types) {
        cell += &centres.row(kind);
    }
    let without = |lacking| (0..types.len()).filter(|&cell| types[cell] != lacking).collect();
    Hidden { vectors, levels: vec![1.0; types.len()] }.observe(
        [without(TYPES.len() - 1), without(0)],
        1.0,
        random,
    )
}
