//! Carries a plane outward from the few matches that suggested it, by edge correlation.

use rayon::prelude::*;

use super::correlation::{Peak, Site};
use super::lattice::Layout;
use super::views::Views;
use crate::geometry::{Homography, Mapping, Model, ModelKind, Pair, Search, VisiblePlane, simplest_plane};

/// The number of windows in each pass. Few are coarse and reach far, and many are fine.
const PASSES: [f64; 3] = [200.0, 400.0, 700.0];
/// The distance between the windows, in samples.
const SPACING: f64 = 9.0;
/// Each pass reaches beyond the last one's matches by this share of their extent.
const MARGIN: f64 = 0.25;
/// Relief and other light move a peak off its plane by about this many samples.
const SLACK: f64 = 0.45;
/// Growth ends unless this many windows fit, and this share of the most that the pass lays out.
const FEWEST: f64 = 0.05;

/// A plane after growth.
pub(crate) struct Grown {
    pub map: Homography,
    /// The windows that were found, on the plane or off it, best first.
    pub found: Vec<Pair>,
    /// Those on the plane.
    pub support: Vec<Pair>,
}

impl Views<'_> {
    /// The plane as far as it holds, unless next to no window fits it.
    pub(crate) fn grow(&self, map: Homography, support: &[Pair]) -> Option<Grown> {
        let mut grown: Option<Grown> = None;
        for count in PASSES {
            let (map, support) = grown.as_ref().map_or((map, support), |grown| (grown.map, &grown.support));
            let Some(next) = self.pass(map, support, count) else { break };
            grown = Some(next);
        }
        grown
    }

    fn pass(&self, map: Homography, support: &[Pair], count: f64) -> Option<Grown> {
        let plane = VisiblePlane::new(map, support.first()?.a);
        let layout = Layout { count, spacing: SPACING, closest: SPACING, margin: MARGIN };
        let sites = self.lattice(&plane, support, layout).sites;
        let mut peaks: Vec<(&Site, Peak)> =
            sites.par_iter().with_min_len(8).filter_map(|site| Some((site, self.correlate(site)?))).collect();
        peaks.sort_by(|one, other| other.1.correlation.total_cmp(&one.1.correlation));
        let found: Vec<Pair> = peaks.iter().map(|(site, peak)| peak.pair(site, SLACK)).collect();
        let fit = Search::new(&found, 0).expecting(found.len()).fit(ModelKind::Homography)?;
        (fit.inliers.len() as f64 >= FEWEST * count).then_some(())?;

        let support: Vec<Pair> = fit.inliers.iter().map(|&i| found[i]).collect();
        let model: Model = simplest_plane(*fit.model.plane()?, &support);
        let map = *model.plane()?;
        let plane = VisiblePlane::new(map, support[0].a);
        let follow = |pair: &Pair| Some(Pair { b_from_a: plane.predict(pair.a)?.b_from_a, ..*pair });
        Some(Grown {
            map,
            found: found.iter().filter_map(follow).collect(),
            support: support.iter().filter_map(follow).collect(),
        })
    }
}
