//! Photos: decoding, orientation, limits and masks.
//!
//! A [`Photo`] is the upright luma at full resolution. Files are known by their content, whatever
//! their extension.

mod collect;
mod colour;
mod defects;
mod error;
mod fill;
mod format;
mod grey;
#[cfg(not(feature = "libheif"))]
mod heic;
mod jpeg;
#[cfg(feature = "libheif")]
mod libheif;
mod options;
mod orientation;
mod packed;
mod plane;
mod png;
mod pnm;
mod raster;
mod sample;
mod source;
mod stream;
mod tiff;

pub use error::{Fault, PhotoError};
pub use grey::{Photo, Pixels};
pub use options::ReadOptions;
pub use orientation::Orientation;
pub(crate) use packed::PackedPhoto;
pub use raster::Raster;
pub(crate) use raster::{Samples, with_samples};
