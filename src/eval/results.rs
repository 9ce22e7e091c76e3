//! The scores of all pairs with their summary, and the JSON and CSV that hold them.

use std::collections::BTreeMap;

use serde::{Serialize, Serializer};

use super::case::Case;
use super::columns::COLUMNS;
use super::error::PairError;
use super::measures::{AUC_THRESHOLDS, Figures, auc};
use super::protocol::{Protocol, Source};
use crate::geometry::Homography;
use crate::io::csv_text;

/// HPatches names its sequences by what changes: the illumination or the viewpoint.
const GROUPS: [&str; 2] = ["i_", "v_"];

/// The result for one pair.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Score {
    /// The pair.
    #[serde(flatten, serialize_with = "files")]
    pub case: Case,
    /// Its measures.
    #[serde(flatten)]
    pub figures: Figures,
    /// The estimate, between the photos at the protocol's size.
    #[serde(rename = "homography")]
    pub b_from_a: Option<Homography>,
    /// Why the corner error is infinite.
    pub failure: Option<String>,
    /// A sign that the truth or the matches were saved by another convention.
    pub warning: Option<String>,
}

/// The result for several pairs.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Summary {
    /// How many there are.
    pub pairs: usize,
    /// How many of them have no homography.
    pub failed: usize,
    /// The area under the curve of corner errors, by threshold in pixels.
    pub auc: BTreeMap<u32, f64>,
    /// The means of their measures.
    #[serde(flatten)]
    pub figures: Figures,
}

/// The results for a dataset.
#[derive(Clone, Debug, PartialEq)]
pub struct Results {
    /// How they were obtained.
    pub protocol: Protocol,
    /// One for each pair.
    pub scores: Vec<Score>,
}

/// The case as text, with U+FFFD for any bytes of a path that are not UTF-8.
fn texts(case: &Case) -> [(&'static str, String); 4] {
    let [a, b, truth] = [&case.a, &case.b, &case.truth].map(|path| path.display().to_string());
    [("name", case.name.clone()), ("a", a), ("b", b), ("truth", truth)]
}

fn files<S: Serializer>(case: &Case, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(texts(case))
}

impl Score {
    /// The score of a pair that could not be read: a failure, with nothing matched.
    pub fn of_error(case: &Case, error: &PairError, protocol: &Protocol) -> Self {
        let figures = Figures::failure(matches!(protocol.source, Source::Matcher(_)));
        Self { case: case.clone(), figures, b_from_a: None, failure: Some(error.to_string()), warning: None }
    }
}

impl Summary {
    pub(super) fn new(pairs: &[Figures]) -> Self {
        let errors = corner_errors(pairs);
        Self {
            pairs: pairs.len(),
            failed: errors.iter().filter(|error| error.is_infinite()).count(),
            auc: AUC_THRESHOLDS
                .into_iter()
                .map(|threshold| (threshold, auc(&errors, threshold.into())))
                .collect(),
            figures: Figures::mean(pairs),
        }
    }
}

pub(super) fn corner_errors(pairs: &[Figures]) -> Vec<f64> {
    pairs.iter().map(|pair| pair.corner_error).collect()
}

impl Results {
    /// The summary of all pairs.
    pub fn summary(&self) -> Summary {
        Summary::new(&self.figures(""))
    }

    /// The results without times, which differ from run to run.
    pub fn without_timings(mut self) -> Self {
        self.scores.iter_mut().for_each(|score| score.figures.milliseconds = None);
        self
    }

    fn figures(&self, prefix: &str) -> Vec<Figures> {
        let members = self.scores.iter().filter(|score| score.case.sequence().starts_with(prefix));
        members.map(|score| score.figures).collect()
    }

    /// All pairs, and then each HPatches group that has some.
    pub(super) fn groups(&self) -> Vec<(&'static str, Vec<Figures>)> {
        let groups =
            GROUPS.into_iter().map(|name| (name, self.figures(name))).filter(|group| !group.1.is_empty());
        [("all", self.figures(""))].into_iter().chain(groups).collect()
    }

    /// One line of JSON.
    pub fn to_json(&self) -> serde_json::Result<Vec<u8>> {
        #[derive(Serialize)]
        struct Report<'a> {
            format: u32,
            protocol: &'a Protocol,
            pairs: &'a [Score],
            summary: Summary,
            groups: BTreeMap<&'a str, Summary>,
        }
        let groups = self.groups().iter().skip(1).map(|(name, pairs)| (*name, Summary::new(pairs))).collect();
        let report = Report {
            format: 1,
            protocol: &self.protocol,
            pairs: &self.scores,
            summary: self.summary(),
            groups,
        };
        Ok((serde_json::to_string(&report)? + "\n").into_bytes())
    }

    /// A header, and a row for each pair. What is unknown or infinite is left blank.
    pub fn to_csv(&self) -> csv::Result<Vec<u8>> {
        let mut writer = csv::Writer::from_writer(Vec::new());
        for (index, score) in self.scores.iter().enumerate() {
            let figures = &score.figures;
            let text = |(key, text): (&str, String)| (key.to_owned(), csv_text(&text).into_owned());
            let number = |key: String, value: Option<f64>| {
                (
                    key,
                    value
                        .filter(|value| value.is_finite())
                        .map(|value| value.to_string())
                        .unwrap_or_default(),
                )
            };
            let mut cells: Vec<(String, String)> = texts(&score.case).map(text).into();
            cells.extend(COLUMNS.iter().map(|column| number(column.key.to_owned(), (column.value)(figures))));
            for (prefix, accuracy) in [("", Some(figures.last)), ("round_one_", figures.round_one)] {
                let share = |at: usize| accuracy.map(|accuracy| accuracy.mma[at - 1]);
                cells.extend((1..=10).map(|at| number(format!("{prefix}mma_{at}"), share(at))));
            }
            let remarks = [("failure", &score.failure), ("warning", &score.warning)];
            cells.extend(remarks.map(|(key, remark)| text((key, remark.clone().unwrap_or_default()))));
            if index == 0 {
                writer.write_record(cells.iter().map(|cell| &cell.0))?;
            }
            writer.write_record(cells.iter().map(|cell| &cell.1))?;
        }
        Ok(writer.into_inner().map_err(|error| error.into_error())?)
    }
}
