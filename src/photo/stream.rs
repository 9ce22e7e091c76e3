//! The input that every decoder shares.

use std::io::{BufRead, Seek};

/// What the decoders read from.
pub(super) trait Stream: BufRead + Seek {}
impl<T: BufRead + Seek> Stream for T {}
