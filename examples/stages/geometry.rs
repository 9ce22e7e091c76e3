//! The stages after round 1.

use std::collections::HashSet;

use nalgebra::Matrix3;
use tiepoint::flow::{self, Graph};
use tiepoint::geometry::{Fit, Homography, Model, ModelKind, Pair, Rows, Search};
use tiepoint::pipeline::{Count, Options, Prepared, RoundOne, match_prepared};
use tiepoint::refine::{Contest, Refined, Views};
use tiepoint::types::{Match, Point};
use tiepoint::verify::guided_matches;

use crate::Stage;

/// The size of round 1's matching when the count is not used.
const FIXED: usize = 700;

/// How much there is to decide in a graph of round 2.
#[derive(Clone, Copy, Default)]
pub struct Rivalry {
    pub edges: usize,
    /// The edges that share an end with another.
    pub contested: usize,
    /// The flow's matches that greedy does not have.
    pub differing: usize,
}

/// Round 2, decided by each solver on one graph.
struct Decisions {
    greedy: Refined,
    flow: Refined,
    rivalry: Rivalry,
}

pub fn stages(a: &Prepared, b: &Prepared, round: &RoundOne, options: &Options) -> (Vec<Stage>, [Rivalry; 2]) {
    let views = Views { a: a.view(), b: b.view() };
    let pairs = round.pairs([views.a.pyramid.pixel(), views.b.pyramid.pixel()]);
    let search = Search::new(&pairs, options.seed).expecting(round.count());
    let inliers = |fit: &Fit| -> Vec<Pair> { fit.inliers.iter().map(|&index| pairs[index]).collect() };
    let decide =
        |fit: &Fit| Contest::new(views, fit.model, &inliers(fit)).map(|contest| Decisions::new(&contest));

    let plane = search.fit(ModelKind::Homography);
    let map = plane.as_ref().and_then(|fit| fit.model.plane());
    let on_plane = plane.as_ref().and_then(decide);
    let in_scene = map.and_then(|map| decide(&search.judge(along_rows(map))));
    let by_greedy = |decisions: &Option<Decisions>| {
        decisions.iter().flat_map(|one| points(&one.greedy.matches)).collect()
    };
    let by_flow =
        |decisions: &Option<Decisions>| decisions.iter().flat_map(|one| points(&one.flow.matches)).collect();
    let stage = |name: &str, matches, model: Option<&Model>| Stage {
        name: name.into(),
        matches,
        b_from_a: model.and_then(Model::plane).copied(),
    };
    let verified = plane.iter().flat_map(inliers).map(|pair| [pair.a, pair.b]).collect();
    let outcome = match_prepared(a, b, options);
    // What the count adds: the same search on a matching of one size for every pair, with the largest budget.
    let fixed =
        RoundOne::new(a.features(), b.features(), &Options { count: Count::Exactly(FIXED), ..*options });
    let fixed = fixed.pairs(views.pixels());
    let without_count = Search::new(&fixed, options.seed).fit(ModelKind::Homography);
    let in_fixed =
        without_count.iter().flat_map(|fit| &fit.inliers).map(|&index| [fixed[index].a, fixed[index].b]);
    let [by_tree, by_tree_greedily] = [flow::solve, flow::greedy].map(|solver| {
        map.map_or_else(Vec::new, |map| {
            guided_matches([a.features(), b.features()], views.pixels(), map, solver)
        })
    });
    let stages = vec![
        Stage::fitted("Round 1, as geometry gets it", pairs.iter().map(|pair| [pair.a, pair.b]).collect()),
        stage("RANSAC, without the count", in_fixed.collect(), without_count.as_ref().map(|fit| &fit.model)),
        stage("RANSAC, sized by the count", verified, plane.as_ref().map(|fit| &fit.model)),
        Stage::fitted("Guided by the k-d tree, greedy", by_tree_greedily),
        Stage::fitted("Guided by the k-d tree, flow", by_tree),
        Stage::fitted("Round 2, greedy", by_greedy(&on_plane)),
        Stage::fitted("Round 2, flow", by_flow(&on_plane)),
        stage("Refinement", by_flow(&on_plane), on_plane.as_ref().map(|one| &one.flow.model)),
        stage("With the verdict and the harder tries", points(outcome.matches()), outcome.model()),
        Stage::fitted("Round 2 as in a 3-D scene, greedy", by_greedy(&in_scene)),
        Stage::fitted("Round 2 as in a 3-D scene, flow", by_flow(&in_scene)),
    ];
    (stages, [on_plane, in_scene].map(|decisions| decisions.map(|one| one.rivalry).unwrap_or_default()))
}

fn points(matches: &[Match]) -> Vec<[Point; 2]> {
    matches.iter().map(|one| [one.a, one.b]).collect()
}

/// An epipolar geometry that the plane obeys, with its lines along A's rows. Under it a point may match
/// anywhere on a line, so repeats along a row compete, and the truth can still judge every match.
fn along_rows(map: &Homography) -> Model {
    let matrix = Matrix3::from(Rows::from(*map)).transpose();
    let epipole = matrix.column(0).into_owned();
    let rows: Rows = (epipole.cross_matrix() * matrix).normalize().transpose().into();
    Model::Fundamental(rows.into())
}

impl Decisions {
    fn new(contest: &Contest) -> Self {
        let graph = contest.graph();
        let [greedy, flow] = [flow::greedy(graph), flow::solve(graph)].map(|curve| contest.decide(&curve));
        let key = |one: &Match| [one.a.x, one.a.y, one.b.x, one.b.y].map(f64::to_bits);
        let of_greedy: HashSet<_> = greedy.matches.iter().map(key).collect();
        let differing = flow.matches.iter().filter(|one| !of_greedy.contains(&key(one))).count();
        Self {
            greedy,
            flow,
            rivalry: Rivalry { edges: graph.edges().len(), contested: contested(graph), differing },
        }
    }
}

fn contested(graph: &Graph) -> usize {
    let (mut of_row, mut of_column) = (vec![0; graph.rows()], vec![0; graph.columns()]);
    for edge in graph.edges() {
        of_row[edge.row as usize] += 1;
        of_column[edge.column as usize] += 1;
    }
    graph
        .edges()
        .iter()
        .filter(|edge| of_row[edge.row as usize] > 1 || of_column[edge.column as usize] > 1)
        .count()
}
