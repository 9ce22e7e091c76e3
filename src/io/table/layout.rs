//! Where the numbers of a text table are, judged from its first rows.

use super::cell::{is_text, number};
use super::options::TableOptions;

/// Headings under which even numbers are names.
const NAME_HEADINGS: [&str; 6] = ["", "id", "name", "index", "row", "unnamed: 0"];
/// From this many columns up, a row of 0, 1, 2, … is a header even above whole numbers.
const SURELY_NUMBERED: usize = 8;

pub(super) struct Layout {
    /// The rows above the first vector: titles, comments and the header.
    pub skipped: usize,
    /// The cells of a row, with its name.
    pub width: usize,
    pub name_column: Option<usize>,
    pub value_columns: Vec<usize>,
    /// The other columns of words, such as labels or remarks.
    pub ignored_columns: Vec<usize>,
    pub column_names: Vec<String>,
}

impl Layout {
    /// `None` if there is no number in `rows`.
    pub fn new(rows: &[Vec<&str>], options: TableOptions) -> Option<Self> {
        let holds_numbers = |row: &&Vec<&str>| row.iter().any(|cell| number(cell).is_some());
        let widths: Vec<usize> = rows.iter().filter(holds_numbers).map(Vec::len).collect();
        let votes = |width: &usize| widths.iter().filter(|other| *other == width).count();
        let width = widths.iter().copied().rev().max_by_key(votes)?;

        let is_title = |pair: &&[Vec<&str>]| {
            let (row, next) = (&pair[0], &pair[1]);
            let is_words = row[0].starts_with('#') || is_text(row[0]) && !holds_numbers(&row);
            let is_above_header = is_heading(next) && (is_text(row[0]) || row[0].is_empty());
            is_above_header && (is_words || row.len() < next.len())
                || is_words && row.len() == 1 && width > 2
                || is_comment(row, width)
        };
        let titles = rows.windows(2).take_while(is_title).count();
        let (first, below) = rows[titles..].split_first()?;
        let has_header = options.header.unwrap_or_else(|| is_header(first, below));
        let body = if has_header { below } else { &rows[titles..] };

        // R writes no heading above the names.
        let is_short = has_header && first.len() + 1 == width && width > 2;
        let has_names = options.row_names.unwrap_or_else(|| {
            let is_announced = is_short || has_header && is_name_heading(first[0]);
            let worded = body.iter().filter(|row| row[0].is_empty() || is_text(row[0])).count();
            width > 1 && (is_announced || 2 * worded > body.len())
        });
        let (mut ignored_columns, value_columns): (Vec<usize>, Vec<usize>) =
            (usize::from(has_names)..width).partition(|&column| holds_words(body, column));
        let may_be_elsewhere = options.row_names.is_none() && !has_names && !ignored_columns.is_empty();
        let name_column =
            if may_be_elsewhere { Some(ignored_columns.remove(0)) } else { has_names.then_some(0) };

        let lacking =
            width.checked_sub(first.len()).filter(|&lacking| has_header && lacking <= usize::from(has_names));
        let headings =
            |lacking: usize| value_columns.iter().map(|column| first[column - lacking].to_owned()).collect();
        let column_names = lacking.map(headings).unwrap_or_default();
        let skipped = titles + usize::from(has_header);
        Some(Self { skipped, width, name_column, value_columns, ignored_columns, column_names })
    }
}

/// Numbers with units or separators do not start with a letter, so they are refused rather than left out.
fn holds_words(rows: &[Vec<&str>], column: usize) -> bool {
    let cells = || rows.iter().filter_map(|row| row.get(column));
    cells().all(|cell| number(cell).is_none())
        && cells().any(|cell| is_text(cell) && cell.starts_with(char::is_alphabetic))
}

/// A name may start with `#` too, but then a whole row of numbers follows it.
pub(super) fn is_comment(row: &[&str], width: usize) -> bool {
    let is_vector = width > 1 && row.len() == width && row[1..].iter().any(|cell| number(cell).is_some());
    row[0].starts_with('#') && is_text(row[0]) && !is_vector
}

fn is_name_heading(cell: &str) -> bool {
    let cell = cell.to_lowercase();
    NAME_HEADINGS.contains(&cell.as_str()) || cell.ends_with("_id") || cell.ends_with(" id")
}

/// Whether most of the row is words, so that a vector with a slip in it is not taken for a header.
fn is_heading(row: &[&str]) -> bool {
    let cells = &row[usize::from(row.len() > 1)..];
    number(row[0]).is_none() && 2 * cells.iter().filter(|cell| is_text(cell)).count() > cells.len()
}

/// pandas numbers the columns of a bare array, so a header may be all numbers.
fn is_header(row: &[&str], below: &[Vec<&str>]) -> bool {
    let counts =
        |cells: &[&str], from: usize| cells.iter().zip(from..).all(|(cell, n)| *cell == n.to_string());
    let next = below.first().map_or(&[][..], Vec::as_slice);
    let is_above_fractions = !next.is_empty() && next.iter().all(|cell| cell.contains(['.', ',', 'e']));
    let is_above_name = next.first().is_some_and(|cell| is_text(cell));
    is_heading(row)
        || counts(row, 0) && (row.len() >= SURELY_NUMBERED || row.len() > 1 && is_above_fractions)
        || row.len() > 1
            && is_name_heading(row[0])
            && (counts(&row[1..], 0) || counts(&row[1..], 1) || row[0].is_empty() && is_above_name)
}
