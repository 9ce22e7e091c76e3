//! From the winning hypothesis to the final matches and model, of the kind that was asked for.

use super::outcome::Reason;
use crate::appearance::Round;
use crate::geometry::{Homography, Model, ModelKind, Pair, Search, TOLERANCE, simplest_plane};
use crate::options::{ModelChoice, Options};
use crate::refine::{Refined, Views, densify, sample};
use crate::types::{Linear, Match, Measurement, Point, median};
use crate::verify::{Assessment, Confirmed, Winner};

/// A plane serves the parts of a scene that it misses by less than this many times what shows.
const WIDE: f64 = 1.5;
/// A scene is nearly flat if one plane misses this share of it by less than so many times what shows.
const NEARLY_FLAT: f64 = 0.8;
const EVEN: f64 = 5.0;
/// A plane stands out if it fits this share of the scene closely.
const DOMINANT: f64 = 0.6;

/// The matches of two photos, with what is needed to describe them.
pub(super) struct Answer {
    pub model: Option<Model>,
    /// The model with the freedom whose uncertainty counts. That includes the first terms that were left out
    /// for want of evidence, since they may be there all the same.
    pub freest: Option<Model>,
    /// The largest plane, if the model is not one.
    pub plane: Option<Homography>,
    pub matches: Vec<Match>,
    /// A sample of them, with their uncertainty.
    pub pairs: Vec<Pair>,
    pub measurement: Measurement,
    /// Unique matches from all over the scene, if it has depth.
    pub scene: Vec<[Point; 2]>,
    pub evidence: f64,
    pub confirming: usize,
}

impl Answer {
    /// The winner came from `round`. `is_swapped` says that the views are not in the caller's order.
    pub fn new(
        views: Views<'_>,
        pool: &[Assessment],
        winner: Winner,
        round: &Round,
        is_swapped: bool,
        options: &Options,
    ) -> Result<Self, Reason> {
        let (plane, scene) = (&pool[winner.plane], winner.scene.map(|scene| &pool[scene]));
        // The matches are measured from the caller's first photo. The other way round is tried too before giving
        // up, so that the verdict is the same in either order.
        let measured = |model: Model, support: &[Pair], confirmed: &[[Point; 2]], apart: f64| {
            let forth = || densify(views, model, support, confirmed, apart);
            let back = || {
                let support: Vec<Pair> = support.iter().map(Pair::swapped).collect();
                let confirmed: Vec<[Point; 2]> = confirmed.iter().map(|&[a, b]| [b, a]).collect();
                let apart = apart / median(support.iter().map(|pair| pair.b_from_a.scale()))?;
                densify(Views { a: views.b, b: views.a }, model.swapped(), &support, &confirmed, apart)
                    .map(Refined::swapped)
            };
            if is_swapped { back().or_else(forth) } else { forth().or_else(back) }
        };
        let densified = |winner: &Assessment| {
            let confirmed: Vec<[Point; 2]> = winner.confirmed().map(|cell| [cell.a, cell.b]).collect();
            // A scene may have been found in one corner, so it spreads from its plane too.
            let of_plane = plane.hypothesis.support.iter().filter(|_| !winner.is_plane());
            let support: Vec<Pair> = winner
                .hypothesis
                .support
                .iter()
                .chain(of_plane.step_by(plane.hypothesis.support.len() / 100 + 1))
                .copied()
                .collect();
            measured(winner.hypothesis.model, &support, &confirmed, winner.apart).ok_or(Reason::Chance)
        };
        // In a scene with depth, the plane that was found first may not be the one that serves most of it.
        let visible = views.b.photo.size().visible_miss();
        let widest = scene.and_then(|scene| widest_plane(scene, WIDE * visible, options.seed));
        let on_plane = || {
            let Some(((model, cells), scene)) = widest.as_ref().zip(scene) else { return densified(plane) };
            let ends: Vec<[Point; 2]> = cells.iter().map(|pair| [pair.a, pair.b]).collect();
            let refined = measured(*model, cells, &ends, scene.apart).map_or_else(|| densified(plane), Ok)?;
            let served = |model: &Model, limit: f64| {
                scene.count(|cell| model.residual(cell.a, cell.b) < limit * visible) as f64
                    / scene.count(|_| true) as f64
            };
            let even = widest_plane(scene, EVEN * visible, options.seed).map(|even| even.0);
            // A surface that is nearly flat, but in which no one plane stands out, is served best by a compromise.
            let even = even
                .filter(|even| served(&refined.model, 0.5) < DOMINANT && served(even, EVEN) > NEARLY_FLAT);
            Ok(Refined { model: even.unwrap_or(refined.model), ..refined })
        };
        let unique = scene.iter().flat_map(|scene| scene.confirmed()).filter(|cell| cell.is_unique());
        let with = |model: Option<Model>, matches, pairs, measurement| Self {
            model,
            freest: model,
            plane: None,
            matches,
            pairs,
            measurement,
            scene: unique.clone().map(|cell| [cell.a, cell.b]).collect(),
            evidence: plane.evidence.max(scene.map_or(0.0, |scene| scene.evidence)),
            confirming: plane.confirming,
        };
        let of =
            |refined: Refined| with(Some(refined.model), refined.matches, refined.pairs, refined.measurement);
        Ok(
            match (
                options.model,
                scene.filter(|_| winner.is_deep || options.model == ModelChoice::Fundamental),
            ) {
                (ModelChoice::None, _) => with(
                    None,
                    by_appearance(round, scene.unwrap_or(plane))?,
                    Vec::new(),
                    Measurement::Keypoints,
                ),
                (ModelChoice::Fundamental, None) => return Err(Reason::NoParallax),
                (ModelChoice::Auto | ModelChoice::Fundamental, Some(scene)) => {
                    let refined = densified(scene)?;
                    let largest = widest.as_ref().map_or(plane.hypothesis.model, |widest| widest.0);
                    let largest = *largest
                        .refined(&sample(views, &refined.matches), 2)
                        .plane()
                        .unwrap_or(&plane.hypothesis.plane);
                    Self { plane: Some(largest), ..of(refined) }
                }
                (ModelChoice::Auto | ModelChoice::Homography, _) => of(on_plane()?).simplified(),
                (ModelChoice::Affine, _) => {
                    of(constrained(views, on_plane()?, ModelKind::Affine, options.seed)?)
                }
                (ModelChoice::Similarity, _) => {
                    of(constrained(views, on_plane()?, ModelKind::Similarity, options.seed)?)
                }
            },
        )
    }

    /// With the simplest plane that the matches support. It is a homography all the same.
    fn simplified(self) -> Self {
        let Some(Model::Homography(full)) = self.model else { return self };
        let (map, freest) = match simplest_plane(full, &self.pairs) {
            Model::Similarity(map) => (map, Model::Affine(map)),
            Model::Affine(map) => (map, Model::Homography(map)),
            _ => return self,
        };
        Self { model: Some(Model::Homography(map)), freest: Some(freest), ..self }
    }

    /// The same answer with A and B exchanged.
    pub fn swapped(self) -> Self {
        let plane = self.plane.and_then(|map| Model::Homography(map).swapped().plane().copied());
        Self {
            model: self.model.as_ref().map(Model::swapped),
            freest: self.freest.as_ref().map(Model::swapped),
            plane,
            matches: self.matches.into_iter().map(Match::swapped).collect(),
            pairs: self.pairs.iter().map(Pair::swapped).collect(),
            scene: self.scene.into_iter().map(|[a, b]| [b, a]).collect(),
            ..self
        }
    }
}

/// Round 1's matching as it stands, if the winner bears out enough of it to be worth having.
fn by_appearance(round: &Round, winner: &Assessment) -> Result<Vec<Match>, Reason> {
    let model = winner.hypothesis.model;
    let fitting = round.pairs.iter().filter(|pair| model.accepts(pair)).count();
    (fitting > model.kind().sample_size().min(round.pairs.len() / 2)).then_some(()).ok_or(Reason::Chance)?;
    let to_match = |(&Pair { a, b, b_from_a, .. }, confidence)| Match { a, b, confidence, b_from_a };
    let mut matches: Vec<Match> =
        round.pairs.iter().zip(round.matching.confidences()).map(to_match).collect();
    matches.sort_by(|one, other| other.confidence.total_cmp(&one.confidence));
    Ok(matches)
}

/// The plane that puts most of a scene's cells within `tolerance` pixels of their place, and those cells.
fn widest_plane(scene: &Assessment, tolerance: f64, seed: u64) -> Option<(Model, Vec<Pair>)> {
    let variance = tolerance.powi(2) / TOLERANCE;
    let pair = |&Confirmed { a, b, b_from_a, step, .. }: &Confirmed| Pair {
        a,
        b,
        b_from_a,
        covariance: Linear::IDENTITY * variance,
        reach: 8.0 * step,
    };
    let pairs: Vec<Pair> = scene.confirmed().map(pair).collect();
    let fit = Search::new(&pairs, seed).fit(ModelKind::Homography).filter(|fit| fit.inliers.len() >= 8)?;
    Some((fit.model, fit.inliers.iter().map(|&i| pairs[i]).collect()))
}

/// The plane of a simpler kind that most of the matches fit, with those matches.
fn constrained(
    views: Views<'_>,
    mut refined: Refined,
    kind: ModelKind,
    seed: u64,
) -> Result<Refined, Reason> {
    let rough = Search::new(&sample(views, &refined.matches), seed).fit(kind).ok_or(Reason::Chance)?.model;
    refined.model = rough.refined(&refined.pairs, 3);
    let tolerance = |one: &Match| {
        let usual = 1.5 * views.b.pyramid.pixel().max(views.a.pyramid.pixel() * one.b_from_a.scale());
        usual * if refined.measurement == Measurement::Edges { 2.0 } else { 1.0 }
    };
    refined.matches.retain(|one| refined.model.residual(one.a, one.b) < tolerance(one));
    (!refined.matches.is_empty()).then_some(refined).ok_or(Reason::Chance)
}
