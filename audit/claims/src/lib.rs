//! What the CUDA runtime does: claims, each with a probe that checks it on a GPU.
//!
//! `topics` has the claims, and `probe` what they are written with. `supervise` runs one probe, and a
//! `record` holds what all of them did on one machine. `search` finds claims for a question.

#[macro_use]
pub mod probe;
mod committed;
pub mod coverage;
pub mod diff;
pub mod record;
pub mod repeat;
pub mod search;
pub mod supervise;
pub mod topics;

/// What the build script has found in the toolkit and in this package.
pub mod lists {
    include!(concat!(env!("OUT_DIR"), "/lists.rs"));
}

/// A cause, and on a second line a remedy.
type Result<T> = std::result::Result<T, String>;
