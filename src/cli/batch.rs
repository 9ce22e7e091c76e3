//! `tiepoint batch`.

use std::fmt::Write as _;
use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Args;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use tiepoint::batch::{self, BatchError, Plan, Progress, Settings, Shard, Stage, Totals};
use tiepoint::io::Output;

use super::options::MatchOptions;
use super::status::ERROR;

const EXAMPLES: &str = "\
Examples:
  tiepoint batch photos --out results --overlays
  tiepoint batch frames --out results --next 5 --colmap
  tiepoint batch archive --out results --query found.jpg
  tiepoint batch --pairs pairs.txt --out results

Run the same command again to resume. The exit status is 0 if a pair matched,
1 if none did, and 2 for an error or an unreadable photo.";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// The photos, with those in subfolders; with --pairs, the folder that the list's paths start from
    #[arg(required_unless_present = "pairs")]
    folder: Option<PathBuf>,
    /// The folder for the results
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Match each photo only with the next N, by name
    #[arg(long, value_name = "N", group = "plan")]
    next: Option<NonZeroUsize>,
    /// Match this photo with every photo of the folder, and rank them
    #[arg(long, value_name = "PHOTO", group = "plan")]
    query: Option<PathBuf>,
    /// Match the pairs in this list, two paths on a line, which start from the list's own folder
    #[arg(long, value_name = "FILE", group = "plan")]
    pairs: Option<PathBuf>,
    /// Match even the pairs that the pre-filter finds hopeless
    #[arg(long)]
    no_skip: bool,
    /// Draw each pair that matched, in DIR/overlays
    #[arg(long)]
    overlays: bool,
    /// Write keypoints and matches for COLMAP to import, in DIR/colmap
    #[arg(long)]
    colmap: bool,
    /// Do only part I of N, from 1; a last run without this flag writes the results
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Keep decoded photos and finished pairs here [default: DIR/cache]
    #[arg(long, value_name = "FOLDER")]
    cache: Option<PathBuf>,
    #[command(flatten)]
    options: MatchOptions,
}

impl Arguments {
    fn plan(&self) -> Result<Plan, BatchError> {
        let folder = self.folder.as_deref().unwrap_or(Path::new("."));
        match (&self.pairs, &self.query, self.next) {
            (Some(list), ..) => Plan::list(list, self.folder.as_deref()),
            (_, Some(photo), _) => Plan::query(photo, folder),
            (.., Some(next)) => Plan::sequence(folder, next.get()),
            _ => Plan::all_pairs(folder),
        }
    }

    fn settings(&self) -> Settings {
        let defaults = Settings::new(&self.out);
        Settings {
            out: defaults.out,
            cache: self.cache.clone().unwrap_or(defaults.cache),
            matching: self.options.matching(),
            max_pixels: self.options.reading(false).max_pixels,
            skip: !self.no_skip,
            overlays: self.overlays,
            colmap: self.colmap,
            shard: self.shard,
        }
    }
}

pub fn run(arguments: &Arguments) -> anyhow::Result<ExitCode> {
    return_freed_memory();
    let style = ProgressStyle::with_template("{msg:17} {wide_bar} {human_pos}/{human_len}, {eta} left")?;
    let bar = ProgressBar::no_length().with_style(style).with_finish(ProgressFinish::AndClear);
    let totals = batch::run(&arguments.plan()?, &arguments.settings(), &|progress| show(&bar, progress))?;
    bar.finish_and_clear();
    Output::check(Path::new("-"), &[])?.write(summary(arguments, &totals)?.as_bytes())?;
    Ok(ExitCode::from(match totals {
        Totals { unreadable: 1.., .. } => ERROR,
        Totals { matched: 0, .. } if arguments.shard.is_none() => 1,
        _ => 0,
    }))
}

fn show(bar: &ProgressBar, progress: Progress<'_>) {
    match progress {
        Progress::Start(stage, length) => {
            bar.reset();
            bar.set_length(length as u64);
            bar.set_message(match stage {
                Stage::Describing => "Describing photos",
                Stage::Matching => "Matching pairs",
                Stage::SecondChances => "Trying hard pairs",
                Stage::Writing => "Writing results",
            });
        }
        Progress::Step => bar.inc(1),
        // With standard error gone, the exit status still tells.
        Progress::Unreadable(error) => drop(bar.suspend(|| writeln!(io::stderr(), "tiepoint: {error}"))),
    }
}

fn summary(arguments: &Arguments, totals: &Totals) -> Result<String, std::fmt::Error> {
    let Totals { photos, unreadable, decoded, pairs, reused, matched, skipped, groups, ranking } = totals;
    let mut text = String::new();
    for (name, matches) in ranking {
        writeln!(text, "{matches:6} matches  {}", name.display())?;
    }
    writeln!(text, "Photos: {photos} ({decoded} decoded, {unreadable} unreadable)")?;
    if let Some(shard) = arguments.shard {
        writeln!(text, "Pairs: {pairs} ({reused} from the cache)")?;
        writeln!(text, "Shard {shard} is done; run without --shard to write the results")?;
    } else {
        writeln!(text, "Pairs: {pairs} ({matched} matched, {skipped} skipped, {reused} from the cache)")?;
        writeln!(text, "Groups: {groups}\nResults: {}", arguments.out.display())?;
    }
    Ok(text)
}

/// Left alone, glibc keeps the space of freed images, and the peak grows by a third from 20 photos to 200.
#[allow(unsafe_code)]
fn return_freed_memory() {
    // SAFETY: `mallopt` takes two integers, and changes a setting under the allocator's own lock.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, 256 << 10);
    }
}
