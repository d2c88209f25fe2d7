//! From libclang to the model. This step finds facts, and writes neither Rust nor checks.
//!
//! `reader` walks over a file's declarations, and each kind has a module that adds methods to its
//! `Reader`. `parser` repeats the walk until libclang has answered all of the `questions`.

#![allow(non_upper_case_globals)]

mod bases;
mod bodies;
mod clang;
mod class_templates;
mod comments;
mod constants;
mod constructors;
mod enums;
mod files;
mod free_names;
mod functions;
mod kernel_templates;
mod lexer;
mod macro_texts;
mod macros;
mod members;
mod parser;
mod questions;
mod reader;
mod records;
mod request;
mod spellings;
mod tags;
mod typedefs;
mod types;
mod unsupported;
mod variables;

pub use clang::Clang;
pub use parser::Parser;
pub use questions::Questions;
pub use reader::Reading;
pub use request::{Request, Scope, requested_instance};
