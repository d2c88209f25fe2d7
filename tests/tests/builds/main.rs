//! Builds small crates with cargo, as a user would. None of this needs a GPU.

mod compile_fail;
mod crates;
mod declarations;
mod flags;
#[path = "../../build/generator.rs"]
mod generator;
mod guide;
mod incremental;
mod kernels;
mod libraries;
mod linking;
mod property;
mod scratch;
mod set_up;
mod sources;
