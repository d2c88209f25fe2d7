//! What libclang does not report, and is read from the files' text.

pub mod comments;
pub mod default_arguments;
pub mod lexer;
pub mod skeleton;
