//! nvcc's flags, its runs and its messages, and how it reads a file.

mod architectures;
mod clang_args;
mod command;
mod defines;
pub mod diagnostics;
mod dialect;
mod flags;
mod host;
mod link_plan;
mod plan;

pub use command::{Extras, Nvcc};
pub use defines::for_host;
pub use dialect::{Dialect, Language};
pub use host::cc_error;
pub use link_plan::LinkPlan;

const INSTALL_COMPILER: &str =
    "install a C++ compiler that this nvcc supports (`g++`), and name it with NVCC_CCBIN or CXX";
