//! Binary PGM and PPM, row by row.

use image::codecs::pnm::{PnmDecoder, PnmSubtype, SampleEncoding};

use super::collect;
use super::error::Fault;
use super::grey::Photo;
use super::options::ReadOptions;
use super::stream::Stream;
use crate::types::Size;

/// Gives `None` for the rarer kinds, which the general decoder reads.
pub(super) fn read(stream: &mut dyn Stream, options: &ReadOptions) -> Result<Option<Photo>, Fault> {
    let (stream, header) = PnmDecoder::new(stream)?.into_inner();
    let channels = match header.subtype() {
        PnmSubtype::Graymap(SampleEncoding::Binary) => 1,
        PnmSubtype::Pixmap(SampleEncoding::Binary) => 3,
        _ => return Ok(None),
    };
    if header.maximal_sample() < 255 {
        return Ok(None);
    }
    let (size, deep) = (Size::new(header.width(), header.height()), header.maximal_sample() > 255);
    collect::from_rows(size, channels, deep, options, |row| Ok(stream.read_exact(row)?)).map(Some)
}
