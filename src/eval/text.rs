//! The results for a terminal.

use super::results::Results;
use super::tables::Table;

/// The spaces between two columns.
const GAP: usize = 2;

impl Results {
    /// The tables and the protocol.
    pub fn to_text(&self) -> String {
        let mut pairs = lines(&self.pair_table());
        let first_mean = 2 + self.scores.len();
        if self.scores.len() == 1 {
            pairs.truncate(first_mean);
        } else {
            pairs.insert(first_mean, String::new());
        }
        let protocol =
            self.protocol.describe().into_iter().map(|(topic, words)| format!("{topic:<14}{words}"));
        let failures = self
            .scores
            .iter()
            .filter_map(|score| Some(format!("{}: {}", score.case.name, score.failure.as_ref()?)));
        let blocks = [
            pairs,
            failures.collect(),
            lines(&self.auc_table()),
            lines(&self.accuracy_table()),
            protocol.collect(),
        ];
        // A file's name must not steer the terminal.
        let printed = |line: &String| line.trim_end().replace(char::is_control, "\u{fffd}") + "\n";
        let blocks = blocks.iter().filter(|lines| !lines.is_empty());
        blocks.map(|lines| lines.iter().map(printed).collect()).collect::<Vec<String>>().join("\n")
    }
}

/// A line of groups, a line of headings, and a line for each row.
fn lines(table: &Table) -> Vec<String> {
    let widest = |cells: &[String]| cells.iter().map(|cell| cell.chars().count()).max().unwrap_or(0);
    let names = ["", table.subject].into_iter().chain(table.rows.iter().map(|row| row.name.as_str()));
    let mut lines: Vec<String> = names.map(Into::into).collect();
    let width = widest(&lines);
    lines.iter_mut().for_each(|line| *line = format!("{line:width$}"));

    let mut column = 0;
    for group in table.groups() {
        let (title, mut span) = (group[0].group, 0);
        for heading in group {
            let values = table.rows.iter().map(|row| heading.format(row.values[column]));
            let cells: Vec<String> = [heading.text.clone()].into_iter().chain(values).collect();
            let width = GAP + widest(&cells).max(if group.len() == 1 { title.len() } else { 0 });
            lines[1..].iter_mut().zip(cells).for_each(|(line, cell)| *line += &format!("{cell:>width$}"));
            (column, span) = (column + 1, span + width);
        }
        lines[0] += &match group.len() {
            2.. if !title.is_empty() => format!("{:GAP$}{:─^2$}", "", format!(" {title} "), span - GAP),
            _ => format!("{title:>span$}"),
        };
    }
    lines
}
