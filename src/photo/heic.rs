//! HEIC. The container's own rotation makes it upright, and EXIF, which repeats that, is ignored.

use std::io::Read;

use heic_rs::context::Context;
use heic_rs::hevc::{self, Frame};
use heic_rs::{
    Error, Grid, MatrixCoefficients, Mirror, Nclx, PixelLayout, Range, Transform, color, grid, transform,
};
use rayon::prelude::*;

use super::error::Fault;
use super::options::ReadOptions;
use super::raster::{Raster, Samples};
use super::stream::Stream;
use crate::types::Size;

/// The boxes that describe a photo come first, and are far smaller than this.
const HEADER_BYTES: u64 = 1 << 22;

pub(super) fn read(stream: &mut dyn Stream, options: &ReadOptions) -> Result<Raster, Fault> {
    let mut bytes = Vec::new();
    stream.take(HEADER_BYTES).read_to_end(&mut bytes)?;
    if let Ok(info) = heic_rs::probe(&bytes) {
        options.admit(Size::new(info.coded_width, info.coded_height))?;
    }
    stream.read_to_end(&mut bytes)?;

    let file = Context::open(&bytes)?;
    let (item, limit) = (file.meta.primary, options.max_pixels);
    let properties = file.props(item)?;
    let image = {
        let alpha = file.alpha_item(item)?.map(|alpha| planes(&file, alpha, options)).transpose()?;
        let frame = planes(&file, item, options)?;
        let layout = match (frame.bit_depth > 8, alpha.is_some()) {
            (false, false) => PixelLayout::Rgb8,
            (false, true) => PixelLayout::Rgba8,
            (true, false) => PixelLayout::Rgb16,
            (true, true) => PixelLayout::Rgba16,
        };
        // Phones leave their full-range pixels unlabelled, and the decoder's own guess would clip them.
        let unlabelled = Nclx { matrix: MatrixCoefficients::Bt601, range: Range::Full, ..Nclx::default() };
        color::convert(&frame, alpha.as_ref(), properties.nclx.unwrap_or(unlabelled), layout, limit, None)?
    };
    // The decoder takes the mirror's axis the other way round from libheif.
    let corrected = properties.transforms.iter().map(|&step| match step {
        Transform::Mirror(Mirror::LeftRight) => Transform::Mirror(Mirror::TopBottom),
        Transform::Mirror(Mirror::TopBottom) => Transform::Mirror(Mirror::LeftRight),
        other => other,
    });
    let image = transform::apply_all(image, &corrected.collect::<Vec<_>>())?;
    let samples = match image.layout.bytes_per_channel() {
        1 => Samples::Eight(image.data),
        _ => Samples::Sixteen(bytemuck::pod_collect_to_vec(&image.data)),
    };
    let raster = Raster::new(Size::new(image.width, image.height), image.layout.channels(), samples);
    Ok(Raster { profile: file.icc(&properties).map(<[u8]>::to_vec), ..raster })
}

/// One item of the file, which phones store as a grid of tiles.
fn planes(file: &Context, item: u32, options: &ReadOptions) -> Result<Frame, Fault> {
    let (width, height) = file.coded_size(item, &file.props(item)?)?;
    options.admit(Size::new(width, height))?;
    let picture = |item: u32| {
        let codec = file.props(item)?.hvcc.ok_or(Error::Unsupported("it is not coded as HEVC"))?;
        // The decoder loses its place in many such files. Phones save 4:2:0.
        if codec.chroma_format > 1 {
            return Err(Error::Unsupported("4:2:2 or 4:4:4 colour"));
        }
        hevc::decode_still(&codec.parameter_sets(), &codec.split_nals(&file.item_data(item)?)?)
    };
    let Some((layout, tiles)) = file.grid(item)? else { return Ok(picture(item)?) };
    // Joining a row of tiles at a time lets the next row reuse their memory.
    let mut whole = Frame::default();
    for tiles in tiles.chunks(layout.columns.max(1) as usize) {
        // Gathering every result first makes the error the same for any number of threads.
        let tiles: Vec<_> = tiles.par_iter().copied().map(picture).collect();
        let tiles = tiles.into_iter().collect::<Result<Vec<_>, _>>()?;
        let output_height = tiles[0].height.min(layout.output_height - whole.height);
        if output_height > 0 {
            let row = grid::compose(&Grid { rows: 1, output_height, ..layout }, &tiles, options.max_pixels)?;
            let Frame { mut y, mut cb, mut cr, height, .. } = whole;
            [(&mut y, &row.y), (&mut cb, &row.cb), (&mut cr, &row.cr)]
                .into_iter()
                .for_each(|(to, from)| to.extend(from));
            whole = Frame { y, cb, cr, height: height + output_height, ..row };
        }
    }
    Ok(whole)
}

impl From<Error> for Fault {
    fn from(cause: Error) -> Self {
        match cause {
            Error::Truncated(_) => Self::Truncated,
            Error::Unsupported(why) => Self::unsupported_heif(format!("this kind of HEIC ({why})")),
            other => Self::damaged(other),
        }
    }
}
