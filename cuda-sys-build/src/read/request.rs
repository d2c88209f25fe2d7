//! What to read from one file.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::spellings::is_word;
use crate::error::{Error, Result};
use crate::model::{InstanceSymbol, UnitId};

pub struct Request<'a> {
    pub unit: UnitId,
    pub scope: Scope<'a>,
    /// The file is C, not C++.
    pub is_c: bool,
    pub is_relocatable: bool,
    /// The instances that nvcc was seen to compile.
    pub instances: &'a [InstanceSymbol],
    /// The instances that the user asks for, as C++.
    pub requested: &'a [String],
    /// What `use cuda_sys::*` brings.
    pub runtime_names: &'a HashSet<String>,
    /// The real paths of the toolkit's include folders.
    pub toolkit: &'a [PathBuf],
    /// The folder of the generated files.
    pub scratch: &'a Path,
}

/// The files of which Rust gets every declaration.
#[derive(Clone, Copy, Debug, Hash)]
pub enum Scope<'a> {
    /// All of the user's.
    Source,
    /// Those with these real paths.
    Headers(&'a [PathBuf]),
    /// Those whose names start with this, even among the system's.
    Library(&'a str),
}

impl Scope<'_> {
    pub(super) fn is_library(self) -> bool {
        matches!(self, Self::Library(_))
    }

    /// Whether some of the user's files are not listed, so that the listed declarations may be
    /// written with typedefs from them.
    pub(super) fn is_partial(self) -> bool {
        !matches!(self, Self::Source)
    }

    /// Whether an unlisted file may define what a listed one declares. The two are then compared.
    pub(super) fn has_prototypes(self) -> bool {
        matches!(self, Self::Headers([_, ..]))
    }

    /// Whether `__half` and its kin are taken from `cuda_sys`, rather than read like any struct.
    pub(super) fn shares_small_floats(self) -> bool {
        !matches!(self, Self::Headers(_))
    }
}

/// The text given to `Build::instance`, as C++. It may name types as rustc's message does.
pub fn requested_instance(text: &str) -> Result<String> {
    let translate = |part: &str| {
        let word = part.trim_end_matches(|c| !is_word(c));
        cpp_number_type(word).unwrap_or(word).to_owned() + &part[word.len()..]
    };
    let parts = text.trim().trim_start_matches("::").split_inclusive(|c| !is_word(c));
    let cpp = parts.map(translate).collect::<String>().replace("::<", "<");

    let is_plain = cpp.chars().all(|c| is_word(c) || " \t:<>,()[]*&+-'.".contains(c));
    let is_balanced = cpp.matches('(').count() == cpp.matches(')').count();
    if is_plain && is_balanced && cpp.ends_with('>') && cpp.find('<').is_some_and(|at| at > 0) {
        return Ok(cpp);
    }
    Err(Error::new(
        format!("{text:?} is no instance of a template"),
        "write it as C++ does, as in `instance(\"reduce<double, 8>\")`",
    ))
}

fn cpp_number_type(rust: &str) -> Option<&'static str> {
    Some(match rust {
        "f32" => "float",
        "f64" => "double",
        "i8" => "signed char",
        "u8" => "unsigned char",
        "i16" => "short",
        "u16" => "unsigned short",
        "i32" => "int",
        "u32" => "unsigned int",
        "i64" => "decltype(__INT64_C(0))",
        "u64" => "decltype(__UINT64_C(0))",
        "usize" => "size_t",
        "isize" => "ptrdiff_t",
        _ => return None,
    })
}
