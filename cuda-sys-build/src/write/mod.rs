//! From the model to text: C++ for nvcc to check, and Rust for the crate. These are pure functions.

pub mod cpp;
pub mod rust;
