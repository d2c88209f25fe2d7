//! Tells which of two things came first, among all threads.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// A point in the process's run, given as the number of ticks so far.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Time(u64);

static NOW: AtomicU64 = AtomicU64::new(0);

pub fn now() -> Time {
    Time(NOW.load(Relaxed))
}

/// A time that is later than any before.
pub fn tick() -> Time {
    Time(NOW.fetch_add(1, Relaxed) + 1)
}
