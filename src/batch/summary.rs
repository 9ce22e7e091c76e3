//! The CSV tables: one row for each pair, and one for each photo's group.

use super::plan::Plan;
use super::source::Source;
use crate::io::csv_text;
use crate::report::Report;

/// The `look` column holds the pre-filter's count by spatial order.
pub(super) const PAIRS_HEADER: &[u8] =
    b"a,b,status,matches,model,residual,evidence,overlap_a,overlap_b,reason,look\n";

/// What became of a pair.
pub(super) enum Status<'a> {
    Unreadable,
    Skipped { by_order: usize },
    Tried { by_order: usize, report: &'a Report },
}

fn line(cells: &[String]) -> Vec<u8> {
    let mut writer = csv::WriterBuilder::new().buffer_capacity(256).from_writer(Vec::new());
    // Writing one row to memory cannot fail.
    let _ = writer.write_record(cells);
    writer.into_inner().unwrap_or_default()
}

fn name(photo: &Source) -> String {
    csv_text(&photo.label()).into_owned()
}

fn cell(value: Option<impl ToString>) -> String {
    value.map_or_else(String::new, |value| value.to_string())
}

pub(super) fn pair_row([a, b]: [&Source; 2], status: Status<'_>) -> Vec<u8> {
    let (word, by_order, report) = match status {
        Status::Unreadable => ("unreadable", None, None),
        Status::Skipped { by_order } => ("skipped", Some(by_order), None),
        Status::Tried { by_order, report } => {
            (if report.matched { "match" } else { "no_match" }, Some(by_order), Some(report))
        }
    };
    let overlap = report.and_then(|report| report.overlap);
    let reason = serde_json::json!(report.and_then(|report| report.reason));
    line(&[
        name(a),
        name(b),
        word.to_owned(),
        cell(report.map(|report| report.matches.len())),
        cell(report.and_then(|report| Some(report.model?.kind()))),
        cell(report.and_then(|report| report.residual)),
        cell(report.and_then(|report| report.evidence)),
        cell(overlap.map(|both| both.a)),
        cell(overlap.map(|both| both.b)),
        cell(reason["code"].as_str()),
        cell(by_order),
    ])
}

pub(super) fn groups_table(plan: &Plan, groups: &[Vec<usize>]) -> Vec<u8> {
    let mut table = b"group,size,photo\n".to_vec();
    for (group, number) in groups.iter().zip(1usize..) {
        for &photo in group {
            table.extend(line(&[number.to_string(), group.len().to_string(), name(&plan.photos[photo])]));
        }
    }
    table
}
