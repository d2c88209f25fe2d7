//! Marks the stack just before `main`, so that an upload of a variable that was never set shows.
//!
//! The loader calls these two functions if `LD_AUDIT` names this library, as `man rtld-audit`
//! describes. `audit compare` asks for that in one further run of the original.

use std::ffi::c_uint;

use cuda_sys_trace_format::MARK;

/// How much of the stack is marked. Linux usually allows 8 MiB, with the arguments and the environment.
const DEPTH: usize = 6 << 20;

/// Accepts whichever version of its interface the loader offers. All of them have `la_preinit`.
#[unsafe(no_mangle)]
pub extern "C" fn la_version(offered: c_uint) -> c_uint {
    offered
}

#[unsafe(no_mangle)]
pub extern "C" fn la_preinit(_cookie: *mut usize) {
    let mut stack = [MARK; DEPTH];
    std::hint::black_box(&mut stack);
}
