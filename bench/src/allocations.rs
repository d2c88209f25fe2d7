//! Counts Rust's heap allocations.

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

struct Counting(AtomicUsize);

#[global_allocator]
static ALLOCATOR: Counting = Counting(AtomicUsize::new(0));

// SAFETY: each call goes to the system allocator unchanged, so callers have its contract.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // Not an atomic add, which would slow the contenders that allocate. One thread is timed.
        self.0.store(self.0.load(Relaxed) + 1, Relaxed);
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        unsafe { System.dealloc(pointer, layout) }
    }
}

pub fn during(work: impl FnOnce()) -> usize {
    let before = ALLOCATOR.0.load(Relaxed);
    work();
    ALLOCATOR.0.load(Relaxed) - before
}
