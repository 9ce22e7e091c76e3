//! The choices that shape a picture.

use std::fmt;
use std::ops::RangeInclusive;
use std::path::Path;

/// What a picture shows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum View {
    /// Both photos, with lines between matches
    #[default]
    Lines,
    /// The keypoints, with their scale and orientation
    Keypoints,
    /// Matched patches next to each other
    Patches,
    /// B warped onto A, half transparent (needs a plane)
    Blend,
    /// A and the warped B in alternate squares (needs a plane)
    Checker,
    /// Matches with their epipolar lines (needs a fundamental matrix)
    Epipolar,
    /// The flow's cost curve, with both estimates of the count
    Count,
}

impl fmt::Display for View {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}

/// What the colour of a match says.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum Colouring {
    /// Its place in A, so that a stray match stands out in B
    #[default]
    Position,
    /// The probability that it is right
    Confidence,
    /// Its distance from the model
    Residual,
}

/// The file format of a picture.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Format {
    /// Lossless pixels.
    #[default]
    Png,
    /// Pixels in a smaller file.
    Jpeg,
    /// Lines and text as vectors, over embedded photos.
    Svg,
    /// One offline page with zoom, a confidence slider and patches on hover.
    Html,
}

impl Format {
    /// The format that a file's extension names, in either case.
    pub fn from_path(path: &Path) -> Option<Self> {
        match path.extension()?.to_str()?.to_ascii_lowercase().as_str() {
            "png" => Some(Self::Png),
            "jpg" | "jpeg" => Some(Self::Jpeg),
            "svg" => Some(Self::Svg),
            "html" | "htm" => Some(Self::Html),
            _ => None,
        }
    }
}

/// How a picture is drawn. The defaults suit any pair.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Options {
    /// The file format.
    pub format: Format,
    /// The width in pixels; the height follows. By default it follows the photos, up to 2,000.
    pub width: Option<u32>,
    /// How many matches get a line or a pair of patches. By default, as many as stay readable.
    pub lines: Option<usize>,
    /// What the colours say.
    pub colouring: Colouring,
    /// Whether the lines view also shows the tentative matches that the model rejects.
    pub rejected: bool,
}

impl Options {
    /// The widths that a picture may have.
    pub const WIDTHS: RangeInclusive<u32> = 200..=12_000;
}
