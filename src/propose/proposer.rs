//! What a proposer is given, and what it returns.

use crate::appearance::Round;
use crate::geometry::{Fit, Homography, Model, Pair, Search, VisiblePlane, simplest_plane};
use crate::refine::Views;

/// Proposers always draw the same samples, so that a verdict does not hang on luck.
const SEED: u64 = 0;
/// This many pairs fix a homography well enough to be verified.
const FIRM: usize = 200;

/// A source of hypotheses.
pub(crate) trait Proposer: Sync {
    fn propose(&self, context: &Context<'_>) -> Vec<Hypothesis>;
}

/// What is known so far about two photos.
#[derive(Clone, Copy)]
pub(crate) struct Context<'a> {
    pub views: Views<'a>,
    /// Round 1 on the features in hand.
    pub round: &'a Round,
    /// Its tentative matches and those of the earlier rounds, most probable first.
    pub tentative: &'a [Pair],
    /// The earlier planes that beat chance, the strongest first.
    pub established: &'a [&'a Hypothesis],
    /// The 3-D scenes that have been verified.
    pub scenes: &'a [&'a Hypothesis],
    /// The plane that would win as things stand, or else the strongest that repeats do not explain.
    pub leader: Option<&'a Hypothesis>,
    /// The least share of the matches that must lie off a plane for a 3-D scene to be worth proposing.
    pub least_depth: f64,
}

impl Context<'_> {
    /// RANSAC on tentative matches, with a budget from the estimated count.
    pub fn search<'p>(&self, pairs: &'p [Pair]) -> Search<'p> {
        let left_out = self.tentative.len().saturating_sub(pairs.len());
        Search::new(pairs, SEED).expecting(self.round.matching.count().saturating_sub(left_out))
    }

    /// The plane after edge correlation has carried it outward, unless next to nothing fits it.
    pub fn grown(&self, map: Homography, support: &[Pair]) -> Option<Hypothesis> {
        let grown = self.views.grow(map, support)?;
        Some(Hypothesis {
            model: Model::Homography(grown.map),
            plane: grown.map,
            support: grown.support,
            nearby: grown.found,
        })
    }

    /// Whether an established plane explains the pair.
    pub fn is_explained(&self, pair: &Pair) -> bool {
        self.established.iter().any(|one| one.model.accepts(pair))
    }
}

/// A way in which the photos may match.
#[derive(Clone, Debug)]
pub(crate) struct Hypothesis {
    pub model: Model,
    /// The model itself if it is a plane, and else the main plane of the scene.
    pub plane: Homography,
    /// The pairs that suggested it, best first. Never empty.
    pub support: Vec<Pair>,
    /// Pairs that were measured on the pixels around it, whether they fit it or not.
    pub nearby: Vec<Pair>,
}

impl Hypothesis {
    /// A fit to `pairs`.
    pub fn of(fit: &Fit, pairs: &[Pair], plane: Homography) -> Self {
        Self {
            model: fit.model,
            plane,
            support: fit.inliers.iter().map(|&i| pairs[i]).collect(),
            nearby: Vec::new(),
        }
    }

    /// With the simplest plane that its support allows, which goes least astray far from it.
    pub fn simplified(self) -> Self {
        if self.support.len() >= FIRM {
            return self;
        }
        let plane = simplest_plane(self.plane, &self.support).plane().copied().unwrap_or(self.plane);
        Self { model: Model::Homography(plane), plane, ..self }
    }

    /// The plane, on the side of its horizon where its support lies.
    pub fn visible_plane(&self) -> VisiblePlane {
        let plane = Model::Homography(self.plane);
        let seen = self.support.iter().find(|pair| plane.accepts(pair)).or(self.support.first());
        VisiblePlane::new(self.plane, seen.map(|pair| pair.a).unwrap_or_default())
    }

    pub fn is_mirrored(&self) -> bool {
        self.support.first().is_some_and(|pair| pair.b_from_a.determinant() < 0.0)
    }

    /// Whether this adds nothing to an earlier hypothesis.
    pub fn repeats(&self, earlier: &Self) -> bool {
        let is_alike =
            |pair: &Pair| self.plane.apply(pair.a).distance(earlier.plane.apply(pair.a)) < 0.05 * pair.reach;
        match (self.model.plane(), earlier.model.plane()) {
            (Some(_), Some(_)) => {
                10 * self.support.len() <= 12 * earlier.support.len() && self.support.iter().all(is_alike)
            }
            _ => self.model == earlier.model,
        }
    }

    /// Whether most of the pairs fit this hypothesis, within half their reach.
    pub fn explains(&self, pairs: &[Pair]) -> bool {
        let fits = |pair: &&Pair| {
            self.model.residual(pair.a, pair.b) < 0.5 * pair.reach && self.model.agrees_with_frame(pair)
        };
        2 * pairs.iter().filter(fits).count() > pairs.len()
    }
}
