//! The keypoints of one photo with their descriptors.

use ndarray::{Array2, ArrayView2};
use rayon::prelude::*;

use super::descriptor::{DESCRIPTOR_BYTES, Gradients, LARGEST_BYTE, describe, mirrored};
use super::detector::{Blob, detect};
use super::orientation::orientations;
use super::shape::adapted;
use super::spread::strongest_spread;
use super::{Keypoint, Pyramid};
use crate::photo::Photo;
use crate::types::{Linear, Point};

/// An upright patch is larger by this factor: under other light, it needs more of its surroundings.
const UPRIGHT_SCALE: f64 = 1.15;
/// The distance between a patch's samples, in units of the keypoint's σ.
const PATCH_STEP: f64 = 0.9;

pub(crate) type Descriptor = [u8; DESCRIPTOR_BYTES];

/// Keypoints with one descriptor each, best first. They can be kept and matched many times.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Features {
    keypoints: Vec<Keypoint>,
    descriptors: Vec<Descriptor>,
}

/// The parts given to [`Features::from_parts`] did not come from [`Features`].
#[derive(Clone, Copy, Debug, thiserror::Error)]
#[error("the keypoints and descriptors are damaged, or do not belong together")]
pub struct InvalidFeatures;

impl Features {
    /// Describes at most `count` keypoints of `photo`, whose pyramid is given.
    pub fn extract(photo: &Photo, pyramid: &Pyramid, count: usize) -> Self {
        Self::extract_adapted(photo, pyramid, count, 0)
    }

    /// As [`Self::extract`], with each patch stretched to its blob's shape in so many `passes`.
    /// That costs a little on frontal views, and wins many matches on slanted ones.
    pub fn extract_adapted(photo: &Photo, pyramid: &Pyramid, count: usize, passes: usize) -> Self {
        let oriented = |&Blob { position, frame, .. }: &Blob| {
            let frame = (0..passes).fold(frame, |frame, _| adapted(pyramid, position, frame));
            let mut turns = if passes > 0 {
                orientations(&pyramid.patch(position, frame), 1.0)
            } else {
                // Whole pixels are quick to sample, so the window is scaled and not the patch.
                let (level, scale) = pyramid.level_at(frame);
                orientations(&level.patch(position, level.to_original.linear), scale)
            };
            [turns.next(), turns.next()].map(|turn| Some(frame * Linear::rotation(turn?)))
        };
        // About one blob in four has a second orientation, so the last few would not be taken anyway.
        let blobs = blobs(photo, pyramid, count - count / 8);
        let frames: Vec<[Option<Linear>; 2]> = blobs.par_iter().with_min_len(64).map(oriented).collect();
        let keypoints = blobs.iter().zip(frames).zip(0..).flat_map(
            |((&Blob { position, strength, .. }, frames), place)| {
                frames.into_iter().flatten().map(move |frame| Keypoint { position, frame, strength, place })
            },
        );
        Self::describe(pyramid, keypoints.take(count).collect(), Gradients::Signed)
    }

    /// At most `count` keypoints that are taken as upright. That needs no turn to be measured, which is
    /// the first thing to fail under other light.
    pub fn upright_keypoints(photo: &Photo, pyramid: &Pyramid, count: usize) -> Vec<Keypoint> {
        let keypoint = |(Blob { position, frame, strength }, place)| Keypoint {
            position,
            frame: frame * UPRIGHT_SCALE,
            strength,
            place,
        };
        blobs(photo, pyramid, count).into_iter().zip(0..).map(keypoint).collect()
    }

    /// Describes given keypoints, each in its own frame. Their places are numbered anew, in order.
    pub fn describe(pyramid: &Pyramid, keypoints: Vec<Keypoint>, gradients: Gradients) -> Self {
        let patch = |keypoint: &Keypoint| pyramid.patch(keypoint.position, keypoint.frame * PATCH_STEP);
        let descriptors: Vec<Descriptor> = keypoints
            .par_iter()
            .with_min_len(64)
            .map(|keypoint| describe(&patch(keypoint), gradients))
            .collect();
        Self::renumbered(keypoints.into_iter().zip(descriptors))
    }

    /// Puts together again what [`Self::keypoints`] and [`Self::descriptors`] returned.
    pub fn from_parts(keypoints: Vec<Keypoint>, descriptors: Array2<u8>) -> Result<Self, InvalidFeatures> {
        let shaped = descriptors.dim() == (keypoints.len(), DESCRIPTOR_BYTES);
        let bytes: Vec<u8> = descriptors.into_iter().collect();
        let descriptors = bytes.as_chunks().0.to_vec();
        let in_range = |descriptor: &Descriptor| {
            descriptor.iter().all(|&byte| byte <= LARGEST_BYTE)
                && descriptor.iter().map(|&byte| u32::from(byte).pow(2)).sum::<u32>() < u16::MAX.into()
        };
        let sound =
            |keypoint: &Keypoint| keypoint.position.length().is_finite() && keypoint.scale().is_normal();
        let numbered = keypoints.first().is_none_or(|first| first.place == 0)
            && keypoints.windows(2).all(|pair| pair[1].place.wrapping_sub(pair[0].place) <= 1);
        if shaped && numbered && descriptors.iter().all(in_range) && keypoints.iter().all(sound) {
            Ok(Self { keypoints, descriptors })
        } else {
            Err(InvalidFeatures)
        }
    }

    /// The keypoints. Those of one place are next to each other.
    pub fn keypoints(&self) -> &[Keypoint] {
        &self.keypoints
    }

    /// One row of [`DESCRIPTOR_BYTES`] for each keypoint.
    pub fn descriptors(&self) -> ArrayView2<'_, u8> {
        ndarray::aview2(&self.descriptors)
    }

    pub(crate) fn rows(&self) -> &[Descriptor] {
        &self.descriptors
    }

    /// The number of distinct places.
    pub fn places(&self) -> usize {
        self.keypoints.last().map_or(0, |last| last.place as usize + 1)
    }

    /// The best `count` keypoints.
    pub fn strongest(&self, count: usize) -> Self {
        let count = count.min(self.keypoints.len());
        Self { keypoints: self.keypoints[..count].to_vec(), descriptors: self.descriptors[..count].to_vec() }
    }

    /// The same keypoints, described as a mirror would show them.
    pub(crate) fn mirrored(&self) -> Self {
        let flip = |one: &Keypoint| Keypoint { frame: one.frame * Linear::stretch(1.0, -1.0), ..*one };
        Self {
            keypoints: self.keypoints.iter().map(flip).collect(),
            descriptors: self.descriptors.iter().map(mirrored).collect(),
        }
    }

    /// The keypoints that pass a test, which must treat those of one place alike.
    pub(crate) fn filtered(&self, test: impl Fn(&Keypoint) -> bool) -> Self {
        Self::renumbered(
            self.keypoints.iter().copied().zip(self.descriptors.iter().copied()).filter(|(one, _)| test(one)),
        )
    }

    /// Several sets of one photo as one.
    pub(crate) fn pooled(sets: &[Self]) -> Self {
        let mut pool = Self::default();
        for set in sets {
            let first = pool.places() as u32;
            pool.keypoints
                .extend(set.keypoints.iter().map(|one| Keypoint { place: first + one.place, ..*one }));
            pool.descriptors.extend(&set.descriptors);
        }
        pool
    }

    fn renumbered(features: impl Iterator<Item = (Keypoint, Descriptor)>) -> Self {
        let (mut keypoints, descriptors): (Vec<_>, Vec<_>) = features.unzip();
        for (same_place, place) in keypoints.chunk_by_mut(|one, next| one.place == next.place).zip(0..) {
            same_place.iter_mut().for_each(|keypoint| keypoint.place = place);
        }
        Self { keypoints, descriptors }
    }
}

/// At most `count` blobs, best first.
fn blobs(photo: &Photo, pyramid: &Pyramid, count: usize) -> Vec<Blob> {
    let mut blobs = Vec::new();
    for octave in pyramid.levels().iter().rev() {
        // The finest octave is three quarters of the work, and its blobs would hardly be chosen.
        if blobs.len() as f64 >= 1.15 * count as f64 {
            break;
        }
        blobs.extend(detect(octave).into_iter().filter(|blob| is_clear(photo, blob)));
    }
    strongest_spread(blobs, count)
}

/// Whether the blob, and the ring of pixels that made its response, is on visible pixels.
fn is_clear(photo: &Photo, blob: &Blob) -> bool {
    let ring = [(2.0, 0.0), (1.5, 1.5), (0.0, 2.0), (-1.5, 1.5)].map(|(x, y)| blob.frame * Point::new(x, y));
    let visible = |point: Point| photo.size().contains(point) && photo.is_visible(point);
    visible(blob.position)
        && ring.iter().all(|&step| visible(blob.position + step) && visible(blob.position - step))
}
