//! A decoded photo in a form that can be stored, and read back without decoding.

use serde::{Deserialize, Serialize};

use super::grey::{Luma, Photo};
use super::orientation::Orientation;
use super::plane::{Level, Plane};
use crate::types::Size;

/// Every plane of a photo, in this machine's byte order.
#[derive(Serialize, Deserialize)]
pub(crate) struct PackedPhoto<'a> {
    #[serde(borrow)]
    luma: PackedPlane<'a>,
    mask: Option<PackedPlane<'a>>,
    chroma: Option<[PackedPlane<'a>; 2]>,
    orientation: u8,
}

#[derive(Serialize, Deserialize)]
struct PackedPlane<'a> {
    size: Size,
    #[serde(with = "serde_bytes")]
    bytes: &'a [u8],
}

impl<'a> PackedPlane<'a> {
    fn of<T: Level>(plane: &'a Plane<T>) -> Self {
        Self { size: plane.size(), bytes: bytemuck::cast_slice(plane.values()) }
    }

    fn unpack<T: Level>(&self) -> Option<Plane<T>> {
        let fits = self.bytes.len() as f64 == self.size.area() * size_of::<T>() as f64;
        (fits && !self.bytes.is_empty())
            .then(|| Plane::new(self.size, bytemuck::pod_collect_to_vec(self.bytes)))
    }
}

impl<'a> PackedPhoto<'a> {
    pub fn of(photo: &'a Photo) -> Self {
        Self {
            luma: match &photo.luma {
                Luma::Eight(plane) => PackedPlane::of(plane),
                Luma::Sixteen(plane) => PackedPlane::of(plane),
            },
            mask: photo.mask.as_ref().map(PackedPlane::of),
            chroma: photo.chroma.as_ref().map(|planes| planes.each_ref().map(PackedPlane::of)),
            orientation: photo.orientation.exif(),
        }
    }

    pub fn unpack(&self) -> Option<Photo> {
        Some(Photo {
            luma: self.luma.unpack().map(Luma::Eight).or_else(|| self.luma.unpack().map(Luma::Sixteen))?,
            mask: self.mask.as_ref().and_then(PackedPlane::unpack),
            chroma: self.chroma.as_ref().and_then(|[blue, red]| Some([blue.unpack()?, red.unpack()?])),
            orientation: Orientation::from_exif(self.orientation.into()),
        })
    }
}
