//! The types of a trace, on which the tracer and `audit` must agree. `audit/trace/README.md` shows
//! their text.
//!
//! Each type is written by its `Display`, and read by the `parse` beside that. A trace is a list of
//! [`Line`]s. The line of a [`Call`] has [`Token`]s for its arguments, and [`Data`] stands below it.
//! [`functions`] says what each function does.

mod call;
mod data;
pub mod functions;
pub mod hash;
mod line;
pub mod pieces;
pub mod signature;
pub mod spool;
mod table;
#[cfg(test)]
mod tests;
mod token;
mod value;

pub use call::{Call, Thread};
pub use data::{Data, Direction, Pointers, Seen, Target, Unread};
pub use line::{Adjoins, Declaration, Ending, FORMAT, Line, MAGIC, MARK, Site};
pub use table::{ROWS, row_of};
pub use token::{Bracket, Token, Tokens};
pub use value::{Bytes, Float, Kind, Name, Place, Value, escape, unescape};
