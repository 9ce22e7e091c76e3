//! B resampled into A's frame at full resolution, as a photo of its own.

use std::io::Cursor;
use std::path::Path;

use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::error::ImageFormatHint;
use image::{ExtendedColorType, ImageEncoder, ImageError, ImageFormat, ImageResult};
use tiff::encoder::TiffEncoder;
use tiff::tags::Tag;

use super::error::RenderError;
use super::raster;
use super::resample::{self, Source, Warp};
use crate::geometry::{Homography, Model};
use crate::photo::{Raster, Samples, with_samples};
use crate::pipeline::Outcome;
use crate::types::Point;

const JPEG_QUALITY: u8 = 95;

/// The file format of a warped photo.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WarpFormat {
    /// 8 or 16 bits, as B has.
    Png,
    /// 8 or 16 bits or floats, as B has, uncompressed.
    Tiff,
    /// 8 bits, and black in place of transparent.
    Jpeg,
}

impl WarpFormat {
    /// The format that a file's extension names, in either case.
    pub fn from_path(path: &Path) -> Option<Self> {
        match ImageFormat::from_path(path).ok()? {
            ImageFormat::Png => Some(Self::Png),
            ImageFormat::Tiff => Some(Self::Tiff),
            ImageFormat::Jpeg => Some(Self::Jpeg),
            _ => None,
        }
    }
}

/// B in A's frame and at A's size, as the bytes of a file with B's depth and colour profile.
///
/// What B does not cover is transparent. [`parallax`](super::parallax) tells whether one plane fits.
pub fn warp(b: &Raster, outcome: &Outcome, format: WarpFormat) -> Result<Vec<u8>, RenderError> {
    let b_from_a = outcome.model().and_then(Model::plane).ok_or(RenderError::WarpNeedsPlane)?;
    if b.orientation.stored_size(b.size) != outcome.size_b {
        return Err(RenderError::OtherPhoto);
    }
    if matches!(b.samples, Samples::Float(_)) && format != WarpFormat::Tiff {
        return Err(RenderError::FloatsNeedTiff);
    }
    let (turn, shift) =
        (b.orientation.stored_from_upright(), b.orientation.stored_point(Point::default(), outcome.size_b));
    let stored_from_b = Homography::from([
        [turn.x_axis.x, turn.y_axis.x, shift.x],
        [turn.x_axis.y, turn.y_axis.y, shift.y],
        [0.0, 0.0, 1.0],
    ]);
    let warp = Warp::new(&b_from_a.then(&stored_from_b), resample::middle(outcome.matches()));
    let (size, channels) = (b.size, b.channels);
    let samples: Samples = with_samples!(&b.samples, values => warp.apply(&Source { values, size, channels }, outcome.size_a).into());

    // CMYK has become RGB, which its profile does not describe.
    let space: &[u8] = if channels < 3 { b"GRAY" } else { b"RGB " };
    let profile = b.profile.clone().filter(|profile| profile.get(16..20) == Some(space));
    let warped = Raster { profile, ..Raster::new(outcome.size_a, channels.next_multiple_of(2), samples) };
    Ok(match format {
        WarpFormat::Png => png(warped)?,
        WarpFormat::Jpeg => jpeg(warped)?,
        WarpFormat::Tiff => tiff(&warped).map_err(|cause| {
            ImageError::Encoding(image::error::EncodingError::new(
                ImageFormatHint::Exact(ImageFormat::Tiff),
                cause,
            ))
        })?,
    })
}

fn png(Raster { size, channels, samples, profile, .. }: Raster) -> ImageResult<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut encoder = PngEncoder::new_with_quality(&mut bytes, CompressionType::Fast, FilterType::Paeth);
    profile.map(|profile| encoder.set_icc_profile(profile)).transpose().map_err(ImageError::Unsupported)?;
    let colours = match (&samples, channels) {
        (Samples::Eight(_), 2) => ExtendedColorType::La8,
        (Samples::Eight(_), _) => ExtendedColorType::Rgba8,
        (_, 2) => ExtendedColorType::La16,
        _ => ExtendedColorType::Rgba16,
    };
    let values = with_samples!(&samples, values => bytemuck::cast_slice(values));
    encoder.write_image(values, size.width, size.height, colours)?;
    Ok(bytes)
}

fn jpeg(Raster { size, channels, samples, profile, .. }: Raster) -> ImageResult<Vec<u8>> {
    let mut levels = match samples {
        Samples::Eight(levels) => levels,
        Samples::Sixteen(levels) => levels.iter().map(|level| (level >> 8) as u8).collect(),
        Samples::Float(levels) => levels.iter().map(|level| (level * 255.0) as u8).collect(),
    };
    let mut index = 0;
    levels.retain(|_| {
        index += 1;
        index % channels != 0
    });
    let colours = if channels == 2 { ExtendedColorType::L8 } else { ExtendedColorType::Rgb8 };
    raster::jpeg_of(&levels, size, colours, JPEG_QUALITY, profile)
}

/// The tags are written here because the crate's image writer cannot mark a channel as alpha.
fn tiff(Raster { size, channels, samples, profile, .. }: &Raster) -> tiff::TiffResult<Vec<u8>> {
    const UNCOMPRESSED: u16 = 1;
    const UNASSOCIATED_ALPHA: u16 = 2;
    let (bits, kind): (u16, u16) = match samples {
        Samples::Eight(_) => (8, 1),
        Samples::Sixteen(_) => (16, 1),
        Samples::Float(_) => (32, 3),
    };
    let values: &[u8] = with_samples!(samples, values => bytemuck::cast_slice(values));
    let mut bytes = Cursor::new(Vec::with_capacity(values.len() + (1 << 16)));
    let mut file = TiffEncoder::new(&mut bytes)?;
    let mut page = file.image_directory()?;
    // A strip for each row lets a reader take the file in small parts.
    let (start, row) = (page.write_data(values)?, values.len() as u64 / u64::from(size.height));
    let offsets = (0..u64::from(size.height)).map(|index| u32::try_from(start + index * row));
    page.write_tag(Tag::StripOffsets, &offsets.collect::<Result<Vec<u32>, _>>()?[..])?;
    page.write_tag(Tag::StripByteCounts, &vec![u32::try_from(row)?; size.height as usize][..])?;
    page.write_tag(Tag::RowsPerStrip, 1_u32)?;
    page.write_tag(Tag::ImageWidth, size.width)?;
    page.write_tag(Tag::ImageLength, size.height)?;
    page.write_tag(Tag::Compression, UNCOMPRESSED)?;
    page.write_tag(Tag::PhotometricInterpretation, if *channels == 2 { 1_u16 } else { 2 })?;
    page.write_tag(Tag::SamplesPerPixel, *channels as u16)?;
    page.write_tag(Tag::BitsPerSample, &vec![bits; *channels][..])?;
    page.write_tag(Tag::SampleFormat, &vec![kind; *channels][..])?;
    page.write_tag(Tag::ExtraSamples, UNASSOCIATED_ALPHA)?;
    if let Some(profile) = profile {
        let entry = page.write_entry_bytes(tiff::tags::Type::UNDEFINED, profile)?;
        page.extend_from(&tiff::Directory::from_iter([(Tag::IccProfile, entry)]));
    }
    page.finish()?;
    Ok(bytes.into_inner())
}
