//! Opens a file and hands it to the decoder of its format.

use std::fs::File;
use std::io::{BufReader, Cursor, Read, Seek};
use std::path::Path;

use image::ImageFormat;

use super::error::{Fault, PhotoError};
use super::format::{Format, SIGNATURE_BYTES};
use super::grey::Photo;
use super::options::ReadOptions;
use super::raster::Raster;
use super::stream::Stream;
use super::tiff::Tiff;
use super::{jpeg, png, pnm};

/// Large enough to make system calls rare, and small enough to stay in the cache.
const BUFFER_BYTES: usize = 1 << 16;

impl Photo {
    /// Reads a file and turns it upright.
    pub fn open(path: impl AsRef<Path>, options: &ReadOptions) -> Result<Self, PhotoError> {
        let path = path.as_ref();
        read_photo(path, options).map_err(|fault| fault.at(path))
    }
}

impl Raster {
    /// Reads a file.
    pub fn open(path: impl AsRef<Path>, options: &ReadOptions) -> Result<Self, PhotoError> {
        let path = path.as_ref();
        read_raster(path, options).map_err(|fault| fault.at(path))
    }
}

/// The usual kinds of file become luma as they are decoded. The others are held whole first.
fn read_photo(path: &Path, options: &ReadOptions) -> Result<Photo, Fault> {
    let (format, mut stream) = open(path)?;
    let stream = stream.as_mut();
    let streamed = match format {
        Format::Common(ImageFormat::Jpeg) => Some(jpeg::read(stream, options)?),
        Format::Common(ImageFormat::Png) => png::read(stream, options)?,
        Format::Common(ImageFormat::Pnm) => pnm::read(stream, options)?,
        Format::Tiff => Some(Tiff::open(stream, options)?.into_photo(options)?),
        _ => None,
    };
    streamed.map_or_else(|| decode(format, stream, options)?.into_photo(options), Ok)
}

fn read_raster(path: &Path, options: &ReadOptions) -> Result<Raster, Fault> {
    let (format, mut stream) = open(path)?;
    decode(format, stream.as_mut(), options)
}

fn decode(format: Format, stream: &mut dyn Stream, options: &ReadOptions) -> Result<Raster, Fault> {
    stream.rewind()?;
    match format {
        Format::Tiff => Tiff::open(stream, options)?.into_raster(),
        #[cfg(feature = "libheif")]
        Format::Heic | Format::Avif => super::libheif::read(stream, options),
        #[cfg(not(feature = "libheif"))]
        Format::Heic => super::heic::read(stream, options),
        #[cfg(not(feature = "libheif"))]
        Format::Avif => Err(Fault::unsupported_heif("AVIF")),
        Format::Common(format) => Raster::decode(stream, format, options),
    }
}

fn open(path: &Path) -> Result<(Format, Box<dyn Stream>), Fault> {
    if path.is_dir() {
        return Err(Fault::Folder);
    }
    let mut file = File::open(path)?;
    let mut start = Vec::new();
    file.by_ref().take(SIGNATURE_BYTES).read_to_end(&mut start)?;
    let format = Format::of(&start)?;
    if file.rewind().is_ok() {
        return Ok((format, Box::new(BufReader::with_capacity(BUFFER_BYTES, file))));
    }
    // A pipe cannot seek.
    file.read_to_end(&mut start)?;
    Ok((format, Box::new(Cursor::new(start))))
}
