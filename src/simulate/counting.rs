//! Outliers on both sides, after Minasyan, Galstyan, Hunanyan and Dalalyan (arXiv 2210.13354).

use super::report::Figure;
use super::sets::{Hidden, Sets};
use super::trials::{Outcome, Random, Trials};
use crate::count::JumpRule;
use crate::vectors::{Cost, Count, Solver};

const SIZE: usize = 100;
const SHARED: usize = 60;
/// A dimension that is too low for the published constants, and one that is not.
const LOW: usize = 100;
const HIGH: usize = 2000;

pub(super) fn figures(trials: Trials) -> Outcome<Vec<Figure>> {
    Ok(vec![
        recovery(trials, LOW, &[6.0, 7.0, 8.0, 9.0, 10.0, 11.0, 12.0, 13.0, 16.0])?,
        recovery(trials, HIGH, &[16.0, 20.0, 25.0, 30.0, 45.0, 50.0, 55.0])?,
        counts(trials)?,
    ])
}

fn planted(dimension: usize, shared: usize, separation: f64, random: &mut Random) -> Sets {
    let total = 2 * SIZE - shared;
    let hidden = Hidden::new(vec![1.0; total], dimension, random);
    hidden.observe([(0..SIZE).collect(), (total - SIZE..total).collect()], separation, random)
}

fn recovery(trials: Trials, dimension: usize, separations: &[f64]) -> Outcome<Figure> {
    let threshold = JumpRule::guaranteed_separation(SIZE, SIZE, dimension);
    let mut methods = vec![
        ("greedy, k known", Solver::Greedy, Count::Exactly(SHARED)),
        ("flow, k known", Solver::Flow, Count::Exactly(SHARED)),
        ("auto", Solver::Flow, Count::Auto),
    ];
    let mut notes = Vec::new();
    match JumpRule::published(SIZE, SIZE, dimension) {
        Ok(_) => methods.push(("published", Solver::Flow, Count::Published)),
        Err(reason) => notes.push(format!("Left out: {reason}.")),
    }
    let rows = trials.sweep(&[separations, &[threshold]].concat(), |separation, random| {
        let sets = planted(dimension, SHARED, separation, random);
        methods.iter().map(|&(_, solver, count)| sets.recovers(Cost::Squared, solver, count)).collect()
    })?;
    let columns: Vec<_> = ["separation κ"].into_iter().chain(methods.iter().map(|method| method.0)).collect();
    let title = format!("Equal noise, n = m = {SIZE}, k* = {SHARED}, d = {dimension}");
    Ok(Figure {
        threshold: Some(threshold),
        notes,
        ..Figure::new(&title, "share of exact maps", &columns, rows)
    })
}

fn counts(trials: Trials) -> Outcome<Figure> {
    let threshold = JumpRule::guaranteed_separation(SIZE, SIZE, HIGH);
    let rows = trials.sweep(&[0.0, 1.0, 20.0, 50.0, 99.0, 100.0], |shared, random| {
        let sets = planted(HIGH, shared as usize, threshold, random);
        let counted = |count| Ok(sets.solve(Cost::Squared, Solver::Flow, count)?.pairs.len() as f64);
        [Count::Auto, Count::Jump, Count::Published].into_iter().map(counted).collect()
    })?;
    let title = format!("Equal noise, n = m = {SIZE}, d = {HIGH}, κ = {threshold:.1}");
    Ok(Figure::new(&title, "mean estimate of k*", &["true pairs k*", "auto", "jump", "published"], rows))
}
