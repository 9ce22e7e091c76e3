//! The counts that a run returns.

use std::path::PathBuf;

/// What a run found. A shard counts only its own part.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Totals {
    /// The photos that take part.
    pub photos: usize,
    /// Those of them that cannot be read.
    pub unreadable: usize,
    /// Those of them that this run had to decode.
    pub decoded: usize,
    /// The pairs.
    pub pairs: usize,
    /// Those of them whose results were in the cache.
    pub reused: usize,
    /// Those of them that match; 0 for a shard.
    pub matched: usize,
    /// Those of them that the pre-filter skipped; 0 for a shard.
    pub skipped: usize,
    /// The groups of two or more photos that matches join; 0 for a shard.
    pub groups: usize,
    /// For a query, the photos that match it with their numbers of matches, the best first.
    pub ranking: Vec<(PathBuf, usize)>,
}
