//! A photo to draw, with its name.

use crate::photo::Photo;
use crate::types::Size;

/// A photo as a picture shows it.
#[derive(Clone, Copy, Debug)]
pub struct Subject<'a> {
    /// The pixels. A smaller copy of the original will do.
    pub photo: &'a Photo,
    /// The name in the caption. It stays text in every format.
    pub name: &'a str,
    /// The original's size, in whose pixels the matches are given.
    pub size: Size,
}

impl<'a> Subject<'a> {
    /// A photo at its original size.
    pub fn new(photo: &'a Photo, name: &'a str) -> Self {
        Self { photo, name, size: photo.size() }
    }
}
