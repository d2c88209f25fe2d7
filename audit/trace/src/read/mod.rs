//! Reads a trace of any format, without holding its text in memory.
//!
//! One pass over the `TraceFile` makes an `Index`, which has the position of each call that counts.
//! A call is then read again when it is needed, as a `Block` of lines. `noise` says what is left out
//! of a comparison. `Types` has what arguments and data mean, and `Store` the bytes that were kept.
//!
//! `format_1` brings that format's lines up to today's as they are read.

mod address;
mod block;
mod file;
mod format_1;
mod index;
pub mod noise;
mod store;
mod types;

pub use address::{Address, Object, Targets};
pub use block::Block;
pub use file::{Position, Source, TraceFile};
pub use index::{Adjoining, End, Index};
#[cfg(has_tracer)]
pub use store::data_file;
pub use store::{Kept, Store};
pub use types::{Stretch, Types};
