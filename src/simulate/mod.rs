//! The experiments of the published methods, run on the code that matches vectors and photos.
//!
//! ```
//! use tiepoint::simulate::{Experiment, Options, simulate};
//!
//! let report = simulate(Experiment::Order, &Options { trials: 5.try_into().ok(), ..Options::default() })?;
//! assert!(report.to_text().contains("fast search"));
//! # Ok::<(), tiepoint::vectors::VectorsError>(())
//! ```

mod cells;
mod counting;
mod experiment;
mod order;
mod recovery;
mod report;
mod sets;
mod trials;

use std::num::NonZeroUsize;

pub use experiment::Experiment;
pub use report::{Figure, Report};
use trials::Trials;

use crate::vectors::VectorsError;

/// How to run an experiment.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Options {
    /// The trials behind each number. By default there are as many as take some seconds.
    pub trials: Option<NonZeroUsize>,
    /// The same seed gives the same report, with any number of threads.
    pub seed: u64,
}

/// Runs an experiment.
pub fn simulate(experiment: Experiment, options: &Options) -> Result<Report, VectorsError> {
    let usual = match experiment {
        Experiment::Cells => 1,
        Experiment::Recovery | Experiment::Counting => 100,
        Experiment::Order | Experiment::Inversions | Experiment::Calibration => 1000,
    };
    let trials = Trials { count: options.trials.map_or(usual, NonZeroUsize::get), seed: options.seed };
    let figures = match experiment {
        Experiment::Recovery => recovery::figures(trials)?,
        Experiment::Counting => counting::figures(trials)?,
        Experiment::Cells => cells::figures(trials)?,
        Experiment::Order => order::searches(trials)?,
        Experiment::Inversions => order::inversions(trials)?,
        Experiment::Calibration => order::calibration(trials)?,
    };
    Ok(Report { experiment, seed: options.seed, trials: trials.count, figures })
}
