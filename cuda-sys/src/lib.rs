//! Raw bindings to the CUDA runtime API, generated from the `cuda_runtime.h` of the toolkit that
//! this crate was built with. Each item's documentation comes from that toolkit's headers too.
//!
//! Names, argument order, layouts and symbols are C's, and one Rust call is one C call.
//!
//! ```
//! use cuda_sys::*;
//!
//! let mut count = 0;
//! match unsafe { cudaGetDeviceCount(&mut count) } {
//!     status if status == cudaSuccess => println!("{count} devices"),
//!     status => println!("no usable device: {status:?}"),
//! }
//! ```
//!
//! # Differences from C
//!
//! - A name that is a Rust keyword gains `_`: `type` is `type_`.
//! - An anonymous struct or union member sits under a field named `__bindgen_anon_1` (`_2`, …).
//! - Attribute macros such as `CUDARTAPI` and initialiser macros are left out.
//!
//! A C enum is a newtype over its integer, with global constants, so a value from a newer driver
//! is no undefined behaviour. `Default` is C's `= {0}`, except that [`dim3`] defaults to 1, 1, 1.
//!
//! What C++ gets from nvcc and from inline code is here too: [`launch!`], [`kernel_params!`], the
//! `make_*` constructors, [`cudaCreateChannelDescOf`] and [`cudaOccupancyMaxPotentialBlockSize`].
//!
//! The half-precision and complex types are in [`cuda_fp16`], [`cuda_bf16`], [`cuda_fp8`] and
//! [`cuda_complex`].
//!
//! # Features
//!
//! - `helper`: the module `helper_cuda`, with `checkCudaErrors`, `findCudaDevice` and `.result()`.
//! - `half`: conversions to and from the types of the `half` crate.
//!
//! # Safety
//!
//! Every function has its C contract. Beyond valid pointers and live handles, memory given to
//! asynchronous work must stay valid, with no Rust reference to it in use, until that work is done.
//!
//! # Further reading
//!
//! In the repository, `docs/porting.md` translates C to Rust, and `docs/semantics.md` records
//! what the calls were seen to do on a GPU.

#![no_std]
#![allow(non_camel_case_types, non_snake_case, non_upper_case_globals)]

#[cfg(feature = "helper")]
extern crate std;

#[macro_use]
mod impls;
#[doc(hidden)]
#[path = "private.rs"]
pub mod __private;
mod channel_descriptor;
pub mod cuda_complex;
mod cuda_profiler_api;
mod cuda_runtime;
#[cfg(feature = "helper")]
pub mod helper_cuda;
mod launch;
pub mod per_thread;
mod small_floats;
mod status;
mod vector_types;

#[allow(clippy::all)]
mod bindings {
    include!(concat!(env!("OUT_DIR"), "/bindings.rs"));
}

pub use bindings::*;
pub use channel_descriptor::*;
pub use cuda_profiler_api::*;
pub use cuda_runtime::*;
pub use launch::*;
pub use small_floats::*;
