//! Reads results just before the program's own host function can see them.
//!
//! Such a function may use a result, clear it, or tell a thread to, and no call shows that. So the
//! tracer puts a host function of its own, a *checkpoint*, into the stream before it.

use std::ffi::c_void;
use std::time::{Duration, Instant};

use crate::call::Call;
use crate::driver;
use crate::state::{STATE, state};
use crate::watch::Checkpoint;

/// The thread that holds the state may be in a driver call that waits for this stream. Without the
/// checkpoint, the lines of the results say that a host function ran before they were read.
const PATIENCE: Duration = Duration::from_secs(2);

/// # Safety
///
/// The call must be about to queue a host function, and its stream must be null or the driver's.
pub unsafe fn queue(call: &Call) {
    let Some(checkpoint) = (unsafe { state().plan_checkpoint(call) }) else { return };
    // A host function may not call the driver, so this is asked now and remembered.
    driver::shares_managed_memory();
    let stream = checkpoint.stream;
    unsafe {
        driver::queue_host_function(stream, reach, Box::into_raw(Box::new(checkpoint)).cast())
    };
}

/// # Safety
///
/// `checkpoint` must be a box that `queue` has given up.
unsafe extern "C" fn reach(checkpoint: *mut c_void) {
    let (checkpoint, start) =
        (unsafe { Box::<Checkpoint>::from_raw(checkpoint.cast()) }, Instant::now());
    while start.elapsed() < PATIENCE {
        if let Ok(mut state) = STATE.try_lock() {
            return state.reach_checkpoint(&checkpoint);
        }
        std::thread::yield_now();
    }
}
