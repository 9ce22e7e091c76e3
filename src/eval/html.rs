//! The results as one page that needs no other file.

use base64::prelude::{BASE64_STANDARD, Engine};
use html_escape::{encode_double_quoted_attribute, encode_text};

use super::measures::error_curve;
use super::results::{Results, Score, corner_errors};
use super::tables::{Row, Table};
use crate::plot::{Axis, Plot, Series};

/// Both plots end at this many pixels.
const FURTHEST: f64 = 10.0;

impl Results {
    /// The report. `overlays` has a JPEG image for each pair, in their order, or `None` where there is none.
    pub fn to_html(&self, title: &str, overlays: &[Option<Vec<u8>>]) -> String {
        let mut worst_first: Vec<usize> = (0..self.scores.len()).collect();
        let figures = |index: usize| &self.scores[index].figures;
        worst_first.sort_by(|&one, &other| figures(other).corner_error.total_cmp(&figures(one).corner_error));

        let pairs = self.pair_table();
        let linked = |&index: &usize| row(&pairs, &pairs.rows[index], Some(index));
        let body: String = worst_first.iter().map(linked).collect();
        let means: String =
            pairs.rows[self.scores.len()..].iter().map(|mean| row(&pairs, mean, None)).collect();
        let pairs = format!(
            "<table id=\"pairs\">{}<tbody>\n{body}</tbody><tfoot>\n{means}</tfoot></table>",
            head(&pairs)
        );

        let drawn = |&index: &usize| {
            figure(index, &self.scores[index], overlays.get(index).and_then(Option::as_deref))
        };
        let term =
            |(topic, words): &(&str, String)| format!("<dt>{topic}</dt><dd>{}</dd>\n", encode_text(words));
        format!(
            include_str!("report.html"),
            title = encode_text(title),
            style = include_str!("report.css"),
            script = include_str!("report.js"),
            protocol = self.protocol.describe().iter().map(term).collect::<String>(),
            accuracy_plot = self.accuracy_plot().to_svg(),
            accuracy = plain(&self.accuracy_table()),
            error_plot = self.error_plot().to_svg(),
            auc = plain(&self.auc_table()),
            pairs = pairs,
            overlays = worst_first.iter().map(drawn).collect::<String>(),
        )
    }

    fn accuracy_plot(&self) -> Plot {
        let series =
            |row: Row| Series::new(row.name, (1..).map(f64::from).zip(row.values.into_iter().flatten()));
        Plot {
            title: "Mean matching accuracy".into(),
            x: Axis::new("threshold, px").between(1.0, FURTHEST),
            y: Axis::new("share of matches").between(0.0, 1.0),
            series: self.accuracy_table().rows.into_iter().map(series).collect(),
            ..Plot::default()
        }
    }

    fn error_plot(&self) -> Plot {
        let groups = self.groups();
        let curves = groups
            .iter()
            .map(|(name, pairs)| Series::new(*name, error_curve(&corner_errors(pairs), FURTHEST)));
        Plot {
            title: "Corner error".into(),
            x: Axis::new("corner error, px").between(0.0, FURTHEST),
            y: Axis::new("share of pairs").between(0.0, 1.0),
            series: curves.collect(),
            ..Plot::default()
        }
    }
}

fn head(table: &Table) -> String {
    let groups: String = table
        .groups()
        .map(|group| format!("<th colspan=\"{}\">{}</th>", group.len(), group[0].group))
        .collect();
    let headings: String =
        table.headings.iter().map(|heading| format!("<th>{}</th>", heading.text)).collect();
    format!("<thead><tr><td></td>{groups}</tr>\n<tr><th>{}</th>{headings}</tr></thead>\n", table.subject)
}

/// The row of a pair leads to its overlay, and has its numbers in full for sorting.
fn row(table: &Table, row: &Row, pair: Option<usize>) -> String {
    let name = encode_text(&row.name);
    let name = pair.map_or_else(|| name.to_string(), |index| format!("<a href=\"#pair-{index}\">{name}</a>"));
    let cells = table.headings.iter().zip(&row.values).map(|(heading, &value)| {
        match value.filter(|_| pair.is_some()) {
            Some(full) => {
                format!("<td data-value=\"{:e}\">{}</td>", full.min(f64::MAX), heading.format(value))
            }
            None => format!("<td>{}</td>", heading.format(value)),
        }
    });
    format!("<tr><th>{name}</th>{}</tr>\n", cells.collect::<String>())
}

fn plain(table: &Table) -> String {
    let rows: String = table.rows.iter().map(|one| row(table, one, None)).collect();
    format!("<table>{}<tbody>\n{rows}</tbody></table>", head(table))
}

fn figure(index: usize, score: &Score, jpeg: Option<&[u8]>) -> String {
    let remarks = [&score.failure, &score.warning].into_iter().flatten();
    let remarks: String = remarks.map(|remark| format!("<p>{}</p>", encode_text(remark))).collect();
    let image = jpeg.map_or_else(String::new, |jpeg| {
        let name = encode_double_quoted_attribute(&score.case.name);
        format!(
            "<img alt=\"The matches of {name}\" src=\"data:image/jpeg;base64,{}\">",
            BASE64_STANDARD.encode(jpeg)
        )
    });
    let name = encode_text(&score.case.name);
    format!("<figure id=\"pair-{index}\"><figcaption><h3>{name}</h3>{remarks}</figcaption>{image}</figure>\n")
}
