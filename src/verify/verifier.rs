//! The one scorer of hypotheses, whatever proposed them.

use rayon::prelude::*;

use super::assessment::{Assessment, Confirmed};
use super::cells::{Cells, Measured, independence};
use super::keypoints::confirm;
use super::layer::Layer;
use super::select::{Certainty, NOTEWORTHY, certainty, explains_the_count, is_distinctive};
use crate::appearance::Round;
use crate::geometry::{Homography, Pair, surprise};
use crate::propose::{Hypothesis, is_stationary};
use crate::refine::{Layout, Site, Views};
use crate::types::{Grid, Linear, Point, bounds, median};

/// The cells of a plane. Noise or blur may leave only coarser ones anything to say.
const FINE: Layout = Layout { count: 240.0, spacing: 24.0, closest: 14.0, margin: 0.5 };
const COARSE: Layout = Layout { count: 140.0, spacing: 16.0, ..FINE };
/// They are tried if the fine ones give less evidence than this, with at least so many confirmed.
const SETTLED: f64 = 60.0;
const FEWEST: usize = 6;
/// Photos share only a small area if it holds no more cells than this.
const FEW: usize = 60;
/// A plane that explains the estimated count is first tried on this many of its cells.
const GLANCE: f64 = 36.0;
/// Keypoints give at most this much evidence for each confirmed cell. Along an edge they confirm each other for nothing.
const PER_CELL: f64 = 2.0;
/// They count in full for a plane that explains this share of the estimated count.
const OF_THE_COUNT: f64 = 0.25;
/// A scene is verified as about this many local planes, with samples at most this many times the finest.
const LOCAL_PLANES: f64 = 200.0;
const COARSEST: f64 = 1.5;
/// Its cells lie on matches that were chosen for looking alike. So they must correlate this well, chance is
/// taken to confirm this share of them, and so many are set aside because the model was fitted to them.
const SCENE_LIKENESS: f64 = 0.35;
const SCENE_CHANCE: f64 = 0.1;
const SCENE_FITTED: usize = 7;

/// Scores hypotheses on the keypoints and the pixels of two photos.
#[derive(Clone, Copy)]
pub(crate) struct Verifier<'a> {
    pub views: Views<'a>,
    /// The round whose keypoints are counted.
    pub round: &'a Round,
    /// The first round, whose candidates are searched for rivals too.
    pub first: &'a Round,
}

impl Verifier<'_> {
    pub fn verify(&self, hypothesis: Hypothesis) -> Assessment {
        let estimated =
            &self.round.pairs[..self.round.pairs.len().min(self.round.matching.count_by_increments)];
        let assessment = Assessment {
            evidence: 0.0,
            confirming: 0,
            estimated: estimated.len(),
            explained: estimated.iter().filter(|pair| hypothesis.model.accepts(pair)).count(),
            cells: Vec::new(),
            apart: 1.0,
            is_stationary: false,
            sampled: 1.0,
            estimated_share: estimated.len() as f64
                / self.round.features[0].places().min(self.round.features[1].places()).max(1) as f64,
            layer: None,
            hypothesis,
        };
        if assessment.is_plane() { self.plane(assessment) } else { self.scene(assessment) }
    }

    fn cells(&self, hypothesis: &Hypothesis) -> Cells<'_> {
        let main_plane = hypothesis.model.plane().is_none().then(|| hypothesis.visible_plane());
        Cells { views: self.views, rounds: [self.round, self.first], main_plane }
    }

    fn plane(&self, mut assessment: Assessment) -> Assessment {
        let support = &assessment.hypothesis.support.clone();
        let (plane, cells) = (assessment.hypothesis.visible_plane(), self.cells(&assessment.hypothesis));
        let measure = |layout: Layout, most: f64| {
            let lattice = self.views.lattice(&plane, support, layout);
            // Multiples of the golden ratio fall evenly on a lattice of any width.
            let share = if lattice.sites.len() <= FEW { 1.0 } else { most / lattice.sites.len() as f64 };
            let taken =
                lattice.sites.iter().zip(0..).filter(|one| (f64::from(one.1) * 0.618_034).fract() < share);
            let sites: Vec<Site> = taken.map(|one| *one.0).collect();
            let measured = cells.measure(&sites, lattice.spacing / share.min(1.0).sqrt());
            let whole = || self.views.lattice(&plane, support, Layout { margin: 1e3, ..layout });
            if lattice.sites.len() <= FEW && whole().sites.len() <= FEW {
                measured.of_small_area(lattice.spacing)
            } else {
                Measured { sampled: share.min(1.0), ..measured }
            }
        };
        let is_promising = explains_the_count(&assessment);
        let (keypoints, mut measured) = rayon::join(
            || confirm(self.views, self.round, &plane, assessment.explained),
            || measure(FINE, if is_promising { GLANCE } else { f64::INFINITY }),
        );
        assessment.confirming = keypoints.count;
        // Repeats confirm any shift between them, but the matches that make up the estimated count are distinctive.
        let by_keypoints = keypoints.evidence
            * (assessment.explained as f64 / (OF_THE_COUNT * assessment.estimated as f64)).min(1.0);
        let take = |assessment: &mut Assessment, measured: &Measured| {
            assessment.evidence =
                measured.evidence.max(by_keypoints.min(PER_CELL * measured.confirmed() as f64));
            (assessment.apart, assessment.sampled) = (measured.apart, measured.sampled);
            assessment.cells =
                if assessment.evidence > NOTEWORTHY { cells.with_rivals(measured) } else { Vec::new() };
        };
        if is_promising {
            take(&mut assessment, &measured);
        }
        if !is_promising || certainty(&assessment, None) < Certainty::Complete {
            if is_promising {
                measured = measure(FINE, f64::INFINITY);
            }
            if measured.evidence < SETTLED && measured.confirmed() >= FEWEST {
                let coarse = measure(COARSE, f64::INFINITY);
                measured = if coarse.evidence > measured.evidence { coarse } else { measured };
            }
            take(&mut assessment, &measured);
        }
        if let Some((map, middle)) = upright_map(self.views, &assessment) {
            let pair =
                Pair { a: middle, b: map.apply(middle), b_from_a: map.local_map(middle), ..support[0] };
            assessment.is_stationary = is_stationary(self.views, &pair);
            // Thin marks leave gaps, or windows in which much else differs. Repeats that move are no layer.
            let is_everywhere = 5 * assessment.count(|cell| cell.likeness > 0.8) > 4 * assessment.cells.len();
            if !is_everywhere && (assessment.is_stationary || is_distinctive(&assessment)) {
                assessment.layer = Layer::find(self.views, &map, assessment.is_stationary);
            }
        }
        assessment
    }

    /// A fundamental matrix claims no area, so next to nothing could contradict it. A scene is verified as the
    /// small planes around its support instead, and only those that are unique count.
    fn scene(&self, assessment: Assessment) -> Assessment {
        let (views, support) = (self.views, &assessment.hypothesis.support);
        let finest =
            median(support.iter().map(|pair| views.finest_steps_in_a(pair.b_from_a).scale())).unwrap_or(1.0);
        let count = if explains_the_count(&assessment) && assessment.explained > 200 {
            LOCAL_PLANES / 2.5
        } else {
            LOCAL_PLANES
        };
        let (low, high) = bounds(support.iter().map(|pair| pair.a));
        let apart = ((high.x - low.x) * (high.y - low.y) / count).sqrt().max(FINE.spacing * finest);
        let mut taken = Grid::around([low, high], apart);
        let spread: Vec<&Pair> = support.iter().filter(|pair| taken.occupy(pair.a)).collect();
        let step = (apart / finest / FINE.spacing).clamp(1.0, COARSEST);
        let site = |pair: &Pair| {
            let Pair { a, b, b_from_a, .. } = views.aligned(pair).unwrap_or(*pair);
            Site { a, b, b_from_a, in_a: views.finest_steps_in_a(b_from_a) * step }
        };
        let sites: Vec<Site> = spread.into_par_iter().with_min_len(8).map(site).collect();
        let cells = self.cells(&assessment.hypothesis);
        let scene = Assessment {
            cells: cells.with_rivals(&cells.measure(&sites, FINE.spacing)),
            apart,
            ..assessment
        };
        let independent = independence(apart / finest / step);
        let unique = scene.unique_by(|cell| cell.likeness > SCENE_LIKENESS) * independent;
        let tries = (sites.len() as f64 * independent) as usize;
        Assessment {
            evidence: surprise((unique as usize).saturating_sub(SCENE_FITTED), tries, SCENE_CHANCE),
            ..scene
        }
    }
}

/// The shift and zoom that most confirmed cells fit, with a point among them. The plane itself may be far from
/// upright, if it rests on one line of text.
fn upright_map(views: Views<'_>, plane: &Assessment) -> Option<(Homography, Point)> {
    let cells = || plane.confirmed();
    let middle = |of: &dyn Fn(&Confirmed) -> Point| {
        Some(Point::new(median(cells().map(|cell| of(cell).x))?, median(cells().map(|cell| of(cell).y))?))
    };
    let (centre, [size_a, size_b]) = (middle(&|cell| cell.a)?, views.sizes());
    let ratio = |a: u32, b: u32| f64::from(b) / f64::from(a);
    let local = plane.hypothesis.plane.local_map(centre);
    let zooms = [
        Linear::IDENTITY,
        Linear::stretch(ratio(size_a.width, size_b.width), ratio(size_a.height, size_b.height)),
        Linear::stretch(local.x_axis.x.abs(), local.y_axis.y.abs()),
    ];
    let with_zoom = |zoom: Linear| {
        let map = Homography::affine(zoom, middle(&|cell| cell.b - zoom * cell.a)?);
        let fitting = plane.count(|cell| map.apply(cell.a).distance(cell.b) < 0.7 * cell.step);
        (3 * fitting > 2 * plane.count(|_| true)).then_some((map, centre))
    };
    zooms.into_iter().find_map(with_zoom)
}
