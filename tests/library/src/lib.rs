//! A kernel that another crate launches. It calls into a second file and writes a managed variable.

include!(concat!(env!("OUT_DIR"), "/library.rs"));

/// The crate that uses this one has kernels of the same names.
#[cfg(feature = "nested")]
pub mod nested {
    include!(concat!(env!("OUT_DIR"), "/nested.rs"));
}
