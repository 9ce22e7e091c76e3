//! The flags of every command that matches photos.

use clap::{Args, value_parser};
use tiepoint::candidates::Candidates;
use tiepoint::photo::ReadOptions;
use tiepoint::pipeline::{Count, Effort, ModelChoice, Options};

#[derive(Args)]
#[command(next_help_heading = "Matching")]
pub struct MatchOptions {
    /// The relation to look for
    #[arg(long, value_enum, default_value_t)]
    model: ModelChoice,
    /// How hard to try when the first step finds nothing
    #[arg(long, value_enum, default_value_t)]
    effort: Effort,
    /// How many matches round 1 takes: auto, order, increments or a number
    #[arg(long, default_value_t)]
    count: Count,
    /// How near descriptors are found
    #[arg(long, value_enum, default_value_t)]
    candidates: Candidates,
    /// The most keypoints in each photo, in the first step
    #[arg(long, value_name = "N", default_value_t = Options::default().keypoints as u32)]
    #[arg(value_parser = value_parser!(u32).range(16..=1_000_000))]
    keypoints: u32,
    /// The longest side at which keypoints are sought; results are in original pixels
    #[arg(long, value_name = "PIXELS", default_value_t = Options::default().max_size)]
    #[arg(value_parser = value_parser!(u32).range(32..))]
    max_size: u32,
    /// Refuse a photo with more pixels than this
    #[arg(long, value_name = "N", default_value_t = ReadOptions::default().max_pixels)]
    max_pixels: u64,
    /// Seeds the choice of a plane among the final matches
    #[arg(long, value_name = "N", default_value_t)]
    seed: u64,
}

impl MatchOptions {
    pub fn matching(&self) -> Options {
        let Self { model, effort, count, candidates, max_size, seed, .. } = *self;
        Options { model, effort, count, candidates, keypoints: self.keypoints as usize, max_size, seed }
    }

    /// `colour` is whether the photos will be drawn.
    pub fn reading(&self, colour: bool) -> ReadOptions {
        ReadOptions { max_pixels: self.max_pixels, colour }
    }
}
