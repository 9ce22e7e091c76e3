//! The upright grey photo that matching works on.

use super::error::{Fault, PhotoError};
use super::orientation::Orientation;
use super::plane::Plane;
use super::{defects, fill};
use crate::types::{Point, Size};

/// A photo's luma, row by row without padding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pixels<'a> {
    /// From 0 to 255.
    Eight(&'a [u8]),
    /// From a 16-bit or float image, stretched to span 0 to 65535.
    Sixteen(&'a [u16]),
}

#[derive(Clone, Debug)]
pub(super) enum Luma {
    Eight(Plane<u8>),
    Sixteen(Plane<u16>),
}

/// Applies one generic expression to the plane of either depth.
macro_rules! map_luma {
    ($luma:expr, $plane:ident => $mapped:expr) => {
        match $luma {
            Luma::Eight($plane) => Luma::Eight($mapped),
            Luma::Sixteen($plane) => Luma::Sixteen($mapped),
        }
    };
}

/// The Cb and Cr planes. Each covers the whole photo, whatever its size.
pub(super) type Chroma = [Plane<u8>; 2];

/// The least value of a visible pixel in a mask. Masks hold 0 and 255 until they are resized.
pub(super) const VISIBLE: u8 = 128;

/// An upright grey photo, with the parts that matching must leave out. Clones share their pixels.
#[derive(Clone, Debug)]
pub struct Photo {
    pub(super) luma: Luma,
    pub(super) mask: Option<Plane<u8>>,
    pub(super) chroma: Option<Chroma>,
    pub(super) orientation: Orientation,
}

impl Photo {
    /// Takes grey pixels, row by row without padding.
    pub fn from_luma(size: Size, pixels: Vec<u8>) -> Result<Self, PhotoError> {
        if pixels.is_empty() {
            return Err(Fault::NoPixels.into());
        }
        if pixels.len() as f64 != size.area() {
            return Err(Fault::PixelCount { size, pixels: pixels.len() }.into());
        }
        Ok(Self::grey(Luma::Eight(Plane::new(size, pixels))))
    }

    pub(super) fn grey(luma: Luma) -> Self {
        Self { luma, mask: None, chroma: None, orientation: Orientation::UPRIGHT }
    }

    /// This photo without the places where `mask`, which has the same size, is black or transparent.
    pub fn with_mask(&self, mask: &Self) -> Result<Self, PhotoError> {
        if mask.size() != self.size() {
            return Err(Fault::MaskSize { mask: mask.size(), photo: self.size() }.into());
        }
        let mut kept = match mask.pixels() {
            Pixels::Eight(values) => not_black(values),
            Pixels::Sixteen(values) => not_black(values),
        };
        for earlier in [&self.mask, &mask.mask].into_iter().flatten() {
            kept.iter_mut().zip(earlier.values()).for_each(|(kept, &earlier)| *kept = earlier.min(*kept));
        }
        Ok(Self { mask: Some(Plane::new(self.size(), kept)), ..self.clone() })
    }

    /// The upright size.
    pub fn size(&self) -> Size {
        match &self.luma {
            Luma::Eight(plane) => plane.size(),
            Luma::Sixteen(plane) => plane.size(),
        }
    }

    /// The luma. Transparent pixels are mid-grey, whatever colour they store.
    pub fn pixels(&self) -> Pixels<'_> {
        match &self.luma {
            Luma::Eight(plane) => Pixels::Eight(plane.values()),
            Luma::Sixteen(plane) => Pixels::Sixteen(plane.values()),
        }
    }

    /// Whether transparency or a mask leaves anything out.
    pub fn is_masked(&self) -> bool {
        self.mask.is_some()
    }

    /// Whether the point lies on the photo, and on a pixel that is not left out.
    #[inline]
    pub fn is_visible(&self, point: Point) -> bool {
        self.size().contains(point) && self.mask.as_ref().is_none_or(|mask| mask.nearest(point) >= VISIBLE)
    }

    /// How the file's raster was turned to make this photo upright.
    pub fn orientation(&self) -> Orientation {
        self.orientation
    }

    /// An antialiased copy of another size, at least 1 × 1, in which x becomes (x + 0.5) × ratio − 0.5.
    pub fn resized(&self, size: Size) -> Self {
        Self {
            luma: map_luma!(&self.luma, plane => plane.resized(size)),
            mask: self.mask.as_ref().map(|mask| mask.resized(size)),
            ..self.clone()
        }
    }

    /// A grey copy of a rectangle, cut down to what lies on the photo but at least 1 × 1.
    pub fn cropped(&self, left: u32, top: u32, size: Size) -> Self {
        Self {
            mask: self.mask.as_ref().map(|mask| mask.cropped(left, top, size)),
            ..Self::grey(map_luma!(&self.luma, plane => plane.cropped(left, top, size)))
        }
    }

    /// This photo without its hot pixels and with its scan gaps filled, and the same with the gaps left out too.
    pub(crate) fn repaired(&self) -> [Self; 2] {
        let luma = map_luma!(&self.luma, plane => defects::without_hot_pixels(plane).unwrap_or_else(|| plane.clone()));
        let kept = match &luma {
            Luma::Eight(plane) => defects::outside_gaps(plane),
            Luma::Sixteen(plane) => defects::outside_gaps(plane),
        };
        let photo = Self { luma, ..self.clone() };
        kept.map_or_else(|| [photo.clone(), photo.clone()], |kept| photo.filled(kept, self))
    }

    /// This photo with new pixels wherever `kept` is 0, and the same without those and what `masked` leaves out.
    pub(crate) fn filled(&self, mut kept: Vec<u8>, masked: &Self) -> [Self; 2] {
        let filled =
            Self { luma: map_luma!(&self.luma, plane => fill::filled(plane, &kept)), ..self.clone() };
        if let Some(earlier) = &masked.mask {
            kept.iter_mut().zip(earlier.values()).for_each(|(kept, &earlier)| *kept = earlier.min(*kept));
        }
        [filled.clone(), Self { mask: Some(Plane::new(self.size(), kept)), ..filled }]
    }

    /// The standard deviation of the noise, in 256ths of the range.
    pub(crate) fn noise(&self) -> f64 {
        match &self.luma {
            Luma::Eight(plane) => defects::noise(plane),
            Luma::Sixteen(plane) => defects::noise(plane),
        }
    }

    /// Turns a photo that is still as its file stores it.
    pub(super) fn upright(self, orientation: Orientation) -> Self {
        Self {
            luma: map_luma!(self.luma, plane => plane.upright(orientation)),
            mask: self.mask.map(|mask| mask.upright(orientation)),
            chroma: self.chroma.map(|chroma| chroma.map(|plane| plane.upright(orientation))),
            orientation,
        }
    }
}

/// Black is relative to the brightest value, so that masks of 0 and 1 work, and JPEG noise is black.
fn not_black<T: Copy + Into<u32>>(values: &[T]) -> Vec<u8> {
    let black = values.iter().map(|&value| value.into()).max().unwrap_or(0) / 8;
    values.iter().map(|&value| if value.into() > black { u8::MAX } else { 0 }).collect()
}
