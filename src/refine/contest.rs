//! The graph of round 2, and the matches that a matching of it gives.

use rayon::prelude::*;

use super::align::Aligned;
use super::cost::{self, Signs};
use super::fit::Candidates;
use super::views::Views;
use super::{edges, plane, scene};
use crate::count::by_limit;
use crate::flow::{Curve, Edge, Graph};
use crate::geometry::{LocalPlanes, Model, Pair, VisiblePlane};
use crate::types::{Match, Measurement, Point, median};

/// Candidates closer than this many samples in B are one place.
const SAME_PLACE: f64 = 2.0;
/// The cost of staying unmatched: a match must be four times as likely right as wrong.
const UNMATCHED: f64 = -1.39;

/// The model that the costs rest on is fitted to about this many candidates.
const SAMPLE: usize = 500;
/// In a scene, edges are sought up to this many times a supporting pair's reach from it.
const GUIDED: f64 = 3.0;

/// The assignment problem of round 2: rows are points of A, columns are places in B.
pub struct Contest {
    graph: Graph,
    candidates: Candidates,
    /// For each edge, the number of its candidate among its row's.
    numbers: Vec<usize>,
}

/// The result of round 2.
#[derive(Clone, Debug, PartialEq)]
pub struct Refined {
    /// The model, refitted on the matches.
    pub model: Model,
    /// One-to-one matches, most confident first.
    pub matches: Vec<Match>,
    /// The number of points of A that were not found.
    pub missed: usize,
    /// A sample of the matches, each with its uncertainty.
    pub pairs: Vec<Pair>,
    /// How the matches were measured.
    pub measurement: Measurement,
}

impl Refined {
    /// The same result with A and B exchanged.
    pub(crate) fn swapped(self) -> Self {
        Self {
            model: self.model.swapped(),
            matches: self.matches.into_iter().map(Match::swapped).collect(),
            pairs: self.pairs.iter().map(Pair::swapped).collect(),
            ..self
        }
    }
}

impl Contest {
    /// Collects candidates around a rough model and the pairs that support it, by aligning patches.
    /// There are none to collect without such pairs.
    pub fn new(views: Views<'_>, model: Model, inliers: &[Pair]) -> Option<Self> {
        let candidates = match model.plane() {
            Some(map) => plane::candidates(views, model, map, inliers),
            None => scene::candidates(views, model, inliers),
        };
        Self::among(candidates?, inliers)
    }

    /// As [`Self::new`], by correlating edges. That is less precise, but works under any light.
    pub fn by_edges(views: Views<'_>, model: Model, inliers: &[Pair]) -> Option<Self> {
        let reach = GUIDED * median(inliers.iter().map(|pair| pair.reach / pair.b_from_a.scale()))?;
        let mut candidates = match model.plane() {
            Some(map) => edges::candidates(views, model, &VisiblePlane::new(*map, inliers[0].a), inliers),
            None => edges::candidates(views, model, &LocalPlanes::new(inliers.to_vec(), reach), inliers),
        }?;
        candidates.fitted = candidates.fitted.refit(candidates.found.iter().flatten(), inliers, 2);
        Self::among(candidates, &[])
    }

    fn among(mut all: Candidates, inliers: &[Pair]) -> Option<Self> {
        all.fitted =
            all.fitted.refit(all.found.iter().flatten().step_by(all.found.len() / SAMPLE + 1), inliers, 2);
        let of_row = |row: usize| {
            let costs = all.found[row].iter().map({
                let all = &all;
                move |one| cost::cost(all, row, one)
            });
            // An edge dearer than staying unmatched is in no best matching.
            let cheap = costs.enumerate().filter(|&(_, cost)| cost <= UNMATCHED);
            cheap.map(move |(number, cost)| (Edge { row: row as u32, column: 0, cost }, number))
        };
        let (mut edges, numbers): (Vec<Edge>, Vec<usize>) =
            (0..all.found.len()).into_par_iter().with_min_len(512).flat_map_iter(of_row).unzip();
        let columns =
            places(edges.iter().zip(&numbers).map(|(edge, &number)| &all.found[edge.row as usize][number]));
        edges.iter_mut().zip(columns).for_each(|(edge, place)| edge.column = place);
        Some(Self { graph: Graph::new(all.found.len(), edges.len(), edges).ok()?, candidates: all, numbers })
    }

    /// The graph to solve.
    pub fn graph(&self) -> &Graph {
        &self.graph
    }

    /// Every candidate's points in A and in B, with the signs that its cost weighs. The weights are fitted on these.
    pub fn signs(&self) -> impl Iterator<Item = ([Point; 2], Signs)> {
        self.candidates.found.iter().enumerate().flat_map(move |(row, found)| {
            found.iter().map(move |one| ([one.a, one.b], cost::signs(&self.candidates, row, one)))
        })
    }

    /// The matches that a solver's curve for [`Self::graph`] gives, and the model refitted on them.
    pub fn decide(&self, curve: &Curve) -> Refined {
        let (edges, Candidates { anchors, found, fitted, measurement, .. }) =
            (self.graph.edges(), &self.candidates);
        let mut chosen = curve.matching(by_limit(curve.increments(), UNMATCHED));
        // Only a curve of another graph has other edges.
        chosen.retain(|&edge| edge < edges.len());
        let candidate = |&edge: &usize| &found[edges[edge].row as usize][self.numbers[edge]];
        let to_match = |edge: &usize| {
            let Aligned { a, b, b_from_a, .. } = *candidate(edge);
            Match { a, b, confidence: (1.0 + edges[*edge].cost.exp()).recip(), b_from_a }
        };
        let (fitted, matches) = rayon::join(
            || fitted.refit(chosen.iter().map(candidate), &[], 2),
            || {
                let mut ranked: Vec<(f64, usize)> =
                    chosen.iter().map(|&edge| (edges[edge].cost, edge)).collect();
                ranked.sort_by(|one, other| one.0.total_cmp(&other.0));
                ranked.iter().map(|(_, edge)| to_match(edge)).collect()
            },
        );
        let missed = anchors.points.len().saturating_sub(chosen.len());
        let pairs = fitted.sample(chosen.iter().map(candidate));
        Refined { model: fitted.model, matches, missed, pairs, measurement: *measurement }
    }
}

/// Numbers the places in B: a candidate joins an earlier one that it nearly touches.
fn places<'a>(candidates: impl Iterator<Item = &'a Aligned>) -> Vec<u32> {
    let mut by_x: Vec<(Point, f64, usize)> = candidates
        .zip(0..)
        .map(|(one, index)| (one.b, SAME_PLACE * one.steps.stretches().1, index))
        .collect();
    by_x.sort_unstable_by(|one, other| one.0.x.total_cmp(&other.0.x));
    let mut places: Vec<u32> = (0..by_x.len() as u32).collect();
    for (rank, &(b, reach, index)) in by_x.iter().enumerate() {
        let mut earlier = by_x[..rank].iter().rev().take_while(|other| b.x - other.0.x < reach);
        if let Some(other) = earlier.find(|other| (b.y - other.0.y).abs() < reach) {
            places[index] = places[other.2];
        }
    }
    places
}
