//! What to read from one file.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::callables::selection::{RequestedInstance, split_parameters};
use crate::error::{Error, Result};
use crate::model::{InstanceSymbol, UnitId, flatten, is_word};

pub struct Request<'a> {
    pub unit: UnitId,
    pub scope: Scope<'a>,
    /// The file is C, not C++.
    pub is_c: bool,
    pub is_relocatable: bool,
    /// The `Build` has other files of the user's.
    pub has_siblings: bool,
    /// The instances that nvcc was seen to compile.
    pub instances: &'a [InstanceSymbol],
    pub wishes: &'a Wishes,
    /// Differs for each library of a program.
    pub library: &'a str,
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
    /// Those whose names start with one of these, even among the system's.
    Library(&'a [String]),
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
}

/// What the user asks for by name.
#[derive(Hash)]
pub struct Wishes {
    pub instances: Vec<RequestedInstance>,
    /// The classes that get their methods, as C++.
    pub classes: Vec<String>,
    /// The Rust names of the ported functions.
    pub ported: Vec<String>,
}

impl Wishes {
    /// Takes the texts given to `Build::instance`, `Build::methods` and `Build::ported`.
    pub fn new(instances: &[String], classes: &[String], ported: &[String]) -> Result<Self> {
        Ok(Self {
            instances: instances.iter().map(|text| instance(text)).collect::<Result<_>>()?,
            classes: classes.iter().map(|text| class(text)).collect::<Result<_>>()?,
            ported: ported.iter().map(|text| ported_name(text)).collect::<Result<_>>()?,
        })
    }

    /// Those of the template with this qualified name.
    pub(super) fn instances_of(&self, template: &str) -> impl Iterator<Item = &RequestedInstance> {
        self.instances.iter().filter(move |instance| instance.template == template)
    }
}

fn instance(text: &str) -> Result<RequestedInstance> {
    as_cpp(text).and_then(RequestedInstance::new).ok_or_else(|| {
        Error::new(
            format!("{text:?} is no instance of a template"),
            "write it as C++ does, as in `instance(\"reduce<double, 8>\")`",
        )
    })
}

fn class(text: &str) -> Result<String> {
    let bare = ["class ", "struct "].iter().find_map(|keyword| text.trim().strip_prefix(keyword));
    as_cpp(bare.unwrap_or(text)).ok_or_else(|| {
        Error::new(
            format!("{text:?} is no name of a class"),
            "write it as C++ does, as in `methods(\"ns::Matrix<float>\")`",
        )
    })
}

/// `ns::norm(float)` is `ns_norm_float`.
fn ported_name(text: &str) -> Result<String> {
    let name = match split_parameters(text) {
        (name, Some(overload)) => overload.typed_name(name),
        (name, None) => flatten(name),
    };
    if text.contains('~') {
        let help =
            "port the code that uses the class first, and then remove the class from the C++";
        return Err(Error::new(format!("cannot port `{text}`: it is a destructor"), help));
    }
    if name.is_empty() {
        let help = "give its name, as in `ported(\"leaf\")`";
        return Err(Error::new(format!("{text:?} is no name of a function"), help));
    }
    Ok(name)
}

/// A name with template arguments, which may name types as rustc's messages do. `None` if the text
/// could be more than that in generated code.
fn as_cpp(text: &str) -> Option<String> {
    let translate = |part: &str| {
        let word = part.trim_end_matches(|c| !is_word(c));
        cpp_number_type(word).unwrap_or(word).to_owned() + &part[word.len()..]
    };
    // rustc may name one of CUDA's types by its path in cuda-sys.
    let text = ["cuda_sys::", "small_floats::", "cuda_fp16::", "cuda_bf16::", "cuda_fp8::"]
        .iter()
        .fold(text.to_owned(), |text, module| text.replace(module, ""));
    let parts = text.trim().trim_start_matches("::").split_inclusive(|c| !is_word(c));
    let cpp = parts.map(translate).collect::<String>().replace("::<", "<");

    let is_plain = cpp.chars().all(|c| is_word(c) || " \t:<>,()[]*&+-'.".contains(c));
    let is_paired =
        |open: char, close: char| cpp.matches(open).count() == cpp.matches(close).count();
    (is_plain && is_paired('(', ')') && is_paired('[', ']') && !cpp.is_empty()).then_some(cpp)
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
        "i64" => "decltype(__INT64_MAX__)",
        "u64" => "decltype(__UINT64_MAX__)",
        "usize" => "size_t",
        "isize" => "ptrdiff_t",
        _ => return None,
    })
}
