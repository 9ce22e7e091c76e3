//! HEIC and AVIF through the system's libheif, which applies the container's rotation.

use libheif_rs::{ColorSpace, HeifContext, HeifError, HeifErrorSubCode, LibHeif, RgbChroma};

use super::error::Fault;
use super::options::ReadOptions;
use super::raster::{Raster, Samples};
use super::stream::Stream;
use crate::types::Size;

pub(super) fn read(stream: &mut dyn Stream, options: &ReadOptions) -> Result<Raster, Fault> {
    let mut bytes = Vec::new();
    stream.read_to_end(&mut bytes)?;
    let library = LibHeif::new_checked()?;
    let file = HeifContext::read_from_bytes(&bytes)?;
    let handle = file.primary_image_handle()?;
    options.admit(Size::new(handle.width(), handle.height()))?;

    let (layout, channels, depth) = match (handle.luma_bits_per_pixel() > 8, handle.has_alpha_channel()) {
        (false, false) => (RgbChroma::Rgb, 3, 1),
        (false, true) => (RgbChroma::Rgba, 4, 1),
        (true, false) => (RgbChroma::HdrRgbLe, 3, 2),
        (true, true) => (RgbChroma::HdrRgbaLe, 4, 2),
    };
    let image = library.decode(&handle, ColorSpace::Rgb(layout), None)?;
    let plane = image.planes().interleaved.ok_or(Fault::NoPixels)?;
    let rows = plane.data.chunks(plane.stride).map(|row| &row[..plane.width as usize * channels * depth]);
    let samples = if depth == 1 {
        Samples::Eight(rows.collect::<Vec<_>>().concat())
    } else {
        let full = (1_u32 << plane.bits_per_pixel.clamp(1, 16)) - 1;
        let widened = |&level: &[u8; 2]| (u32::from(u16::from_le_bytes(level)) * 65535 / full) as u16;
        Samples::Sixteen(rows.flat_map(|row| row.as_chunks().0).map(widened).collect())
    };
    let raster = Raster::new(Size::new(plane.width, plane.height), channels, samples);
    Ok(Raster { profile: handle.color_profile_raw().map(|profile| profile.data), ..raster })
}

impl From<HeifError> for Fault {
    fn from(cause: HeifError) -> Self {
        match cause.sub_code {
            HeifErrorSubCode::EndOfData => Self::Truncated,
            HeifErrorSubCode::UnsupportedCodec => {
                Self::unsupported_heif("this codec with the system's libheif")
            }
            _ => Self::damaged(cause.message),
        }
    }
}
