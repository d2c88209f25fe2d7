//! What libclang does not report, and is read from the files' text.

pub mod bodies;
pub mod comments;
pub mod default_arguments;
pub mod free_names;
pub mod lexer;
pub mod skeleton;
