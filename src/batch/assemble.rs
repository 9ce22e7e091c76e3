//! Writes a run's files from the records in the cache.

use std::cmp::Reverse;
use std::collections::HashSet;

use rayon::prelude::*;

use super::description::Purpose;
use super::error::BatchError;
use super::groups::Groups;
use super::out::{self, OutFolder, file_name};
use super::plan::Pair;
use super::progress::{Observer, Progress, Stage};
use super::record::{Record, Records};
use super::source::Source;
use super::summary::{self, Status};
use super::totals::Totals;
use super::workers;
use crate::export::colmap;

/// The pairs whose records are in memory at once.
const CHUNK: usize = 64;

pub(super) fn write(
    records: &Records<'_>,
    out: OutFolder,
    totals: &mut Totals,
    progress: Observer<'_>,
) -> Result<(), BatchError> {
    let Records { plan, settings, store, .. } = records;
    let ranked = plan.query.map(|_| ranked(records)).transpose()?;
    let pairs = ranked.as_ref().unwrap_or(&plan.pairs);
    progress(Progress::Start(Stage::Writing, pairs.len()));

    let mut table = out.draft(out::SUMMARY)?;
    table.append(summary::PAIRS_HEADER)?;
    let mut match_list = settings.colmap.then(|| out.draft(out::COLMAP_MATCHES)).transpose()?;
    let (mut groups, mut exported) = (Groups::new(plan.photos.len()), HashSet::new());
    for chunk in pairs.chunks(CHUNK) {
        let written: Result<Vec<_>, _> =
            chunk.par_iter().map(|&pair| write_pair(records, &out, pair)).collect();
        for (&pair, (row, record)) in chunk.iter().zip(written?) {
            table.append(&row)?;
            progress(Progress::Step);
            let Some(Record { tried, .. }) = record else { continue };
            totals.skipped += usize::from(tried.is_none());
            let Some(tried) = tried.filter(|tried| tried.matches > 0) else { continue };
            totals.matched += 1;
            groups.join(pair);
            if plan.query.is_some() {
                totals.ranking.push((plan.photos[pair.b].name.clone(), tried.matches));
            }
            // A list may hold a pair both ways round, or a photo with itself. COLMAP takes neither.
            if let Some(list) = &mut match_list
                && pair.a != pair.b
                && exported.insert((pair.a.min(pair.b), pair.a.max(pair.b)))
            {
                let [a, b] = plan.sources(pair).map(Source::label);
                list.append(
                    colmap::match_block([&a, &b], &tried.keypoint_matches.unwrap_or_default()).as_bytes(),
                )?;
            }
        }
    }

    let readable: Vec<usize> =
        (0..plan.photos.len()).filter(|&photo| store.content(photo).is_some()).collect();
    if let Some(list) = match_list {
        workers::for_each(&readable, |&photo| {
            let described = store.description(photo, Purpose::Export)?;
            let text = colmap::feature_file(&described.features, described.size, described.orientation);
            out.write(&file_name(out::COLMAP_FEATURES, &[&plan.photos[photo]], "txt"), text.as_bytes())
        })?;
        list.finish()?;
    }
    let groups = groups.of(readable.into_iter());
    totals.groups = groups.iter().filter(|group| group.len() > 1).count();
    out.write(out::GROUPS.as_ref(), &summary::groups_table(plan, &groups))?;
    table.finish()?;
    out.sweep()
}

/// The pairs with the most matches first.
fn ranked(records: &Records<'_>) -> Result<Vec<Pair>, BatchError> {
    let count = |&pair: &Pair| Ok((pair, records.get(pair)?.as_ref().map(Record::matches)));
    let mut counted = records.plan.pairs.par_iter().map(count).collect::<Result<Vec<_>, BatchError>>()?;
    counted.sort_by_key(|&(_, matches)| Reverse(matches));
    Ok(counted.into_iter().map(|(pair, _)| pair).collect())
}

/// Writes a pair's own files, and returns its row of the summary with its record.
fn write_pair(
    records: &Records<'_>,
    out: &OutFolder,
    pair: Pair,
) -> Result<(Vec<u8>, Option<Record>), BatchError> {
    let (sources, record) = (records.plan.sources(pair), records.get(pair)?);
    let row = match &record {
        None => summary::pair_row(sources, Status::Unreadable),
        Some(Record { prefilter, tried: None }) => {
            summary::pair_row(sources, Status::Skipped { by_order: prefilter.by_order })
        }
        Some(Record { prefilter, tried: Some(tried) }) => {
            let report = records.report(pair, tried)?;
            if report.matched {
                out.write(&file_name(out::REPORTS, &sources, "json"), &report.to_json())?;
            }
            if report.matched && records.settings.overlays {
                out.write(&file_name(out::OVERLAYS, &sources, "jpg"), &records.overlay(pair)?)?;
            }
            summary::pair_row(sources, Status::Tried { by_order: prefilter.by_order, report: &report })
        }
    };
    Ok((row, record))
}
