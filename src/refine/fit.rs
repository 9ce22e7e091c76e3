//! The candidates of round 2, and the model that is refitted on them.

use super::align::Aligned;
use super::anchors::Anchors;
use crate::geometry::{Model, Pair};
use crate::types::{Measurement, median};

/// Lenses and uneven surfaces move points off any model by at most about this many samples.
const LOOSEST: f64 = 0.6;
/// No alignment is trusted beyond this share of a sample.
const TIGHTEST: f64 = 0.02;

/// This many pairs of keypoints are enough to hold a model.
const ANCHORING: usize = 200;
/// This many matches tell how firm a model is.
const SAMPLE: usize = 300;

/// A model, and how far true matches stray from it beyond their own uncertainty.
#[derive(Clone, Copy, Debug)]
pub(super) struct Fitted {
    pub model: Model,
    /// A standard deviation, in samples.
    pub slack: f64,
}

/// The places in B where each anchor's patch came to rest.
pub(super) struct Candidates {
    pub anchors: Anchors,
    pub found: Vec<Vec<Aligned>>,
    pub fitted: Fitted,
    pub measurement: Measurement,
    /// The median of what is unexplained in the middle of the patches.
    pub usual: f64,
}

impl Candidates {
    pub fn new(anchors: Anchors, found: Vec<Vec<Aligned>>, fitted: Fitted, measurement: Measurement) -> Self {
        let usual = median(found.iter().flatten().map(|one| one.unexplained_middle)).unwrap_or(1.0);
        Self { anchors, found, fitted, measurement, usual }
    }
}

impl Fitted {
    /// A model from keypoints, which may be a pixel or two off.
    pub fn rough(model: Model) -> Self {
        Self { model, slack: 1.0 }
    }

    /// Some of the patches as pairs, with the uncertainty that the model was fitted under.
    pub fn sample<'a>(&self, found: impl ExactSizeIterator<Item = &'a Aligned>) -> Vec<Pair> {
        let stride = found.len() / SAMPLE + 1;
        found.step_by(stride).map(|aligned| aligned.pair(self.slack)).collect()
    }

    /// Fits the model and its slack in turn. `anchoring` pairs hold it where no patch does.
    pub fn refit<'a>(
        mut self,
        found: impl Iterator<Item = &'a Aligned> + Clone,
        anchoring: &[Pair],
        rounds: usize,
    ) -> Self {
        let anchoring = anchoring.iter().step_by(anchoring.len() / ANCHORING + 1);
        let mut pairs = Vec::new();
        for _ in 0..rounds {
            pairs.clear();
            pairs.extend(found.clone().map(|aligned| aligned.pair(self.slack)));
            // A few patches can be fitted too well to tell the slack.
            let least = TIGHTEST.max(4.0 / pairs.len() as f64).min(LOOSEST);
            pairs.extend(anchoring.clone());
            self.model = self.model.refined(&pairs, 1);
            let misses =
                found.clone().map(|aligned| self.model.residual(aligned.a, aligned.b) / aligned.step);
            self.slack = median(misses.filter(|&miss| miss < 2.0))
                .map_or(self.slack, |miss| miss.clamp(least, LOOSEST));
        }
        self
    }
}
