//! Runs nvcc, and learns from it how it reads a file.

mod architectures;
pub mod diagnostics;
mod dialect;
mod host;
mod nvcc;

pub use dialect::Dialect;
pub use host::cc_error;
pub use nvcc::{Nvcc, shell_safe};
