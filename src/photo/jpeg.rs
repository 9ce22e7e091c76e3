//! JPEG, decoded straight to luma where the file stores it.

use std::io::SeekFrom;

use zune_jpeg::errors::DecodeErrors;
use zune_jpeg::zune_core::bytestream::ZCursor;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;
use zune_jpeg::{JpegDecoder, PlaneInfo, RawImcuRowStatus};

use super::collect;
use super::colour::Shrinker;
use super::error::Fault;
use super::grey::{Luma, Photo};
use super::options::ReadOptions;
use super::orientation::Orientation;
use super::plane::{Plane, zeroed};
use super::stream::Stream;
use crate::types::Size;

const END_OF_IMAGE: [u8; 2] = [0xff, 0xd9];

type Decoder<'a> = JpegDecoder<ZCursor<&'a [u8]>>;

pub(super) fn read(stream: &mut dyn Stream, options: &ReadOptions) -> Result<Photo, Fault> {
    let lenient =
        DecoderOptions::default().set_strict_mode(false).set_max_width(usize::MAX).set_max_height(usize::MAX);
    let mut header = JpegDecoder::new_with_options(&mut *stream, lenient);
    header.decode_headers()?;
    let info = header.info().ok_or(Fault::Truncated)?;
    let size = options.admit(Size::new(info.width.into(), info.height.into()))?;
    if info.pixel_density != 8 {
        return Err(Fault::unsupported(format!("{}-bit JPEG", info.pixel_density)));
    }
    let (orientation, stored) =
        (Orientation::from_exif_block(header.exif().map(Vec::as_slice)), header.input_colorspace());

    let (mut bytes, length) = (Vec::new(), stream.seek(SeekFrom::End(0))?);
    bytes.try_reserve_exact(length as usize + END_OF_IMAGE.len()).map_err(|_| Fault::OutOfMemory)?;
    stream.rewind()?;
    stream.read_to_end(&mut bytes)?;
    // Some cameras leave out the end marker. Only in a progressive file does it show that nothing is missing.
    if !info.sof.is_progressive() {
        bytes.extend(END_OF_IMAGE);
    }
    let stores_luma = matches!(stored, Some(ColorSpace::Luma | ColorSpace::YCbCr));
    let space = if stores_luma { ColorSpace::Luma } else { ColorSpace::RGB };
    let mut decoder = Decoder::new_with_options(ZCursor::new(&bytes), lenient.jpeg_set_out_colorspace(space));
    decoder.decode_headers()?;
    // Stray bytes among the headers are harmless, but a scan that is cut short or damaged is not.
    decoder.set_options(decoder.options().set_strict_mode(true));

    let planes = (options.colour && stored == Some(ColorSpace::YCbCr)).then(|| decoder.raw_output().layout());
    let photo = match planes.flatten() {
        Some([luma, cb, cr, _]) if size_of(luma) == size && cr.width > 0 => {
            with_chroma(&mut decoder, [luma, cb, cr])?
        }
        _ => {
            let mut samples = zeroed(size, space.num_components())?;
            decoder.decode_into(&mut samples)?;
            match stores_luma {
                true => Photo::grey(Luma::Eight(Plane::new(size, samples))),
                false => collect::from_samples(size, 3, &samples, options)?,
            }
        }
    };
    Ok(photo.upright(orientation))
}

fn size_of(plane: PlaneInfo) -> Size {
    Size::new(plane.width as u32, plane.height as u32)
}

/// Takes the file's own three planes, a row of blocks at a time, with no conversion to RGB.
fn with_chroma(decoder: &mut Decoder, planes: [PlaneInfo; 3]) -> Result<Photo, Fault> {
    let (size, widths, [_, chroma @ ..]) = (size_of(planes[0]), planes.map(|plane| plane.width), planes);
    let mut luma = zeroed(size, 1)?;
    let mut bands = chroma.map(|plane| vec![0; plane.width * plane.vertical_sampling_factor * 8]);
    let mut colours = chroma.map(|plane| Shrinker::new(size_of(plane), 1));
    let (mut session, mut taken) = (decoder.raw_output(), 0);
    session.set_input_complete();
    loop {
        let [cb, cr] = &mut bands;
        let rows = match session.decode_next_imcu_row(&mut [&mut luma[taken..], cb, cr], &widths)? {
            RawImcuRowStatus::RowReady { rows_written } => rows_written,
            RawImcuRowStatus::Complete if taken == luma.len() => break,
            _ => return Err(Fault::Truncated),
        };
        taken += rows[0] * widths[0];
        for (plane, (band, colours)) in (1..).zip(bands.iter().zip(&mut colours)) {
            band.chunks_exact(widths[plane]).take(rows[plane]).for_each(|row| colours.push(row));
        }
    }
    let chroma = colours.map(|colours| colours.plane());
    Ok(Photo { chroma: Some(chroma), ..Photo::grey(Luma::Eight(Plane::new(size, luma))) })
}

impl From<DecodeErrors> for Fault {
    fn from(cause: DecodeErrors) -> Self {
        match cause {
            DecodeErrors::Unsupported(scheme) => Self::unsupported(format!("this kind of JPEG ({scheme:?})")),
            _ if cause.is_recoverable_eof() => Self::Truncated,
            _ => Self::damaged(cause),
        }
    }
}
