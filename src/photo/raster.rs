//! Every channel of a file, at its own depth.

use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader};

use super::collect;
use super::error::Fault;
use super::grey::Photo;
use super::options::ReadOptions;
use super::orientation::Orientation;
use super::stream::Stream;
use crate::types::Size;

/// Interleaved samples, row by row.
#[derive(Clone, Debug)]
pub(crate) enum Samples {
    Eight(Vec<u8>),
    Sixteen(Vec<u16>),
    Float(Vec<f32>),
}

/// Evaluates one generic expression on the samples of any depth.
macro_rules! with_samples {
    ($samples:expr, $values:ident => $result:expr) => {
        match $samples {
            $crate::photo::Samples::Eight($values) => $result,
            $crate::photo::Samples::Sixteen($values) => $result,
            $crate::photo::Samples::Float($values) => $result,
        }
    };
}
pub(crate) use with_samples;

impl From<Vec<u8>> for Samples {
    fn from(values: Vec<u8>) -> Self {
        Self::Eight(values)
    }
}

impl From<Vec<u16>> for Samples {
    fn from(values: Vec<u16>) -> Self {
        Self::Sixteen(values)
    }
}

impl From<Vec<f32>> for Samples {
    fn from(values: Vec<f32>) -> Self {
        Self::Float(values)
    }
}

/// A photo with all its colours, its bit depth and its colour profile, for
/// [`render::warp`](crate::render::warp). Matching needs only the much smaller [`Photo`].
#[derive(Clone, Debug)]
pub struct Raster {
    /// As stored, before `orientation` is applied.
    pub(crate) size: Size,
    /// Grey, grey and alpha, RGB or RGBA: one to four.
    pub(crate) channels: usize,
    pub(crate) samples: Samples,
    pub(crate) orientation: Orientation,
    /// An ICC profile.
    pub(crate) profile: Option<Vec<u8>>,
}

impl Raster {
    pub(crate) fn new(size: Size, channels: usize, samples: impl Into<Samples>) -> Self {
        Self { size, channels, samples: samples.into(), orientation: Orientation::UPRIGHT, profile: None }
    }

    pub(super) fn decode(
        stream: &mut dyn Stream,
        format: ImageFormat,
        options: &ReadOptions,
    ) -> Result<Self, Fault> {
        let mut reader = ImageReader::with_format(stream, format);
        reader.no_limits();
        let mut decoder = reader.into_decoder()?;
        let (width, height) = decoder.dimensions();
        options.admit(Size::new(width, height))?;
        // Pixels are worth having even where the metadata is damaged.
        let orientation = Orientation::from_exif_block(decoder.exif_metadata().ok().flatten().as_deref());
        let profile = decoder.icc_profile().ok().flatten();
        Ok(Self { orientation, profile, ..DynamicImage::from_decoder(decoder)?.into() })
    }

    pub(super) fn into_photo(self, options: &ReadOptions) -> Result<Photo, Fault> {
        let Self { size, channels, samples, orientation, .. } = self;
        let photo =
            with_samples!(samples, values => collect::from_samples(size, channels, &values, options))?;
        Ok(photo.upright(orientation))
    }
}

/// Takes an upright image from memory.
impl From<DynamicImage> for Raster {
    fn from(image: DynamicImage) -> Self {
        let (size, channels) = (Size::new(image.width(), image.height()), image.color().channel_count());
        let samples: Samples = match image {
            DynamicImage::ImageLuma16(image) => image.into_raw().into(),
            DynamicImage::ImageLumaA16(image) => image.into_raw().into(),
            DynamicImage::ImageRgb16(image) => image.into_raw().into(),
            DynamicImage::ImageRgba16(image) => image.into_raw().into(),
            DynamicImage::ImageRgb32F(image) => image.into_raw().into(),
            DynamicImage::ImageRgba32F(image) => image.into_raw().into(),
            bytes => bytes.into_bytes().into(),
        };
        Self::new(size, channels.into(), samples)
    }
}
