//! Writes both languages from the items: C++ for nvcc to check, and Rust for the crate.

pub mod cpp;
mod merge;
mod naming;
mod rust;

use merge::Merged;
pub use merge::merge;
pub use rust::rust;
