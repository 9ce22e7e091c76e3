//! The first page of a TIFF, one strip or row of tiles at a time.

use std::io::SeekFrom;

use tiff::decoder::{ChunkType, Decoder, DecodingResult, Limits};
use tiff::tags::{ByteOrder, CompressionMethod, Tag};
use tiff::{ColorType, TiffError};

use super::collect::Collector;
use super::colour::rgb_of_ycbcr;
use super::error::Fault;
use super::grey::Photo;
use super::options::ReadOptions;
use super::orientation::Orientation;
use super::plane::zeroed;
use super::raster::{Raster, Samples};
use super::sample::Sample;
use super::stream::Stream;
use crate::types::Size;

pub(super) struct Tiff<'a> {
    decoder: Decoder<&'a mut dyn Stream>,
    size: Size,
    colours: ColorType,
    /// The number of planes: 1 unless each channel is stored apart.
    planes: usize,
    /// The channels that are kept of those stored.
    channels: usize,
    orientation: Orientation,
}

/// Evaluates an expression with `T` as the type that holds the file's samples.
macro_rules! at_depth {
    ($tiff:expr, $T:ident => $result:expr) => {{
        let unsigned = $tiff.tag(Tag::SampleFormat).unwrap_or(1) == 1;
        match $tiff.colours.bit_depth() {
            ..=8 if unsigned => {
                type $T = u8;
                $result
            }
            16 if unsigned => {
                type $T = u16;
                $result
            }
            _ => {
                type $T = f32;
                $result
            }
        }
    }};
}

impl<'a> Tiff<'a> {
    pub fn open(stream: &'a mut dyn Stream, options: &ReadOptions) -> Result<Self, Fault> {
        let mut limits = Limits::default();
        (limits.decoding_buffer_size, limits.intermediate_buffer_size) = (usize::MAX, usize::MAX);
        let length = stream.seek(SeekFrom::End(0))?;
        stream.rewind()?;
        let mut decoder = Decoder::new(stream)?;
        let (width, height) = decoder.dimensions()?;
        let size = options.admit(Size::new(width, height))?;
        let colours = decoder.colortype()?;
        // Tiles may be wider than the photo, and pixels may have any number of bands.
        let (columns, rows) = decoder.chunk_dimensions();
        let columns = columns.max(width).saturating_mul(colours.num_samples().div_ceil(4).into());
        options.admit(Size::new(columns, rows.min(height)))?;
        let mut tiff =
            Self { decoder, size, colours, planes: 1, channels: 1, orientation: Orientation::UPRIGHT };
        if tiff.tag(Tag::NewSubfileType).is_some_and(|kind| kind & 1 == 1) {
            return Err(Fault::unsupported("a TIFF that starts with a preview, as camera raw files do"));
        }
        // Only the JPEG decoder would make up what is missing.
        if tiff.tag(Tag::Compression) == Some(CompressionMethod::ModernJPEG.to_u16().into())
            && tiff.end() > length
        {
            return Err(Fault::Truncated);
        }
        if tiff.tag(Tag::PlanarConfiguration) == Some(2) {
            tiff.planes = colours.num_samples().into();
        }
        tiff.orientation = Orientation::from_exif(tiff.tag(Tag::Orientation).unwrap_or(1));
        tiff.channels = match colours {
            ColorType::Gray(_) => 1,
            ColorType::RGB(8..) | ColorType::CMYK(8 | 16) | ColorType::YCbCr(8) => 3,
            ColorType::RGBA(8..) | ColorType::CMYKA(8 | 16) => 4,
            ColorType::Multiband { bit_depth: 8.., num_samples: 3.. } => 3,
            ColorType::Multiband { bit_depth: 8.., .. } => {
                1 + usize::from(matches!(tiff.tag(Tag::ExtraSamples), Some(1 | 2)))
            }
            other => return Err(Fault::unsupported(format!("this kind of TIFF ({other:?})"))),
        };
        // The default limits have guarded the tags. The pixel limit guards the rest.
        Ok(Self { decoder: tiff.decoder.with_limits(limits), ..tiff })
    }

    /// The first value of a tag.
    fn tag(&mut self, tag: Tag) -> Option<u32> {
        self.decoder.find_tag_unsigned_vec(tag).ok()??.first().copied()
    }

    /// Where the last strip or tile ends.
    fn end(&mut self) -> u64 {
        let mut both =
            |tags: [Tag; 2]| tags.map(|tag| self.decoder.get_tag_u64_vec(tag).unwrap_or_default()).concat();
        let starts = both([Tag::StripOffsets, Tag::TileOffsets]);
        let lengths = both([Tag::StripByteCounts, Tag::TileByteCounts]);
        starts.into_iter().zip(lengths).map(|(start, length)| start.saturating_add(length)).max().unwrap_or(0)
    }

    pub fn into_photo(mut self, options: &ReadOptions) -> Result<Photo, Fault> {
        let photo = at_depth!(self, T => {
            let mut collector = Collector::<T>::new(self.size, self.channels, options)?;
            self.bands(|rows| collector.push(rows))?;
            collector.finish()?
        });
        Ok(photo.upright(self.orientation))
    }

    pub fn into_raster(mut self) -> Result<Raster, Fault> {
        let samples: Samples = at_depth!(self, T => {
            let mut values = Vec::<T>::new();
            self.bands(|rows| {
                values.extend_from_slice(rows);
                Ok(())
            })?;
            values.into()
        });
        let profile = self.decoder.get_tag_u8_vec(Tag::IccProfile).ok();
        Ok(Raster {
            orientation: self.orientation,
            profile,
            ..Raster::new(self.size, self.channels, samples)
        })
    }

    /// Hands over whole rows of interleaved samples, from the top.
    fn bands<T: Sample>(&mut self, mut take: impl FnMut(&[T]) -> Result<(), Fault>) -> Result<(), Fault> {
        let (Size { width, height }, stored) = (self.size, usize::from(self.colours.num_samples()));
        let (chunk_width, chunk_height) = self.decoder.chunk_dimensions();
        let (across, down) = (width.div_ceil(chunk_width.max(1)), height.div_ceil(chunk_height.max(1)));
        if down == 1 && self.is_plain() {
            return self.plain_rows(take);
        }
        for band in 0..down {
            let rows = chunk_height.min(height - band * chunk_height);
            let mut samples = if chunk_width == width && self.planes == 1 {
                self.chunk(band, width)?
            } else {
                let mut samples = zeroed(Size::new(width, rows), stored)?;
                for (plane, column) in (0..self.planes).flat_map(|plane| (0..across).map(move |x| (plane, x)))
                {
                    let (left, index) =
                        (column * chunk_width, (plane as u32 * down + band) * across + column);
                    let chunk = self.chunk::<T>(index, chunk_width)?;
                    let from = chunk.chunks(chunk_width as usize * stored / self.planes);
                    for (to, from) in samples.chunks_mut(width as usize * stored).zip(from) {
                        let to = to[left as usize * stored + plane..].iter_mut().step_by(self.planes);
                        to.zip(from).for_each(|(to, &from)| *to = from);
                    }
                }
                samples
            };
            self.convert(&mut samples, stored);
            take(&samples)?;
        }
        Ok(())
    }

    /// Whether the strips hold whole unsigned samples, just as they are used.
    fn is_plain(&mut self) -> bool {
        matches!(self.colours, ColorType::Gray(8 | 16) | ColorType::RGB(8 | 16) | ColorType::RGBA(8 | 16))
            && self.decoder.get_chunk_type() == ChunkType::Strip
            && self.tag(Tag::SamplesPerPixel).unwrap_or(1) as usize == self.channels
            && self.tag(Tag::PhotometricInterpretation) != Some(0)
            && [Tag::Compression, Tag::Predictor, Tag::SampleFormat, Tag::PlanarConfiguration]
                .into_iter()
                .all(|tag| self.tag(tag).unwrap_or(1) == 1)
    }

    /// Photo editors save a whole photo as one plain strip, which the decoder would hold at once.
    fn plain_rows<T: Sample>(
        &mut self,
        mut take: impl FnMut(&[T]) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        let start = self.decoder.get_tag_u64(Tag::StripOffsets)?;
        self.decoder.goto_offset_u64(start)?;
        let swapped = self.decoder.byte_order() != ByteOrder::native();
        let mut row = zeroed::<T>(Size::new(self.size.width, 1), self.channels)?;
        for _ in 0..self.size.height {
            let bytes = bytemuck::cast_slice_mut(&mut row);
            self.decoder.inner().read_exact(bytes)?;
            if swapped {
                bytes.chunks_exact_mut(size_of::<T>()).for_each(<[u8]>::reverse);
            }
            take(&row)?;
        }
        Ok(())
    }

    /// The samples of one strip or tile. Signed and wide integers become floats.
    fn chunk<T: Sample>(&mut self, index: u32, columns: u32) -> Result<Vec<T>, Fault> {
        macro_rules! floats {
            ($values:expr) => {
                bytemuck::try_cast_vec($values.into_iter().map(|value| value as f32).collect()).ok()
            };
        }
        let bits = self.colours.bit_depth();
        // A tile is read with its padding: the decoder's LZW fails when it has to skip that.
        let per_pixel = usize::from(self.colours.num_samples()) / self.planes;
        let (mut chunk, row_bytes) =
            (DecodingResult::U8(Vec::new()), (columns as usize * per_pixel * usize::from(bits)).div_ceil(8));
        self.decoder.read_chunk_to_buffer(&mut chunk, index, row_bytes)?;
        let samples = match chunk {
            DecodingResult::U8(values) if bits < 8 => {
                bytemuck::try_cast_vec(unpacked(&values, bits, columns)).ok()
            }
            DecodingResult::U8(values) => bytemuck::try_cast_vec(values).ok(),
            DecodingResult::U16(values) => bytemuck::try_cast_vec(values).ok(),
            DecodingResult::F32(values) => bytemuck::try_cast_vec(values).ok(),
            DecodingResult::F16(values) => {
                bytemuck::try_cast_vec(values.into_iter().map(f32::from).collect()).ok()
            }
            DecodingResult::U32(values) => floats!(values),
            DecodingResult::U64(values) => floats!(values),
            DecodingResult::I8(values) => floats!(values),
            DecodingResult::I16(values) => floats!(values),
            DecodingResult::I32(values) => floats!(values),
            DecodingResult::I64(values) => floats!(values),
            DecodingResult::F64(values) => floats!(values),
        };
        samples.ok_or_else(|| Fault::unsupported(format!("TIFF with {bits}-bit samples")))
    }

    /// Turns the stored channels into grey or RGB, in place.
    fn convert<T: Sample>(&self, samples: &mut Vec<T>, stored: usize) {
        match self.colours {
            ColorType::CMYK(_) | ColorType::CMYKA(_) => samples.chunks_exact_mut(stored).for_each(|pixel| {
                let (full, alpha) = (T::OPAQUE.into(), pixel[stored - 1]);
                let paper = 1.0 - pixel[3].into() / full;
                pixel[..3].iter_mut().for_each(|ink| *ink = T::nearest((full - (*ink).into()) * paper));
                pixel[3] = alpha;
            }),
            ColorType::YCbCr(_) => (bytemuck::cast_slice_mut(samples).as_chunks_mut().0.iter_mut())
                .for_each(|pixel| *pixel = rgb_of_ycbcr(*pixel)),
            _ => {}
        }
        if self.channels < stored {
            let pixels = samples.len() / stored;
            (0..pixels).for_each(|at| {
                samples.copy_within(at * stored..at * stored + self.channels, at * self.channels)
            });
            samples.truncate(pixels * self.channels);
        }
    }
}

/// One byte for each sample of fewer than eight bits. Rows start on whole bytes.
fn unpacked(packed: &[u8], bits: u8, columns: u32) -> Vec<u8> {
    let (bits, full) = (usize::from(bits), (1 << bits) - 1);
    let rows = packed.chunks_exact((columns as usize * bits).div_ceil(8));
    let level = move |row: &[u8], at: usize| {
        let pair = u16::from_be_bytes([row[at / 8], row.get(at / 8 + 1).copied().unwrap_or(0)]);
        ((pair >> (16 - bits - at % 8) & full) * 255 / full) as u8
    };
    rows.flat_map(|row| (0..columns as usize).map(move |column| level(row, column * bits))).collect()
}

impl From<TiffError> for Fault {
    fn from(cause: TiffError) -> Self {
        match cause {
            TiffError::IoError(cause) => cause.into(),
            TiffError::UnsupportedError(feature) => {
                Self::unsupported(format!("this kind of TIFF ({feature})"))
            }
            other => Self::damaged(other),
        }
    }
}
