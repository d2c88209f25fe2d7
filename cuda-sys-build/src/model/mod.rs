//! What a file declares, as plain data. Every other step works on these types.
//!
//! `read` fills in the facts. The few fields that say "chosen by `resolve`" start with their
//! default, and hold how Rust will see those facts. Nothing here is finished Rust or C++.
//!
//! Start with `Decl`, which is one declaration, and `Type`. These words are used throughout:
//!
//! - A *record* is a struct, a class or a union, and a *tag* is a record or an enum.
//! - A *unit* is one source file, with all that it includes.
//! - A file is *listed* if Rust gets all that it declares, and so are those declarations.
//! - A declaration is *left out* if Rust does not get it, which always has a `Reason`. Else it is
//!   *kept*.
//! - *Glue* is the generated C++ that Rust calls.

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
mod overloads;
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
pub use overloads::*;
pub use ports::*;
pub use records::*;
pub use tags::*;
pub use templates::*;
pub use types::*;
