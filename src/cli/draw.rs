//! The flags that draw a result.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use clap::Args;
use tiepoint::io::Output;
use tiepoint::photo::{Photo, Raster, ReadOptions};
use tiepoint::pipeline::{self, ModelChoice, Outcome, Warning};
use tiepoint::render::{self, Colouring, Format, Options, Subject, View, WarpFormat};

#[derive(Args)]
#[command(next_help_heading = "Pictures")]
pub struct DrawArgs {
    /// Draw the result as .png, .jpg, .svg or .html; - is a PNG on standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// What the picture shows
    #[arg(long, value_enum, default_value_t, requires = "output")]
    view: View,
    /// How many lines, keypoints or patches to draw [default: as many as stay readable]
    #[arg(long, value_name = "N", requires = "output")]
    lines: Option<usize>,
    /// What the colour of a match says
    #[arg(long, alias = "color", value_enum, value_name = "BY", default_value_t, requires = "output")]
    colour: Colouring,
    /// Also draw the matches by appearance that the model rejects
    #[arg(long, requires = "output")]
    rejected: bool,
    /// The picture's width [default: follows the photos, up to 2000]
    #[arg(long, value_name = "PIXELS", requires = "output")]
    width: Option<u32>,
    /// Write B resampled into A's frame as .png, .tif or .jpg; implies --model homography
    #[arg(long, value_name = "FILE")]
    warp: Option<PathBuf>,
}

/// The pictures that were asked for, with their paths checked.
pub struct Pictures<'a> {
    photos: [&'a Path; 2],
    overlay: Option<(Output, View, Options)>,
    warp: Option<(Output, WarpFormat)>,
}

impl DrawArgs {
    /// Finds what would fail, before any work is done.
    pub fn check<'a>(&self, photos: [&'a Path; 2], inputs: &[&Path]) -> anyhow::Result<Pictures<'a>> {
        let mut pictures = Pictures { photos, overlay: None, warp: None };
        if let Some(path) = &self.output {
            let (output, format) = checked(path, inputs, Format::from_path, ".png, .jpg, .svg or .html")?;
            let (width, lines, rejected) = (self.width, self.lines, self.rejected);
            let options = Options { format, width, lines, colouring: self.colour, rejected };
            options.validate().context("--width")?;
            pictures.overlay = Some((output, self.view, options));
        }
        if let Some(path) = &self.warp {
            if photos[1].metadata().is_ok_and(|found| !found.is_file() && !found.is_dir()) {
                bail!("{}: --warp reads B twice, so it must be a file and not a pipe", photos[1].display());
            }
            pictures.warp = Some(checked(path, inputs, WarpFormat::from_path, ".png, .tif or .jpg")?);
        }
        Ok(pictures)
    }
}

fn checked<F>(
    path: &Path,
    inputs: &[&Path],
    format_of: fn(&Path) -> Option<F>,
    endings: &str,
) -> anyhow::Result<(Output, F)> {
    let output = Output::check(path, inputs)?;
    if output.is_stdout() && io::stdout().is_terminal() {
        bail!("{}: a picture cannot be written to a terminal; redirect it, or name a file", path.display());
    }
    let format = format_of(if output.is_stdout() { Path::new("-.png") } else { path });
    Ok((output, format.with_context(|| format!("{}: the name must end in {endings}", path.display()))?))
}

impl Pictures<'_> {
    /// Every file that will be written.
    pub fn outputs(&self) -> impl Iterator<Item = &Output> {
        self.overlay.iter().map(|overlay| &overlay.0).chain(self.warp.iter().map(|warp| &warp.0))
    }

    /// Whether the photos must be read with their colours.
    pub fn need_colour(&self) -> bool {
        self.overlay.is_some()
    }

    /// The options for matching, with a plane as the model if B is to be warped.
    pub fn matching(&self, options: pipeline::Options) -> anyhow::Result<pipeline::Options> {
        match (&self.warp, options.model) {
            (Some(_), ModelChoice::Auto) => {
                Ok(pipeline::Options { model: ModelChoice::Homography, ..options })
            }
            (Some(_), ModelChoice::Fundamental | ModelChoice::None) => {
                bail!("--warp needs a plane: --model homography, affine or similarity")
            }
            _ => Ok(options),
        }
    }

    /// What the user must be told about the pictures of this outcome.
    pub fn warning(&self, outcome: &Outcome) -> Option<Warning> {
        (self.warp.is_some() && outcome.found().is_none()).then_some(Warning::WarpNotWritten)
    }

    /// Writes the pictures. If one of them cannot be made, none is written.
    pub fn write(&self, photos: [&Photo; 2], outcome: &Outcome, reading: &ReadOptions) -> anyhow::Result<()> {
        let named = |output: &Output| output.path().display().to_string();
        let mut files = Vec::new();
        if let Some((output, view, options)) = &self.overlay {
            let names = short_names(self.photos);
            let subjects = [0, 1].map(|side| Subject::new(photos[side], &names[side]));
            files.push((
                output,
                render::draw(subjects, outcome, *view, options).with_context(|| named(output))?,
            ));
        }
        if let Some((output, format)) = self.warp.as_ref().filter(|_| outcome.found().is_some()) {
            let b = Raster::open(self.photos[1], reading)?;
            files.push((output, render::warp(&b, outcome, *format).with_context(|| named(output))?));
        }
        Ok(files.iter().try_for_each(|(output, bytes)| output.write(bytes))?)
    }
}

/// The files' names, with their folders only where that tells them apart. Pictures get passed around.
fn short_names(paths: [&Path; 2]) -> [String; 2] {
    let shared = paths[0].iter().rev().zip(paths[1].iter().rev()).take_while(|(a, b)| a == b).count();
    let kept = if paths[0] == paths[1] { 1 } else { shared + 1 };
    paths.map(|path| {
        let parts = path.iter().skip(path.iter().count().saturating_sub(kept));
        parts.collect::<PathBuf>().display().to_string()
    })
}
