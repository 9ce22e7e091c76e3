//! Why a request for a picture is refused.

use super::options::{Options, View};
use crate::geometry::ModelKind;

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

impl Options {
    /// Refuses options with which nothing can be drawn.
    pub fn validate(&self) -> Result<(), RenderError> {
        match self.width {
            Some(width) if !Self::WIDTHS.contains(&width) => Err(RenderError::Width(width)),
            _ => Ok(()),
        }
    }
}
