//! The text of one cell.

use super::error::TableFault;

/// What programs write for a value that they do not have, besides NaN.
const MISSING: [&str; 7] = ["", "na", "n/a", "#n/a", "null", "none", "-"];

/// A number with either decimal mark. It may be NaN or infinite.
pub(super) fn number(cell: &str) -> Option<f64> {
    let respelled = || cell.replacen(',', ".", 1).replace('−', "-").parse().ok();
    cell.parse().ok().or_else(|| respelled().filter(|_| !cell.starts_with(',') && !cell.ends_with(',')))
}

/// Whether the cell is neither a number nor a gap.
pub(super) fn is_text(cell: &str) -> bool {
    number(cell).is_none() && !MISSING.iter().any(|word| cell.eq_ignore_ascii_case(word))
}

/// Sees that a file keeps to one decimal mark, and that the mark does not group thousands.
pub(super) struct DecimalMark {
    /// The mark that goes with the file's delimiter.
    usual: u8,
    seen: Option<u8>,
    /// The line and text of the first number with the other mark, while all such could be thousands.
    doubt: Option<(usize, String)>,
}

impl DecimalMark {
    pub fn new(delimiter: u8) -> Self {
        Self { usual: if delimiter == b';' { b',' } else { b'.' }, seen: None, doubt: None }
    }

    pub fn note(&mut self, cell: &str, line: impl Fn() -> usize) -> Result<(), TableFault> {
        let Some(place) = cell.bytes().position(|byte| matches!(byte, b'.' | b',')) else { return Ok(()) };
        let mark = cell.as_bytes()[place];
        match self.seen.replace(mark) {
            None if mark != self.usual => self.doubt = Some((line(), cell.to_owned())),
            Some(seen) if seen != mark => {
                return Err(TableFault::MixedMarks { line: line(), cell: cell.to_owned() });
            }
            _ => {}
        }
        if self.doubt.is_some() {
            let (whole, rest) = (cell[..place].trim_start_matches(['-', '+', '−']), &cell[place + 1..]);
            if !(1..=3).contains(&whole.len()) || whole.starts_with('0') || rest.len() != 3 {
                self.doubt = None;
            }
        }
        Ok(())
    }

    pub fn finish(self) -> Result<(), TableFault> {
        self.doubt.map_or(Ok(()), |(line, cell)| Err(TableFault::Ambiguous { line, cell }))
    }
}
