//! Raw bindings to the CUDA runtime API, generated from the `cuda_runtime.h` of the toolkit that
//! this crate was built with. The documentation of each generated item comes from that toolkit's
//! headers too, and a note or a section that this crate adds says so.
//!
//! Names, argument order, layouts and symbols are C's, and one Rust call is one C call.
//!
//! ```no_run
//! use cuda_sys::*;
//!
//! let host = [1.0_f32, 2.0, 3.0];
//! let bytes = size_of_val(&host);
//! let mut device: *mut f32 = std::ptr::null_mut();
//! unsafe {
//!     assert_eq!(cudaMalloc((&raw mut device).cast(), bytes), cudaSuccess);
//!     let status = cudaMemcpy(device.cast(), host.as_ptr().cast(), bytes, cudaMemcpyHostToDevice);
//!     assert_eq!(status, cudaSuccess);
//!     assert_eq!(cudaFree(device.cast()), cudaSuccess);
//! }
//! ```
//!
//! A call returns a [`cudaError_t`]. `{:?}` prints its C name, and `{}` adds the runtime's description:
//!
//! ```
//! use cuda_sys::*;
//!
//! let mut count = 0;
//! match unsafe { cudaGetDeviceCount(&mut count) } {
//!     status if status == cudaSuccess => println!("{count} devices"),
//!     status => println!("no usable device: {status}"),
//! }
//! ```
//!
//! To compile your own kernels, or to call a library such as cuBLAS, use the crate `cuda-sys-build`
//! from your `build.rs`.
//!
//! # What is bound
//!
//! `use cuda_sys::*` gives Rust every CUDA name that `#include <cuda_runtime.h>` gives C, and also
//! `cudaProfilerStart` and `cudaProfilerStop`. These are the differences:
//!
//! - A name that is a Rust keyword gains `_`, so `type` is `type_`.
//! - An anonymous struct or union is a field named `__bindgen_anon_1`, and the next `__bindgen_anon_2`.
//! - An enum is a struct around its integer, which is `.0`, and its enumerators are global constants.
//!   So a value from a newer driver, which a Rust `enum` could not hold, does no harm.
//! - A struct's `Default` is C's `= {0}`, except that [`dim3`] defaults to 1, 1, 1.
//! - A struct that holds only numbers, such as [`dim3`] or [`float4`], has `==`, which compares its fields.
//! - Macros for attributes, such as `CUDARTAPI`, and macros for initialisers are left out.
//! - A macro that is a bare number, such as `cudaEventDisableTiming`, is a `c_uint`, because that is
//!   the type of flags. The few that are no flags have the type of the place where C uses them:
//!   `CUDART_VERSION` is a `c_int`, and `CUDA_IPC_HANDLE_SIZE` is a `usize`.
//!
//! # What C++ gets from nvcc and from inline code
//!
//! | C++ | Rust |
//! |---|---|
//! | `kernel<<<grid, block>>>(a, b)` | [`launch!`] |
//! | `void *args[] = {&a, &b}` | [`kernel_params!`] |
//! | `dim3(4, 4)` | `dim3::from((4, 4))` |
//! | `make_float4` and the other vectors' constructors | the same names: [`make_float4`] |
//! | `cudaCreateChannelDesc<T>()` | [`cudaCreateChannelDescOf`] |
//! | `cudaOccupancyMaxPotentialBlockSize` | [the same name](cudaOccupancyMaxPotentialBlockSize) |
//! | `nvcc --default-stream per-thread` | the module [`per_thread`] |
//! | `__half`, `__nv_bfloat16`, the fp8 types, `cuComplex` | the modules [`cuda_fp16`], [`cuda_bf16`], [`cuda_fp8`] and [`cuda_complex`] |
//!
//! # Features
//!
//! - `helper` adds the module `helper_cuda`, with `checkCudaErrors!`, `findCudaDevice` and
//!   `.result()`. Without it, this crate does not need `std`.
//! - `half` adds conversions to [`cuda_fp16`] and [`cuda_bf16`]: those that C has for the host, such
//!   as `__float2half`, and `From` for the types of the `half` crate.
//!
//! # Safety
//!
//! Each generated function is the C function itself, so the caller must uphold what NVIDIA's
//! documentation of it asks. For all of them:
//!
//! - A pointer must be valid for the bytes that the call reads or writes, in the kind of memory that
//!   it expects. The host must not read or write through a pointer to device memory.
//! - A handle, such as a stream, an event or a graph, must not have been destroyed.
//! - Memory given to asynchronous work must stay valid until that work is done, which may be long
//!   after the call returns. Until then, do not move or free it, or use a Rust reference to it.
//!
//! # Further reading
//!
//! In the repository, `docs/c-to-rust.md` translates C to Rust, and `docs/semantics.md` records
//! what the calls were seen to do on a GPU.

#![no_std]
#![warn(missing_docs)]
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

// The headers do not document every item.
#[allow(clippy::all, missing_docs)]
mod bindings {
    include!(concat!(env!("OUT_DIR"), "/bindings.rs"));
}

pub use bindings::*;
pub use channel_descriptor::*;
pub use cuda_profiler_api::*;
pub use cuda_runtime::*;
pub use launch::*;
pub use small_floats::*;
