//! What tells a function from the others of its name.

use std::fmt;

use nanoserde::{DeBin, SerBin};

use super::flatten;

/// The types of a function's parameters, as C++ spells them. The last may be `...`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, SerBin, DeBin)]
pub struct Overload(pub Vec<String>);

impl Overload {
    /// `f` with the parameters `const int &, float` is `f_const_int_ref_float`.
    pub fn typed_name(&self, name: &str) -> String {
        let types = if self.0.is_empty() { "void".to_owned() } else { self.to_string() };
        flatten(&format!("{name} {}", types.replace('&', " ref ").replace("...", "etc")))
    }
}

impl fmt::Display for Overload {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.join(", "))
    }
}
