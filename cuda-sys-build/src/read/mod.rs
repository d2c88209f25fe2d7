//! From libclang to the model. This step finds facts, and writes neither Rust nor checks.
//!
//! `reader` walks over a file's declarations, and `parser` repeats the walk until libclang has
//! answered all of the `questions`. `types`, `classes`, `callables` and `values` each add the methods
//! for their kinds of declaration to the `Reader`. `text` has what libclang does not report,
//! and `bodies` sums up the functions that several files may define.

#![allow(non_upper_case_globals)]

mod bodies;
mod callables;
mod clang;
mod classes;
mod files;
mod parser;
mod questions;
mod reader;
mod request;
mod text;
mod types;
mod unsupported;
mod values;

pub use parser::Parser;
pub use questions::Questions;
pub use reader::Reading;
pub use request::{Request, Scope, Wishes};
pub use text::skeleton::Skeleton;
