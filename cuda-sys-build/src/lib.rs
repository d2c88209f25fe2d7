//! Compiles a crate's CUDA, C++ and C files from its `build.rs`, and declares their contents to Rust.
//!
//! ```cpp
//! // cuda/app.cu
//! __global__ void scale(float *data, float factor) { data[threadIdx.x] *= factor; }
//! ```
//!
//! ```no_run
//! // in the `main` of build.rs
//! cuda_sys_build::Build::new().source("cuda/app.cu").compile("kernels");
//! ```
//!
//! The crate then has `include!(concat!(env!("OUT_DIR"), "/kernels.rs"));`, and can write
//! `cuda_sys::launch!(scale<<<1, 32>>>(data, 2.0))`. [`Build`] has all the options.
//!
//! Rust gets the file's kernels, template instances, variables, types, constants, macros and host
//! functions. nvcc confirms each fact that Rust is told. An item that it does not confirm, or that
//! Rust cannot express, is left out, and using it is a compile error that says why.
//!
//! # What it needs
//!
//! - `cuda-sys` in the crate's own `[dependencies]`, from the same place as this crate. The files are
//!   compiled with the toolkit that `cuda-sys` has found.
//! - nvcc from CUDA 12.0 or later, a host compiler such as g++, and libclang. It needs no GPU.
//!
//! # Features
//!
//! - `compile-commands` adds `Build::compile_commands`, which takes the files of a CMake project.
//!
//! # Further reading
//!
//! In the repository, `docs/porting.md` is the guide, `docs/declarations.md` shows what Rust gets of
//! each kind of declaration, and `docs/building.md` covers flags and environment variables.
//! The module `details` has the rare cases of both.

#![warn(missing_docs)]

mod builder;
mod cache;
mod cargo;
#[cfg(feature = "compile-commands")]
mod compile_commands;
mod driver;
mod error;
mod jobs;
mod libraries;
mod link;
mod model;
mod nvcc;
mod read;
mod resolve;
mod settings;
mod system;
mod toolkit;
mod write;

pub use builder::Build;
pub use error::Error;
use toolkit::Toolkit;

/// Lets the crate's code depend on the toolkit's version, with `#[cfg(cuda_ge_MAJOR_MINOR)]`.
///
/// ```no_run
/// // in the `main` of build.rs
/// cuda_sys_build::version_cfgs();
/// ```
///
/// The cfg is set for the toolkit's version and for each earlier one from 11.0. So with CUDA 13.0,
/// `cuda_ge_12_4` and `cuda_ge_13_0` hold, and `cuda_ge_13_5` does not.
///
/// [`Build::compile`] does this too, so only a crate that compiles nothing needs the call. If the crate
/// does not depend on `cuda-sys` directly, this says so and ends the build script.
pub fn version_cfgs() {
    error::or_exit(Toolkit::from_metadata()).print_cfgs();
    cargo::print_all();
}

/// The rare cases that the manual leaves out. It has no code.
#[cfg(all(doc, not(doctest)))]
pub mod details {
    #[doc = include_str!("../details/building.md")]
    pub mod building {}
    #[doc = include_str!("../details/declarations.md")]
    pub mod declarations {}
}
