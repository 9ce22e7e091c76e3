//! What a run tells its caller while it works.

use crate::photo::PhotoError;

/// What a run reports as it goes, from any thread.
#[derive(Clone, Copy, Debug)]
pub enum Progress<'a> {
    /// A stage begins, with this many photos or pairs to go through.
    Start(Stage, usize),
    /// One of them is done.
    Step,
    /// A photo cannot be read. The run goes on without it.
    Unreadable(&'a PhotoError),
}

/// The stages of a run, in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// Decoding and describing photos.
    Describing,
    /// Matching pairs.
    Matching,
    /// Matching the skipped pairs that the other results speak for. Shards leave this to the last run.
    SecondChances,
    /// Writing the results of pairs.
    Writing,
}

pub(super) type Observer<'a> = &'a (dyn Fn(Progress<'_>) + Sync);
