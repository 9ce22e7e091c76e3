//! The choices in reading a file.

use super::error::Fault;
use crate::types::Size;

/// How a file is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ReadOptions {
    /// A larger photo is refused from its header. The default is 500 million.
    pub max_pixels: u64,
    /// Whether to keep the colours, for drawing. The luma, and so every match, is the same either way.
    pub colour: bool,
}

impl Default for ReadOptions {
    fn default() -> Self {
        Self { max_pixels: 500_000_000, colour: false }
    }
}

impl ReadOptions {
    /// Refuses a size that is empty or over the limit.
    pub(super) fn admit(&self, size: Size) -> Result<Size, Fault> {
        match u64::from(size.width) * u64::from(size.height) {
            0 => Err(Fault::NoPixels),
            pixels if pixels > self.max_pixels => Err(Fault::TooLarge { size, limit: self.max_pixels }),
            _ => Ok(size),
        }
    }
}
