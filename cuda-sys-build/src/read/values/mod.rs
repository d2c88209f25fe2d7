//! Variables, constants and macros.

pub mod constants;
pub mod macro_texts;
pub mod macros;
pub mod variables;
