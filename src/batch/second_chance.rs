//! The skipped pairs that are matched after all.
//!
//! Night against day, or a very steep view, looks no better at a glance than two unrelated photos.
//! So once the promising pairs are done, their results say where such pairs may hide.

use std::cmp::Reverse;
use std::collections::HashSet;

use rayon::prelude::*;

use super::error::BatchError;
use super::plan::Pair;
use super::record::Records;

/// At most this many pairs for each photo, so that their time grows with the photos and not with the pairs.
const PER_PHOTO: usize = 10;

/// Why a pair deserves a second chance, the strongest ground first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Ground {
    SharedPartner,
    BothAlone,
    OneAlone,
}

/// Chooses among `pairs`, whose records are all in the cache.
pub(super) fn choose(records: &Records<'_>, pairs: &[Pair]) -> Result<HashSet<Pair>, BatchError> {
    let summary = |&pair: &Pair| {
        let record = records.get(pair)?;
        let skipped =
            record.as_ref().filter(|record| record.tried.is_none()).map(|record| record.prefilter.by_order);
        Ok((record.is_some_and(|record| record.matches() > 0), skipped))
    };
    let summaries = pairs.par_iter().map(summary).collect::<Result<Vec<_>, BatchError>>()?;
    let results = || pairs.iter().copied().zip(&summaries);
    let matched = results().filter_map(|(pair, &(is_match, _))| is_match.then_some(pair));
    let skipped = results().filter_map(|(pair, &(_, by_order))| Some((pair, by_order?)));
    Ok(most_deserving(records.plan.photos.len(), matched, skipped))
}

/// Each skipped pair comes with its count by spatial order, which decides among equal grounds.
fn most_deserving(
    photos: usize,
    matched: impl Iterator<Item = Pair>,
    skipped: impl Iterator<Item = (Pair, usize)>,
) -> HashSet<Pair> {
    let mut partners = vec![HashSet::new(); photos];
    for Pair { a, b } in matched {
        partners[a].insert(b);
        partners[b].insert(a);
    }
    let ground = |Pair { a, b }| match (partners[a].is_empty(), partners[b].is_empty()) {
        (true, true) => Some(Ground::BothAlone),
        (false, false) => (!partners[a].is_disjoint(&partners[b])).then_some(Ground::SharedPartner),
        _ => Some(Ground::OneAlone),
    };
    let mut claims: Vec<_> =
        skipped.filter_map(|(pair, by_order)| Some(((ground(pair)?, Reverse(by_order)), pair))).collect();
    claims.sort_by_key(|&(rank, _)| rank);
    claims.into_iter().take(PER_PHOTO * photos).map(|(_, pair)| pair).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn chosen(photos: usize, matched: &[(usize, usize)]) -> HashSet<(usize, usize)> {
        let all = (0..photos).flat_map(|a| (a + 1..photos).map(move |b| Pair { a, b }));
        let is_match = |pair: &Pair| matched.contains(&(pair.a, pair.b));
        let skipped = all.clone().filter(|pair| !is_match(pair)).map(|pair| (pair, pair.b));
        most_deserving(photos, all.filter(is_match), skipped).iter().map(|pair| (pair.a, pair.b)).collect()
    }

    #[test]
    fn two_groups_stay_apart_and_a_triangle_is_closed() {
        assert_eq!(chosen(5, &[(0, 1), (1, 2), (3, 4)]), HashSet::from([(0, 2)]));
        assert_eq!(chosen(3, &[(0, 1)]), HashSet::from([(0, 2), (1, 2)]));
    }

    #[test]
    fn the_limit_keeps_the_strongest_grounds_and_then_the_best_prefilter_counts() {
        let chosen = chosen(100, &[(0, 1), (1, 2)]);
        assert_eq!(chosen.len(), PER_PHOTO * 100);
        assert!(chosen.contains(&(0, 2)) && chosen.contains(&(3, 99)));
        assert!(!chosen.contains(&(0, 99)) && !chosen.contains(&(3, 4)));
    }
}
