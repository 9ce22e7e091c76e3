//! Where the time goes.

use std::fmt;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

/// A part of the work. `Display` gives its name in the report.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Stage {
    /// Reading the files.
    Decode,
    /// Reducing the photos.
    Pyramid,
    /// Finding and describing keypoints.
    Features,
    /// Finding near descriptors.
    Candidates,
    /// Round 1's flow and counts.
    Flow,
    /// Proposing hypotheses.
    Geometry,
    /// Verifying them.
    Verdict,
    /// Round 2, and the final model.
    Alignment,
}

impl fmt::Display for Stage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// Adds up the time between laps, by the stage that each lap ends.
pub(crate) struct Stopwatch {
    last: Instant,
    pub laps: Vec<(Stage, Duration)>,
}

impl Stopwatch {
    pub fn start() -> Self {
        Self { last: Instant::now(), laps: Vec::new() }
    }

    pub fn lap(&mut self, stage: Stage) {
        let before = std::mem::replace(&mut self.last, Instant::now());
        self.add(stage, self.last - before);
    }

    fn add(&mut self, stage: Stage, time: Duration) {
        match self.laps.iter_mut().find(|(name, _)| *name == stage) {
            Some((_, total)) => *total += time,
            None => self.laps.push((stage, time)),
        }
    }

    /// Runs two tasks at once, and shares the time that they take in proportion to their own laps.
    pub fn both<T: Send>(
        &mut self,
        one: impl FnOnce(&mut Self) -> T + Send,
        other: impl FnOnce(&mut Self) -> T + Send,
    ) -> (T, T) {
        let mut watches = [Self::start(), Self::start()];
        let [first, second] = &mut watches;
        let results = rayon::join(
            || one(first),
            || {
                *second = Self::start();
                other(second)
            },
        );
        let before = std::mem::replace(&mut self.last, Instant::now());
        let laps = || watches.iter().flat_map(|watch| &watch.laps);
        let total = laps().map(|lap| lap.1).sum::<Duration>().max(Duration::from_nanos(1));
        for &(stage, time) in laps() {
            self.add(stage, (self.last - before).mul_f64(time.div_duration_f64(total)));
        }
        results
    }
}
