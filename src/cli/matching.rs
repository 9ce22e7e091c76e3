//! `tiepoint match`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::Context;
use clap::Args;
use tiepoint::io::Output;
use tiepoint::photo::Photo;
use tiepoint::pipeline::{Outcome, Warning, match_with};
use tiepoint::report::{Report, Summary};

use super::draw::DrawArgs;
use super::options::MatchOptions;

const EXAMPLES: &str = "\
Examples:
  tiepoint match a.jpg b.jpg -o matches.png
  tiepoint match a.jpg b.jpg --model homography --json -
  tiepoint match day.jpg night.jpg --effort thorough

The exit status is 0 for a match, 1 for no match and 2 for an error.";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// The first photo
    a: PathBuf,
    /// The second photo
    b: PathBuf,
    /// Write the report; - is standard output
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Leave out the parts of A where this image, of the same size, is black
    #[arg(long, value_name = "FILE")]
    mask_a: Option<PathBuf>,
    /// The same for B
    #[arg(long, value_name = "FILE")]
    mask_b: Option<PathBuf>,
    /// Say where the time went
    #[arg(long)]
    timings: bool,
    #[command(flatten)]
    draw: DrawArgs,
    #[command(flatten)]
    options: MatchOptions,
}

pub fn run(arguments: &Arguments) -> anyhow::Result<ExitCode> {
    let Arguments { a, b, mask_a, mask_b, options, .. } = arguments;
    let inputs: Vec<&Path> = [a, b].into_iter().chain(mask_a).chain(mask_b).map(PathBuf::as_path).collect();
    let json = arguments.json.as_deref().map(|path| Output::check(path, &inputs)).transpose()?;
    let pictures = arguments.draw.check([a, b], &inputs)?;
    let outputs = || json.iter().chain(pictures.outputs());
    Output::check_distinct(outputs())?;
    let (matching, reading) =
        (pictures.matching(options.matching())?, options.reading(pictures.need_colour()));

    let load = |path: &Path, mask: &Option<PathBuf>| {
        let photo = Photo::open(path, &reading)?;
        let Some(mask) = mask else { return anyhow::Ok(photo) };
        photo
            .with_mask(&Photo::open(mask, &options.reading(false))?)
            .with_context(|| mask.display().to_string())
    };
    let (outcome, prepared) = match_with(|| load(a, mask_a), || load(b, mask_b), &matching)?;

    pictures.write(prepared.each_ref().map(|side| side.photo()), &outcome, &reading)?;
    let warnings: Vec<Warning> =
        outcome.warnings().iter().copied().chain(pictures.warning(&outcome)).collect();
    if let Some(json) = &json {
        let report = Report {
            warnings: warnings.iter().map(|&one| one.into()).collect(),
            ..Report::new(&outcome, a, b)
        };
        json.write(&if arguments.timings { report.with_timings(&outcome) } else { report }.to_json())?;
    }
    if !outputs().any(Output::is_stdout) {
        Output::check(Path::new("-"), &[])?.write(Summary(&outcome).to_string().as_bytes())?;
    }
    for warning in warnings {
        // A warning that nobody can read is no reason to fail.
        let _ = writeln!(io::stderr(), "tiepoint: warning: {warning}");
    }
    if arguments.timings {
        io::stderr().write_all(timings(&outcome).as_bytes())?;
    }
    // The process is about to end, which frees the pyramids faster than dropping them would.
    std::mem::forget(prepared);
    Ok(ExitCode::from(u8::from(outcome.matches().is_empty())))
}

fn timings(outcome: &Outcome) -> String {
    let total = ("total".to_owned(), outcome.timings.iter().map(|lap| lap.1).sum());
    let line =
        |(stage, time): (String, Duration)| format!("{stage:<12}{:8.1} ms\n", 1e3 * time.as_secs_f64());
    outcome.timings.iter().map(|&(stage, time)| (stage.to_string(), time)).chain([total]).map(line).collect()
}
