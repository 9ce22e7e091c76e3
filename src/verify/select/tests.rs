//! Selection among made-up assessments.

use super::*;
use crate::geometry::{Homography, Model, Pair};
use crate::propose::Hypothesis;
use crate::types::{Linear, Point};
use crate::verify::assessment::{Cell, OffPlane};

/// How many cells are of each kind.
#[derive(Clone, Copy, Default)]
struct Cells {
    unique: usize,
    repeated: usize,
    beaten: usize,
    contradicted: usize,
    /// The first row of cells.
    from_row: usize,
}

fn plane_by(linear: Linear, shift: f64, evidence: f64, cells: Cells) -> Assessment {
    let map = Homography::affine(linear, Point::new(shift, 0.0));
    let rivals = [(0.2, cells.unique), (0.78, cells.repeated), (0.95, cells.beaten)];
    let confirmed =
        rivals.into_iter().flat_map(|(rival, count)| vec![rival; count]).zip(20 * cells.from_row..).map(
            |(rival, index)| {
                let a = Point::new((index % 20) as f64, (index / 20) as f64) * 30.0;
                Cell::Confirmed(Confirmed {
                    a,
                    b: map.apply(a),
                    b_from_a: linear,
                    step: 1.0,
                    likeness: 0.8,
                    rival: Some(rival),
                    off_plane: None,
                })
            },
        );
    let pair = Pair {
        a: Point::default(),
        b: map.apply(Point::default()),
        b_from_a: linear,
        covariance: Linear::IDENTITY,
        reach: 8.0,
    };
    Assessment {
        hypothesis: Hypothesis {
            model: Model::Homography(map),
            plane: map,
            support: vec![pair],
            nearby: Vec::new(),
        },
        evidence,
        confirming: 0,
        estimated: 0,
        explained: 0,
        estimated_share: 0.0,
        cells: confirmed.chain(vec![Cell::Contradicted; cells.contradicted]).collect(),
        sampled: 1.0,
        apart: 30.0,
        is_stationary: false,
        layer: None,
    }
}

fn plane(shift: f64, evidence: f64, cells: Cells) -> Assessment {
    plane_by(Linear::IDENTITY, shift, evidence, cells)
}

/// A rectified scene, of whose 100 cells `in_depth` lie off the main plane.
fn scene(in_depth: usize, parallax: f64, cells: Cells) -> Assessment {
    let mut scene = plane(0.0, 0.0, cells);
    scene.hypothesis.model = Model::Fundamental([[0.0, 0.0, 0.0], [0.0, 0.0, -1.0], [0.0, 1.0, 0.0]].into());
    for cell in &mut scene.cells[..in_depth] {
        if let Cell::Confirmed(cell) = cell {
            cell.off_plane = Some(OffPlane { likeness: 0.1, parallax });
        }
    }
    scene
}

const NONE: Cells = Cells { unique: 0, repeated: 0, beaten: 0, contradicted: 0, from_row: 0 };
const CLEAN: Cells = Cells { unique: 100, ..NONE };
const PATCHY: Cells = Cells { unique: 40, contradicted: 100, ..NONE };
const WINDOWS: Cells = Cells { unique: 5, repeated: 30, beaten: 8, contradicted: 100, ..NONE };

fn winner(pool: &[Assessment]) -> Option<Winner> {
    match select(pool, 0.06) {
        Selection::Winner(winner) => Some(winner),
        _ => None,
    }
}

fn winning_plane(pool: &[Assessment]) -> Option<usize> {
    winner(pool).map(|winner| winner.plane)
}

#[test]
fn a_winner_must_beat_chance() {
    assert_eq!(select(&[], 0.06), Selection::Chance);
    assert_eq!(select(&[plane(0.0, 11.0, PATCHY)], 0.06), Selection::Chance);
    assert_eq!(winning_plane(&[plane(0.0, 13.0, PATCHY)]), Some(0));
}

#[test]
fn the_best_wins_wherever_it_stands_in_the_pool() {
    let mut pool = [plane(90.0, 30.0, WINDOWS), plane(0.0, 200.0, CLEAN), plane(1.0, 150.0, CLEAN)];
    assert_eq!(winning_plane(&pool), Some(1));
    pool.rotate_left(1);
    assert_eq!(winning_plane(&pool), Some(0));
}

#[test]
fn repeats_alone_are_ambiguous_and_each_rival_is_listed_once() {
    let pool = [plane(60.0, 50.0, WINDOWS), plane(0.0, 70.0, WINDOWS), plane(1.0, 60.0, WINDOWS)];
    assert_eq!(select(&pool, 0.06), Selection::Ambiguous(vec![1, 0]));
}

#[test]
fn a_few_unique_cells_decide_only_if_nothing_contradicts() {
    let stained = Cells { unique: 6, repeated: 190, ..NONE };
    let off_by_one = plane(60.0, 420.0, Cells { repeated: 200, beaten: 6, ..NONE });
    assert_eq!(winning_plane(&[off_by_one, plane(0.0, 400.0, stained)]), Some(1));
    assert_eq!(winning_plane(&[plane(0.0, 400.0, Cells { contradicted: 40, ..stained })]), None);
}

#[test]
fn what_repeats_reach_raises_the_bar() {
    let elsewhere = |evidence| plane(200.0, evidence, Cells { from_row: 10, ..WINDOWS });
    assert_eq!(winning_plane(&[plane(0.0, 30.0, PATCHY), elsewhere(20.0)]), None);
    assert_eq!(winning_plane(&[plane(0.0, 30.0, PATCHY), elsewhere(10.0)]), Some(0));
}

#[test]
fn two_unique_planes_are_rivals_only_for_the_same_place() {
    let other = |from_row| plane(200.0, 40.0, Cells { from_row, ..PATCHY });
    assert_eq!(select(&[plane(0.0, 50.0, PATCHY), other(0)], 0.06), Selection::Ambiguous(vec![0, 1]));
    assert_eq!(winning_plane(&[plane(0.0, 50.0, PATCHY), other(10)]), Some(0));
}

#[test]
fn a_mirror_image_must_be_whole_or_have_a_high_count() {
    let mirrored = |cells| plane_by(Linear::stretch(-1.0, 1.0), 600.0, 100.0, cells);
    assert_eq!(winning_plane(&[mirrored(CLEAN)]), Some(0));
    assert_eq!(winning_plane(&[mirrored(PATCHY)]), None);
    assert_eq!(winning_plane(&[Assessment { estimated_share: 0.3, ..mirrored(PATCHY) }]), Some(0));
}

#[test]
fn a_scene_must_explain_clearly_more_with_unique_cells() {
    let with =
        |scene| winner(&[plane(5.0, 150.0, CLEAN), scene]).map(|winner| (winner.scene, winner.is_deep));
    assert_eq!(with(scene(30, 4.0, CLEAN)), Some((Some(1), true)));
    assert_eq!(with(scene(30, 0.8, CLEAN)), Some((Some(1), false)));
    assert_eq!(with(scene(4, 4.0, CLEAN)), Some((None, false)));
    assert_eq!(with(scene(30, 4.0, Cells { repeated: 100, ..NONE })), Some((None, false)));
}

#[test]
fn a_fixed_camera_sees_no_depth_in_what_moves() {
    let fixed = Assessment { is_stationary: true, ..plane(0.0, 150.0, CLEAN) };
    assert_eq!(winner(&[fixed, scene(30, 4.0, CLEAN)]).unwrap().scene, None);
}

#[test]
fn the_search_ends_once_the_estimated_count_is_explained() {
    let certainty = |explained| {
        winner(&[Assessment { estimated: 300, explained, ..plane(0.0, 150.0, CLEAN) }]).unwrap().certainty
    };
    assert_eq!([certainty(280), certainty(100)], [Certainty::Complete, Certainty::Clear]);
}
