//! PNG, row by row.

use png::{BitDepth, Decoder, DecodingError, Limits, Transformations};

use super::collect;
use super::error::Fault;
use super::grey::Photo;
use super::options::ReadOptions;
use super::orientation::Orientation;
use super::stream::Stream;
use crate::types::Size;

/// Gives `None` for an interlaced file, which has to be held whole.
pub(super) fn read(stream: &mut dyn Stream, options: &ReadOptions) -> Result<Option<Photo>, Fault> {
    let mut decoder = Decoder::new_with_limits(stream, Limits { bytes: usize::MAX });
    decoder.set_transformations(Transformations::EXPAND);
    decoder.set_ignore_text_chunk(true);
    decoder.set_ignore_iccp_chunk(true);
    let header = decoder.read_header_info()?;
    let size = options.admit(Size::new(header.width, header.height))?;
    if header.interlaced {
        return Ok(None);
    }
    let mut reader = decoder.read_info()?;
    let (colour, depth) = reader.output_color_type();
    let photo = collect::from_rows(size, colour.samples(), depth == BitDepth::Sixteen, options, |row| {
        reader.read_row(row)?.map(drop).ok_or(Fault::Truncated)
    })?;
    // The last checksum follows the pixels, and EXIF may too.
    reader.finish()?;
    Ok(Some(photo.upright(Orientation::from_exif_block(reader.info().exif_metadata.as_deref()))))
}

impl From<DecodingError> for Fault {
    fn from(cause: DecodingError) -> Self {
        match cause {
            DecodingError::IoError(cause) => cause.into(),
            DecodingError::LimitsExceeded => Self::OutOfMemory,
            other => Self::damaged(other),
        }
    }
}
