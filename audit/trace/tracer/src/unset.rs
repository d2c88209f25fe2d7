//! Fills the stack with a pattern just before `main`, so that an upload of a variable that was never
//! set shows.
//!
//! The loader calls these two functions if `LD_AUDIT` names this library, as `man rtld-audit`
//! describes. `audit compare` asks for that in one further run of the original.

use std::ffi::c_uint;

use cuda_sys_trace_format::spool::UNSET_BYTE;

/// How much of the stack is filled. Start-up code leaves its traces in far less.
const DEPTH: usize = 256 << 10;

/// The version of the loader's interface that this library uses.
#[unsafe(no_mangle)]
pub extern "C" fn la_version(offered: c_uint) -> c_uint {
    offered
}

#[unsafe(no_mangle)]
pub extern "C" fn la_preinit(_cookie: *mut usize) {
    let mut stack = [UNSET_BYTE; DEPTH];
    std::hint::black_box(&mut stack);
}
