//! The simplest kind of plane that matches support.

use super::jackknife::Jackknife;
use super::matrix::Homography;
use super::model::Model;
use super::pair::Pair;
use crate::types::{Linear, Point};

/// A simpler model serves if it lies within this many standard errors of the homography.
const WITHIN: f64 = 1.5;
/// The two are compared at about this many of the pairs.
const PROBES: usize = 40;

/// A similarity or an affine map in place of `map`, if the pairs cannot tell the two apart. The further
/// terms of a homography would then be noise, which grows quickly away from the pairs.
pub(crate) fn simplest_plane(map: Homography, pairs: &[Pair]) -> Model {
    let full = Jackknife::new(Model::Homography(map), pairs);
    let probes = || pairs.iter().step_by(pairs.len() / PROBES + 1);
    let noise: f64 = probes().map(|pair| full.error_at(pair.a, pair.b).powi(2)).sum();
    let serves = |simpler: &Model| {
        let apart = |pair: &Pair| simpler.plane().map(|map| full.model.residual(pair.a, map.apply(pair.a)));
        probes().filter_map(apart).map(|distance| distance * distance).sum::<f64>() <= WITHIN * WITHIN * noise
    };

    let middle = pairs.iter().fold(Point::default(), |sum, pair| sum + pair.a) * (pairs.len() as f64).recip();
    let tangent = |linear: Linear| Homography::affine(linear, map.apply(middle) - linear * middle);
    let local = map.local_map(middle);
    let flip = Linear::stretch(local.determinant().signum(), 1.0);
    let turn_and_zoom = Linear::rotation((local * flip).angle()) * flip * local.scale();
    let affine = Some(Model::Affine(tangent(local)).refined(pairs, 3)).filter(serves);
    let similarity = || Some(Model::Similarity(tangent(turn_and_zoom)).refined(pairs, 3)).filter(serves);
    affine.map_or(Model::Homography(map), |affine| similarity().unwrap_or(affine))
}
