//! Matches many photos: a [`Plan`] names the pairs, and [`run`] writes the results to a folder.
//!
//! Every decoded photo, set of features and result goes into a cache, under a hash of all that it
//! depends on. Resuming, sharding and repeating a query are all no more than finding it there.
//!
//! ```
//! use std::path::Path;
//! use tiepoint::batch::{Plan, Settings, run};
//!
//! let out = tempfile::tempdir()?;
//! let plan = Plan::all_pairs(Path::new("assets"))?;
//! let totals = run(&plan, &Settings::new(out.path()), &|_progress| {})?;
//! assert!(totals.matched > 0 && out.path().join("summary.csv").exists());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod assemble;
mod cache;
mod description;
mod draft;
mod error;
mod folder;
mod groups;
mod list;
mod out;
mod photo_store;
mod plan;
mod prefilter;
mod progress;
mod record;
mod second_chance;
mod settings;
mod shard;
mod source;
mod summary;
mod totals;
mod workers;

use std::collections::HashSet;

pub use error::BatchError;
pub use plan::Plan;
pub use progress::{Progress, Stage};
pub use settings::Settings;
pub use shard::{InvalidShard, Shard};
pub use totals::Totals;

use crate::export::colmap;
use crate::pipeline::Effort;
use cache::Cache;
use out::OutFolder;
use photo_store::PhotoStore;
use plan::Pair;
use progress::Observer;
use record::Records;

/// Matches the plan's pairs, and writes the results. It uses as many threads as rayon's current pool has.
pub fn run(plan: &Plan, settings: &Settings, progress: Observer<'_>) -> Result<Totals, BatchError> {
    if settings.colmap {
        plan.check_query_is_inside()?;
        plan.photos.iter().try_for_each(|photo| colmap::check_name(&photo.name))?;
    }
    let out = OutFolder::check(&settings.out, settings.colmap, plan.list.as_deref())?;
    let cache = Cache::open(&settings.cache)?;

    let mut pairs = plan.pairs.clone();
    pairs.sort_unstable_by_key(Pair::working_order);
    if let Some(shard) = settings.shard {
        pairs = shard.part_of(&pairs).to_vec();
    }
    let store = PhotoStore::describe(plan, &pairs, settings, &cache, progress)?;
    let mut totals = Totals { pairs: pairs.len(), ..store.totals() };

    let skip = settings.skip && plan.may_skip() && settings.matching.effort != Effort::Thorough;
    let mut records =
        Records { plan, settings, cache: &cache, store: &store, skip, second_chances: HashSet::new() };
    pairs.retain(|&pair| store.has_both(pair));
    let made = records.complete(&pairs, Stage::Matching, progress)?;
    totals.reused = pairs.len() - made.len();
    if settings.shard.is_some() {
        return Ok(totals);
    }
    if skip {
        records.second_chances = second_chance::choose(&records, &pairs)?;
        pairs.retain(|pair| records.second_chances.contains(pair));
        let is_new =
            |pair: &&Pair| made.binary_search_by_key(&pair.working_order(), Pair::working_order).is_err();
        totals.reused -=
            records.complete(&pairs, Stage::SecondChances, progress)?.iter().filter(is_new).count();
    }
    assemble::write(&records, out, &mut totals, progress)?;
    Ok(totals)
}
