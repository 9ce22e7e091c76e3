//! CSV and its relatives, as people save them.

use csv::{ReaderBuilder, StringRecord, StringRecordsIntoIter};
use ndarray::Array2;

use super::cell::{DecimalMark, number};
use super::error::TableFault;
use super::layout::{Layout, is_comment};
use super::options::TableOptions;
use super::values::{Table, Values};

/// Of two that yield as many numbers, the earlier is taken.
const DELIMITERS: [u8; 5] = *b"\t;,| ";
/// The delimiter and the layout are judged from this many rows.
const SAMPLE: usize = 64;
/// A message quotes at most this many characters of a cell.
const QUOTED: usize = 40;

pub(super) fn read(text: &str, options: TableOptions) -> Result<Table, TableFault> {
    let delimiter = delimiter(text);
    let sample = sample(text, delimiter);
    let sample: Vec<_> = sample.iter().map(|record| cells(record, delimiter)).collect();
    let layout = Layout::new(&sample, options).ok_or(TableFault::Empty)?;

    let (mut values, mut row_names, mut mark) = (Vec::new(), Vec::new(), DecimalMark::new(delimiter));
    let mut rows_seen = 0;
    for record in records(text, delimiter) {
        let record = record?;
        let (cells, line) = (cells(&record, delimiter), || line_of(&record, text));
        rows_seen += usize::from(!cells.is_empty());
        if cells.is_empty() || rows_seen <= layout.skipped || is_comment(&cells, layout.width) {
            continue;
        }
        if cells.len() != layout.width {
            return Err(TableFault::Ragged { line: line(), found: cells.len(), expected: layout.width });
        }
        row_names.extend(layout.name_column.map(|column| cells[column].to_owned()));
        for (cell, column) in layout.value_columns.iter().map(|&column| (cells[column], column + 1)) {
            let bad =
                || TableFault::NotANumber { line: line(), column, cell: cell.chars().take(QUOTED).collect() };
            values.push(number(cell).filter(|value| value.is_finite()).ok_or_else(bad)?);
            mark.note(cell, line)?;
        }
    }
    mark.finish()?;
    if row_names.iter().all(String::is_empty) {
        row_names.clear();
    }
    let columns = layout.value_columns.len();
    let rows = values.len().checked_div(columns).filter(|&rows| rows > 0).ok_or(TableFault::Empty)?;
    let values = Array2::from_shape_vec((rows, columns), values).map_err(|_| TableFault::Empty)?;
    let Layout { column_names, ignored_columns, .. } = layout;
    Ok(Table { values: Values::Double(values), row_names, column_names, ignored_columns })
}

fn records(text: &str, delimiter: u8) -> StringRecordsIntoIter<&[u8]> {
    let mut builder = ReaderBuilder::new();
    builder.delimiter(delimiter).has_headers(false).flexible(true);
    builder.from_reader(text.as_bytes()).into_records()
}

fn sample(text: &str, delimiter: u8) -> Vec<StringRecord> {
    let filled = |record: &StringRecord| record.iter().any(|cell| !cell.trim().is_empty());
    records(text, delimiter).map_while(Result::ok).filter(filled).take(SAMPLE).collect()
}

fn delimiter(text: &str) -> u8 {
    let numbers = |delimiter: &u8| {
        let sample = sample(text, *delimiter);
        // Titles and comments are prose, whose spaces would set its numbers apart.
        let rows = sample.iter().skip(sample.len() / 2).filter(|record| !record.as_slice().starts_with("# "));
        rows.flatten().filter(|cell| number(cell.trim()).is_some()).count()
    };
    DELIMITERS.into_iter().rev().max_by_key(numbers).unwrap_or(b',')
}

/// A row's cells, without padding.
fn cells(record: &StringRecord, delimiter: u8) -> Vec<&str> {
    let mut cells: Vec<_> =
        record.iter().map(str::trim).filter(|cell| delimiter != b' ' || !cell.is_empty()).collect();
    while cells.pop_if(|cell| cell.is_empty()).is_some() {}
    cells
}

/// The reader's own line number is that of the empty lines before a record.
fn line_of(record: &StringRecord, text: &str) -> usize {
    let after_last = record.position().map_or(0, |position| position.byte() as usize);
    let rest = text.get(after_last..).unwrap_or_default().trim_start_matches(['\r', '\n']);
    let before = &text[..text.len() - rest.len()];
    1 + before.matches('\n').count().max(before.matches('\r').count())
}
