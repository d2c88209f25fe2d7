//! The C++ that comes before and after the user's file.
//!
//! `checks` lists what nvcc must confirm for a declaration, `glue` the functions through which Rust
//! reaches it, and `listing` puts all of a file's together.

mod checks;
mod glue;
mod listing;
#[cfg(test)]
mod tests;
mod types;

pub use checks::checks;
pub use listing::{CheckId, Checked, Listing};

use crate::error::{Error, Result};
use crate::model::Reach;
use crate::settings::Define;

/// Something for nvcc to compile on a declaration's behalf.
#[derive(Clone, Debug, Hash)]
pub struct Check {
    /// Completes "nvcc does not confirm …".
    pub claim: String,
    pub code: String,
    pub form: Form,
    pub without_type: WithoutType,
}

#[derive(Clone, Copy, Debug, PartialEq, Hash)]
pub enum Form {
    /// A condition for every pass, about types of this reach.
    Assert(Reach),
    /// A condition on a `const float`, which only the device passes accept in a `static_assert`.
    Folded,
    /// A condition that only the host compiler's optimiser can evaluate.
    FoldedOnHost,
    /// A definition.
    Code,
}

/// What to do if a device pass does not declare something that a check names.
#[derive(Clone, Debug, Hash)]
pub enum WithoutType {
    /// Check it on the host alone.
    Skip,
    /// Assert this on the device instead.
    Assert(String),
    /// The declaration is of no use without the device.
    Refuse,
}

impl Check {
    fn new(form: Form, claim: impl Into<String>, code: String) -> Self {
        Self { claim: claim.into(), code, form, without_type: WithoutType::Skip }
    }

    fn assert(reach: Reach, claim: impl Into<String>, code: String) -> Self {
        Self::new(Form::Assert(reach), claim, code)
    }
}

/// Defines go through this file, because nvcc hands its command line to a shell.
pub fn prelude(defines: &[Define]) -> Result<String> {
    let mut text = include_str!("prelude.h").to_owned();
    for Define { name, value } in defines {
        let is_name = name.starts_with(|c: char| c.is_alphabetic() || c == '_')
            && name.chars().all(|c| c.is_alphanumeric() || "_(),.".contains(c));
        if !is_name || value.contains(['\n', '\r']) || value.trim_end().ends_with('\\') {
            return Err(Error::new(
                format!("cannot define {name:?} as {value:?}"),
                "give `define` a macro's name and a one-line value, as in `define(\"TILE\", \"16\")`",
            ));
        }
        text += &format!("#define {name} {value}\n");
    }
    Ok(text)
}
