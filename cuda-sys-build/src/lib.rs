//! Compiles a crate's CUDA code from its `build.rs`, with the toolkit that `cuda-sys` found, and
//! declares it to Rust.
//!
//! ```no_run
//! // in build.rs
//! cuda_sys_build::Build::new().source("cuda/app.cu").compile("kernels");
//! ```
//!
//! The crate then has `include!(concat!(env!("OUT_DIR"), "/kernels.rs"));`, which declares the
//! file's kernels, template instances, variables, types, constants, macros and host functions.
//! nvcc confirms each fact that Rust is told. What it does not confirm, or Rust cannot express, is
//! left out, and using it is a compile error that says why.
//!
//! The crate must depend on `cuda-sys` directly. In the repository, `docs/porting.md` is the guide
//! and `docs/declarations.md` the reference.

#![warn(missing_docs)]

mod cache;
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

use std::path::Path;

use settings::{Define, OtherLibrary, Settings};
use toolkit::Toolkit;

/// The kernels of one static library. Relative paths start at the crate's folder.
#[derive(Clone, Debug, Default)]
pub struct Build {
    settings: Settings,
}

impl Build {
    /// A build with no files yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a `.cu`, `.cuh`, `.h` or `.cpp` file, unmodified. Rust gets what it and its headers
    /// declare, except the toolkit's, the system's and those under a folder given as `-isystem`.
    /// Its `main` is `c_main`.
    pub fn source(&mut self, path: impl AsRef<Path>) -> &mut Self {
        self.settings.sources.push(path.as_ref().to_owned());
        self
    }

    /// Adds an instance of a source's kernel template to those that the source itself uses, as in
    /// `instance("reduce<double, 8>")`. Rust's names for numbers work too: `reduce<f64, 8>`.
    pub fn instance(&mut self, instance: &str) -> &mut Self {
        self.settings.instances.push(instance.to_owned());
        self
    }

    /// Declares and links one of the toolkit's libraries: `cublas`, `cublasLt`, `cufft`, `curand`,
    /// `cusparse`, `cusolver`, `nvrtc`, `nvtx`, `cuda` (the driver API), `gl_interop`, `egl_interop`
    /// or `vdpau_interop`. The build needs no `.cu` file for this.
    pub fn library(&mut self, name: &str) -> &mut Self {
        self.settings.libraries.push(name.to_owned());
        self
    }

    /// The same for any other C library, as in `other_library("nccl.h", "nccl")`.
    ///
    /// The header is a path, or a name for `#include <…>`. Rust gets what it declares, and what
    /// those of its own headers do whose names start alike. The library is a name for the linker,
    /// or the path of a shared library.
    pub fn other_library(
        &mut self,
        header: impl AsRef<Path>,
        library: impl AsRef<Path>,
    ) -> &mut Self {
        let (header, library) = (header.as_ref().to_owned(), library.as_ref().to_owned());
        self.settings.other_libraries.push(OtherLibrary { header, library });
        self
    }

    /// Adds a `.cu` file of which Rust gets only what a [header](Self::header) declares, and:
    ///
    /// - a static `name` for each `CUDA_SYS_KERNEL(name, kernel)` line;
    /// - a function `name()`, which returns the address, for each `CUDA_SYS_VARIABLE(name, variable)`.
    pub fn file(&mut self, path: impl AsRef<Path>) -> &mut Self {
        self.settings.files.push(path.as_ref().to_owned());
        self
    }

    /// Adds a header whose declarations Rust gets. A [file](Self::file) must include it.
    pub fn header(&mut self, path: impl AsRef<Path>) -> &mut Self {
        self.settings.headers.push(path.as_ref().to_owned());
        self
    }

    /// Adds a folder to the `#include` path.
    pub fn include(&mut self, folder: impl AsRef<Path>) -> &mut Self {
        self.settings.includes.push(folder.as_ref().to_owned());
        self
    }

    /// Defines a macro, as 1 if `value` is `None`. The value reaches the preprocessor as written.
    pub fn define<'a>(&mut self, name: &str, value: impl Into<Option<&'a str>>) -> &mut Self {
        let value = value.into().unwrap_or("1").to_owned();
        self.settings.defines.push(Define { name: name.to_owned(), value });
        self
    }

    /// Adds one argument to nvcc's command line, such as `--use_fast_math`, or `-G` to debug
    /// device code. nvcc interprets it by its own rules.
    pub fn flag(&mut self, flag: &str) -> &mut Self {
        self.settings.flags.push(flag.to_owned());
        self
    }

    /// Sets the GPU architectures, spelled as for CMake: `"80;90a-real"`, `"all"`, `"native"`.
    ///
    /// Without this, `CUDAARCHS` decides, and without that, `all-major`: machine code for every
    /// major architecture, and PTX for later ones.
    pub fn architectures(&mut self, list: &str) -> &mut Self {
        self.settings.architectures = Some(list.to_owned());
        self
    }

    /// nvcc's `-rdc=true`, which lets files share `__device__` functions and variables.
    pub fn relocatable_device_code(&mut self, on: bool) -> &mut Self {
        self.settings.relocatable_device_code = on;
        self
    }

    /// nvcc's `--default-stream per-thread`, for the host code in the `.cu` files. Rust code gets
    /// the same from `cuda_sys::per_thread`.
    pub fn per_thread_default_stream(&mut self, on: bool) -> &mut Self {
        self.settings.per_thread_default_stream = on;
        self
    }

    /// Compiles and links the static library `name`, writes its declarations to `$OUT_DIR/name.rs`
    /// and sets the [version cfgs](version_cfgs).
    ///
    /// On failure this prints the cause and the remedy, and ends the build script.
    pub fn compile(&self, name: &str) {
        error::or_exit(driver::run(&self.settings, name));
    }
}

/// Sets `cuda_ge_MAJOR_MINOR` for the toolkit's version and every earlier one from 11.0: on 13.0,
/// `#[cfg(cuda_ge_12_4)]` and `#[cfg(cuda_ge_13_0)]` hold, and `#[cfg(cuda_ge_13_5)]` does not.
///
/// [`Build::compile`] does this too, so only a crate without kernels needs the call. On failure it
/// prints the cause and the remedy, and ends the build script.
pub fn version_cfgs() {
    error::or_exit(Toolkit::from_metadata()).print_cfgs();
}
