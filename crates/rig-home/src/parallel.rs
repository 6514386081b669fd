//! Runs work on a bounded number of threads.

use std::sync::{Mutex, PoisonError};
use std::thread;

/// How many threads can run at once on this machine.
pub fn cpu_count() -> usize {
    thread::available_parallelism().map_or(1, usize::from)
}

/// Calls `work` on every item, on at most `max_threads` threads, and returns the results in the
/// order of the items. The calling thread is one of them, so a single item spawns no thread.
/// A panic in `work` is passed on to the caller.
pub fn in_parallel<T: Send, R: Send>(
    items: impl IntoIterator<Item = T>,
    max_threads: usize,
    work: impl Fn(T) -> R + Sync,
) -> Vec<R> {
    let items = Vec::from_iter(items);
    let threads = max_threads.min(items.len());
    let queue = Mutex::new(items.into_iter().enumerate());
    let next = || queue.lock().unwrap_or_else(PoisonError::into_inner).next();
    let drain = || -> Vec<_> {
        std::iter::from_fn(next).map(|(index, item)| (index, work(item))).collect()
    };
    let mut results = thread::scope(|scope| {
        let spawned: Vec<_> = (1..threads).map(|_| scope.spawn(drain)).collect();
        let mut results = drain();
        for thread in spawned {
            results.extend(thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        results
    });
    results.sort_unstable_by_key(|(index, _)| *index);
    results.into_iter().map(|(_, result)| result).collect()
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;
    use std::sync::Barrier;

    use super::*;

    #[test]
    fn results_keep_their_order_on_exactly_the_threads_allowed() {
        // No item finishes until three are being worked on at once.
        let barrier = Barrier::new(3);
        let results = in_parallel(0..12, 3, |number| {
            barrier.wait();
            (number, thread::current().id())
        });
        let (numbers, threads): (Vec<_>, HashSet<_>) = results.into_iter().unzip();
        assert_eq!(numbers, Vec::from_iter(0..12));
        assert_eq!(threads.len(), 3);
    }

    #[test]
    fn a_single_item_stays_on_the_calling_thread() {
        assert_eq!(in_parallel([()], 8, |()| thread::current().id()), [thread::current().id()]);
    }
}
