//! The results of an experiment, as text, JSON and SVG.

use serde::Serialize;

use super::experiment::Experiment;
use crate::plot::{self, Axis, Plot, Series};

/// The results of an experiment.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Report {
    /// What was simulated.
    pub experiment: Experiment,
    /// The seed of the random numbers.
    pub seed: u64,
    /// The trials behind each number.
    pub trials: usize,
    /// The tables.
    pub figures: Vec<Figure>,
}

/// A table whose first column is a setting, and whose others measure one thing for several methods.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Figure {
    /// What was done.
    pub title: String,
    /// What the numbers are.
    pub measure: String,
    /// The headings.
    pub columns: Vec<String>,
    /// The numbers. NaN, or `null` in JSON, stands where there is none.
    pub rows: Vec<Vec<f64>>,
    /// The setting from which a theorem guarantees recovery.
    pub threshold: Option<f64>,
    /// Remarks and single numbers that go with the table.
    pub notes: Vec<String>,
}

impl Report {
    /// The tables, aligned for a terminal.
    pub fn to_text(&self) -> String {
        let tables: String = self.figures.iter().map(|figure| figure.to_text() + "\n").collect();
        format!("{tables}Trials for each number: {}. Seed: {}.\n", self.trials, self.seed)
    }

    /// The JSON report.
    pub fn to_json(&self) -> serde_json::Result<Vec<u8>> {
        #[derive(Serialize)]
        struct Versioned<'a> {
            format: u32,
            #[serde(flatten)]
            report: &'a Report,
        }
        Ok((serde_json::to_string(&Versioned { format: 1, report: self })? + "\n").into_bytes())
    }

    /// A plot of each table, in one SVG image.
    pub fn to_svg(&self) -> String {
        plot::stacked(&self.figures.iter().map(Figure::to_plot).collect::<Vec<_>>())
    }
}

impl Figure {
    pub(super) fn new(title: &str, measure: &str, columns: &[&str], rows: Vec<Vec<f64>>) -> Self {
        let columns = columns.iter().map(|&heading| heading.to_owned()).collect();
        Self { title: title.to_owned(), measure: measure.to_owned(), columns, rows, ..Self::default() }
    }

    /// The (setting, number) of each row that has the column.
    fn points(&self, column: usize) -> impl Iterator<Item = (f64, f64)> {
        self.rows.iter().filter_map(move |row| Some((*row.first()?, *row.get(column)?)))
    }

    fn to_text(&self) -> String {
        let mut lines = vec![String::new(); 1 + self.rows.len()];
        for (column, heading) in self.columns.iter().enumerate() {
            let values: Vec<f64> = self.points(column).map(|point| point.1).collect();
            let cells = [vec![heading.clone()], with_equal_decimals(&values)].concat();
            let width = 2 + cells.iter().map(|cell| cell.chars().count()).max().unwrap_or(0);
            lines.iter_mut().zip(cells).for_each(|(line, cell)| *line += &format!("{cell:>width$}"));
        }
        for (line, (setting, _)) in lines[1..].iter_mut().zip(self.points(0)) {
            if self.threshold == Some(setting) {
                *line += "  ← the theorem's threshold";
            }
        }
        lines.extend(self.notes.iter().cloned());
        format!("{}\n({})\n{}\n", self.title, self.measure, lines.join("\n"))
    }

    fn to_plot(&self) -> Plot {
        let series = |(column, name)| Series::new(name, self.points(column));
        Plot {
            title: self.title.clone(),
            x: Axis::new(self.columns.first().cloned().unwrap_or_default()),
            y: Axis::new(&self.measure),
            series: self.columns.iter().enumerate().skip(1).map(series).collect(),
            marks: self.threshold.map(|at| ("theorem".to_owned(), at)).into_iter().collect(),
        }
    }
}

/// The fewest decimals that show every value, but no more than give the largest three digits.
fn with_equal_decimals(values: &[f64]) -> Vec<String> {
    let largest = values.iter().fold(0.0, |largest, value| value.abs().max(largest));
    let most = (2.0 - largest.log10().floor()).clamp(0.0, 3.0) as i32;
    let shows_all = |&decimals: &i32| {
        values
            .iter()
            .map(|value| value * 10f64.powi(decimals))
            .all(|value| value.is_nan() || (value - value.round()).abs() < 1e-9)
    };
    let decimals = (0..most).find(shows_all).unwrap_or(most) as usize;
    values
        .iter()
        .map(|value| if value.is_nan() { "-".into() } else { format!("{value:.decimals$}") })
        .collect()
}
