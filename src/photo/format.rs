//! Tells a file's format from its first bytes.

use image::ImageFormat;

use super::error::Fault;

/// How much of a file [`Format::of`] wants.
pub(super) const SIGNATURE_BYTES: u64 = 64;

/// Formats that people mistake for readable ones, and that `image` does not know.
const FOREIGN: [(&[u8], &str); 7] = [
    (b"\xff\x0a", "JPEG XL"),
    (b"\0\0\0\x0cJXL ", "JPEG XL"),
    (b"\0\0\0\x0cjP  ", "JPEG 2000"),
    (b"\xff\x4f\xff\x51", "JPEG 2000"),
    (b"8BPS", "Photoshop files"),
    (b"%PDF", "PDF"),
    (b"FUJIFILMCCD-RAW", "camera raw files"),
];

/// The decoder that a file needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Format {
    Tiff,
    Heic,
    Avif,
    /// One that `image` reads.
    Common(ImageFormat),
}

impl Format {
    pub fn of(start: &[u8]) -> Result<Self, Fault> {
        match start {
            [] => Err(Fault::Empty),
            [b'I', b'I', 42 | 43, 0, ..] | [b'M', b'M', 0, 42 | 43, ..] => Ok(Self::Tiff),
            [_, _, _, length, b'f', b't', b'y', b'p', brands @ ..] => {
                Self::branded(&brands[..usize::from(length.saturating_sub(8)).min(brands.len())])
            }
            _ => match image::guess_format(start) {
                Ok(format) if format.reading_enabled() => Ok(Self::Common(format)),
                Ok(format) => Err(Fault::unsupported(format!("{format:?}").to_uppercase())),
                Err(_) => Err((FOREIGN.iter().find(|(signature, _)| start.starts_with(signature)))
                    .map_or(Fault::NotAnImage, |&(_, name)| Fault::unsupported(name))),
            },
        }
    }

    /// HEIC, AVIF and videos share a container, whose brands tell them apart.
    fn branded(brands: &[u8]) -> Result<Self, Fault> {
        let has = |wanted: &[&[u8; 4]]| brands.as_chunks().0.iter().any(|brand| wanted.contains(&brand));
        if has(&[b"avif", b"avis"]) {
            Ok(Self::Avif)
        } else if has(&[b"heic", b"heix", b"mif1", b"msf1"]) {
            Ok(Self::Heic)
        } else {
            Err(Fault::NotAnImage)
        }
    }
}
