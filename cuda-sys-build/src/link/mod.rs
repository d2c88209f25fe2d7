//! Makes the static library, with symbols that cannot meet another's.

mod archive;
mod rename;
mod shared;
mod symbols;

pub use archive::{archive, device_link};
pub use rename::{Object, Renaming};
pub use shared::link_shared;
pub use symbols::{Symbol, demangled, symbols};

const HELP: &str = "install binutils for the host compiler's target";
