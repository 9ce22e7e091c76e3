//! A photo with the work that does not depend on its partner.

use std::sync::{Arc, Mutex, PoisonError};

use rayon::prelude::*;

use super::steps::Recipe;
use crate::features::{Features, Pyramid};
use crate::options::Options;
use crate::photo::Photo;
use crate::refine::View;
use crate::stopwatch::{Stage, Stopwatch};
use crate::types::{Point, Size};

/// The features that later steps have made so far.
type Made = Mutex<Vec<(Recipe, Arc<Features>)>>;

/// A photo with its pyramid and features, to be matched any number of times. The features of later steps are
/// made when a pair first needs them, and then kept too.
#[derive(Clone, Debug)]
pub struct Prepared {
    photo: Photo,
    /// The photo with its defects filled in, and the same with those places masked.
    repaired: [Photo; 2],
    pyramid: Pyramid,
    features: Arc<Features>,
    later: Arc<Made>,
}

impl Prepared {
    /// Finds and describes the photo's keypoints. Of the options, `keypoints` and `max_size` apply.
    pub fn new(photo: Photo, options: &Options) -> Self {
        Self::timed(photo, options, &mut Stopwatch::start())
    }

    pub(crate) fn timed(photo: Photo, options: &Options, watch: &mut Stopwatch) -> Self {
        Self::of_repaired(photo.repaired(), photo, None, options, watch)
    }

    /// As [`Self::new`], with the features that it found earlier in this photo with these options.
    pub fn with_features(photo: Photo, features: Features, options: &Options) -> Self {
        Self::of_repaired(photo.repaired(), photo, Some(features), options, &mut Stopwatch::start())
    }

    /// The photo with the pixels that `is_marked` filled in from around them.
    pub(crate) fn without(
        &self,
        is_marked: impl Fn(Point) -> bool + Sync,
        options: &Options,
        watch: &mut Stopwatch,
    ) -> Self {
        let Size { width, height } = self.photo.size();
        let is_marked = &is_marked;
        let row = |y: u32| {
            (0..width).map(move |x| if is_marked(Point::new(x.into(), y.into())) { 0 } else { u8::MAX })
        };
        let kept = (0..height).into_par_iter().flat_map_iter(row).collect();
        Self::of_repaired(
            self.repaired[0].filled(kept, &self.repaired[1]),
            self.photo.clone(),
            None,
            options,
            watch,
        )
    }

    fn of_repaired(
        repaired: [Photo; 2],
        photo: Photo,
        features: Option<Features>,
        options: &Options,
        watch: &mut Stopwatch,
    ) -> Self {
        let pyramid = Pyramid::new(&repaired[0], working_zoom(photo.size(), options.max_size));
        watch.lap(Stage::Pyramid);
        let features =
            features.unwrap_or_else(|| Features::extract(&repaired[0], &pyramid, options.keypoints));
        watch.lap(Stage::Features);
        Self { photo, repaired, pyramid, features: features.into(), later: Arc::default() }
    }

    /// The photo.
    pub fn photo(&self) -> &Photo {
        &self.photo
    }

    /// The features of the first step.
    pub fn features(&self) -> &Features {
        &self.features
    }

    /// Orders photos by their content. The sharper one comes first, since its patches make the better templates.
    pub(crate) fn precedes(&self, other: &Self) -> bool {
        let sharpness = |one: &Self| {
            let keypoints = one.features.keypoints().iter();
            keypoints.map(|keypoint| f64::from(keypoint.strength) / keypoint.scale()).sum::<f64>()
        };
        sharpness(other)
            .total_cmp(&sharpness(self))
            .then_with(|| self.features.rows().cmp(other.features.rows()))
            .is_lt()
    }

    pub(super) fn features_by(&self, recipe: Recipe) -> Arc<Features> {
        if recipe == Recipe::First {
            return self.features.clone();
        }
        // The lock is not held during the work, because rayon may give a waiting thread another pair of this photo.
        let later = || self.later.lock().unwrap_or_else(PoisonError::into_inner);
        let find = |made: &[(Recipe, Arc<Features>)]| {
            made.iter().find(|one| one.0 == recipe).map(|one| one.1.clone())
        };
        let known = find(&later());
        known.unwrap_or_else(|| {
            let (features, mut made) = (Arc::new(recipe.make(self.view(), &self.features)), later());
            if find(&made).is_none() {
                made.push((recipe, features.clone()));
            }
            features
        })
    }

    /// As [`Self::view`], with the places masked that were filled in. No final match may lie there.
    pub(crate) fn measured_view(&self) -> View<'_> {
        View { photo: &self.repaired[1], ..self.view() }
    }

    /// The photo as matching reads it.
    pub fn view(&self) -> View<'_> {
        View { photo: &self.repaired[0], pyramid: &self.pyramid, keypoints: self.features.keypoints() }
    }
}

/// The factor that brings a photo down to `max_size`. A whole divisor is taken if it costs little detail.
fn working_zoom(size: Size, max_size: u32) -> f64 {
    let divisor = (f64::from(size.long_side()) / f64::from(max_size.max(1))).max(1.0);
    if divisor.ceil() < 1.2 * divisor { divisor.ceil().recip() } else { divisor.recip() }
}
