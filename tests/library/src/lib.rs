//! A kernel that another crate launches. It calls into a second file and writes a managed variable.

include!(concat!(env!("OUT_DIR"), "/library.rs"));
