//! The choices that shape a run.

use std::path::{Path, PathBuf};

use super::shard::Shard;
use crate::photo::ReadOptions;
use crate::pipeline::Options;

/// How a plan is carried out, and what is written.
#[derive(Clone, Debug)]
pub struct Settings {
    /// The folder for the results. It is made if need be.
    pub out: PathBuf,
    /// The folder for the cache, which any number of runs may share.
    pub cache: PathBuf,
    /// How each pair is matched.
    pub matching: Options,
    /// A larger photo is unreadable.
    pub max_pixels: u64,
    /// Whether the pre-filter may skip pairs. It never does for a query, a list or thorough effort.
    pub skip: bool,
    /// Whether to draw each pair that matched.
    pub overlays: bool,
    /// Whether to write COLMAP's text import.
    pub colmap: bool,
    /// Do only this part of the pairs, and write nothing but the cache.
    pub shard: Option<Shard>,
}

impl Settings {
    /// The defaults, with the cache inside `out`.
    pub fn new(out: &Path) -> Self {
        Self {
            out: out.to_owned(),
            cache: out.join("cache"),
            matching: Options::default(),
            max_pixels: ReadOptions::default().max_pixels,
            skip: true,
            overlays: false,
            colmap: false,
            shard: None,
        }
    }
}
