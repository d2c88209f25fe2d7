//! The API as C gets it with `--default-stream per-thread`: a null stream is the calling thread's
//! own stream, not the legacy one.
//!
//! Write `use cuda_sys::per_thread::*` in place of `use cuda_sys::*`. The types and constants are
//! the same, so modules of both kinds can share handles.

#[doc(inline)]
pub use crate::__launch_per_thread as launch;
pub use crate::*;

include!(concat!(env!("OUT_DIR"), "/per_thread.rs"));
