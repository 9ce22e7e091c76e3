//! Hands a scene to the writer of its format.

use super::error::RenderError;
use super::options::Format;
use super::scene::Scene;
use super::{raster, vector};

impl Scene {
    pub fn encode(&self, format: Format) -> Result<Vec<u8>, RenderError> {
        Ok(match format {
            Format::Png => raster::png(&raster::paint(self))?,
            Format::Jpeg => raster::jpeg(&raster::paint(self))?,
            Format::Svg => vector::svg(self)?.into_bytes(),
            Format::Html => vector::html(self)?.into_bytes(),
        })
    }
}
