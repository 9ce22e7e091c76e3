//! Runs large tasks side by side.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::{panic, thread};

use super::error::BatchError;

/// Does the work for each item, nearly in order, and stops at the first error.
///
/// Each worker has a pool of its own. In a shared one, a thread that waits inside a task would take up
/// another task, and so hold any number of photos and locks at once.
pub(super) fn for_each<T: Sync>(
    items: &[T],
    work: impl Fn(&T) -> Result<(), BatchError> + Sync,
) -> Result<(), BatchError> {
    let threads = rayon::current_num_threads();
    let workers = threads.min(items.len());
    let next = AtomicUsize::new(0);
    let take_turns = || {
        while let Some(item) = items.get(next.fetch_add(1, Ordering::Relaxed)) {
            work(item).inspect_err(|_| next.store(items.len(), Ordering::Relaxed))?;
        }
        Ok(())
    };
    let worker =
        || rayon::ThreadPoolBuilder::new().num_threads(threads / workers).build()?.install(take_turns);
    thread::scope(|scope| {
        let running: Vec<_> = (0..workers).map(|_| scope.spawn(worker)).collect();
        running.into_iter().try_for_each(|one| one.join().unwrap_or_else(|cause| panic::resume_unwind(cause)))
    })
}
