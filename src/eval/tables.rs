//! The tables that the terminal and the HTML report both show.

use super::columns::{COLUMNS, Column};
use super::measures::AUC_THRESHOLDS;
use super::results::{Results, Summary};

/// Named rows of numbers.
pub(super) struct Table {
    /// The heading of the names.
    pub subject: &'static str,
    pub headings: Vec<Heading>,
    pub rows: Vec<Row>,
}

pub(super) struct Heading {
    /// What stands above this column and its neighbours of the same group.
    pub group: &'static str,
    pub text: String,
    decimals: usize,
}

pub(super) struct Row {
    pub name: String,
    pub values: Vec<Option<f64>>,
}

impl Heading {
    pub fn format(&self, value: Option<f64>) -> String {
        match value {
            None => String::new(),
            Some(value) if value.is_infinite() => "failed".to_owned(),
            Some(value) if value >= 1e6 && self.decimals > 0 => format!("{value:.0e}"),
            Some(value) => format!("{value:.*}", self.decimals),
        }
    }
}

impl Table {
    /// The headings, in runs of one group.
    pub fn groups(&self) -> impl Iterator<Item = &[Heading]> {
        self.headings.chunk_by(|one, next| one.group == next.group)
    }
}

impl Results {
    pub(super) fn summaries(&self) -> Vec<(&'static str, Summary)> {
        self.groups().iter().map(|(name, pairs)| (*name, Summary::new(pairs))).collect()
    }

    /// A row for each pair, and then one for each summary. Columns that are blank throughout are left out.
    pub(super) fn pair_table(&self) -> Table {
        let pairs = self.scores.iter().map(|score| (score.case.name.clone(), score.figures));
        let means = self.summaries().into_iter().map(|(name, summary)| (name.to_owned(), summary.figures));
        let is_known =
            |column: &&Column| self.scores.iter().any(|score| (column.value)(&score.figures).is_some());
        let columns: Vec<&Column> = COLUMNS.iter().filter(is_known).collect();
        let heading = |&&Column { group, heading, decimals, .. }: &&Column| Heading {
            group,
            text: heading.into(),
            decimals,
        };
        let row = |(name, figures)| Row {
            name,
            values: columns.iter().map(|column| (column.value)(&figures)).collect(),
        };
        Table {
            subject: "pair",
            headings: columns.iter().map(heading).collect(),
            rows: pairs.chain(means).map(row).collect(),
        }
    }

    pub(super) fn auc_table(&self) -> Table {
        let counts = ["pairs", "failed"].map(|text| Heading { group: "", text: text.into(), decimals: 0 });
        let areas = AUC_THRESHOLDS.map(|at| Heading {
            group: "AUC of the corner error",
            text: format!("{at} px"),
            decimals: 4,
        });
        let row = |(name, summary): (&str, Summary)| {
            let counts = [summary.pairs as f64, summary.failed as f64];
            Row {
                name: name.into(),
                values: counts.into_iter().chain(summary.auc.into_values()).map(Some).collect(),
            }
        };
        let headings = counts.into_iter().chain(areas).collect();
        Table { subject: "", headings, rows: self.summaries().into_iter().map(row).collect() }
    }

    pub(super) fn accuracy_table(&self) -> Table {
        let heading = |at| Heading { group: "mean matching accuracy", text: format!("{at} px"), decimals: 3 };
        let rows = self.summaries().into_iter().flat_map(|(name, Summary { figures, .. })| {
            [("final", Some(figures.last)), ("round 1", figures.round_one)].into_iter().filter_map(
                move |(stage, accuracy)| {
                    Some(Row { name: format!("{name}, {stage}"), values: accuracy?.mma.map(Some).into() })
                },
            )
        });
        Table { subject: "", headings: (1..=10).map(heading).collect(), rows: rows.collect() }
    }
}
