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
mod encode;
mod error;
mod layout;
mod options;
mod palette;
mod raster;
mod registered;
mod resample;
mod scene;
mod spread;
mod subject;
mod text;
mod vector;
mod views;

pub use error::RenderError;
pub use options::{Colouring, Format, Options, View};
pub use registered::{WarpFormat, warp};
pub use subject::Subject;
pub use views::Overlay;

pub use crate::pipeline::Parallax;
use crate::pipeline::{Outcome, Warning};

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
