//! Reads the objects, and makes of them a static library whose symbols cannot meet another's.

mod archive;
pub mod conflicts;
mod cubins;
mod demangle;
mod device;
mod dynamic;
mod external;
mod find;
pub mod lazy;
mod mangled;
mod needs;
mod pitfalls;
mod rename;
mod reserved;
mod rpath;
mod support;
mod symbols;

use std::path::Path;

pub use archive::{archive, combine, cpp_runtime, export};
pub use cubins::kernels_of_each_pass;
pub use demangle::instances;
pub use device::device_link;
pub use external::External;
pub use find::Finder;
pub use mangled::without_file_marks;
pub use pitfalls::missing_libraries;
pub use rename::{Object, Renaming};
pub use support::SupportObject;
pub use symbols::{Symbol, symbols};

use crate::nvcc::{Dialect, Nvcc};
use crate::toolkit::Toolkit;

const HELP: &str = "install binutils for the host compiler's target";

/// The library that is being made, and the tools for it.
pub struct Target<'a> {
    pub name: &'a str,
    /// Differs for each library of each version of each crate.
    pub suffix: &'a str,
    /// Cargo's `OUT_DIR`, and the folder in it for this library's own files.
    pub out: &'a Path,
    pub scratch: &'a Path,
    pub toolkit: &'a Toolkit,
    pub nvcc: &'a Nvcc,
    pub dialect: &'a Dialect,
}
