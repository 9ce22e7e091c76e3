//! Counting by spatial order, after Talker, Moses and Shimshoni (CVPR 2016).

use std::f64::consts::FRAC_2_PI;
use std::ops::Range;

use rand::RngExt;
use rand::seq::{SliceRandom, index};
use rand_distr::StandardNormal;

use super::report::Figure;
use super::trials::{Outcome, Random, Trials};
use crate::count::{Form, Search, by_order, by_order_with};

const MATCHES: usize = 1000;
const RIGHT: usize = 300;
const ERROR: &str = "mean error, % of the matches";
/// The authors' errors with the fast search, by the share of right pairs that are inverted.
const PUBLISHED: [(f64, f64); 7] =
    [(0.0, 4.0), (0.002, 4.1), (0.005, 4.4), (0.02, 5.0), (0.05, 6.2), (0.1, 8.5), (0.15, 10.7)];
const BINS: usize = 10;
const FORMS: [(&str, Form); 2] = [("from neighbours", Form::Local), ("simple form", Form::Simple)];

/// Matches between two images, of which the first `right` are right.
struct Scene {
    /// The places in A and in B, in the units of `overlap`.
    positions: Vec<(f64, f64)>,
    right: usize,
    overlap: [Range<usize>; 2],
}

impl Scene {
    /// The right matches take random ranks of a random interval in each image, and the wrong ones all the others.
    fn new(right: usize, inverted: f64, random: &mut Random) -> Self {
        let overlap = [(); 2].map(|()| {
            let length = random.random_range(right..=MATCHES);
            let start = random.random_range(0..=MATCHES - length);
            start..start + length
        });
        let [a, mut b] = overlap.clone().map(|interval| {
            let chosen = index::sample(random, interval.len(), right);
            let mut ranks: Vec<usize> = chosen.into_iter().map(|rank| interval.start + rank).collect();
            ranks.sort_unstable();
            let mut wrong: Vec<usize> =
                (0..MATCHES).filter(|rank| ranks.binary_search(rank).is_err()).collect();
            wrong.shuffle(random);
            [ranks, wrong].concat()
        });
        disorder(&mut b[..right], inverted, random);
        Self { positions: a.into_iter().zip(b).map(|(a, b)| (a as f64, b as f64)).collect(), right, overlap }
    }

    /// Two copies of one image, with right matches at the same place in both. The simple form is made for this.
    fn aligned(random: &mut Random) -> Self {
        let position = |index| {
            let [x, elsewhere] = [(); 2].map(|()| random.random_range(0.0..MATCHES as f64));
            (x, if index < RIGHT { x } else { elsewhere })
        };
        Self {
            positions: (0..MATCHES).map(position).collect(),
            right: RIGHT,
            overlap: [0..MATCHES, 0..MATCHES],
        }
    }

    fn error(&self, search: Search) -> f64 {
        self.error_among(&self.positions, search)
    }

    fn error_given_overlap(&self) -> f64 {
        let [in_a, in_b] = &self.overlap;
        let is_inside = |&(a, b): &(f64, f64)| in_a.contains(&(a as usize)) && in_b.contains(&(b as usize));
        self.error_among(&self.positions.iter().copied().filter(is_inside).collect::<Vec<_>>(), Search::None)
    }

    fn error_among(&self, positions: &[(f64, f64)], search: Search) -> f64 {
        100.0 * by_order(positions, search).count.abs_diff(self.right) as f64 / MATCHES as f64
    }
}

/// Moves each item by Gaussian parallax, so that about the given share of pairs ends up inverted.
fn disorder(items: &mut [usize], share: f64, random: &mut Random) {
    // Of places from 0 to 1 whose moves differ by δ, a share of |δ| − δ²/2 swap. This solves for the spread of δ.
    let spread = (FRAC_2_PI.sqrt() - (FRAC_2_PI - 2.0 * share).sqrt()) * items.len() as f64 / 2f64.sqrt();
    let moved = |(place, &item): (usize, &usize)| {
        (place as f64 + random.random::<f64>() + spread * random.sample::<f64, _>(StandardNormal), item)
    };
    let mut moved: Vec<_> = items.iter().enumerate().map(moved).collect();
    moved.sort_by(|first, second| first.0.total_cmp(&second.0));
    items.iter_mut().zip(moved).for_each(|(item, moved)| *item = moved.1);
}

pub(super) fn searches(trials: Trials) -> Outcome<Vec<Figure>> {
    let rows = trials.sweep(&[0.0, 100.0, 200.0, 300.0, 500.0, 700.0, 900.0], |right, random| {
        let scene = Scene::new(right as usize, 0.0, random);
        let searched = [Search::None, Search::Fast, Search::Full].map(|search| scene.error(search));
        Ok([&searched[..], &[scene.error_given_overlap()]].concat())
    })?;
    let columns = ["right matches", "no search", "fast search", "full search", "true overlap"];
    let notes = vec![format!("Published for {RIGHT} right matches: 14.5, 4.0, 3.2 and 0.6.")];
    Ok(vec![Figure {
        notes,
        ..Figure::new(&format!("{MATCHES} matches, random overlap"), ERROR, &columns, rows)
    }])
}

pub(super) fn inversions(trials: Trials) -> Outcome<Vec<Figure>> {
    let mut rows = trials.sweep(&PUBLISHED.map(|row| row.0), |inverted, random| {
        let scene = Scene::new(RIGHT, inverted, random);
        Ok(vec![scene.error(Search::Fast), scene.error(Search::Full)])
    })?;
    rows.iter_mut().zip(PUBLISHED).for_each(|(row, published)| row.push(published.1));
    let columns = ["share of right pairs inverted", "fast search", "full search", "published"];
    Ok(vec![Figure::new(
        &format!("{RIGHT} right matches of {MATCHES}, random overlap"),
        ERROR,
        &columns,
        rows,
    )])
}

pub(super) fn calibration(trials: Trials) -> Outcome<Vec<Figure>> {
    let title = |setting| format!("{RIGHT} right matches of {MATCHES}, {setting}");
    let rows = trials.sweep(&PUBLISHED.map(|row| row.0), |inverted, random| {
        Ok(brier_scores(&Scene::new(RIGHT, inverted, random)))
    })?;
    let columns = ["share of right pairs inverted", FORMS[0].0, FORMS[1].0];
    Ok(vec![
        reliability(trials, &title("random overlap"), |random| Scene::new(RIGHT, 0.0, random))?,
        reliability(trials, &title("aligned images"), Scene::aligned)?,
        Figure::new(&title("random overlap"), "Brier score, lower is better", &columns, rows),
    ])
}

/// The mean squared error of the probabilities, for each form.
fn brier_scores(scene: &Scene) -> Vec<f64> {
    let errors = |form| forecasts(scene, form).map(|(stated, right)| (stated - right).powi(2));
    FORMS.iter().map(|form| errors(form.1).sum::<f64>() / MATCHES as f64).collect()
}

/// Each match's probability, and 1 if it is right or 0 if not.
fn forecasts(scene: &Scene, form: Form) -> impl Iterator<Item = (f64, f64)> {
    let stated = by_order_with(&scene.positions, Search::Fast, form).probabilities;
    stated.into_iter().enumerate().map(|(index, stated)| (stated, f64::from(index < scene.right)))
}

/// The share of right matches in each bin of probability.
fn reliability(trials: Trials, title: &str, scene: fn(&mut Random) -> Scene) -> Outcome<Figure> {
    let mut rows: Vec<_> = (0..BINS).map(|bin| vec![(bin as f64 + 0.5) / BINS as f64]).collect();
    for (_, form) in FORMS {
        let counts = trials.mean(|random| {
            let mut bins = [[0.0; 2]; BINS];
            for (stated, right) in forecasts(&scene(random), form) {
                let bin = &mut bins[((stated * BINS as f64) as usize).min(BINS - 1)];
                *bin = [bin[0] + right, bin[1] + 1.0];
            }
            Ok(bins.concat())
        })?;
        rows.iter_mut().zip(counts.as_chunks().0).for_each(|(row, [right, all])| row.push(right / all));
    }
    let scores = trials.mean(|random| Ok(brier_scores(&scene(random))))?;
    let notes = vec![format!("Brier scores: {:.3} and {:.3}.", scores[0], scores[1])];
    let columns = ["stated probability ± 0.05", FORMS[0].0, FORMS[1].0];
    Ok(Figure { notes, ..Figure::new(title, "share that is right", &columns, rows) })
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;

    use super::*;

    #[test]
    fn disorder_inverts_the_share_asked_for() {
        for (share, _) in PUBLISHED {
            let mut items: Vec<usize> = (0..3000).collect();
            disorder(&mut items, share, &mut Random::seed_from_u64(1));
            let before = |place: usize| items[..place].iter().filter(|&&item| item > items[place]).count();
            let found = (0..3000).map(before).sum::<usize>() as f64 / (3000.0 * 2999.0 / 2.0);
            assert!((found - share).abs() <= 0.1 * share, "{found} for {share}");
        }
    }
}
