//! Builds small crates with cargo, as a user would. None of this needs a GPU.

mod compile_fail;
mod guide;
mod kernels;
mod linking;
mod scratch;
