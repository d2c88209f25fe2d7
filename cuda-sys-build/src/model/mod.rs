//! What a file declares, as plain data. Every other step works on these types.
//!
//! `read` fills in the facts. The few fields that say "chosen by `resolve`" start with their
//! default, and hold how Rust will see those facts. Nothing here is finished Rust or C++.

mod constants;
mod decl;
#[cfg(test)]
pub mod examples;
mod functions;
mod glue;
mod id;
mod identifiers;
mod keywords;
mod library;
mod methods;
mod ports;
mod records;
mod tags;
mod templates;
mod types;

pub use constants::*;
pub use decl::*;
pub use functions::*;
pub use glue::*;
pub use id::*;
pub use identifiers::*;
pub use keywords::*;
pub use library::*;
pub use methods::*;
pub use ports::*;
pub use records::*;
pub use tags::*;
pub use templates::*;
pub use types::*;
