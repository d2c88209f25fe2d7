//! Reads the objects, and makes of them a static library whose symbols cannot meet another's.

mod archive;
mod demangle;
mod device;
mod mangled;
mod rename;
mod shared;
mod symbols;

use std::path::Path;

pub use archive::{archive, cpp_runtime};
pub use demangle::instances;
pub use device::device_link;
pub use mangled::without_file_marks;
pub use rename::{Object, Renaming};
pub use shared::link_shared;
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
