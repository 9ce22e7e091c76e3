//! `tiepoint eval`.

use std::collections::HashMap;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, bail, ensure};
use clap::{Args, value_parser};
use indicatif::{ProgressBar, ProgressStyle};
use tiepoint::eval::{Case, Evaluator, Protocol, Results, Score, Source};
use tiepoint::io::Output;
use tiepoint::pipeline::{ModelChoice, Options};
use tiepoint::render::{self, Format};

use super::options::MatchOptions;
use super::status::ERROR;

const EXAMPLES: &str = "\
Examples:
  tiepoint eval a.jpg b.jpg H.txt -o right-and-wrong.png
  tiepoint eval oxford --report report.html --csv pairs.csv
  tiepoint eval hpatches-sequences-release --hpatches-108 --short-side 480 --keypoints 2048
  tiepoint eval oxford --matches other-tool --json -

A dataset is a folder in the layout of Oxford, HPatches or EVD, or a file with a line \"A B H\" for each pair.
The model is a homography unless --model says otherwise.
The exit status is 2 if a pair could not be read, though the others are still scored, and else 0.";

/// A report of more pairs than this gets smaller overlays.
const FEW_PAIRS: usize = 100;

#[derive(Args)]
#[command(after_help = EXAMPLES, override_usage = "tiepoint eval [OPTIONS] <DATASET>\n       tiepoint eval [OPTIONS] <A> <B> <H>")]
pub struct Arguments {
    /// A sequence, a folder of sequences or a list file; or the first photo of one pair
    #[arg(value_name = "DATASET|A")]
    first: PathBuf,
    /// The second photo
    #[arg(requires = "h")]
    b: Option<PathBuf>,
    /// The true homography from A to B
    h: Option<PathBuf>,
    /// Score another tool's results: one file, or a folder with NAME.json or NAME.txt for each pair
    #[arg(long, value_name = "PATH")]
    matches: Option<PathBuf>,
    /// A match is correct within this distance
    #[arg(long, value_name = "PIXELS", default_value_t = Protocol::default().threshold, value_parser = distance)]
    threshold: f64,
    /// Resize each photo to this short side, and measure in those pixels; papers use 480
    #[arg(long, value_name = "PIXELS", value_parser = value_parser!(u32).range(32..=20_000))]
    short_side: Option<u32>,
    /// Leave out the eight large HPatches sequences, as papers do
    #[arg(long)]
    hpatches_108: bool,
    /// Leave out the parts of every A where this image, of the same size, is black
    #[arg(long, value_name = "FILE", conflicts_with = "matches")]
    mask_a: Option<PathBuf>,
    /// The same for B
    #[arg(long, value_name = "FILE", conflicts_with = "matches")]
    mask_b: Option<PathBuf>,
    /// Write the results as JSON; - is standard output
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Write a row for each pair as CSV; - is standard output
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,
    /// Write one HTML page with the curves, a sortable table and the overlays
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    /// Draw right and wrong matches: into a folder, or for one pair as .png, .jpg, .svg or .html
    #[arg(short, long, visible_alias = "output", value_name = "PATH")]
    overlays: Option<PathBuf>,
    /// Put the times in the files too, which then differ from run to run
    #[arg(long)]
    timings: bool,
    #[command(flatten)]
    options: MatchOptions,
}

fn distance(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|&pixels: &f64| pixels.is_finite() && pixels > 0.0)
        .ok_or("expected a number above 0")
}

impl Arguments {
    fn cases(&self) -> anyhow::Result<Vec<Case>> {
        let mut cases = match self.b.as_ref().zip(self.h.as_ref()) {
            Some((b, truth)) => vec![Case::new(&self.first, b, truth)],
            None => Case::find(&self.first)?,
        };
        cases.retain(|case| !(self.hpatches_108 && case.is_large_hpatches()));
        ensure!(!cases.is_empty(), "{}: --hpatches-108 leaves out every pair", self.first.display());
        Ok(cases)
    }

    fn protocol(&self, pairs: usize) -> anyhow::Result<Protocol> {
        let options = self.options.matching();
        let source = match (&self.matches, options.model) {
            (_, ModelChoice::Fundamental) => {
                bail!("--model fundamental: the truth is a homography, so eval fits a plane")
            }
            (Some(path), _) => {
                let found = path.metadata().with_context(|| path.display().to_string())?;
                ensure!(
                    found.is_dir() || pairs == 1,
                    "{}: --matches needs a folder, with a file for each of the {pairs} pairs",
                    path.display()
                );
                Source::Files { path: path.clone(), seed: options.seed }
            }
            (None, ModelChoice::Auto) => {
                Source::Matcher(Options { model: ModelChoice::Homography, ..options })
            }
            (None, _) => Source::Matcher(options),
        };
        Ok(Protocol {
            source,
            threshold: self.threshold,
            short_side: self.short_side,
            hpatches_108: self.hpatches_108,
            masks: [self.mask_a.clone(), self.mask_b.clone()],
        })
    }

    /// The file of each pair's overlay, or nothing if none was asked for.
    fn overlays(&self, cases: &[Case], inputs: &[&Path]) -> anyhow::Result<Vec<(Output, Format)>> {
        let Some(path) = &self.overlays else { return Ok(Vec::new()) };
        ensure!(path != Path::new("-"), "--overlays needs the name of a file or a folder");
        if let Some(format) = Format::from_path(path) {
            ensure!(
                cases.len() == 1,
                "{}: --overlays needs a folder, as there are {} pairs",
                path.display(),
                cases.len()
            );
            return Ok(vec![(Output::check(path, inputs)?, format)]);
        }
        // Only files of one length can be the same file, which spares comparing each overlay with each input.
        let length = |path: &Path| path.metadata().ok().map(|found| found.len());
        let mut by_length: HashMap<_, Vec<&Path>> = HashMap::new();
        inputs.iter().for_each(|input| by_length.entry(length(input)).or_default().push(input));
        let in_folder = |case: &Case| {
            // The suffix keeps a later run from taking an overlay for a photo of the dataset.
            let file = path.join(format!("{}-overlay.jpg", case.name));
            let folder = file.parent().unwrap_or(path);
            std::fs::create_dir_all(folder)
                .with_context(|| format!("{}: cannot make this folder", folder.display()))?;
            let alike = by_length.get(&length(&file)).map_or(&[][..], Vec::as_slice);
            Ok((Output::check(&file, alike)?, Format::Jpeg))
        };
        cases.iter().map(in_folder).collect()
    }
}

pub fn run(arguments: &Arguments) -> anyhow::Result<ExitCode> {
    let cases = arguments.cases()?;
    let protocol = arguments.protocol(cases.len())?;
    let draws = arguments.report.is_some() || arguments.overlays.is_some();
    let mut evaluator = Evaluator::new(&protocol, arguments.options.reading(draws));

    let inputs: Vec<PathBuf> = cases.iter().flat_map(|case| evaluator.inputs(case)).collect();
    let inputs: Vec<&Path> = inputs.iter().chain([&arguments.first]).map(PathBuf::as_path).collect();
    let check = |path: &Option<PathBuf>| path.as_deref().map(|path| Output::check(path, &inputs)).transpose();
    let (json, csv, report) = (check(&arguments.json)?, check(&arguments.csv)?, check(&arguments.report)?);
    let overlays = arguments.overlays(&cases, &inputs)?;
    let files = || [&json, &csv, &report].into_iter().flatten();
    Output::check_distinct(files().chain(overlays.iter().map(|overlay| &overlay.0)))?;

    let style = ProgressStyle::with_template("{bar:30} {pos}/{len} pairs, {eta} left")?;
    let progress = ProgressBar::new(cases.len() as u64).with_style(style);
    let say = |words: &str| {
        let words = words.replace(char::is_control, "\u{fffd}");
        // A message that nobody can read is no reason to stop.
        let _ = progress.suspend(|| writeln!(io::stderr(), "tiepoint: {words}"));
    };
    let width = Some(if cases.len() <= FEW_PAIRS { 1000 } else { 560 });
    let for_report = render::Options { format: Format::Jpeg, width, ..Default::default() };
    let (mut scores, mut pictures, mut unread) = (Vec::new(), Vec::new(), 0);
    for (index, case) in progress.wrap_iter(cases.iter().enumerate()) {
        match evaluator.evaluate(case) {
            Ok(trial) => {
                trial.score.warning.iter().for_each(|warning| say(&format!("warning: {warning}")));
                if let Some((output, format)) = overlays.get(index) {
                    output
                        .write(&trial.overlay(&render::Options { format: *format, ..Default::default() })?)?;
                }
                pictures.push(report.is_some().then(|| trial.overlay(&for_report)).transpose()?);
                scores.push(trial.score);
            }
            Err(error) => {
                say(&error.to_string());
                unread += 1;
                pictures.push(None);
                scores.push(Score::of_error(case, &error, &protocol));
            }
        }
    }
    progress.finish_and_clear();
    if unread == cases.len() {
        return Ok(ExitCode::from(ERROR));
    }

    let results = Results { protocol, scores };
    if !files().any(Output::is_stdout) {
        Output::check(Path::new("-"), &[])?.write(results.to_text().as_bytes())?;
    }
    let results = if arguments.timings { results } else { results.without_timings() };
    if let Some(json) = &json {
        json.write(&results.to_json()?)?;
    }
    if let Some(csv) = &csv {
        csv.write(&results.to_csv()?)?;
    }
    if let Some(report) = &report {
        let title =
            if arguments.b.is_some() { cases[0].name.clone() } else { arguments.first.display().to_string() };
        report.write(results.to_html(&title, &pictures).as_bytes())?;
    }
    Ok(if unread == 0 { ExitCode::SUCCESS } else { ExitCode::from(ERROR) })
}
