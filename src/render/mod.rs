//! Pictures of a result: the overlay and the other views, as PNG, JPEG, SVG or HTML.
//!
//! [`draw`] shows an [`Outcome`], and [`Overlay`] shows any matches with any caption. Each view
//! describes a scene once, and every format is written from that description. Open the photos with
//! [`ReadOptions::colour`](crate::photo::ReadOptions::colour), or they are drawn grey.
//!
//! ```
//! use tiepoint::photo::{Photo, ReadOptions};
//! use tiepoint::render::{Options, Overlay, Subject};
//!
//! let photo = Photo::open("assets/cat.jpg", &ReadOptions { colour: true, ..Default::default() })?;
//! let cat = Subject::new(&photo, "cat.jpg");
//! let png = Overlay::new([cat, cat], &[], "Two cats").render(&Options::default())?;
//! assert!(png.starts_with(b"\x89PNG"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod caption;
mod clip;
mod layout;
mod options;
mod palette;
mod raster;
mod registered;
mod resample;
mod scene;
mod spread;
mod text;
mod vector;
mod views;

pub use options::{Colouring, Format, Options, View};
pub use registered::{WarpFormat, warp};
pub use views::Overlay;

use crate::geometry::ModelKind;
use crate::photo::Photo;
pub use crate::pipeline::Parallax;
use crate::pipeline::{Outcome, Warning};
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

/// Why a picture cannot be made.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum RenderError {
    /// The view needs another kind of model.
    #[error("the {view} view needs {}", match (view, model) {
        (View::Epipolar, Some(kind)) => format!("a fundamental matrix, but the model is a plane ({kind}); try --view blend"),
        (_, Some(_)) => "a plane, but the scene is 3-D; try --view epipolar, or --model homography".to_owned(),
        (_, None) => "a model, but none was fitted; try --view lines".to_owned(),
    })]
    ViewNeedsModel {
        /// The view that was asked for.
        view: View,
        /// The model that there is.
        model: Option<ModelKind>,
    },
    /// Residuals are distances from a model.
    #[error("colouring by residual needs a model, but none was fitted; try --colour confidence")]
    NoResiduals,
    /// The width is outside [`Options::WIDTHS`].
    #[error("a picture is from {least} to {most} pixels wide, not {0}", least = Options::WIDTHS.start(), most = Options::WIDTHS.end())]
    Width(u32),
    /// Only a plane maps one photo onto the other.
    #[error("warping needs a plane: a homography, an affine map or a similarity")]
    WarpNeedsPlane,
    /// The photo to warp has another size than the B that was matched.
    #[error("the photo to warp is not the one that was matched")]
    OtherPhoto,
    /// PNG and JPEG cannot hold floats.
    #[error("B has float or signed samples, which only TIFF keeps; end the name in .tif")]
    FloatsNeedTiff,
    /// The encoder refused.
    #[error("{0}")]
    Encoder(#[from] image::ImageError),
}

/// One view of the outcome of matching A with B, as the bytes of a file.
///
/// Without a match, the views that need one show both photos and the reason.
pub fn draw(
    subjects: [Subject; 2],
    outcome: &Outcome,
    view: View,
    options: &Options,
) -> Result<Vec<u8>, RenderError> {
    options.validate()?;
    views::scene(subjects, outcome, view, options)?.encode(options.format)
}

/// The parallax, if the outcome's model is a plane that misplaces much of the scene.
pub fn parallax(outcome: &Outcome) -> Option<Parallax> {
    outcome.warnings().iter().find_map(|warning| match warning {
        Warning::Parallax(parallax) => Some(*parallax),
        _ => None,
    })
}
