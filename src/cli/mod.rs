//! Arguments, progress and messages.

mod batch;
mod draw;
mod eval;
mod matching;
mod options;
mod simulate;
mod status;
mod vectors;

use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::process::ExitCode;

use clap::error::ErrorKind;
use clap::{CommandFactory, Parser, Subcommand};

use status::ERROR;

const EXAMPLES: &str = "\
Examples:
  tiepoint match a.jpg b.jpg -o matches.png
  tiepoint batch photos --out results --colmap
  tiepoint eval hpatches --report report.html
  tiepoint completions bash > ~/.local/share/bash-completion/completions/tiepoint";

/// Match two photos, with nothing to tune.
#[derive(Parser)]
#[command(version, after_help = EXAMPLES)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    /// Worker threads [default: one for each core]
    #[arg(long, global = true, value_name = "N")]
    threads: Option<NonZeroUsize>,
}

#[derive(Subcommand)]
enum Command {
    /// Match two photos, and draw the result
    Match(matching::Arguments),
    /// Score matches against known homographies
    Eval(eval::Arguments),
    /// Match a folder of photos, and export the result for COLMAP
    Batch(batch::Arguments),
    /// Match two sets of vectors one to one: descriptors, embeddings or cells
    Vectors(vectors::Arguments),
    /// Rerun the experiments of the published methods
    Simulate(simulate::Arguments),
    /// Print a completion script for a shell
    Completions {
        /// The shell to complete for
        shell: clap_complete::Shell,
    },
}

/// Runs the command line, and turns any error into one line and exit status 2.
pub fn run() -> ExitCode {
    parse().and_then(execute).unwrap_or_else(|error| {
        // With standard error gone too, there is nobody left to tell.
        let _ = writeln!(io::stderr(), "tiepoint: {error:#}");
        ExitCode::from(ERROR)
    })
}

/// As clap does, except that a bad value gets one line, like every other error.
fn parse() -> anyhow::Result<Arguments> {
    Arguments::try_parse().map_err(|error| {
        if !matches!(error.kind(), ErrorKind::InvalidValue | ErrorKind::ValueValidation) {
            error.exit();
        }
        let text = error.to_string();
        let cause: Vec<&str> = text.lines().take_while(|line| !line.is_empty()).map(str::trim).collect();
        anyhow::anyhow!("{}", cause.join(" ").trim_start_matches("error: "))
    })
}

fn execute(arguments: Arguments) -> anyhow::Result<ExitCode> {
    let threads = arguments.threads.map_or(0, NonZeroUsize::get);
    rayon::ThreadPoolBuilder::new().num_threads(threads).use_current_thread().build_global()?;
    match arguments.command {
        Command::Match(arguments) => matching::run(&arguments),
        Command::Eval(arguments) => eval::run(&arguments),
        Command::Batch(arguments) => batch::run(&arguments),
        Command::Vectors(arguments) => vectors::run(&arguments),
        Command::Simulate(arguments) => simulate::run(&arguments),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "tiepoint", &mut script);
            io::stdout().write_all(&script)?;
            Ok(ExitCode::SUCCESS)
        }
    }
}
