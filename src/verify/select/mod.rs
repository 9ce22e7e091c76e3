//! Chooses among the verified hypotheses: a winner, or the reason that there is none.

#[cfg(test)]
mod tests;

use super::assessment::{Assessment, Confirmed};

/// The least evidence for a match. Chance gives far less, but a few things that look alike come close.
pub(crate) const ENOUGH: f64 = 12.0;
/// With this much evidence, no further features are tried.
const CLEAR: f64 = 20.0;
/// With this much, the winner need not stand out from the hypotheses that repeats have caused.
const OVERWHELMING: f64 = 80.0;
/// A hypothesis with less evidence than this is noise, and no rival.
pub(crate) const NOTEWORTHY: f64 = 4.0;
/// The winner must have this many times the evidence of a rival.
const MARGIN: f64 = 2.0;
/// Mirror images are rare, and half of any symmetric thing mirrors the other half, so they count for less.
const MIRRORED: f64 = 0.7;
/// A mirror image with flaws is believed only if this share of the keypoints is estimated to match.
const WHOLE: f64 = 0.15;
/// A hypothesis needs this many unique cells, and one more for every two that contradict it. But this share of
/// its confirmed cells will do, and so will this many.
const FEWEST_UNIQUE: f64 = 4.0;
const UNIQUE_SHARE: f64 = 0.45;
const PLENTY_UNIQUE: f64 = 40.0;
/// Cells that correlate better than this are under much the same light, which excuses no contradiction.
const SAME_LIGHT: f64 = 0.45;
/// Any two cells off a plane fit some fundamental matrix, so it takes this many to show depth.
const FEWEST_IN_DEPTH: usize = 5;
/// A lens, or the unevenness of a wall, moves points off their plane by less than this many times what shows.
const DEEP: f64 = 1.5;

/// What the hypotheses so far come to. The numbers are indices into the pool.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Selection {
    Winner(Winner),
    /// Several hypotheses fit, the strongest first, and none stands out.
    Ambiguous(Vec<usize>),
    /// Nothing fits better than chance would.
    Chance,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Winner {
    pub plane: usize,
    /// The 3-D scene around that plane, if one explains clearly more.
    pub scene: Option<usize>,
    /// Whether the scene lies further off the plane than a lens or an uneven wall would put it, or the plane
    /// fails in much of its area.
    pub is_deep: bool,
    pub certainty: Certainty,
}

/// How much more searching a winner calls for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Certainty {
    /// Other features may find something better.
    Weak,
    /// It is right, but contradicted in so much that the rest of a 3-D scene may be missing.
    Partial,
    /// Only its copies or its mirror image could be better.
    Clear,
    /// It explains the estimated count, so only its mirror image could be better.
    Complete,
}

/// A plane with the scene around it.
#[derive(Clone, Copy)]
struct Contender<'a> {
    plane: &'a Assessment,
    scene: Option<&'a Assessment>,
    indices: (usize, Option<usize>),
}

/// `least_depth` is the share of a scene's cells that must show depth.
pub(crate) fn select(pool: &[Assessment], least_depth: f64) -> Selection {
    let is_noteworthy = |one: &Assessment| one.is_plane() && one.layer.is_none() && one.evidence > NOTEWORTHY;
    let contender = |index: usize| {
        let scene = scene_around(&pool[index], pool, least_depth);
        Contender { plane: &pool[index], scene: scene.map(|scene| &pool[scene]), indices: (index, scene) }
    };
    let mut field: Vec<Contender<'_>> =
        (0..pool.len()).filter(|&index| is_noteworthy(&pool[index])).map(contender).collect();
    field.sort_by(|one, other| other.weight().total_cmp(&one.weight()));

    match field.iter().find(|one| one.is_credible()) {
        Some(leader) if field.iter().all(|rival| leader.stands_out_from(rival)) => {
            let (plane, scene) = leader.indices;
            let is_deep = leader.scene.is_some_and(|scene| {
                has_depth(scene, least_depth, DEEP) || is_much_contradicted(leader.plane)
            });
            Selection::Winner(Winner {
                plane,
                scene,
                is_deep,
                certainty: certainty(leader.plane, leader.scene),
            })
        }
        _ => {
            let mut rivals: Vec<&Contender<'_>> = Vec::new();
            for one in field.iter().filter(|one| !one.plane.hypothesis.is_mirrored() || is_whole(one.plane)) {
                if !rivals.iter().any(|earlier| earlier.is_one_with(one)) {
                    rivals.push(one);
                }
            }
            match rivals.iter().any(|one| one.plane.evidence > ENOUGH) {
                true => Selection::Ambiguous(rivals.iter().map(|one| one.indices.0).collect()),
                false => Selection::Chance,
            }
        }
    }
}

/// The scene that holds the plane and explains clearly more, with cells that are unique.
fn scene_around(plane: &Assessment, pool: &[Assessment], least_depth: f64) -> Option<usize> {
    // A camera that has not moved sees no parallax, whatever moves in front of it.
    let least = if plane.is_stationary { 2.0 / 3.0 } else { least_depth };
    let explains_more = |&index: &usize| has_depth(&pool[index], least, 0.0) && pool[index].holds(plane);
    let area_in_depth =
        |&index: &usize| pool[index].count(|cell| cell.shows_depth(0.0)) as f64 * pool[index].apart.powi(2);
    (0..pool.len())
        .filter(explains_more)
        .max_by(|one, other| area_in_depth(one).total_cmp(&area_in_depth(other)))
}

/// Whether at least the share `least` of a scene's cells show depth, with so much parallax.
fn has_depth(scene: &Assessment, least: f64, parallax: f64) -> bool {
    scene.count(|cell| cell.shows_depth(parallax))
        >= FEWEST_IN_DEPTH.max((least * scene.count(|_| true) as f64) as usize)
}

impl Contender<'_> {
    fn evidence(&self) -> f64 {
        self.plane.evidence.max(self.scene.map_or(0.0, |scene| scene.evidence))
    }

    /// The evidence as it compares with that of others.
    fn strength(&self) -> f64 {
        let prior = if self.is_doubtful_mirror() { MIRRORED } else { 1.0 };
        prior * self.evidence().max(self.plane.evidence / self.plane.sampled)
    }

    /// Orders contenders. Of two that are confirmed all over, the one whose cells agree better comes first.
    fn weight(&self) -> f64 {
        let prior = if self.is_doubtful_mirror() { MIRRORED } else { 1.0 };
        prior * self.plane.evidence / self.plane.sampled * self.plane.likeness()
    }

    fn is_doubtful_mirror(&self) -> bool {
        self.plane.hypothesis.is_mirrored() && !is_whole(self.plane)
    }

    /// Whether it could win on its own merits.
    fn is_credible(&self) -> bool {
        self.evidence() > ENOUGH && is_distinctive(self.plane) && !self.is_doubtful_mirror()
    }

    fn is_one_with(&self, other: &Self) -> bool {
        self.plane.holds(other.plane) || other.plane.holds(self.plane)
    }

    fn stands_out_from(&self, rival: &Self) -> bool {
        let (own, other) = (self.plane, rival.plane);
        let is_in_scene = self.scene.is_some_and(|scene| scene.holds(other));
        let strength = if is_in_scene { Self { scene: None, ..*rival }.strength() } else { rival.strength() };
        if self.is_one_with(rival) || self.strength() >= MARGIN * strength {
            return true;
        }
        if is_distinctive(other) && !rival.is_doubtful_mirror() {
            // It may be another part of the same scene, or a thing that moves on its own.
            let agrees_far_better = 1.0 - other.likeness() > MARGIN * (1.0 - own.likeness());
            is_in_scene
                || !own.competes_with(other)
                || is_flawless(own) && (!is_flawless(other) || agrees_far_better)
        } else {
            // Repeats have caused it, so it shows how much evidence a false hypothesis gets on this very pair.
            is_flawless(own) || self.evidence() >= OVERWHELMING && self.weight() >= rival.weight()
        }
    }
}

/// Whether the photos agree more widely than the halves of a symmetric thing do.
fn is_whole(one: &Assessment) -> bool {
    is_flawless(one) || one.evidence > CLEAR && one.estimated_share > WHOLE
}

/// Whether enough of what confirms a hypothesis could not be confirmed elsewhere. The less contradicts it, the
/// less is needed: a few stains place a wallpaper.
pub(crate) fn is_distinctive(one: &Assessment) -> bool {
    let needed = (FEWEST_UNIQUE + one.contradicted() as f64 / 2.0)
        .min(UNIQUE_SHARE * one.count(|_| true) as f64)
        .clamp(FEWEST_UNIQUE, PLENTY_UNIQUE);
    one.unique_by(|_| true) >= needed
}

fn is_much_contradicted(one: &Assessment) -> bool {
    2 * one.contradicted() > one.count(|_| true)
}

fn is_flawless(one: &Assessment) -> bool {
    10 * one.contradicted() <= one.count(|_| true) && one.evidence > CLEAR
}

/// Whether a model explains most of a count that chance cannot have given.
pub(super) fn explains_the_count(one: &Assessment) -> bool {
    one.explained >= 30 && 3 * one.explained >= 2 * one.estimated
}

pub(super) fn certainty(plane: &Assessment, scene: Option<&Assessment>) -> Certainty {
    let whole = scene.unwrap_or(plane);
    let is_unique = 3 * whole.count(Confirmed::is_unique) >= 2 * whole.count(|_| true);
    if plane.evidence.max(whole.evidence) <= CLEAR {
        Certainty::Weak
    } else if is_unique && explains_the_count(whole) && 2 * whole.count(|_| true) > whole.cells.len() {
        Certainty::Complete
    } else if scene.is_none() && plane.likeness() > SAME_LIGHT && is_much_contradicted(plane) {
        Certainty::Partial
    } else {
        Certainty::Clear
    }
}
